#include "frontend/cuda/virtual_memory.h"

#include "frontend/cuda/attributes.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/unsupported.h"

#include <stdlib.h>

typedef struct physical {
    cw_extent handle;
    cw_physical_properties properties;
    uint64_t bytes, references;
    struct placement *placement; // NULL until it is first mapped
} physical;

// Where the contents of a physical allocation are.
typedef struct placement {
    cw_extent extent;
    physical *owner;
    enum { MAPPED, LEFT_BEHIND, SET_ASIDE } state; // the last in an allocation of its own
    unsigned access;
} placement;

static bool is_granular(cw_extent range)
{
    return range.bytes && range.start % CW_MAPPING_GRANULE == 0 &&
           range.bytes % CW_MAPPING_GRANULE == 0 && range.bytes <= UINT64_MAX - range.start;
}

static cw_result allocate(cw_queue *queue, uint64_t bytes, uint64_t alignment, uint64_t *address)
{
    cw_result result = cw_queue_call(
        queue, (cw_host_command){.kind = CW_COMMAND_ALLOCATE, .bytes = bytes, .value = alignment});
    if (!result)
        *address = queue->answer.address;
    return result;
}

static cw_result give_back(cw_queue *queue, uint64_t address)
{
    return cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_FREE, .address = address});
}

// It polls, because a wait would let other threads see the placements half changed.
static cw_result copy(cw_context *context, uint64_t to, cw_extent from)
{
    cw_queue *queue = &context->queue;
    const uint64_t id = queue->last_id + 1;
    cw_result result =
        cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_COPY_ON_DEVICE,
                                               .flags = CW_COMMAND_NON_BLOCKING,
                                               .stream = cw_legacy_stream_of(cw_gpu_at(to)) +
                                                         ++context->stream_count,
                                               .address = to,
                                               .source_address = from.start,
                                               .bytes = from.bytes});
    while (!result && !cw_queue_is_done(queue, id))
        result = cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_PING});
    return result;
}

static cw_result displace(cw_context *context, physical *memory)
{
    placement *old = memory->placement;
    if (!old)
        return CW_CUDA_SUCCESS;
    cw_result result =
        old->state == SET_ASIDE ? give_back(&context->queue, old->extent.start) : CW_CUDA_SUCCESS;
    cw_index_remove(&context->placements, old);
    memory->placement = NULL;
    return result;
}

static cw_result move(cw_context *context, physical *memory, uint64_t to, bool mapped)
{
    const placement *old = memory->placement;
    cw_result result =
        old && old->extent.start != to ? copy(context, to, old->extent) : CW_CUDA_SUCCESS;
    if (!result)
        result = displace(context, memory);
    if (result)
        return result;
    placement *made =
        cw_index_add(&context->placements, (cw_extent){to, memory->bytes}, sizeof *made);
    if (!made)
        return CW_CUDA_NO_MEMORY;
    made->owner = memory;
    made->state = mapped ? MAPPED : SET_ASIDE;
    memory->placement = made;
    return CW_CUDA_SUCCESS;
}

// Sets aside the contents that were left behind in a range. Fails if any of it is mapped.
static cw_result vacate(cw_context *context, cw_extent range)
{
    cw_result result = CW_CUDA_SUCCESS;
    for (const placement *found;
         !result && (found = cw_index_overlap(&context->placements, range));) {
        uint64_t aside;
        cw_act_on_gpu(cw_gpu_at(range.start));
        result = found->state == MAPPED ? CW_CUDA_INVALID_VALUE
                                        : allocate(&context->queue, found->extent.bytes, 0, &aside);
        if (!result)
            result = move(context, found->owner, aside, false);
    }
    return result;
}

static cw_allocation *reservation_of(const cw_context *context, cw_extent range)
{
    cw_allocation *found = cw_index_find(&context->allocations, range.start);
    const bool holds = found && found->kind == CW_ALLOCATION_RESERVED && is_granular(range) &&
                       cw_extent_holds(found->extent, range.start, range.bytes);
    return holds ? found : NULL;
}

