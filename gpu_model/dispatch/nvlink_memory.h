// This GPU's memory as the link uses it: other GPUs' requests, and the reads of its own copies to
// them. They cross the crossbar in order, from a port of their own, and are done at L2.
//
// As for any copy, the bursts of one move at once while nothing else is in the memory system, if
// DRAM is too fast to hold them up.
#ifndef CW_NVLINK_MEMORY_H
#define CW_NVLINK_MEMORY_H

#include "gpu_model/dispatch/nvlink_wire.h"
#include "gpu_model/mem/crossbar.h"

typedef struct cw_nvlink_memory {
    cw_crossbar_port port;
    cw_tally *tallies;
    cw_list requests, reads; // that have packets left to send; the first go first
} cw_nvlink_memory;

bool cw_nvlink_memory_init(struct cw_dispatcher *dispatcher);
void cw_nvlink_memory_release(cw_nvlink_memory *memory);

// Serves another GPU's request, and replies; or fills an own COPY, for cw_nvlink_copies_take_burst.
void cw_nvlink_memory_take(struct cw_dispatcher *dispatcher, cw_letter *letter);

// Sends what there are credits for.
void cw_nvlink_memory_run(struct cw_dispatcher *dispatcher);

void cw_nvlink_memory_take_reply(struct cw_dispatcher *dispatcher, cw_packet *reply);

#endif
