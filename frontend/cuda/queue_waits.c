// Which commands a call has to wait for, and the waiting.
#include "frontend/cuda/background.h"
#include "frontend/cuda/queue_state.h"

#include <poll.h>

bool cw_queue_is_done(const cw_queue *queue, uint64_t id)
{
    return !cw_queue_find(queue, id);
}

// The newest unfinished command of the stream with an id up to `id`, or 0.
static uint64_t newest_of_stream(const cw_queue *queue, uint64_t stream, uint64_t id)
{
    for (; id > queue->retired_id; id--) {
        const cw_pending *pending = cw_queue_find(queue, id);
        if (pending && cw_gpu_of_stream(pending->stream) == cw_gpu_of_stream(stream) &&
            (cw_own_stream_number(stream) ? pending->stream == stream
                                          : !(pending->flags & CW_COMMAND_NON_BLOCKING)))
            return id;
    }
    return 0;
}

bool cw_queue_is_idle(const cw_queue *queue, uint64_t stream)
{
    return !newest_of_stream(queue, stream, queue->last_id);
}

bool cw_queue_gpu_is_idle(const cw_queue *queue, uint32_t gpu)
{
    for (uint64_t id = queue->last_id; id > queue->retired_id; id--)
        if (cw_queue_find(queue, id) && cw_gpu_of_stream(cw_queue_find(queue, id)->stream) == gpu)
            return false;
    return true;
}

// The GPU is idle with work unfinished. Only the program's other threads can change that.
static void wait_for_program(cw_queue *queue, unsigned idle_ms)
{
    if ((!queue->held && !queue->value_waits) || cw_device_is_alone(queue->device)) {
        cw_queue_advance(queue); // which names the deadlock
        return;
    }
    if (idle_ms == CW_QUIET_MS && (!queue->held || queue->held->word.bytes))
        cw_queue_tell(queue, "a call waits for a stream that waits for a value in memory, and the "
                             "GPU is idle: only another thread can end this");
    if (!*queue->callers)
        poll(NULL, 0, 1);
}

static cw_result end_wait(cw_queue *queue)
{
    cw_console_flush(&queue->console);
    return queue->stopped ? CW_CUDA_UNKNOWN : queue->fault;
}

cw_result cw_queue_wait_until(cw_queue *queue, cw_queue_test *is_over, const void *data)
{
    const bool batching = queue->batching;
    queue->batching = false; // the calls of other threads are no part of the batch
    for (unsigned idle_ms = 0; !is_over(queue, data) && !queue->stopped;) {
        if (cw_queue_step(queue))
            idle_ms = 0;
        else if (queue->exiting && queue->value_waits)
            break;
        else
            wait_for_program(queue, ++idle_ms);
        if (!queue->unanswered)
            queue->make_way();
    }
    queue->batching = batching;
    return end_wait(queue);
}

static bool has_finished(const cw_queue *queue, const void *id)
{
    return cw_queue_is_done(queue, *(const uint64_t *)id);
}

cw_result cw_queue_wait(cw_queue *queue, uint64_t id)
{
    return cw_queue_wait_until(queue, has_finished, &id);
}

cw_result cw_queue_wait_stream(cw_queue *queue, uint64_t stream)
{
    uint64_t id = queue->last_id;
    cw_result result;
    do {
        id = newest_of_stream(queue, stream, id);
        result = cw_queue_wait(queue, id);
    } while (id && !cw_own_stream_number(stream) &&
             !queue->stopped); // any other stream finishes in order
    return result;
}

cw_result cw_queue_wait_turn(cw_queue *queue, const cw_host_command *place)
{
    uint64_t id = place->flags & CW_COMMAND_NON_BLOCKING ? 0 : queue->last_id;
    const uint64_t legacy = cw_legacy_stream_of(cw_gpu_of_stream(place->stream));
    while ((id = newest_of_stream(queue, legacy, id)) && cw_queue_find(queue, id)->stream != legacy)
        id--;
    const cw_result result = cw_queue_wait_stream(queue, place->stream);
    return result ? result : cw_queue_wait(queue, id);
}

static cw_result wait_for_gpus(cw_queue *queue, uint32_t gpus, bool with_detours)
{
    for (uint64_t id = queue->retired_id + 1, last = queue->last_id; id <= last; id++) {
        const cw_pending *pending = cw_queue_find(queue, id);
        if (pending && gpus >> cw_gpu_of_stream(pending->stream) & 1 &&
            (with_detours || !cw_is_detour(pending->stream)))
            cw_queue_wait(queue, id);
    }
    return end_wait(queue);
}

cw_result cw_queue_wait_gpus(cw_queue *queue, uint32_t gpus)
{
    return wait_for_gpus(queue, gpus, true);
}

cw_result cw_queue_wait_streams_of(cw_queue *queue, uint32_t gpu)
{
    return wait_for_gpus(queue, 1U << gpu, false);
}

cw_result cw_queue_wait_all(cw_queue *queue)
{
    return cw_queue_wait_gpus(queue, UINT32_MAX);
}

static bool may_exit(const cw_queue *queue, const void *data)
{
    (void)data;
    return queue->retired_id == queue->last_id || queue->fault;
}

void cw_queue_wait_to_exit(cw_queue *queue)
{
    cw_queue_wait_until(queue, may_exit, NULL);
    cw_queue_wait_gpus(queue, queue->faulted_gpus);
    if (queue->retired_id != queue->last_id && queue->fault && !queue->stopped)
        cw_queue_tell(queue,
                      "the program exits after a fault, so the other GPUs' work is unfinished");
}
