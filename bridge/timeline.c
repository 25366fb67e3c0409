#include "bridge/timeline.h"

#include "gpu_model/array.h"

enum { SENDER_SHIFT = 32 };

static bool precedes(const cw_timeline_entry *a, const cw_timeline_entry *b)
{
    for (size_t i = 0; i < CW_COUNT_OF(a->key); i++)
        if (a->key[i] != b->key[i])
            return a->key[i] < b->key[i];
    return false;
}

static cw_timeline_entry entry_for(const cw_message_copy *copy, uint64_t serial)
{
    const cw_message *message = &copy->message;
    uint64_t channel = 0, number = serial;
    if (copy->sender == CW_GPU_TO_MEMORY) {
        channel = message->request.channel;
        number = message->request.id;
    } else if (copy->sender == CW_MEMORY_TO_GPU) {
        channel = message->response.channel;
        number = message->response.id;
    }
    uint64_t source = (uint64_t)copy->sender << SENDER_SHIFT | channel;
    return (cw_timeline_entry){{message->time_ps, source, number}, NULL};
}

bool cw_message_precedes(const cw_message_copy *a, const cw_message_copy *b)
{
    const cw_timeline_entry first = entry_for(a, 0), second = entry_for(b, 0);
    return precedes(&first, &second);
}

bool cw_timeline_add(cw_timeline *timeline, cw_link_end sender, const cw_message *message,
                     cw_error *error)
{
    cw_message_copy *copy = NULL;
    if (cw_array_make_room(&timeline->heap, &timeline->capacity, timeline->count,
                           sizeof *timeline->heap))
        copy = cw_message_copy_make(sender, message);
    if (!copy)
        return cw_fail(error, "out of memory");
    cw_timeline_entry entry = entry_for(copy, timeline->added++);
    entry.copy = copy;
    size_t hole = timeline->count++;
    for (; hole && precedes(&entry, &timeline->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        timeline->heap[hole] = timeline->heap[(hole - 1) / 2];
    timeline->heap[hole] = entry;
    return true;
}

cw_message_copy *cw_timeline_take(cw_timeline *timeline)
{
    if (!timeline->count)
        return NULL;
    cw_timeline_entry *heap = timeline->heap;
    cw_message_copy *first = heap[0].copy;
    const cw_timeline_entry last = heap[--timeline->count];
    size_t hole = 0;
    for (size_t child = 1; child < timeline->count; hole = child, child = 2 * hole + 1) {
        child += child + 1 < timeline->count && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &last))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return first;
}

void cw_timeline_destroy(cw_timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        cw_message_copy_free(timeline->heap[i].copy);
    free(timeline->heap);
    *timeline = (cw_timeline){0};
}
