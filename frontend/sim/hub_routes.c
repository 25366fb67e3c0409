// Sorts the messages at the hub. A stream's wait for a command on another GPU becomes a HOLD, which
// the hub itself releases.
#include "frontend/sim/hub.h"

#include "gpu_model/array.h"

#include <inttypes.h>

typedef struct open_command {
    cw_extent id;
    uint32_t kind, gpu;
    uint32_t answers_due;
    cw_extent span; // of a MIGRATE
    uint64_t value;
    uint64_t *waiters; // the ids of the WAITs for it on other GPUs
    size_t waiter_count, waiter_capacity;
    bool is_hold;        // it is such a WAIT
    bool waits, is_held; // its command has not finished; its stream has got to it
    cw_status refusal;   // of a GPU that has answered before the last
} open_command;

typedef struct question {
    cw_event link;
    uint32_t gpu;
    uint64_t number, own_number; // as the host knows it, and the GPU
} question;

static void destroy(void *command)
{
    free(((open_command *)command)->waiters);
    free(command);
}

void cw_hub_forget_routes(cw_hub *hub)
{
    cw_index_clear(&hub->open_commands, destroy);
    cw_index_clear(&hub->managed, free);
    while (hub->questions.first)
        free(cw_list_take(&hub->questions));
    free(hub->records);
}

static bool tell_all(cw_hub *hub, const cw_host_command *command, cw_error *error)
{
    for (uint32_t gpu = 0; gpu < hub->count; gpu++)
        if (!cw_hub_tell_gpu(hub, gpu, *command, error))
            return false;
    return cw_hub_follow_mapping(hub, command, error);
}

static bool route_reply(cw_hub *hub, cw_host_command reply, cw_error *error)
{
    if (reply.kind == CW_COMMAND_RECLAIM)
        return tell_all(hub, &reply, error);
    const open_command *about = cw_index_find(&hub->open_commands, reply.id);
    if (reply.kind != CW_COMMAND_RESULTS && about && !about->is_hold)
        return cw_hub_tell_gpu(hub, about->gpu, reply, error);
    const question *oldest = (const question *)hub->questions.first;
    if (reply.kind != CW_COMMAND_RESULTS || !oldest || oldest->number != reply.id)
        return cw_fail(error, "the host sent reply %" PRIu64 ", which no GPU expects now",
                       reply.id);
    const uint32_t gpu = oldest->gpu;
    reply.id = oldest->own_number;
    free(cw_list_take(&hub->questions));
    return cw_hub_tell_gpu(hub, gpu, reply, error);
}

// Makes a WAIT a HOLD if its command is unfinished on another GPU.
static bool follow_wait(cw_hub *hub, open_command *opened, cw_host_command *wait, cw_error *error)
{
    open_command *awaited = cw_index_find(&hub->open_commands, wait->handle);
    if (!awaited || awaited->gpu == opened->gpu)
        return true;
    if (!cw_array_make_room(&awaited->waiters, &awaited->waiter_capacity, awaited->waiter_count,
                            sizeof wait->id))
        return cw_fail(error, "out of memory");
    awaited->waiters[awaited->waiter_count++] = wait->id;
    opened->is_hold = opened->waits = true;
    wait->kind = CW_COMMAND_HOLD;
    return true;
}

bool cw_hub_route_command(cw_hub *hub, const cw_host_command *command, cw_error *error)
{
    if (cw_is_reply(command->kind))
        return route_reply(hub, *command, error);
    open_command *opened =
        cw_index_add(&hub->open_commands, (cw_extent){command->id, 1}, sizeof *opened);
    if (!opened)
        return cw_fail(error, "out of memory, or the host has used id %" PRIu64 " twice",
                       command->id);
    const bool is_for_all =
        cw_is_about_mappings(command->kind) && !cw_is_device_address(command->address);
    *opened = (open_command){.id = opened->id,
                             .kind = command->kind,
                             .gpu = command->gpu,
                             .answers_due = is_for_all ? hub->count : 1,
                             .span = {command->address, command->bytes},
                             .value = command->value};
    if (is_for_all)
        return tell_all(hub, command, error);
    cw_host_command sent = *command;
    return (sent.kind != CW_COMMAND_WAIT || follow_wait(hub, opened, &sent, error)) &&
           cw_hub_tell_gpu(hub, sent.gpu, sent, error);
}

