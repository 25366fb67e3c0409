// The built-in DRAM behind a memory link.
#include "frontend/sim/links.h"
#include "frontend/sim/servers.h"
#include "gpu_model/mem/dram.h"

#include <stdlib.h>

typedef struct channel {
    cw_dram *dram;
    cw_time next_ps;
} channel;

typedef struct dram_server {
    cw_link *gpu;
    channel *channels;
    size_t channel_count;
} dram_server;

static bool create_channels(dram_server *server, const cw_config *config, cw_error *error)
{
    server->channels = calloc(config->dram_channels, sizeof *server->channels);
    while (server->channels && server->channel_count < config->dram_channels) {
        cw_dram *dram = cw_dram_create(config);
        if (!dram)
            break;
        server->channels[server->channel_count++] = (channel){.dram = dram, .next_ps = CW_NEVER};
    }
    return server->channel_count == config->dram_channels || cw_fail(error, "out of memory");
}

static cw_time next_ps(const dram_server *server)
{
    cw_time earliest_ps = CW_NEVER;
    for (size_t i = 0; i < server->channel_count; i++)
        earliest_ps = cw_min(earliest_ps, server->channels[i].next_ps);
    return earliest_ps;
}

static bool run_channel(dram_server *server, channel *one, cw_time bound_ps, cw_error *error)
{
    cw_dram_run(one->dram, bound_ps);
    cw_message message;
    while (cw_dram_take(one->dram, &message.response))
        if (!cw_link_send(server->gpu, &message, error))
            return false;
    one->next_ps = cw_dram_next_ps(one->dram);
    return true;
}

// Each answer may draw a new request a round trip later, so the channels go forward together, at
// most a round trip at a time, and the bound is worked out anew.
static bool run_to_bound(dram_server *server, cw_error *error)
{
    cw_time round_trip_ps = 2 * cw_link_agreed_terms(server->gpu)->latency_ps;
    for (;;) {
        cw_time start_ps = next_ps(server);
        cw_time bound_ps = cw_sync_bound(cw_link_sync(server->gpu));
        if (start_ps >= bound_ps)
            return cw_link_promise(server->gpu, start_ps, error);
        bound_ps = cw_min(bound_ps, start_ps + round_trip_ps);
        for (size_t i = 0; i < server->channel_count; i++)
            if (server->channels[i].next_ps < bound_ps &&
                !run_channel(server, &server->channels[i], bound_ps, error))
                return false;
    }
}

static bool hear_gpu(dram_server *server, cw_error *error)
{
    cw_message message;
    cw_link_news news = cw_link_receive(server->gpu, true, &message, error);
    for (; news == CW_LINK_MESSAGE; news = cw_link_receive(server->gpu, false, &message, error)) {
        channel *to = &server->channels[message.request.channel];
        if (!cw_dram_submit(to->dram, &message.request)) {
            cw_fail(error, "more requests than may be outstanding on a channel");
            return cw_link_blame(server->gpu, error);
        }
        to->next_ps = cw_dram_next_ps(to->dram);
    }
    return news != CW_LINK_FAILED;
}

// Succeeds once the GPU has said goodbye, for whatever reason.
static bool serve_gpu(dram_server *server, const atomic_int *interrupt, cw_error *error)
{
    if (!cw_link_await_greeting(server->gpu, error))
        return false;
    while (!cw_link_peer_goodbye(server->gpu)) {
        if (*interrupt)
            return cw_fail(error, "interrupted");
        if (!run_to_bound(server, error) || !hear_gpu(server, error))
            return false;
    }
    return true;
}

bool cw_serve_dram(const cw_options *options, const atomic_int *interrupt, cw_error *error)
{
    dram_server server = {.gpu = cw_open_link(CW_MEMORY_TO_GPU, options, interrupt, error)};
    if (!server.gpu)
        return false;
    bool served =
        create_channels(&server, &options->config, error) && serve_gpu(&server, interrupt, error);

    cw_ending failure = *interrupt ? CW_ENDED_INTERRUPTED : CW_ENDED_FAILED;
    cw_goodbye goodbye = cw_goodbye_for(served ? CW_ENDED_COMPLETED : failure, error->text);
    cw_error later;
    (void)cw_link_leave(server.gpu, &goodbye, &later);
    served = served && cw_link_check_left_in_order(server.gpu, error);

    cw_link_close(server.gpu);
    for (size_t i = 0; i < server.channel_count; i++)
        cw_dram_destroy(server.channels[i].dram);
    free(server.channels);
    return served;
}
