// Finds objects by address or handle in logarithmic time. Each object starts with a cw_extent,
// comes from malloc, and belongs to the index that holds it.
#ifndef CW_INDEX_H
#define CW_INDEX_H

#include "gpu_model/basics.h"

typedef struct cw_extent {
    uint64_t start, bytes; // at least one byte; a handle is an extent of one
} cw_extent;

typedef struct cw_index {
    void *root; // NULL when empty
} cw_index;

// Adds a zeroed object. NULL if the extent overlaps another, or there is no memory.
void *cw_index_add(cw_index *index, cw_extent extent, size_t object_bytes);

// An object that overlaps the extent, or NULL.
void *cw_index_overlap(const cw_index *index, cw_extent extent);

// The object whose extent holds the address, or NULL.
void *cw_index_find(const cw_index *index, uint64_t address);

// The first object that overlaps the extent, or NULL.
void *cw_index_first(const cw_index *index, cw_extent extent);

// Runs the statement that follows for each object in an extent, in order. It may remove that one.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define CW_FOR_INDEXED(type, object, index, extent)                                        \
    for (cw_extent object##_rest = (extent); object##_rest.bytes; object##_rest.bytes = 0) \
        for (type * object; (object = cw_index_take_step(index, &object##_rest));)
// NOLINTEND(bugprone-macro-parentheses)

// The first in *rest, which then begins after it.
void *cw_index_take_step(const cw_index *index, cw_extent *rest);

#define CW_EVERYTHING ((cw_extent){0, UINT64_MAX})

void cw_index_remove(cw_index *index, void *object);

// Empties the index. `release` must free each object.
void cw_index_clear(cw_index *index, void (*release)(void *object));

// Whether `bytes` from `address`, which lies in the extent, end inside it too.
static inline bool cw_extent_holds(cw_extent extent, uint64_t address, uint64_t bytes)
{
    return bytes <= extent.bytes - (address - extent.start);
}

#endif
