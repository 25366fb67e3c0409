// What the two directions of the L1 path share: l1_access.c sends requests, and l1_path.c takes
// their replies. Both are compiled twice, for the usual rules and for any others.
#ifndef CW_L1_REQUEST_H
#define CW_L1_REQUEST_H

#include "gpu_model/core/l1_path.h"
#include "gpu_model/engine/clock.h"

typedef struct cw_l1_waiter {
    struct cw_l1_waiter *next;
    cw_load *load;
    uint32_t lanes; // that take data from the reply
} cw_l1_waiter;

typedef struct cw_l1_request {
    cw_packet packet;
    cw_resident *warp;
    cw_time sent_cycle;
    cw_place flight; // in no way if it fills nothing
    cw_l1_waiter *waiters;
    cw_l1_waiter first;                 // the last of them, for which the request was made
    uint16_t accesses[CW_LINE_SECTORS]; // that wait for each sector, if l1.merge_limit asks
} cw_l1_request;

_Static_assert(sizeof(cw_l1_request) == sizeof(cw_packet) + CW_HOST_LINE_BYTES,
               "another host line for each request slows kernels that stream");

// NULL for want of a credit.
static inline cw_l1_request *cw_l1_request_open(cw_l1_path *path, cw_resident *warp, uint32_t line,
                                                cw_packet_kind kind, unsigned sectors,
                                                unsigned flags)
{
    cw_l1_request *made = (cw_l1_request *)cw_crossbar_take(&path->port, line);
    if (!made)
        return NULL;
    made->packet.tallies = path->tallies;
    made->packet.kind = kind;
    made->packet.sectors = (uint8_t)sectors;
    made->packet.flags = (uint8_t)flags;
    made->warp = warp;
    made->flight.way = CW_NO_WAY;
    made->waiters = NULL;
    warp->packets++;
    return made;
}

static inline void cw_l1_request_close(cw_l1_path *path, cw_l1_request *request)
{
    request->warp->packets--;
    cw_crossbar_retire(&path->port, &request->packet);
}

// Takes one side of the crossbar port for some bytes, and returns the last core cycle of that.
CW_FOLDED cw_time cw_l1_side_book(cw_l1_side *side, const cw_l1_rules *rules, uint32_t bytes,
                                  uint64_t width, cw_time cycle)
{
    const uint32_t beats = bytes <= width ? 1 : (bytes + (uint32_t)width - 1) / (uint32_t)width;
    if (!rules->crossbar_parts) {
        side->free_cycle = cw_max(side->free_cycle, cycle) + beats;
        return side->free_cycle - 1;
    }
    if (side->free_cycle < cycle)
        *side = (cw_l1_side){.free_cycle = cycle};
    const uint64_t end = side->free_part + (uint64_t)beats * rules->crossbar_parts;
    const cw_time last = side->free_cycle + ((end - 1) >> CW_PART_BITS);
    side->free_cycle += end >> CW_PART_BITS;
    side->free_part = end & ((1U << CW_PART_BITS) - 1);
    return last;
}

CW_FOLDED void cw_l1_request_send(cw_l1_path *path, const cw_l1_rules *rules, cw_l1_request *made,
                                  uint32_t payload_bytes, cw_time cycle)
{
    path->counters->xbar_packets++;
    made->sent_cycle = cycle;
    cw_crossbar_send(&path->port, &made->packet,
                     cw_l1_side_book(&path->sending, rules, payload_bytes,
                                     path->config->xbar_request_bytes, cycle));
}

// The miss registers that a read of these sectors takes.
CW_FOLDED uint32_t cw_l1_registers_for(const cw_l1_rules *rules, unsigned sectors)
{
    return rules->counts_sectors ? cw_count_sectors(sectors) : 1;
}

// Sees to it that a set's victim can be replaced, writing it back on the account of `warp` if need
// be. Returns false if that has to wait for a reply.
bool cw_l1_path_clear_way(cw_l1_path *path, uint32_t set, cw_resident *warp, cw_time cycle);

static inline void cw_load_deliver(const cw_load *load, uint32_t lanes, uint8_t *line)
{
    const bool consecutive = ((lanes + (lanes & -lanes)) & lanes) == 0;
    if (__builtin_expect(load->is_fetch, 0))
        cw_texture_unit_deliver(load->fetch, lanes, line);
    else if (lanes)
        cw_access_load(
            load->inst, &load->banks, lanes,
            &(cw_window){line, &load->offsets, CW_LINE_BYTES - 1, load->contiguous && consecutive});
}

#endif
