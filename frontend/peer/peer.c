// A peer's options and its failure.
#include "frontend/peer/peer.h"

#include "frontend/report/json_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cw_peer_option cw_peer_link_options[CW_PEER_OPTION_COUNT] = {
#define X(id, ...) {__VA_ARGS__, NULL},
    CW_PEER_OPTIONS(X)
#undef X
};

cw_peer *cw_peer_create(void)
{
    cw_peer *peer = calloc(1, sizeof *peer);
    if (!peer)
        return NULL;
    peer->setup = (cw_link_setup){.connect_timeout_ms = UINT64_MAX, .interrupt = &peer->interrupt};
    peer->client_count = 1;
    return peer;
}

void cw_peer_destroy(cw_peer *peer)
{
    if (!peer)
        return;
    cw_peer_drop_client(peer);
    for (size_t i = 0; i < CW_PEER_OPTION_COUNT; i++)
        free(peer->values[i]);
    free(peer);
}

bool cw_peer_fail(cw_peer *peer, const char *format, ...)
{
    if (peer->failed)
        return false;
    peer->failed = true;
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(&peer->error, format, arguments);
    va_end(arguments);
    return false;
}

bool cw_peer_check(cw_peer *peer, bool ok, const cw_error *cause)
{
    return ok ? !peer->failed : cw_peer_fail(peer, "%s", cause->text);
}

const char *cw_peer_error(const cw_peer *peer)
{
    return peer->failed ? peer->error.text : NULL;
}

void cw_peer_interrupt(cw_peer *peer)
{
    peer->interrupt = 1;
}

bool cw_peer_keep_going(cw_peer *peer)
{
    if (*peer->setup.interrupt)
        return cw_peer_fail(peer, "interrupted");
    cw_error cause;
    if (peer->board)
        return cw_peer_check(peer, cw_switchboard_watch(peer->board, &cause), &cause);
    return cw_peer_check(peer, !peer->link || cw_link_watch(peer->link, &cause), &cause);
}

cw_goodbye cw_peer_goodbye(const cw_peer *peer, cw_time end_ps)
{
    if (!peer->failed)
        return (cw_goodbye){.reason = CW_LEAVE_DONE, .time_ps = end_ps};
    if (*peer->setup.interrupt)
        return (cw_goodbye){.reason = CW_LEAVE_INTERRUPTED};
    return (cw_goodbye){.reason = CW_LEAVE_FAILED, .message = peer->error.text};
}

uint64_t cw_peer_parse_time(cw_peer *peer, const char *option, const char *value)
{
    const cw_quantity_range range = {CW_QUANTITY_TIME, 0, CW_STAMP_LIMIT / 2};
    uint64_t time_ps;
    cw_error cause;
    if (cw_quantity_parse(cw_span_of(value), range, &time_ps, &cause))
        return time_ps;
    cw_peer_fail(peer, "--%s: %s", option, cause.text);
    return 0;
}

static bool set_clients(cw_peer *peer, const char *value, cw_error *error)
{
    uint64_t count;
    if (!cw_quantity_parse(cw_span_of(value), CW_CLIENTS_RANGE, &count, error))
        return false;
    peer->client_count = (uint32_t)count;
    return true;
}

static bool apply(cw_peer *peer, cw_peer_option_id id, const char *value, cw_error *error)
{
    cw_link_setup *setup = &peer->setup;
    switch (id) {
    case CW_PEER_LISTEN: setup->endpoint = value; return true;
    case CW_PEER_CONNECT_TIMEOUT: return cw_timeout_parse(value, &setup->connect_timeout_ms, error);
    case CW_PEER_KEY: setup->keys.key = value; return true;
    case CW_PEER_ALLOW: setup->keys.allow = value; return true;
    case CW_PEER_INSECURE: setup->keys.insecure = true; return true;
    case CW_PEER_RECORD: setup->record_path = value; return true;
    case CW_PEER_CLIENTS: return set_clients(peer, value, error);
    case CW_PEER_CLIENT_STATS: return cw_json_check_path(value, error);
    default: return true;
    }
}

bool cw_peer_set(cw_peer *peer, const char *option, const char *value)
{
    size_t id = 0;
    while (id < CW_PEER_OPTION_COUNT && strcmp(cw_peer_link_options[id].name, option) != 0)
        id++;
    if (id == CW_PEER_OPTION_COUNT)
        return cw_peer_fail(peer, "unknown option '--%s'", option);
    const char *placeholder = cw_peer_link_options[id].placeholder;
    if (placeholder && (!value || !*value))
        return cw_peer_fail(peer, "--%s needs a value: --%s %s", option, option, placeholder);
    if (!placeholder && value)
        return cw_peer_fail(peer, "--%s takes no value", option);
    if (peer->values[id])
        return cw_peer_fail(peer, "--%s is given twice", option);
    peer->values[id] = strdup(value ? value : "");
    if (!peer->values[id])
        return cw_peer_fail(peer, "out of memory");
    if (peer->values[CW_PEER_INSECURE] && peer->values[CW_PEER_ALLOW])
        return cw_peer_fail(peer, "--insecure does nothing with --allow; keep one");
    cw_error cause;
    if (!apply(peer, (cw_peer_option_id)id, peer->values[id], &cause))
        return cw_peer_fail(peer, "--%s: %s", option, cause.text);
    return !peer->failed;
}

bool cw_peer_copy_sized(cw_peer *peer, void *to, size_t known_size, const void *from, size_t size)
{
    if (size > known_size)
        return cw_peer_fail(peer, "this program was built for a newer libcowarp-link");
    memset(to, 0, known_size);
    memcpy(to, from, size);
    return !peer->failed;
}
