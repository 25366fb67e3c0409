// The inside of an SM, shared by the part that holds blocks (sm.c), the part that issues their
// instructions (issue.c) and sm_warm_up.c.
#ifndef CW_SM_STATE_H
#define CW_SM_STATE_H

#include "gpu_model/core/icache.h"
#include "gpu_model/core/lsu.h"
#include "gpu_model/core/subcore.h"
#include "gpu_model/exec/block.h"

enum { CW_SM_BLOCKS = 64 };

typedef struct cw_block_slot {
    cw_block_order *order;
    uint32_t warps_left; // that have not exited, or still await a load
} cw_block_slot;

typedef struct cw_sm {
    cw_process process;
    const cw_config *config;
    const cw_launch *launch;
    uint64_t launch_number; // plus one, since a later launch may have the same address
    cw_counters *counters;  // the launch's, for the thread that is running the SM
    uint32_t index;
    uint32_t subcore_count, first_subcore;
    bool halted;   // by a fault, its own or another's: nothing more of this launch may issue
    bool draining; // the dispatcher awaits CW_EVENT_DRAINED
    uint64_t used_slots;
    cw_subcore *subcores;
    cw_resident *warps; // block slot by block slot
    cw_icache icache;
    cw_lsu lsu;
    cw_arena *arena;
    cw_region packed, sparse; // in the arena, and outside it for launches that need much
    uint8_t *storage;         // one of those: the scoreboards, and then the blocks
    cw_block_slot slots[CW_SM_BLOCKS];
    cw_sm_news drained, fault;
    cw_error *fault_message;
} cw_sm;

// Stops the SM and tells the dispatcher why, in the words of fault_message.
void cw_sm_fail(cw_sm *sm, cw_status status, cw_time now);

// Call for a warp that has exited and has all its loads back.
void cw_sm_retire_warp(cw_sm *sm, const cw_resident *warp, cw_time now);

// Takes a warp that is with no scheduler as far as it can go: to its scheduler, or to a wait.
void cw_sm_advance(cw_sm *sm, cw_resident *warp, cw_time now);

void cw_sm_end_fence(cw_sm *sm, cw_resident *warp, cw_time now);

// Lets each sub-core issue, and returns the next cycle in which one could.
cw_time cw_sm_issue(cw_sm *sm, cw_time now);

void cw_sm_warm_up(const cw_process *process);

#endif
