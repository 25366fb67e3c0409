// Runs a grid with no timing model, on the same handlers.
//
// Blocks run one after another. If one goes on for long without finishing, it may be waiting for
// another, so more are let in, up to as many as the GPU would hold. A cooperative grid starts
// whole. After a failed assertion all are let in, and have some turns in which to fail too.
#ifndef CW_FUNCTIONAL_H
#define CW_FUNCTIONAL_H

#include "gpu_model/dispatch/far_accesses.h"
#include "gpu_model/dispatch/services.h"
#include "gpu_model/engine/region.h"
#include "gpu_model/exec/block.h"

typedef struct cw_functional {
    const cw_grid *grid;
    uint64_t most_resident;
    uint64_t clock_khz;
    cw_region storage;
    cw_block **resident;
    uint64_t resident_count, next_block;
    uint64_t turn;          // the resident block that runs next
    uint64_t idle_turns;    // since a block last started
    uint64_t cycle;         // what %clock reads: it counts warp instructions
    uint64_t last_turns;    // since an assertion failed, or 0
    uint32_t stored_spaces; // a bit for each that the running warp has stored to in its turn
    cw_services *services;
    cw_service_desk desk;
    cw_far far;    // for the caller to set up
    bool warms_l2; // likewise
} cw_functional;

// Returns false if the host has no memory.
bool cw_functional_init(cw_functional *run, const cw_grid *grid, uint64_t most_resident,
                        uint64_t clock_khz, cw_services *services);
void cw_functional_release(cw_functional *run);

// Runs some thousands of instructions from `cycle` on. Anything but CW_OK comes with a message.
cw_status cw_functional_run(cw_functional *run, cw_counters *counters, cw_error *message);

static inline bool cw_functional_done(const cw_functional *run)
{
    return !run->resident_count && run->next_block == cw_grid_block_count(run->grid);
}

#endif
