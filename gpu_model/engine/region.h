// A span of zeroed host memory that costs nothing until it is touched.
#ifndef CW_REGION_H
#define CW_REGION_H

#include "gpu_model/basics.h"

typedef struct cw_region {
    uint8_t *base; // page-aligned; all zeros is the empty region
    size_t bytes;
} cw_region;

// Makes it at least this large. If it has to grow, its contents are lost.
bool cw_region_reserve(cw_region *region, size_t bytes);
void cw_region_release(cw_region *region);

// Says that all of a part is about to be written, which lets the host use large pages for it.
void cw_region_expect_writes(const cw_region *region, size_t offset, size_t bytes);

// Zeroes a part, and gives the whole pages in it back to the host.
void cw_region_clear(cw_region *region, size_t offset, size_t bytes);

#endif
