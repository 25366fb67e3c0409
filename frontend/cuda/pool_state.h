// What pools.c, which keeps the blocks, shares with pool_settings.c.
#ifndef CW_POOL_STATE_H
#define CW_POOL_STATE_H

#include "frontend/cuda/pools.h"

// In CUDA's numbering. Those before the threshold are switches.
typedef enum cw_pool_attribute {
    CW_POOL_FOLLOW_EVENTS = 1,
    CW_POOL_OPPORTUNISTIC,
    CW_POOL_INTERNAL_DEPENDENCIES,
    CW_POOL_THRESHOLD,
    CW_POOL_RESERVED,
    CW_POOL_RESERVED_HIGH,
    CW_POOL_USED,
    CW_POOL_USED_HIGH,
    CW_POOL_ATTRIBUTE_END
} cw_pool_attribute;

typedef struct cw_pool {
    struct cw_pool *next;
    cw_handle handle; // 0 once it is destroyed
    uint32_t gpu;
    uint32_t guests; // a bit for each other GPU that may use it
    uint64_t most_bytes;
    uint64_t values[CW_POOL_ATTRIBUTE_END];
    struct cw_pool_block *spare; // the latest to be freed is first
} cw_pool;

// NULL for a handle that is no pool's.
cw_pool *cw_pool_find(const cw_context *context, cw_handle handle);

// Gives another GPU that access to all the blocks of a pool.
cw_result cw_pool_open_to(cw_context *context, cw_pool *pool, uint32_t gpu, unsigned access);

#endif
