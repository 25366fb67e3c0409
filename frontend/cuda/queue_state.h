// What queue.c, which trades messages with the GPU, shares with queue_waits.c.
#ifndef CW_QUEUE_STATE_H
#define CW_QUEUE_STATE_H

#include "frontend/cuda/queue.h"

struct cw_pending {
    bool unfinished;
    uint32_t kind, flags;
    uint64_t stream;
    cw_attachment attachment;
};

// NULL unless the command is unfinished.
static inline cw_pending *cw_queue_find(const cw_queue *queue, uint64_t id)
{
    if (id <= queue->retired_id || id > queue->last_id)
        return NULL;
    cw_pending *pending = &queue->ring[id % queue->capacity];
    return pending->unfinished ? pending : NULL;
}

// Waits for one notice, and fails if none can come.
void cw_queue_advance(cw_queue *queue);

#endif
