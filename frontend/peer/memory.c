// Serves a memory model to its clients: the loop of docs/protocol.md around the arbiter.
#include "bridge/wall_clock.h"
#include "frontend/peer/arbiter.h"

typedef struct memory_server {
    cw_peer *peer;
    cw_arbiter arbiter;
    cw_link *links[CW_MAX_CLIENTS]; // NULL until the arbiter has seated that client
    uint32_t left;                  // clients that have said that they are done
    cw_time end_ps;                 // the last moment of any of them
    uint64_t watched_ms;            // when the links were last read
} memory_server;

static void send_answer(void *owner, uint32_t client, const cw_memory_response *response)
{
    memory_server *server = owner;
    cw_link *link = server->links[client];
    cw_error cause;
    if (!cw_link_peer_goodbye(link))
        cw_peer_check(server->peer,
                      cw_link_send(link, &(cw_message){.response = *response}, &cause), &cause);
}

// Of all clients but `except`, which may be none of them. One that has yet to come holds time at 0.
static cw_time least_bound_ps(const memory_server *server, uint32_t except)
{
    cw_time bound_ps = CW_NEVER;
    for (uint32_t client = 0; client < server->peer->client_count; client++) {
        const cw_link *link = server->links[client];
        if (client != except && !(link && cw_link_peer_goodbye(link)))
            bound_ps = cw_min(bound_ps, link ? cw_sync_bound(cw_link_sync(link)) : 0);
    }
    return bound_ps;
}

static void seat_newcomers(memory_server *server)
{
    const cw_peer *peer = server->peer;
    for (uint32_t client = 0; client < peer->client_count; client++)
        if (!server->links[client] &&
            (server->links[client] = cw_switchboard_link(peer->board, client)))
            cw_arbiter_seat(&server->arbiter, client, cw_link_agreed_terms(server->links[client]));
}

// Only the last waits for the results: one thread may be several clients, and leave as each in
// turn.
static bool let_go(memory_server *server, uint32_t client, cw_error *error)
{
    const cw_link *link = server->links[client];
    if (!cw_link_check_left_in_order(link, error))
        return false;
    server->end_ps = cw_max(server->end_ps, cw_link_peer_goodbye(link)->time_ps);
    return ++server->left == server->peer->client_count ||
           cw_switchboard_release(server->peer->board, client, error);
}

static bool hear_clients(memory_server *server, bool wait)
{
    cw_peer *peer = server->peer;
    uint32_t client;
    cw_message message;
    cw_error cause;
    cw_link_news news;
    for (; (news = cw_switchboard_receive(peer->board, wait, &client, &message, &cause)) ==
           CW_LINK_MESSAGE;
         wait = false)
        if (!cw_arbiter_add(&server->arbiter, client, &message.request))
            return false;
    server->watched_ms = cw_wall_ms();
    seat_newcomers(server);
    return cw_peer_check(
        peer, news == CW_LINK_QUIET || (news == CW_LINK_LEFT && let_go(server, client, &cause)),
        &cause);
}

static bool make_promises(memory_server *server)
{
    cw_error cause;
    for (uint32_t client = 0; client < server->peer->client_count; client++) {
        cw_link *link = server->links[client];
        if (!link || cw_link_peer_goodbye(link))
            continue;
        const cw_time others_ps = least_bound_ps(server, client);
        if (!cw_link_promise(link, cw_arbiter_wake_ps(&server->arbiter, client, others_ps), &cause))
            return cw_peer_check(server->peer, false, &cause);
    }
    return true;
}

static bool take_turn(memory_server *server)
{
    if (*server->peer->setup.interrupt)
        return cw_peer_fail(server->peer, "interrupted");
    const cw_time bound_ps = least_bound_ps(server, CW_MAX_CLIENTS);
    if (cw_arbiter_next_ps(&server->arbiter) >= bound_ps)
        return make_promises(server) && hear_clients(server, true);
    return cw_arbiter_step(&server->arbiter, bound_ps) &&
           (cw_wall_ms() - server->watched_ms < CW_WATCH_MS || hear_clients(server, false));
}

// The model finishes what nobody waits for any more, so that it ends in the same state however far
// it had got when the goodbyes came. Returns the last moment of the run, or 0.
static cw_time run_to_the_end(memory_server *server)
{
    while (server->left < server->peer->client_count)
        if (!take_turn(server))
            return 0;
    while (cw_arbiter_next_ps(&server->arbiter) != CW_NEVER)
        if (!cw_peer_keep_going(server->peer) || !cw_arbiter_step(&server->arbiter, CW_NEVER))
            return 0;
    return server->end_ps;
}

static void serve(memory_server *server)
{
    cw_peer *peer = server->peer;
    cw_arbiter_end(&server->arbiter, run_to_the_end(server));
    const char *path = peer->values[CW_PEER_CLIENT_STATS];
    cw_error cause;
    if (path)
        cw_peer_check(peer, cw_clients_write(path, peer->clients, peer->client_count, &cause),
                      &cause);
    const cw_goodbye goodbye = cw_peer_goodbye(peer, 0);
    cw_switchboard_leave(peer->board, &goodbye);
}

bool cw_peer_serve_memory_sized(cw_peer *peer, const cw_peer_memory *memory, size_t size)
{
    memory_server server = {.peer = peer,
                            .arbiter = {.peer = peer, .answer = send_answer, .owner = &server}};
    const cw_peer_memory *model = &server.arbiter.model;
    if (!cw_peer_copy_sized(peer, &server.arbiter.model, sizeof *model, memory, size))
        return false;
    if (!model->request)
        return cw_peer_fail(peer, "the memory model has no `request` callback");
    if (!peer->setup.endpoint)
        return cw_peer_fail(peer, "--listen is missing; give --listen ipc://PATH or "
                                  "--listen tcp://ADDRESS:PORT");
    peer->setup.end = CW_MEMORY_TO_GPU;
    peer->setup.terms = (cw_link_terms){.latency_ps = model->latency_ps,
                                        .channels = model->channels,
                                        .channel_bytes = model->channel_bytes,
                                        .outstanding = model->outstanding,
                                        .all_channels = model->divisible ? model->channels : 0};
    cw_error cause;
    peer->board = cw_switchboard_open(&peer->setup, peer->client_count, &cause);
    if (!peer->board)
        return cw_peer_check(peer, false, &cause);
    serve(&server);
    cw_switchboard_close(peer->board);
    peer->board = NULL;
    return !peer->failed;
}
