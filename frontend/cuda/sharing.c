#include "frontend/cuda/sharing.h"

#include "gpu_model/array.h"

#include <inttypes.h>

enum { BLOCK = CW_SHARE_BLOCK_BYTES };

typedef enum loan { AT_HOME, LENT, RECLAIMED } loan;

static uint8_t *memory_of(const cw_share *share)
{
    return (uint8_t *)(uintptr_t)share->extent.start;
}

static void free_parts(const cw_share *share)
{
    free(share->twin);
    free(share->loans);
    free(share->hints);
}

bool cw_sharing_add(cw_sharing *sharing, cw_extent extent, cw_map_kind kind)
{
    cw_share *share = cw_index_add(&sharing->shares, extent, sizeof *share);
    if (!share)
        return false;
    share->kind = kind;
    LIST_INSERT_HEAD(&sharing->unannounced, share, link);
    if (kind != CW_MAP_MANAGED)
        return true;
    share->twin = malloc(extent.bytes);
    share->loans = calloc(cw_divide_up(extent.bytes, BLOCK), 1);
    share->hints = calloc(cw_divide_up(extent.bytes, BLOCK), sizeof *share->hints);
    if (share->twin && share->loans && share->hints)
        return true;
    (void)cw_sharing_remove(sharing, extent.start);
    return false;
}

bool cw_sharing_remove(cw_sharing *sharing, uint64_t address)
{
    cw_share *share = cw_share_at(sharing, address);
    if (!share)
        return true;
    if (share->announced) {
        if (!cw_array_make_room(&sharing->withdrawn, &sharing->withdrawn_capacity,
                                sharing->withdrawn_count, sizeof address))
            return false;
        sharing->withdrawn[sharing->withdrawn_count++] = address;
    }
    if (!share->announced || share->lent_blocks)
        LIST_REMOVE(share, link);
    free_parts(share);
    cw_index_remove(&sharing->shares, share);
    return true;
}

static void destroy(void *share)
{
    free_parts(share);
    free(share);
}

void cw_sharing_clear(cw_sharing *sharing)
{
    cw_index_clear(&sharing->shares, destroy);
    free(sharing->withdrawn);
    free(sharing->results);
    *sharing = (cw_sharing){0};
}

bool cw_sharing_next_news(cw_sharing *sharing, cw_host_command *command)
{
    cw_share *share = LIST_FIRST(&sharing->unannounced);
    if (sharing->withdrawn_count) {
        *command = (cw_host_command){.kind = CW_COMMAND_UNMAP,
                                     .address = sharing->withdrawn[--sharing->withdrawn_count]};
        return true;
    }
    if (!share)
        return false;
    LIST_REMOVE(share, link);
    share->announced = true;
    *command = (cw_host_command){.kind = CW_COMMAND_MAP,
                                 .address = share->extent.start,
                                 .bytes = share->extent.bytes,
                                 .value = share->kind};
    return true;
}

// The end of a loan leaves a block that has been reclaimed as it is.
static void set_loans(cw_sharing *sharing, cw_share *share, cw_extent span, loan state)
{
    const bool was_lender = share->lent_blocks;
    const uint64_t offset = span.start - share->extent.start;
    for (uint64_t block = offset / BLOCK; block * BLOCK < offset + span.bytes; block++) {
        const bool was_lent = share->loans[block] == LENT;
        share->lent_blocks = share->lent_blocks - was_lent + (state == LENT);
        if (was_lent || state == LENT)
            share->loans[block] = state;
    }
    if (was_lender && !share->lent_blocks)
        LIST_REMOVE(share, link);
    else if (!was_lender && share->lent_blocks)
        LIST_INSERT_HEAD(&sharing->lenders, share, link);
}

static bool has_changed(const cw_share *share, uint64_t offset, cw_peeker *peek, void *data)
{
    if (offset >= share->extent.bytes || share->loans[offset / BLOCK] != LENT)
        return false;
    const cw_extent span = {share->extent.start + offset,
                            cw_min(BLOCK, share->extent.bytes - offset)};
    uint8_t fetched[BLOCK];
    return (!peek || peek(data, span, fetched)) &&
           memcmp(peek ? fetched : memory_of(share) + offset, share->twin + offset, span.bytes) !=
               0;
}

