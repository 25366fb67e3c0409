// A decoded instruction, and the storage that its operands name.
//
// A register is 32 lanes side by side: uint32_t[32] for types of up to 32 bits (the bits above a
// narrower type mean nothing), uint64_t[32] for 64-bit types, and one uint32_t with a bit a lane
// for a predicate. Immediates and folded parameters lie in a constant bank in the same shapes, so
// that no handler cares which kind of operand it has.
#ifndef CW_INST_H
#define CW_INST_H

#include "gpu_model/cache_hints.h"
#include "gpu_model/isa/block_ops.h"
#include "gpu_model/isa/form.h"
#include "gpu_model/isa/services.h"
#include "gpu_model/isa/spaces.h"
#include "gpu_model/isa/texture.h"

typedef enum cw_bank { CW_BANK_REGISTERS, CW_BANK_CONSTANTS, CW_BANK_COUNT } cw_bank;

typedef struct cw_banks {
    uint8_t *base[CW_BANK_COUNT]; // each aligned to 64 bytes
} cw_banks;

typedef struct cw_operand {
    uint32_t offset;    // bytes into its bank; a multiple of 128 unless it is a predicate
    uint16_t id;        // a register's number in the scoreboard, below cw_kernel.register_ids
    uint8_t bank;       // a cw_bank
    uint8_t bytes : 4;  // stored a lane: 4 or 8, or 0 for a predicate
    uint8_t negate : 1; // a predicate written !p
} cw_operand;

static inline void *cw_operand_at(const cw_banks *banks, cw_operand operand)
{
    return banks->base[operand.bank] + operand.offset;
}

static inline uint32_t cw_predicate_at(const cw_banks *banks, cw_operand operand)
{
    return *(const uint32_t *)cw_operand_at(banks, operand) ^ (0U - operand.negate);
}

typedef struct cw_inst cw_inst;

// Writes the results of the lanes in `mask` and leaves the others as they are. A result may be the
// same register as a source. No value in any lane, active or not, may upset it.
typedef void cw_handler(const cw_inst *inst, const cw_banks *banks, uint32_t mask);

// Updates `memory` with the operand at `value` (for cas, the comparand and then the new value,
// side by side), and leaves the old contents at `value`. Neither need be aligned.
typedef void cw_atomic(uint8_t *memory, uint8_t *value);

typedef enum cw_inst_kind {
    // What these do is private to the warp, so they may run ahead of time.
    CW_INST_COMPUTE,    // form, handler
    CW_INST_COLLECTIVE, // the same, where the signature says collective
    CW_INST_NOTHING,    // only carries `written`
    CW_INST_SPECIAL, // result = special, one that is not a clock, as wide as the result is stored
    CW_INST_BRANCH,  // to branch.target
    CW_INST_JUMP,    // each lane to the instruction whose index is its 32-bit source
    CW_INST_EXIT,
    CW_INST_TRAP,
    CW_INST_WARP_SYNC, // source: the member mask
    CW_INST_BARRIER,   // sources: number, thread count (0 for all), and a reduction's predicate
    // These depend on time.
    CW_INST_LOAD,   // results: the elements; source: the base address
    CW_INST_STORE,  // sources: the base address, the elements
    CW_INST_ATOMIC, // results: the old elements, or none; sources: the base address, 1 or 2 values
    CW_INST_HINT,   // source: the base address; its operation is a cw_line_action
    CW_INST_COPY,   // cp.async; this and the next have their operands in block_ops.h
    CW_INST_MBARRIER,
    CW_INST_COPY_COMMIT,
    CW_INST_COPY_WAIT, // source: how many of the newest groups it does not wait for
    CW_INST_FENCE,
    CW_INST_CLOCK,   // result = special
    CW_INST_SLEEP,   // source: nanoseconds
    CW_INST_SERVICE, // operands as its row in services.h has them
    CW_INST_TEXTURE, // operands as cw_texture_op has them
} cw_inst_kind;

typedef enum cw_barrier_kind {
    CW_BARRIER_SYNC,
    CW_BARRIER_ARRIVE,
    CW_BARRIER_POPC, // result: a 32-bit register
    CW_BARRIER_AND,  // result: a predicate
    CW_BARRIER_OR,
    CW_BARRIER_SPARSE // of sst, with operands of its own; see block_ops.h
} cw_barrier_kind;

