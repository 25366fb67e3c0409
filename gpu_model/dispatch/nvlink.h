// What a GPU does as one of several. Its messages to the others leave as NVLINK notices, which the
// host passes on. nvlink_wire.c times them, nvlink_accesses.c and nvlink_copies.c make the
// requests, and nvlink_memory.c serves them.
#ifndef CW_NVLINK_H
#define CW_NVLINK_H

#include "gpu_model/dispatch/nvlink_copies.h"
#include "gpu_model/dispatch/nvlink_memory.h"

typedef struct cw_nvlink {
    uint32_t own, gpu_count; // both 0 for a GPU that is alone
    cw_nvlink_wire wire;
    cw_nvlink_memory memory;
    cw_nvlink_copies copies;
} cw_nvlink;

void cw_nvlink_release(cw_nvlink *nvlink);

// Whether there is such a GPU, besides this one.
static inline bool cw_nvlink_reaches(const cw_nvlink *nvlink, uint64_t gpu)
{
    return gpu < nvlink->gpu_count && gpu != nvlink->own;
}

// Whether all of a span lies in the addresses of one of those.
bool cw_nvlink_holds(const cw_nvlink *nvlink, uint64_t address, uint64_t bytes);

// Takes what has arrived and does what is due. Returns the next cycle that has work.
cw_time cw_nvlink_run(struct cw_dispatcher *dispatcher);

void cw_nvlink_add_totals(const struct cw_dispatcher *dispatcher, cw_copy_counters *totals);

#endif
