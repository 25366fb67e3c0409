// What a capture makes of other calls: nodes, edges, or the errors that CUDA documents.
#include "frontend/cuda/graph/nodes.h"
#include "frontend/cuda/graph/parameters.h"
#include "frontend/cuda/graph/sequence.h"
#include "frontend/cuda/memory.h"

#include <stdlib.h>

// The flag that makes a recording or a wait a node of its own, and not an edge.
enum { EXTERNAL_EVENT = 1 };

typedef struct captured_event {
    cw_extent handle;
    uint64_t capture_id;
    cw_frontier frontier;
} captured_event;

static _Thread_local cw_capture_mode thread_mode;

bool cw_is_capturing(cw_context *context, cw_handle stream)
{
    return cw_strand_of(context, stream);
}

cw_result cw_capture_add(cw_context *context, cw_handle stream, cw_request request)
{
    cw_strand *strand = cw_strand_of(context, stream);
    cw_capture *capture = strand->capture;
    if (capture->invalidated)
        return CW_CUDA_CAPTURE_INVALIDATED;
    cw_handle node;
    cw_result result = cw_graph_add_node(context, &node, capture->graph,
                                         cw_frontier_view(&strand->frontier), request);
    if (!result) {
        strand->frontier.count = 0;
        result = cw_frontier_add(&strand->frontier, (cw_dependencies){&node, NULL, 1});
    }
    return cw_capture_note(capture, result);
}

cw_result cw_capture_kernel(cw_context *context, const void *key, cw_launch_shape shape,
                            void *const *arguments, cw_launch_manner manner)
{
    const uint64_t stream = cw_strand_of(context, shape.stream)->stream_number;
    if (!manner.has_urgency)
        manner.urgency = cw_stream_urgency(context, stream);
    if (!manner.has_window)
        manner.window = cw_stream_window(context, stream);
    cw_kernel_work kernel = {key, shape,
                             .attributes = {.access_policy = manner.window,
                                            .cooperative = manner.cooperative,
                                            .priority = -(int)manner.urgency}};
    return cw_capture_add(
        context, shape.stream,
        (cw_request){.work = {CW_NODE_KERNEL, .kernel = kernel}, .arguments = arguments});
}

cw_result cw_capture_allocate(cw_context *context, cw_handle stream, void **pointer, size_t bytes)
{
    uint64_t address = 0;
    cw_request request = {.work = {CW_NODE_ALLOCATE, .memory.bytes = bytes},
                          .address_out = &address};
    cw_result result = bytes ? cw_capture_add(context, stream, request) : CW_CUDA_SUCCESS;
    *pointer = cw_pointer(address);
    return result;
}

cw_result cw_capture_free_memory(cw_context *context, cw_handle stream, const void *pointer)
{
    return pointer ? cw_capture_add(context, stream, cw_request_free((uintptr_t)pointer))
                   : CW_CUDA_SUCCESS;
}

static captured_event *event_of(const cw_context *context, cw_handle event)
{
    return cw_index_find(&context->graph.captured_events, event);
}

// NULL once the capture has ended.
static cw_capture *capture_of(const cw_context *context, const captured_event *event)
{
    cw_capture *capture = context->graph.captures;
    while (capture && capture->id != event->capture_id)
        capture = capture->next;
    return capture;
}

bool cw_is_captured_event(const cw_context *context, cw_handle event)
{
    return event_of(context, event);
}

void cw_capture_forget_event(cw_context *context, cw_handle event)
{
    captured_event *found = event_of(context, event);
    if (found) {
        cw_frontier_release(&found->frontier);
        cw_index_remove(&context->graph.captured_events, found);
    }
}

cw_result cw_capture_record(cw_context *context, cw_handle stream, cw_handle event, unsigned flags)
{
    if (flags > EXTERNAL_EVENT)
        return CW_CUDA_INVALID_VALUE;
    cw_capture_forget_event(context, event);
    if (flags)
        return cw_capture_add(context, stream, cw_request_event(CW_NODE_RECORD, event));
    const cw_strand *strand = cw_strand_of(context, stream);
    if (strand->capture->invalidated)
        return CW_CUDA_CAPTURE_INVALIDATED;
    captured_event *made =
        cw_index_add(&context->graph.captured_events, (cw_extent){event, 1}, sizeof *made);
    if (!made)
        return cw_capture_note(strand->capture, CW_CUDA_NO_MEMORY);
    made->capture_id = strand->capture->id;
    return cw_capture_note(strand->capture,
                           cw_frontier_add(&made->frontier, cw_frontier_view(&strand->frontier)));
}

