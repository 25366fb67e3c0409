// A bounded pool of equal items. It reuses the item freed last, and draws no more from its arena
// than was ever in use at once.
#ifndef CW_POOL_H
#define CW_POOL_H

#include "gpu_model/engine/arena.h"

#include <string.h>

enum { CW_POOL_BATCH = 16 }; // items drawn from the arena at a time

typedef struct cw_pool {
    void *freed;
    size_t item_bytes, capacity, used;
    cw_arena *arena;
} cw_pool;

static inline void cw_pool_init(cw_pool *pool, cw_arena *arena, size_t item_bytes, size_t capacity)
{
    item_bytes = cw_round_up(item_bytes, sizeof(void *));
    *pool = (cw_pool){.item_bytes = item_bytes, .capacity = capacity, .arena = arena};
    cw_arena_promise(arena, cw_round_up(capacity, CW_POOL_BATCH) * item_bytes);
}

static inline size_t cw_pool_room(const cw_pool *pool)
{
    return pool->capacity - pool->used;
}

static inline void cw_pool_give(cw_pool *pool, void *item)
{
    pool->used--;
    memcpy(item, &pool->freed, sizeof pool->freed);
    pool->freed = item;
}

// There must be room. The item's contents are arbitrary.
static inline void *cw_pool_take(cw_pool *pool)
{
    if (!pool->freed) {
        uint8_t *batch = cw_arena_take(pool->arena, CW_POOL_BATCH * pool->item_bytes);
        pool->used += CW_POOL_BATCH;
        for (size_t i = CW_POOL_BATCH; i-- > 0;)
            cw_pool_give(pool, batch + i * pool->item_bytes);
    }
    void *item = pool->freed;
    pool->used++;
    memcpy(&pool->freed, item, sizeof pool->freed);
    if (pool->freed)
        cw_prefetch(pool->freed, pool->item_bytes);
    return item;
}

#endif
