// A ZeroMQ socket that carries frames as bytes, and knows whether its peer is still there. A
// stopped or slow peer is still there. A listener may have several, each in a seat of its own; any
// other peer's seat is 0.
#ifndef CW_WIRE_H
#define CW_WIRE_H

#include "bridge/keys.h"
#include "bridge/message.h"

enum {
    CW_MAX_FRAME_BYTES = 272 << 20,
    CW_WIRE_WAIT_MS = 50, // the longest that one call blocks
    CW_STRANGER = CW_MAX_CLIENTS,
};

typedef struct cw_wire cw_wire;

typedef struct cw_wire_packet {
    const uint8_t *data; // lasts until the next receive
    size_t bytes;
    bool one_part;
    unsigned seat; // at a listener, CW_STRANGER for anyone but an adopted peer
} cw_wire_packet;

// Neither waits for the other end.
cw_wire *cw_wire_listen(const char *endpoint, const cw_key_files *keys, unsigned seats,
                        cw_error *error);
cw_wire *cw_wire_connect(const char *endpoint, const cw_key_files *keys, cw_error *error);

// How ZeroMQ's own handshake last went wrong, at the end that connects.
typedef enum cw_rebuff {
    CW_REBUFF_NONE,
    CW_REBUFF_HUNG_UP, // by a listener with another key, or by a tunnel with none behind it yet
    CW_REBUFF_NOT_ALLOWED,
    CW_REBUFF_NEEDS_KEYS,
    CW_REBUFF_HAS_NO_KEYS,
} cw_rebuff;

cw_rebuff cw_wire_rebuff(const cw_wire *wire);

// Removes a listener's socket file. Connections stay.
void cw_wire_vacate(cw_wire *wire);

// Allows a moment for frames that have not left yet, unless the peer is gone.
void cw_wire_close(cw_wire *wire);

const char *cw_wire_transport(const cw_wire *wire);

// Returns false if nothing came. A signal cuts a wait short.
bool cw_wire_receive(cw_wire *wire, bool wait, cw_wire_packet *packet);

// True once for each new connection of the end that connects; ZeroMQ remakes them silently.
bool cw_wire_newly_connected(cw_wire *wire);

// Makes the sender of the last packet a peer. From now on, losing that connection is final.
void cw_wire_adopt(cw_wire *wire, unsigned seat);

// Ask when a receive has returned nothing: true if the peer's connection is lost and none of its
// frames can still be on the way.
bool cw_wire_peer_is_gone(cw_wire *wire, unsigned seat);

// Does not block. CW_STRANGER stands for the sender of the last packet.
bool cw_wire_send(cw_wire *wire, unsigned seat, const void *data, size_t bytes, cw_error *error);

#endif
