#include "gpu_model/dispatch/holds.h"

#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>
#include <string.h>

// About the time of one read from L2.
enum { POLL_CYCLES = 256 };

bool cw_holds_check_wait(const cw_host_command *command, cw_error *error)
{
    if ((command->bytes != 4 && command->bytes != 8) || command->address % command->bytes)
        return cw_fail(error, "a stream can wait only for an aligned word of 4 or 8 bytes");
    return command->handle < CW_COMPARISON_COUNT ||
           cw_fail(error, "a stream cannot wait for comparison %" PRIu64, command->handle);
}

static bool is_right(cw_dispatcher *dispatcher, const cw_host_command *command)
{
    uint64_t word = 0;
    cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    memcpy(&word, dispatcher->heap.store.base + (command->address - dispatcher->heap.base),
           command->bytes);
    return cw_word_satisfies(word, command->bytes, (cw_comparison)command->handle, command->value);
}

static void watch(cw_dispatcher *dispatcher, cw_task *task)
{
    if (dispatcher->sticky != CW_OK || is_right(dispatcher, &task->command))
        cw_dispatcher_finish(dispatcher, task, dispatcher->sticky);
    else
        cw_list_append(&dispatcher->holds.watching, &task->event);
}

void cw_holds_start(cw_dispatcher *dispatcher, cw_task *task)
{
    if (task->command.kind == CW_COMMAND_WAIT_VALUE) {
        watch(dispatcher, task);
        return;
    }
    task->awaits_release = true;
    cw_dispatcher_notify(dispatcher,
                         (cw_host_notice){.kind = CW_NOTICE_HELD, .id = task->command.id});
}

// A task that has started is the first of its stream.
static cw_task *first_with_id(const cw_streams *streams, uint64_t id)
{
    for (size_t i = 0; i < streams->count; i++)
        if (streams->streams[i].first->command.id == id)
            return streams->streams[i].first;
    return NULL;
}

bool cw_holds_expect_release(cw_dispatcher *dispatcher, uint64_t id, cw_error *error)
{
    cw_task *task = first_with_id(&dispatcher->streams, id);
    if (!task || !task->awaits_release)
        return cw_fail(error, "the host released command %" PRIu64 ", which holds no stream", id);
    task->awaits_release = false;
    return true;
}

void cw_holds_release(cw_dispatcher *dispatcher, uint64_t id)
{
    cw_dispatcher_finish(dispatcher, first_with_id(&dispatcher->streams, id), dispatcher->sticky);
}

void cw_holds_review(cw_dispatcher *dispatcher)
{
    cw_list watching = dispatcher->holds.watching;
    dispatcher->holds.watching = (cw_list){0};
    for (cw_task *task; (task = cw_list_take(&watching));)
        watch(dispatcher, task);
}

cw_time cw_holds_poll(cw_dispatcher *dispatcher)
{
    cw_holds *holds = &dispatcher->holds;
    if (holds->poll_cycle && holds->poll_cycle <= dispatcher->now) {
        holds->poll_cycle = 0;
        cw_holds_review(dispatcher);
    }
    if (!holds->poll_cycle && holds->watching.first && dispatcher->kernels.running)
        holds->poll_cycle = dispatcher->now + POLL_CYCLES;
    return holds->poll_cycle ? holds->poll_cycle : CW_NEVER;
}
