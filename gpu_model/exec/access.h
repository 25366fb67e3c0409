// One warp's load, store or atomic: where each lane points, and the moving of its data.
#ifndef CW_ACCESS_H
#define CW_ACCESS_H

#include "gpu_model/exec/lanes.h"
#include "gpu_model/exec/warp.h"

#define CW_SCATTERED UINT32_MAX

enum { CW_MAX_ATOMIC_BYTES = 16 };
enum { CW_MATRIX_ROWS = 8, CW_MATRIX_ROW_BYTES = 16 };

typedef struct cw_access {
    cw_words offsets; // within the lane's space; for global memory, the low half of the physical
    cw_words lines;   // global memory only: the physical address over 128
    const cw_inst *inst;
    uint32_t lanes[CW_SPACE_COUNT]; // those that point into each space
    uint32_t bytes;                 // a lane
    uint32_t host_lanes;            // those of the global ones that are in the host's memory
    // If all 32 lanes point into one object, and none before lane 0: at least the distance of the
    // furthest from it. Otherwise CW_SCATTERED.
    uint32_t spread;
    bool contiguous; // each of the 32 lanes starts where the one before it ends
} cw_access;

static inline unsigned cw_access_elements(const cw_inst *inst)
{
    if (inst->kind > CW_INST_STORE)
        return 1U << inst->memory.vector_shift;
    return inst->kind == CW_INST_LOAD ? inst->result_count : inst->source_count - 1U;
}

// Resolves and checks an instruction's addresses in `lanes`, which is not empty. Returns false,
// with the warp faulted, if one is bad.
bool cw_access_locate_as(cw_access *access, cw_warp *warp, const cw_inst *inst, uint32_t lanes);

static inline bool cw_access_locate(cw_access *access, cw_warp *warp, uint32_t lanes)
{
    return cw_access_locate_as(access, warp, warp->insts + warp->pc, lanes);
}

// For a hint, which cannot fault: keeps the lanes that point into global memory that may be used.
void cw_access_locate_lines(cw_access *access, const cw_warp *warp, uint32_t lanes);

// Does the access for the lanes that are not in global memory, and for those that are.
void cw_access_do_private(const cw_access *access, const cw_warp *warp);
void cw_access_do_global(const cw_access *access, const cw_warp *warp);

// For ldmatrix and stmatrix, in which the lanes that were located are those with a row's address.
void cw_access_do_matrices(const cw_access *access, const cw_warp *warp);

// Bytes that lanes read or write: lane n's lie at base + (offsets->lane[n] & mask).
typedef struct cw_window {
    uint8_t *base;
    const cw_words *offsets;
    uint32_t mask;
    bool contiguous; // as in cw_access; the lanes then given are consecutive
} cw_window;

// A window that was passed whole would be copied through the stack, which stalls the host.
void cw_access_load(const cw_inst *inst, const cw_banks *banks, uint32_t lanes,
                    const cw_window *window);
void cw_access_store(const cw_inst *inst, const cw_banks *banks, uint32_t lanes,
                     const cw_window *window);

// An atomic's operands for one lane as cw_atomic takes them, and the old value that comes back.
static inline unsigned cw_atomic_operand_bytes(const cw_inst *inst)
{
    return (inst->source_count - 1U) * cw_types[inst->memory.type].bytes;
}

void cw_atomic_pack(const cw_inst *inst, const cw_banks *banks, uint64_t lane, uint8_t *value);
void cw_atomic_unpack(const cw_inst *inst, const cw_banks *banks, uint64_t lane,
                      const uint8_t *value);

// The instructions as written that it stands for, once for each lane in a space.
static inline uint64_t cw_access_thread_count(const cw_access *access, cw_space space)
{
    const uint32_t lanes = access->lanes[space];
    return (uint64_t)access->inst->memory.merged *
           (lanes == UINT32_MAX ? CW_LANES : cw_count_bits(lanes));
}

#endif
