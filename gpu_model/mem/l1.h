// The storage of an SM's L1: sectored, holding data, and not coherent with any other.
#ifndef CW_L1_H
#define CW_L1_H

#include "gpu_model/engine/region.h"
#include "gpu_model/mem/packet.h"

typedef struct cw_l1_line {
    // For each sector in `filling`, the read that will bring it. A read that is no longer named
    // here still answers those who wait for it, but fills nothing.
    cw_packet *fills[CW_LINE_SECTORS];
    uint32_t set, way;
    uint8_t valid, filling;
} cw_l1_line;

typedef struct cw_l1 {
    cw_tags tags;
    cw_region storage;
    cw_l1_line *lines;
    uint8_t *data;
} cw_l1;

bool cw_l1_init(cw_l1 *l1, const cw_config *config);
void cw_l1_release(cw_l1 *l1);

static inline void cw_l1_invalidate(cw_l1 *l1, uint32_t ways)
{
    cw_tags_reset(&l1->tags, ways);
}

// NULL if the line is absent.
static inline cw_l1_line *cw_l1_find(const cw_l1 *l1, uint32_t line)
{
    uint32_t set = cw_tags_set(&l1->tags, line), way = cw_tags_find(&l1->tags, set, line);
    return way == CW_NO_WAY ? NULL : &l1->lines[cw_tags_slot(&l1->tags, set, way)];
}

// Replaces a line, whatever state it is in, with an empty one.
cw_l1_line *cw_l1_allocate(cw_l1 *l1, uint32_t line);

static inline void cw_l1_touch(cw_l1 *l1, const cw_l1_line *held, bool evict_first)
{
    cw_tags_touch(&l1->tags, held->set, held->way, evict_first);
}

static inline uint8_t *cw_l1_data(const cw_l1 *l1, const cw_l1_line *held)
{
    return l1->data + (size_t)(held - l1->lines) * CW_LINE_BYTES;
}

// Forgets sectors, and the reads that would have filled them.
static inline void cw_l1_drop(cw_l1_line *held, unsigned sectors)
{
    held->valid &= ~sectors;
    held->filling &= ~sectors;
}

static inline void cw_l1_expect(cw_l1_line *held, cw_packet *read)
{
    held->filling |= read->sectors;
#pragma GCC unroll 4
    for (unsigned sector = 0; sector < CW_LINE_SECTORS; sector++)
        held->fills[sector] = read->sectors >> sector & 1 ? read : held->fills[sector];
}

// Takes from a read's reply the sectors that the line still expects of it.
void cw_l1_fill(cw_l1 *l1, cw_l1_line *held, const cw_packet *reply);

#endif
