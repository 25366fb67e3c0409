// What all the threads of a launch share. None of it changes while they run, but device memory
// and the tally of strays.
#ifndef CW_GRID_H
#define CW_GRID_H

#include "gpu_model/isa/module.h"

enum { CW_PAGE_BYTES = 2 << 20 };

// A span of physical addresses that kernels may touch.
typedef struct cw_range {
    uint64_t start, end;
} cw_range;

typedef struct cw_strays cw_strays;

// The host's or another GPU's memory that kernels may touch: its addresses, and the physical one of
// the first.
typedef struct cw_host_range {
    cw_range span;
    uint64_t physical;
    bool read_only;
} cw_host_range;

typedef struct cw_grid {
    const cw_kernel *kernel;
    uint32_t blocks[3], threads[3];
    uint32_t block_threads, block_warps;
    uint32_t dynamic_shared_bytes;
    bool traced; // its warps follow records, and have no values
    uint32_t sm_count, sm_warps;
    uint64_t number;        // of launches before it
    uint64_t workspace;     // the global address of a cooperative launch's, or 0
    uint8_t *memory;        // physical address 0
    uint64_t base;          // its global address
    const cw_range *ranges; // ascending
    size_t range_count;
    const cw_host_range *host_ranges; // likewise
    size_t host_range_count;
    uint64_t space_bytes[CW_SPACE_COUNT]; // of all but global memory; local memory's is a thread's
    uint8_t *parameters, *constants;      // the param and const spaces
    uint8_t *constant_bank;
    cw_strays *strays;
} cw_grid;

// Makes the constant bank, once all else is set. Returns false if the host has no memory.
bool cw_grid_fill_constant_bank(cw_grid *grid);

// The value of a special register of CW_PER_LAUNCH scope.
uint64_t cw_grid_special(const cw_grid *grid, cw_special special);

// The first range that ends after `address`, or NULL.
const cw_range *cw_grid_range_after(const cw_grid *grid, uint64_t address);

// The range whose bytes come nearest to a global address, and how near; NULL if there is none.
const cw_range *cw_grid_range_nearest(const cw_grid *grid, uint64_t address, uint64_t *distance);

// The last range of host memory that starts at or before `address`, or NULL.
const cw_host_range *cw_grid_host_range_before(const cw_grid *grid, uint64_t address);

static inline uint64_t cw_grid_block_count(const cw_grid *grid)
{
    return (uint64_t)grid->blocks[0] * grid->blocks[1] * grid->blocks[2];
}

// Splits an index into x, y and z.
static inline void cw_coordinates(uint64_t index, const uint32_t size[3], uint32_t at[3])
{
    at[0] = (uint32_t)(index % size[0]);
    at[1] = (uint32_t)(index / size[0] % size[1]);
    at[2] = (uint32_t)(index / size[0] / size[1]);
}

#endif
