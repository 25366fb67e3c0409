// Entry points that launch or describe a kernel. A cudaKernel_t is just the host function.
#include "frontend/cuda/modules.h"
#include "frontend/cuda/runtime/entry.h"
#include "frontend/cuda/settings.h"

// The arguments of a <<<>>> launch are evaluated after its shape is pushed, and may launch too.
enum { MAX_NESTED_LAUNCHES = 16 };
static _Thread_local cw_launch_shape pushed[MAX_NESTED_LAUNCHES];
static _Thread_local unsigned pushed_count;

// NOLINTBEGIN(bugprone-reserved-identifier)

CW_EXPORT unsigned __cudaPushCallConfiguration(cw_dim3 grid, cw_dim3 block, size_t shared_bytes,
                                               cw_handle stream)
{
    if (pushed_count == MAX_NESTED_LAUNCHES)
        cw_process_refuse(&(cw_error){"too many launches are nested in each other's arguments"});
    pushed[pushed_count++] = (cw_launch_shape){grid, block, shared_bytes, stream};
    return 0;
}

CW_EXPORT cw_result __cudaPopCallConfiguration(cw_dim3 *grid, cw_dim3 *block, size_t *shared_bytes,
                                               cw_handle *stream)
{
    if (pushed_count == 0)
        return cw_runtime_note(CW_CUDA_MISSING_CONFIGURATION);
    const cw_launch_shape *shape = &pushed[--pushed_count];
    *grid = shape->grid;
    *block = shape->block;
    *shared_bytes = shape->shared_bytes;
    *stream = shape->stream;
    return CW_CUDA_SUCCESS;
}

CW_EXPORT cw_result __cudaGetKernel(const void **kernel, const void *host_function)
{
    *kernel = host_function;
    return CW_CUDA_SUCCESS;
}

// NOLINTEND(bugprone-reserved-identifier)

static cw_result get_kernel(cw_context *context, const void **kernel, const void *host_function)
{
    cw_code_entry *entry;
    if (!kernel)
        return CW_CUDA_INVALID_VALUE;
    *kernel = host_function;
    return cw_kernel_find(context, host_function, &entry);
}

static cw_result launch_configured(cw_context *context, const cw_launch_config *config,
                                   const void *kernel, void **arguments, cw_handle default_stream)
{
    if (!config)
        return CW_CUDA_INVALID_VALUE;
    cw_launch_shape shape = config->shape;
    shape.stream = ON(shape.stream);
    return cw_kernel_launch_with(context, kernel, shape, arguments, config->attrs,
                                 config->numAttrs);
}

static cw_result get_attributes(cw_context *context, cw_function_attributes *attributes,
                                const void *key)
{
    cw_code_entry *kernel;
    cw_result result = attributes ? cw_kernel_find(context, key, &kernel) : CW_CUDA_INVALID_VALUE;
    if (result)
        return result;
    const cw_kernel_facts *facts = &kernel->facts;
    *attributes = (cw_function_attributes){
        .sharedSizeBytes = facts->shared_bytes,
        .constSizeBytes = facts->constant_bytes,
        .localSizeBytes = facts->local_bytes,
        .maxThreadsPerBlock = (int)facts->max_threads,
        .numRegs = (int)facts->registers,
        .ptxVersion = (int)facts->ptx_target, // CUDA means the architecture, not the ISA's version
        .binaryVersion = (int)(10 * cw_facts(context)->major + cw_facts(context)->minor),
        .maxDynamicSharedSizeBytes = (int)kernel->dynamic_shared_limit,
        .preferredShmemCarveout = kernel->preferred_carveout,
    };
    return CW_CUDA_SUCCESS;
}

#define LAUNCH_ENTRY(name, settings, count)                                                        \
    CW_STREAM_ENTRY(name, _ptsz,                                                                   \
                    (const void *kernel, cw_dim3 grid, cw_dim3 block, void **arguments,            \
                     size_t shared_bytes, cw_handle stream),                                       \
                    cw_kernel_launch_with(                                                         \
                        context, kernel, (cw_launch_shape){grid, block, shared_bytes, ON(stream)}, \
                        arguments, settings, count))

// clang-format off
LAUNCH_ENTRY(cudaLaunchKernel, NULL, 0)
LAUNCH_ENTRY(cudaLaunchCooperativeKernel, CW_COOPERATIVELY, 1)
LAUNCH_ENTRY(__cudaLaunchKernel, NULL, 0) // NOLINT(bugprone-reserved-identifier)

CW_STREAM_ENTRY(cudaLaunchKernelExC, _ptsz,
    (const cw_launch_config *config, const void *kernel, void **arguments),
    launch_configured(context, config, kernel, arguments, default_stream))

CW_ENTRY(cudaGetKernel, (const void **kernel, const void *host_function),
    get_kernel(context, kernel, host_function))

CW_ENTRY(cudaGetFuncBySymbol, (const void **function, const void *host_function),
    get_kernel(context, function, host_function))

CW_ENTRY(cudaFuncGetParamInfo, (const void *kernel, size_t index, size_t *offset, size_t *bytes),
    cw_kernel_parameter(context, kernel, index, offset, bytes))

CW_ENTRY(cudaKernelSetAttributeForDevice, (const void *kernel, int attribute, int value, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_kernel_set_attribute(context, kernel, attribute, value))

CW_ENTRY(cudaOccupancyAvailableDynamicSMemPerBlock,
    (size_t *shared_bytes, const void *kernel, int blocks, int threads),
    cw_kernel_spare_shared(context, kernel, threads, blocks, shared_bytes))

CW_ENTRY(cudaFuncGetAttributes, (cw_function_attributes *attributes, const void *kernel),
    get_attributes(context, attributes, kernel))

CW_ENTRY(cudaFuncSetAttribute, (const void *kernel, int attribute, int value),
    cw_kernel_set_attribute(context, kernel, attribute, value))

CW_ENTRY(cudaFuncGetName, (const char **name, const void *kernel),
    cw_kernel_name(context, name, kernel))

CW_ENTRY(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
    (int *blocks, const void *kernel, int threads, size_t shared_bytes),
    cw_kernel_occupancy(context, kernel, threads, shared_bytes, blocks))

// The only flag is about a caching mode of older GPUs.
CW_ENTRY(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
    (int *blocks, const void *kernel, int threads, size_t shared_bytes, unsigned flags),
    flags > 1 ? CW_CUDA_INVALID_VALUE
              : cw_kernel_occupancy(context, kernel, threads, shared_bytes, blocks))
// clang-format on
