// A logical process: an SM, a memory partition or the dispatcher. Processes share no mutable
// state. They send each other events that are due at least one window later.
#ifndef CW_PROCESS_H
#define CW_PROCESS_H

#include "gpu_model/engine/inbox.h"
#include "gpu_model/engine/list.h"

typedef struct cw_process cw_process;

typedef struct cw_behaviour {
    // Does all that is due in cycle `now`, and returns the next cycle with work of its own, apart
    // from events. It must do nothing in a cycle that has nothing due.
    cw_time (*tick)(cw_process *process, cw_time now);
    // Optional. Prefetches what the window whose agenda has just been opened will need.
    void (*warm_up)(const cw_process *process);
} cw_behaviour;

struct cw_process {
    const cw_behaviour *behaviour;
    cw_time wake_cycle; // what tick last returned
    cw_inbox inbox;
    cw_agenda *agenda; // while it runs
    cw_list outbox;
    uint64_t order;  // of the next event that it sends
    uint32_t index;  // in the engine
    unsigned worker; // the thread that runs it in this window
    uint32_t work;   // its ticks and events there
};

// `most_events` may be on their way to it at once. Returns false if the host has no memory.
static inline bool cw_process_init(cw_process *process, uint32_t index,
                                   const cw_behaviour *behaviour, size_t most_events)
{
    *process = (cw_process){.behaviour = behaviour, .wake_cycle = CW_NEVER, .index = index};
    process->order = cw_event_order(CW_SOURCE_LINK + 1 + index, 0);
    return cw_inbox_init(&process->inbox, most_events);
}

static inline void cw_process_release(cw_process *process)
{
    cw_inbox_release(&process->inbox);
}

// Between windows.
static inline cw_time cw_process_next(const cw_process *process)
{
    return cw_min(process->wake_cycle, process->inbox.next_cycle);
}

// The event belongs to the receiver from here on.
static inline void cw_process_send(cw_process *from, uint32_t to, cw_event *event, cw_time cycle)
{
    event->cycle = cycle;
    event->order = from->order++;
    event->to = to;
    cw_list_append(&from->outbox, event);
}

// The next event due by `now`, or NULL.
static inline cw_event *cw_process_receive(const cw_process *process, cw_time now)
{
    cw_agenda *agenda = process->agenda;
    return agenda->next->cycle <= now ? agenda->next++->event : NULL;
}

#endif
