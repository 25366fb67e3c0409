#include "gpu_model/engine/queue.h"

enum { HOST_LINE_BYTES = 64, EVENT_BYTES = 256 }; // as large as a packet

void cw_queue_init(cw_queue *queue)
{
    *queue = (cw_queue){.next_cycle = CW_NEVER};
}

static bool precedes(const cw_event *a, const cw_event *b)
{
    return a->cycle < b->cycle || (a->cycle == b->cycle && a->order < b->order);
}

void cw_queue_push(cw_queue *queue, cw_event *event)
{
    unsigned day = event->cycle % CW_QUEUE_DAYS;
    cw_event *last = queue->days[day], *before = last;
    if (!last || precedes(last, event))
        queue->days[day] = event;
    else
        while (precedes(before->next, event))
            before = before->next;
    event->next = before ? before->next : event;
    if (before)
        before->next = event;
    queue->occupied[day / 64] |= 1ULL << day % 64;
    queue->next_cycle = cw_min(queue->next_cycle, event->cycle);
}

// Walks the calendar once round from `cycle`. The first event that is due on this round is the
// earliest; if all are due on later rounds, the least of them is.
static cw_time earliest_from(const cw_queue *queue, cw_time cycle)
{
    cw_time least = CW_NEVER;
    const cw_time end = cycle + CW_QUEUE_DAYS;
    while (cycle < end) {
        uint64_t ahead = queue->occupied[cycle % CW_QUEUE_DAYS / 64] >> cycle % 64;
        if (!ahead) {
            cycle = (cycle | 63) + 1;
            continue;
        }
        cycle += (unsigned)__builtin_ctzll(ahead);
        cw_time due = queue->days[cycle % CW_QUEUE_DAYS]->next->cycle;
        if (due == cycle)
            return due;
        least = cw_min(least, due);
        cycle++;
    }
    return least;
}

cw_event *cw_queue_pop(cw_queue *queue)
{
    unsigned day = queue->next_cycle % CW_QUEUE_DAYS;
    cw_event *last = queue->days[day], *event = last->next;
    last->next = event->next;
    if (event == last) {
        queue->days[day] = NULL;
        queue->occupied[day / 64] &= ~(1ULL << day % 64);
    }
    queue->next_cycle = earliest_from(queue, event->cycle);
    return event;
}

void cw_queue_prefetch(const cw_queue *queue, cw_time until)
{
    cw_time end = cw_min(until, cw_time_add(queue->next_cycle, CW_QUEUE_DAYS));
    for (cw_time cycle = queue->next_cycle; cycle < end; cycle = (cycle | 63) + 1) {
        CW_FOR_BITS (ahead, queue->occupied[cycle % CW_QUEUE_DAYS / 64] >> cycle % 64) {
            if (cycle + ahead >= end)
                return;
            const char *event = (const char *)queue->days[(cycle + ahead) % CW_QUEUE_DAYS];
            for (size_t line = 0; line < EVENT_BYTES; line += HOST_LINE_BYTES)
                __builtin_prefetch(event + line);
        }
    }
}
