// The requests that a memory has received and not yet answered. Each keeps its address in the host
// until it is released, and they are handed out in an order that no frame has a say in.
#ifndef CW_PEER_REQUESTS_H
#define CW_PEER_REQUESTS_H

#include "frontend/peer/cowarp-link.h"
#include "gpu_model/memory_port.h"

typedef struct cw_held_request {
    cw_peer_request shown; // first, so that the model's pointer leads back here
    uint64_t id;
    bool with_model;
    // For a clocked memory: the parts that it has taken, and those of them that it still holds.
    uint8_t parts_taken, parts_open;
    struct cw_held_request *next; // in a clocked memory's queue, or among the free ones
} cw_held_request;

// All zeros is an empty one.
typedef struct cw_requests {
    cw_held_request **waiting; // those from `taken` on have not been handed out
    size_t taken, count, capacity;
    bool unsorted;
    cw_held_request *free;
    struct cw_request_block *blocks;
} cw_requests;

// Returns false if the host has no memory.
bool cw_requests_add(cw_requests *requests, uint32_t client, const cw_memory_request *received);

// The stamp of the first that waits, or CW_NEVER.
cw_time cw_requests_next_ps(cw_requests *requests);

// The same for one client's.
cw_time cw_requests_next_of_ps(cw_requests *requests, uint32_t client);

// The first by stamp, client, channel and id, or NULL if none waits that is stamped before
// bound_ps.
cw_held_request *cw_requests_take(cw_requests *requests, cw_time bound_ps);

void cw_requests_release(cw_requests *requests, cw_held_request *request);
void cw_requests_destroy(cw_requests *requests);

#endif
