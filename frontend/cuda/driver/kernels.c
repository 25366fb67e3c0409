// Entry points that describe a kernel.
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/modules.h"

enum { MAX_THREADS_ATTRIBUTE = 0, LOADED = 1 };

// The only one is about a caching mode of older GPUs.
enum { OCCUPANCY_FLAGS = 1 };

static cw_result get_attribute(cw_context *context, int *value, unsigned attribute, const void *key)
{
    cw_code_entry *kernel;
    cw_result result = cw_kernel_find(context, key, &kernel);
    if (result)
        return result;
    // In the order of CUfunction_attribute. The rest are about caching and clusters.
    const int values[CW_KERNEL_ATTRIBUTE_END] = {
        (int)kernel->facts.max_threads,
        (int)kernel->facts.shared_bytes,
        (int)kernel->facts.constant_bytes,
        (int)kernel->facts.local_bytes,
        (int)kernel->facts.registers,
        (int)kernel->facts.ptx_target,
        (int)(10 * cw_facts(context)->major + cw_facts(context)->minor),
        [CW_KERNEL_DYNAMIC_SHARED_LIMIT] = (int)kernel->dynamic_shared_limit,
        [CW_KERNEL_PREFERRED_CARVEOUT] = kernel->preferred_carveout,
    };
    return attribute < CW_KERNEL_ATTRIBUTE_END ? cw_cu_give(value, values[attribute])
                                               : CW_CUDA_INVALID_VALUE;
}

static cw_result load(cw_context *context, const void *key)
{
    cw_code_entry *kernel;
    return cw_kernel_find(context, key, &kernel);
}

static cw_result get_loading_state(cw_context *context, int *state, const void *key)
{
    cw_result result = load(context, key);
    return result ? result : cw_cu_give(state, LOADED);
}

static cw_result get_function(cw_context *context, uint64_t *function, const void *key)
{
    cw_result result = load(context, key);
    return result ? result : cw_cu_give_wide(function, (uintptr_t)key);
}

// clang-format off
CW_CU_ENTRY(cuFuncGetAttribute, NO_FAULT, (int *value, unsigned attribute, const void *kernel),
    get_attribute(context, value, attribute, kernel))

CW_CU_ENTRY(cuKernelGetAttribute, NO_FAULT,
    (int *value, unsigned attribute, const void *kernel, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : get_attribute(context, value, attribute, kernel))

CW_CU_ENTRY(cuFuncSetAttribute, NO_FAULT, (const void *kernel, int attribute, int value),
    cw_kernel_set_attribute(context, kernel, attribute, value))

CW_CU_ENTRY(cuKernelSetAttribute, NO_FAULT,
    (int attribute, int value, const void *kernel, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_kernel_set_attribute(context, kernel, attribute, value))

CW_CU_ENTRY(cuFuncGetName, NO_FAULT, (const char **name, const void *kernel),
    cw_kernel_name(context, name, kernel))

CW_CU_ENTRY(cuFuncGetParamInfo, NO_FAULT,
    (const void *kernel, size_t index, size_t *offset, size_t *bytes),
    cw_kernel_parameter(context, kernel, index, offset, bytes))

CW_CU_ALIAS(cuKernelGetName, cuFuncGetName)
CW_CU_ALIAS(cuKernelGetParamInfo, cuFuncGetParamInfo)

CW_CU_ENTRY(cuFuncLoad, NO_FAULT, (const void *kernel), load(context, kernel))

CW_CU_ENTRY(cuFuncIsLoaded, NO_FAULT, (int *state, const void *kernel),
    get_loading_state(context, state, kernel))

CW_CU_ENTRY(cuKernelGetFunction, CONTEXT, (uint64_t *function, const void *kernel),
    get_function(context, function, kernel))

CW_CU_ENTRY(cuOccupancyAvailableDynamicSMemPerBlock, CONTEXT,
    (size_t *shared_bytes, const void *kernel, int blocks, int threads),
    cw_kernel_spare_shared(context, kernel, threads, blocks, shared_bytes))

CW_CU_ENTRY(cuOccupancyMaxActiveBlocksPerMultiprocessor, CONTEXT,
    (int *blocks, const void *kernel, int threads, size_t shared_bytes),
    cw_kernel_occupancy(context, kernel, threads, shared_bytes, blocks))

CW_CU_ENTRY(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags, CONTEXT,
    (int *blocks, const void *kernel, int threads, size_t shared_bytes, unsigned flags),
    flags > OCCUPANCY_FLAGS ? CW_CUDA_INVALID_VALUE
                            : cw_kernel_occupancy(context, kernel, threads, shared_bytes, blocks))
// clang-format on

static cw_result get_limits(const void *kernel, int *block_threads, cw_device_facts *gpu)
{
    cw_context *context;
    cw_result refusal = cw_cu_enter("cuOccupancyMaxPotentialBlockSize", CW_NEEDS_CONTEXT, &context);
    if (refusal)
        return refusal;
    *gpu = *cw_facts(context);
    return cw_cu_leave(get_attribute(context, block_threads, MAX_THREADS_ATTRIBUTE, kernel));
}

// Finds the largest block among those that put the most threads on an SM. `shared_for` is the
// program's code, so it is called without the lock.
CW_EXPORT cw_result cuOccupancyMaxPotentialBlockSize(int *grid, int *block, const void *kernel,
                                                     size_t (*shared_for)(int threads),
                                                     size_t shared_bytes, int limit)
{
    int threads = 0;
    cw_device_facts gpu;
    cw_result result = get_limits(kernel, &threads, &gpu);
    if (result || !grid || !block || limit < 0)
        return result ? result : CW_CUDA_INVALID_VALUE;
    if (limit && limit < threads)
        threads = limit;
    *grid = *block = 0;
    int most = 0, full = (int)gpu.warps_per_sm * CW_LANES;
    for (; threads > 0 && most < full && !result; threads = (threads - 1) / CW_LANES * CW_LANES) {
        int blocks = 0;
        result = cuOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, kernel, threads, shared_for ? shared_for(threads) : shared_bytes);
        if (blocks * threads > most) {
            most = blocks * threads;
            *grid = blocks * (int)gpu.sm_count;
            *block = threads;
        }
    }
    return result;
}

CW_EXPORT cw_result cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block,
                                                              const void *kernel,
                                                              size_t (*shared_for)(int threads),
                                                              size_t shared_bytes, int limit,
                                                              unsigned flags)
{
    if (flags > OCCUPANCY_FLAGS)
        return CW_CUDA_INVALID_VALUE;
    return cuOccupancyMaxPotentialBlockSize(grid, block, kernel, shared_for, shared_bytes, limit);
}
