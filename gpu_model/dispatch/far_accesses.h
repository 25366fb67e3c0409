// A functional run's accesses to host memory. They travel in packets, as a timed run's do. A warp
// that has to wait for one gives up its turn, and after its block's turn the whole run waits.
#ifndef CW_FAR_ACCESSES_H
#define CW_FAR_ACCESSES_H

#include "gpu_model/engine/engine.h"
#include "gpu_model/exec/access.h"
#include "gpu_model/mem/packet.h"

typedef struct cw_far {
    struct cw_dispatcher *dispatcher;
    cw_tally *tallies;
    struct cw_far_access *accesses; // one for each warp of a block
    uint32_t waiting;               // of those
} cw_far;

// Returns false if the host has no memory.
bool cw_far_init(cw_far *far, struct cw_dispatcher *dispatcher, const cw_grid *grid,
                 cw_tally *tallies);
void cw_far_release(cw_far *far);

// Each does the global part of the warp's instruction, and returns false if the warp has to wait.
// The second is for a cp.async, which may fault.
bool cw_far_do(cw_far *far, const cw_warp *warp, const cw_access *access);
bool cw_far_copy(cw_far *far, cw_warp *warp, uint32_t lanes, bool warms_l2);

// An SM's would name that as their sender.
static inline bool cw_is_far_packet(const cw_packet *packet)
{
    return packet->sender == CW_LEADER;
}

// Takes back a packet that has been done.
void cw_far_finish(cw_packet *packet);

#endif