// Makes a stream follow an event of a capture that is going on.
static cw_result join(cw_context *context, cw_handle stream, cw_capture *capture,
                      const captured_event *event)
{
    cw_strand *strand = cw_strand_of(context, stream);
    cw_dependencies after = cw_frontier_view(&event->frontier);
    if (capture->invalidated)
        return CW_CUDA_CAPTURE_INVALIDATED;
    if (stream <= CW_STREAM_LEGACY)
        return CW_CUDA_CAPTURE_IMPLICIT;
    if (!strand)
        return cw_strand_add(context, capture, stream, after);
    if (strand->capture != capture)
        return cw_capture_note(strand->capture, CW_CUDA_CAPTURE_MERGE);
    return cw_frontier_add(&strand->frontier, after);
}

cw_result cw_capture_wait(cw_context *context, cw_handle stream, cw_handle event, unsigned flags)
{
    const cw_strand *strand = cw_strand_of(context, stream);
    if (flags > EXTERNAL_EVENT || (flags && !strand))
        return CW_CUDA_INVALID_VALUE;
    if (flags)
        return cw_capture_add(context, stream, cw_request_event(CW_NODE_WAIT, event));
    const captured_event *captured = event_of(context, event);
    cw_capture *capture = captured ? capture_of(context, captured) : NULL;
    if (capture)
        return cw_capture_note(capture, join(context, stream, capture, captured));
    if (!strand)
        return CW_CUDA_CAPTURED_EVENT;
    if (strand->capture->invalidated)
        return CW_CUDA_CAPTURE_INVALIDATED;
    if (!captured && !cw_event_was_recorded(context, event))
        return CW_CUDA_SUCCESS;
    return cw_capture_note(strand->capture, CW_CUDA_CAPTURE_ISOLATION);
}

cw_result cw_capture_check_event(cw_context *context, cw_handle event)
{
    const captured_event *captured = event_of(context, event);
    if (!captured)
        return CW_CUDA_SUCCESS;
    cw_capture *capture = capture_of(context, captured);
    return capture ? cw_capture_note(capture, CW_CUDA_CAPTURED_EVENT) : CW_CUDA_CAPTURED_EVENT;
}

// Refuses a call, and invalidates, for each capture that `forbids` it.
static cw_result refuse_where(cw_context *context, bool (*forbids)(const cw_capture *),
                              cw_result refusal)
{
    cw_result result = CW_CUDA_SUCCESS;
    for (cw_capture *capture = context->graph.captures; capture; capture = capture->next)
        if (forbids(capture))
            result = cw_capture_note(capture, refusal);
    return result;
}

cw_result cw_capture_check_stream(cw_context *context, uint64_t stream_number)
{
    if (!cw_own_stream_number(stream_number))
        return refuse_where(context, cw_capture_blocks_legacy, CW_CUDA_CAPTURE_IMPLICIT);
    const cw_strand *strand = cw_strand_numbered(context, stream_number);
    if (!strand)
        return CW_CUDA_SUCCESS;
    return strand->capture->invalidated
               ? CW_CUDA_CAPTURE_INVALIDATED
               : cw_capture_note(strand->capture, CW_CUDA_CAPTURE_UNSUPPORTED);
}

static bool always(__attribute__((unused)) const cw_capture *capture)
{
    return true;
}

cw_result cw_capture_check_device(cw_context *context)
{
    return refuse_where(context, always, CW_CUDA_CAPTURE_UNSUPPORTED);
}

static bool forbids_unsafe_calls(const cw_capture *capture)
{
    if (thread_mode == CW_CAPTURE_RELAXED || capture->mode == CW_CAPTURE_RELAXED)
        return false;
    return pthread_equal(capture->thread, pthread_self()) ||
           (thread_mode == CW_CAPTURE_GLOBAL && capture->mode == CW_CAPTURE_GLOBAL);
}

cw_result cw_capture_check_unsafe(cw_context *context)
{
    return refuse_where(context, forbids_unsafe_calls, CW_CUDA_CAPTURE_UNSUPPORTED);
}

cw_result cw_capture_exchange_mode(cw_capture_mode *mode)
{
    if (!mode || (unsigned)*mode > CW_CAPTURE_RELAXED)
        return CW_CUDA_INVALID_VALUE;
    cw_capture_mode before = thread_mode;
    thread_mode = *mode;
    *mode = before;
    return CW_CUDA_SUCCESS;
}

static void release_event(void *event)
{
    cw_frontier_release(&((captured_event *)event)->frontier);
    free(event);
}

void cw_captures_clear(cw_context *context)
{
    while (context->graph.captures)
        cw_capture_free(context, context->graph.captures);
    cw_index_clear(&context->graph.captured_events, release_event);
}
