// A logical process: an SM, a memory partition or the dispatcher. Processes share no mutable
// state. They send each other events that are due at least one window later.
#ifndef CW_PROCESS_H
#define CW_PROCESS_H

#include "gpu_model/engine/list.h"

// Does all that is due in cycle `now`, and returns the next cycle with work of its own, apart from
// the inbox. It must do nothing in a cycle that has nothing due.
typedef cw_time cw_tick(cw_process *process, cw_time now);

struct cw_process {
    cw_tick *tick;
    cw_time wake_cycle; // what tick last returned
    cw_list outbox;
    uint64_t order;  // of the next event that it makes
    uint32_t index;  // in the engine
    unsigned worker; // the thread that runs it in this window
    cw_queue inbox;
};

static inline void cw_process_init(cw_process *process, uint32_t index, cw_tick *tick)
{
    *process = (cw_process){.tick = tick, .wake_cycle = CW_NEVER, .index = index};
    process->order = cw_event_order(CW_SOURCE_LINK + 1 + index, 0);
    cw_queue_init(&process->inbox);
}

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
static inline cw_event *cw_process_receive(cw_process *process, cw_time now)
{
    return process->inbox.next_cycle <= now ? cw_queue_pop(&process->inbox) : NULL;
}

#endif
