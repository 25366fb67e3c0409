// --gpgpusim-log: a block of statistics after each kernel, on standard output, with GPGPU-Sim's
// names and formats, and the markers by which Accel-Sim's scripts know how a run ended.
#ifndef CW_GPGPUSIM_LOG_H
#define CW_GPGPUSIM_LOG_H

#include "frontend/base/ending.h"
#include "frontend/config/options.h"
#include "gpu_model/gpu.h"

#include <stdio.h>

typedef struct cw_gpgpusim_log {
    const cw_options *options;
    FILE *to;
    size_t printed;    // kernels
    cw_counters run;   // theirs together; its cycles are those with any of them in flight
    cw_time end_cycle; // of the one that ended last
} cw_gpgpusim_log;

// Prints the lines that name the build.
void cw_gpgpusim_log_open(cw_gpgpusim_log *log, const cw_options *options, FILE *to);

// Whether the next kernel, in the order of their starts, had ended by then.
bool cw_gpgpusim_log_due(const cw_gpgpusim_log *log, const cw_gpu *gpu, cw_time time_ps);

// Prints that kernel's block. `seconds` is the wall time of the run so far.
void cw_gpgpusim_log_kernel(cw_gpgpusim_log *log, const cw_gpu *gpu, double seconds);

// A run that has gone wrong gets no marker of its exit, so that the scripts do not trust it.
void cw_gpgpusim_log_close(cw_gpgpusim_log *log, const cw_gpu *gpu, cw_ending ending);

#endif
