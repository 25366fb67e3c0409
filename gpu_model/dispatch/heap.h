// Device memory: the backing store, and who has which part of it. Addresses are physical, and
// depend only on the order of allocations.
#ifndef CW_HEAP_H
#define CW_HEAP_H

#include "gpu_model/config.h"
#include "gpu_model/engine/region.h"
#include "gpu_model/exec/grid.h"

// The legal addresses at one moment. Kernels keep the one from their start, so what they may touch
// does not change under them.
typedef struct cw_heap_view {
    size_t holders, count;
    cw_range ranges[];
} cw_heap_view;

typedef struct cw_heap_entry {
    cw_range range;
    bool by_host; // and so the host's to free
} cw_heap_entry;

typedef struct cw_heap {
    const cw_config *config;
    cw_region store;
    uint64_t base;              // the global address of physical address 0
    cw_heap_entry *allocations; // ascending
    size_t count, capacity;
    size_t packed; // there is no gap before this allocation
    uint64_t top;  // local memory lies above
    uint64_t used_bytes;
    cw_heap_view *view;
} cw_heap;

bool cw_heap_init(cw_heap *heap, const cw_config *config);
void cw_heap_release(cw_heap *heap);

// New memory holds zeros. Returns false if there is no room.
bool cw_heap_allocate(cw_heap *heap, uint64_t bytes, uint64_t alignment, bool by_host,
                      uint64_t *address);

// Returns false unless the host's own allocation starts there.
bool cw_heap_free(cw_heap *heap, uint64_t address);
void cw_heap_free_all(cw_heap *heap);

// Whether a span lies within one allocation.
bool cw_heap_holds(const cw_heap *heap, uint64_t address, uint64_t bytes);

// Keeps at least this much at the top of memory, from heap->top, out of every allocation.
bool cw_heap_reserve_top(cw_heap *heap, uint64_t bytes);

// NULL if the host has no memory.
cw_heap_view *cw_heap_hold_view(cw_heap *heap);
void cw_heap_drop_view(cw_heap_view *view);

#endif
