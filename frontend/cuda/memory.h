// Device memory, and the host memory that copies and kernels may use in place.
#ifndef CW_MEMORY_H
#define CW_MEMORY_H

#include "frontend/cuda/context.h"

typedef enum cw_allocation_kind {
    CW_ALLOCATION_DEVICE,
    CW_ALLOCATION_VARIABLE,   // on the device, and part of a module
    CW_ALLOCATION_PINNED,     // host memory that the library allocated
    CW_ALLOCATION_REGISTERED, // host memory that the program allocated
    CW_ALLOCATION_RESERVED,   // device addresses for the virtual memory API
    CW_ALLOCATION_GRAPH,      // on the device, and a graph's
    CW_ALLOCATION_MANAGED,
    CW_ALLOCATION_MANAGED_VARIABLES, // of one module
} cw_allocation_kind;

typedef struct cw_allocation {
    cw_extent extent;
    cw_allocation_kind kind;
    unsigned flags; // those that host memory was pinned with
    uint32_t gpu;   // whose it is, or under which host memory was allocated
} cw_allocation;

static inline bool cw_is_managed(const cw_allocation *allocation)
{
    return allocation && (allocation->kind == CW_ALLOCATION_MANAGED ||
                          allocation->kind == CW_ALLOCATION_MANAGED_VARIABLES);
}

// CUDA programs hold device addresses in pointers.
static inline void *cw_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address;
}

// NULL for pageable host memory, and for device addresses that are not known to be allocated.
const cw_allocation *cw_allocation_at(const cw_context *context, uint64_t address);

cw_result cw_allocation_add(cw_context *context, cw_extent extent, cw_allocation_kind kind,
                            unsigned flags);

// Forgets those of the acting GPU, which has been reset.
void cw_allocations_clear(cw_context *context);

// Freeing and unregistering first wait for all the GPUs that can use the memory.
cw_result cw_device_allocate(cw_context *context, void **pointer, size_t bytes);
cw_result cw_device_allocate_rows(cw_context *context, void **pointer, size_t *pitch, size_t width,
                                  size_t height);
cw_result cw_device_free(cw_context *context, void *pointer);
cw_result cw_memory_available(cw_context *context, size_t *free_bytes, size_t *total_bytes);

// Makes zeroed host memory of any kind but registered.
cw_result cw_host_create(cw_context *context, void **pointer, size_t bytes, cw_allocation_kind kind,
                         unsigned flags);

cw_result cw_host_allocate(cw_context *context, void **pointer, size_t bytes, unsigned flags);
cw_result cw_host_free(cw_context *context, void *pointer);
cw_result cw_host_register(cw_context *context, void *pointer, size_t bytes, unsigned flags);
cw_result cw_host_unregister(cw_context *context, void *pointer);
cw_result cw_host_flags(const cw_context *context, const void *pointer, unsigned *flags);
cw_result cw_host_device_pointer(cw_context *context, void **on_device, void *pointer,
                                 unsigned flags);

#endif
