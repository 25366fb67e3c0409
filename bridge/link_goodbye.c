// How a link ends: by an exchange of goodbyes, or by the loss of the peer.
#include "bridge/blame.h"
#include "bridge/link_state.h"
#include "bridge/wall_clock.h"

_Static_assert((int)CW_LEAVE_INTERRUPTED == (int)COWARP__GOODBYE__REASON__INTERRUPTED &&
                   (int)CW_LEAVE_FAILED == (int)COWARP__GOODBYE__REASON__FAILED,
               "the numbers on the wire are ours");

Cowarp__Goodbye cw_goodbye_body(const cw_goodbye *goodbye)
{
    Cowarp__Goodbye body = COWARP__GOODBYE__INIT;
    body.reason = (Cowarp__Goodbye__Reason)goodbye->reason;
    body.message = (char *)goodbye->message;
    body.time_ps = goodbye->time_ps;
    return body;
}

cw_goodbye cw_goodbye_of(const Cowarp__Goodbye *goodbye, cw_error *words)
{
    cw_fail_with_peer_text(words, goodbye->message);
    return (cw_goodbye){
        .reason = (cw_leaving)cw_min((uint32_t)goodbye->reason, CW_LEAVE_FAILED),
        .time_ps = cw_min(goodbye->time_ps, CW_STAMP_LIMIT),
        .message = words->text[0] ? words->text : NULL,
    };
}

void cw_link_note_goodbye(cw_link *link, const Cowarp__Goodbye *goodbye)
{
    link->peer_left = true;
    link->peer_goodbye = cw_goodbye_of(goodbye, &link->peer_message);
    if (link->peer_goodbye.reason != CW_LEAVE_DONE)
        cw_blame_note(CW_BLAME_PEER);
}

const cw_goodbye *cw_link_peer_goodbye(const cw_link *link)
{
    return link->peer_left ? &link->peer_goodbye : NULL;
}

bool cw_link_describe_goodbye(const cw_link *link, cw_error *error)
{
    static const char *const phrases[] = {[CW_LEAVE_DONE] = "has left",
                                          [CW_LEAVE_INTERRUPTED] = "was interrupted",
                                          [CW_LEAVE_FAILED] = "gave up"};
    const cw_goodbye *goodbye = &link->peer_goodbye;
    cw_link_fail(link, error, phrases[goodbye->reason]);
    if (goodbye->message && goodbye->reason == CW_LEAVE_FAILED)
        cw_fail_more(error, ": %s", goodbye->message);
    return false;
}

bool cw_link_check_left_in_order(const cw_link *link, cw_error *error)
{
    return link->peer_goodbye.reason == CW_LEAVE_DONE || cw_link_describe_goodbye(link, error);
}

bool cw_link_describe_loss(cw_link *link, cw_error *error)
{
    link->peer_gone = true;
    cw_blame_note(CW_BLAME_PEER);
    return cw_link_fail(link, error, "is gone: the connection closed without a goodbye");
}

bool cw_link_send_goodbye(cw_link *link, const cw_goodbye *goodbye, cw_error *error)
{
    if (goodbye->reason != CW_LEAVE_DONE)
        cw_blame_note(CW_BLAME_SELF);
    Cowarp__Goodbye body = cw_goodbye_body(goodbye);
    cw_frame frame = COWARP__FRAME__INIT;
    frame.goodbye = &body;
    return cw_link_flush(link, error) && cw_link_send_frame(link, &frame, error);
}

// Whatever else the peer still sends no longer matters, so it is not checked.
bool cw_link_look_for_goodbye(cw_link *link, const cw_wire_packet *packet, cw_error *error)
{
    cw_frame *frame = cw_frame_parse(packet->data, packet->bytes);
    link->frames_received++;
    if (frame && frame->goodbye && frame->run_id == link->run_id)
        cw_link_note_goodbye(link, frame->goodbye);
    cw_frame_free(frame);
    return cw_link_record(link, false, packet->data, packet->bytes, error);
}

static bool await_goodbye(cw_link *link, cw_leaving reason, cw_error *error)
{
    // A GPU writes its statistics before it answers its host, however the run went.
    bool patient =
        !link->broken && (reason == CW_LEAVE_DONE ||
                          (reason == CW_LEAVE_FAILED && link->setup.end == CW_HOST_TO_GPU));
    uint64_t started_ms = cw_wall_ms();
    while (!link->peer_left) {
        cw_wire_packet packet;
        if (cw_link_next_packet(link, true, &packet)) {
            if (!cw_link_look_for_goodbye(link, &packet, error))
                return false;
        } else if (cw_wire_peer_is_gone(link->wire, 0)) {
            return reason != CW_LEAVE_DONE || cw_link_describe_loss(link, error);
        }
        if ((!patient || *link->setup.interrupt) && cw_wall_ms() - started_ms >= CW_IMPATIENT_MS)
            return true;
    }
    return reason != CW_LEAVE_DONE || cw_link_check_left_in_order(link, error);
}

static void turn_away_waiting(cw_link *link, const cw_goodbye *goodbye)
{
    const char *why = goodbye->message ? goodbye->message : "it is shutting down";
    cw_wire_packet packet;
    while (link->traits->listens && cw_wire_receive(link->wire, false, &packet))
        cw_link_turn_away(link, &packet, why);
}

bool cw_link_leave(cw_link *link, const cw_goodbye *goodbye, cw_error *error)
{
    // First, because a script may start the next listener as soon as the peer has its answer.
    cw_wire_vacate(link->wire);
    if (!link->greeted) {
        turn_away_waiting(link, goodbye);
        return true;
    }
    if (link->peer_gone)
        return true;
    bool acknowledges = link->peer_left;
    return cw_link_send_goodbye(link, goodbye, error) &&
           (acknowledges || await_goodbye(link, goodbye->reason, error));
}
