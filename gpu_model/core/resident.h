// The timing state of a warp that is resident on an SM.
#ifndef CW_RESIDENT_H
#define CW_RESIDENT_H

#include "gpu_model/core/steps.h"
#include "gpu_model/exec/warp.h"

typedef struct cw_subcore cw_subcore;

// The two places in which an instruction's issue slots are counted.
typedef struct cw_bill {
    cw_counters *kernel;
    cw_inst_costs *inst;
} cw_bill;

static inline void cw_charge(cw_bill bill, cw_stall stall, uint64_t slots)
{
    CW_STALL_SLOTS(bill.kernel, stall) += slots;
    bill.inst->stalls[stall] += slots;
}

// A scoreboard entry is the cycle when a register is ready, doubled, plus 1 if memory is what made
// it wait. A register whose load is not back is never ready.
static inline cw_time cw_ready_entry(cw_time cycle, cw_stall stall)
{
    return cycle << 1 | stall;
}

// What a warp that is with no scheduler waits for.
typedef enum cw_await {
    CW_AWAIT_NOTHING, // or something that names it: a barrier, or the load/store unit
    CW_AWAIT_LOAD,
    CW_AWAIT_FENCE,
    CW_AWAIT_COPIES,
    CW_AWAIT_LAST_LOAD // it has exited
} cw_await;

typedef struct cw_resident {
    cw_warp *values;     // which have run `ahead` instructions further
    const cw_step *step; // the next to issue
    cw_subcore *subcore;
    cw_time ready_cycle; // before which it cannot issue
    uint64_t pending;    // as cw_inst.touches, the registers whose loads are not back
    uint32_t code_line;
    uint16_t loads;   // not back yet
    uint32_t packets; // in flight for this warp slot, whichever block sent them
    uint16_t slot;    // in the SM
    uint8_t ahead;
    uint8_t position; // in the sub-core
    uint8_t block;    // its block's slot
    uint8_t tenant;   // its launch's
    uint8_t stall;    // a cw_stall: what set ready_cycle
    uint8_t awaits;   // a cw_await
    cw_time *scoreboard;
} cw_resident;

// Keeps a warp from issuing before a cycle.
static inline void cw_resident_delay(cw_resident *warp, cw_time cycle, cw_stall stall)
{
    bool later = cycle > warp->ready_cycle;
    warp->stall = later ? stall : warp->stall;
    warp->ready_cycle = later ? cycle : warp->ready_cycle;
}

#endif
