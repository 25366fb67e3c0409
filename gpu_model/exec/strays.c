#include "gpu_model/exec/strays.h"

#include "gpu_model/config.h"
#include "gpu_model/exec/block.h"

#include <inttypes.h>

static bool is_near(const cw_grid *grid, uint64_t address)
{
    uint64_t distance;
    return cw_grid_range_nearest(grid, address, &distance) && distance <= CW_STRAY_REACH_BYTES;
}

static bool is_near_host_memory(const cw_grid *grid, uint64_t address)
{
    const cw_host_range *range = cw_grid_host_range_before(grid, address + CW_STRAY_REACH_BYTES);
    return range && address < range->span.end + CW_STRAY_REACH_BYTES;
}

static bool shares_a_page(const cw_grid *grid, uint64_t address)
{
    const uint64_t page = address - address % CW_PAGE_BYTES - grid->base;
    const cw_range *range = cw_grid_range_after(grid, page);
    return range && range->start < page + CW_PAGE_BYTES;
}

static bool precedes(const cw_stray *a, const cw_stray *b)
{
    if (a->place.block != b->place.block)
        return a->place.block < b->place.block;
    if (a->place.thread != b->place.thread)
        return a->place.thread < b->place.thread;
    if (a->place.line != b->place.line)
        return a->place.line < b->place.line;
    return a->address != b->address ? a->address < b->address : a->bytes < b->bytes;
}

static void record(cw_strays *strays, cw_stray stray)
{
    while (atomic_exchange_explicit(&strays->locked, true, memory_order_acquire))
        continue;
    if (!strays->count++ || precedes(&stray, &strays->first))
        strays->first = stray;
    atomic_store_explicit(&strays->locked, false, memory_order_release);
}

// Returns false if a load from there may not pass.
static bool find_source(const cw_grid *grid, uint64_t address, uint64_t *source)
{
    const cw_strays *strays = grid->strays;
    if (cw_is_device_address(address) && cw_gpu_at(address) != cw_gpu_at(grid->base))
        return false;                         // a peer's other data may lie there
    if (is_near_host_memory(grid, address)) { // what lies there is not the GPU's to read
        *source = grid->base + strays->heap_top - CW_SECTOR_BYTES + address % CW_SECTOR_BYTES;
        return strays->heap_top != 0;
    }
    // The heap starts on a page, so checking by page would not help a load from just before it.
    const bool before_heap = address < grid->base;
    *source = address + (before_heap ? strays->heap_top : 0);
    return (strays->bounds == CW_BOUNDS_NEAR || before_heap) && is_near(grid, address) &&
           *source - grid->base < strays->heap_top;
}

bool cw_strays_admit(const cw_warp *warp, const cw_fault *load, uint64_t *address)
{
    const cw_grid *grid = warp->block->grid;
    cw_strays *strays = grid->strays;
    if (strays->bounds == CW_BOUNDS_EXACT || !find_source(grid, load->address, address))
        return false;
    record(strays, (cw_stray){cw_thread_place_of(warp, load->lane), load->address, load->bytes});
    return true;
}

void cw_strays_advise(const cw_grid *grid, uint64_t address, bool is_load, cw_error *message)
{
    const uint64_t bounds = grid->strays->bounds;
    const char *setting = NULL;
    if (bounds == CW_BOUNDS_EXACT && is_load &&
        (is_near(grid, address) || is_near_host_memory(grid, address)))
        setting = "near";
    else if (bounds != CW_BOUNDS_PAGE && shares_a_page(grid, address))
        setting = "page";
    if (setting)
        cw_fail_more(message, "; a real GPU may let that pass, as --set memory.bounds=%s does",
                     setting);
}

void cw_strays_describe(const cw_grid *grid, cw_error *message)
{
    const cw_stray *first = &grid->strays->first;
    cw_thread_place_describe(grid, first->place, message);
    cw_fail_more(message, "out-of-bounds global load of %u bytes at address 0x%" PRIx64,
                 first->bytes, first->address);
    cw_neighbour_describe(grid, first->address, message);
    cw_fail_more(message, "; it passes, as it may on a real GPU. stray_loads counts all such "
                          "loads, and --set memory.bounds=exact stops at them");
}
