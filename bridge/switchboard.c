#include "bridge/switchboard_state.h"
#include "bridge/wall_clock.h"

#include <stdlib.h>

static bool add_link(cw_switchboard *board, const cw_link_setup *setup, uint32_t client,
                     cw_error *error)
{
    cw_link *link = board->seats[client].link = cw_link_create(setup, error);
    if (!link)
        return false;
    link->switched = true;
    link->wire = board->wire;
    link->seat = client;
    link->setup.terms.clients = board->clients > 1 ? board->clients : 0;
    return !setup->record_path ||
           cw_record_create_numbered(&link->recorder, setup->record_path, client, error);
}

cw_switchboard *cw_switchboard_open(const cw_link_setup *setup, uint32_t clients, cw_error *error)
{
    cw_switchboard *board = calloc(1, sizeof *board);
    if (!board) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    board->terms = setup->terms;
    board->clients = clients;
    board->wire = cw_wire_listen(setup->endpoint, &setup->keys, clients, error);
    bool opened = board->wire;
    for (uint32_t client = 0; opened && client < clients; client++)
        opened = add_link(board, setup, client, error);
    if (opened)
        return board;
    cw_switchboard_close(board);
    return NULL;
}

void cw_switchboard_close(cw_switchboard *board)
{
    if (!board)
        return;
    cw_wire_close(board->wire);
    for (cw_seat *seat = board->seats; seat < board->seats + board->clients; seat++) {
        cw_link_close(seat->link);
        cw_frame_free(seat->hello);
    }
    free(board);
}

cw_link *cw_switchboard_link(const cw_switchboard *board, uint32_t client)
{
    cw_link *link = board->seats[client].link;
    return link->greeted ? link : NULL;
}

// One whose connection has closed, though it has not said goodbye; or NULL.
static cw_link *find_lost(const cw_switchboard *board)
{
    for (const cw_seat *seat = board->seats; seat < board->seats + board->clients; seat++)
        if (seat->taken && !seat->link->peer_left && !seat->link->peer_gone &&
            cw_wire_peer_is_gone(board->wire, seat->link->seat))
            return seat->link;
    return NULL;
}

static bool check_silence(const cw_switchboard *board, cw_error *error)
{
    cw_link *lost = find_lost(board);
    return lost ? cw_link_describe_loss(lost, error) : cw_switchboard_check_patience(board, error);
}

cw_link_news cw_switchboard_receive(cw_switchboard *board, bool wait, uint32_t *client,
                                    cw_message *message, cw_error *error)
{
    for (;; wait = false) {
        if (board->reading) {
            *client = board->reading->seat;
            const cw_link_news news = cw_link_receive(board->reading, false, message, error);
            if (news != CW_LINK_MESSAGE)
                board->reading = NULL;
            if (news != CW_LINK_QUIET)
                return news;
        }
        if (!cw_wire_receive(board->wire, wait, &board->packet))
            return check_silence(board, error) ? CW_LINK_QUIET : CW_LINK_FAILED;
        if (board->packet.seat == CW_STRANGER)
            return cw_switchboard_greet(board, error) && cw_switchboard_check_patience(board, error)
                       ? CW_LINK_QUIET
                       : CW_LINK_FAILED;
        cw_link *link = board->seats[board->packet.seat].link;
        if (link->greeted && !link->peer_left) {
            link->handed = &board->packet;
            board->reading = link;
        }
    }
}

bool cw_switchboard_watch(cw_switchboard *board, cw_error *error)
{
    const cw_link *lost = find_lost(board);
    if (!lost)
        return true;
    for (;;) { // a goodbye, which explains more, may lie behind what has not been read
        uint32_t client;
        cw_message dropped;
        const cw_link_news news = cw_switchboard_receive(board, false, &client, &dropped, error);
        if (news == CW_LINK_FAILED || (news == CW_LINK_LEFT && client == lost->seat))
            return false;
    }
}

bool cw_switchboard_release(cw_switchboard *board, uint32_t client, cw_error *error)
{
    board->seats[client].released = true;
    return cw_link_send_goodbye(board->seats[client].link, &(cw_goodbye){0}, error);
}

// A client that has failed is not told its own words back.
static void say_goodbye(cw_switchboard *board, const cw_seat *seat, const cw_goodbye *goodbye,
                        const char *refusal)
{
    cw_link *link = seat->link;
    cw_error unimportant;
    if (seat->hello)
        (void)cw_link_refuse(link, seat->hello, refusal, &unimportant);
    else if (link->peer_left && link->peer_goodbye.reason != CW_LEAVE_DONE)
        (void)cw_switchboard_release(board, link->seat, &unimportant);
    else if (link->greeted && !link->peer_gone && !seat->released)
        (void)cw_link_send_goodbye(link, goodbye, &unimportant);
}

static bool awaits_goodbye(const cw_switchboard *board)
{
    for (const cw_seat *seat = board->seats; seat < board->seats + board->clients; seat++)
        if (seat->link->greeted && !seat->link->peer_left && !seat->link->peer_gone)
            return true;
    return false;
}

void cw_switchboard_leave(cw_switchboard *board, const cw_goodbye *goodbye)
{
    // First, because a script may start the next listener as soon as a client has its answer.
    cw_wire_vacate(board->wire);
    const char *refusal = goodbye->message ? goodbye->message : "it is shutting down";
    for (const cw_seat *seat = board->seats; seat < board->seats + board->clients; seat++)
        say_goodbye(board, seat, goodbye, refusal);
    const cw_wire_packet *packet = &board->packet;
    for (uint64_t started_ms = cw_wall_ms(); cw_wall_ms() - started_ms < CW_IMPATIENT_MS;) {
        const bool waits = awaits_goodbye(board);
        cw_error unimportant;
        cw_link *lost;
        if (!cw_wire_receive(board->wire, waits, &board->packet)) {
            if (!waits)
                return;
            if ((lost = find_lost(board)))
                lost->peer_gone = true;
        } else if (packet->seat == CW_STRANGER) {
            cw_link_turn_away(board->seats[0].link, packet, refusal);
        } else if (!board->seats[packet->seat].link->peer_left) {
            (void)cw_link_look_for_goodbye(board->seats[packet->seat].link, packet, &unimportant);
        }
    }
}
