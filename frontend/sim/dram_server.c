// The built-in DRAM behind a memory link, as a model for libcowarp-link.
#include "frontend/peer/peer.h"
#include "frontend/report/report.h"
#include "frontend/sim/links.h"
#include "frontend/sim/servers.h"
#include "gpu_model/mem/dram.h"

#include <stdlib.h>

typedef struct channel {
    cw_dram *dram;
    cw_time next_ps;
} channel;

typedef struct dram_server {
    cw_config config;
    channel *channels;
    size_t channel_count;
    uint64_t first_channel;
    cw_dram_counters *counters; // of each, once the run is over
    cw_dram_client_counters clients[CW_MAX_CLIENTS];
} dram_server;

static void create_channels(cw_peer *peer, void *state, const cw_peer_terms *terms)
{
    dram_server *server = state;
    server->channels = calloc(terms->channels, sizeof *server->channels);
    server->counters = calloc(terms->channels, sizeof *server->counters);
    server->first_channel = terms->first_channel;
    server->config.dram_outstanding = terms->outstanding;
    while (server->channels && server->counters && server->channel_count < terms->channels) {
        cw_dram *dram = cw_dram_create(&server->config);
        if (!dram)
            break;
        cw_dram_count_clients(dram, server->clients);
        server->channels[server->channel_count++] = (channel){.dram = dram, .next_ps = CW_NEVER};
    }
    if (server->channel_count < terms->channels)
        cw_peer_fail(peer, "out of memory");
}

static void add_to_clients(cw_peer *peer, const dram_server *server)
{
    for (uint32_t i = 0; i < peer->client_count; i++) {
        cw_client_counters *client = &peer->clients[i];
        client->has_queue = true;
        client->has_rows = server->config.dram_model != CW_DRAM_FLAT;
        client->queue_ns =
            (double)server->clients[i].queue_cycles * 1e6 / (double)server->config.dram_clock_khz;
        memcpy(client->rows, server->clients[i].rows, sizeof client->rows);
    }
}

static void destroy_channels(cw_peer *peer, void *state, uint64_t end_ps)
{
    (void)end_ps;
    dram_server *server = state;
    for (size_t i = 0; i < server->channel_count; i++) {
        server->counters[i] = cw_dram_conclude(server->channels[i].dram);
        cw_dram_destroy(server->channels[i].dram);
    }
    free(server->channels);
    add_to_clients(peer, server);
}

// The DRAM only hands an id back, so the id can be the way to the request.
static void submit(cw_peer *peer, void *state, const cw_peer_request *request)
{
    channel *to = &((dram_server *)state)->channels[request->channel];
    const cw_memory_request asked = {.time_ps = request->time_ps,
                                     .id = (uintptr_t)request,
                                     .address = request->address,
                                     .channel = request->channel,
                                     .bytes = request->bytes,
                                     .kind = request->is_write ? CW_MEMORY_WRITE : CW_MEMORY_READ,
                                     .origin = request->origin};
    if (!cw_dram_submit_for(to->dram, &asked, (uint8_t)request->client))
        cw_peer_fail(peer, "more requests than may be outstanding on a channel");
    to->next_ps = cw_dram_next_ps(to->dram);
}

static uint64_t run(cw_peer *peer, void *state, uint64_t until_ps)
{
    dram_server *server = state;
    cw_time next_ps = CW_NEVER;
    for (channel *one = server->channels; one < server->channels + server->channel_count; one++) {
        if (one->next_ps < until_ps) {
            cw_dram_run(one->dram, until_ps);
            for (cw_memory_response answer; cw_dram_take(one->dram, &answer);)
                cw_peer_complete(peer, (const cw_peer_request *)(uintptr_t)answer.id,
                                 answer.time_ps - server->config.dram_link_latency_ps);
            one->next_ps = cw_dram_next_ps(one->dram);
        }
        next_ps = cw_min(next_ps, one->next_ps);
    }
    return next_ps;
}

bool cw_serve_dram(const cw_options *options, const atomic_int *interrupt, cw_error *error)
{
    cw_peer *peer = cw_peer_create();
    if (!peer)
        return cw_fail(error, "out of memory");
    peer->setup = cw_link_setup_for(CW_MEMORY_TO_GPU, options, interrupt);
    dram_server server = {.config = options->config};
    peer->client_count = cw_max(options->clients, 1);
    const cw_peer_memory model = {.state = &server,
                                  .latency_ps = peer->setup.terms.latency_ps,
                                  .channels = peer->setup.terms.channels,
                                  .channel_bytes = peer->setup.terms.channel_bytes,
                                  .outstanding =
                                      peer->client_count > 1 ? 0 : peer->setup.terms.outstanding,
                                  .divisible = true,
                                  .takes_requests_early = true,
                                  .begin = create_channels,
                                  .request = submit,
                                  .run = run,
                                  .end = destroy_channels};
    bool served = cw_peer_serve_memory(peer, &model) || cw_fail(error, "%s", cw_peer_error(peer));

    const cw_ending failure = *interrupt ? CW_ENDED_INTERRUPTED : CW_ENDED_FAILED;
    const cw_run_facts facts = {.ending = served ? CW_ENDED_COMPLETED : failure,
                                .message = served ? NULL : error->text,
                                .channels = server.counters,
                                .channel_count = server.channel_count,
                                .first_channel = server.first_channel,
                                .clients = peer->clients,
                                .client_count = peer->client_count};
    cw_error unwritten;
    const bool written = cw_stats_write_dram(options, &facts, &unwritten);
    cw_peer_destroy(peer);
    free(server.counters);
    if (written)
        return served;
    return served ? cw_fail(error, "%s", unwritten.text)
                  : cw_fail_more(error, "; %s", unwritten.text);
}
