// Entry points that allocate or describe memory.
#include "frontend/cuda/memory.h"
#include "frontend/cuda/modules.h"
#include "frontend/cuda/runtime/entry.h"

enum { NO_DEVICE = -2 };

static cw_result describe_pointer(const cw_context *context, cw_pointer_attributes *attributes,
                                  const void *pointer)
{
    if (!attributes)
        return CW_CUDA_INVALID_VALUE;
    const cw_allocation *known = cw_allocation_at(context, (uintptr_t)pointer);
    if (!known)
        *attributes = (cw_pointer_attributes){
            .type = CW_MEMORY_UNREGISTERED, .device = NO_DEVICE, .hostPointer = pointer};
    else if (cw_is_device_address((uintptr_t)pointer))
        *attributes = (cw_pointer_attributes){
            .type = CW_MEMORY_DEVICE, .device = (int)known->gpu, .devicePointer = pointer};
    else
        *attributes = (cw_pointer_attributes){.type = cw_is_managed(known) ? CW_MEMORY_MANAGED
                                                                           : CW_MEMORY_HOST,
                                              .device = (int)known->gpu,
                                              .devicePointer = pointer,
                                              .hostPointer = pointer};
    return CW_CUDA_SUCCESS;
}

static cw_result symbol_address(cw_context *context, void **address, const void *symbol)
{
    cw_extent memory;
    cw_result result = address ? cw_variable_find(context, symbol, &memory) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *address = cw_pointer(memory.start);
    return result;
}

static cw_result symbol_size(cw_context *context, size_t *bytes, const void *symbol)
{
    cw_extent memory;
    cw_result result = bytes ? cw_variable_find(context, symbol, &memory) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *bytes = memory.bytes;
    return result;
}

// clang-format off
CW_ENTRY(cudaMalloc, (void **pointer, size_t bytes),
    cw_device_allocate(context, pointer, bytes))

CW_ENTRY(cudaMallocPitch, (void **pointer, size_t *pitch, size_t width, size_t height),
    cw_device_allocate_rows(context, pointer, pitch, width, height))

CW_ENTRY(cudaFree, (void *pointer),
    cw_device_free(context, pointer))

CW_ENTRY(cudaMemGetInfo, (size_t *free_bytes, size_t *total_bytes),
    cw_memory_available(context, free_bytes, total_bytes))

CW_ENTRY(cudaMallocHost, (void **pointer, size_t bytes),
    cw_host_allocate(context, pointer, bytes, 0))

CW_ENTRY(cudaHostAlloc, (void **pointer, size_t bytes, unsigned flags),
    cw_host_allocate(context, pointer, bytes, flags))

CW_ENTRY(cudaFreeHost, (void *pointer),
    cw_host_free(context, pointer))

CW_ENTRY(cudaHostRegister, (void *pointer, size_t bytes, unsigned flags),
    cw_host_register(context, pointer, bytes, flags))

CW_ENTRY(cudaHostUnregister, (void *pointer),
    cw_host_unregister(context, pointer))

CW_ENTRY(cudaHostGetDevicePointer, (void **on_device, void *pointer, unsigned flags),
    cw_host_device_pointer(context, on_device, pointer, flags))

CW_ENTRY(cudaHostGetFlags, (unsigned *flags, void *pointer),
    cw_host_flags(context, pointer, flags))

CW_ENTRY(cudaPointerGetAttributes, (cw_pointer_attributes *attributes, const void *pointer),
    describe_pointer(context, attributes, pointer))

CW_ENTRY(cudaGetSymbolAddress, (void **address, const void *symbol),
    symbol_address(context, address, symbol))

CW_ENTRY(cudaGetSymbolSize, (size_t *bytes, const void *symbol),
    symbol_size(context, bytes, symbol))
// clang-format on
