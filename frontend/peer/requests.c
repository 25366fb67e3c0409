#include "frontend/peer/requests.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_REQUESTS = 256 };

typedef struct cw_request_block {
    struct cw_request_block *next;
    cw_held_request requests[BLOCK_REQUESTS];
} cw_request_block;

// The list of those that wait grows with the blocks, so that it can hold every request.
static bool grow(cw_requests *requests)
{
    size_t capacity = requests->capacity + BLOCK_REQUESTS;
    cw_held_request **waiting = realloc(requests->waiting, capacity * sizeof(cw_held_request *));
    if (!waiting)
        return false;
    requests->waiting = waiting;
    cw_request_block *block = malloc(sizeof *block);
    if (!block)
        return false;
    requests->capacity = capacity;
    block->next = requests->blocks;
    requests->blocks = block;
    for (size_t i = 0; i < BLOCK_REQUESTS; i++)
        cw_requests_release(requests, &block->requests[i]);
    return true;
}

bool cw_requests_add(cw_requests *requests, uint32_t client, const cw_memory_request *received)
{
    if (!requests->free && !grow(requests))
        return false;
    if (requests->taken) {
        requests->count -= requests->taken;
        memmove(requests->waiting, requests->waiting + requests->taken,
                requests->count * sizeof(cw_held_request *));
        requests->taken = 0;
    }
    cw_held_request *request = requests->free;
    requests->free = request->next;
    *request = (cw_held_request){.shown = {.time_ps = received->time_ps,
                                           .address = received->address,
                                           .channel = received->channel,
                                           .bytes = received->bytes,
                                           .origin = received->origin,
                                           .is_write = received->kind == CW_MEMORY_WRITE,
                                           .client = client},
                                 .id = received->id};
    requests->waiting[requests->count++] = request;
    requests->unsorted = true;
    return true;
}

static int compare_requests(const void *left, const void *right)
{
    const cw_held_request *a = *(cw_held_request *const *)left;
    const cw_held_request *b = *(cw_held_request *const *)right;
    if (a->shown.time_ps != b->shown.time_ps)
        return a->shown.time_ps < b->shown.time_ps ? -1 : 1;
    if (a->shown.client != b->shown.client)
        return a->shown.client < b->shown.client ? -1 : 1;
    if (a->shown.channel != b->shown.channel)
        return a->shown.channel < b->shown.channel ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

cw_time cw_requests_next_ps(cw_requests *requests)
{
    if (requests->unsorted)
        qsort(requests->waiting, requests->count, sizeof(cw_held_request *), compare_requests);
    requests->unsorted = false;
    return requests->taken < requests->count ? requests->waiting[requests->taken]->shown.time_ps
                                             : CW_NEVER;
}

cw_time cw_requests_next_of_ps(cw_requests *requests, uint32_t client)
{
    (void)cw_requests_next_ps(requests); // sorts them
    for (size_t i = requests->taken; i < requests->count; i++)
        if (requests->waiting[i]->shown.client == client)
            return requests->waiting[i]->shown.time_ps;
    return CW_NEVER;
}

cw_held_request *cw_requests_take(cw_requests *requests, cw_time bound_ps)
{
    return cw_requests_next_ps(requests) < bound_ps ? requests->waiting[requests->taken++] : NULL;
}

void cw_requests_release(cw_requests *requests, cw_held_request *request)
{
    *request = (cw_held_request){.next = requests->free};
    requests->free = request;
}

void cw_requests_destroy(cw_requests *requests)
{
    while (requests->blocks) {
        cw_request_block *block = requests->blocks;
        requests->blocks = block->next;
        free(block);
    }
    free(requests->waiting);
}
