#include "frontend/base/index.h"

#include <search.h>
#include <stdlib.h>

// Spans that overlap are equal.
static int compare_spans(const void *left, const void *right)
{
    const cw_extent *a = left, *b = right;
    if (a->start < b->start)
        return b->start - a->start < a->bytes ? 0 : -1;
    return a->start - b->start < b->bytes ? 0 : 1;
}

void *cw_index_add(cw_index *index, cw_extent extent, size_t object_bytes)
{
    cw_extent *object = calloc(1, object_bytes);
    if (!object)
        return NULL;
    *object = extent;
    void **node = (void **)tsearch(object, &index->root, compare_spans);
    if (node && *node == object)
        return object;
    free(object);
    return NULL;
}

void *cw_index_overlap(const cw_index *index, cw_extent extent)
{
    void **node = (void **)tfind(&extent, &index->root, compare_spans);
    return node ? *node : NULL;
}

void *cw_index_find(const cw_index *index, uint64_t address)
{
    return cw_index_overlap(index, (cw_extent){address, 1});
}

void *cw_index_first(const cw_index *index, cw_extent extent)
{
    cw_extent *first = NULL;
    for (cw_extent *earlier; extent.bytes && (earlier = cw_index_overlap(index, extent));) {
        first = earlier;
        extent.bytes = first->start - cw_min(first->start, extent.start);
    }
    return first;
}

void *cw_index_take_step(const cw_index *index, cw_extent *rest)
{
    cw_extent *first = cw_index_first(index, *rest);
    const uint64_t passed =
        first ? cw_min(first->start + first->bytes - rest->start, rest->bytes) : 0;
    *rest = (cw_extent){rest->start + passed, rest->bytes - passed};
    return first;
}

void cw_index_remove(cw_index *index, void *object)
{
    tdelete(object, &index->root, compare_spans);
    free(object);
}

void cw_index_clear(cw_index *index, void (*release)(void *object))
{
    tdestroy(index->root, release);
    index->root = NULL;
}
