// The tags of a set-associative cache with least-recently-used replacement. Its owner keeps
// whatever else a line holds, in an array indexed by slot.
#ifndef CW_TAGS_H
#define CW_TAGS_H

#include "gpu_model/basics.h"
#include "gpu_model/engine/divisor.h"
#include "gpu_model/quad.h"

#define CW_NO_WAY UINT32_MAX

enum { CW_WAY_GROUP = 16 }; // are compared at once

typedef struct cw_tags {
    uint32_t *words; // for each set, `stride` tags (line + 1, or 0) and then `stride` ages
    cw_divisor sets;
    uint32_t ways, stride;
    uint32_t clock; // the age of the line used last
} cw_tags;

// Ages below the clock's first value, and the one above its last.
enum { CW_AGE_EMPTY, CW_AGE_EVICT_FIRST, CW_AGE_FIRST, CW_AGE_PINNED = INT32_MAX };

bool cw_tags_init(cw_tags *tags, uint32_t sets, uint32_t most_ways);
void cw_tags_release(cw_tags *tags);

// Empties the cache, and leaves it with this many ways.
void cw_tags_reset(cw_tags *tags, uint32_t ways);

// The way to replace, or CW_NO_WAY if all are pinned.
uint32_t cw_tags_victim(const cw_tags *tags, uint32_t set);

void cw_tags_halve_ages(cw_tags *tags);

// Looks a line up and makes it the youngest, replacing another if need be. Tells whether it hit.
bool cw_tags_access(cw_tags *tags, uint32_t line, size_t *slot);

// Scatters a number over 16 bits.
static inline uint32_t cw_scatter(uint32_t value)
{
    value *= 0x9e3779b1U;
    return (value ^ value >> 15) * 0x85ebca6bU >> 16;
}

// Consecutive lines fill the sets evenly, and strides of a power of two do not collide.
static inline uint32_t cw_tags_set(const cw_tags *tags, uint32_t line)
{
    return cw_remainder(line + cw_scatter(cw_quotient(line, tags->sets)), tags->sets);
}

// Way by way, so that a cache that is hardly used touches few pages.
static inline size_t cw_tags_slot(const cw_tags *tags, uint32_t set, uint32_t way)
{
    return (size_t)way * tags->sets.value + set;
}

static inline uint32_t *cw_tags_of(const cw_tags *tags, uint32_t set)
{
    return tags->words + (size_t)set * 2 * tags->stride;
}

// The first of a set's tags, or of its ages, that has a value; or CW_NO_WAY.
static inline uint32_t cw_tags_search(const cw_tags *tags, const uint32_t *words, uint32_t value)
{
    for (uint32_t first = 0; first < tags->ways; first += CW_WAY_GROUP) {
        const cw_quad *q = (const cw_quad *)(words + first);
        uint32_t found =
            cw_bits_of_four(q[0] == value, q[1] == value, q[2] == value, q[3] == value);
        if (found)
            return first + (uint32_t)__builtin_ctz(found);
    }
    return CW_NO_WAY;
}

// The way that holds a line, or CW_NO_WAY.
static inline uint32_t cw_tags_find(const cw_tags *tags, uint32_t set, uint32_t line)
{
    return cw_tags_search(tags, cw_tags_of(tags, set), line + 1);
}

static inline bool cw_tags_holds(const cw_tags *tags, uint32_t set, uint32_t way, uint32_t line)
{
    return cw_tags_of(tags, set)[way] == line + 1;
}

// The line in a way that is not empty.
static inline uint32_t cw_tags_line(const cw_tags *tags, uint32_t set, uint32_t way)
{
    return cw_tags_of(tags, set)[way] - 1;
}

static inline void cw_tags_place(cw_tags *tags, uint32_t set, uint32_t way, uint32_t line)
{
    cw_tags_of(tags, set)[way] = line + 1;
}

static inline void cw_tags_pin(cw_tags *tags, uint32_t set, uint32_t way)
{
    cw_tags_of(tags, set)[tags->stride + way] = CW_AGE_PINNED;
}

// Records a use, which also unpins the line.
static inline void cw_tags_touch(cw_tags *tags, uint32_t set, uint32_t way, bool evict_first)
{
    if (++tags->clock == CW_AGE_PINNED)
        cw_tags_halve_ages(tags);
    cw_tags_of(tags, set)[tags->stride + way] = evict_first ? CW_AGE_EVICT_FIRST : tags->clock;
}

#endif
