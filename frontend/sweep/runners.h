// Hands a sweep's jobs to GNU parallel or to Slurm, and waits for them. What becomes of each job is
// in its folder, so these fail only if the jobs could not be handed over.
#ifndef CW_SWEEP_RUNNERS_H
#define CW_SWEEP_RUNNERS_H

#include "frontend/sweep/sweep.h"

typedef struct cw_jobs {
    const cw_sweep_request *request;
    const char *folder; // of the sweep; absolute
    const char **ids;
    size_t count;
    const atomic_int *interrupt;
} cw_jobs;

// Whether the program that the request needs is installed.
bool cw_runner_check(const cw_sweep_request *request, cw_error *error);

bool cw_run_with_parallel(const cw_jobs *jobs, cw_error *error);
bool cw_run_with_slurm(const cw_jobs *jobs, cw_error *error);

#endif
