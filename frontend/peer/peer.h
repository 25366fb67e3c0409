// What the parts of libcowarp-link share. Its users see only cowarp-link.h.
#ifndef CW_PEER_H
#define CW_PEER_H

#include "bridge/switchboard.h"
#include "frontend/config/units.h"
#include "frontend/peer/cowarp-link.h"
#include "frontend/report/client_stats.h"

// X(NAME, name, placeholder or NULL, help)
// clang-format off
#define CW_PEER_OPTIONS(X) \
    X(LISTEN, "listen", "ENDPOINT", "where to wait: ipc://PATH or tcp://ADDRESS:PORT") \
    X(CONNECT_TIMEOUT, "connect-timeout", "SECONDS", "how long to wait for a GPU (default: no limit)") \
    X(KEY, "key", "FILE", "this end's secret key, from 'cowarp keygen'") \
    X(ALLOW, "allow", "FILE", "the public keys of the clients that may connect") \
    X(INSECURE, "insecure", NULL, "listen beyond loopback without keys") \
    X(RECORD, "record", "FILE", "keep the link's messages there, for 'cowarp replay'") \
    X(CLIENTS, "clients", "N", "how many simulators share this memory (default 1)") \
    X(CLIENT_STATS, "client-stats", "FILE.json", "write each client's requests, bytes and latency there")

typedef enum cw_peer_option_id {
#define X(id, ...) CW_PEER_##id,
    CW_PEER_OPTIONS(X)
#undef X
    CW_PEER_OPTION_COUNT
} cw_peer_option_id;
// clang-format on

#define CW_CLIENTS_RANGE ((cw_quantity_range){CW_QUANTITY_COUNT, 1, CW_MAX_CLIENTS})

extern const cw_peer_option cw_peer_link_options[CW_PEER_OPTION_COUNT];

struct cw_peer {
    cw_link_setup setup;
    char *values[CW_PEER_OPTION_COUNT]; // NULL if absent, and "" for an option without a value
    atomic_int interrupt;               // where setup.interrupt points, unless that is replaced
    bool failed;
    cw_error error;
    // Of a memory. These two outlast its run.
    uint32_t client_count;
    cw_client_counters clients[CW_MAX_CLIENTS];
    cw_switchboard *board;
    struct cw_arbiter *arbiter;
    struct cw_memory_clock *clock;
    // Of a memory's client.
    cw_link *link;
    struct cw_memory_client *client;
};

// Closes a client's link, if there is one, without a goodbye.
void cw_peer_drop_client(cw_peer *peer);

// What the peer has to say when it leaves. The message is borrowed.
cw_goodbye cw_peer_goodbye(const cw_peer *peer, cw_time end_ps);

// Makes `cause` the peer's failure unless `ok`. Returns whether the peer is still sound.
bool cw_peer_check(cw_peer *peer, bool ok, const cw_error *cause);

// Copies a struct that the user's program declared with an older header, or with this one.
bool cw_peer_copy_sized(cw_peer *peer, void *to, size_t known_size, const void *from, size_t size);

#endif
