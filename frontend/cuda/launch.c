#include "frontend/cuda/launch.h"

#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/modules.h"
#include "frontend/cuda/settings.h"
#include "frontend/cuda/unsupported.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static cw_result refuse_shared(cw_context *context, const cw_code_entry *kernel, size_t bytes)
{
    cw_error error;
    cw_fail(&error,
            "kernel %s: %zu bytes of dynamic shared memory are more than its limit of %" PRIu64
            "; with cudaFuncAttributeMaxDynamicSharedMemorySize a block may have %" PRIu64
            " bytes in all",
            kernel->name, bytes, kernel->dynamic_shared_limit,
            cw_facts(context)->shared_per_block_optin);
    cw_queue_tell(&context->queue, error.text);
    return CW_CUDA_INVALID_VALUE;
}

static bool pack(const cw_code_entry *kernel, void *const *arguments, uint8_t *packed)
{
    for (size_t i = 0; i < kernel->facts.parameter_count; i++) {
        const cw_parameter *parameter = &kernel->facts.parameters[i];
        if (!arguments || !arguments[i])
            return false;
        memcpy(packed + parameter->offset, arguments[i], parameter->bytes);
    }
    return true;
}

static void set_window(cw_host_command *launch, cw_access_policy window)
{
    launch->address = (uintptr_t)window.base_ptr;
    launch->bytes = window.num_bytes;
    launch->value = (uint64_t)(window.hitRatio * CW_WINDOW_WHOLE) |
                    (uint64_t)window.hitProp << CW_WINDOW_HIT |
                    (uint64_t)window.missProp << CW_WINDOW_MISS;
}

cw_result cw_kernel_launch(cw_context *context, const void *key, cw_launch_shape shape,
                           void *const *arguments, cw_launch_manner manner)
{
    static atomic_bool said;
    if (cw_is_capturing(context, shape.stream))
        return cw_capture_kernel(context, key, shape, arguments, manner);
    cw_host_command command = {.kind = CW_COMMAND_LAUNCH,
                               .grid = {shape.grid.x, shape.grid.y, shape.grid.z},
                               .block = {shape.block.x, shape.block.y, shape.block.z},
                               .shared_bytes = (uint32_t)shape.shared_bytes};
    cw_code_entry *kernel;
    cw_result result = cw_kernel_find(context, key, &kernel);
    if (!result)
        result = cw_stream_address(context, shape.stream, &command);
    if (!result && cw_gpu_of_stream(command.stream) != cw_acting_gpu())
        result = CW_CUDA_INVALID_HANDLE;
    if (result)
        return result;
    if (shape.shared_bytes > kernel->dynamic_shared_limit)
        return refuse_shared(context, kernel, shape.shared_bytes);

    uint8_t *packed = calloc(kernel->facts.parameter_bytes + 1, 1);
    if (!packed)
        return CW_CUDA_NO_MEMORY;
    command.flags |= manner.cooperative ? CW_COMMAND_COOPERATIVE : 0;
    command.priority = manner.has_urgency ? manner.urgency : command.priority;
    set_window(&command,
               manner.has_window ? manner.window : cw_stream_window(context, command.stream));
    if (cw_has_older_gpu(context) && (command.priority || command.bytes))
        cw_ignored("a priority or access policy, with the older GPU behind --gpu,", &said);
    command.handle = kernel->handle;
    command.data = packed;
    command.data_bytes = kernel->facts.parameter_bytes;
    result = pack(kernel, arguments, packed) ? cw_queue_call(&context->queue, command)
                                             : CW_CUDA_INVALID_VALUE;
    free(packed);
    return manner.cooperative && result == CW_CUDA_NO_RESOURCES ? CW_CUDA_GRID_TOO_LARGE : result;
}

cw_result cw_kernel_name(cw_context *context, const char **name, const void *key)
{
    cw_code_entry *kernel;
    cw_result result = name ? cw_kernel_find(context, key, &kernel) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *name = kernel->name;
    return result;
}

cw_result cw_kernel_parameter(cw_context *context, const void *key, size_t index, size_t *offset,
                              size_t *bytes)
{
    cw_code_entry *kernel;
    cw_result result = cw_kernel_find(context, key, &kernel);
    if (result)
        return result;
    if (!offset || index >= kernel->facts.parameter_count)
        return CW_CUDA_INVALID_VALUE;
    *offset = kernel->facts.parameters[index].offset;
    if (bytes)
        *bytes = kernel->facts.parameters[index].bytes;
    return CW_CUDA_SUCCESS;
}

cw_result cw_kernel_set_attribute(cw_context *context, const void *key, int attribute, int value)
{
    static atomic_bool said;
    cw_code_entry *kernel;
    cw_result result = cw_kernel_find(context, key, &kernel);
    if (result)
        return result;
    if (attribute == CW_KERNEL_DYNAMIC_SHARED_LIMIT) {
        if (value < 0)
            return CW_CUDA_INVALID_VALUE;
        if (kernel->facts.shared_bytes + (uint64_t)value >
            cw_facts(context)->shared_per_block_optin)
            return refuse_shared(context, kernel, (size_t)value);
        kernel->dynamic_shared_limit = (uint64_t)value;
        return CW_CUDA_SUCCESS;
    }
    if (attribute == CW_KERNEL_PREFERRED_CARVEOUT && value >= -1 && value <= 100) {
        kernel->preferred_carveout = value;
        return CW_CUDA_SUCCESS;
    }
    if (attribute > CW_KERNEL_PREFERRED_CARVEOUT && attribute < CW_KERNEL_ATTRIBUTE_END)
        return cw_unsupported("setting a kernel's cluster attributes", &said);
    return CW_CUDA_INVALID_VALUE;
}

cw_result cw_kernel_occupancy(cw_context *context, const void *key, int block_threads,
                              size_t shared_bytes, int *blocks)
{
    if (!blocks || block_threads <= 0)
        return CW_CUDA_INVALID_VALUE;
    cw_code_entry *kernel;
    cw_result result = cw_kernel_find(context, key, &kernel);
    *blocks = 0;
    if (result || (uint64_t)block_threads > kernel->facts.max_threads ||
        shared_bytes > kernel->dynamic_shared_limit)
        return result;
    result =
        cw_queue_call(&context->queue, (cw_host_command){.kind = CW_COMMAND_OCCUPANCY,
                                                         .handle = kernel->handle,
                                                         .block = {(uint32_t)block_threads, 1, 1},
                                                         .shared_bytes = (uint32_t)shared_bytes});
    if (!result)
        *blocks = (int)context->queue.answer.value;
    return result;
}

cw_result cw_kernel_spare_shared(cw_context *context, const void *key, int block_threads,
                                 int blocks, size_t *shared_bytes)
{
    if (!shared_bytes || blocks <= 0)
        return CW_CUDA_INVALID_VALUE;
    size_t fitting = 0, too_much = cw_facts(context)->shared_per_block_optin + 1;
    while (too_much - fitting > 1) {
        const size_t tried = (fitting + too_much) / 2;
        int fit;
        cw_result result = cw_kernel_occupancy(context, key, block_threads, tried, &fit);
        if (result)
            return result;
        *(fit >= blocks ? &fitting : &too_much) = tried;
    }
    *shared_bytes = fitting;
    return CW_CUDA_SUCCESS;
}
