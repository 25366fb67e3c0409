// What a GPU can do in a cycle, and how much of that some work used.
#ifndef CW_ANALYSIS_H
#define CW_ANALYSIS_H

#include "frontend/page/stored_run.h"

// In a core cycle, of one GPU.
typedef struct cw_peaks {
    double issue_slots;
    double units[CW_UNIT_COUNT]; // how many there are
    double flops[CW_FLOP_KIND_COUNT];
    double l2_bytes, dram_bytes;
} cw_peaks;

cw_peaks cw_peaks_of(const cw_config *config);

typedef struct cw_share {
    const char *name;
    double share; // NAN if the file does not say
    int colour;
} cw_share;

enum { CW_RESOURCE_COUNT = CW_UNIT_COUNT + 10, CW_SLOT_USE_COUNT = CW_STALL_COUNT + 2 };

// Each is always in the same order.
typedef struct cw_analysis {
    cw_share resources[CW_RESOURCE_COUNT]; // of their peaks
    cw_share slots[CW_SLOT_USE_COUNT];     // issued, each cw_stall, and those with no warp
} cw_analysis;

cw_analysis cw_analyse(const cw_config *config, const cw_figures *done, size_t gpu_count);

double cw_achieved_occupancy(const cw_config *config, const cw_figures *done);
double cw_dram_bytes(const cw_figures *done);
double cw_migrated_sectors(const cw_config *config, const cw_figures *done);
double cw_seconds(const cw_config *config, double cycles);

#endif
