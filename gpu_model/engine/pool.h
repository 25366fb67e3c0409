// A bounded pool of equal items. It reuses the item freed last, and touches no more of its memory
// than was ever in use at once.
#ifndef CW_POOL_H
#define CW_POOL_H

#include "gpu_model/basics.h"
#include "gpu_model/engine/prefetch.h"

#include <stdlib.h>
#include <string.h>

typedef struct cw_pool {
    uint8_t *storage, *fresh;
    void *freed;
    size_t item_bytes, capacity, used;
} cw_pool;

static inline bool cw_pool_init(cw_pool *pool, size_t item_bytes, size_t capacity)
{
    item_bytes = cw_round_up(item_bytes, sizeof(void *));
    *pool = (cw_pool){.item_bytes = item_bytes, .capacity = capacity};
    pool->storage = pool->fresh = aligned_alloc(64, cw_round_up(item_bytes * capacity, 64));
    return pool->storage != NULL;
}

static inline void cw_pool_release(cw_pool *pool)
{
    free(pool->storage);
}

static inline size_t cw_pool_room(const cw_pool *pool)
{
    return pool->capacity - pool->used;
}

// There must be room. The item's contents are arbitrary.
static inline void *cw_pool_take(cw_pool *pool)
{
    pool->used++;
    void *item = pool->freed;
    if (item) {
        memcpy(&pool->freed, item, sizeof pool->freed);
    } else {
        item = pool->fresh;
        pool->fresh += pool->item_bytes;
    }
    cw_prefetch(pool->freed ? pool->freed : pool->fresh, pool->item_bytes);
    return item;
}

static inline void cw_pool_give(cw_pool *pool, void *item)
{
    pool->used--;
    memcpy(item, &pool->freed, sizeof pool->freed);
    pool->freed = item;
}

#endif
