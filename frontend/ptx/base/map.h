// A hash table from 64-bit keys to pointers. It cannot be walked, so its order is never seen.
#ifndef CW_PTX_MAP_H
#define CW_PTX_MAP_H

#include "frontend/ptx/base/arena.h"

typedef struct ptx_map {
    struct ptx_map_entry *entries;
    size_t count, capacity;
} ptx_map;

// NULL if the key is absent.
void *cw_ptx_map_find(const ptx_map *map, uint64_t key);

// Where the key's value is kept, NULL at first. Valid until the next call on this map.
void **cw_ptx_map_slot(ptx_arena *arena, ptx_map *map, uint64_t key);

uint64_t cw_ptx_hash_text(const char *text, size_t length);

static inline uint64_t ptx_hash_step(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 29;
}

#endif
