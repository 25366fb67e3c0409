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

void cw_index_remove(cw_index *index, void *object);

// Empties the index. `release` must free each object.
void cw_index_clear(cw_index *index, void (*release)(void *object));

// Whether `bytes` from `address`, which lies in the extent, end inside it too.
static inline bool cw_extent_holds(cw_extent extent, uint64_t address, uint64_t bytes)
{
    return bytes <= extent.bytes - (address - extent.start);
}

#endif
