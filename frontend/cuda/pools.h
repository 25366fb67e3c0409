// Stream-ordered allocation. Each block of a pool is one allocation on the GPU, made at once. A
// freed block is spare: its own stream may have it again, and any other once that stream has got
// past the free. Nothing here waits for the GPU's work, except when memory runs out.
#ifndef CW_POOLS_H
#define CW_POOLS_H

#include "frontend/cuda/peer_access.h"
#include "frontend/cuda/streams.h"

// CUmemLocation
typedef struct cw_location {
    int type, id;
} cw_location;

enum { CW_LOCATION_DEVICE = 1, CW_LOCATION_TYPE_END = 5 };

// CUmemAccessDesc
typedef struct cw_access_rule {
    cw_location location;
    unsigned flags;
} cw_access_rule;

// The start of both CUmemPoolProps and CUmemAllocationProp.
typedef struct cw_memory_class {
    int type;
    unsigned shared_as; // the kinds of handle for other processes
    cw_location location;
} cw_memory_class;

// CUmemPoolProps
typedef struct cw_pool_properties {
    cw_memory_class class_of;
    const void *win32SecurityAttributes;
    size_t maxSize;
    unsigned short usage;
    unsigned char reserved[54];
} cw_pool_properties;

// Only a device, and only its own memory that no other process sees, are served. Both then act on
// that GPU.
cw_result cw_location_check(const cw_context *context, const cw_location *location);
cw_result cw_memory_class_check(const cw_context *context, const cw_memory_class *class_of);

// Pool 0 is the current one of the stream's GPU.
cw_result cw_pool_allocate(cw_context *context, void **pointer, size_t bytes, cw_handle pool,
                           cw_handle stream);

// Takes memory from cw_device_allocate too.
cw_result cw_pool_free(cw_context *context, void *pointer, cw_handle stream);

// If a pool's block starts there, makes it spare for every stream at once and returns true.
bool cw_pool_take_back(cw_context *context, uint64_t address);

cw_result cw_pool_create(cw_context *context, cw_handle *pool,
                         const cw_pool_properties *properties);
cw_result cw_pool_destroy(cw_context *context, cw_handle pool); // its blocks stay until freed
cw_result cw_pool_default(cw_context *context, cw_handle *pool);
cw_result cw_pool_current(cw_context *context, cw_handle *pool);
cw_result cw_pool_make_current(cw_context *context, cw_handle pool);

// `attribute` is in CUDA's numbering, and decides the type of *value.
cw_result cw_pool_get(cw_context *context, cw_handle pool, unsigned attribute, void *value);
cw_result cw_pool_set(cw_context *context, cw_handle pool, unsigned attribute, const void *value);

cw_result cw_pool_get_access(cw_context *context, cw_handle pool, const cw_location *location,
                             unsigned *flags);
cw_result cw_pool_set_access(cw_context *context, cw_handle pool, const cw_access_rule *rules,
                             size_t count);

// Gives spare blocks back to the GPU, while the pool holds more than this.
cw_result cw_pool_trim(cw_context *context, cw_handle pool, size_t kept_bytes);

// Ends a call that synchronises: unless that failed, trims each pool to its release threshold.
cw_result cw_pools_after_wait(cw_context *context, cw_result result);

// For when memory has run out: waits for every free, and gives all spare blocks back. Returns
// whether there were any.
bool cw_pools_give_all_back(cw_context *context);

// Forgets those of the acting GPU, which has been reset.
void cw_pools_clear(cw_context *context);

#endif
