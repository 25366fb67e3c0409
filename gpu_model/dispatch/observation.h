// Gathers what the GPU's observer is told.
#ifndef CW_OBSERVATION_H
#define CW_OBSERVATION_H

#include "gpu_model/core/launch.h"
#include "gpu_model/observer.h"

typedef struct cw_dispatcher cw_dispatcher;
typedef struct cw_function cw_function;

typedef struct cw_observation {
    cw_observer observer;
    unsigned workers;
    cw_time period_end;     // of the sample that is being taken, or CW_NEVER
    cw_time sampled_cycles; // totals.cycles, as of the last sample
} cw_observation;

cw_observation cw_observation_start(cw_observer observer, unsigned workers);

// For a block that has just come back.
void cw_observe_block(const cw_dispatcher *dispatcher, const cw_block_order *order);

// Call before a function's code goes, when none of it is running.
void cw_observe_costs(const cw_observation *observation, const cw_function *function);

// Call between windows, when all that comes before `cycle` has been done and nothing else has.
void cw_observe_periods_before(cw_dispatcher *dispatcher, cw_time cycle);

void cw_observation_conclude(cw_dispatcher *dispatcher);

#endif
