// What a sub-core does in a cycle: choose a warp, issue it and plan the next cycle. It is all
// inline because it is the simulator's innermost loop, and only issue.c includes it.
#ifndef CW_ISSUE_SLOT_H
#define CW_ISSUE_SLOT_H

#include "gpu_model/core/scheduler.h"

// A sub-core is run in every cycle in which a parked warp is due, so only this one's can be.
static inline void unpark(cw_subcore *subcore, cw_time now)
{
    if (subcore->wheel_cycle <= now) {
        unsigned day = now % CW_WHEEL_CYCLES;
        subcore->ready |= subcore->wheel[day];
        subcore->wheel[day] = 0;
        uint64_t days = subcore->wheel_days &= ~(1ULL << day);
        subcore->wheel_cycle = days ? now + cw_distance_to_bit(days, day) : CW_NEVER;
    }
    if (subcore->distant_cycle <= now) {
        subcore->ready |= subcore->distant;
        subcore->distant = 0;
        subcore->distant_cycle = CW_NEVER;
    }
}

// A warp joins the active set by issuing, and may do so only while the set has room.
static inline uint64_t candidates_of(const cw_subcore *subcore)
{
    if (!subcore->active_limit ||
        (unsigned)__builtin_popcountll(subcore->active) < subcore->active_limit)
        return subcore->ready;
    return subcore->ready & subcore->active;
}

// The warp that would issue now, or NULL.
static inline cw_resident *cw_subcore_choose(cw_subcore *subcore, bool lsu_stopped, cw_time now)
{
    unpark(subcore, now);
    if (subcore->issue_cycle > now)
        return NULL;
    for (uint64_t candidates; (candidates = candidates_of(subcore));) {
        unsigned position = candidates & (candidates - 1)
                                ? subcore->scheduler->choose(subcore, candidates)
                                : (unsigned)__builtin_ctzll(candidates);
        cw_resident *warp = cw_subcore_warp(subcore, position);
        unsigned unit = warp->step->unit;
        cw_time cycle =
            lsu_stopped && unit == CW_UNIT_MEMORY ? CW_NEVER : subcore->unit_cycle[unit];
        uint64_t held = subcore->ready & subcore->wants[unit];
        if (cycle <= now) {
            if (warp->ready_cycle <= now)
                return warp;
            cycle = warp->ready_cycle;
            held = 1ULL << position;
        }
        subcore->ready ^= held;
        cw_subcore_park(subcore, held, cycle, now);
    }
    return NULL;
}

// The slots since the last issue are charged to what held up the warp that ends the gap: first to
// what it waited for itself, and then to its unit.
static inline void charge_gap(const cw_subcore *subcore, const cw_resident *warp, cw_bill bill,
                              cw_time now)
{
    cw_time own_wait_end = cw_max(warp->ready_cycle, subcore->issue_cycle);
    cw_charge(bill, warp->stall, own_wait_end - subcore->issue_cycle);
    cw_charge(bill, warp->step->unit == CW_UNIT_MEMORY ? CW_STALL_LSU : CW_STALL_UNIT,
              now - own_wait_end);
}

// Takes the chosen warp from the scheduler, and books its issue slots and its unit.
static inline void cw_subcore_issue(cw_subcore *subcore, const cw_resident *warp, cw_bill bill,
                                    cw_time now)
{
    const cw_step *step = warp->step;
    const uint64_t own = 1ULL << warp->position;
    charge_gap(subcore, warp, bill, now);
    cw_charge(bill, CW_STALL_REGISTER_BANK, step->bank_cycles);
    bill.inst->executions++;
    bill.kernel->issued_instructions += step->slots;
    CW_UNIT_CYCLES(bill.kernel, step->unit) += step->interval;
    subcore->issue_cycle = now + step->slots + step->bank_cycles;
    subcore->unit_cycle[step->unit] = now + step->interval;
    subcore->ready ^= own;
    subcore->wants[step->unit] ^= own;
    subcore->active |= own;
    subcore->last = warp->position;
}

// Parks the warps that want a unit which has just been taken, to spare a vain look at them.
static inline void cw_subcore_shelve(cw_subcore *subcore, unsigned unit, cw_time now)
{
    uint64_t held = subcore->ready & subcore->wants[unit];
    if (held) {
        subcore->ready ^= held;
        cw_subcore_park(subcore, held, subcore->unit_cycle[unit], now);
    }
}

// Gives up this cycle's slot although the chosen warp could have used it.
static inline void cw_subcore_starve(cw_subcore *subcore, const cw_resident *warp, cw_bill bill,
                                     cw_time now)
{
    charge_gap(subcore, warp, bill, now);
    cw_charge(bill, CW_STALL_FETCH, 1);
    subcore->issue_cycle = now + 1;
}

// Works out next_cycle, once a cycle's work is done.
static inline void cw_subcore_plan(cw_subcore *subcore, cw_time now)
{
    cw_time issue = candidates_of(subcore) ? cw_max(subcore->issue_cycle, now + 1) : CW_NEVER;
    subcore->next_cycle = cw_min(issue, cw_min(subcore->wheel_cycle, subcore->distant_cycle));
}

#endif
