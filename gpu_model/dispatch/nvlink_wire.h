// The link to the other GPUs, which meet at a switch that is never the bottleneck.
//
// Messages leave in order at nvlink.bandwidth, take nvlink.latency, and queue again, behind those
// of other senders, for the same bandwidth into their receiver.
#ifndef CW_NVLINK_WIRE_H
#define CW_NVLINK_WIRE_H

#include "gpu_model/dispatch/nvlink_message.h"
#include "gpu_model/engine/list.h"
#include "gpu_model/error.h"
#include "gpu_model/host_port.h"

#include <sys/queue.h>

struct cw_dispatcher;

// A message within one GPU.
typedef struct cw_letter {
    cw_event event;
    LIST_ENTRY(cw_letter) among_all;
    uint32_t gpu; // that it goes to, or came from
    void *owner;  // of an own request, and of its reply: a copy if `for_copy`, else a packet
    bool for_copy;
    uint64_t source;              // the physical address that a COPY's data is to be read from
    uint32_t sent_bytes, packets; // while this GPU's memory serves it
    cw_nvlink_message head;
    uint8_t data[];
} cw_letter;

// Zeroed, it is ready.
typedef struct cw_nvlink_wire {
    LIST_HEAD(, cw_letter) all;
    cw_list leaving, arriving; // each is due in its event's cycle
    cw_time out_free_ps, in_free_ps;
    uint32_t leaving_bursts;         // of copies
    struct cw_nvlink_request *asked; // by tag
    size_t tag_count, tag_capacity;
    uint32_t free_tag; // plus one; 0 if there is none
    uint8_t *batch;    // of the next notice
    uint32_t batch_bytes, batch_gpu;
    uint64_t sent_bytes, received_bytes;
} cw_nvlink_wire;

void cw_nvlink_wire_release(cw_nvlink_wire *link);

// With room for the head's data. NULL, which fails the step, if the host has no memory.
cw_letter *cw_letter_create(struct cw_dispatcher *dispatcher, uint32_t gpu, cw_nvlink_message head);
void cw_letter_destroy(cw_letter *letter);

// Takes the letter over.
void cw_nvlink_wire_send(struct cw_dispatcher *dispatcher, cw_letter *letter);

// The first lets go what is due to leave, and the second makes the notice of the last of that.
void cw_nvlink_wire_run(struct cw_dispatcher *dispatcher);
void cw_nvlink_wire_flush(struct cw_dispatcher *dispatcher);

// Checks an NVLINK command as it enters the port, and puts its messages on their way.
bool cw_nvlink_wire_accept(struct cw_dispatcher *dispatcher, const cw_host_command *command,
                           cw_error *error);

// The next letter that has arrived, or NULL. A reply has its request's owner.
cw_letter *cw_nvlink_wire_receive(struct cw_dispatcher *dispatcher);

cw_time cw_nvlink_wire_next_cycle(const cw_nvlink_wire *link);

#endif
