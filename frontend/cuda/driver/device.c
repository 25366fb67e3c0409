// Entry points about the device as a whole.
#include "frontend/cuda/attributes.h"
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/process.h"

#include <stdio.h>

enum { BANK_SIZES = 3, FOUR_BYTE_BANKS = 1 };

// For the calls that can be answered without opening the GPU.
static cw_result check_device(int device)
{
    if (!cw_cu_is_initialized())
        return CW_CUDA_NOT_INITIALIZED;
    return cw_process_has_gpu(device) ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_DEVICE;
}

static cw_result tell(int device, int *to, int value)
{
    cw_result result = check_device(device);
    return result ? result : cw_cu_give(to, value);
}

CW_EXPORT cw_result cuDriverGetVersion(int *version)
{
    return cw_cu_give(version, CW_CU_VERSION);
}

CW_EXPORT cw_result cuDeviceGetCount(int *count)
{
    return tell(0, count, (int)cw_process_gpu_count());
}

CW_EXPORT cw_result cuDeviceGet(int *device, int ordinal)
{
    return tell(ordinal, device, ordinal);
}

CW_EXPORT cw_result cuDeviceCanAccessPeer(int *can, int device, int peer)
{
    return tell(cw_process_has_gpu(device) ? peer : device, can, device != peer);
}

CW_EXPORT cw_result cuDeviceGetUuid_v2(char *uuid, int device)
{
    cw_result result = check_device(device);
    if (result || !uuid)
        return result ? result : CW_CUDA_INVALID_VALUE;
    cw_uuid_of((uint32_t)device, uuid);
    return CW_CUDA_SUCCESS;
}

static cw_result give_name(const cw_context *context, char *name, int room)
{
    if (!name || room <= 0)
        return CW_CUDA_INVALID_VALUE;
    (void)snprintf(name, (size_t)room, "%s", cw_gpu_of(context)->name);
    return CW_CUDA_SUCCESS;
}

static cw_result give_capability(const cw_context *context, int *major, int *minor)
{
    cw_result result = cw_cu_give(major, (int)cw_facts(context)->major);
    return result ? result : cw_cu_give(minor, (int)cw_facts(context)->minor);
}

// clang-format off
CW_CU_ALIAS(cuDeviceGetUuid, cuDeviceGetUuid_v2)

CW_CU_ENTRY(cuDeviceGetName, INIT, (char *name, int room, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : give_name(context, name, room))

CW_CU_ENTRY(cuDeviceTotalMem_v2, INIT, (size_t *bytes, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_cu_give_wide(bytes, cw_facts(context)->memory_bytes))

CW_CU_ENTRY(cuDeviceGetAttribute, INIT, (int *value, int attribute, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_attribute_get(cw_facts(context), attribute, value))

CW_CU_ENTRY(cuDeviceComputeCapability, INIT, (int *major, int *minor, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : give_capability(context, major, minor))

CW_CU_ENTRY(cuCtxGetLimit, CONTEXT, (size_t *value, cw_limit limit),
    cw_limit_get(context, limit, value))

CW_CU_ENTRY(cuCtxSetLimit, CONTEXT, (cw_limit limit, size_t value),
    cw_limit_set(context, limit, value))

// Hints that the model does not follow.
CW_CU_ENTRY(cuCtxGetSharedMemConfig, CONTEXT, (int *size), cw_cu_give(size, FOUR_BYTE_BANKS))
CW_CU_ENTRY(cuCtxSetSharedMemConfig, CONTEXT, (unsigned size), cw_cu_require(size < BANK_SIZES))

CW_CU_ENTRY(cuCtxSetCacheConfig, CONTEXT, (unsigned preference),
    cw_context_prefer_cache(context, preference))

CW_CU_ENTRY(cuCtxGetCacheConfig, CONTEXT, (int *preference),
    cw_cu_give(preference, (int)cw_gpu_of(context)->cache_preference))

CW_CU_ENTRY(cuFuncSetCacheConfig, CONTEXT, (const void *kernel, unsigned preference),
    kernel ? cw_cu_require(preference < CW_CACHE_PREFERENCES) : CW_CUDA_INVALID_HANDLE)

CW_CU_ENTRY(cuFuncSetSharedMemConfig, CONTEXT, (const void *kernel, unsigned size),
    kernel ? cw_cu_require(size < BANK_SIZES) : CW_CUDA_INVALID_HANDLE)

CW_CU_ENTRY(cuKernelSetCacheConfig, INIT, (const void *kernel, unsigned preference, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : kernel ? cw_cu_require(preference < CW_CACHE_PREFERENCES) : CW_CUDA_INVALID_HANDLE)

// The statistics always cover the whole run.
CW_CU_ENTRY(cuProfilerStart, CONTEXT, (void), CW_CUDA_SUCCESS)
CW_CU_ENTRY(cuProfilerStop, CONTEXT, (void), CW_CUDA_SUCCESS)
// clang-format on
