#include "frontend/cuda/context.h"

#include "frontend/cuda/attributes.h"
#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/graph/nodes.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/peer_access.h"
#include "frontend/cuda/pools.h"
#include "frontend/cuda/textures.h"
#include "frontend/cuda/virtual_memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint64_t default_limits[CW_LIMIT_COUNT] = {
    [CW_LIMIT_STACK] = CW_KIB,
    [CW_LIMIT_PRINTF_BUFFER] = CW_DEFAULT_PRINT_BYTES,
    [CW_LIMIT_HEAP] = CW_DEFAULT_HEAP_BYTES,
    [CW_LIMIT_SYNC_DEPTH] = 2,
    [CW_LIMIT_PENDING_LAUNCHES] = 2048,
    [CW_LIMIT_L2_FETCH] = CW_SECTOR_BYTES,
};

static void begin_generation(cw_gpu_state *gpu)
{
    gpu->generation++;
    gpu->device_flags = gpu->cache_preference = 0;
    gpu->has_code = false;
    memcpy(gpu->limits, default_limits, sizeof default_limits);
}

cw_result cw_name_gpu(const cw_context *context, int device)
{
    if (!cw_has_gpu(context, device))
        return CW_CUDA_INVALID_DEVICE;
    cw_act_on_gpu((uint32_t)device);
    return CW_CUDA_SUCCESS;
}

cw_extent cw_handle_new(cw_context *context)
{
    // Just above device memory, where no host pointer is either.
    return (cw_extent){2 * CW_DEVICE_BASE + ++context->handle_count, 1};
}

cw_result cw_context_start(cw_context *context, cw_device *device)
{
    context->queue.device = device;
    cw_result result = CW_CUDA_SUCCESS;
    for (uint32_t gpu = 0; !result && gpu < cw_max(context->gpu_count, 1); gpu++) {
        cw_act_on_gpu(gpu);
        begin_generation(cw_gpu_of(context));
        result = cw_context_describe(context);
        context->gpu_count = (uint32_t)cw_min(cw_max(context->queue.answer.value, 1), CW_MAX_GPUS);
    }
    return result;
}

cw_result cw_context_describe(cw_context *context)
{
    cw_result result =
        cw_queue_call(&context->queue, (cw_host_command){.kind = CW_COMMAND_DESCRIBE});
    if (result)
        return result;
    const cw_host_notice *answer = &context->queue.answer;
    cw_gpu_of(context)->facts = answer->device;
    (void)snprintf(cw_gpu_of(context)->name, sizeof cw_gpu_of(context)->name, "%s",
                   answer->text ? answer->text : "");
    return CW_CUDA_SUCCESS;
}

cw_result cw_context_synchronize(cw_context *context)
{
    cw_result result = cw_capture_check_device(context);
    return result ? result
                  : cw_pools_after_wait(context,
                                        cw_queue_wait_streams_of(&context->queue, cw_acting_gpu()));
}

// A graph belongs to no GPU, so all go unless another GPU may need them and none has memory here.
static bool ends_graphs(const cw_context *context, uint32_t gpu)
{
    bool others_have_code = false;
    for (uint32_t other = 0; other < context->gpu_count; other++)
        others_have_code |= other != gpu && context->gpus[other].has_code;
    return !others_have_code || cw_index_overlap(&context->graph.blocks, cw_gpu_span(gpu));
}

