// A team of threads that all run one job, each time that they are told to.
#ifndef CW_WORKERS_H
#define CW_WORKERS_H

typedef struct cw_workers cw_workers;
typedef void cw_job(void *context, unsigned worker);

// The caller of cw_workers_run is worker 0, so count - 1 threads are started. They take no signals
// and use the default floating-point environment. Returns NULL on failure.
cw_workers *cw_workers_create(unsigned count, cw_job *job, void *context);
void cw_workers_destroy(cw_workers *workers);

// Returns when every worker has finished the job.
void cw_workers_run(cw_workers *workers);

#endif
