#include "frontend/sim/memories.h"

#include "bridge/wall_clock.h"
#include "frontend/sim/links.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// Turns of greeting that a memory gets once another has failed, so that it can be told.
enum { LAST_GREETINGS = 4 };

typedef struct memory {
    cw_link *link;
    uint32_t first_channel, channels;
    cw_time promised_ps; // where the GPU was when it last told this memory
    uint64_t promised_ms;
} memory;

struct cw_memories {
    const cw_options *options;
    cw_gpu *gpu;
    size_t count;
    memory each[];
};

static uint32_t first_channel_of(const cw_options *options, size_t index)
{
    return (uint32_t)cw_divide_up(index * options->config.dram_channels, options->memory_count);
}

static memory *memory_of(cw_memories *memories, uint32_t channel)
{
    if (memories->count == 1)
        return memories->each;
    return &memories->each[channel * memories->count / memories->options->config.dram_channels];
}

static bool open_memory(cw_memories *memories, const atomic_int *interrupt, cw_error *error)
{
    const cw_options *options = memories->options;
    const size_t index = memories->count++;
    memory *one = &memories->each[index];
    one->first_channel = first_channel_of(options, index);
    one->channels = first_channel_of(options, index + 1) - one->first_channel;
    cw_link_setup setup = cw_link_setup_for(CW_GPU_TO_MEMORY, options, interrupt);
    setup.endpoint = options->memory_endpoints[index];
    if (options->memory_count > 1) {
        setup.terms.all_channels = setup.terms.channels;
        setup.terms.first_channel = one->first_channel;
        setup.terms.channels = one->channels;
    }
    setup.record_index = index;
    one->link = cw_link_open(&setup, error);
    return one->link;
}

cw_memories *cw_memories_open(const cw_options *options, cw_gpu *gpu, const atomic_int *interrupt,
                              cw_error *error)
{
    cw_memories *memories = calloc(1, sizeof *memories + options->memory_count * sizeof(memory));
    if (!memories) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    memories->options = options;
    memories->gpu = gpu;
    while (memories->count < options->memory_count) {
        if (!open_memory(memories, interrupt, error)) {
            cw_memories_close(memories);
            return NULL;
        }
    }
    return memories;
}

void cw_memories_close(cw_memories *memories)
{
    for (size_t i = 0; memories && i < memories->count; i++)
        cw_link_close(memories->each[i].link);
    free(memories);
}

static void greet_briefly(cw_link *link)
{
    cw_error unimportant;
    for (int turn = 0; turn < LAST_GREETINGS && !cw_link_is_greeted(link); turn++)
        (void)cw_link_greet(link, &unimportant);
}

bool cw_memories_await_greetings(cw_memories *memories, cw_error *error)
{
    bool greeted = true;
    for (size_t i = 0; i < memories->count; i++) {
        if (greeted)
            greeted = cw_link_await_greeting(memories->each[i].link, error);
        else
            greet_briefly(memories->each[i].link);
    }
    return greeted;
}

static cw_time bound_of(const memory *one)
{
    return cw_sync_bound(cw_link_sync(one->link));
}

// Of all but `except`, which may be NULL.
static cw_time lowest_bound_ps(const cw_memories *memories, const memory *except)
{
    cw_time bound_ps = CW_NEVER;
    for (const memory *one = memories->each; one < memories->each + memories->count; one++)
        if (one != except)
            bound_ps = cw_min(bound_ps, bound_of(one));
    return bound_ps;
}

cw_time cw_memories_bound_ps(const cw_memories *memories)
{
    return lowest_bound_ps(memories, NULL);
}

uint32_t cw_memories_clients(const cw_memories *memories)
{
    uint64_t clients = 1;
    for (size_t i = 0; i < memories->count; i++)
        clients = cw_max(clients, cw_link_agreed_terms(memories->each[i].link)->clients);
    return (uint32_t)clients;
}

bool cw_memories_send(cw_memories *memories, cw_error *error)
{
    cw_message message;
    while (cw_gpu_memory_receive(memories->gpu, &message.request)) {
        memory *to = memory_of(memories, message.request.channel);
        message.request.channel -= to->first_channel;
        if (!cw_link_send(to->link, &message, error))
            return false;
    }
    return true;
}

