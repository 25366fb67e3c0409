// Entry points that allocate or describe memory.
#include "frontend/cuda/memory.h"

#include "frontend/cuda/driver/contexts.h"
#include "frontend/cuda/driver/entry.h"

// CUpointer_attribute
enum {
    OWNER = 1,
    MEMORY_TYPE = 2,
    DEVICE_POINTER = 3,
    HOST_POINTER = 4,
    SYNC_MEMOPS = 6,
    IS_MANAGED = 8,
    DEVICE_ORDINAL = 9,
    IS_IPC_CAPABLE = 10,
    RANGE_START = 11,
    RANGE_SIZE = 12,
    MAPPED = 13,
    POOL = 17,
    ATTRIBUTE_END = 22
};

enum { NO_DEVICE = -2 };

static cw_result allocate_rows(cw_context *context, void **pointer, size_t *pitch, size_t width,
                               size_t height, unsigned element_bytes)
{
    if (!width || !height || (element_bytes != 4 && element_bytes != 8 && element_bytes != 16))
        return CW_CUDA_INVALID_VALUE;
    return cw_device_allocate_rows(context, pointer, pitch, width, height);
}

static cw_result get_range(const cw_context *context, uint64_t *start, size_t *bytes,
                           uint64_t address)
{
    const cw_allocation *allocation = cw_allocation_at(context, address);
    if (!allocation)
        return CW_CUDA_NOT_FOUND;
    if (start)
        *start = allocation->extent.start;
    if (bytes)
        *bytes = allocation->extent.bytes;
    return CW_CUDA_SUCCESS;
}

// Programs keep a yes or no in anything from a bool to an int, so only one byte is theirs for sure.
static cw_result give_flag(bool *to, bool value)
{
    if (to)
        *to = value;
    return cw_cu_require(to);
}

// Memory that CUDA does not know gets an empty answer.
static cw_result describe(const cw_allocation *known, uint64_t address, unsigned attribute,
                          void *to)
{
    static atomic_bool said;
    const bool host = known && !cw_is_device_address(address), managed = cw_is_managed(known);
    cw_extent extent = known ? known->extent : (cw_extent){0};
    switch (attribute) {
    case OWNER: return cw_cu_give_wide(to, known ? cw_cu_context_on(known->gpu) : 0);
    case MEMORY_TYPE:
        return cw_cu_give(to, host && !managed ? CW_CU_HOST : known ? CW_CU_DEVICE : 0);
    case DEVICE_POINTER: return cw_cu_give_wide(to, known ? address : 0);
    case HOST_POINTER: return cw_cu_give_wide(to, host ? address : 0);
    case DEVICE_ORDINAL: return cw_cu_give(to, known ? (int)known->gpu : NO_DEVICE);
    case RANGE_START: return cw_cu_give_wide(to, extent.start);
    case RANGE_SIZE: return cw_cu_give_wide(to, extent.bytes);
    case POOL: return cw_cu_give_wide(to, 0);
    case MAPPED: return give_flag(to, known);
    case IS_MANAGED: return give_flag(to, managed);
    case SYNC_MEMOPS:
    case IS_IPC_CAPABLE: return give_flag(to, false);
    default: break;
    }
    if (attribute == 0 || attribute >= ATTRIBUTE_END)
        return CW_CUDA_INVALID_VALUE;
    return cw_cu_unsupported("a pointer attribute about identity, sharing or mapping", &said);
}

static cw_result get_attribute(const cw_context *context, void *to, unsigned attribute,
                               uint64_t address)
{
    const cw_allocation *known = cw_allocation_at(context, address);
    if (!known || (attribute == HOST_POINTER && cw_is_device_address(address)))
        return CW_CUDA_INVALID_VALUE;
    return describe(known, address, attribute, to);
}

static cw_result get_attributes(const cw_context *context, unsigned count,
                                const unsigned *attributes, void *const *to, uint64_t address)
{
    const cw_allocation *known = cw_allocation_at(context, address);
    cw_result result = cw_cu_require(count && attributes && to);
    for (unsigned i = 0; i < count && !result; i++)
        result = describe(known, address, attributes[i], to[i]);
    return result;
}

// clang-format off
CW_CU_ENTRY(cuMemAlloc_v2, CONTEXT, (void **pointer, size_t bytes),
    bytes ? cw_device_allocate(context, pointer, bytes) : CW_CUDA_INVALID_VALUE)

CW_CU_ENTRY(cuMemAllocPitch_v2, CONTEXT,
    (void **pointer, size_t *pitch, size_t width, size_t height, unsigned element_bytes),
    allocate_rows(context, pointer, pitch, width, height, element_bytes))

CW_CU_ENTRY(cuMemFree_v2, NO_FAULT, (void *pointer),
    cw_device_free(context, pointer))

CW_CU_ENTRY(cuMemGetInfo_v2, CONTEXT, (size_t *free_bytes, size_t *total_bytes),
    cw_memory_available(context, free_bytes, total_bytes))

CW_CU_ENTRY(cuMemGetAddressRange_v2, CONTEXT, (uint64_t *start, size_t *bytes, uint64_t address),
    get_range(context, start, bytes, address))

CW_CU_ENTRY(cuMemAllocHost_v2, CONTEXT, (void **pointer, size_t bytes),
    cw_host_allocate(context, pointer, bytes, 0))

CW_CU_ENTRY(cuMemHostAlloc, CONTEXT, (void **pointer, size_t bytes, unsigned flags),
    cw_host_allocate(context, pointer, bytes, flags))

CW_CU_ENTRY(cuMemFreeHost, NO_FAULT, (void *pointer),
    cw_host_free(context, pointer))

CW_CU_ENTRY(cuMemHostRegister_v2, CONTEXT, (void *pointer, size_t bytes, unsigned flags),
    cw_host_register(context, pointer, bytes, flags))

CW_CU_ALIAS(cuMemHostRegister, cuMemHostRegister_v2)

CW_CU_ENTRY(cuMemHostUnregister, NO_FAULT, (void *pointer),
    cw_host_unregister(context, pointer))

CW_CU_ENTRY(cuMemHostGetDevicePointer_v2, CONTEXT, (void **on_device, void *pointer, unsigned flags),
    cw_host_device_pointer(context, on_device, pointer, flags))

CW_CU_ENTRY(cuMemHostGetFlags, CONTEXT, (unsigned *flags, void *pointer),
    cw_host_flags(context, pointer, flags))

CW_CU_ENTRY(cuPointerGetAttribute, INIT, (void *to, unsigned attribute, uint64_t address),
    get_attribute(context, to, attribute, address))

CW_CU_ENTRY(cuPointerGetAttributes, INIT,
    (unsigned count, const unsigned *attributes, void **to, uint64_t address),
    get_attributes(context, count, attributes, to, address))
// clang-format on