cw_result cw_addresses_reserve(cw_context *context, uint64_t *address, size_t bytes,
                               size_t alignment)
{
    if (!address || !is_granular((cw_extent){0, bytes}) || alignment & (alignment - 1))
        return CW_CUDA_INVALID_VALUE;
    cw_result result =
        allocate(&context->queue, bytes, cw_max(alignment, CW_MAPPING_GRANULE), address);
    if (result == CW_CUDA_NO_MEMORY)
        cw_queue_tell(&context->queue, "here a reservation of addresses takes as much device "
                                       "memory, mapped or not");
    if (result)
        return result;
    return cw_allocation_add(context, (cw_extent){*address, bytes}, CW_ALLOCATION_RESERVED, 0);
}

cw_result cw_addresses_free(cw_context *context, cw_extent range)
{
    cw_allocation *reservation = reservation_of(context, range);
    if (!reservation || reservation->extent.bytes != range.bytes)
        return CW_CUDA_INVALID_VALUE;
    cw_result result = vacate(context, range);
    if (result)
        return result;
    cw_index_remove(&context->allocations, reservation);
    return give_back(&context->queue, range.start);
}

cw_result cw_physical_create(cw_context *context, uint64_t *handle, size_t bytes,
                             const cw_physical_properties *properties)
{
    static atomic_bool said;
    if (!handle || !properties || !is_granular((cw_extent){0, bytes}))
        return CW_CUDA_INVALID_VALUE;
    cw_result result = cw_memory_class_check(context, &properties->class_of);
    if (result)
        return result;
    physical *made = bytes <= cw_facts(context)->memory_bytes
                         ? cw_index_add(&context->physicals, cw_handle_new(context), sizeof *made)
                         : NULL;
    if (!made)
        return CW_CUDA_NO_MEMORY;
    *made = (physical){made->handle, *properties, bytes, .references = 1};
    if (!cw_attribute_value(cw_facts(context), CW_ATTRIBUTE_COMPRESSION))
        made->properties.compressionType = 0;
    if (made->properties.compressionType)
        cw_ignored("compression of device memory", &said);
    *handle = made->handle.start;
    return CW_CUDA_SUCCESS;
}

static physical *find_physical(const cw_context *context, uint64_t handle)
{
    physical *found = cw_index_find(&context->physicals, handle);
    return found && found->references ? found : NULL;
}

static placement *mapping_at(const cw_context *context, uint64_t address)
{
    placement *found = cw_index_find(&context->placements, address);
    return found && found->state == MAPPED ? found : NULL;
}

static cw_result end_if_unused(cw_context *context, physical *memory)
{
    if (memory->references || (memory->placement && memory->placement->state == MAPPED))
        return CW_CUDA_SUCCESS;
    cw_result result = displace(context, memory);
    cw_index_remove(&context->physicals, memory);
    return result;
}

cw_result cw_physical_retain(cw_context *context, uint64_t *handle, uint64_t address)
{
    const placement *mapping = mapping_at(context, address);
    if (!handle || !mapping)
        return CW_CUDA_INVALID_VALUE;
    mapping->owner->references++;
    *handle = mapping->owner->handle.start;
    return CW_CUDA_SUCCESS;
}

cw_result cw_physical_release(cw_context *context, uint64_t handle)
{
    physical *memory = find_physical(context, handle);
    if (!memory)
        return CW_CUDA_INVALID_VALUE;
    memory->references--;
    return end_if_unused(context, memory);
}

cw_result cw_physical_describe(const cw_context *context, uint64_t handle,
                               cw_physical_properties *properties)
{
    const physical *memory = find_physical(context, handle);
    if (!memory || !properties)
        return CW_CUDA_INVALID_VALUE;
    *properties = memory->properties;
    return CW_CUDA_SUCCESS;
}

