#include "gpu_model/dispatch/nvlink_copies.h"

#include "gpu_model/dispatch/dispatcher.h"

// In bursts. The first two are enough for DRAM's latency, and the link's, at any shipped bandwidth.
enum {
    MOST_UNSENT = 128,
    MOST_UNACKNOWLEDGED = 1024,
    MOST_LEAVING = 4, // so that kernels' accesses do not wait behind a whole copy
};

typedef struct cw_nvlink_copy {
    cw_event event;
    LIST_ENTRY(cw_nvlink_copy) link;
    cw_task *task;
    uint64_t read_bytes, unacknowledged;
} copy;

void cw_nvlink_copies_release(cw_nvlink_copies *copies)
{
    for (copy *one = LIST_FIRST(&copies->unfinished), *next; one; one = next) {
        next = LIST_NEXT(one, link);
        free(one);
    }
    *copies = (cw_nvlink_copies){.count = copies->count, .bytes = copies->bytes};
}

void cw_nvlink_copies_start(cw_dispatcher *dispatcher, cw_task *task)
{
    cw_nvlink_copies *copies = &dispatcher->nvlink.copies;
    if (!task->command.bytes) {
        cw_dispatcher_finish(dispatcher, task, CW_OK);
        return;
    }
    copy *made = calloc(1, sizeof *made);
    if (!made) {
        dispatcher->out_of_memory = true;
        return;
    }
    made->task = task;
    LIST_INSERT_HEAD(&copies->unfinished, made, link);
    cw_list_append(&copies->queued, &made->event);
    copies->count++;
}

static bool read_burst(cw_dispatcher *dispatcher, copy *job)
{
    cw_nvlink_copies *copies = &dispatcher->nvlink.copies;
    const cw_host_command *command = &job->task->command;
    const uint64_t at = job->read_bytes, end = cw_min(at + CW_NVLINK_BURST_BYTES, command->bytes);
    const cw_layout_run to = cw_layout_run_at(&command->layout, at, end);
    const cw_layout_run from = cw_layout_run_at(&command->source_layout, at, at + to.bytes);
    cw_letter *burst = cw_letter_create(dispatcher, cw_gpu_at(command->address),
                                        (cw_nvlink_message){.address = command->address + to.offset,
                                                            .data_bytes = (uint32_t)from.bytes,
                                                            .kind = CW_NVLINK_COPY});
    if (!burst)
        return false;
    burst->owner = job;
    burst->for_copy = true;
    burst->source = command->source_address - dispatcher->heap.base + from.offset;
    job->read_bytes += from.bytes;
    job->unacknowledged++;
    copies->unsent++;
    copies->unacknowledged++;
    if (job->read_bytes == command->bytes)
        cw_list_take(&copies->queued);
    cw_nvlink_memory_take(dispatcher, burst);
    return true;
}

static void send_bursts(cw_dispatcher *dispatcher)
{
    cw_nvlink_copies *copies = &dispatcher->nvlink.copies;
    while (copies->ready.first && dispatcher->nvlink.wire.leaving_bursts < MOST_LEAVING) {
        cw_letter *burst = cw_list_take(&copies->ready);
        copies->unsent--;
        copies->bytes += burst->head.data_bytes;
        cw_nvlink_wire_send(dispatcher, burst);
    }
}

void cw_nvlink_copies_run(cw_dispatcher *dispatcher)
{
    const cw_nvlink_copies *copies = &dispatcher->nvlink.copies;
    do
        send_bursts(dispatcher);
    while (copies->queued.first && copies->unsent < MOST_UNSENT &&
           copies->unacknowledged < MOST_UNACKNOWLEDGED &&
           read_burst(dispatcher, (copy *)copies->queued.first));
}

void cw_nvlink_copies_take_burst(cw_dispatcher *dispatcher, cw_letter *burst)
{
    cw_list_append(&dispatcher->nvlink.copies.ready, &burst->event);
}

void cw_nvlink_copies_take_reply(cw_dispatcher *dispatcher, const cw_letter *reply)
{
    copy *job = reply->owner;
    dispatcher->nvlink.copies.unacknowledged--;
    if (--job->unacknowledged || job->read_bytes < job->task->command.bytes)
        return;
    cw_dispatcher_finish(dispatcher, job->task, dispatcher->sticky);
    LIST_REMOVE(job, link);
    free(job);
}

void cw_nvlink_copies_abandon(cw_dispatcher *dispatcher)
{
    cw_nvlink_copies *copies = &dispatcher->nvlink.copies;
    for (const copy *job = LIST_FIRST(&copies->unfinished); job; job = LIST_NEXT(job, link))
        cw_dispatcher_finish(dispatcher, job->task, dispatcher->sticky);
    cw_nvlink_copies_release(copies);
}
