// A sub-core's scheduler, and the units, register banks and result bus that its warps share.
//
// A warp that cannot issue yet is parked until the first cycle in which it might, so choosing one
// never looks at those that are waiting.
#ifndef CW_SUBCORE_H
#define CW_SUBCORE_H

#include "gpu_model/core/resident.h"
#include "gpu_model/core/result_bus.h"

enum { CW_MOST_SUBCORES = 8, CW_SUBCORE_WARPS = 64, CW_WHEEL_CYCLES = 64 };

typedef struct cw_scheduler cw_scheduler;

// From bit `from` up to the next that is set, going round. One must be.
static inline unsigned cw_distance_to_bit(uint64_t bits, unsigned from)
{
    return (unsigned)__builtin_ctzll(bits >> from % 64 | bits << (64 - from % 64) % 64);
}

// Sets of warps are masks of their positions.
struct cw_subcore {
    _Alignas(64) cw_time next_cycle; // when it could next issue
    cw_time issue_cycle; // the first issue slot that is neither used nor charged to a stall
    uint64_t ready;
    uint64_t wheel_days; // which entries of `wheel` are not empty
    cw_time wheel_cycle; // the first of them
    uint64_t distant;    // parked for longer than the wheel reaches
    cw_time distant_cycle;
    uint64_t active; // those that a two-level scheduler chooses among
    const cw_scheduler *scheduler;
    uint32_t active_limit, bus_width;
    uint32_t last;    // the position that issued last
    uint32_t present; // warps that have not exited
    uint64_t arrivals;
    uint64_t wants[CW_UNIT_COUNT]; // by the unit of their next step
    cw_time unit_cycle[CW_UNIT_COUNT];
    cw_resident *warps; // the first; each of the others lies `stride` after the one before
    size_t stride;
    uint64_t ages[CW_SUBCORE_WARPS]; // the lower, the longer it has been here
    uint64_t wheel[CW_WHEEL_CYCLES];
    cw_result_bus bus;
};

void cw_subcore_init(cw_subcore *subcore, const cw_config *config, cw_resident *first_warp);

static inline cw_resident *cw_subcore_warp(const cw_subcore *subcore, uint64_t position)
{
    return subcore->warps + position * subcore->stride;
}

// Forgets every warp.
void cw_subcore_clear(cw_subcore *subcore);

void cw_subcore_admit(cw_subcore *subcore, const cw_resident *warp, cw_time now);

// Makes a warp the least urgent, so that one that spins cannot keep out the one it waits for.
static inline void cw_subcore_demote(cw_subcore *subcore, const cw_resident *warp)
{
    subcore->ages[warp->position] = subcore->arrivals++;
    subcore->active &= ~(1ULL << warp->position);
}

static inline void cw_subcore_park(cw_subcore *subcore, uint64_t warps, cw_time cycle, cw_time now)
{
    if (cycle <= now) {
        subcore->ready |= warps;
    } else if (cycle - now < CW_WHEEL_CYCLES) {
        subcore->wheel[cycle % CW_WHEEL_CYCLES] |= warps;
        subcore->wheel_days |= 1ULL << cycle % CW_WHEEL_CYCLES;
        subcore->wheel_cycle = cw_min(subcore->wheel_cycle, cycle);
    } else {
        subcore->distant |= warps;
        subcore->distant_cycle = cw_min(subcore->distant_cycle, cycle);
    }
    subcore->next_cycle = cw_min(subcore->next_cycle, cw_max(cycle, now));
}

// Hands the scheduler a warp whose step and ready_cycle are set.
static inline void cw_subcore_offer(cw_subcore *subcore, const cw_resident *warp, cw_time now)
{
    uint64_t own = 1ULL << warp->position;
    subcore->wants[warp->step->unit] |= own;
    cw_subcore_park(subcore, own, cw_max(warp->ready_cycle, subcore->unit_cycle[warp->step->unit]),
                    now);
}

// For a warp that has issued and starts a long wait. It leaves a two-level scheduler's active set.
static inline void cw_subcore_suspend(cw_subcore *subcore, const cw_resident *warp)
{
    subcore->active &= ~(1ULL << warp->position);
}

// Has it look again, in a cycle, at warps whose long wait has been cut short.
static inline void cw_subcore_nudge(cw_subcore *subcore, cw_time cycle)
{
    subcore->distant_cycle = cw_min(subcore->distant_cycle, cycle);
    subcore->next_cycle = cw_min(subcore->next_cycle, cycle);
}

// Keeps a unit busy until a cycle.
static inline void cw_subcore_occupy(cw_subcore *subcore, cw_unit unit, cw_time cycle)
{
    subcore->unit_cycle[unit] = cw_max(subcore->unit_cycle[unit], cycle);
}

#endif
