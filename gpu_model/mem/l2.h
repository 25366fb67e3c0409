// One slice of L2: sectored, write-back, and allocating on a write without a fetch. It keeps tags
// and timing only, since the data is in the backing store.
#ifndef CW_L2_H
#define CW_L2_H

#include "gpu_model/engine/list.h"
#include "gpu_model/mem/channel.h"
#include "gpu_model/mem/packet.h"

typedef struct cw_l2_line cw_l2_line;

typedef struct cw_l2 {
    const cw_config *config;
    cw_process *owner;
    cw_channel *channel;
    cw_address_map map;
    uint32_t index; // within the partition
    cw_tags tags;
    cw_l2_line *lines;
    cw_list waiting;    // packets that have not been looked up, in order of arrival
    bool stalled;       // the first of them needs an answer from DRAM before it can be
    uint32_t fetching;  // lines, against l2.miss_registers
    cw_time free_cycle; // of the data port, which is free_part / 2^16 into that cycle
    uint64_t free_part;
    uint64_t clock_parts, sector_parts; // an L2 cycle and a sector, in 2^-16 core cycles
} cw_l2;

// The sets of one slice.
uint64_t cw_l2_sets(const cw_config *config);

bool cw_l2_init(cw_l2 *slice, const cw_config *config, cw_process *owner, cw_channel *channel,
                uint32_t index);
void cw_l2_release(cw_l2 *slice);

// Looks up as many waiting packets as it can, and returns when it could next do another.
cw_time cw_l2_run(cw_l2 *slice, cw_time now);

// Prefetches what serving a packet needs, beyond the tags of its set.
void cw_l2_prefetch(const cw_l2 *slice, const cw_packet *packet);

void cw_l2_fill(cw_l2 *slice, const cw_transfer *transfer, cw_time now);

// Leaves sectors in the cache at no cost, dropping whatever they displace. No fill may be pending.
void cw_l2_preload(cw_l2 *slice, uint32_t slice_line, unsigned sectors);

#endif
