// The host memory that kernels may use: the host's end of MAP, ACCESS and RECLAIM.
//
// Managed memory is ordinary memory, which system calls can use too. So nothing reports a write to
// it: what the GPU has borrowed is compared with a twin, and what differs is reclaimed.
#ifndef CW_SHARING_H
#define CW_SHARING_H

#include "frontend/base/index.h"
#include "gpu_model/error.h"
#include "gpu_model/host_access.h"
#include "gpu_model/host_port.h"

#include <sys/queue.h>

enum { CW_SHARE_BLOCK_BYTES = CW_LEAST_PAGE_BYTES };

typedef struct cw_share {
    cw_extent extent;
    cw_map_kind kind;
    bool announced;
    LIST_ENTRY(cw_share) link; // among the unannounced or, while it has blocks lent, the lenders
    // Managed memory only.
    uint8_t *twin;
    uint8_t *loans;  // the state of each block
    uint32_t *hints; // for managed.c, likewise
    uint64_t lent_blocks;
} cw_share;

// Zeroed, it is ready.
typedef struct cw_sharing {
    cw_index shares;
    LIST_HEAD(, cw_share) unannounced, lenders;
    uint64_t *withdrawn; // the addresses that the GPU is yet to unmap
    size_t withdrawn_count, withdrawn_capacity;
    bool in_use;      // kernels have been given some of it
    bool host_ran;    // so the lent blocks may have changed
    uint8_t *results; // for the latest ACCESS
} cw_sharing;

// The first two fail only for want of memory.
bool cw_sharing_add(cw_sharing *sharing, cw_extent extent, cw_map_kind kind);
bool cw_sharing_remove(cw_sharing *sharing, uint64_t address);
void cw_sharing_clear(cw_sharing *sharing);

static inline cw_share *cw_share_at(const cw_sharing *sharing, uint64_t address)
{
    return cw_index_find(&sharing->shares, address);
}

// Takes the next MAP or UNMAP that the GPU is owed. They wait for a launch, so that memory that is
// pinned only for copies costs no simulated time.
bool cw_sharing_next_news(cw_sharing *sharing, cw_host_command *command);

// Calls `reclaim` for each span that the program has changed while the GPU had it. `peek` fetches
// the program's memory, or is NULL if that is this process's own.
typedef void cw_reclaimer(void *data, cw_extent span);
typedef bool cw_peeker(void *data, cw_extent span, uint8_t *to);
void cw_sharing_find_changes(cw_sharing *sharing, cw_peeker *peek, cw_reclaimer *reclaim,
                             void *data);

// For a span that the library has written, and will have the GPU refresh.
void cw_sharing_overwritten(cw_sharing *sharing, cw_extent span);

// Does an ACCESS notice, and leaves its results in sharing->results. Sets *may_signal if the GPU
// has read something by which a thread could tell it of other changes.
bool cw_sharing_serve(cw_sharing *sharing, const cw_host_notice *notice, bool *may_signal,
                      cw_error *error);

// The parts of that, for one who does an access by other means. The first fails unless it is
// allowed. The second takes what was stored or found, and returns what *may_signal would become.
bool cw_sharing_check(const cw_sharing *sharing, const cw_host_access *access, cw_error *error);
bool cw_sharing_follow(cw_sharing *sharing, const cw_host_access *access, const uint8_t *bytes);

bool cw_sharing_is_lent(const cw_sharing *sharing, uint64_t address);

#endif
