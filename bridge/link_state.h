// What the three phases of a link share: link_greeting.c, link.c and link_goodbye.c; and
// switchboard.c, which puts several links on one wire.
#ifndef CW_LINK_STATE_H
#define CW_LINK_STATE_H

#include "bridge/hello.h"
#include "bridge/ledger.h"
#include "bridge/link.h"
#include "bridge/record_file.h"
#include "bridge/wire.h"

struct cw_link {
    cw_link_setup setup;
    const cw_end_traits *traits;
    cw_wire *wire;
    // A switchboard owns the wire, reads it, and hands each link its packets one at a time.
    bool switched;
    unsigned seat;
    const cw_wire_packet *handed;
    cw_ledger *ledger;
    cw_sync sync;
    cw_record_writer recorder;
    uint64_t opened_ms;
    uint64_t run_id;
    uint64_t frames_sent, frames_received;
    bool greeted, broken, peer_gone, peer_left;
    cw_goodbye peer_goodbye;
    cw_error peer_message;
    cw_frame *inbox; // the batch that is being handed out, or NULL
    size_t inbox_taken;
    cw_outbox outbox;
};

// A link that has no wire yet, and does not record.
cw_link *cw_link_create(const cw_link_setup *setup, cw_error *error);

// Returns NULL if the packet is no hello.
cw_frame *cw_link_parse_hello(const cw_wire_packet *packet);

// A listener's two answers to the hello of its adopted peer. The refusal always fails.
bool cw_link_accept(cw_link *link, const cw_frame *hello, cw_error *error);
bool cw_link_refuse(cw_link *link, const cw_frame *hello, const char *why, cw_error *error);

// Fails once the time for the greeting is up, or ZeroMQ's handshake has been refused.
bool cw_link_check_patience(const cw_link *link, cw_error *error);

// Starts an error with "the ROLE at ENDPOINT " and goes on with `what`. Returns false.
bool cw_link_fail(const cw_link *link, cw_error *error, const char *what);

// Adds a peer's text to an error, without the characters that could steer a terminal.
bool cw_fail_with_peer_text(cw_error *error, const char *text);

// Records a frame of this end, or of its peer, if the link is recorded at all.
bool cw_link_record(cw_link *link, bool own, const uint8_t *frame, size_t bytes, cw_error *error);

// Numbers the frame and sends it, after whatever the outbox holds.
bool cw_link_send_frame(cw_link *link, cw_frame *frame, cw_error *error);

// Sends the queued messages under the previous promise.
bool cw_link_flush(cw_link *link, cw_error *error);

// Answers a packet with a refusal if it is a hello, and otherwise ignores it.
void cw_link_turn_away(cw_link *link, const cw_wire_packet *packet, const char *why);

// Takes the peer's next packet, turning away others on the way.
bool cw_link_next_packet(cw_link *link, bool wait, cw_wire_packet *packet);

// It borrows the message.
Cowarp__Goodbye cw_goodbye_body(const cw_goodbye *goodbye);

// Its message is kept in `words`, which must be empty.
cw_goodbye cw_goodbye_of(const Cowarp__Goodbye *goodbye, cw_error *words);

// How long a failing end waits for a peer that may be busy, stopped or deaf.
enum { CW_IMPATIENT_MS = 2000 };

bool cw_link_send_goodbye(cw_link *link, const cw_goodbye *goodbye, cw_error *error);

// After this end's goodbye: records the packet, and notes it if it is the peer's.
bool cw_link_look_for_goodbye(cw_link *link, const cw_wire_packet *packet, cw_error *error);

void cw_link_note_goodbye(cw_link *link, const Cowarp__Goodbye *goodbye);
bool cw_link_describe_goodbye(const cw_link *link, cw_error *error);
bool cw_link_describe_loss(cw_link *link, cw_error *error);

#endif
