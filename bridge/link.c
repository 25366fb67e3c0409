// A link between its greeting and its goodbye: batches out, and checked messages in.
#include "bridge/blame.h"
#include "bridge/link_state.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// A frame this large leaves at once, so that one more message of any size still fits the limit.
enum { FULL_FRAME_BYTES = 4 << 20 };

bool cw_link_fail(const cw_link *link, cw_error *error, const char *what)
{
    const cw_link_setup *setup = &link->setup;
    const bool has_client = setup->end == CW_MEMORY_TO_GPU;
    const char *name =
        has_client ? cw_client_name(&setup->terms) : cw_role_name(link->traits->peer_role);
    if (has_client && setup->terms.clients > 1)
        return cw_fail(error, "client %" PRIu32 " (%s) at %s %s", setup->terms.client, name,
                       setup->endpoint, what);
    return cw_fail(error, "the %s at %s %s", name, setup->endpoint, what);
}

bool cw_fail_with_peer_text(cw_error *error, const char *text)
{
    char *added = error->text + strlen(error->text);
    cw_fail_more(error, "%s", text);
    for (; *added; added++)
        if (iscntrl((unsigned char)*added))
            *added = ' ';
    return false;
}

bool cw_link_blame(cw_link *link, cw_error *error)
{
    cw_error breach = *error;
    link->broken = true;
    cw_blame_note(CW_BLAME_BREACH);
    cw_link_fail(link, error, "broke the protocol: ");
    return cw_fail_more(error, "%s", breach.text);
}

bool cw_link_record(cw_link *link, bool own, const uint8_t *frame, size_t bytes, cw_error *error)
{
    cw_side sender = link->traits->listens == own ? CW_LISTENER : CW_CONNECTOR;
    return cw_record_write(&link->recorder, sender, frame, bytes, error);
}

bool cw_link_send_frame(cw_link *link, cw_frame *frame, cw_error *error)
{
    cw_outbox *outbox = &link->outbox;
    frame->run_id = link->run_id;
    frame->sequence = link->frames_sent++;
    bool sent = cw_outbox_append(outbox, frame, error) &&
                cw_wire_send(link->wire, link->seat, outbox->data, outbox->bytes, error) &&
                cw_link_record(link, true, outbox->data, outbox->bytes, error);
    cw_outbox_clear(outbox);
    return sent;
}

static bool send_batch(cw_link *link, cw_promise promise, cw_error *error)
{
    const cw_codec *codec = link->traits->sends;
    if (link->outbox.messages && codec->seal && !codec->seal(&link->outbox, error))
        return false;
    cw_frame frame = COWARP__FRAME__INIT;
    frame.next_ps = promise.next_ps;
    frame.seen = promise.seen;
    return cw_link_send_frame(link, &frame, error);
}

bool cw_link_flush(cw_link *link, cw_error *error)
{
    return !link->outbox.messages || send_batch(link, link->sync.told, error);
}

bool cw_link_send(cw_link *link, const cw_message *message, cw_error *error)
{
    cw_outbox *outbox = &link->outbox;
    if (!cw_ledger_sent(link->ledger, message, error) ||
        !link->traits->sends->put(outbox, message, error))
        return false;
    cw_sync_send(&link->sync, message->time_ps);
    bool full = ++outbox->messages == CW_FRAME_MESSAGES || outbox->bytes >= FULL_FRAME_BYTES;
    return !full || cw_link_flush(link, error);
}

bool cw_link_promise(cw_link *link, cw_time wake_ps, cw_error *error)
{
    cw_time next_ps = cw_time_add(wake_ps, link->setup.terms.latency_ps);
    return !cw_sync_owes(&link->sync, next_ps) ||
           send_batch(link, cw_sync_tell(&link->sync, next_ps), error);
}

bool cw_link_next_packet(cw_link *link, bool wait, cw_wire_packet *packet)
{
    if (link->handed) {
        *packet = *link->handed;
        link->handed = NULL;
        return true;
    }
    for (; !link->switched && cw_wire_receive(link->wire, wait, packet); wait = false) {
        if (packet->seat != CW_STRANGER)
            return true;
        cw_link_turn_away(link, packet, "it is already serving another peer");
    }
    return false;
}

static void empty_inbox(cw_link *link)
{
    cw_frame_free(link->inbox);
    link->inbox = NULL;
    link->inbox_taken = 0;
}

static bool fill_inbox(cw_link *link, const cw_wire_packet *packet, cw_error *error)
{
    if (!packet->one_part)
        return cw_fail(error, "a message of several parts");
    link->inbox = cw_frame_parse(packet->data, packet->bytes);
    if (!link->inbox)
        return cw_fail(error, "a malformed frame of %zu bytes", packet->bytes);
    if (!cw_frame_check(link->inbox, link->run_id, link->frames_received++, link->traits->receives,
                        error))
        return false;
    if (link->inbox->goodbye)
        cw_link_note_goodbye(link, link->inbox->goodbye);
    return true;
}

static bool take_message(cw_link *link, cw_message *message, cw_error *error)
{
    return link->traits->receives->get(link->inbox, link->inbox_taken++, message, error) &&
           cw_sync_receive(&link->sync, message->time_ps, error) &&
           cw_ledger_received(link->ledger, message, error);
}

// A batch's promise counts only once all its messages have been handed out.
static bool finish_batch(cw_link *link, cw_error *error)
{
    cw_promise promise = {.next_ps = link->inbox->next_ps, .seen = link->inbox->seen};
    empty_inbox(link);
    return cw_sync_hear(&link->sync, promise, error);
}

static cw_link_news breach(cw_link *link, cw_error *error)
{
    empty_inbox(link);
    cw_link_blame(link, error);
    return CW_LINK_FAILED;
}

cw_link_news cw_link_receive(cw_link *link, bool wait, cw_message *message, cw_error *error)
{
    for (; !link->peer_left; wait = false) {
        cw_wire_packet packet;
        if (link->inbox && link->inbox_taken < link->traits->receives->count(link->inbox))
            return take_message(link, message, error) ? CW_LINK_MESSAGE : breach(link, error);
        if (link->inbox) {
            if (!finish_batch(link, error))
                return breach(link, error);
        } else if (cw_link_next_packet(link, wait, &packet)) {
            if (!cw_link_record(link, false, packet.data, packet.bytes, error))
                return CW_LINK_FAILED;
            if (!fill_inbox(link, &packet, error))
                return breach(link, error);
        } else if (!link->switched && cw_wire_peer_is_gone(link->wire, 0)) {
            cw_link_describe_loss(link, error);
            return CW_LINK_FAILED;
        } else {
            return CW_LINK_QUIET;
        }
    }
    cw_link_describe_goodbye(link, error);
    return CW_LINK_LEFT;
}

bool cw_link_watch(cw_link *link, cw_error *error)
{
    if (!cw_wire_peer_is_gone(link->wire, 0))
        return true;
    cw_message dropped; // a goodbye, which explains more, may lie behind these
    while (cw_link_receive(link, false, &dropped, error) == CW_LINK_MESSAGE)
        continue;
    return false;
}

const cw_sync *cw_link_sync(const cw_link *link)
{
    return &link->sync;
}

const cw_link_terms *cw_link_agreed_terms(const cw_link *link)
{
    return &link->setup.terms;
}

const char *cw_link_transport(const cw_link *link)
{
    return cw_wire_transport(link->wire);
}

uint64_t cw_link_frames(const cw_link *link)
{
    return link->frames_sent + link->frames_received;
}
