#include "bridge/wire.h"

#include "bridge/curve.h"
#include "bridge/endpoint.h"
#include "bridge/wall_clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define MONITOR_ADDRESS "inproc://monitor"

enum {
    LINGER_MS = 2000,
    LAST_FRAMES_MS = 500, // the news of a disconnection can overtake frames sent before it
    MAX_ROUTE_BYTES = 255,
    TRACKED_DESCRIPTORS = 1 << 16,
    REBUFFS = ZMQ_EVENT_HANDSHAKE_FAILED_NO_DETAIL | ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL |
              ZMQ_EVENT_HANDSHAKE_FAILED_AUTH,
};

// How a ROUTER socket names a client.
typedef struct route {
    uint8_t id[MAX_ROUTE_BYTES];
    size_t bytes;
} route;

typedef struct peer {
    route route;
    bool adopted, lost;
    uint64_t lost_ms;
    int descriptor;
} peer;

struct cw_wire {
    cw_zmq_library zmq;
    cw_endpoint endpoint;
    bool listens;
    void *context, *socket, *monitor;
    cw_curve curve;
    cw_rebuff rebuff;
    zmq_msg_t message; // the last packet
    route sender;
    bool newly_connected, disconnected; // the latest news, at the end that connects
    peer peers[CW_MAX_CLIENTS];
    unsigned seats, adopted;
    uint64_t watched_ms;
    // The monitor names connections by descriptor, and may report on one before its first frame
    // has been read.
    bool closed[TRACKED_DESCRIPTORS];
};

enum { UNREACHABLE_MS = 6000 };

static const struct {
    int name, value;
} socket_options[] = {
    // A full queue would stall the connection or drop frames. The protocol bounds the traffic.
    {ZMQ_SNDHWM, 0},
    {ZMQ_RCVHWM, 0},
    {ZMQ_RCVTIMEO, CW_WIRE_WAIT_MS},
    {ZMQ_LINGER, LINGER_MS},
    {ZMQ_RECONNECT_IVL, 5},
    {ZMQ_RECONNECT_IVL_MAX, 100},
    // The peer's kernel answers keepalives even while the peer is stopped, unlike heartbeats.
    // These give up on an unreachable machine after 8 seconds.
    {ZMQ_TCP_KEEPALIVE, 1},
    {ZMQ_TCP_KEEPALIVE_IDLE, 2},
    {ZMQ_TCP_KEEPALIVE_INTVL, 1},
    {ZMQ_TCP_KEEPALIVE_CNT, 4},
};

static bool set_option(const cw_wire *wire, void *socket, int name, int value)
{
    return wire->zmq.setsockopt(socket, name, &value, sizeof value) == 0;
}

static bool create_socket(cw_wire *wire)
{
    wire->socket = wire->zmq.socket(wire->context, wire->listens ? ZMQ_ROUTER : ZMQ_DEALER);
    if (!wire->socket)
        return false;
    for (size_t i = 0; i < CW_COUNT_OF(socket_options); i++)
        if (!set_option(wire, wire->socket, socket_options[i].name, socket_options[i].value))
            return false;
    // Keepalives pause while data is unacknowledged. This also gives up on a stopped peer whose
    // buffers are full, so it is left off where no link can be cut.
    if (!wire->endpoint.loopback && !set_option(wire, wire->socket, ZMQ_TCP_MAXRT, UNREACHABLE_MS))
        return false;
    int64_t largest = CW_MAX_FRAME_BYTES;
    return wire->zmq.setsockopt(wire->socket, ZMQ_MAXMSGSIZE, &largest, sizeof largest) == 0 &&
           set_option(wire, wire->socket, ZMQ_IPV6, wire->endpoint.ipv6);
}

static bool create_monitor(cw_wire *wire)
{
    int opened = wire->listens ? ZMQ_EVENT_ACCEPTED : ZMQ_EVENT_HANDSHAKE_SUCCEEDED | REBUFFS;
    wire->monitor = wire->zmq.socket(wire->context, ZMQ_PAIR);
    return wire->monitor && set_option(wire, wire->monitor, ZMQ_RCVHWM, 0) &&
           wire->zmq.socket_monitor(wire->socket, MONITOR_ADDRESS,
                                    opened | ZMQ_EVENT_DISCONNECTED) == 0 &&
           wire->zmq.connect(wire->monitor, MONITOR_ADDRESS) == 0;
}

