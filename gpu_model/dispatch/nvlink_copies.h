// The copy engine that writes to other GPUs. It takes its commands in turn, reads their bursts some
// way ahead of the link, and is done with one when all of its bursts have been acknowledged.
#ifndef CW_NVLINK_COPIES_H
#define CW_NVLINK_COPIES_H

#include "gpu_model/dispatch/nvlink_wire.h"
#include "gpu_model/dispatch/task.h"

// Zeroed, it is ready.
typedef struct cw_nvlink_copies {
    LIST_HEAD(, cw_nvlink_copy) unfinished;
    cw_list queued;                  // those that have bytes left to read
    cw_list ready;                   // bursts that have been read
    uint32_t unsent, unacknowledged; // bursts, from when their reads begin
    uint64_t count, bytes;           // so far
} cw_nvlink_copies;

void cw_nvlink_copies_release(cw_nvlink_copies *copies);

void cw_nvlink_copies_start(struct cw_dispatcher *dispatcher, cw_task *task);
void cw_nvlink_copies_run(struct cw_dispatcher *dispatcher);

// Takes back a burst that has been read; and takes note of one's acknowledgement.
void cw_nvlink_copies_take_burst(struct cw_dispatcher *dispatcher, cw_letter *burst);
void cw_nvlink_copies_take_reply(struct cw_dispatcher *dispatcher, const cw_letter *reply);

// Ends every copy where it stands. Nothing but the release may follow.
void cw_nvlink_copies_abandon(struct cw_dispatcher *dispatcher);

#endif
