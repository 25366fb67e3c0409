// How full a launch can keep an SM, what stops it from being fuller, and how full it was.
#ifndef CW_OCCUPANCY_REPORT_H
#define CW_OCCUPANCY_REPORT_H

#include "gpu_model/core/occupancy.h"
#include "gpu_model/gpu.h"

typedef struct cw_occupancy_report {
    cw_block_limits limits;
    const char *limiter;
    double theoretical, achieved; // shares of sm.max_warps
} cw_occupancy_report;

cw_occupancy_report cw_occupancy_of(const cw_config *config, const cw_kernel_report *kernel);

uint64_t cw_block_warps(const cw_kernel_report *kernel);

// Such as "shared memory".
const char *cw_limiter_meaning(const char *limiter);

#endif