static cw_wire *open_wire(const cw_endpoint *endpoint, const cw_key_files *keys, bool listens,
                          cw_error *error)
{
    cw_zmq_library zmq;
    if (!cw_zmq_load(&zmq, error))
        return NULL;
    cw_wire *wire = calloc(1, sizeof *wire);
    if (!wire) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    wire->zmq = zmq;
    wire->endpoint = *endpoint;
    wire->listens = listens;
    wire->seats = 1;
    (void)wire->zmq.msg_init(&wire->message);
    if (!cw_keyring_load(&wire->curve.ring, keys, listens, error)) {
        cw_wire_close(wire);
        return NULL;
    }
    wire->context = wire->zmq.ctx_new();
    if (wire->context && create_socket(wire) && create_monitor(wire) &&
        cw_curve_secure(&wire->curve, &wire->zmq, wire->context, wire->socket, listens) &&
        (listens ? wire->zmq.bind : wire->zmq.connect)(wire->socket, endpoint->address) == 0)
        return wire;
    cw_fail(error, "cannot %s %s: %s", listens ? "listen on" : "connect to", endpoint->address,
            wire->zmq.strerror(errno));
    cw_wire_close(wire);
    return NULL;
}

cw_wire *cw_wire_listen(const char *endpoint, const cw_key_files *keys, unsigned seats,
                        cw_error *error)
{
    cw_endpoint parsed;
    if (!cw_endpoint_parse(&parsed, endpoint, error) ||
        !cw_endpoint_check_free(&parsed, keys->allow || keys->insecure, error) ||
        !cw_endpoint_resolve(&parsed, error))
        return NULL;
    cw_wire *wire = open_wire(&parsed, keys, true, error);
    if (wire) {
        wire->seats = seats;
        cw_endpoint_claim(&wire->endpoint);
    }
    return wire;
}

cw_wire *cw_wire_connect(const char *endpoint, const cw_key_files *keys, cw_error *error)
{
    cw_endpoint parsed;
    return cw_endpoint_parse(&parsed, endpoint, error) ? open_wire(&parsed, keys, false, error)
                                                       : NULL;
}

const char *cw_wire_transport(const cw_wire *wire)
{
    return wire->endpoint.transport;
}

static void lose_peer(peer *one)
{
    if (!one->lost)
        one->lost_ms = cw_wall_ms();
    one->lost = true;
}

static void note_rebuff(cw_wire *wire, uint16_t event, uint32_t detail)
{
    bool has_keys = wire->curve.ring.peer_count;
    if (event == ZMQ_EVENT_HANDSHAKE_FAILED_AUTH)
        wire->rebuff = CW_REBUFF_NOT_ALLOWED;
    else if (event == ZMQ_EVENT_HANDSHAKE_FAILED_PROTOCOL &&
             detail == ZMQ_PROTOCOL_ERROR_ZMTP_MECHANISM_MISMATCH)
        wire->rebuff = has_keys ? CW_REBUFF_HAS_NO_KEYS : CW_REBUFF_NEEDS_KEYS;
    else if (has_keys && wire->rebuff == CW_REBUFF_NONE)
        wire->rebuff = CW_REBUFF_HUNG_UP;
}

cw_rebuff cw_wire_rebuff(const cw_wire *wire)
{
    return wire->rebuff;
}

static void note_event(cw_wire *wire, uint16_t event, uint32_t descriptor)
{
    bool closed = event == ZMQ_EVENT_DISCONNECTED;
    if (!wire->listens) {
        wire->newly_connected = !closed;
        wire->disconnected = closed;
    } else if (descriptor < TRACKED_DESCRIPTORS) {
        wire->closed[descriptor] = closed;
    }
    for (peer *one = wire->peers; closed && one < wire->peers + wire->seats; one++)
        if (one->adopted && (!wire->listens || (int)descriptor == one->descriptor))
            lose_peer(one);
}

// An event has two parts: a 16-bit number with a 32-bit value, and then an address.
static void read_events(cw_wire *wire)
{
    uint16_t event;
    uint32_t value;
    uint8_t part[sizeof event + sizeof value];
    while (wire->zmq.recv(wire->monitor, part, sizeof part, ZMQ_DONTWAIT) >= 0) {
        memcpy(&event, part, sizeof event);
        memcpy(&value, part + sizeof event, sizeof value);
        (void)wire->zmq.recv(wire->monitor, part, sizeof part, 0);
        (event & REBUFFS ? note_rebuff : note_event)(wire, event, value);
    }
    cw_curve_keep_gate(&wire->curve, &wire->zmq);
    wire->watched_ms = cw_wall_ms();
}

// The parts of a message arrive together, so only a signal can delay the next.
static void receive_next_part(cw_wire *wire)
{
    while (wire->zmq.msg_recv(&wire->message, wire->socket, 0) < 0 && errno == EINTR)
        continue;
}

// While a seat is free, a new connection is as much worth waking for as a frame.
static void wait_for_frame_or_event(cw_wire *wire)
{
    zmq_pollitem_t items[] = {{.socket = wire->socket, .events = ZMQ_POLLIN},
                              {.socket = wire->monitor, .events = ZMQ_POLLIN},
                              {.socket = wire->curve.gate, .events = ZMQ_POLLIN}};
    (void)wire->zmq.poll(items, (int)CW_COUNT_OF(items) - !wire->curve.gate, CW_WIRE_WAIT_MS);
    read_events(wire);
}

