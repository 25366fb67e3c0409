// Runs a memory model on the requests of its clients, in one order: stamp, client, channel and id.
// It does no I/O, so the clients may be behind links or in the same thread. Its failures, and the
// model's, are the peer's.
#ifndef CW_PEER_ARBITER_H
#define CW_PEER_ARBITER_H

#include "frontend/peer/peer.h"
#include "frontend/peer/requests.h"

typedef struct cw_arbiter {
    // The owner fills in these four, and zeroes the rest.
    cw_peer *peer; // which has the clients' counters
    cw_peer_memory model;
    void (*answer)(void *owner, uint32_t client, const cw_memory_response *response);
    void *owner;

    cw_peer_terms terms;
    cw_requests requests;
    uint64_t with_model, with_model_of[CW_MAX_CLIENTS]; // handed over, and not completed
    cw_time model_next_ps;
    cw_time now_ps; // where the current step began; nothing can complete earlier
} cw_arbiter;

// Once for each client, in any order. With the last, the model begins.
void cw_arbiter_seat(cw_arbiter *arbiter, uint32_t client, const cw_link_terms *terms);

// A request that keeps to that client's terms.
bool cw_arbiter_add(cw_arbiter *arbiter, uint32_t client, const cw_memory_request *request);

// CW_NEVER if it holds no request.
cw_time cw_arbiter_next_ps(cw_arbiter *arbiter);

// Handles what comes next, which must lie before bound_ps. No request to come is stamped earlier.
bool cw_arbiter_step(cw_arbiter *arbiter, cw_time bound_ps);

// The earliest that it can complete a request that it holds of this client, given the least bound
// of the others. For a client with none that is CW_NEVER, whatever the others do: this is what
// keeps time from creeping round a cycle of links.
cw_time cw_arbiter_wake_ps(cw_arbiter *arbiter, uint32_t client, cw_time others_bound_ps);

// Ends the model, if it has begun, and frees what the arbiter holds.
void cw_arbiter_end(cw_arbiter *arbiter, cw_time end_ps);

#endif
