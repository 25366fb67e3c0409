#include "frontend/ptx/base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 32 << 10, ALIGNMENT = 8 };

struct ptx_chunk {
    struct ptx_chunk *next;
    uint8_t bytes[];
};

static uint8_t *add_chunk(ptx_arena *arena, size_t bytes)
{
    struct ptx_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk)
        cw_ptx_refuse(arena->site, "out of memory");
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *cw_ptx_allocate(ptx_arena *arena, size_t bytes)
{
    bytes = cw_round_up(cw_max(bytes, 1), ALIGNMENT);
    if (bytes > CHUNK_BYTES / 8)
        return add_chunk(arena, bytes);
    if (bytes > arena->left) {
        arena->next = add_chunk(arena, CHUNK_BYTES);
        arena->left = CHUNK_BYTES;
    }
    uint8_t *piece = arena->next;
    arena->next += bytes;
    arena->left -= bytes;
    return piece;
}

void *cw_ptx_copy(ptx_arena *arena, const void *from, size_t bytes)
{
    void *copy = cw_ptx_allocate(arena, bytes);
    return bytes ? memcpy(copy, from, bytes) : copy;
}

void cw_ptx_release(ptx_arena *arena)
{
    while (arena->chunks) {
        struct ptx_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free(chunk);
    }
    arena->left = 0;
}

void *cw_ptx_reserve(ptx_arena *arena, void *items, uint32_t *capacity, uint32_t wanted,
                     size_t item_bytes)
{
    if (wanted <= *capacity)
        return items;
    uint32_t room = cw_max(cw_max(wanted, 4), 2ULL * *capacity);
    void *larger = cw_ptx_allocate(arena, room * item_bytes);
    if (*capacity)
        memcpy(larger, items, *capacity * item_bytes);
    *capacity = room;
    return larger;
}