static bool tell_host(cw_hub *hub, cw_host_notice notice, cw_error *error)
{
    notice.time_ps = hub->now_ps + hub->host_side_ps;
    return cw_notices_add(&hub->notices, &notice) || cw_fail(error, "out of memory");
}

static bool release_if_due(cw_hub *hub, const open_command *hold, cw_error *error)
{
    return hold->waits || !hold->is_held ||
           cw_hub_tell_gpu(hub, hold->gpu,
                           (cw_host_command){.kind = CW_COMMAND_RELEASE, .id = hold->id.start},
                           error);
}

static bool finish(cw_hub *hub, open_command *done, cw_error *error)
{
    bool sound =
        done->kind != CW_COMMAND_MIGRATE ||
        cw_hub_recall_pages(hub, done->gpu, done->span, done->value == CW_MIGRATE_REFRESH, error);
    for (size_t i = 0; sound && i < done->waiter_count; i++) {
        open_command *hold = cw_index_find(&hub->open_commands, done->waiters[i]);
        if (hold) { // a fault may have ended it
            hold->waits = false;
            sound = release_if_due(hub, hold, error);
        }
    }
    free(done->waiters);
    cw_index_remove(&hub->open_commands, done);
    return sound;
}

static bool route_answer(cw_hub *hub, open_command *about, cw_host_notice answer, cw_error *error)
{
    if (answer.status == CW_OK)
        answer.status = about->refusal;
    about->refusal = (cw_status)answer.status;
    if (--about->answers_due)
        return true;
    if (about->kind == CW_COMMAND_DESCRIBE)
        answer.value = hub->count;
    const bool runs = answer.status == CW_OK && cw_is_stream_command(about->kind);
    return tell_host(hub, answer, error) && (runs || finish(hub, about, error));
}

static bool route_accesses(cw_hub *hub, uint32_t gpu, cw_host_notice notice, cw_error *error)
{
    if (!cw_hub_follow_accesses(hub, gpu, &notice, error))
        return false;
    const uint64_t own_number = notice.value;
    notice.value = ++hub->access_count;
    if (notice.bytes) {
        question *asked = malloc(sizeof *asked);
        if (!asked)
            return cw_fail(error, "out of memory");
        *asked = (question){.gpu = gpu, .number = notice.value, .own_number = own_number};
        cw_list_append(&hub->questions, &asked->link);
    }
    return tell_host(hub, notice, error);
}

// A notice can be trusted: it is from this process's own GPU, or the link's ledger has checked it.
bool cw_hub_route_notice(cw_hub *hub, uint32_t gpu, cw_host_notice notice, cw_error *error)
{
    if (notice.kind == CW_NOTICE_NVLINK)
        return cw_hub_tell_gpu(hub, (uint32_t)notice.value,
                               (cw_host_command){.kind = CW_COMMAND_NVLINK,
                                                 .value = gpu,
                                                 .data = notice.data,
                                                 .data_bytes = notice.data_bytes},
                               error);
    notice.gpu = gpu;
    cw_error named;
    if (notice.status >= CW_ILLEGAL_ADDRESS && notice.text) {
        cw_fail(&named, "GPU %u: %s", gpu, notice.text);
        notice.text = named.text;
    }
    if (notice.kind == CW_NOTICE_ACCESS)
        return route_accesses(hub, gpu, notice, error);
    open_command *about = cw_index_find(&hub->open_commands, notice.id);
    if (notice.kind == CW_NOTICE_ANSWER)
        return route_answer(hub, about, notice, error);
    if (notice.kind == CW_NOTICE_HELD && about->is_hold) {
        about->is_held = true;
        return release_if_due(hub, about, error);
    }
    return tell_host(hub, notice, error) &&
           (notice.kind != CW_NOTICE_DONE || finish(hub, about, error));
}
