// Hands blocks to SMs, a few each launch.block_interval: round the SMs, for the oldest kernel that
// finds room among those of the highest priority that have blocks left.
#ifndef CW_PLACER_H
#define CW_PLACER_H

#include "gpu_model/dispatch/sm_account.h"
#include "gpu_model/engine/pool.h"

typedef struct cw_placer {
    cw_sm_account *sms;
    cw_tenancy *tenancies; // theirs
    cw_pool orders;
    cw_time free_cycle; // when it may place another block
    cw_time next_cycle; // when it may have one to place
} cw_placer;

bool cw_placer_init(cw_placer *placer, const cw_config *config, cw_arena *arena);
void cw_placer_release(cw_placer *placer);

// Call before the engine starts. An SM is made for its first block, unless all will be looked at.
bool cw_placer_make_first_sms(struct cw_dispatcher *dispatcher);

// Call when there is a new kernel, or new room.
static inline void cw_placer_wake(cw_placer *placer)
{
    placer->next_cycle = placer->free_cycle;
}

// Places the blocks that are due, and returns when it next could.
cw_time cw_placer_run(cw_dispatcher *dispatcher);

// Takes an event from an SM.
void cw_placer_take_news(cw_dispatcher *dispatcher, cw_event *event);

// Tells every SM that has blocks to give them up.
void cw_placer_abort(cw_dispatcher *dispatcher);

#endif
