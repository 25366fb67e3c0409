#include "frontend/cuda/memory.h"

#include "frontend/cuda/attributes.h"
#include "frontend/cuda/graph/blocks.h"
#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/peer_access.h"
#include "frontend/cuda/pools.h"
#include "frontend/cuda/queue_sharing.h"
#include "frontend/cuda/unsupported.h"
#include "frontend/sim/guest.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HOST_MAPPED = 2,
    HOST_READ_ONLY = 8,
    HOST_ALLOCATE_FLAGS = 7, // portable, mapped, write-combined
    HOST_REGISTER_FLAGS = 15 // portable, mapped, I/O memory, read-only
};

// Left unused after host memory, so that a kernel's overrun does not reach another allocation.
enum { GAP_BYTES = 64 << 10 };

const cw_allocation *cw_allocation_at(const cw_context *context, uint64_t address)
{
    return cw_index_find(&context->allocations, address);
}

cw_result cw_allocation_add(cw_context *context, cw_extent extent, cw_allocation_kind kind,
                            unsigned flags)
{
    cw_allocation *allocation = cw_index_add(&context->allocations, extent, sizeof *allocation);
    if (!allocation)
        return CW_CUDA_NO_MEMORY;
    allocation->kind = kind;
    allocation->flags = flags;
    allocation->gpu =
        cw_is_device_address(extent.start) ? cw_gpu_at(extent.start) : cw_acting_gpu();
    if (cw_is_device_address(extent.start) || cw_has_older_gpu(context))
        return CW_CUDA_SUCCESS;
    cw_sharing *sharing = &context->queue.sharing;
    sharing->in_use |= cw_is_managed(allocation) || flags & HOST_MAPPED;
    if (cw_sharing_add(sharing, extent,
                       cw_is_managed(allocation) ? CW_MAP_MANAGED
                       : flags & HOST_READ_ONLY  ? CW_MAP_READ_ONLY
                                                 : CW_MAP_WRITABLE))
        return CW_CUDA_SUCCESS;
    cw_index_remove(&context->allocations, allocation);
    return CW_CUDA_NO_MEMORY;
}

static void unmap(const cw_allocation *allocation)
{
    if (allocation->kind == CW_ALLOCATION_PINNED || allocation->kind == CW_ALLOCATION_MANAGED)
        munmap(cw_pointer(allocation->extent.start), allocation->extent.bytes + GAP_BYTES);
}

// A GPU that is alone has dropped its mappings. One of several keeps them for the others' sake, as
// it does the managed variables.
void cw_allocations_clear(cw_context *context)
{
    cw_sharing *sharing = &context->queue.sharing;
    const bool is_alone = context->gpu_count == 1;
    if (is_alone)
        cw_sharing_clear(sharing);
    CW_FOR_INDEXED (cw_allocation, allocation, &context->allocations, CW_EVERYTHING) {
        const bool stays = !is_alone && allocation->kind == CW_ALLOCATION_MANAGED_VARIABLES;
        if (allocation->gpu != cw_acting_gpu() || stays ||
            !cw_sharing_remove(sharing, allocation->extent.start))
            continue;
        unmap(allocation);
        cw_index_remove(&context->allocations, allocation);
    }
}

// Waits for the device, since its work may still use the memory, and forgets the allocation.
static cw_result take_back(cw_context *context, void *pointer, cw_allocation_kind kind,
                           cw_result if_unknown)
{
    cw_allocation *allocation = cw_index_find(&context->allocations, (uintptr_t)pointer);
    if (!allocation || allocation->extent.start != (uintptr_t)pointer || allocation->kind != kind)
        return if_unknown;
    cw_result result = cw_capture_check_unsafe(context);
    if (!result)
        result = cw_queue_wait_gpus(&context->queue, cw_memory_users(context, allocation->extent));
    if (result)
        return result;
    if (allocation != cw_allocation_at(context, (uintptr_t)pointer)) // another thread has freed it
        return if_unknown;
    if (!cw_sharing_remove(&context->queue.sharing, (uintptr_t)pointer))
        return CW_CUDA_NO_MEMORY;
    cw_memory_unshare(context, allocation->extent);
    unmap(allocation);
    cw_index_remove(&context->allocations, allocation);
    return CW_CUDA_SUCCESS;
}

cw_result cw_device_allocate(cw_context *context, void **pointer, size_t bytes)
{
    if (!pointer)
        return CW_CUDA_INVALID_VALUE;
    *pointer = NULL;
    if (bytes == 0)
        return CW_CUDA_SUCCESS;
    const cw_host_command command = {.kind = CW_COMMAND_ALLOCATE, .bytes = bytes};
    cw_result result = cw_capture_check_unsafe(context);
    if (!result)
        result = cw_queue_call(&context->queue, command);
    if (result == CW_CUDA_NO_MEMORY && cw_pools_give_all_back(context))
        result = cw_queue_call(&context->queue, command);
    if (result)
        return result;
    cw_extent extent = {context->queue.answer.address, bytes};
    *pointer = cw_pointer(extent.start);
    result = cw_allocation_add(context, extent, CW_ALLOCATION_DEVICE, 0);
    return result ? result : cw_memory_share_as_enabled(context, extent);
}

cw_result cw_device_allocate_rows(cw_context *context, void **pointer, size_t *pitch, size_t width,
                                  size_t height)
{
    size_t bytes;
    if (!pitch)
        return CW_CUDA_INVALID_VALUE;
    *pitch = cw_round_up(width, CW_PITCH_ALIGNMENT);
    if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes))
        return CW_CUDA_NO_MEMORY;
    return cw_device_allocate(context, pointer, bytes);
}

