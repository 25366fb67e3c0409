// A queue of events in their total order: cycle, then source, then the source's sequence number.
// It is a calendar, so events a few hundred cycles ahead cost a constant time. It owns none of
// them.
#ifndef CW_QUEUE_H
#define CW_QUEUE_H

#include "gpu_model/basics.h"

typedef struct cw_process cw_process;

// The head of every message.
typedef struct cw_event {
    struct cw_event *next; // free for the holder's own lists while the event is in no queue
    cw_time cycle;
    uint64_t order; // from cw_event_order
    uint32_t to;    // the index of the process that it is on its way to
    uint32_t kind;  // a cw_event_kind
} cw_event;

typedef enum cw_event_kind {
    CW_EVENT_PACKET,          // a request to L2, or its reply
    CW_EVENT_MEMORY_RESPONSE, // from DRAM
    CW_EVENT_BLOCK,           // a block for an SM, or the same block finished
    CW_EVENT_DRAINED,         // an empty SM's last store has been acknowledged
    CW_EVENT_FAULT,
    CW_EVENT_ABORT,
    CW_EVENT_COMMAND // from the host
} cw_event_kind;

// Messages from a link come before those of any process in the same cycle.
enum { CW_SOURCE_LINK = 0 };

static inline uint64_t cw_event_order(uint32_t source, uint64_t sequence)
{
    return (uint64_t)source << 50 | sequence;
}

enum { CW_QUEUE_DAYS = 256 };

typedef struct cw_queue {
    cw_time next_cycle; // of the first event, or CW_NEVER
    uint64_t occupied[CW_QUEUE_DAYS / 64];
    // For the cycles that share a remainder, a sorted ring of events: this is its last, whose
    // `next` is its first.
    cw_event *days[CW_QUEUE_DAYS];
} cw_queue;

void cw_queue_init(cw_queue *queue);
void cw_queue_push(cw_queue *queue, cw_event *event);
cw_event *cw_queue_pop(cw_queue *queue); // it must not be empty

// Has the host fetch the events due before `until`, which would each miss its caches in turn.
void cw_queue_prefetch(const cw_queue *queue, cw_time until);

#endif
