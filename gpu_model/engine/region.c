#include "gpu_model/engine/region.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGE_PAGE_BYTES = 2 << 20 };

bool cw_region_reserve(cw_region *region, size_t bytes)
{
    if (region->base && bytes <= region->bytes)
        return true;
    cw_region_release(region);
    bytes = cw_max(bytes, 1);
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

// Reading a page that was never written costs the host no memory.
static void zero(uint8_t *start, size_t bytes)
{
    if (bytes && (start[0] || memcmp(start, start + 1, bytes - 1) != 0))
        memset(start, 0, bytes);
}

void cw_region_clear(cw_region *region, size_t offset, size_t bytes)
{
    const size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), end = offset + bytes;
    const size_t first_page = cw_round_up(offset, page_bytes), last_page = end - end % page_bytes;
    if (first_page < last_page &&
        madvise(region->base + first_page, last_page - first_page, MADV_DONTNEED) == 0) {
        zero(region->base + offset, first_page - offset);
        zero(region->base + last_page, end - last_page);
    } else {
        zero(region->base + offset, bytes);
    }
}
