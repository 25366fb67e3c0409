// Who gets a seat at a memory, and on what terms.
#include "bridge/switchboard_state.h"
#include "bridge/wall_clock.h"

#include <inttypes.h>

static bool is_shared(const cw_switchboard *board)
{
    return board->clients > 1;
}

static bool leaves_geometry_open(const cw_hello *hello)
{
    return hello->may_share && !hello->channels && !hello->channel_bytes;
}

static bool knows_geometry(const cw_switchboard *board)
{
    return board->first || (board->terms.channels && board->terms.channel_bytes);
}

// Only a GPU that has the memory to itself must have the memory's latency and limit.
static cw_link_terms offer(const cw_switchboard *board, const cw_hello *hello)
{
    cw_link_terms terms = board->terms;
    if (board->first) {
        terms.channels = board->first->setup.terms.channels;
        terms.channel_bytes = board->first->setup.terms.channel_bytes;
        terms.all_channels = 0;
    }
    if (is_shared(board) || leaves_geometry_open(hello)) {
        terms.latency_ps = hello->latency_ps ? hello->latency_ps : terms.latency_ps;
        terms.outstanding = hello->outstanding ? hello->outstanding : terms.outstanding;
    }
    return terms;
}

static bool agree(cw_switchboard *board, const cw_hello *hello, cw_link_terms *terms,
                  cw_error *error)
{
    *terms = offer(board, hello);
    if (leaves_geometry_open(hello) && !knows_geometry(board))
        return cw_fail(error,
                       "neither the memory nor any client states the channels and their size");
    if (!cw_hello_agree(CW_MEMORY_TO_GPU, terms, hello, error))
        return false;
    board->outstanding += terms->outstanding;
    if (board->terms.outstanding && board->outstanding > board->terms.outstanding)
        return cw_fail(error,
                       "a channel of this memory holds %" PRIu64 " requests, but its clients may "
                       "have %" PRIu64 " outstanding",
                       board->terms.outstanding, board->outstanding);
    terms->clients = is_shared(board) ? board->clients : 0;
    return !is_shared(board) || hello->may_share ||
           cw_fail(error, "the memory is shared, and this client is too old to share one");
}

static bool answer(cw_switchboard *board, cw_seat *seat, cw_error *error)
{
    cw_link *link = seat->link;
    cw_error mismatch;
    const bool accepted = agree(board, seat->hello->hello, &link->setup.terms, &mismatch)
                              ? cw_link_accept(link, seat->hello, error)
                              : cw_link_refuse(link, seat->hello, mismatch.text, error);
    if (accepted && !board->first)
        board->first = link;
    cw_frame_free(seat->hello);
    seat->hello = NULL;
    return accepted;
}

// A memory that is not shared has no use for the client's number.
static cw_seat *find_seat(cw_switchboard *board, uint32_t client, cw_error *why_not)
{
    if (!is_shared(board) && board->taken)
        cw_fail(why_not, "it is already serving another peer");
    else if (!is_shared(board))
        return board->seats;
    else if (client >= board->clients)
        cw_fail(why_not, "its clients are numbered from 0 to %" PRIu32 ", and this is %" PRIu32,
                board->clients - 1, client);
    else if (board->seats[client].taken)
        cw_fail(why_not, "it already has a client %" PRIu32 "; give each a --client of its own",
                client);
    else
        return &board->seats[client];
    return NULL;
}

bool cw_switchboard_greet(cw_switchboard *board, cw_error *error)
{
    cw_frame *frame = cw_link_parse_hello(&board->packet);
    cw_error why_not;
    cw_seat *seat = frame ? find_seat(board, frame->hello->client, &why_not) : NULL;
    if (!seat) {
        if (frame)
            cw_link_turn_away(board->seats[0].link, &board->packet, why_not.text);
        cw_frame_free(frame);
        return true;
    }
    cw_wire_adopt(board->wire, seat->link->seat);
    *seat = (cw_seat){.link = seat->link,
                      .hello = frame,
                      .taken = true,
                      .taken_ms = cw_wall_ms(),
                      .patience_ms = frame->hello->patience_ms};
    cw_hello_take_client(&seat->link->setup.terms, frame->hello);
    const bool is_last = ++board->taken == board->clients;
    if (!is_last && leaves_geometry_open(frame->hello) && !knows_geometry(board))
        return true;
    bool accepted = answer(board, seat, error);
    for (seat = board->seats; accepted && seat < board->seats + board->clients; seat++)
        accepted = !seat->hello || answer(board, seat, error);
    return accepted;
}

bool cw_switchboard_check_patience(const cw_switchboard *board, cw_error *error)
{
    if (board->taken == board->clients)
        return true;
    const cw_seat *absent = board->seats;
    while (absent->taken)
        absent++;
    const cw_link *link = absent->link;
    if (!is_shared(board))
        return cw_link_check_patience(link, error);
    const uint64_t now_ms = cw_wall_ms();
    uint64_t spent_ms = 0; // a limit that has run out
    if (now_ms - link->opened_ms > link->setup.connect_timeout_ms)
        spent_ms = link->setup.connect_timeout_ms;
    for (const cw_seat *seat = board->seats; seat < board->seats + board->clients; seat++)
        if (seat->patience_ms && !seat->released && now_ms - seat->taken_ms > seat->patience_ms)
            spent_ms = seat->patience_ms;
    return !spent_ms ||
           cw_fail(error,
                   "the memory has %" PRIu32 " clients (--clients), but client %u has not called "
                   "at %s within %g s (--connect-timeout)",
                   board->clients, link->seat, link->setup.endpoint, (double)spent_ms / 1000);
}
