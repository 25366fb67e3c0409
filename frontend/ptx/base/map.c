#include "frontend/ptx/base/map.h"

#include <string.h>

typedef struct ptx_map_entry {
    uint64_t key;
    void *value;
    bool taken;
} entry;

static entry *probe(const ptx_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = ptx_hash_step(key >> 32, key) & mask;
    while (map->entries[at].taken && map->entries[at].key != key)
        at = (at + 1) & mask;
    return &map->entries[at];
}

static void grow(ptx_arena *arena, ptx_map *map)
{
    ptx_map old = *map;
    map->capacity = cw_max(64, 2 * old.capacity);
    map->entries = PTX_NEW(arena, entry, map->capacity);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].taken)
            *probe(map, old.entries[i].key) = old.entries[i];
}

void *cw_ptx_map_find(const ptx_map *map, uint64_t key)
{
    return map->count ? probe(map, key)->value : NULL;
}

void **cw_ptx_map_slot(ptx_arena *arena, ptx_map *map, uint64_t key)
{
    if (3 * map->count >= 2 * map->capacity)
        grow(arena, map);
    entry *found = probe(map, key);
    map->count += !found->taken;
    found->key = key;
    found->taken = true;
    return &found->value;
}

uint64_t cw_ptx_hash_text(const char *text, size_t length)
{
    uint64_t hash = ptx_hash_step(0, length);
    for (size_t at = 0; at < length; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + at, cw_min(sizeof word, length - at));
        hash = ptx_hash_step(hash, word);
    }
    return hash;
}
