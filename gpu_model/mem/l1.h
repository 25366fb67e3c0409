// The storage of an SM's L1: sectored, holding data, and not coherent with any other.
#ifndef CW_L1_H
#define CW_L1_H

#include "gpu_model/engine/region.h"
#include "gpu_model/mem/packet.h"

typedef struct cw_l1_line {
    // For each sector that is not valid, the read that will fill it, or NULL. A read that has been
    // struck from here still answers those who wait for it, but fills nothing.
    cw_packet *filling[CW_LINE_SECTORS];
    uint32_t set, way;
    uint8_t valid;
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
    CW_FOR_BITS(sector, sectors)
    held->filling[sector] = NULL;
}

// Takes from a read's reply the sectors that the line still expects of it.
void cw_l1_fill(cw_l1 *l1, cw_l1_line *held, const cw_packet *reply);

#endif