cw_result cw_device_free(cw_context *context, void *pointer)
{
    if (!pointer || cw_pool_take_back(context, (uintptr_t)pointer) ||
        cw_block_take_back(context, (uintptr_t)pointer))
        return CW_CUDA_SUCCESS;
    const bool on_device = cw_is_device_address((uintptr_t)pointer);
    cw_result result =
        take_back(context, pointer, on_device ? CW_ALLOCATION_DEVICE : CW_ALLOCATION_MANAGED,
                  CW_CUDA_INVALID_VALUE);
    if (result)
        return result;
    if (!on_device) { // its pages there are free at once
        cw_queue_announce(&context->queue);
        return cw_queue_settle(&context->queue);
    }
    return cw_queue_call(&context->queue,
                         (cw_host_command){.kind = CW_COMMAND_FREE, .address = (uintptr_t)pointer});
}

cw_result cw_memory_available(cw_context *context, size_t *free_bytes, size_t *total_bytes)
{
    cw_result result = cw_context_describe(context);
    if (free_bytes)
        *free_bytes = cw_facts(context)->free_bytes;
    if (total_bytes)
        *total_bytes = cw_facts(context)->memory_bytes;
    return result;
}

static cw_result check_mappable(const cw_context *context, bool must_be)
{
    static atomic_bool said;
    if (!must_be || !cw_has_older_gpu(context))
        return CW_CUDA_SUCCESS;
    return cw_unsupported("mapped or managed memory, with the older GPU behind --gpu,", &said);
}

cw_result cw_host_create(cw_context *context, void **pointer, size_t bytes, cw_allocation_kind kind,
                         unsigned flags)
{
    cw_result result = check_mappable(context, kind != CW_ALLOCATION_PINNED || flags & HOST_MAPPED);
    if (result)
        return result;
    const size_t span = cw_min(bytes, SIZE_MAX - GAP_BYTES) + GAP_BYTES;
    void *memory = mmap(NULL, span, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return CW_CUDA_NO_MEMORY;
    result = cw_allocation_add(context, (cw_extent){(uintptr_t)memory, bytes}, kind, flags);
    if (result)
        munmap(memory, span);
    else
        *pointer = memory;
    return result;
}

cw_result cw_host_allocate(cw_context *context, void **pointer, size_t bytes, unsigned flags)
{
    if (!pointer)
        return CW_CUDA_INVALID_VALUE;
    *pointer = NULL;
    cw_result result =
        flags & ~HOST_ALLOCATE_FLAGS ? CW_CUDA_INVALID_VALUE : cw_capture_check_unsafe(context);
    return result || !bytes ? result
                            : cw_host_create(context, pointer, bytes, CW_ALLOCATION_PINNED, flags);
}

cw_result cw_host_free(cw_context *context, void *pointer)
{
    if (!pointer)
        return CW_CUDA_SUCCESS;
    return take_back(context, pointer, CW_ALLOCATION_PINNED, CW_CUDA_INVALID_VALUE);
}

// msync does nothing here but fail on a hole. gem5 lacks it, so a guest's holes are found in use.
static bool is_host_memory(cw_extent extent)
{
    const uint64_t lead = extent.start % (uint64_t)sysconf(_SC_PAGESIZE);
    return extent.start && extent.bytes && extent.bytes <= UINT64_MAX - extent.start &&
           !cw_is_device_address(extent.start) &&
           (cw_guest_doorbell() ||
            msync(cw_pointer(extent.start - lead), lead + extent.bytes, MS_ASYNC) == 0);
}

cw_result cw_host_register(cw_context *context, void *pointer, size_t bytes, unsigned flags)
{
    cw_extent extent = {(uintptr_t)pointer, bytes};
    if (!is_host_memory(extent) || flags & ~HOST_REGISTER_FLAGS ||
        cw_is_managed(cw_index_overlap(&context->allocations, extent)))
        return CW_CUDA_INVALID_VALUE;
    cw_result result = check_mappable(context, flags & HOST_MAPPED);
    if (result)
        return result;
    if (cw_index_overlap(&context->allocations, extent))
        return CW_CUDA_ALREADY_PINNED;
    return cw_allocation_add(context, extent, CW_ALLOCATION_REGISTERED, flags);
}

cw_result cw_host_unregister(cw_context *context, void *pointer)
{
    if (!pointer)
        return CW_CUDA_INVALID_VALUE;
    return take_back(context, pointer, CW_ALLOCATION_REGISTERED, CW_CUDA_NOT_PINNED);
}

// NULL unless it is in pinned or registered memory.
static const cw_allocation *pinned_at(const cw_context *context, const void *pointer)
{
    const cw_allocation *allocation = cw_allocation_at(context, (uintptr_t)pointer);
    return cw_is_device_address((uintptr_t)pointer) || cw_is_managed(allocation) ? NULL
                                                                                 : allocation;
}

cw_result cw_host_device_pointer(cw_context *context, void **on_device, void *pointer,
                                 unsigned flags)
{
    if (!on_device || flags || !pinned_at(context, pointer))
        return CW_CUDA_INVALID_VALUE;
    context->queue.sharing.in_use = true;
    *on_device = pointer;
    return check_mappable(context, true);
}

cw_result cw_host_flags(const cw_context *context, const void *pointer, unsigned *flags)
{
    const cw_allocation *allocation = pinned_at(context, pointer);
    if (!flags || !allocation)
        return CW_CUDA_INVALID_VALUE;
    *flags = allocation->flags;
    return CW_CUDA_SUCCESS;
}
