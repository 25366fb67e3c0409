#include "frontend/cpu/dma.h"

#include <inttypes.h>

void cw_dma_start(cw_dma *dma, const cw_host_memory *memory)
{
    dma->memory = *memory;
    STAILQ_INIT(&dma->in_order);
    STAILQ_INIT(&dma->copy_reads);
    STAILQ_INIT(&dma->letters);
}

void cw_dma_release(cw_dma *dma)
{
    cw_errands_clear(&dma->in_order);
    cw_errands_clear(&dma->copy_reads);
    cw_errands_clear(&dma->letters);
    cw_guest_work_release(&dma->work);
    cw_sharing_clear(&dma->sharing);
}

bool cw_dma_check(const cw_dma *dma, const char *who, cw_extent span, bool writes, cw_error *error)
{
    return cw_host_memory_has(&dma->memory, span.start, span.bytes, writes) ||
           cw_fail(error,
                   "%s %s %" PRIu64 " bytes of host memory at 0x%" PRIx64
                   ", which the program has not mapped for that: is the pointer wrong, or was the "
                   "memory freed too soon?",
                   who, writes ? "writes" : "reads", span.bytes, span.start);
}

typedef struct reclaiming {
    cw_dma *dma;
    cw_error *error;
    bool sent;
} reclaiming;

static void send_reclaim(void *data, cw_extent span)
{
    reclaiming *with = data;
    const cw_host_command command = {
        .kind = CW_COMMAND_RECLAIM, .address = span.start, .bytes = span.bytes};
    with->sent = with->sent && cw_device_send(with->dma->device, &command, with->error);
}

static bool peek(void *data, cw_extent span, uint8_t *to)
{
    const reclaiming *with = data;
    return cw_host_memory_peek(&with->dma->memory, span.start, to, span.bytes);
}

bool cw_dma_reclaim(cw_dma *dma, cw_error *error)
{
    if (!dma->watches || !dma->sharing.host_ran || !dma->work.page_users)
        return true;
    for (const cw_share *share = LIST_FIRST(&dma->sharing.lenders); share;
         share = LIST_NEXT(share, link))
        if (!cw_dma_check(dma, "the GPU", share->extent, false, error))
            return false;
    reclaiming with = {dma, error, true};
    cw_sharing_find_changes(&dma->sharing, dma->memory.peek ? peek : NULL, send_reclaim, &with);
    dma->sharing.host_ran = false;
    return with.sent;
}

uint64_t cw_dma_lent_blocks(const cw_dma *dma)
{
    if (!dma->watches || !dma->work.page_users)
        return 0;
    uint64_t blocks = 0;
    for (const cw_share *share = LIST_FIRST(&dma->sharing.lenders); share;
         share = LIST_NEXT(share, link))
        blocks += share->lent_blocks;
    return blocks;
}

static bool map(cw_dma *dma, const cw_host_command *command, cw_error *error)
{
    const cw_extent extent = {command->address, command->bytes};
    // The GPU refuses the first two, and the third is no memory of the host's.
    if (!extent.bytes || command->value >= CW_MAP_KIND_COUNT || cw_is_device_address(extent.start))
        return true;
    if (dma->reset_id)
        return cw_fail(error, "cannot map host memory before the RESET has been answered");
    if (!cw_dma_check(dma, "the GPU", extent, false, error))
        return false;
    if (!cw_sharing_add(&dma->sharing, extent, (cw_map_kind)command->value))
        return cw_fail(error,
                       "cannot map host memory at 0x%" PRIx64 ": it overlaps other mapped "
                       "memory, or there is no memory left",
                       extent.start);
    return cw_sharing_next_news(&dma->sharing, &(cw_host_command){0});
}

static bool unmap(cw_dma *dma, uint64_t address)
{
    const cw_share *share = cw_share_at(&dma->sharing, address);
    if (!share || share->extent.start != address) // the GPU refuses it
        return true;
    return cw_sharing_remove(&dma->sharing, address) &&
           cw_sharing_next_news(&dma->sharing, &(cw_host_command){0});
}

// The host's command is the news of it, so that of the table is dropped.
static bool follow_mapping(cw_dma *dma, const cw_host_command *command, cw_error *error)
{
    switch (command->kind) {
    case CW_COMMAND_MAP: return map(dma, command, error);
    case CW_COMMAND_UNMAP: return unmap(dma, command->address) || cw_fail(error, "out of memory");
    case CW_COMMAND_RESET: // one of several GPUs keeps its mappings
        dma->reset_id = cw_device_gpu_count(dma->device) == 1 ? command->id : 0;
        return true;
    case CW_COMMAND_MIGRATE: {
        const cw_share *share = cw_share_at(&dma->sharing, command->address);
        if (command->value == CW_MIGRATE_REFRESH && share &&
            cw_extent_holds(share->extent, command->address, command->bytes))
            cw_sharing_overwritten(&dma->sharing, (cw_extent){command->address, command->bytes});
        return true;
    }
    default: return true;
    }
}

bool cw_dma_send(cw_dma *dma, const cw_host_command *command, const cw_guest_rows *rows,
                 cw_error *error)
{
    const bool releases = command->kind == CW_COMMAND_RELEASE;
    if (cw_is_reply(command->kind) && !releases)
        return cw_fail(error,
                       "the guest sent a reply of kind %" PRIu32 ", which is the device's "
                       "to send",
                       command->kind);
    if (cw_layout_span(&rows->layout, command->bytes) == UINT64_MAX && rows->layout.row_bytes)
        return cw_fail(error, "the guest sent a copy whose rows overlap in host memory");
    if (!releases && !cw_guest_work_add(&dma->work, command, rows, error))
        return false;
    memset(dma->polling, 0, sizeof dma->polling);
    return follow_mapping(dma, command, error) &&
           (!(releases || cw_uses_pages(command->kind)) || cw_dma_reclaim(dma, error)) &&
           cw_device_send(dma->device, command, error);
}

void cw_dma_note(cw_dma *dma, const cw_host_notice *notice)
{
    const cw_guest_job *job = cw_guest_work_find(&dma->work, notice->id);
    if (job && notice->kind == CW_NOTICE_ANSWER) {
        if (job->kind == CW_COMMAND_RESET && notice->status == CW_OK &&
            cw_device_gpu_count(dma->device) == 1)
            cw_sharing_clear(&dma->sharing);
        if (job->kind == CW_COMMAND_MAP && job->bytes && notice->status != CW_OK)
            (void)unmap(dma, job->address);
        if (notice->id == dma->reset_id)
            dma->reset_id = 0;
    }
    cw_guest_work_note(&dma->work, notice);
}
