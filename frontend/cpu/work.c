#include "frontend/cpu/work.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct kernel_name {
    cw_extent handle;
    char text[];
} kernel_name;

void cw_guest_work_release(cw_guest_work *work)
{
    cw_index_clear(&work->jobs, free);
    cw_index_clear(&work->kernel_names, free);
}

bool cw_guest_work_add(cw_guest_work *work, const cw_host_command *command,
                       const cw_guest_rows *rows, cw_error *error)
{
    if (command->id != work->last_id + 1)
        return cw_fail(error, "the guest sent command %" PRIu64 " where %" PRIu64 " was due",
                       command->id, work->last_id + 1);
    const char *name =
        command->kind == CW_COMMAND_FIND_KERNEL && command->name ? command->name : "";
    const size_t name_bytes = strlen(name) + 1;
    const cw_extent id = {command->id, 1};
    cw_guest_job *job = cw_index_add(&work->jobs, id, sizeof *job + name_bytes);
    if (!job)
        return cw_fail(error, "out of memory");
    *job = (cw_guest_job){id,
                          command->kind,
                          command->gpu,
                          command->stream,
                          command->handle,
                          command->address,
                          command->bytes,
                          *rows};
    memcpy(job->name, name, name_bytes);
    work->last_id++;
    work->page_users += cw_uses_pages(job->kind);
    work->page_users_on[job->gpu % CW_MAX_GPUS] += cw_uses_pages(job->kind);
    return true;
}

// Without memory for it, messages go without the name.
static void keep_name(cw_guest_work *work, uint64_t handle, const char *text)
{
    const size_t bytes = strlen(text) + 1;
    kernel_name *name = cw_index_find(&work->kernel_names, handle);
    if (name)
        cw_index_remove(&work->kernel_names, name);
    name = cw_index_add(&work->kernel_names, (cw_extent){handle, 1}, sizeof *name + bytes);
    if (name)
        memcpy(name->text, text, bytes);
}

void cw_guest_work_note(cw_guest_work *work, const cw_host_notice *notice)
{
    cw_guest_job *job = cw_index_find(&work->jobs, notice->id);
    if (!job || (notice->kind != CW_NOTICE_ANSWER && notice->kind != CW_NOTICE_DONE))
        return;
    if (notice->kind == CW_NOTICE_ANSWER && notice->status == CW_OK) {
        if (cw_is_stream_command(job->kind))
            return;
        if (job->kind == CW_COMMAND_FIND_KERNEL)
            keep_name(work, notice->value * CW_MAX_GPUS + job->gpu, job->name);
    }
    work->page_users -= cw_uses_pages(job->kind);
    work->page_users_on[job->gpu % CW_MAX_GPUS] -= cw_uses_pages(job->kind);
    cw_index_remove(&work->jobs, job);
}

static const char *words_for(uint32_t kind)
{
    switch (kind) {
    case CW_COMMAND_COPY_TO_DEVICE:
    case CW_COMMAND_COPY_TO_HOST:
    case CW_COMMAND_COPY_ON_DEVICE: return "a copy";
    case CW_COMMAND_FILL: return "a fill";
    case CW_COMMAND_MIGRATE: return "a prefetch";
    case CW_COMMAND_MARK:
    case CW_COMMAND_WAIT: return "an event";
    case CW_COMMAND_HOLD: return "a host function or a wait for a value in host memory";
    case CW_COMMAND_WAIT_VALUE: return "a wait for a value in device memory";
    default: return "a call";
    }
}

void cw_guest_work_describe(const cw_guest_work *work, cw_error *message)
{
    const cw_guest_job *oldest = cw_index_first(&work->jobs, CW_EVERYTHING);
    if (!oldest) {
        cw_fail_more(message, "a notice, with no command unfinished");
        return;
    }
    const kernel_name *name =
        cw_index_find(&work->kernel_names, oldest->handle * CW_MAX_GPUS + oldest->gpu);
    if (oldest->kind == CW_COMMAND_LAUNCH)
        cw_fail_more(message, "kernel %s", name ? name->text : "?");
    else
        cw_fail_more(message, "%s", words_for(oldest->kind));
    if (cw_is_stream_command(oldest->kind))
        cw_fail_more(message, " in stream %" PRIu64, oldest->stream);
    if (oldest->gpu)
        cw_fail_more(message, " of GPU %" PRIu32, oldest->gpu);
}
