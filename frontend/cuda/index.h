// Finds objects by address or handle in logarithmic time. Each object starts with a cw_span, comes
// from malloc, and belongs to the index that holds it.
#ifndef CW_INDEX_H
#define CW_INDEX_H

#include "gpu_model/basics.h"

typedef struct cw_span {
    uint64_t start, bytes; // at least one byte; a handle is a span of one
} cw_span;

typedef struct cw_index {
    void *root; // NULL when empty
} cw_index;

// Adds a zeroed object. NULL if the span overlaps another, or there is no memory.
void *cw_index_add(cw_index *index, cw_span span, size_t object_bytes);

// An object that overlaps the span, or NULL.
void *cw_index_overlap(const cw_index *index, cw_span span);

// The object whose span holds the address, or NULL.
void *cw_index_find(const cw_index *index, uint64_t address);

void cw_index_remove(cw_index *index, void *object);

// Empties the index. `release` must free each object.
void cw_index_clear(cw_index *index, void (*release)(void *object));

// Whether `bytes` from `address`, which lies in the span, end inside it too.
static inline bool cw_span_holds(cw_span span, uint64_t address, uint64_t bytes)
{
    return bytes <= span.bytes - (address - span.start);
}

#endif
