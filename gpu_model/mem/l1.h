// The storage of an SM's L1: sectored, holding data, and not coherent with any other.
#ifndef CW_L1_H
#define CW_L1_H

#include "gpu_model/engine/arena.h"
#include "gpu_model/mem/packet.h"

// For each sector of a line that is pending, the read that will bring it. A read that is no longer
// named here still answers those who wait for it, but fills nothing.
typedef struct cw_l1_fills {
    cw_packet *reads[CW_LINE_SECTORS];
} cw_l1_fills;

typedef struct cw_l1 {
    cw_tags tags;
    cw_arena *arena;
    size_t line_count;
    cw_l1_fills *fills; // these two by slot
    uint8_t *data;
} cw_l1;

bool cw_l1_init(cw_l1 *l1, const cw_config *config, cw_arena *arena);
void cw_l1_release(cw_l1 *l1);

// Empties it, and leaves it with this many ways. This comes before any other use.
void cw_l1_invalidate(cw_l1 *l1, uint32_t ways);

static inline uint8_t *cw_l1_data(const cw_l1 *l1, cw_place place)
{
    return l1->data + cw_tags_slot(&l1->tags, place) * CW_LINE_BYTES;
}

static inline cw_l1_fills *cw_l1_fills_of(const cw_l1 *l1, cw_place place)
{
    return &l1->fills[cw_tags_slot(&l1->tags, place)];
}

// Forgets sectors, and the reads that would have filled them.
static inline void cw_l1_drop(cw_l1 *l1, cw_place place, unsigned sectors)
{
    cw_sectors *state = cw_tags_sectors(&l1->tags, place);
    state->valid &= ~sectors;
    state->pending &= ~sectors;
}

static inline void cw_l1_expect(cw_l1 *l1, cw_place place, cw_packet *read)
{
    cw_tags_sectors(&l1->tags, place)->pending |= read->sectors;
    CW_FOR_BITS (sector, read->sectors)
        cw_l1_fills_of(l1, place)->reads[sector] = read;
}

// Takes from a read's reply the sectors that its line still expects of it.
void cw_l1_fill(cw_l1 *l1, cw_place place, const cw_packet *reply);

#endif
