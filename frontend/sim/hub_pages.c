// Keeps several GPUs' copies of managed pages true. The hub does this, and not the host, because
// its RECLAIM then reaches a GPU before anything by which that could hear of the change.
#include "frontend/sim/hub.h"

#include "gpu_model/host_access.h"
#include "gpu_model/mem/aperture.h"

#include <stdlib.h>

enum { BLOCK = CW_LEAST_PAGE_BYTES };

// Each has a bit for each GPU.
typedef struct block {
    uint16_t holders;
    uint16_t warned; // those of them that have been told of a change
} block;

_Static_assert(CW_MAX_GPUS <= 16, "a bit for each");

typedef struct mapping {
    cw_extent extent;
    block blocks[];
} mapping;

typedef struct blocks {
    block *first, *end;
} blocks;

bool cw_hub_follow_mapping(cw_hub *hub, const cw_host_command *command, cw_error *error)
{
    const cw_extent extent = {command->address, command->bytes};
    mapping *known = cw_index_find(&hub->managed, extent.start);
    if (command->kind == CW_COMMAND_UNMAP && known && known->extent.start == extent.start)
        cw_index_remove(&hub->managed, known);
    if (command->kind != CW_COMMAND_MAP || command->value != CW_MAP_MANAGED)
        return true;
    const bool is_refused = !extent.bytes || extent.bytes > CW_APERTURE_BYTES ||
                            extent.start % BLOCK || cw_index_overlap(&hub->managed, extent);
    return is_refused ||
           cw_index_add(&hub->managed, extent,
                        sizeof(mapping) + cw_divide_up(extent.bytes, BLOCK) * sizeof(block)) ||
           cw_fail(error, "out of memory");
}

// None unless the span lies in managed memory.
static blocks blocks_of(const cw_hub *hub, cw_extent span)
{
    mapping *found = cw_index_find(&hub->managed, span.start);
    if (!found || !cw_extent_holds(found->extent, span.start, span.bytes))
        return (blocks){0};
    const uint64_t offset = span.start - found->extent.start;
    return (blocks){found->blocks + offset / BLOCK,
                    found->blocks + cw_divide_up(offset + span.bytes, BLOCK)};
}

bool cw_hub_recall_pages(cw_hub *hub, uint32_t except, cw_extent span, bool changed,
                         cw_error *error)
{
    const blocks all = blocks_of(hub, span);
    uint32_t gpus = 0;
    for (block *one = all.first; one != all.end; one++) {
        const uint16_t others = one->holders & ~one->warned & ~(1U << except);
        gpus |= others;
        one->warned |= changed ? others : 0;
    }
    const cw_host_command reclaim = {.kind = CW_COMMAND_RECLAIM,
                                     .address = span.start,
                                     .bytes = span.bytes,
                                     .value = changed ? 0 : CW_RECLAIM_UNCHANGED};
    CW_FOR_BITS (gpu, gpus)
        if (!cw_hub_tell_gpu(hub, gpu, reclaim, error))
            return false;
    return true;
}

// Returns whether any GPU then has some of the span.
static bool set_holder(cw_hub *hub, uint32_t gpu, cw_extent span, bool holds)
{
    const blocks all = blocks_of(hub, span);
    bool is_held = false;
    for (block *one = all.first; one != all.end; one++) {
        one->holders = (uint16_t)((one->holders & ~(1U << gpu)) | (unsigned)holds << gpu);
        one->warned &= (uint16_t) ~(1U << gpu);
        is_held |= one->holders;
    }
    return is_held;
}

bool cw_hub_follow_accesses(cw_hub *hub, uint32_t gpu, cw_host_notice *notice, cw_error *error)
{
    if (!hub->managed.root || !notice->data_bytes)
        return true;
    if (notice->data_bytes > hub->record_capacity) {
        free(hub->records);
        hub->records = malloc(notice->data_bytes);
        hub->record_capacity = hub->records ? notice->data_bytes : 0;
    }
    uint8_t *kept = hub->records;
    if (!kept)
        return cw_fail(error, "out of memory");
    cw_host_accesses rest = {notice->data, notice->data_bytes};
    cw_host_access access;
    for (const uint8_t *record = rest.data; cw_host_accesses_next(&rest, &access);
         record = rest.data) {
        const cw_extent span = {access.address, access.bytes};
        const bool borrows = access.kind == CW_HOST_BORROW, returns = access.kind == CW_HOST_RETURN;
        if (access.kind != CW_HOST_LOAD && !returns &&
            !cw_hub_recall_pages(hub, gpu, span, !borrows, error))
            return false;
        const bool is_held = (borrows || returns) && set_holder(hub, gpu, span, borrows);
        if (!returns || !is_held)
            kept = mempcpy(kept, record, (size_t)(rest.data - record));
    }
    notice->data = hub->records;
    notice->data_bytes = (size_t)(kept - hub->records);
    return true;
}
