// A simulator's end of a memory link: flat addresses out, and tags back in an order that repeats.
#include "bridge/timeline.h"
#include "frontend/peer/flat_map.h"
#include "frontend/peer/peer.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_INTERLEAVE_BYTES = 256, USUAL_TIMEOUT_MS = 60000 };

typedef struct open_access {
    uint64_t id, tag;
    cw_time stamp_ps;
    struct open_access *next;
} open_access;

typedef struct channel {
    uint64_t next_id;
    open_access *first, **end; // those that have not been answered, oldest first
} channel;

typedef struct cw_memory_client {
    char *endpoint;
    const cw_link_terms *terms;
    cw_flat_map map;
    channel *channels;
    open_access *accesses, *free;
    uint64_t unanswered;
    cw_timeline answers; // that have not been taken, each with its tag for an id
    cw_time latest_ps;   // of any access
    cw_time promised_ps; // or the stamp of an answer that has come since, if that is earlier
} cw_memory_client;

void cw_peer_drop_client(cw_peer *peer)
{
    cw_memory_client *client = peer->client;
    if (!client)
        return;
    cw_link_close(peer->link);
    cw_timeline_destroy(&client->answers);
    free(client->channels);
    free(client->accesses);
    free(client->endpoint);
    free(client);
    peer->link = NULL;
    peer->client = NULL;
}

static bool check_wishes(cw_peer *peer, const cw_peer_client *wishes)
{
    if (peer->client || peer->board)
        return cw_peer_fail(peer, "this peer already has a link");
    if (!wishes->endpoint)
        return cw_peer_fail(peer, "a memory's client needs an `endpoint`");
    if (!wishes->outstanding)
        return cw_peer_fail(peer, "a memory's client must state how many accesses it keeps "
                                  "`outstanding`");
    return wishes->interleave_bytes % CW_LINE_BYTES == 0 ||
           cw_peer_fail(peer, "an interleave of %" PRIu64 " bytes is no multiple of %d",
                        wishes->interleave_bytes, CW_LINE_BYTES);
}

static bool connect_client(cw_peer *peer, const cw_peer_client *wishes, cw_error *error)
{
    cw_link_setup setup = peer->setup;
    setup.end = CW_GPU_TO_MEMORY;
    setup.endpoint = peer->client->endpoint;
    setup.keys.server_key = wishes->server_key;
    if (setup.connect_timeout_ms == UINT64_MAX)
        setup.connect_timeout_ms = USUAL_TIMEOUT_MS;
    setup.terms = (cw_link_terms){.latency_ps = wishes->latency_ps,
                                  .outstanding = wishes->outstanding,
                                  .client = wishes->number};
    (void)snprintf(setup.terms.client_name, sizeof setup.terms.client_name, "%s",
                   wishes->name && *wishes->name ? wishes->name : "CPU");
    peer->link = cw_link_open(&setup, error);
    return peer->link && cw_link_await_greeting(peer->link, error);
}

static bool lay_out(cw_peer *peer, uint64_t interleave_bytes)
{
    cw_memory_client *client = peer->client;
    const cw_link_terms *terms = cw_link_agreed_terms(peer->link);
    client->map = (cw_flat_map){terms->channels, interleave_bytes};
    client->channels = calloc(terms->channels, sizeof *client->channels);
    client->accesses = calloc(terms->outstanding, sizeof *client->accesses);
    if (!client->channels || !client->accesses)
        return cw_peer_fail(peer, "out of memory");
    for (channel *one = client->channels; one < client->channels + terms->channels; one++)
        one->end = &one->first;
    for (uint64_t i = 1; i < terms->outstanding; i++)
        client->accesses[i - 1].next = &client->accesses[i];
    client->free = client->accesses;
    client->terms = terms;
    return cw_peer_memory_bytes(peer) ||
           cw_peer_fail(peer,
                        "an interleave of %" PRIu64 " bytes is more than a channel's %" PRIu64,
                        interleave_bytes, terms->channel_bytes);
}

bool cw_peer_join_memory_sized(cw_peer *peer, const cw_peer_client *client, size_t size)
{
    cw_peer_client wishes;
    if (!cw_peer_copy_sized(peer, &wishes, sizeof wishes, client, size) ||
        !check_wishes(peer, &wishes))
        return false;
    peer->client = calloc(1, sizeof *peer->client);
    if (!peer->client || !(peer->client->endpoint = strdup(wishes.endpoint)))
        return cw_peer_fail(peer, "out of memory");
    cw_error cause;
    return cw_peer_check(peer, connect_client(peer, &wishes, &cause), &cause) &&
           lay_out(peer,
                   wishes.interleave_bytes ? wishes.interleave_bytes : USUAL_INTERLEAVE_BYTES);
}

static bool has_joined(const cw_peer *peer)
{
    return peer->client && peer->client->terms;
}

static bool check_joined(cw_peer *peer)
{
    return has_joined(peer) ? !peer->failed : cw_peer_fail(peer, "this peer has joined no memory");
}

uint64_t cw_peer_memory_bytes(const cw_peer *peer)
{
    const cw_memory_client *client = peer->client;
    return has_joined(peer) ? cw_flat_bytes(client->map, client->terms->channel_bytes) : 0;
}

static cw_time earliest_access_ps(const cw_memory_client *client)
{
    return cw_max(client->latest_ps, client->promised_ps);
}

