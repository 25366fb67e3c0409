// Measurements of simulated time for the tests that hold it against derived figures.
#ifndef CW_TEST_MEASURE_H
#define CW_TEST_MEASURE_H

#include "tests/support/rig.h"

// A kernel of `before`, some repeats of `step`, and `after`. p0 points to 64 KiB of zeros.
typedef struct experiment {
    rig_options gpu;
    const char *before, *step, *after;
    rig_launch launch;
} experiment;

cw_counters run_experiment(experiment plan, unsigned repeats);

// What one more repeat adds to each counter, averaged over enough of them that start and end
// cancel out, and rounded to the nearest.
cw_counters cost_of_a_step(experiment plan);

#endif
