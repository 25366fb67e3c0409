// A first-in, first-out list of events.
#ifndef CW_LIST_H
#define CW_LIST_H

#include "gpu_model/engine/event.h"

typedef struct cw_list {
    cw_event *first, *last; // all zeros is the empty list
} cw_list;

static inline void cw_list_append(cw_list *list, cw_event *event)
{
    event->next = NULL;
    *(list->first ? &list->last->next : &list->first) = event;
    list->last = event;
}

// The cycle of the first event, or CW_NEVER.
static inline cw_time cw_list_due(const cw_list *list)
{
    return list->first ? list->first->cycle : CW_NEVER;
}

// NULL if it is empty.
static inline void *cw_list_take(cw_list *list)
{
    cw_event *event = list->first;
    if (event)
        list->first = event->next;
    return event;
}

#endif
