// The entry points about pools, which differ between the two APIs only in their prefix.
#ifndef CW_POOL_ENTRIES_H
#define CW_POOL_ENTRIES_H

#include "frontend/cuda/pools.h"

// The same check as for a new pool's memory.
static inline cw_result cw_pool_kind_check(const cw_context *context, const cw_location *location,
                                           int type)
{
    return location ? cw_memory_class_check(context, &(cw_memory_class){type, 0, *location})
                    : CW_CUDA_INVALID_VALUE;
}

#define CW_FOR_KIND(call)                                                                      \
    (cw_pool_kind_check(context, location, type) ? cw_pool_kind_check(context, location, type) \
                                                 : (call))

// X(name after the prefix, parameters, call with `context` in scope)
// clang-format off
#define CW_POOL_ENTRIES(X) \
    X(MemPoolCreate, (cw_handle *pool, const cw_pool_properties *properties), \
      cw_pool_create(context, pool, properties)) \
    X(MemPoolDestroy, (cw_handle pool), cw_pool_destroy(context, pool)) \
    X(MemPoolTrimTo, (cw_handle pool, size_t bytes), cw_pool_trim(context, pool, bytes)) \
    X(MemPoolGetAttribute, (cw_handle pool, unsigned attribute, void *value), \
      cw_pool_get(context, pool, attribute, value)) \
    X(MemPoolSetAttribute, (cw_handle pool, unsigned attribute, const void *value), \
      cw_pool_set(context, pool, attribute, value)) \
    X(MemPoolGetAccess, (unsigned *flags, cw_handle pool, const cw_location *location), \
      cw_pool_get_access(context, pool, location, flags)) \
    X(MemPoolSetAccess, (cw_handle pool, const cw_access_rule *rules, size_t count), \
      cw_pool_set_access(context, pool, rules, count)) \
    X(DeviceGetDefaultMemPool, (cw_handle *pool, int device), \
      cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_pool_default(context, pool)) \
    X(DeviceGetMemPool, (cw_handle *pool, int device), \
      cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_pool_current(context, pool)) \
    X(DeviceSetMemPool, (int device, cw_handle pool), \
      cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : cw_pool_make_current(context, pool)) \
    X(MemGetDefaultMemPool, (cw_handle *pool, const cw_location *location, int type), \
      CW_FOR_KIND(cw_pool_default(context, pool))) \
    X(MemGetMemPool, (cw_handle *pool, const cw_location *location, int type), \
      CW_FOR_KIND(cw_pool_current(context, pool))) \
    X(MemSetMemPool, (const cw_location *location, int type, cw_handle pool), \
      CW_FOR_KIND(cw_pool_make_current(context, pool)))
// clang-format on

#endif
