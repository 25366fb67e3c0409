#include "frontend/peer/arbiter.h"

#include "bridge/hello.h"

#include <inttypes.h>
#include <stdio.h>

static bool has_begun(const cw_arbiter *arbiter)
{
    return arbiter->terms.clients == arbiter->peer->client_count;
}

// Clients count their addresses from 0, and would otherwise hit each other's rows. They are spread
// over the lower half, since a GPU also uses the middle and the top of its memory.
static uint64_t first_address(const cw_peer *peer, uint32_t client, uint64_t channel_bytes)
{
    const uint64_t spacing = channel_bytes / 2 / peer->client_count;
    return client * (spacing - spacing % CW_LINE_BYTES);
}

void cw_arbiter_seat(cw_arbiter *arbiter, uint32_t client, const cw_link_terms *terms)
{
    cw_peer *peer = arbiter->peer;
    cw_client_counters *counters = &peer->clients[client];
    *counters =
        (cw_client_counters){.link_latency_ps = terms->latency_ps,
                             .first_address = first_address(peer, client, terms->channel_bytes),
                             .first_ps = CW_NEVER};
    (void)snprintf(counters->name, sizeof counters->name, "%s", cw_client_name(terms));

    cw_peer_terms *all = &arbiter->terms;
    all->latency_ps =
        all->clients++ ? cw_min(all->latency_ps, terms->latency_ps) : terms->latency_ps;
    all->channels = terms->channels;
    all->channel_bytes = terms->channel_bytes;
    all->outstanding += terms->outstanding;
    all->first_channel = cw_max(all->first_channel, terms->first_channel);
    if (!has_begun(arbiter))
        return;
    arbiter->model_next_ps = CW_NEVER;
    peer->arbiter = arbiter;
    if (arbiter->model.begin)
        arbiter->model.begin(peer, arbiter->model.state, all);
}

bool cw_arbiter_add(cw_arbiter *arbiter, uint32_t client, const cw_memory_request *request)
{
    cw_memory_request moved = *request;
    const uint64_t first = arbiter->peer->clients[client].first_address;
    const uint64_t room = arbiter->terms.channel_bytes - first;
    moved.address = request->address < room ? request->address + first : request->address - room;
    return cw_requests_add(&arbiter->requests, client, &moved) ||
           cw_peer_fail(arbiter->peer, "out of memory");
}

static void count(cw_client_counters *counters, const cw_peer_request *request, cw_time done_ps)
{
    const cw_memory_kind kind = request->is_write ? CW_MEMORY_WRITE : CW_MEMORY_READ;
    counters->requests[kind]++;
    counters->bytes[kind] += request->bytes;
    counters->latency_ps[kind] += done_ps - request->time_ps;
    if (kind == CW_MEMORY_READ)
        counters->longest_read_ps = cw_max(counters->longest_read_ps, done_ps - request->time_ps);
    counters->first_ps = cw_min(counters->first_ps, request->time_ps);
    counters->last_ps = cw_max(counters->last_ps, done_ps);
}

void cw_peer_complete(cw_peer *peer, const cw_peer_request *request, uint64_t done_ps)
{
    cw_arbiter *arbiter = peer->arbiter;
    cw_held_request *held = (cw_held_request *)request;
    if (!arbiter || !held->with_model) {
        cw_peer_fail(peer, "the memory model completed a request that it does not hold");
        return;
    }
    cw_client_counters *client = &peer->clients[request->client];
    const cw_time earliest_ps = cw_max(request->time_ps, arbiter->now_ps);
    if (done_ps < earliest_ps || done_ps >= CW_STAMP_LIMIT - client->link_latency_ps) {
        cw_peer_fail(peer,
                     "at %" PRIu64 " ps, the memory model completed a request at %" PRIu64 " ps",
                     earliest_ps, done_ps);
        return;
    }
    count(client, request, done_ps);
    const cw_memory_response response = {
        .time_ps = done_ps + client->link_latency_ps, .id = held->id, .channel = request->channel};
    if (!peer->failed)
        arbiter->answer(arbiter->owner, request->client, &response);
    arbiter->with_model--;
    arbiter->with_model_of[request->client]--;
    cw_requests_release(&arbiter->requests, held);
}

cw_time cw_arbiter_next_ps(cw_arbiter *arbiter)
{
    return cw_min(cw_requests_next_ps(&arbiter->requests),
                  arbiter->with_model ? arbiter->model_next_ps : CW_NEVER);
}

static bool run_model(cw_arbiter *arbiter, cw_time until_ps)
{
    if (arbiter->model.run)
        arbiter->model_next_ps = arbiter->model.run(arbiter->peer, arbiter->model.state, until_ps);
    if (arbiter->model_next_ps < until_ps)
        return cw_peer_fail(arbiter->peer,
                            "the memory model was run to %" PRIu64
                            " ps, but its next event is at %" PRIu64 " ps",
                            until_ps, arbiter->model_next_ps);
    return !arbiter->peer->failed;
}

// Each answer may draw a new request a round trip later, so a step is no longer than the shortest.
bool cw_arbiter_step(cw_arbiter *arbiter, cw_time bound_ps)
{
    cw_peer *peer = arbiter->peer;
    arbiter->now_ps = cw_arbiter_next_ps(arbiter);
    bound_ps = cw_min(bound_ps, cw_time_add(arbiter->now_ps, 2 * arbiter->terms.latency_ps));
    cw_time run_to_ps = CW_NEVER;
    for (cw_held_request *request;
         !peer->failed && (request = cw_requests_take(&arbiter->requests, bound_ps));) {
        const cw_time time_ps = request->shown.time_ps;
        if (!arbiter->model.takes_requests_early && time_ps != run_to_ps &&
            !run_model(arbiter, time_ps))
            return false;
        run_to_ps = time_ps;
        request->with_model = true;
        arbiter->with_model++;
        arbiter->with_model_of[request->shown.client]++;
        arbiter->model.request(peer, arbiter->model.state, &request->shown);
    }
    return !peer->failed && run_model(arbiter, bound_ps);
}

// Another client's request may hasten one that the model holds, but none is done before it arrives.
cw_time cw_arbiter_wake_ps(cw_arbiter *arbiter, uint32_t client, cw_time others_bound_ps)
{
    if (!arbiter->with_model_of[client])
        return cw_requests_next_of_ps(&arbiter->requests, client);
    return cw_min(cw_arbiter_next_ps(arbiter), others_bound_ps);
}

void cw_arbiter_end(cw_arbiter *arbiter, cw_time end_ps)
{
    if (has_begun(arbiter) && arbiter->model.end)
        arbiter->model.end(arbiter->peer, arbiter->model.state, end_ps);
    arbiter->peer->arbiter = NULL;
    cw_requests_destroy(&arbiter->requests);
}
