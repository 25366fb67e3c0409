// Entry points about the device as a whole.
#include "frontend/cuda/attributes.h"
#include "frontend/cuda/runtime/entry.h"

#include <string.h>

enum { DEVICE_FLAGS = 0xff, SCHEDULE_FLAGS = 7, BANK_SIZES = 3, FOUR_BYTE_BANKS = 1 };
enum { FLAGS_ARE_VALID = 1 };

static cw_result give(int *to, int value)
{
    if (!to)
        return cw_runtime_note(CW_CUDA_INVALID_VALUE);
    *to = value;
    return cw_runtime_note(CW_CUDA_SUCCESS);
}

static cw_result require(bool valid, cw_result otherwise)
{
    return cw_runtime_note(valid ? CW_CUDA_SUCCESS : otherwise);
}

CW_EXPORT cw_result cudaRuntimeGetVersion(int *version)
{
    return give(version, CW_RUNTIME_VERSION);
}

CW_EXPORT cw_result cudaDriverGetVersion(int *version)
{
    return give(version, CW_RUNTIME_VERSION);
}

CW_EXPORT cw_result cudaGetDeviceCount(int *count)
{
    return give(count, (int)cw_process_gpu_count());
}

CW_EXPORT cw_result cudaGetDevice(int *device)
{
    return give(device, (int)cw_chosen_gpu());
}

CW_EXPORT cw_result cudaSetDevice(int device)
{
    if (cw_process_has_gpu(device))
        cw_choose_gpu((uint32_t)device);
    return require(cw_process_has_gpu(device), CW_CUDA_INVALID_DEVICE);
}

CW_EXPORT cw_result cudaChooseDevice(int *device, const cw_device_properties *wanted)
{
    return wanted ? give(device, 0) : cw_runtime_note(CW_CUDA_INVALID_VALUE);
}

CW_EXPORT cw_result cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    return cw_process_has_gpu(device) && cw_process_has_gpu(peer)
               ? give(can, device != peer)
               : cw_runtime_note(CW_CUDA_INVALID_DEVICE);
}

// Hints that the model does not follow.
CW_EXPORT cw_result cudaDeviceSetSharedMemConfig(unsigned bank_size)
{
    return require(bank_size < BANK_SIZES, CW_CUDA_INVALID_VALUE);
}

CW_EXPORT cw_result cudaDeviceGetSharedMemConfig(int *bank_size)
{
    return give(bank_size, FOUR_BYTE_BANKS);
}

CW_EXPORT cw_result cudaFuncSetCacheConfig(const void *kernel, unsigned preference)
{
    return kernel ? require(preference < CW_CACHE_PREFERENCES, CW_CUDA_INVALID_VALUE)
                  : cw_runtime_note(CW_CUDA_INVALID_FUNCTION);
}

CW_EXPORT cw_result cudaFuncSetSharedMemConfig(const void *kernel, unsigned bank_size)
{
    return kernel ? cudaDeviceSetSharedMemConfig(bank_size)
                  : cw_runtime_note(CW_CUDA_INVALID_FUNCTION);
}

// The statistics always cover the whole run.
CW_EXPORT cw_result cudaProfilerStart(void)
{
    return CW_CUDA_SUCCESS;
}

CW_EXPORT cw_result cudaProfilerStop(void)
{
    return CW_CUDA_SUCCESS;
}

static cw_result describe(const cw_context *context, cw_device_properties *properties)
{
    if (!properties)
        return CW_CUDA_INVALID_VALUE;
    *properties = (cw_device_properties){.totalGlobalMem = cw_facts(context)->memory_bytes};
    memcpy(properties->name, cw_gpu_of(context)->name, sizeof cw_gpu_of(context)->name);
#define X(member, attribute) \
    properties->member = cw_attribute_value(cw_facts(context), CW_ATTRIBUTE_##attribute);
    CW_PROPERTIES(X)
#undef X
    cw_uuid_of(cw_acting_gpu(), properties->uuid);
    return CW_CUDA_SUCCESS;
}

CW_EXPORT cw_result cudaGetDeviceProperties(cw_device_properties *properties, int device)
{
    CW_RETURN_LOCKED(cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE
                                                  : describe(context, properties));
}

CW_EXPORT cw_result cudaDeviceGetAttribute(int *value, int attribute, int device)
{
    CW_RETURN_LOCKED(cw_name_gpu(context, device)
                         ? CW_CUDA_INVALID_DEVICE
                         : cw_attribute_get(cw_facts(context), attribute, value));
}

// The flags choose how a host thread waits, which takes no simulated time.
static cw_result set_flags(cw_context *context, unsigned flags)
{
    if (flags > DEVICE_FLAGS || __builtin_popcount(flags & SCHEDULE_FLAGS) > 1)
        return CW_CUDA_INVALID_VALUE;
    cw_gpu_of(context)->device_flags = flags;
    return CW_CUDA_SUCCESS;
}

static cw_result initialize(cw_context *context, unsigned device_flags, unsigned flags)
{
    if (flags > FLAGS_ARE_VALID)
        return CW_CUDA_INVALID_VALUE;
    return flags ? set_flags(context, device_flags) : CW_CUDA_SUCCESS;
}

// clang-format off
CW_ENTRY(cudaSetDeviceFlags, (unsigned flags), set_flags(context, flags))
CW_ENTRY(cudaGetDeviceFlags, (int *flags), give(flags, (int)cw_gpu_of(context)->device_flags))
CW_ENTRY(cudaDeviceSetCacheConfig, (unsigned wish), cw_context_prefer_cache(context, wish))
CW_ENTRY(cudaDeviceGetCacheConfig, (int *wish), give(wish, (int)cw_gpu_of(context)->cache_preference))
CW_ENTRY(cudaDeviceGetLimit, (size_t *value, cw_limit limit), cw_limit_get(context, limit, value))
CW_ENTRY(cudaDeviceSetLimit, (cw_limit limit, size_t value), cw_limit_set(context, limit, value))
CW_ENTRY(cudaDeviceSynchronize, (void), cw_context_synchronize(context))
CW_ENTRY(cudaCtxResetPersistingL2Cache, (void), cw_context_reset_persisting(context))

CW_ENTRY(cudaInitDevice, (int device, unsigned device_flags, unsigned flags),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : initialize(context, device_flags, flags))
// clang-format on