static unsigned seat_of(const cw_wire *wire, const route *sender)
{
    for (const peer *one = wire->peers; one < wire->peers + wire->seats; one++)
        if (one->adopted && sender->bytes == one->route.bytes &&
            memcmp(sender->id, one->route.id, sender->bytes) == 0)
            return (unsigned)(one - wire->peers);
    return CW_STRANGER;
}

bool cw_wire_receive(cw_wire *wire, bool wait, cw_wire_packet *packet)
{
    const bool full = wire->adopted == wire->seats;
    if (wait && !full)
        wait_for_frame_or_event(wire);
    if (wire->zmq.msg_recv(&wire->message, wire->socket, wait && full ? 0 : ZMQ_DONTWAIT) < 0)
        return false;

    *packet = (cw_wire_packet){0};
    if (wire->listens) {
        route *sender = &wire->sender;
        sender->bytes = cw_min(wire->zmq.msg_size(&wire->message), MAX_ROUTE_BYTES);
        memcpy(sender->id, wire->zmq.msg_data(&wire->message), sender->bytes);
        packet->seat = seat_of(wire, sender);
        receive_next_part(wire);
    }
    packet->one_part = !wire->zmq.msg_more(&wire->message);
    while (wire->zmq.msg_more(&wire->message))
        receive_next_part(wire);
    packet->data = wire->zmq.msg_data(&wire->message);
    packet->bytes = wire->zmq.msg_size(&wire->message);
    return true;
}

bool cw_wire_newly_connected(cw_wire *wire)
{
    read_events(wire);
    bool connected = wire->newly_connected;
    wire->newly_connected = false;
    return connected;
}

void cw_wire_adopt(cw_wire *wire, unsigned seat)
{
    read_events(wire);
    wire->adopted++;
    peer *one = &wire->peers[seat];
    *one = (peer){.route = wire->sender,
                  .adopted = true,
                  .descriptor = wire->zmq.msg_get(&wire->message, ZMQ_SRCFD)};
    unsigned index = (unsigned)one->descriptor;
    if (wire->listens ? index < TRACKED_DESCRIPTORS && wire->closed[index] : wire->disconnected)
        lose_peer(one);
}

bool cw_wire_peer_is_gone(cw_wire *wire, unsigned seat)
{
    uint64_t now_ms = cw_wall_ms();
    if (wire->peers[seat].lost)
        return now_ms - wire->peers[seat].lost_ms >= LAST_FRAMES_MS;
    if (now_ms - wire->watched_ms >= CW_WIRE_WAIT_MS)
        read_events(wire);
    return false;
}

static bool send_part(cw_wire *wire, const void *data, size_t bytes, int flags)
{
    // With no high-water mark and no waiting, one signal at most can get in the way. Retrying
    // without end would spin in a forked child, where every call fails in this way.
    for (int attempt = 0; attempt < 3; attempt++) {
        if (wire->zmq.send(wire->socket, data, bytes, flags | ZMQ_DONTWAIT) >= 0)
            return true;
        if (errno != EINTR)
            break;
    }
    return false;
}

bool cw_wire_send(cw_wire *wire, unsigned seat, const void *data, size_t bytes, cw_error *error)
{
    const route *to = seat == CW_STRANGER ? &wire->sender : &wire->peers[seat].route;
    if (bytes > CW_MAX_FRAME_BYTES)
        return cw_fail(error, "a frame of %zu bytes is too large to send", bytes);
    if ((!wire->listens || send_part(wire, to->id, to->bytes, ZMQ_SNDMORE)) &&
        send_part(wire, data, bytes, 0))
        return true;
    return cw_fail(error, "cannot send on %s: %s", wire->endpoint.address,
                   wire->zmq.strerror(errno));
}

void cw_wire_vacate(cw_wire *wire)
{
    cw_endpoint_release(&wire->endpoint);
}

void cw_wire_close(cw_wire *wire)
{
    if (!wire)
        return;
    cw_wire_vacate(wire);
    (void)wire->zmq.msg_close(&wire->message);
    if (wire->adopted)
        read_events(wire);
    if (wire->socket) {
        // The end that connects would linger for a listener to come back.
        if (!wire->listens && (wire->peers[0].lost || !wire->adopted))
            (void)set_option(wire, wire->socket, ZMQ_LINGER, 0);
        (void)wire->zmq.socket_monitor(wire->socket, NULL, 0);
        (void)wire->zmq.close(wire->socket);
    }
    if (wire->monitor)
        (void)wire->zmq.close(wire->monitor);
    cw_curve_close(&wire->curve, &wire->zmq);
    while (wire->context && wire->zmq.ctx_term(wire->context) != 0 && errno == EINTR)
        continue;
    free(wire);
}
