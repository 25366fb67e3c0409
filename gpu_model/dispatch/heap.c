#include "gpu_model/dispatch/heap.h"

#include "gpu_model/array.h"

enum { GRANULE_BYTES = 512 };

bool cw_heap_init(cw_heap *heap, const cw_config *config)
{
    *heap = (cw_heap){.config = config, .base = CW_DEVICE_BASE};
    cw_heap_free_all(heap);
    return cw_region_reserve(&heap->store, config->dram_bytes);
}

void cw_heap_release(cw_heap *heap)
{
    cw_heap_drop_view(heap->view);
    cw_region_release(&heap->store);
    free(heap->allocations);
}

static void forget_view(cw_heap *heap)
{
    cw_heap_drop_view(heap->view);
    heap->view = NULL;
}

// At least a byte is left unused after each allocation, so that running off its end is caught.
static uint64_t footprint(cw_range range)
{
    return cw_round_up(range.end - range.start + 1, GRANULE_BYTES);
}

static uint64_t gap_start(const cw_heap *heap, size_t index)
{
    if (index == 0)
        return 0;
    cw_range before = heap->allocations[index - 1].range;
    return before.start + footprint(before);
}

static uint64_t gap_end(const cw_heap *heap, size_t index)
{
    return index < heap->count ? heap->allocations[index].range.start : heap->top;
}

bool cw_heap_allocate(cw_heap *heap, uint64_t bytes, uint64_t alignment, bool by_host,
                      uint64_t *address)
{
    if (bytes >= heap->top || alignment >= heap->top ||
        !cw_array_make_room(&heap->allocations, &heap->capacity, heap->count,
                            sizeof(cw_heap_entry)))
        return false;
    while (heap->packed < heap->count &&
           gap_start(heap, heap->packed) == gap_end(heap, heap->packed))
        heap->packed++;
    for (size_t index = heap->packed; index <= heap->count; index++) {
        uint64_t start = cw_round_up(gap_start(heap, index), cw_max(alignment, GRANULE_BYTES));
        cw_range range = {start, start + bytes};
        if (start + footprint(range) > gap_end(heap, index))
            continue;
        cw_heap_entry *at = heap->allocations + index;
        memmove(at + 1, at, (heap->count++ - index) * sizeof *at);
        *at = (cw_heap_entry){range, by_host};
        heap->used_bytes += footprint(range);
        forget_view(heap);
        *address = start;
        return true;
    }
    return false;
}

// The last allocation that starts at or before an address, or NULL.
static cw_heap_entry *allocation_before(const cw_heap *heap, uint64_t address)
{
    size_t low = 0, high = heap->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (heap->allocations[middle].range.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &heap->allocations[low - 1] : NULL;
}

bool cw_heap_free(cw_heap *heap, uint64_t address)
{
    cw_heap_entry *at = allocation_before(heap, address);
    if (!at || at->range.start != address || !at->by_host)
        return false;
    size_t index = (size_t)(at - heap->allocations);
    cw_region_clear(&heap->store, address, footprint(at->range));
    heap->used_bytes -= footprint(at->range);
    memmove(at, at + 1, (--heap->count - index) * sizeof *at);
    heap->packed = cw_min(heap->packed, index);
    forget_view(heap);
    return true;
}

void cw_heap_free_all(cw_heap *heap)
{
    if (heap->count)
        cw_region_clear(&heap->store, 0, gap_start(heap, heap->count));
    heap->count = heap->packed = heap->used_bytes = 0;
    heap->top = heap->config->dram_bytes - heap->config->dram_bytes % GRANULE_BYTES;
    forget_view(heap);
}

bool cw_heap_holds(const cw_heap *heap, uint64_t address, uint64_t bytes)
{
    const cw_heap_entry *at = allocation_before(heap, address);
    return at && address <= at->range.end && bytes <= at->range.end - address;
}

bool cw_heap_reserve_top(cw_heap *heap, uint64_t bytes)
{
    uint64_t size = heap->config->dram_bytes;
    if (bytes > size - gap_start(heap, heap->count))
        return false;
    uint64_t top = (size - bytes) - (size - bytes) % GRANULE_BYTES;
    if (top < heap->top)
        forget_view(heap);
    heap->top = cw_min(heap->top, top);
    return true;
}

static void add_range(const cw_heap *heap, cw_heap_view *view, cw_range range)
{
    if (heap->config->memory_bounds == CW_BOUNDS_PAGE) {
        range.start -= range.start % CW_PAGE_BYTES;
        range.end = cw_min(cw_round_up(range.end, CW_PAGE_BYTES), heap->top);
    }
    if (view->count && view->ranges[view->count - 1].end >= range.start)
        view->ranges[view->count - 1].end = range.end;
    else
        view->ranges[view->count++] = range;
}

cw_heap_view *cw_heap_hold_view(cw_heap *heap)
{
    if (!heap->view) {
        heap->view = malloc(sizeof(cw_heap_view) + heap->count * sizeof(cw_range));
        if (!heap->view)
            return NULL;
        *heap->view = (cw_heap_view){.holders = 1};
        for (size_t i = 0; i < heap->count; i++)
            add_range(heap, heap->view, heap->allocations[i].range);
    }
    heap->view->holders++;
    return heap->view;
}

void cw_heap_drop_view(cw_heap_view *view)
{
    if (view && --view->holders == 0)
        free(view);
}
