// One slice of L2. It keeps tags and timing only, since the data is in the backing store.
#ifndef CW_L2_H
#define CW_L2_H

#include "gpu_model/engine/clock.h"
#include "gpu_model/mem/channel.h"
#include "gpu_model/mem/line_shape.h"
#include "gpu_model/mem/packet.h"

// The `l2.` keys that choose a policy.
typedef struct cw_l2_rules {
    cw_line_shape shape;
    uint8_t replacement, allocation, write_policy, write_allocation;
    bool counts_sectors; // against l2.miss_registers
    bool perfect;
    bool takes_hints; // from the first packet that has one
    uint16_t merge_limit;
} cw_l2_rules;

static const cw_l2_rules cw_usual_l2_rules = {.shape.sectored = true};

// What few lines need, and so is kept away from the tags.
typedef struct cw_l2_line {
    uint32_t written[CW_LINE_SECTORS]; // the bytes of a sector that is dirty but not valid
    cw_event *waiters;                 // packets that wait for a fill, youngest first
} cw_l2_line;

// A way that some of a slice's data takes besides its port. Times are in parts of a cycle.
typedef struct cw_l2_way {
    uint64_t sector_parts; // 0 if it has no limit
    uint64_t free_part;
} cw_l2_way;

// Returns the cycles for which the sectors have to wait.
static inline cw_time cw_l2_way_take(cw_l2_way *way, unsigned sectors, cw_time now)
{
    const uint64_t start = cw_max(way->free_part, now << CW_PART_BITS);
    way->free_part = start + cw_count_sectors(sectors) * way->sector_parts;
    return (start - (now << CW_PART_BITS)) >> CW_PART_BITS;
}

typedef struct cw_l2 {
    const cw_config *config;
    cw_process *owner;
    cw_channel *channel;
    cw_address_map map;
    uint32_t index;      // within the partition
    uint32_t far_cycles; // 0 if L2 is in one part
    struct cw_l2 *twin;  // see l2_parts.h; NULL if it has none
    cw_l2_way far_way, write_way;
    cw_l2_rules rules;
    bool has_usual_rules;
    uint8_t served_sectors; // of the first waiting packet, if it stalled between two of its parts
    cw_tags tags;
    cw_l2_line *lines;
    // A ring of the packets that have not been looked up, in order of arrival.
    cw_packet **waiting;
    uint32_t first_waiting, waiting_count, ring_mask;
    bool stalled;          // the first of them needs an answer from DRAM before it can be
    cw_time stalled_since; // when it first did, or 0
    uint32_t fetching;     // against l2.miss_registers
    cw_time free_cycle;    // of the data port, which is free_part / 2^16 into that cycle
    uint64_t free_part;
    uint64_t clock_parts, sector_parts; // an L2 cycle and a sector, in 2^-16 core cycles
    cw_tags miss_table;                 // the lines in flight, unless l2.allocation is on_miss
    uint32_t set_aside_ways;            // for lines that an access policy window makes last
} cw_l2;

// The sets of one slice.
uint64_t cw_l2_sets(const cw_config *config);

bool cw_l2_init(cw_l2 *slice, const cw_config *config, cw_process *owner, cw_channel *channel,
                uint32_t index);
void cw_l2_release(cw_l2 *slice);

static inline cw_l2_line *cw_l2_line_at(const cw_l2 *slice, cw_place place)
{
    return &slice->lines[cw_tags_slot(&slice->tags, place)];
}

CW_FOLDED void cw_l2_touch(const cw_l2_rules *rules, cw_tags *tags, cw_place place,
                           bool evict_first)
{
    if (rules->takes_hints)
        cw_tags_touch_lasting(tags, place, evict_first);
    else
        cw_touch_by(rules->replacement, tags, place, evict_first);
}

static inline cw_packet **cw_l2_waiting(const cw_l2 *slice, uint32_t index)
{
    return &slice->waiting[(slice->first_waiting + index) & slice->ring_mask];
}

// Credits see to it that there is room.
static inline void cw_l2_accept(cw_l2 *slice, cw_packet *packet)
{
    if (!slice->waiting_count)
        slice->first_waiting = 0; // which keeps a short queue on few of the host's cache lines
    *cw_l2_waiting(slice, slice->waiting_count++) = packet;
}

// Looks up as many waiting packets as it can, and returns when it could next do another.
cw_time cw_l2_run(cw_l2 *slice, cw_time now);

void cw_l2_fill(cw_l2 *slice, const cw_transfer *transfer, cw_time now);

// These two cost nothing, and drop whatever they displace. No line may be reserved for a fill.
void cw_l2_install(cw_l2 *slice, uint32_t slice_line, unsigned sectors, bool evict_first);
void cw_l2_flush(cw_l2 *slice);

// Call before accepting a packet that has a hint.
void cw_l2_expect_hints(cw_l2 *slice);

// Sets so many bytes of all L2 aside, and makes every line an ordinary one.
void cw_l2_set_aside(cw_l2 *slice, uint64_t bytes);

void cw_l2_apply_priority(cw_l2 *slice, cw_place place, cw_packet_hint hint);

// Does an applypriority or a discard.
void cw_l2_act_on_line(cw_l2 *slice, const cw_packet *packet);

// Leaves the sectors of a copy in the cache.
void cw_l2_preload(cw_l2 *slice, uint32_t slice_line, unsigned sectors);

#endif