static bool check_access(cw_peer *peer, cw_time time_ps, uint64_t address, uint32_t bytes)
{
    const cw_memory_client *client = peer->client;
    cw_error fault;
    if (!bytes || address % CW_LINE_BYTES + bytes > CW_LINE_BYTES)
        cw_fail(&fault, "is not within one line of %d bytes", CW_LINE_BYTES);
    else if (address >= cw_peer_memory_bytes(peer))
        cw_fail(&fault, "lies beyond the memory's %" PRIu64 " bytes", cw_peer_memory_bytes(peer));
    else if (time_ps >= CW_STAMP_LIMIT - client->terms->latency_ps)
        cw_fail(&fault, "is beyond the end of time");
    else if (time_ps < earliest_access_ps(client))
        cw_fail(&fault, "is earlier than the last access or promise");
    else if (client->unanswered + client->answers.count == client->terms->outstanding)
        cw_fail(&fault, "is one more than the %" PRIu64 " that may be outstanding",
                client->terms->outstanding);
    else
        return true;
    return cw_peer_fail(peer,
                        "the access to %" PRIu32 " bytes at 0x%" PRIx64 ", at %" PRIu64 " ps, %s",
                        bytes, address, time_ps, fault.text);
}

bool cw_peer_access(cw_peer *peer, uint64_t time_ps, uint64_t address, uint32_t bytes,
                    bool is_write, uint64_t tag)
{
    if (!check_joined(peer) || !check_access(peer, time_ps, address, bytes))
        return false;
    cw_memory_client *client = peer->client;
    cw_message message = {.request = cw_flat_request(client->map, address, bytes)};
    channel *to = &client->channels[message.request.channel];
    message.request.time_ps = time_ps + client->terms->latency_ps;
    message.request.id = to->next_id++;
    message.request.kind = is_write ? CW_MEMORY_WRITE : CW_MEMORY_READ;

    open_access *made = client->free;
    client->free = made->next;
    *made = (open_access){.id = message.request.id, .tag = tag, .stamp_ps = message.time_ps};
    *to->end = made;
    to->end = &made->next;
    client->unanswered++;
    client->latest_ps = time_ps;
    cw_error cause;
    return cw_peer_check(peer, cw_link_send(peer->link, &message, &cause), &cause);
}

// With nothing unanswered there is no need to hear the memory say "never".
static cw_time bound_ps(const cw_peer *peer)
{
    return peer->client->unanswered ? cw_sync_bound(cw_link_sync(peer->link)) : CW_NEVER;
}

uint64_t cw_peer_answer_ps(const cw_peer *peer)
{
    return has_joined(peer) ? cw_min(cw_timeline_next_ps(&peer->client->answers), bound_ps(peer))
                            : CW_NEVER;
}

bool cw_peer_take_answer(cw_peer *peer, uint64_t *tag)
{
    if (!check_joined(peer) || cw_timeline_next_ps(&peer->client->answers) >= bound_ps(peer))
        return false;
    cw_message_copy *answer = cw_timeline_take(&peer->client->answers);
    *tag = answer->message.response.id;
    cw_message_copy_free(answer);
    return true;
}

// Replaces the response's id with the tag of its access.
static bool settle(cw_memory_client *client, cw_memory_response *response, cw_error *error)
{
    if (response->channel >= client->map.channels)
        return cw_fail(error, "a response on channel %" PRIu32 " of %" PRIu64, response->channel,
                       client->map.channels);
    channel *from = &client->channels[response->channel];
    open_access **place = &from->first;
    while (*place && (*place)->id != response->id)
        place = &(*place)->next;
    open_access *done = *place;
    if (!done || response->time_ps < done->stamp_ps + client->terms->latency_ps)
        return cw_fail(error, "a response to request %" PRIu64 " on channel %" PRIu32 ", which %s",
                       response->id, response->channel,
                       done ? "is stamped before that request plus the link's latency"
                            : "is not outstanding");
    if (!(*place = done->next))
        from->end = place;
    done->next = client->free;
    client->free = done;
    client->unanswered--;
    client->promised_ps = cw_min(client->promised_ps, response->time_ps);
    response->id = done->tag;
    return true;
}

static bool hear_memory(cw_peer *peer, bool wait, cw_error *error)
{
    cw_message message;
    cw_link_news news;
    for (; (news = cw_link_receive(peer->link, wait, &message, error)) == CW_LINK_MESSAGE;
         wait = false) {
        if (!settle(peer->client, &message.response, error))
            return cw_link_blame(peer->link, error);
        if (!cw_timeline_add(&peer->client->answers, CW_MEMORY_TO_GPU, &message, error))
            return false;
    }
    return news == CW_LINK_QUIET;
}

bool cw_peer_sync_memory(cw_peer *peer, uint64_t wake_ps, bool wait)
{
    if (!check_joined(peer))
        return false;
    if (*peer->setup.interrupt)
        return cw_peer_fail(peer, "interrupted");
    cw_memory_client *client = peer->client;
    wake_ps = cw_min(wake_ps, cw_timeline_next_ps(&client->answers));
    client->promised_ps = cw_max(wake_ps, earliest_access_ps(client));
    cw_error cause;
    if (!cw_link_promise(peer->link, client->promised_ps, &cause) ||
        !hear_memory(peer, wait, &cause))
        return cw_peer_check(peer, false, &cause);
    return !client->unanswered || bound_ps(peer) != CW_NEVER ||
           cw_peer_fail(peer,
                        "deadlock: the memory at %s promises nothing more, but has left %" PRIu64
                        " accesses unanswered",
                        client->endpoint, client->unanswered);
}

bool cw_peer_leave_memory(cw_peer *peer, uint64_t end_ps)
{
    if (!peer->link)
        return check_joined(peer);
    const cw_goodbye goodbye = cw_peer_goodbye(peer, end_ps);
    cw_error cause;
    cw_peer_check(peer, cw_link_leave(peer->link, &goodbye, &cause), &cause);
    cw_peer_drop_client(peer);
    return !peer->failed;
}
