#include "frontend/cuda/peer_access.h"

#include "frontend/cuda/memory.h"

// Each has a bit for each GPU.
typedef struct users {
    uint32_t enabled, readers, writers; // the last two by a grant
} users;

typedef struct shared_span {
    cw_extent extent;
    users users;
} shared_span;

static unsigned access_of(users all, uint32_t gpu)
{
    return (all.enabled | all.writers) >> gpu & 1 ? CW_ACCESS_READ_WRITE : all.readers >> gpu & 1;
}

static uint32_t with_bit(uint32_t bits, uint32_t gpu, bool is_set)
{
    return (bits & ~(1U << gpu)) | (uint32_t)is_set << gpu;
}

static users users_at(const cw_context *context, uint64_t address)
{
    const shared_span *shared = cw_index_find(&context->shared_spans, address);
    return shared ? shared->users : (users){0};
}

// False if there is no memory. The caller settles the queue.
static bool share(cw_context *context, cw_extent span, users now)
{
    const bool is_used = now.enabled | now.readers;
    shared_span *shared = cw_index_find(&context->shared_spans, span.start);
    if (!shared &&
        (!is_used || !(shared = cw_index_add(&context->shared_spans, span, sizeof *shared))))
        return !is_used;
    for (uint32_t gpu = 0; gpu < context->gpu_count; gpu++) {
        const unsigned before = access_of(shared->users, gpu), access = access_of(now, gpu);
        cw_host_command command = {.kind = CW_COMMAND_UNMAP,
                                   .address = shared->extent.start,
                                   .bytes = shared->extent.bytes,
                                   .value = access == CW_ACCESS_READ ? CW_MAP_READ_ONLY
                                                                     : CW_MAP_WRITABLE};
        if (before && before != access)
            cw_queue_post_to(&context->queue, gpu, command);
        command.kind = CW_COMMAND_MAP;
        if (access && before != access)
            cw_queue_post_to(&context->queue, gpu, command);
    }
    shared->users = now;
    if (!is_used)
        cw_index_remove(&context->shared_spans, shared);
    return true;
}

static cw_result conclude(cw_context *context, bool had_memory)
{
    const cw_result refusal = cw_queue_settle(&context->queue);
    return had_memory ? refusal : CW_CUDA_NO_MEMORY;
}

cw_result cw_memory_grant(cw_context *context, cw_extent span, uint32_t gpu, unsigned access)
{
    users now = users_at(context, span.start);
    now.readers = with_bit(now.readers, gpu, access);
    now.writers = with_bit(now.writers, gpu, access == CW_ACCESS_READ_WRITE);
    return conclude(context, share(context, span, now));
}

unsigned cw_memory_granted(const cw_context *context, uint64_t address, uint32_t gpu)
{
    const users all = users_at(context, address);
    return access_of((users){.readers = all.readers, .writers = all.writers}, gpu);
}

static bool follow_enabling(cw_context *context, cw_extent span)
{
    users now = users_at(context, span.start);
    now.enabled = context->gpus[cw_gpu_at(span.start)].accessors;
    return share(context, span, now);
}

cw_result cw_memory_share_as_enabled(cw_context *context, cw_extent span)
{
    return conclude(context, follow_enabling(context, span));
}

void cw_memory_unshare(cw_context *context, cw_extent span)
{
    CW_FOR_INDEXED (const shared_span, shared, &context->shared_spans, span)
        share(context, shared->extent, (users){0});
}

uint32_t cw_memory_users(const cw_context *context, cw_extent span)
{
    if (!cw_is_device_address(span.start))
        return UINT32_MAX;
    uint32_t gpus = 1U << cw_gpu_at(span.start);
    CW_FOR_INDEXED (const shared_span, shared, &context->shared_spans, span)
        gpus |= shared->users.enabled | shared->users.readers;
    return gpus;
}

// A pool's block may be spare, or larger than its allocation.
static bool set_access(cw_context *context, uint32_t owner, bool enabled)
{
    uint32_t *accessors = &context->gpus[owner].accessors;
    *accessors = with_bit(*accessors, cw_acting_gpu(), enabled);
    bool had_memory = true;
    CW_FOR_INDEXED (const cw_extent, block, &context->pools.blocks, cw_gpu_span(owner))
        had_memory &= follow_enabling(context, *block);
    CW_FOR_INDEXED (const cw_allocation, allocation, &context->allocations, cw_gpu_span(owner))
        if (allocation->kind == CW_ALLOCATION_DEVICE || allocation->kind == CW_ALLOCATION_VARIABLE)
            had_memory &= follow_enabling(context, allocation->extent);
    return had_memory;
}

static bool is_peer(const cw_context *context, int peer)
{
    return cw_has_gpu(context, peer) && (uint32_t)peer != cw_acting_gpu();
}

static bool is_enabled(const cw_context *context, uint32_t peer)
{
    return context->gpus[peer].accessors >> cw_acting_gpu() & 1;
}

cw_result cw_peer_access_enable(cw_context *context, int peer, unsigned flags)
{
    if (!is_peer(context, peer))
        return CW_CUDA_INVALID_DEVICE;
    if (flags)
        return CW_CUDA_INVALID_VALUE;
    if (is_enabled(context, (uint32_t)peer))
        return CW_CUDA_PEER_ENABLED;
    return conclude(context, set_access(context, (uint32_t)peer, true));
}

cw_result cw_peer_access_disable(cw_context *context, int peer)
{
    if (!is_peer(context, peer))
        return CW_CUDA_INVALID_DEVICE;
    if (!is_enabled(context, (uint32_t)peer))
        return CW_CUDA_PEER_NOT_ENABLED;
    const cw_result result = cw_queue_wait_streams_of(&context->queue, cw_acting_gpu());
    return result ? result : conclude(context, set_access(context, (uint32_t)peer, false));
}

void cw_peer_access_end(cw_context *context)
{
    cw_memory_unshare(context, cw_gpu_span(cw_acting_gpu()));
    cw_gpu_of(context)->accessors = 0;
    for (uint32_t peer = 0; peer < context->gpu_count; peer++)
        if (is_enabled(context, peer))
            set_access(context, peer, false);
}
