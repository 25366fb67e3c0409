#include "frontend/cuda/streams.h"

#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/pools.h"
#include "frontend/cuda/settings.h"

enum { EVENT_NO_TIMING = 2, EVENT_INTERPROCESS = 4, EVENT_FLAGS = 7 };

typedef struct stream_state {
    cw_extent handle;
    uint64_t number;
    bool non_blocking;
} stream_state;

typedef struct event_state {
    cw_extent handle;
    uint32_t gpu;
    bool timed;
    uint64_t mark; // the id of its latest recording, or 0
    cw_time time_ps;
} event_state;

cw_result cw_stream_identify(cw_context *context, cw_handle stream, cw_host_command *command)
{
    static _Thread_local uint64_t own_stream;
    if (stream <= CW_STREAM_LEGACY) {
        command->stream = cw_legacy_stream_of(cw_acting_gpu());
    } else if (stream == CW_STREAM_PER_THREAD) {
        if (!own_stream)
            own_stream = ++context->stream_count;
        command->stream = cw_legacy_stream_of(cw_acting_gpu()) + own_stream;
    } else {
        const stream_state *state = cw_index_find(&context->streams, stream);
        if (!state)
            return CW_CUDA_INVALID_HANDLE;
        command->stream = state->number;
        command->flags |= state->non_blocking ? CW_COMMAND_NON_BLOCKING : 0;
    }
    command->priority = cw_stream_urgency(context, command->stream);
    return CW_CUDA_SUCCESS;
}

cw_result cw_stream_address(cw_context *context, cw_handle stream, cw_host_command *command)
{
    cw_result result = cw_stream_identify(context, stream, command);
    return result ? result : cw_capture_check_stream(context, command->stream);
}

cw_result cw_stream_number(cw_context *context, cw_handle stream, uint64_t *number)
{
    cw_host_command place = {0};
    cw_result result = cw_stream_identify(context, stream, &place);
    *number = place.stream;
    return result;
}

cw_result cw_act_on_stream(cw_context *context, cw_handle stream)
{
    uint64_t number;
    const cw_result result = cw_stream_number(context, stream, &number);
    if (!result)
        cw_act_on_gpu(cw_gpu_of_stream(number));
    return result;
}

cw_result cw_stream_device(cw_context *context, cw_handle stream, int *device)
{
    const cw_result result = device ? cw_act_on_stream(context, stream) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *device = (int)cw_acting_gpu();
    return result;
}

cw_result cw_stream_create(cw_context *context, cw_handle *stream, unsigned flags)
{
    if (!stream || flags > CW_STREAM_NON_BLOCKING)
        return CW_CUDA_INVALID_VALUE;
    cw_extent handle = cw_handle_new(context);
    stream_state *state = cw_index_add(&context->streams, handle, sizeof *state);
    if (!state)
        return CW_CUDA_NO_MEMORY;
    state->number = cw_legacy_stream_of(cw_acting_gpu()) + ++context->stream_count;
    state->non_blocking = flags;
    *stream = handle.start;
    return CW_CUDA_SUCCESS;
}

cw_result cw_stream_destroy(cw_context *context, cw_handle stream)
{
    stream_state *state = cw_index_find(&context->streams, stream);
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    cw_capture_forget_stream(context, stream);
    cw_stream_forget_settings(context, state->number);
    cw_index_remove(&context->streams, state);
    return CW_CUDA_SUCCESS;
}

cw_result cw_stream_flags(cw_context *context, cw_handle stream, unsigned *flags)
{
    cw_host_command place = {0};
    cw_result result = flags ? cw_stream_identify(context, stream, &place) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *flags = place.flags & CW_COMMAND_NON_BLOCKING ? CW_STREAM_NON_BLOCKING : 0;
    return result;
}

cw_result cw_stream_wait(cw_context *context, cw_handle stream)
{
    cw_host_command place = {0};
    cw_result result = cw_stream_address(context, stream, &place);
    return result
               ? result
               : cw_pools_after_wait(context, cw_queue_wait_stream(&context->queue, place.stream));
}

// Lets a round trip's worth of simulated time pass, so that a program's polling loop ends.
static cw_result poll_once(cw_queue *queue)
{
    cw_result result = cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_PING});
    return result ? result : queue->fault;
}

cw_result cw_stream_query(cw_context *context, cw_handle stream)
{
    cw_host_command place = {0};
    cw_result result = cw_stream_address(context, stream, &place);
    if (!result)
        result = poll_once(&context->queue);
    if (result)
        return result;
    return cw_queue_is_idle(&context->queue, place.stream) ? CW_CUDA_SUCCESS : CW_CUDA_NOT_READY;
}

cw_result cw_stream_wait_event(cw_context *context, cw_handle stream, cw_handle event,
                               unsigned flags)
{
    const event_state *state = cw_index_find(&context->events, event);
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    if (cw_is_capturing(context, stream) || cw_is_captured_event(context, event))
        return cw_capture_wait(context, stream, event, flags);
    if (flags) // the only one is for a capture
        return CW_CUDA_INVALID_VALUE;
    cw_host_command command = {.kind = CW_COMMAND_WAIT, .handle = state->mark};
    cw_result result = cw_stream_address(context, stream, &command);
    // Whatever its event, a wait in the legacy stream parts the work of all blocking streams.
    const bool parts =
        !cw_own_stream_number(command.stream) && !cw_queue_is_idle(&context->queue, command.stream);
    if (result || (cw_queue_is_done(&context->queue, state->mark) && !parts))
        return result;
    return cw_queue_call(&context->queue, command);
}

