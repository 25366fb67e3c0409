// The way from the load/store unit through L1 to the crossbar, a piece at a time, and back.
// Atomics are done at L2.
#ifndef CW_L1_PATH_H
#define CW_L1_PATH_H

#include "gpu_model/core/coalescer.h"
#include "gpu_model/core/resident.h"
#include "gpu_model/core/texture_unit.h"
#include "gpu_model/mem/crossbar.h"
#include "gpu_model/mem/l1.h"

// A load or atomic whose results are not all in their registers yet.
typedef struct cw_load {
    _Alignas(CW_HOST_LINE_BYTES) cw_banks banks;
    cw_resident *warp;
    const cw_inst *inst;
    cw_time ready_cycle;  // of the parts that have come
    uint32_t issue_cycle; // its low bits
    uint16_t parts_left;  // it is complete at 0
    bool past_l1;
    bool contiguous : 1;
    bool is_fetch : 1; // from a texture
    struct cw_load *next_complete;
    struct cw_queued_copy *copy; // if it is the first half of a cp.async
    _Alignas(CW_HOST_LINE_BYTES) union {
        cw_words offsets;
        cw_fetch *fetch; // if it is_fetch
    };
} cw_load;

// One direction of an SM's crossbar port. It is free from free_part / 2^16 into free_cycle.
typedef struct cw_l1_side {
    cw_time free_cycle;
    uint32_t free_part;
} cw_l1_side;

typedef struct cw_l1_path {
    const cw_config *config;
    cw_l1 l1;
    cw_crossbar_port port;
    cw_pool waiters;
    uint32_t reads;       // in flight, against l1.miss_registers
    uint8_t owed_sectors; // that the store in hand has yet to fetch
    cw_l1_side sending, receiving;
    uint32_t latencies[2];          // by a load's past_l1
    const cw_policy_window *window; // of the launch being served, or NULL
    cw_tally *tallies;
    cw_counters *counters;
} cw_l1_path;

// One piece of the access that `warp` has just issued. `load` is NULL if it has no results.
typedef struct cw_l1_task {
    const cw_access *access;
    cw_resident *warp;
    cw_load *load;
    cw_piece *piece;
    bool traced;     // so it moves no data
    uint64_t policy; // if the instruction has one
} cw_l1_task;

bool cw_l1_path_init(cw_l1_path *path, const cw_config *config, cw_arena *arena, cw_process *owner,
                     uint32_t sm);
void cw_l1_path_release(cw_l1_path *path);

// Call for an access's pieces before they are done: finds their sets, and prefetches.
void cw_l1_path_prepare(const cw_l1_path *path, cw_piece *pieces, size_t count);

// Does a piece, in `cycle`. Returns false if it has to be tried again after a reply.
bool cw_l1_path_do(cw_l1_path *path, cw_l1_task *task, cw_time cycle);

// Takes a reply. Returns a list of the loads that it completes, and names the warp that sent it.
cw_load *cw_l1_path_receive(cw_l1_path *path, cw_packet *reply, cw_resident **sender, cw_time now);

// The stages of prefetching for a reply. The second returns the warp that sent it.
void cw_l1_path_prefetch_reply(const cw_event *maybe_reply);
const cw_resident *cw_l1_path_prefetch_fill(const cw_l1_path *path, const cw_packet *reply);
void cw_l1_path_prefetch_results(const cw_packet *reply);

#endif
