// The tags of a CPU's cache. It is LRU, and allocates on any access.
#ifndef CW_CPU_CACHE_H
#define CW_CPU_CACHE_H

#include "gpu_model/basics.h"

#include <stdlib.h>

// A tag is a line's number plus one, above this bit; or 0.
enum { CW_TAG_DIRTY = 1 };

typedef struct cw_cpu_cache {
    uint64_t *tags; // in each set, the last used comes first
    uint64_t sets, ways;
} cw_cpu_cache;

// Fails only for want of memory.
static inline bool cw_cpu_cache_start(cw_cpu_cache *cache, uint64_t lines, uint64_t ways)
{
    *cache = (cw_cpu_cache){calloc(lines, sizeof *cache->tags), lines / ways, ways};
    return cache->tags;
}

static inline uint64_t cw_tag_line(uint64_t tag)
{
    return (tag >> 1) - 1;
}

// Makes the line the last used of its set, and dirty if `writes`. Returns the tag that made way:
// the line's own if it was there.
static inline uint64_t cw_cpu_cache_use(cw_cpu_cache *cache, uint64_t line, bool writes)
{
    const uint64_t mask = cache->sets - 1;
    uint64_t *set =
        &cache->tags[(cache->sets & mask ? line % cache->sets : line & mask) * cache->ways];
    uint64_t moving = (line + 1) << 1 | writes;
    for (uint64_t way = 0; way < cache->ways; way++) {
        const uint64_t found = set[way];
        set[way] = moving;
        moving = found;
        if (cw_tag_line(found) == line) {
            set[0] |= found;
            break;
        }
    }
    return moving;
}

#endif
