// An L2 in two parts, as A100's and H100's is. Slices and senders each belong to the part that
// their number's lowest bit names. A line's home slice alone talks to DRAM and takes writes. A
// sender of the other part reaches it through that slice's twin, which keeps a copy of what it
// reads. Twins are of one partition, so the way between them needs no event.
#ifndef CW_L2_PARTS_H
#define CW_L2_PARTS_H

#include "gpu_model/mem/l2.h"

// Marks the tag of a copy. No slice with a twin has so many lines of its own.
#define CW_L2_COPY (1U << 31)

static inline bool cw_l2_is_far(const cw_l2 *slice, const cw_packet *packet)
{
    return (packet->sender ^ slice->index) & 1;
}

// Where a packet for `home` is looked up first.
static inline cw_l2 *cw_l2_entrance(cw_l2 *home, const cw_packet *packet)
{
    return home->twin && cw_l2_is_far(home, packet) ? home->twin : home;
}

// Call as a home slice replies. Brings the twin's copy in step, and returns the cycles that the
// way to the sender adds.
cw_time cw_l2_cross(cw_l2 *home, const cw_packet *packet, cw_time now);

// Empties these sectors of the copy of one of `home`'s lines, if there is one.
void cw_l2_drop_copy(cw_l2 *home, uint32_t slice_line, unsigned sectors);

#endif
