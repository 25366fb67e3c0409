// The inside of an SM, shared by the part that holds blocks (sm.c), the part that issues their
// instructions (issue.c), tenants.c and sm_warm_up.c.
#ifndef CW_SM_STATE_H
#define CW_SM_STATE_H

#include "gpu_model/core/contention.h"
#include "gpu_model/core/icache.h"
#include "gpu_model/core/lsu.h"
#include "gpu_model/core/service_calls.h"
#include "gpu_model/core/subcore.h"
#include "gpu_model/core/tenants.h"
#include "gpu_model/exec/block.h"

enum { CW_SM_BLOCKS = 64, CW_SM_WARPS = 512, CW_BLOCK_WARPS = CW_MAX_BLOCK_THREADS / CW_LANES };

typedef struct cw_block_slot {
    cw_block_order *order;
    cw_time start_cycle;
    uint32_t warps_left; // that have not exited, or still await a load
    uint32_t berth;      // in its tenant's storage
    uint32_t warp_count;
    uint16_t warp_slots[CW_BLOCK_WARPS];
} cw_block_slot;

struct cw_sm {
    cw_process process;
    const cw_config *config;
    const cw_launch *launch; // of the tenant that is being served
    cw_counters *counters;   // the launch's, for the thread that is running the SM
    cw_cost_sheets costs;    // the launch's
    uint32_t index;
    uint32_t subcore_count, first_subcore;
    uint32_t tenant;
    uint32_t others_packets; // in flight for every other tenant
    uint32_t l1_ways;
    bool halted; // by a fault, its own or another's: nothing more may issue until it is empty
    uint64_t used_slots;
    uint64_t leaving; // tenants that have no blocks left, and are draining
    cw_subcore *subcores;
    cw_resident *warps;
    cw_tenant *tenants;
    cw_icache icache;
    cw_lsu lsu;
    uint64_t l1_fresh_launches; // those with a lower number may use the lines that L1 has
    cw_arena *arena;
    cw_region packed; // in the arena
    uint64_t used_warp_slots[CW_SM_WARPS / 64];
    cw_block_slot slots[CW_SM_BLOCKS];
    cw_sm_news fault;
    cw_error *fault_message;
    cw_service_calls service_calls;
    cw_contention contention;
};

static inline void cw_sm_use_counters(cw_sm *sm)
{
    sm->counters = sm->lsu.path.counters = &sm->lsu.path.tallies[sm->process.worker].counters;
    sm->lsu.costs = sm->costs.first + sm->process.worker * sm->costs.length;
}

static inline cw_bill cw_sm_bill_for(const cw_sm *sm, const cw_step *step)
{
    return (cw_bill){sm->counters, &sm->lsu.costs[step - sm->launch->steps]};
}

// Call before anything is done for a warp or a packet.
static inline void cw_sm_serve(cw_sm *sm, uint32_t tenant)
{
    if (__builtin_expect(tenant != sm->tenant, 0))
        cw_tenants_switch(sm, tenant);
}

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
