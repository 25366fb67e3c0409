// The kernels and the totals of all the GPUs of a process, which have one clock.
#ifndef CW_ALL_GPUS_H
#define CW_ALL_GPUS_H

#include "gpu_model/gpu.h"

typedef struct cw_all_gpus {
    cw_gpu *const *each;
    size_t count;
} cw_all_gpus;

// Zeros but for `gpus` are the beginning.
typedef struct cw_kernel_walk {
    cw_all_gpus gpus;
    size_t taken[CW_MAX_GPUS];
} cw_kernel_walk;

// The kernel that started next, with the lower GPU's first. False after the last.
bool cw_kernel_walk_next(cw_kernel_walk *walk, cw_kernel_report *kernel);

// The sums, but for the cycles, which are those with a kernel in flight on any GPU.
cw_gpu_report cw_all_gpus_report(cw_all_gpus gpus);

#endif