cw_result cw_context_reset(cw_context *context)
{
    cw_queue *queue = &context->queue;
    const uint32_t gpu = cw_acting_gpu();
    uint32_t users = 1U << gpu; // of its memory, and of the host memory that goes with it
    CW_FOR_INDEXED (const cw_allocation, allocation, &context->allocations, CW_EVERYTHING)
        users |= allocation->gpu == gpu ? cw_memory_users(context, allocation->extent) : 0;
    do // other threads may add work
        cw_queue_wait_gpus(queue, users);
    while (!cw_queue_gpu_is_idle(queue, gpu) && !queue->stopped);
    cw_result result = cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_RESET});
    if (result)
        return result;
    if (!(queue->faulted_gpus &= ~(1U << gpu)))
        queue->fault = CW_CUDA_SUCCESS;
    queue->told.text[0] = '\0'; // the same fault again would be news
    if (ends_graphs(context, gpu))
        cw_graphs_clear(context);
    cw_peer_access_end(context);
    cw_allocations_clear(context);
    cw_streams_clear(context);
    cw_arrays_clear(context);
    cw_textures_clear(context);
    cw_pools_clear(context);
    cw_virtual_memory_clear(context);
    begin_generation(cw_gpu_of(context));
    return cw_queue_settle(queue);
}

cw_result cw_limit_get(const cw_context *context, cw_limit limit, size_t *value)
{
    if (!value)
        return CW_CUDA_INVALID_VALUE;
    if ((unsigned)limit >= CW_LIMIT_COUNT)
        return CW_CUDA_UNSUPPORTED_LIMIT;
    *value = cw_gpu_of(context)->limits[limit];
    return CW_CUDA_SUCCESS;
}

static cw_result set_on_gpu(cw_context *context, cw_limit limit, size_t value)
{
    static const cw_gpu_limit names[] = {[CW_LIMIT_STACK] = CW_GPU_LIMIT_STACK,
                                         [CW_LIMIT_PRINTF_BUFFER] = CW_GPU_LIMIT_PRINT,
                                         [CW_LIMIT_HEAP] = CW_GPU_LIMIT_HEAP,
                                         [CW_LIMIT_PERSISTING_L2] = CW_GPU_LIMIT_PERSISTING};
    const bool persists = cw_attribute_value(cw_facts(context), CW_ATTRIBUTE_PERSISTING_L2);
    if (cw_has_older_gpu(context) ||
        (limit == CW_LIMIT_PERSISTING_L2 ? !persists : limit > CW_LIMIT_HEAP))
        return CW_CUDA_SUCCESS;
    cw_result result = cw_queue_wait_gpus(&context->queue, 1U << cw_acting_gpu());
    return result ? result
                  : cw_queue_call(&context->queue, (cw_host_command){.kind = CW_COMMAND_SET_LIMIT,
                                                                     .handle = names[limit],
                                                                     .bytes = value});
}

cw_result cw_context_prefer_cache(cw_context *context, unsigned preference)
{
    if (preference >= CW_CACHE_PREFERENCES)
        return CW_CUDA_INVALID_VALUE;
    cw_gpu_of(context)->cache_preference = preference;
    return CW_CUDA_SUCCESS;
}

cw_result cw_context_reset_persisting(cw_context *context)
{
    return set_on_gpu(context, CW_LIMIT_PERSISTING_L2,
                      cw_gpu_of(context)->limits[CW_LIMIT_PERSISTING_L2]);
}

cw_result cw_limit_set(cw_context *context, cw_limit limit, size_t value)
{
    if ((unsigned)limit >= CW_LIMIT_COUNT)
        return CW_CUDA_UNSUPPORTED_LIMIT;
    if (limit == CW_LIMIT_L2_FETCH && value > CW_LINE_BYTES)
        return CW_CUDA_INVALID_VALUE;
    if (limit == CW_LIMIT_PERSISTING_L2 && value) {
        const size_t most =
            (size_t)cw_attribute_value(cw_facts(context), CW_ATTRIBUTE_PERSISTING_L2);
        if (!most)
            return CW_CUDA_UNSUPPORTED_LIMIT;
        value = cw_min(value, most);
    }
    cw_result result = set_on_gpu(context, limit, value);
    if (!result && limit != CW_LIMIT_L2_FETCH) // a hint, and the model always fetches sectors
        cw_gpu_of(context)->limits[limit] = value;
    return result;
}