cw_result cw_event_create(cw_context *context, cw_handle *event, unsigned flags)
{
    bool timed = !(flags & EVENT_NO_TIMING);
    if (!event || flags > EVENT_FLAGS || (timed && flags & EVENT_INTERPROCESS))
        return CW_CUDA_INVALID_VALUE;
    cw_extent handle = cw_handle_new(context);
    event_state *state = cw_index_add(&context->events, handle, sizeof *state);
    if (!state)
        return CW_CUDA_NO_MEMORY;
    state->gpu = cw_acting_gpu();
    state->timed = timed;
    *event = handle.start;
    return CW_CUDA_SUCCESS;
}

cw_result cw_event_destroy(cw_context *context, cw_handle event)
{
    event_state *state = cw_index_find(&context->events, event);
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    cw_queue_forget(&context->queue, state->mark);
    cw_capture_forget_event(context, event);
    cw_index_remove(&context->events, state);
    return CW_CUDA_SUCCESS;
}

cw_result cw_event_record(cw_context *context, cw_handle event, cw_handle stream, unsigned flags)
{
    event_state *state = cw_index_find(&context->events, event);
    if (!state)
        return CW_CUDA_INVALID_HANDLE;
    if (cw_is_capturing(context, stream))
        return cw_capture_record(context, stream, event, flags);
    if (flags) // the only one is for a capture
        return CW_CUDA_INVALID_VALUE;
    cw_host_command command = {.kind = CW_COMMAND_MARK};
    cw_result result = cw_stream_address(context, stream, &command);
    if (result)
        return result;
    if (cw_gpu_of_stream(command.stream) != state->gpu)
        return CW_CUDA_INVALID_HANDLE;
    cw_queue_forget(&context->queue, state->mark);
    cw_capture_forget_event(context, event);
    cw_queue_post(&context->queue, command, (cw_attachment){.done_ps = &state->time_ps});
    state->mark = context->queue.last_id;
    return cw_queue_settle(&context->queue);
}

bool cw_event_was_recorded(const cw_context *context, cw_handle event)
{
    const event_state *state = cw_index_find(&context->events, event);
    return state && state->mark;
}

cw_result cw_event_wait(cw_context *context, cw_handle event)
{
    const event_state *state = cw_index_find(&context->events, event);
    cw_result result = state ? cw_capture_check_event(context, event) : CW_CUDA_INVALID_HANDLE;
    return result ? result
                  : cw_pools_after_wait(context, cw_queue_wait(&context->queue, state->mark));
}

cw_result cw_event_query(cw_context *context, cw_handle event)
{
    const event_state *state = cw_index_find(&context->events, event);
    cw_result result = state ? cw_capture_check_event(context, event) : CW_CUDA_INVALID_HANDLE;
    if (!result)
        result = poll_once(&context->queue);
    if (result)
        return result;
    return cw_queue_is_done(&context->queue, state->mark) ? CW_CUDA_SUCCESS : CW_CUDA_NOT_READY;
}

cw_result cw_event_elapsed(cw_context *context, float *milliseconds, cw_handle start, cw_handle end)
{
    const event_state *pair[] = {cw_index_find(&context->events, start),
                                 cw_index_find(&context->events, end)};
    if (!milliseconds)
        return CW_CUDA_INVALID_VALUE;
    if (cw_capture_check_event(context, start) || cw_capture_check_event(context, end))
        return CW_CUDA_CAPTURED_EVENT;
    for (size_t i = 0; i < CW_COUNT_OF(pair); i++)
        if (!pair[i] || !pair[i]->timed || !pair[i]->mark || pair[i]->gpu != pair[0]->gpu)
            return CW_CUDA_INVALID_HANDLE;
    for (size_t i = 0; i < CW_COUNT_OF(pair); i++) {
        if (cw_queue_is_done(&context->queue, pair[i]->mark))
            continue;
        cw_result result = cw_event_query(context, pair[i]->handle.start);
        if (result)
            return result;
    }
    *milliseconds = (float)((double)(int64_t)(pair[1]->time_ps - pair[0]->time_ps) / 1e9);
    return CW_CUDA_SUCCESS;
}

uint32_t cw_event_gpu(const cw_context *context, cw_handle event)
{
    const event_state *state = cw_index_find(&context->events, event);
    return state ? state->gpu : cw_acting_gpu();
}

void cw_streams_clear(cw_context *context)
{
    const uint32_t gpu = cw_acting_gpu();
    CW_FOR_INDEXED (stream_state, stream, &context->streams, CW_EVERYTHING)
        if (cw_gpu_of_stream(stream->number) == gpu)
            cw_stream_destroy(context, stream->handle.start);
    CW_FOR_INDEXED (event_state, event, &context->events, CW_EVERYTHING)
        if (event->gpu == gpu)
            cw_event_destroy(context, event->handle.start);
    CW_FOR_INDEXED (cw_extent, settings, &context->stream_settings,
                    ((cw_extent){cw_legacy_stream_of(gpu), cw_legacy_stream_of(1)}))
        cw_index_remove(&context->stream_settings, settings);
}
