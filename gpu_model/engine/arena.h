// Memory that parts draw on as a run first needs it, packed together on large pages. Spread over
// thousands of small ones, the same bytes would cost a fifth of the run in faults and TLB misses.
//
// Each part says beforehand how much it may ever take, so that taking cannot fail.
#ifndef CW_ARENA_H
#define CW_ARENA_H

#include "gpu_model/engine/prefetch.h"
#include "gpu_model/engine/region.h"

#include <stdatomic.h>

typedef struct cw_arena {
    cw_region region; // all zeros is an arena that has been promised nothing
    size_t promised;
    atomic_size_t taken;
} cw_arena;

// `bytes` must cover each taking rounded up to a host cache line.
static inline void cw_arena_promise(cw_arena *arena, size_t bytes)
{
    arena->promised += cw_round_up(bytes, CW_HOST_LINE_BYTES);
}

// Call after the last promise. Returns false if the host cannot spare the addresses.
static inline bool cw_arena_open(cw_arena *arena)
{
    if (!cw_region_reserve(&arena->region, arena->promised))
        return false;
    cw_region_expect_writes(&arena->region, 0, arena->promised);
    return true;
}

static inline void cw_arena_release(cw_arena *arena)
{
    cw_region_release(&arena->region);
}

// Zeros, aligned to a host cache line. Any thread may call it.
static inline void *cw_arena_take(cw_arena *arena, size_t bytes)
{
    return arena->region.base +
           atomic_fetch_add(&arena->taken, cw_round_up(bytes, CW_HOST_LINE_BYTES));
}

#endif
