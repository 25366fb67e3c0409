// Memory that is taken piece by piece and given back all at once, and growing lists kept in it.
#ifndef CW_PTX_ARENA_H
#define CW_PTX_ARENA_H

#include "frontend/ptx/base/site.h"

typedef struct ptx_arena {
    ptx_site *site; // refuses when the host has no memory left
    struct ptx_chunk *chunks;
    uint8_t *next;
    size_t left;
} ptx_arena;

// Zeroed, aligned to 8 bytes, and never NULL.
void *cw_ptx_allocate(ptx_arena *arena, size_t bytes);
void *cw_ptx_copy(ptx_arena *arena, const void *from, size_t bytes);
// The arena is then empty, and may be used again.
void cw_ptx_release(ptx_arena *arena);

// Gives `items` if there is room for `wanted` of them, or else a larger copy.
void *cw_ptx_reserve(ptx_arena *arena, void *items, uint32_t *capacity, uint32_t wanted,
                     size_t item_bytes);

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define PTX_NEW(arena, type, count) ((type *)cw_ptx_allocate(arena, sizeof(type) * (count)))

#define PTX_LIST(type)            \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

#define PTX_APPEND(arena, list, ...)                                                        \
    ((list).items = cw_ptx_reserve(arena, (list).items, &(list).capacity, (list).count + 1, \
                                   sizeof *(list).items),                                   \
     (list).items[(list).count++] = (__VA_ARGS__))
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

#endif