cw_result cw_mapping_add(cw_context *context, cw_extent range, uint64_t handle)
{
    static atomic_bool said_part, said_twice, said_elsewhere;
    physical *memory = find_physical(context, handle);
    if (!memory || !reservation_of(context, range) || range.bytes > memory->bytes)
        return CW_CUDA_INVALID_VALUE;
    if (range.bytes < memory->bytes)
        return cw_unsupported("mapping part of a physical allocation", &said_part);
    if ((uint32_t)memory->properties.class_of.location.id != cw_gpu_at(range.start))
        return cw_unsupported(
            "mapping one GPU's memory at addresses that were reserved under another",
            &said_elsewhere);
    const placement *old = memory->placement;
    const bool stays = old && old->extent.start == range.start;
    if (old && old->state == MAPPED)
        return stays ? CW_CUDA_INVALID_VALUE
                     : cw_unsupported("mapping memory at two addresses at once", &said_twice);
    cw_result result = stays ? CW_CUDA_SUCCESS : vacate(context, range);
    return result ? result : move(context, memory, range.start, true);
}

static bool is_whole_mappings(const cw_context *context, cw_extent range)
{
    if (!is_granular(range))
        return false;
    uint64_t address = range.start;
    while (address < range.start + range.bytes) {
        const placement *mapping = mapping_at(context, address);
        if (!mapping || mapping->extent.start != address)
            return false;
        address += mapping->extent.bytes;
    }
    return address == range.start + range.bytes;
}

cw_result cw_mappings_remove(cw_context *context, cw_extent range)
{
    cw_result result = cw_queue_wait_gpus(&context->queue, cw_memory_users(context, range));
    if (!result && !is_whole_mappings(context, range))
        result = CW_CUDA_INVALID_VALUE;
    for (uint64_t address = range.start; !result && address < range.start + range.bytes;) {
        placement *mapping = mapping_at(context, address);
        address += mapping->extent.bytes;
        mapping->state = LEFT_BEHIND;
        cw_memory_unshare(context, mapping->extent);
        result = end_if_unused(context, mapping->owner);
    }
    return result ? result : cw_queue_settle(&context->queue);
}

cw_result cw_mappings_set_access(cw_context *context, cw_extent range, const cw_access_rule *rules,
                                 size_t count)
{
    if (!rules || !count || !is_whole_mappings(context, range))
        return CW_CUDA_INVALID_VALUE;
    for (size_t i = 0; i < count; i++) {
        const unsigned flags = rules[i].flags;
        cw_result result = cw_location_check(context, &rules[i].location);
        if (result || (flags > CW_ACCESS_READ && flags != CW_ACCESS_READ_WRITE))
            return result ? result : CW_CUDA_INVALID_VALUE;
    }
    cw_result result = CW_CUDA_SUCCESS;
    CW_FOR_INDEXED (placement, mapping, &context->placements, range) {
        for (const cw_access_rule *rule = rules; rule < rules + count && !result; rule++) {
            const uint32_t gpu = (uint32_t)rule->location.id;
            if (gpu == cw_gpu_at(range.start))
                mapping->access = rule->flags;
            else
                result = cw_memory_grant(context, mapping->extent, gpu, rule->flags);
        }
    }
    return result;
}

cw_result cw_mapping_access(const cw_context *context, uint64_t address,
                            const cw_location *location, uint64_t *flags)
{
    const placement *mapping = mapping_at(context, address);
    cw_result result =
        mapping && flags ? cw_location_check(context, location) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *flags = cw_acting_gpu() == cw_gpu_at(address)
                     ? mapping->access
                     : cw_memory_granted(context, address, cw_acting_gpu());
    return result;
}

void cw_virtual_memory_clear(cw_context *context)
{
    CW_FOR_INDEXED (placement, one, &context->placements, cw_gpu_span(cw_acting_gpu()))
        cw_index_remove(&context->placements, one);
    CW_FOR_INDEXED (physical, memory, &context->physicals, CW_EVERYTHING)
        if ((uint32_t)memory->properties.class_of.location.id == cw_acting_gpu())
            cw_index_remove(&context->physicals, memory);
}
