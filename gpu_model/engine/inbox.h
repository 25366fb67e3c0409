// The events on their way to one process. They pile up unsorted, and at the start of a window
// those that fall in it are sorted into an agenda. Neither owns an event, or looks inside one after
// taking it in, since by then it has left the host's caches.
#ifndef CW_INBOX_H
#define CW_INBOX_H

#include "gpu_model/engine/event.h"

enum { CW_LONGEST_WINDOW = 256 };

typedef struct cw_entry {
    cw_time cycle;
    uint64_t order;
    cw_event *event;
} cw_entry;

typedef struct cw_inbox {
    cw_time next_cycle; // of the earliest, or CW_NEVER
    cw_entry *entries;
    size_t count, capacity; // credits keep the one within the other
} cw_inbox;

// The events of one window, in their total order: from `next` to `end`, where one that is never
// due stands guard.
typedef struct cw_agenda {
    _Alignas(64) cw_entry *storage; // each thread's has a cache line of its own
    cw_entry *next, *end;
    cw_time until;
} cw_agenda;

bool cw_inbox_init(cw_inbox *inbox, size_t capacity);
void cw_inbox_release(cw_inbox *inbox);

// It can serve any inbox of up to this capacity.
bool cw_agenda_init(cw_agenda *agenda, size_t capacity);
void cw_agenda_release(cw_agenda *agenda);

static inline void cw_inbox_add(cw_inbox *inbox, cw_entry entry)
{
    inbox->entries[inbox->count++] = entry;
    inbox->next_cycle = cw_min(inbox->next_cycle, entry.cycle);
}

static inline cw_entry cw_entry_of(cw_event *event)
{
    return (cw_entry){event->cycle, event->order, event};
}

// Moves the events before `until`, which is at most CW_LONGEST_WINDOW after the earliest.
void cw_agenda_open(cw_agenda *agenda, cw_inbox *inbox, cw_time until);

// Adds an event to the agenda if it falls in the window, and to the inbox if not.
void cw_agenda_add(cw_agenda *agenda, cw_inbox *inbox, cw_event *event);

// Gives back what was not taken.
void cw_agenda_close(cw_agenda *agenda, cw_inbox *inbox);

#endif
