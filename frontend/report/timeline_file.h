// The file of --timeline, in the Trace Event format that Perfetto opens.
#ifndef CW_TIMELINE_FILE_H
#define CW_TIMELINE_FILE_H

#include "frontend/report/all_gpus.h"

typedef struct cw_timeline_file cw_timeline_file;

// A call of a CUDA function, in simulated time.
typedef struct cw_host_call {
    const char *name;
    unsigned thread; // from 1, in the order of their first calls
    cw_time start_ps, end_ps;
} cw_host_call;

// Fails now if the file could not be written later.
bool cw_timeline_file_check(const char *path, cw_error *error);

// Does that check too. `path` must outlive it.
cw_timeline_file *cw_timeline_file_create(const char *path, const cw_config *config,
                                          size_t gpu_count, cw_error *error);
void cw_timeline_file_destroy(cw_timeline_file *file);

void cw_timeline_add_call(cw_timeline_file *file, const cw_host_call *call);

// These take what an observer is told. `gpu` counts those of this process.
void cw_timeline_add_command(cw_timeline_file *file, size_t gpu, const cw_host_command *command,
                             cw_time cycle);
void cw_timeline_add_work(cw_timeline_file *file, size_t gpu, const cw_host_command *command,
                          cw_time start_cycle, cw_time end_cycle);
void cw_timeline_add_block(cw_timeline_file *file, size_t gpu, const cw_block_stay *stay);
// The sample's counters are those of its period alone.
void cw_timeline_add_sample(cw_timeline_file *file, size_t gpu, const cw_sample *sample,
                            cw_time period_cycles);

// Adds the kernels, and replaces the file atomically.
bool cw_timeline_file_write(cw_timeline_file *file, cw_all_gpus gpus, cw_error *error);

#endif
