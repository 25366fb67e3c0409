// Growth of the arrays that are not touched while a kernel runs.
#ifndef CW_ARRAY_H
#define CW_ARRAY_H

#include "gpu_model/basics.h"

#include <stdlib.h>
#include <string.h>

// Makes room for item number `count` in the array that `array_pointer` points to the pointer of.
static inline bool cw_array_make_room(void *array_pointer, size_t *capacity, size_t count,
                                      size_t item_bytes)
{
    if (count < *capacity)
        return true;
    void *items;
    memcpy(&items, array_pointer, sizeof items);
    size_t larger = 2 * count + 8;
    items = realloc(items, larger * item_bytes);
    if (!items)
        return false;
    memcpy(array_pointer, &items, sizeof items);
    *capacity = larger;
    return true;
}

#endif
