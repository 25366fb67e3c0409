// Opening a link, and the exchange of hellos.
#include "bridge/blame.h"
#include "bridge/link_state.h"
#include "bridge/wall_clock.h"

#include <stdlib.h>
#include <sys/random.h>

cw_link *cw_link_create(const cw_link_setup *setup, cw_error *error)
{
    cw_link *link = calloc(1, sizeof *link);
    if (link)
        link->ledger = cw_ledger_create(setup->end, &setup->terms);
    if (!link || !link->ledger) {
        free(link);
        cw_fail(error, "out of memory");
        return NULL;
    }
    link->setup = *setup;
    link->traits = cw_end_traits_of(setup->end);
    link->opened_ms = cw_wall_ms();
    return link;
}

cw_link *cw_link_open(const cw_link_setup *setup, cw_error *error)
{
    cw_link *link = cw_link_create(setup, error);
    if (!link)
        return NULL;
    if (getentropy(&link->run_id, sizeof link->run_id) != 0)
        cw_fail(error, "cannot draw a random run id");
    else if (link->traits->listens)
        link->wire = cw_wire_listen(setup->endpoint, &setup->keys, 1, error);
    else
        link->wire = cw_wire_connect(setup->endpoint, &setup->keys, error);
    if (link->wire &&
        (!setup->record_path || cw_record_create_numbered(&link->recorder, setup->record_path,
                                                          setup->record_index, error)))
        return link;
    cw_link_close(link);
    return NULL;
}

void cw_link_close(cw_link *link)
{
    if (!link)
        return;
    if (!link->switched)
        cw_wire_close(link->wire);
    cw_record_finish(&link->recorder);
    cw_ledger_destroy(link->ledger);
    cw_frame_free(link->inbox);
    cw_outbox_destroy(&link->outbox);
    free(link);
}

void cw_link_ask_for_promises(cw_link *link)
{
    link->setup.terms.eager = true;
}

// Returns what the caller must free, or NULL.
static uint8_t *encode_hello(const cw_link *link, uint64_t run_id, const char *refusal,
                             size_t *bytes, cw_error *error)
{
    cw_hello hello = cw_hello_make(link->setup.end, &link->setup.terms);
    hello.refusal = (char *)refusal;
    if (hello.may_share && link->setup.connect_timeout_ms != UINT64_MAX)
        hello.patience_ms = link->setup.connect_timeout_ms;
    cw_frame frame = COWARP__FRAME__INIT;
    frame.run_id = run_id;
    frame.hello = &hello;
    uint8_t *data = malloc(cowarp__frame__get_packed_size(&frame));
    if (data)
        *bytes = cowarp__frame__pack(&frame, data);
    else
        cw_fail(error, "out of memory");
    return data;
}

// It may go to a stranger, so it stays out of the outbox.
static bool send_hello(cw_link *link, unsigned seat, uint64_t run_id, const char *refusal,
                       cw_error *error)
{
    size_t bytes;
    uint8_t *data = encode_hello(link, run_id, refusal, &bytes, error);
    bool sent = data && cw_wire_send(link->wire, seat, data, bytes, error);
    free(data);
    return sent;
}

// A recording begins with the listener's hello, which states the terms that were agreed.
static bool record_own_hello(cw_link *link, cw_error *error)
{
    size_t bytes;
    uint8_t *data = encode_hello(link, link->run_id, NULL, &bytes, error);
    bool recorded = data && cw_link_record(link, true, data, bytes, error);
    free(data);
    return recorded;
}

cw_frame *cw_link_parse_hello(const cw_wire_packet *packet)
{
    cw_frame *frame = packet->one_part ? cw_frame_parse(packet->data, packet->bytes) : NULL;
    if (cw_frame_is_hello(frame))
        return frame;
    cw_frame_free(frame);
    return NULL;
}

void cw_link_turn_away(cw_link *link, const cw_wire_packet *packet, const char *why)
{
    cw_frame *frame = cw_link_parse_hello(packet);
    cw_error unimportant;
    if (frame)
        (void)send_hello(link, CW_STRANGER, frame->run_id, why, &unimportant);
    cw_frame_free(frame);
}

static void begin(cw_link *link, const cw_frame *theirs)
{
    link->run_id = theirs->run_id;
    link->sync.eager =
        theirs->hello->eager || cw_hello_make(link->setup.end, &link->setup.terms).eager;
    link->sync.reply_latency_ps = link->setup.terms.latency_ps;
    link->frames_sent = link->frames_received = 1;
    link->greeted = true;
}