void cw_sharing_find_changes(cw_sharing *sharing, cw_peeker *peek, cw_reclaimer *reclaim,
                             void *data)
{
    for (cw_share *share = LIST_FIRST(&sharing->lenders), *next; share; share = next) {
        next = LIST_NEXT(share, link);
        for (uint64_t start = 0, end; start < share->extent.bytes; start = end + BLOCK) {
            for (end = start; has_changed(share, end, peek, data);)
                end += BLOCK;
            if (end == start)
                continue;
            const cw_extent span = {share->extent.start + start,
                                    cw_min(end, share->extent.bytes) - start};
            set_loans(sharing, share, span, RECLAIMED);
            reclaim(data, span);
        }
    }
}

void cw_sharing_overwritten(cw_sharing *sharing, cw_extent span)
{
    cw_share *share = cw_share_at(sharing, span.start);
    if (share && share->lent_blocks)
        set_loans(sharing, share, span, AT_HOME);
}

// This is what keeps a peer out of the rest of the host's memory.
static bool allows(const cw_share *share, const cw_host_access *access)
{
    if (!share || !share->announced ||
        !cw_extent_holds(share->extent, access->address, access->bytes))
        return false;
    if (access->kind == CW_HOST_BORROW || access->kind == CW_HOST_RETURN)
        return share->kind == CW_MAP_MANAGED && access->address % BLOCK == 0;
    return access->kind == CW_HOST_LOAD || share->kind != CW_MAP_READ_ONLY;
}

static bool check(const cw_share *share, const cw_host_access *access, cw_error *error)
{
    const bool is_gone = !share || !share->announced; // the GPU hears of that later
    return allows(share, access) || (is_gone && access->kind == CW_HOST_RETURN) ||
           cw_fail(error,
                   "a kernel accessed %" PRIu32 " bytes of host memory at 0x%" PRIx64
                   ", which is not mapped for that: was it freed while the kernel ran?",
                   access->bytes, access->address);
}

// Keeps the twin equal to the GPU's copy. Returns whether the GPU may have read a signal, as it may
// from a page that it borrows again after a reclaim.
static bool follow(cw_sharing *sharing, cw_share *share, const cw_host_access *access,
                   const uint8_t *bytes)
{
    const bool reads = access->kind == CW_HOST_LOAD || access->kind == CW_HOST_ATOMIC;
    if (reads || !allows(share, access) || !share->twin)
        return reads;
    const cw_extent span = {access->address, access->bytes};
    const uint64_t offset = span.start - share->extent.start;
    const bool borrows = access->kind == CW_HOST_BORROW;
    const bool contended = borrows && memchr(share->loans + offset / BLOCK, RECLAIMED,
                                             cw_divide_up(span.bytes, BLOCK));
    if (borrows || (access->kind == CW_HOST_STORE && share->lent_blocks))
        memcpy(share->twin + offset, bytes, span.bytes);
    if (borrows || access->kind == CW_HOST_RETURN)
        set_loans(sharing, share, span, borrows ? LENT : AT_HOME);
    return contended;
}

bool cw_sharing_serve(cw_sharing *sharing, const cw_host_notice *notice, bool *may_signal,
                      cw_error *error)
{
    if (!sharing->results && !(sharing->results = malloc(CW_MAX_RESULT_BYTES)))
        return cw_fail(error, "no memory to serve a kernel's accesses to host memory");
    sharing->in_use = true;
    uint8_t *result = sharing->results;
    cw_host_accesses rest = {notice->data, notice->data_bytes};
    cw_share *share = NULL;
    cw_host_access access;
    for (const uint8_t *operand; (operand = cw_host_accesses_next(&rest, &access));) {
        if (!share || access.address - share->extent.start >= share->extent.bytes)
            share = cw_share_at(sharing, access.address);
        if (!check(share, &access, error))
            return false;
        cw_host_access_perform(&access, operand, (uint8_t *)(uintptr_t)access.address, result);
        *may_signal |=
            follow(sharing, share, &access, access.kind == CW_HOST_STORE ? operand : result);
        result += cw_host_result_bytes(&access);
    }
    return true;
}

bool cw_sharing_check(const cw_sharing *sharing, const cw_host_access *access, cw_error *error)
{
    return check(cw_share_at(sharing, access->address), access, error);
}

bool cw_sharing_follow(cw_sharing *sharing, const cw_host_access *access, const uint8_t *bytes)
{
    return follow(sharing, cw_share_at(sharing, access->address), access, bytes);
}

bool cw_sharing_is_lent(const cw_sharing *sharing, uint64_t address)
{
    const cw_share *share = cw_share_at(sharing, address);
    return share && share->loans &&
           share->loans[(address - share->extent.start) / BLOCK] != AT_HOME;
}
