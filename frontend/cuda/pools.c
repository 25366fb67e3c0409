#include "frontend/cuda/graph/blocks.h"
#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/pool_state.h"

#include <stdlib.h>

typedef struct cw_pool_block {
    cw_extent extent;
    cw_pool *pool;
    uint64_t used_bytes; // 0 if it is spare, and then the rest is valid
    struct cw_pool_block *next;
    uint64_t stream;
    uint64_t mark; // the id of the command that stands for its free, or 0
} block;

static void add_to(cw_pool *pool, cw_pool_attribute attribute, uint64_t bytes)
{
    uint64_t *now = &pool->values[attribute], *highest = now + 1;
    *now += bytes;
    *highest = cw_max(*highest, *now);
}

// Returns whether any block went. The caller settles the queue.
static bool trim(cw_context *context, cw_pool *pool, uint64_t kept_bytes)
{
    const uint64_t before = pool->values[CW_POOL_RESERVED];
    for (block **link = &pool->spare; *link;) {
        block *spare = *link;
        if (pool->values[CW_POOL_RESERVED] - spare->extent.bytes < kept_bytes ||
            !cw_queue_is_done(&context->queue, spare->mark)) {
            link = &spare->next;
            continue;
        }
        cw_memory_unshare(context, spare->extent);
        cw_queue_post(&context->queue,
                      (cw_host_command){.kind = CW_COMMAND_FREE, .address = spare->extent.start},
                      (cw_attachment){0});
        pool->values[CW_POOL_RESERVED] -= spare->extent.bytes;
        *link = spare->next;
        cw_index_remove(&context->pools.blocks, spare);
    }
    return pool->values[CW_POOL_RESERVED] != before;
}

cw_result cw_pool_trim(cw_context *context, cw_handle pool, size_t kept_bytes)
{
    cw_pool *found = cw_pool_find(context, pool);
    if (!found)
        return CW_CUDA_INVALID_VALUE;
    trim(context, found, kept_bytes);
    return cw_queue_settle(&context->queue);
}

cw_result cw_pools_after_wait(cw_context *context, cw_result result)
{
    if (result)
        return result;
    for (cw_pool **link = &context->pools.first; *link;) {
        cw_pool *pool = *link;
        trim(context, pool, pool->values[CW_POOL_THRESHOLD]);
        if (pool->handle || pool->values[CW_POOL_RESERVED]) {
            link = &pool->next;
        } else {
            *link = pool->next;
            free(pool);
        }
    }
    return cw_queue_settle(&context->queue);
}

// The id of some free that its stream has not reached, or 0.
static uint64_t pending_free(const cw_context *context)
{
    for (const cw_pool *pool = context->pools.first; pool; pool = pool->next)
        for (const block *spare = pool->spare; spare; spare = spare->next)
            if (!cw_queue_is_done(&context->queue, spare->mark))
                return spare->mark;
    return 0;
}

bool cw_pools_give_all_back(cw_context *context)
{
    for (uint64_t mark; (mark = pending_free(context));)
        if (cw_queue_wait(&context->queue, mark))
            return false;
    bool any = false;
    for (cw_pool *pool = context->pools.first; pool; pool = pool->next)
        any |= trim(context, pool, 0);
    return !cw_queue_settle(&context->queue) && any;
}

// A block is never split, so one that would be over half empty is left for a better use.
static block *take_spare(const cw_context *context, cw_pool *pool, uint64_t bytes, uint64_t stream)
{
    for (block **link = &pool->spare; *link; link = &(*link)->next) {
        block *spare = *link;
        const bool is_past = !spare->mark || (pool->values[CW_POOL_OPPORTUNISTIC] &&
                                              cw_queue_is_done(&context->queue, spare->mark));
        if ((spare->stream == stream || is_past) && bytes <= spare->extent.bytes &&
            bytes >= spare->extent.bytes / 2) {
            *link = spare->next;
            return spare;
        }
    }
    return NULL;
}

// Takes over an allocation that the GPU has made.
static block *adopt(cw_context *context, cw_pool *pool, cw_extent extent)
{
    block *made = cw_index_add(&context->pools.blocks, extent, sizeof *made);
    if (made) {
        made->pool = pool;
        add_to(pool, CW_POOL_RESERVED, extent.bytes);
    }
    return made;
}

static void hand_out(block *taken, uint64_t bytes)
{
    taken->used_bytes = bytes;
    add_to(taken->pool, CW_POOL_USED, bytes);
}

static cw_result grow(cw_context *context, cw_handle handle, void **pointer, uint64_t bytes)
{
    cw_result result = cw_device_allocate(context, pointer, bytes);
    if (result)
        return result;
    cw_pool *pool = cw_pool_find(context, handle); // the allocation may have waited
    block *made = pool ? adopt(context, pool, (cw_extent){(uintptr_t)*pointer, bytes}) : NULL;
    if (!made) // then it is plain device memory, which can be freed in the same ways
        return CW_CUDA_SUCCESS;
    hand_out(made, bytes);
    CW_FOR_BITS (gpu, pool->guests)
        result =
            result ? result : cw_memory_grant(context, made->extent, gpu, CW_ACCESS_READ_WRITE);
    return result;
}

