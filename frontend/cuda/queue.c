#include "frontend/cuda/queue.h"

#include "frontend/base/say.h"
#include "frontend/cuda/background.h"
#include "frontend/cuda/queue_sharing.h"
#include "frontend/cuda/queue_state.h"

#include <stdlib.h>
#include <string.h>

// A status with no row is one that no real GPU reports, and it ends the simulation.
static const cw_result status_results[CW_STATUS_COUNT] = {
    [CW_INVALID_VALUE] = CW_CUDA_INVALID_VALUE,
    [CW_NO_MEMORY] = CW_CUDA_NO_MEMORY,
    [CW_NOT_FOUND] = CW_CUDA_NOT_FOUND,
    [CW_BAD_SHAPE] = CW_CUDA_INVALID_CONFIGURATION,
    [CW_NO_RESOURCES] = CW_CUDA_NO_RESOURCES,
    [CW_ILLEGAL_ADDRESS] = CW_CUDA_ILLEGAL_ADDRESS,
    [CW_MISALIGNED] = CW_CUDA_MISALIGNED,
    [CW_TRAP] = CW_CUDA_LAUNCH_FAILURE,
    [CW_ASSERT] = CW_CUDA_ASSERT,
};

cw_result cw_queue_stop(cw_queue *queue, cw_ending ending, const cw_error *failure)
{
    cw_console_flush(&queue->console);
    if (!queue->stopped) {
        queue->stopped = true;
        queue->ending = ending;
        queue->failure = *failure;
    }
    return CW_CUDA_UNKNOWN;
}

void cw_queue_tell(cw_queue *queue, const char *text)
{
    if (strncmp(text, queue->told.text, sizeof queue->told.text - 1) == 0)
        return;
    cw_fail(&queue->told, "%s", text);
    cw_say("%s", text);
}

static void drop(cw_attachment attachment)
{
    cw_staging_drop(attachment.staging);
    free(attachment.hold);
}

// `change` is 1 or -1.
static void count_kind(cw_queue *queue, uint32_t kind, int change)
{
    if (kind == CW_COMMAND_COPY_TO_HOST)
        queue->copies_to_host += (size_t)change;
    else if (kind == CW_COMMAND_HOLD)
        queue->holds += (size_t)change;
    else if (kind == CW_COMMAND_WAIT_VALUE)
        queue->value_waits += (size_t)change;
    else if (cw_uses_pages(kind))
        queue->page_users += (size_t)change;
}

static void finish(cw_queue *queue, cw_pending *pending)
{
    drop(pending->attachment);
    pending->unfinished = false;
    count_kind(queue, pending->kind, -1);
    while (queue->retired_id < queue->last_id && !cw_queue_find(queue, queue->retired_id + 1))
        queue->retired_id++;
}

void cw_queue_release(cw_queue *queue)
{
    while (queue->retired_id < queue->last_id)
        finish(queue, cw_queue_find(queue, queue->retired_id + 1));
    cw_console_flush(&queue->console);
    free(queue->ring);
    queue->ring = NULL;
    queue->held = NULL;
    queue->capacity = 0;
}

static void make_room(cw_queue *queue)
{
    if (queue->last_id - queue->retired_id < queue->capacity)
        return;
    size_t capacity = cw_max(2 * queue->capacity, 64);
    cw_pending *ring = calloc(capacity, sizeof *ring);
    if (!ring) {
        cw_queue_stop(queue, CW_ENDED_FAILED, &(cw_error){"no memory for more queued work"});
        return;
    }
    for (size_t i = 1; i <= queue->capacity; i++) {
        uint64_t id = queue->retired_id + i;
        ring[id % capacity] = queue->ring[id % queue->capacity];
    }
    free(queue->ring);
    queue->ring = ring;
    queue->capacity = capacity;
}

void cw_queue_send(cw_queue *queue, cw_host_command command)
{
    cw_error error;
    command.flags |= queue->flags;
    if (!cw_device_send(queue->device, &command, &error))
        cw_queue_stop(queue, CW_ENDED_PEER_FAILED, &error);
}

static void post(cw_queue *queue, cw_host_command command, cw_attachment attachment)
{
    cw_queue_prepare_for(queue, &command);
    make_room(queue);
    if (queue->stopped) {
        drop(attachment);
        return;
    }
    if (command.kind == CW_COMMAND_LAUNCH || command.kind == CW_COMMAND_LOAD_MODULE)
        cw_console_flush(&queue->console);
    command.id = ++queue->last_id;
    // The GPU sees offsets into the copy's buffer, so no host pointer can sway a result.
    command.host_address = 0;
    queue->ring[command.id % queue->capacity] =
        (cw_pending){true, command.kind, command.flags, command.stream, attachment};
    queue->unanswered++;
    count_kind(queue, command.kind, 1);
    cw_device_locate_copy(queue->device, attachment.host, &attachment.layout);
    command.gpu = cw_gpu_of_stream(command.stream);
    command.stream = cw_own_stream_number(command.stream);
    cw_queue_send(queue, command);
}

