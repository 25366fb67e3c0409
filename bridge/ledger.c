#include "bridge/ledger.h"

#include "gpu_model/host_access.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum stage { UNANSWERED, RUNNING, FINISHED } stage;

typedef struct open_command {
    uint64_t id, host_address, bytes;
    uint32_t kind;
    stage stage;
} open_command;

typedef struct channel_account {
    uint64_t requests, responses;
    cw_time latest_ps;
} channel_account;

struct cw_ledger {
    cw_link_end end;
    cw_link_terms terms;
    // At a host: commands in order of id, from which the finished are swept when it is full.
    open_command *commands;
    size_t command_count, command_capacity;
    cw_time latest_notice_ps;
    // At a memory.
    channel_account channels[];
};

cw_ledger *cw_ledger_create(cw_link_end end, const cw_link_terms *terms)
{
    cw_ledger *ledger = calloc(1, sizeof *ledger + terms->channels * sizeof ledger->channels[0]);
    if (ledger) {
        ledger->end = end;
        ledger->terms = *terms;
    }
    return ledger;
}

void cw_ledger_destroy(cw_ledger *ledger)
{
    if (ledger)
        free(ledger->commands);
    free(ledger);
}

static bool make_room(cw_ledger *ledger)
{
    size_t kept = 0;
    for (size_t i = 0; i < ledger->command_count; i++)
        if (ledger->commands[i].stage != FINISHED)
            ledger->commands[kept++] = ledger->commands[i];
    ledger->command_count = kept;

    size_t capacity = 2 * kept + 64;
    open_command *commands = realloc(ledger->commands, capacity * sizeof *commands);
    if (!commands)
        return false;
    ledger->commands = commands;
    ledger->command_capacity = capacity;
    return true;
}

static bool open_account(cw_ledger *ledger, const cw_host_command *command, cw_error *error)
{
    if (cw_is_reply(command->kind))
        return true;
    if (ledger->command_count == ledger->command_capacity && !make_room(ledger))
        return cw_fail(error, "out of memory");
    ledger->commands[ledger->command_count++] =
        (open_command){.id = command->id,
                       .host_address = command->host_address,
                       .bytes = command->bytes,
                       .kind = command->kind};
    return true;
}

bool cw_ledger_sent(cw_ledger *ledger, const cw_message *message, cw_error *error)
{
    if (ledger->end == CW_MEMORY_TO_GPU)
        ledger->channels[message->response.channel].responses++;
    return ledger->end != CW_HOST_TO_GPU || open_account(ledger, &message->command, error);
}

static int compare_ids(const void *id, const void *command)
{
    uint64_t wanted = *(const uint64_t *)id;
    uint64_t found = ((const open_command *)command)->id;
    return (wanted > found) - (wanted < found);
}

// This is what keeps a peer out of the rest of the host's memory.
static bool check_host_access(const open_command *copy, const cw_host_notice *notice,
                              cw_error *error)
{
    bool reads = notice->kind == CW_NOTICE_READ;
    uint64_t bytes = reads ? notice->bytes : notice->data_bytes;
    uint64_t offset = notice->address - copy->host_address;
    if (copy->kind == (reads ? CW_COMMAND_COPY_TO_DEVICE : CW_COMMAND_COPY_TO_HOST) &&
        bytes <= CW_HOST_PIECE_BYTES && offset <= copy->bytes && bytes <= copy->bytes - offset)
        return true;
    return cw_fail(error,
                   "a %s of %" PRIu64 " bytes of host memory at 0x%" PRIx64
                   ", which command %" PRIu64 " does not allow",
                   reads ? "read" : "write", bytes, notice->address, notice->id);
}

// Whether the host has mapped the addresses is for the one who serves them to check.
static bool check_accesses(const cw_host_notice *notice, cw_error *error)
{
    cw_host_accesses rest = {notice->data, notice->data_bytes};
    uint64_t result_bytes = 0;
    for (cw_host_access access; cw_host_accesses_next(&rest, &access);)
        result_bytes += cw_host_result_bytes(&access);
    if (rest.bytes)
        return cw_fail(error, "a malformed access to host memory, at byte %zu of its notice",
                       notice->data_bytes - rest.bytes);
    return (result_bytes == notice->bytes && result_bytes <= CW_MAX_RESULT_BYTES) ||
           cw_fail(error,
                   "accesses to host memory with %" PRIu64 " bytes of results, stated as %" PRIu64
                   "; the limit is 4 MiB",
                   result_bytes, notice->bytes);
}