static bool promise(memory *to, cw_time wake_ps, cw_error *error)
{
    if (wake_ps != CW_NEVER)
        to->promised_ps = wake_ps;
    to->promised_ms = cw_wall_ms();
    return cw_link_promise(to->link, wake_ps, error);
}

// A promise buys a round trip of freedom. Renewing it once a third of that is used up lets the
// memory work while the GPU runs on, without a frame for each window when windows are short. A
// shared memory that holds nothing of this GPU's may still be waiting for it, on another's behalf.
bool cw_memories_renew(cw_memories *memories, cw_time next_ps, cw_error *error)
{
    const cw_time third_ps = 2 * memories->options->config.dram_link_latency_ps / 3;
    for (memory *one = memories->each; one < memories->each + memories->count; one++) {
        const bool is_due = bound_of(one) - next_ps <= 2 * third_ps ||
                            (cw_link_sync(one->link)->eager && one->promised_ms != cw_wall_ms());
        if (is_due && next_ps >= one->promised_ps + third_ps && !promise(one, next_ps, error))
            return false;
    }
    return true;
}

bool cw_memories_promise(cw_memories *memories, cw_time wake_ps, cw_error *error)
{
    for (memory *one = memories->each; one < memories->each + memories->count; one++)
        if (!promise(one, cw_min(wake_ps, lowest_bound_ps(memories, one)), error))
            return false;
    return true;
}

static bool respond(cw_gpu *gpu, const memory *from, cw_memory_response *response, cw_error *error)
{
    if (response->channel >= from->channels)
        return cw_fail(error, "the memory peer answered on channel %" PRIu32 " of %" PRIu32,
                       response->channel, from->channels);
    response->channel += from->first_channel;
    return cw_gpu_memory_respond(gpu, response, error);
}

static bool hear(cw_gpu *gpu, const memory *from, bool wait, cw_error *error)
{
    cw_message message;
    cw_link_news news;
    for (; (news = cw_link_receive(from->link, wait, &message, error)) == CW_LINK_MESSAGE;
         wait = false)
        if (!respond(gpu, from, &message.response, error))
            return cw_link_blame(from->link, error);
    return news == CW_LINK_QUIET;
}

bool cw_memories_hear(cw_memories *memories, bool wait, cw_error *error)
{
    const cw_time bound_ps = cw_memories_bound_ps(memories);
    const memory *slowest = memories->each;
    while (bound_of(slowest) != bound_ps)
        slowest++;
    if (!hear(memories->gpu, slowest, wait, error))
        return false;
    for (const memory *one = memories->each; one < memories->each + memories->count; one++)
        if (one != slowest && !hear(memories->gpu, one, false, error))
            return false;
    return true;
}

bool cw_memories_check_answered(const cw_memories *memories, cw_error *error)
{
    for (size_t i = 0; i < memories->count; i++) {
        const cw_sync *sync = cw_link_sync(memories->each[i].link);
        if (sync->sent != sync->received)
            return cw_fail(error,
                           "deadlock: the memory at %s promises nothing more, but has left %" PRIu64
                           " of %" PRIu64 " requests unanswered",
                           memories->options->memory_endpoints[i], sync->sent - sync->received,
                           sync->sent);
    }
    return true;
}

bool cw_memories_leave(cw_memories *memories, const cw_goodbye *goodbye, cw_error *error)
{
    bool parted = true;
    cw_error later;
    for (size_t i = 0; i < memories->count; i++)
        parted = cw_link_leave(memories->each[i].link, goodbye, parted ? error : &later) && parted;
    return parted;
}

const char *cw_memories_transport(const cw_memories *memories)
{
    const char *first = cw_link_transport(memories->each[0].link);
    for (size_t i = 1; i < memories->count; i++)
        if (strcmp(cw_link_transport(memories->each[i].link), first) != 0)
            return "mixed";
    return first;
}

uint64_t cw_memories_frames(const cw_memories *memories)
{
    uint64_t frames = 0;
    for (size_t i = 0; i < memories->count; i++)
        frames += cw_link_frames(memories->each[i].link);
    return frames;
}