void cw_queue_post_to(cw_queue *queue, uint32_t gpu, cw_host_command command)
{
    command.stream = cw_legacy_stream_of(gpu);
    post(queue, command, (cw_attachment){0});
}

void cw_queue_post(cw_queue *queue, cw_host_command command, cw_attachment attachment)
{
    if (cw_is_stream_command(command.kind))
        post(queue, command, attachment);
    else
        cw_queue_post_to(
            queue, command.kind == CW_COMMAND_FREE ? cw_gpu_at(command.address) : cw_acting_gpu(),
            command);
}

static void note_fault(cw_queue *queue, const cw_pending *pending, cw_result fault)
{
    queue->fault = fault;
    queue->faulted_gpus |= 1U << cw_gpu_of_stream(pending->stream);
}

static cw_result take_status(cw_queue *queue, const cw_pending *pending,
                             const cw_host_notice *notice)
{
    if (notice->status == CW_OK)
        return CW_CUDA_SUCCESS;
    cw_result result = status_results[notice->status];
    if (notice->status == CW_BAD_PTX && pending->flags & CW_COMMAND_TENTATIVE)
        result = CW_CUDA_INVALID_PTX;
    if (!result) {
        cw_error error;
        cw_fail(&error, "%s", notice->text ? notice->text : cw_status_name(notice->status));
        return cw_queue_stop(queue, CW_ENDED_FAILED, &error);
    }
    bool sticky = cw_status_is_fault(notice->status);
    if (sticky) // what the kernel printed comes before the news of its end
        cw_console_flush(&queue->console);
    if (notice->text && (sticky || !queue->refusal))
        cw_queue_tell(queue, notice->text);
    if (sticky)
        note_fault(queue, pending, result);
    return result;
}

static void take_answer(cw_queue *queue, cw_pending *pending, const cw_host_notice *notice)
{
    cw_result result = take_status(queue, pending, notice);
    if (!queue->refusal)
        queue->refusal = result;
    queue->answer = *notice;
    queue->unanswered--;
    if (result || !cw_is_stream_command(pending->kind))
        finish(queue, pending);
}

static unsigned patience_ms(const cw_queue *queue)
{
    return queue->flags & CW_COMMAND_WALL_CLOCK ? CW_BRIEF_QUIET_MS : CW_QUIET_MS;
}

static void begin_hold(cw_queue *queue, cw_hold *hold, cw_result status)
{
    cw_console_flush(&queue->console);
    if (!queue->exiting && !cw_hold_begin(hold, status))
        cw_queue_stop(queue, CW_ENDED_FAILED, &(cw_error){"cannot start a host function"});
}

static void take_held(cw_queue *queue, cw_hold *hold, uint64_t id)
{
    cw_hold **end = &queue->held;
    while (*end)
        end = &(*end)->next;
    *end = hold;
    hold->id = id;
    begin_hold(queue, hold, CW_CUDA_SUCCESS);
}

static void release_holds(cw_queue *queue)
{
    for (cw_hold **link = &queue->held; *link;) {
        cw_hold *hold = *link;
        const bool over = queue->exiting || cw_hold_is_over(hold, patience_ms(queue));
        if (hold->overdue || (over && queue->paused))
            queue->flags |= CW_COMMAND_WALL_CLOCK;
        if (over) {
            *link = hold->next;
            if (hold->transfer.bytes && !queue->exiting)
                cw_host_transfer_perform(&hold->transfer, &queue->sharing);
            queue->released++;
            queue->sharing.host_ran = true;
            cw_queue_reclaim(queue);
            cw_queue_send(queue, (cw_host_command){.kind = CW_COMMAND_RELEASE, .id = hold->id});
        } else {
            link = &hold->next;
        }
    }
}

static void take_done(cw_queue *queue, cw_pending *pending, const cw_host_notice *notice)
{
    cw_result result = take_status(queue, pending, notice);
    if (result) // its call has returned, so only a later one can report this
        note_fault(queue, pending, result);
    if (pending->attachment.done_ps)
        *pending->attachment.done_ps = notice->value;
    cw_hold *hold = pending->attachment.hold;
    if (hold && !hold->id && !queue->stopped) { // a fault has cut its stream short
        begin_hold(queue, hold, result);
        (void)cw_callback_await(hold->ticket, patience_ms(queue));
    }
    finish(queue, pending);
}