static bool check_notice(cw_ledger *ledger, const cw_host_notice *notice, cw_error *error)
{
    if (notice->time_ps < ledger->latest_notice_ps)
        return cw_fail(error, "a notice stamped %" PRIu64 " ps after one stamped %" PRIu64 " ps",
                       notice->time_ps, ledger->latest_notice_ps);
    ledger->latest_notice_ps = notice->time_ps;
    if (notice->kind == CW_NOTICE_ACCESS)
        return check_accesses(notice, error);
    if (notice->kind == CW_NOTICE_NVLINK)
        return (notice->value < ledger->terms.gpus && notice->value != ledger->terms.gpu) ||
               cw_fail(error, "messages for GPU %" PRIu64 ", which is no peer of that one",
                       notice->value);

    open_command *command = NULL;
    if (ledger->command_count)
        command = bsearch(&notice->id, ledger->commands, ledger->command_count, sizeof *command,
                          compare_ids);
    bool answers = notice->kind == CW_NOTICE_ANSWER;
    if (!command || command->stage != (answers ? UNANSWERED : RUNNING))
        return cw_fail(error, "a notice about command %" PRIu64 ", which is not %s", notice->id,
                       answers ? "waiting for an answer" : "running");
    if (notice->kind == CW_NOTICE_READ || notice->kind == CW_NOTICE_WRITE)
        return check_host_access(command, notice, error);
    if (notice->kind == CW_NOTICE_TEXT)
        return notice->value == CW_TEXT_OUTPUT || notice->value == CW_TEXT_ERRORS ||
               cw_fail(error, "a text for output stream %" PRIu64, notice->value);
    if (notice->kind == CW_NOTICE_HELD) {
        bool holds = command->kind == CW_COMMAND_HOLD;
        command->kind = CW_COMMAND_MARK; // all that is left of it is its DONE
        return holds || cw_fail(error, "command %" PRIu64 " cannot hold a stream now", notice->id);
    }
    bool runs = answers && notice->status == CW_OK && cw_is_stream_command(command->kind);
    command->stage = runs ? RUNNING : FINISHED;
    return true;
}

static bool check_channel(const cw_ledger *ledger, uint32_t channel, cw_error *error)
{
    return channel < ledger->terms.channels ||
           cw_fail(error, "a message for channel %" PRIu32 " of %" PRIu64, channel,
                   ledger->terms.channels);
}

static bool check_request(cw_ledger *ledger, const cw_memory_request *request, cw_error *error)
{
    if (!check_channel(ledger, request->channel, error))
        return false;
    channel_account *channel = &ledger->channels[request->channel];
    const char *fault = NULL;
    if (request->id != channel->requests)
        fault = "is out of turn";
    else if (request->time_ps < channel->latest_ps)
        fault = "is stamped earlier than the one before";
    else if (request->address >= ledger->terms.channel_bytes)
        fault = "lies beyond the end of the channel";
    else if (channel->requests - channel->responses >= ledger->terms.outstanding)
        fault = "is one more than may be outstanding";
    if (fault)
        return cw_fail(error, "request %" PRIu64 " on channel %" PRIu32 " %s", request->id,
                       request->channel, fault);
    channel->requests++;
    channel->latest_ps = request->time_ps;
    return true;
}

bool cw_ledger_received(cw_ledger *ledger, const cw_message *message, cw_error *error)
{
    if (message->time_ps >= CW_STAMP_LIMIT)
        return cw_fail(error, "a stamp of %" PRIu64 " ps, beyond the end of time",
                       message->time_ps);
    switch (ledger->end) {
    case CW_HOST_TO_GPU: return check_notice(ledger, &message->notice, error);
    case CW_MEMORY_TO_GPU: return check_request(ledger, &message->request, error);
    default: return true;
    }
}
