#include "frontend/cuda/detours.h"

#include "frontend/cuda/peer_access.h"

// By way of the host, a copy goes in parts, so that one is read while the one before is written.
enum { LEAST_PART_BYTES = 256 << 10, MOST_PARTS = 32 };

static void post_at(cw_queue *queue, const cw_host_command *place, cw_command_kind kind,
                    uint64_t handle)
{
    cw_queue_post(queue,
                  (cw_host_command){.kind = kind,
                                    .flags = place->flags & CW_COMMAND_NON_BLOCKING,
                                    .stream = place->stream,
                                    .handle = handle},
                  (cw_attachment){0});
}

// Holds a place until a command in another is done.
static void follow(cw_queue *queue, const cw_host_command *place, const cw_host_command *other,
                   uint64_t id)
{
    if (place->stream != other->stream)
        post_at(queue, place, CW_COMMAND_WAIT, id);
}

// Holds a place until all that is in another by now is done.
static void follow_place(cw_queue *queue, const cw_host_command *place,
                         const cw_host_command *other)
{
    if (place->stream == other->stream ||
        cw_queue_gpu_is_idle(queue, cw_gpu_of_stream(other->stream)))
        return;
    post_at(queue, other, CW_COMMAND_MARK, 0);
    follow(queue, place, other, queue->last_id);
}

// The command at its place on that GPU. A legacy stream leads to a legacy stream.
static cw_host_command moved(cw_host_command command, uint32_t gpu)
{
    const uint32_t home = cw_gpu_of_stream(command.stream);
    const uint64_t number = cw_own_stream_number(command.stream);
    if (gpu == home)
        return command;
    command.stream =
        cw_legacy_stream_of(gpu) + (number ? number + ((home + 1ULL) << CW_DETOUR_SHIFT) : 0);
    command.flags |= number ? CW_COMMAND_NON_BLOCKING : 0;
    return command;
}

void cw_detour_post(cw_queue *queue, cw_host_command command, uint32_t gpu,
                    cw_attachment attachment)
{
    const cw_host_command away = moved(command, gpu);
    follow_place(queue, &away, &command);
    cw_queue_post(queue, away, attachment);
    follow(queue, &command, &away, queue->last_id);
}

static void post_part(cw_queue *queue, cw_host_command read, cw_host_command write,
                      cw_staging *staging, uint64_t at)
{
    const cw_attachment buffer = {.host = staging->bytes + at, .staging = staging};
    staging->users += 2;
    read.address += at;
    write.address += at;
    write.bytes = read.bytes;
    cw_queue_post(queue, read, buffer);
    follow(queue, &write, &read, queue->last_id);
    cw_queue_post(queue, write, buffer);
}

static bool post_by_host(cw_queue *queue, cw_host_command read, cw_host_command write)
{
    const uint64_t bytes = read.bytes;
    const bool packed = !read.layout.row_bytes && !read.source_layout.row_bytes;
    const uint64_t part_bytes =
        packed ? cw_round_up(cw_divide_up(bytes, MOST_PARTS), LEAST_PART_BYTES) : bytes;
    cw_staging *staging = cw_staging_create(bytes);
    if (!staging)
        return false;
    write.kind = CW_COMMAND_COPY_TO_DEVICE;
    read.kind = CW_COMMAND_COPY_TO_HOST;
    read.address = read.source_address;
    read.layout = read.source_layout;
    for (uint64_t at = 0; at < bytes; at += part_bytes) {
        read.bytes = cw_min(part_bytes, bytes - at);
        post_part(queue, read, write, staging, at);
    }
    cw_staging_drop(staging);
    return true;
}

static bool may_use(const cw_context *context, uint32_t gpu, uint64_t address)
{
    return (context->gpus[cw_gpu_at(address)].accessors |
            cw_memory_users(context, (cw_extent){address, 1})) >>
               gpu &
           1;
}

cw_result cw_detour_post_between(cw_context *context, cw_host_command copy)
{
    cw_queue *queue = &context->queue;
    const uint32_t from = cw_gpu_at(copy.source_address), to = cw_gpu_at(copy.address);
    const bool is_direct =
        may_use(context, from, copy.address) || may_use(context, to, copy.source_address);
    const bool is_legacy = !cw_own_stream_number(copy.stream);
    const cw_host_command at_source = moved(copy, from), at_target = moved(copy, to);
    follow_place(queue, &at_source, &copy);
    if (is_legacy && at_target.stream != copy.stream)
        follow_place(queue, &at_source, &at_target);
    if (is_direct)
        cw_queue_post(queue, at_source, (cw_attachment){0});
    else if (!post_by_host(queue, at_source, at_target))
        return CW_CUDA_NO_MEMORY;
    const uint64_t last = queue->last_id;
    const cw_host_command *ends_at = is_direct ? &at_source : &at_target;
    const cw_host_command *other = is_direct ? &at_target : &at_source;
    if (is_legacy && other->stream != copy.stream)
        follow(queue, other, ends_at, last);
    follow(queue, &copy, ends_at, last);
    return CW_CUDA_SUCCESS;
}
