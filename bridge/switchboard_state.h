// What switchboard.c shares with switchboard_greeting.c.
#ifndef CW_SWITCHBOARD_STATE_H
#define CW_SWITCHBOARD_STATE_H

#include "bridge/link_state.h"
#include "bridge/switchboard.h"

typedef struct cw_seat {
    cw_link *link;
    cw_frame *hello; // one that cannot be answered until another client has stated the geometry
    bool taken, released;
    uint64_t taken_ms, patience_ms; // the second is 0 for no limit
} cw_seat;

struct cw_switchboard {
    cw_link_terms terms; // the memory's own
    uint32_t clients;
    cw_wire *wire;
    const cw_link *first; // to be greeted, which has settled the geometry; or NULL
    uint32_t taken;       // seats
    uint64_t outstanding; // of the greeted clients together
    cw_wire_packet packet;
    cw_link *reading; // whose packet that is, until its messages have been handed out
    cw_seat seats[CW_MAX_CLIENTS];
};

// Gives the sender of the last packet a seat, or turns it away. Fails on a mismatch.
bool cw_switchboard_greet(cw_switchboard *board, cw_error *error);

// Fails once the memory, or a client, has waited long enough for those that have not come.
bool cw_switchboard_check_patience(const cw_switchboard *board, cw_error *error);

#endif