static void serve_read(cw_queue *queue, const cw_pending *pending, const cw_host_notice *notice)
{
    const cw_attachment *memory = &pending->attachment;
    uint8_t *packed = NULL;
    if (memory->layout.row_bytes && notice->bytes) {
        packed = malloc(notice->bytes);
        if (!packed) {
            cw_queue_stop(queue, CW_ENDED_FAILED, &(cw_error){"no memory to pack a copy's rows"});
            return;
        }
        cw_layout_gather(packed, memory->host, &memory->layout, notice->address, notice->bytes);
    }
    cw_queue_send(queue, (cw_host_command){.kind = CW_COMMAND_DATA,
                                           .id = notice->id,
                                           .host_address = notice->address,
                                           .data = packed ? packed : memory->host + notice->address,
                                           .data_bytes = notice->bytes});
    free(packed);
}

static void serve_write(cw_queue *queue, const cw_pending *pending, const cw_host_notice *notice)
{
    const cw_layout *layout = &pending->attachment.layout;
    const uint64_t first = cw_layout_run_at(layout, notice->address, UINT64_MAX).offset;
    const uint64_t end = cw_layout_span(layout, notice->address + notice->data_bytes);
    cw_sharing_overwritten(&queue->sharing,
                           (cw_extent){(uintptr_t)pending->attachment.host + first, end - first});
    cw_layout_scatter(pending->attachment.host, &pending->attachment.layout, notice->data,
                      notice->address, notice->data_bytes);
}

static void take_notice(cw_queue *queue, const cw_host_notice *notice)
{
    cw_pending *pending = &queue->ring[notice->id % queue->capacity];
    queue->paused = false;
    if (notice->kind != CW_NOTICE_TEXT && cw_device_log_due(queue->device)) {
        cw_console_flush(&queue->console); // what a kernel printed comes before its statistics
        cw_device_log(queue->device);
    }
    switch (notice->kind) {
    case CW_NOTICE_ANSWER: take_answer(queue, pending, notice); break;
    case CW_NOTICE_DONE: take_done(queue, pending, notice); break;
    case CW_NOTICE_READ: serve_read(queue, pending, notice); break;
    case CW_NOTICE_WRITE: serve_write(queue, pending, notice); break;
    case CW_NOTICE_TEXT: cw_console_take(&queue->console, notice); break;
    case CW_NOTICE_ACCESS: cw_queue_serve_accesses(queue, notice); break;
    case CW_NOTICE_HELD: take_held(queue, pending->attachment.hold, notice->id); break;
    default: break;
    }
}

void cw_queue_advance(cw_queue *queue)
{
    cw_host_notice notice;
    cw_error error;
    release_holds(queue);
    if (queue->stopped)
        return;
    if (cw_device_receive(queue->device, &notice, &error))
        take_notice(queue, &notice);
    else
        cw_queue_stop(queue, CW_ENDED_PEER_FAILED, &error);
}

bool cw_queue_step(cw_queue *queue)
{
    cw_host_notice notice;
    cw_error error;
    release_holds(queue);
    cw_queue_reclaim(queue);
    if (queue->stopped)
        return false;
    const bool briefly = queue->held || queue->value_waits || queue->has_threads ||
                         (queue->page_users && !LIST_EMPTY(&queue->sharing.lenders));
    const cw_device_news news =
        cw_device_await(queue->device, queue->callers, briefly, &notice, &error);
    if (news == CW_DEVICE_NOTICE)
        take_notice(queue, &notice);
    else if (news == CW_DEVICE_FAILED)
        cw_queue_stop(queue, CW_ENDED_PEER_FAILED, &error);
    else
        queue->paused = true;
    return news != CW_DEVICE_IDLE;
}

cw_result cw_queue_settle(cw_queue *queue)
{
    const cw_pending *last = queue->batching ? cw_queue_find(queue, queue->last_id) : NULL;
    if (last && cw_is_stream_command(last->kind) && !queue->stopped)
        return CW_CUDA_SUCCESS;
    while (queue->unanswered && !queue->stopped)
        cw_queue_advance(queue);
    cw_result refusal = queue->refusal;
    queue->refusal = CW_CUDA_SUCCESS;
    return queue->stopped ? CW_CUDA_UNKNOWN : refusal;
}

cw_result cw_queue_call(cw_queue *queue, cw_host_command command)
{
    cw_queue_post(queue, command, (cw_attachment){0});
    return cw_queue_settle(queue);
}

void cw_queue_begin_batch(cw_queue *queue)
{
    queue->batching = true;
}

cw_result cw_queue_end_batch(cw_queue *queue)
{
    queue->batching = false;
    return cw_queue_settle(queue);
}

void cw_queue_forget(cw_queue *queue, uint64_t id)
{
    cw_pending *pending = cw_queue_find(queue, id);
    if (pending)
        pending->attachment.done_ps = NULL;
}
