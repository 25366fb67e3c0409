#include "gpu_model/dispatch/streams.h"

#include "gpu_model/array.h"

void cw_streams_release(cw_streams *streams)
{
    for (size_t i = 0; i < streams->count; i++) {
        for (cw_task *task = streams->streams[i].first, *behind; task; task = behind) {
            behind = task->behind;
            free(task);
        }
    }
    free(streams->streams);
}

static cw_stream *stream_of(const cw_streams *streams, uint64_t number)
{
    for (size_t i = 0; i < streams->count; i++)
        if (streams->streams[i].first->command.stream == number)
            return &streams->streams[i];
    return NULL;
}

bool cw_streams_has_work(const cw_streams *streams, uint64_t stream)
{
    return stream_of(streams, stream) != NULL;
}

bool cw_streams_add(cw_streams *streams, cw_task *task)
{
    cw_stream *stream = stream_of(streams, task->command.stream);
    if (stream) {
        stream->last = stream->last->behind = task;
        return true;
    }
    if (!cw_array_make_room(&streams->streams, &streams->capacity, streams->count, sizeof *stream))
        return false;
    streams->streams[streams->count++] = (cw_stream){task, task};
    return true;
}

static bool is_unfinished(const cw_streams *streams, uint64_t id)
{
    for (size_t i = 0; i < streams->count; i++)
        for (const cw_task *task = streams->streams[i].first; task && task->command.id <= id;
             task = task->behind)
            if (task->command.id == id)
                return true;
    return false;
}

static bool is_blocking(const cw_host_command *command)
{
    return !(command->flags & CW_COMMAND_NON_BLOCKING);
}

cw_task *cw_streams_next(const cw_streams *streams)
{
    // Ids rise, so they tell which command came first.
    uint64_t oldest_default = UINT64_MAX, oldest_blocking = UINT64_MAX;
    for (size_t i = 0; i < streams->count; i++) {
        const cw_host_command *command = &streams->streams[i].first->command;
        if (command->stream == 0)
            oldest_default = command->id;
        else if (is_blocking(command))
            oldest_blocking = cw_min(oldest_blocking, command->id);
    }
    cw_task *next = NULL;
    for (size_t i = 0; i < streams->count; i++) {
        cw_task *task = streams->streams[i].first;
        const cw_host_command *command = &task->command;
        if (task->started || (next && next->command.id < command->id))
            continue;
        bool waits = command->stream == 0 ? oldest_blocking < command->id
                                          : is_blocking(command) && oldest_default < command->id;
        if (!waits &&
            !(command->kind == CW_COMMAND_WAIT && is_unfinished(streams, command->handle)))
            next = task;
    }
    return next;
}

void cw_streams_remove(cw_streams *streams, const cw_task *task)
{
    cw_stream *stream = stream_of(streams, task->command.stream);
    stream->first = task->behind;
    if (!stream->first)
        *stream = streams->streams[--streams->count];
}