// Only now does a memory know how many channels there are to account for.
static bool renew_ledger(cw_link *link, cw_error *error)
{
    cw_ledger_destroy(link->ledger);
    link->ledger = cw_ledger_create(link->setup.end, &link->setup.terms);
    return link->ledger || cw_fail(error, "out of memory");
}

bool cw_link_refuse(cw_link *link, const cw_frame *hello, const char *why, cw_error *error)
{
    (void)send_hello(link, link->seat, hello->run_id, why, error);
    return cw_fail(error, "refused a peer at %s: %s", link->setup.endpoint, why);
}

bool cw_link_accept(cw_link *link, const cw_frame *hello, cw_error *error)
{
    cw_error cause;
    if (!renew_ledger(link, &cause))
        return cw_link_refuse(link, hello, cause.text, error);
    begin(link, hello);
    return send_hello(link, link->seat, hello->run_id, NULL, error) &&
           record_own_hello(link, error);
}

static bool answer_client(cw_link *link, const cw_frame *frame, cw_error *error)
{
    cw_wire_adopt(link->wire, 0);
    cw_error mismatch;
    if (cw_hello_agree(link->setup.end, &link->setup.terms, frame->hello, &mismatch))
        return cw_link_accept(link, frame, error);
    return cw_link_refuse(link, frame, mismatch.text, error);
}

static bool hear_listener(cw_link *link, const cw_frame *frame, cw_error *error)
{
    if (frame->run_id != link->run_id)
        return true;
    if (frame->hello->refusal[0]) {
        cw_blame_note(CW_BLAME_PEER);
        cw_fail(error, "the %s at %s refused the link: ", cw_role_name(frame->hello->role),
                link->setup.endpoint);
        return cw_fail_with_peer_text(error, frame->hello->refusal);
    }
    cw_error mismatch;
    bool agreed = cw_hello_agree(link->setup.end, &link->setup.terms, frame->hello, &mismatch);
    // Even after a mismatch: the listener thinks the link is up, and is owed a goodbye.
    cw_wire_adopt(link->wire, 0);
    begin(link, frame);
    if (agreed)
        return true;
    link->broken = true;
    return cw_fail(error, "refused the peer at %s: %s", link->setup.endpoint, mismatch.text);
}

bool cw_link_check_patience(const cw_link *link, cw_error *error)
{
    static const char *const refusals[] = {
        [CW_REBUFF_NOT_ALLOWED] = "does not allow this key; add its .pub file to --allow there",
        [CW_REBUFF_NEEDS_KEYS] = "needs keys; give --key and --server-key",
        [CW_REBUFF_HAS_NO_KEYS] = "listens without keys; give it --key and --allow",
    };
    cw_rebuff rebuff = cw_wire_rebuff(link->wire);
    if (refusals[rebuff])
        return cw_link_fail(link, error, refusals[rebuff]);
    if (cw_wall_ms() - link->opened_ms <= link->setup.connect_timeout_ms)
        return true;
    cw_fail(error, "no %s %s at %s within %g s (--connect-timeout)",
            cw_role_name(link->traits->peer_role), link->traits->listens ? "called" : "answered",
            link->setup.endpoint, (double)link->setup.connect_timeout_ms / 1000);
    return rebuff == CW_REBUFF_HUNG_UP &&
           cw_fail_more(error, "; it hung up, as it would if --server-key is not its key");
}

bool cw_link_greet(cw_link *link, cw_error *error)
{
    if (cw_wire_newly_connected(link->wire) && !send_hello(link, 0, link->run_id, NULL, error))
        return false;
    cw_wire_packet packet;
    cw_frame *frame =
        cw_wire_receive(link->wire, true, &packet) ? cw_link_parse_hello(&packet) : NULL;
    if (!frame)
        return cw_link_check_patience(link, error);
    bool ok = (link->traits->listens ? answer_client : hear_listener)(link, frame, error);
    cw_frame_free(frame);
    return ok && (!link->greeted || link->traits->listens ||
                  cw_link_record(link, false, packet.data, packet.bytes, error));
}

bool cw_link_is_greeted(const cw_link *link)
{
    return link->greeted;
}

bool cw_link_await_greeting(cw_link *link, cw_error *error)
{
    while (!link->greeted) {
        if (*link->setup.interrupt)
            return cw_fail(error, "interrupted");
        if (!cw_link_greet(link, error))
            return false;
    }
    return true;
}
