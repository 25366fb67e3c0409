// Making pools, and what a program may ask or set about one.
#include "frontend/cuda/pool_state.h"
#include "frontend/cuda/unsupported.h"

#include <stdlib.h>

enum { TYPE_PINNED = 1, TYPE_MANAGED = 2 };

cw_result cw_location_check(const cw_context *context, const cw_location *location)
{
    static atomic_bool said;
    if (!location || location->type < CW_LOCATION_DEVICE || location->type >= CW_LOCATION_TYPE_END)
        return CW_CUDA_INVALID_VALUE;
    if (location->type != CW_LOCATION_DEVICE)
        return cw_unsupported("the host as the location of a pool or of virtual memory", &said);
    return cw_name_gpu(context, location->id);
}

cw_result cw_memory_class_check(const cw_context *context, const cw_memory_class *class_of)
{
    static atomic_bool said_managed, said_shared;
    if (class_of->type == TYPE_MANAGED)
        return cw_unsupported("a pool of managed memory", &said_managed);
    if (class_of->type != TYPE_PINNED)
        return CW_CUDA_INVALID_VALUE;
    if (class_of->shared_as)
        return cw_unsupported("sharing device memory with another process", &said_shared);
    return cw_location_check(context, &class_of->location);
}

cw_pool *cw_pool_find(const cw_context *context, cw_handle handle)
{
    cw_pool *pool = handle ? context->pools.first : NULL;
    while (pool && pool->handle != handle)
        pool = pool->next;
    return pool;
}

static cw_result make(cw_context *context, cw_handle *handle, uint64_t most_bytes)
{
    cw_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return CW_CUDA_NO_MEMORY;
    for (unsigned i = CW_POOL_FOLLOW_EVENTS; i < CW_POOL_THRESHOLD; i++)
        pool->values[i] = true;
    pool->gpu = cw_acting_gpu();
    pool->most_bytes = most_bytes;
    pool->handle = *handle = cw_handle_new(context).start;
    pool->next = context->pools.first;
    context->pools.first = pool;
    return CW_CUDA_SUCCESS;
}

cw_result cw_pool_create(cw_context *context, cw_handle *pool, const cw_pool_properties *properties)
{
    if (!pool || !properties || properties->win32SecurityAttributes || properties->usage)
        return CW_CUDA_INVALID_VALUE;
    cw_result result = cw_memory_class_check(context, &properties->class_of);
    return result ? result : make(context, pool, properties->maxSize);
}

cw_result cw_pool_destroy(cw_context *context, cw_handle pool)
{
    cw_pool *found = cw_pool_find(context, pool);
    if (!found || pool == context->gpus[found->gpu].default_pool)
        return CW_CUDA_INVALID_VALUE;
    if (context->gpus[found->gpu].current_pool == pool)
        context->gpus[found->gpu].current_pool = 0;
    found->handle = 0;
    found->values[CW_POOL_THRESHOLD] = 0;
    return cw_pools_after_wait(context, CW_CUDA_SUCCESS);
}

cw_result cw_pool_default(cw_context *context, cw_handle *pool)
{
    if (!pool)
        return CW_CUDA_INVALID_VALUE;
    cw_handle *fallback = &cw_gpu_of(context)->default_pool;
    cw_result result = *fallback ? CW_CUDA_SUCCESS : make(context, fallback, 0);
    *pool = *fallback;
    return result;
}

cw_result cw_pool_current(cw_context *context, cw_handle *pool)
{
    if (!pool || !cw_gpu_of(context)->current_pool)
        return cw_pool_default(context, pool);
    *pool = cw_gpu_of(context)->current_pool;
    return CW_CUDA_SUCCESS;
}

cw_result cw_pool_make_current(cw_context *context, cw_handle pool)
{
    const cw_pool *found = cw_pool_find(context, pool);
    if (!found || found->gpu != cw_acting_gpu())
        return CW_CUDA_INVALID_VALUE;
    cw_gpu_of(context)->current_pool = pool;
    return CW_CUDA_SUCCESS;
}

static uint64_t *find_value(cw_context *context, cw_handle pool, unsigned attribute)
{
    cw_pool *found = cw_pool_find(context, pool);
    bool known = attribute >= CW_POOL_FOLLOW_EVENTS && attribute < CW_POOL_ATTRIBUTE_END;
    return found && known ? &found->values[attribute] : NULL;
}

cw_result cw_pool_get(cw_context *context, cw_handle pool, unsigned attribute, void *value)
{
    const uint64_t *kept = find_value(context, pool, attribute);
    if (!kept || !value)
        return CW_CUDA_INVALID_VALUE;
    if (attribute < CW_POOL_THRESHOLD)
        *(int *)value = (int)*kept;
    else
        *(uint64_t *)value = *kept;
    return CW_CUDA_SUCCESS;
}

cw_result cw_pool_set(cw_context *context, cw_handle pool, unsigned attribute, const void *value)
{
    uint64_t *kept = find_value(context, pool, attribute);
    if (!kept || !value || attribute == CW_POOL_RESERVED || attribute == CW_POOL_USED)
        return CW_CUDA_INVALID_VALUE;
    if (attribute < CW_POOL_THRESHOLD)
        *kept = *(const int *)value != 0;
    else if (attribute == CW_POOL_THRESHOLD)
        *kept = *(const uint64_t *)value;
    else if (*(const uint64_t *)value == 0) // a high-water mark falls to the present level
        *kept = kept[-1];
    else
        return CW_CUDA_INVALID_VALUE;
    return CW_CUDA_SUCCESS;
}

cw_result cw_pool_get_access(cw_context *context, cw_handle pool, const cw_location *location,
                             unsigned *flags)
{
    const cw_pool *found = cw_pool_find(context, pool);
    if (!flags || !found)
        return CW_CUDA_INVALID_VALUE;
    cw_result result = cw_location_check(context, location);
    if (!result)
        *flags = (found->guests | 1U << found->gpu) >> cw_acting_gpu() & 1 ? CW_ACCESS_READ_WRITE
                                                                           : CW_ACCESS_NONE;
    return result;
}

// A pool's own device always has full access.
cw_result cw_pool_set_access(cw_context *context, cw_handle pool, const cw_access_rule *rules,
                             size_t count)
{
    cw_pool *found = cw_pool_find(context, pool);
    cw_result result = (count && !rules) || !found ? CW_CUDA_INVALID_VALUE : CW_CUDA_SUCCESS;
    for (size_t i = 0; i < count && !result; i++) {
        const unsigned access = rules[i].flags;
        if ((result = cw_location_check(context, &rules[i].location)))
            break;
        const bool is_own = cw_acting_gpu() == found->gpu;
        if (access != CW_ACCESS_READ_WRITE && (access || is_own))
            result = CW_CUDA_INVALID_VALUE;
        else if (!is_own)
            result = cw_pool_open_to(context, found, cw_acting_gpu(), access);
    }
    return result;
}