// How the registers of a LOAD or a STORE lie in memory. In a matrix access, which is always shared,
// each register is an 8x8 matrix of 16-bit elements, and lane 8m + r has the address of row r of
// register m's. A lane holds elements 2 (lane % 4) and the next of row lane / 4, or of that column.
typedef enum cw_matrix_layout {
    CW_NO_MATRIX,
    CW_MATRIX_BY_ROWS,
    CW_MATRIX_BY_COLUMNS
} cw_matrix_layout;

typedef enum cw_trap_cause {
    CW_TRAP_WRITTEN, // the program asks for it
    CW_TRAP_STACK_OVERFLOW,
    CW_TRAP_BAD_POINTER,    // a call through one
    CW_TRAP_UNDEFINED_CALL, // of a function that another module defines
    CW_TRAP_DEVICE_LAUNCH,
    CW_TRAP_ASSERTION,
    CW_TRAP_BAD_FREE,
    CW_TRAP_DOUBLE_FREE
} cw_trap_cause;

enum {
    CW_INST_GUARDED = 1,      // only lanes in which `guard` is true take part
    CW_INST_COUNTED = 2,      // stands for one guarded PTX instruction, besides those in `written`
    CW_INST_MEMBER_MASK = 4,  // a collective whose signature has_member_mask
    CW_INST_MAY_SPIN = 8,     // a backward branch whose loop may be waiting for another thread
    CW_INST_BLOCK_FENCE = 16, // a fence of .cta scope
    // An unguarded BRANCH into a recursive function, and the JUMP that returns from one.
    CW_INST_DESCENDS = 32,
    CW_INST_ASCENDS = 64,
    CW_INST_SYSTEM_SCOPE = 128, // an atomic of .sys scope
};

#define CW_NO_JOIN UINT32_MAX

struct cw_inst {
    cw_handler *handler;
    const cw_operand *operands; // results, then sources; a result is always a register
    uint64_t touches;           // bit (id % 64) of every register that it names, the guard included
    cw_operand guard;
    uint8_t kind; // a cw_inst_kind
    uint8_t flags;
    uint8_t result_count, source_count;
    // Unguarded PTX instructions that are counted when this one runs. Over a source basic block
    // these add up to what was written there, whatever the passes have removed or added.
    uint32_t written;
    uint32_t line; // in the module's text
    cw_cost cost;
    // Machine instructions that would come with it, and compute nothing here: moves of constants,
    // marks of convergence, the scaling of subnormals. Its result waits for `chained` of them.
    int8_t helpers;
    uint8_t chained : 7;
    bool uniform : 1; // the uniform datapath could do it
    union {
        struct {
            cw_form form;
            cw_flops flops;
        };
        struct {
            uint32_t if_true, if_false;
        } arms; // a NOTHING that was a branch: the `written` of the code that is now guarded
        struct {
            uint32_t target; // index of an instruction
            uint32_t join;   // where the lanes meet again if they split here, or CW_NO_JOIN
        } branch;            // BRANCH and JUMP
        struct {
            int64_t offset; // added to the base address, in the width in which that is stored
            // For a global lane, and for any other: they differ in how they treat subnormals.
            cw_atomic *global_atomic, *private_atomic;
            uint8_t space;        // a cw_space
            uint8_t type;         // of an element; a load extends it to the width of its result
            uint8_t policy;       // a cw_cache_policy
            uint8_t matrix;       // a cw_matrix_layout
            uint8_t vector_shift; // an atomic has 1 << this elements
            uint8_t merged;       // the PTX accesses that it counts as; 1 unless a pass merged some
            uint8_t operation;    // a cw_mbarrier_op, or the bytes a lane of a COPY
            cw_hints hints;
        } memory; // up to 8 elements and 32 bytes a lane, aligned to their total size
        cw_texture_use texture;
        struct {
            uint8_t group;     // a cw_trace_group
            uint16_t quarters; // a tensor instruction's work, in those of tensor.mma
        } traced;              // of one from a trace that is no access
        uint8_t special;       // a cw_special
        uint8_t barrier;       // a cw_barrier_kind
        uint8_t trap;          // a cw_trap_cause
        uint8_t service;       // a cw_service
    };
};

// Whether `memory` describes it.
static inline bool cw_is_access(const cw_inst *inst)
{
    return inst->kind >= CW_INST_LOAD && inst->kind <= CW_INST_MBARRIER;
}

static inline bool cw_has_policy(const cw_inst *inst)
{
    return cw_is_access(inst) && inst->memory.hints.has_policy;
}

#endif
