#include "gpu_model/engine/region.h"

#include <string.h>
#include <sys/mman.h>

// A multiple of every page size in use.
enum { PAGE_BYTES = 64 << 10, LARGE_PAGE_BYTES = 2 << 20 };

bool cw_region_reserve(cw_region *region, size_t bytes)
{
    if (region->base && bytes <= region->bytes)
        return true;
    cw_region_release(region);
    bytes = cw_round_up(bytes + 1, PAGE_BYTES);
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED)
        return false;
    *region = (cw_region){base, bytes};
    return true;
}

void cw_region_release(cw_region *region)
{
    if (region->base)
        munmap(region->base, region->bytes);
    *region = (cw_region){0};
}

void cw_region_expect_writes(const cw_region *region, size_t offset, size_t bytes)
{
    // It is only advice, so a short part is not worth the call, and failure does not matter.
    if (bytes < LARGE_PAGE_BYTES / 2)
        return;
    uintptr_t base = (uintptr_t)region->base, start = base + offset;
    uintptr_t end = cw_min(cw_round_up(start + bytes, LARGE_PAGE_BYTES), base + region->bytes);
    start = cw_max(start - start % LARGE_PAGE_BYTES, base);
    (void)madvise((void *)start, end - start, MADV_HUGEPAGE);
}

void cw_region_clear(cw_region *region, size_t offset, size_t bytes)
{
    size_t end = offset + bytes;
    size_t first_page = cw_round_up(offset, PAGE_BYTES), last_page = end - end % PAGE_BYTES;
    if (first_page < last_page &&
        madvise(region->base + first_page, last_page - first_page, MADV_DONTNEED) == 0) {
        memset(region->base + offset, 0, first_page - offset);
        memset(region->base + last_page, 0, end - last_page);
    } else {
        memset(region->base + offset, 0, bytes);
    }
}
