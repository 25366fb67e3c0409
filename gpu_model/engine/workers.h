// Threads that share out the jobs of a round. Each has a lane of jobs that it does first, since its
// cache holds their state, and then helps with the others'. A round ends with its last job, so a
// thread that has no core holds nothing up.
#ifndef CW_WORKERS_H
#define CW_WORKERS_H

#include <stdint.h>

typedef struct cw_workers cw_workers;

// `worker` is the thread that does it; 0 is the caller of cw_workers_run.
typedef void cw_job(void *context, unsigned lane, uint32_t index, unsigned worker);

// `count` includes the caller. Returns NULL if the host has no memory or no threads.
cw_workers *cw_workers_create(unsigned count, void *context);
void cw_workers_destroy(cw_workers *workers);

// Does so many jobs in each lane, and returns when all are done.
void cw_workers_run(cw_workers *workers, cw_job *job, const uint32_t *counts);

#endif