cw_result cw_pool_open_to(cw_context *context, cw_pool *pool, uint32_t gpu, unsigned access)
{
    pool->guests = access ? pool->guests | 1U << gpu : pool->guests & ~(1U << gpu);
    cw_result result = CW_CUDA_SUCCESS;
    CW_FOR_INDEXED (const block, one, &context->pools.blocks, cw_gpu_span(pool->gpu))
        if (one->pool == pool && !result)
            result = cw_memory_grant(context, one->extent, gpu, access);
    return result;
}

cw_result cw_pool_allocate(cw_context *context, void **pointer, size_t bytes, cw_handle pool,
                           cw_handle stream)
{
    if (!pointer)
        return CW_CUDA_INVALID_VALUE;
    *pointer = NULL;
    if (cw_is_capturing(context, stream))
        return cw_capture_allocate(context, stream, pointer, bytes);
    cw_host_command place = {0};
    cw_result result = cw_stream_address(context, stream, &place);
    cw_act_on_gpu(cw_gpu_of_stream(place.stream));
    if (!result && !pool)
        result = cw_pool_current(context, &pool);
    if (result)
        return result;
    cw_pool *found = cw_pool_find(context, pool);
    if (!found)
        return CW_CUDA_INVALID_VALUE;
    if (bytes == 0)
        return CW_CUDA_SUCCESS;
    if (found->most_bytes && bytes > found->most_bytes - found->values[CW_POOL_USED])
        return CW_CUDA_NO_MEMORY;
    cw_act_on_gpu(found->gpu);
    block *spare = take_spare(context, found, bytes, place.stream);
    if (!spare)
        return grow(context, pool, pointer, bytes);
    hand_out(spare, bytes);
    *pointer = cw_pointer(spare->extent.start);
    return cw_allocation_add(context, (cw_extent){spare->extent.start, bytes}, CW_ALLOCATION_DEVICE,
                             0);
}

static void make_spare(cw_context *context, block *freed, uint64_t stream, uint64_t mark)
{
    cw_pool *pool = freed->pool;
    cw_index_remove(&context->allocations,
                    cw_index_find(&context->allocations, freed->extent.start));
    pool->values[CW_POOL_USED] -= freed->used_bytes;
    *freed = (block){freed->extent, pool, 0, pool->spare, stream, mark};
    pool->spare = freed;
}

bool cw_pool_take_back(cw_context *context, uint64_t address)
{
    block *freed = cw_index_find(&context->pools.blocks, address);
    if (!freed || freed->extent.start != address || !freed->used_bytes)
        return false;
    make_spare(context, freed, 0, 0);
    return true;
}

cw_result cw_pool_free(cw_context *context, void *pointer, cw_handle stream)
{
    if (cw_is_capturing(context, stream))
        return cw_capture_free_memory(context, stream, pointer);
    cw_host_command command = {.kind = CW_COMMAND_MARK};
    cw_result result = cw_stream_address(context, stream, &command);
    if (result || !pointer)
        return result;
    if (cw_block_take_back(context, (uintptr_t)pointer))
        return CW_CUDA_SUCCESS;
    const cw_allocation *allocation = cw_allocation_at(context, (uintptr_t)pointer);
    if (!allocation || allocation->extent.start != (uintptr_t)pointer ||
        allocation->kind != CW_ALLOCATION_DEVICE)
        return CW_CUDA_INVALID_VALUE;
    block *freed = cw_index_find(&context->pools.blocks, (uintptr_t)pointer);
    cw_handle fallback;
    cw_act_on_gpu(allocation->gpu);
    if (!freed && !cw_pool_default(context, &fallback))
        freed = adopt(context, cw_pool_find(context, fallback), allocation->extent);
    if (!freed)
        return CW_CUDA_NO_MEMORY;
    cw_queue_post(&context->queue, command, (cw_attachment){0});
    make_spare(context, freed, command.stream, context->queue.last_id);
    return cw_queue_settle(&context->queue);
}

void cw_pools_clear(cw_context *context)
{
    CW_FOR_INDEXED (block, one, &context->pools.blocks, cw_gpu_span(cw_acting_gpu()))
        cw_index_remove(&context->pools.blocks, one);
    for (cw_pool **link = &context->pools.first, *pool; (pool = *link);) {
        if (pool->gpu == cw_acting_gpu()) {
            *link = pool->next;
            free(pool);
        } else {
            link = &pool->next;
        }
    }
    cw_gpu_of(context)->default_pool = cw_gpu_of(context)->current_pool = 0;
}
