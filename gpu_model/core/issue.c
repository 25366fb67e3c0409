// Moves warps through their instructions in time. Their values have mostly been computed already:
// a warp is `ahead` by one run, and here only the scoreboard follows it.
#include "gpu_model/core/sm_state.h"

#include "gpu_model/core/issue_slot.h"
#include "gpu_model/core/lsu_async.h"
#include "gpu_model/engine/clock.h"
#include "gpu_model/exec/replay.h"

enum { LONGEST_RUN = 64, USUAL_SUBCORES = 4 };

// The scoreboard's entry for the register that a step will wait for longest.
static cw_time latest_entry(const cw_resident *warp, const cw_step *step)
{
    const uint16_t *ids = step->registers, *end = ids + step->register_count;
    const cw_time *board = warp->scoreboard;
    cw_time latest = 0;
    do {
        latest = cw_max(latest, cw_max(cw_max(board[ids[0]], board[ids[1]]),
                                       cw_max(board[ids[2]], board[ids[3]])));
        ids += CW_STEP_GROUP;
    } while (ids < end);
    return latest;
}

static void set_results(cw_resident *warp, const cw_step *step, cw_time entry)
{
    for (unsigned i = 0; i < step->result_count; i++)
        warp->scoreboard[step->registers[i]] = entry;
}

// A trace's instructions are in no order, so its records say where the warp jumped.
static __attribute__((noinline)) void follow_trace(const cw_sm *sm, cw_resident *warp, cw_time now)
{
    const cw_config *config = sm->config;
    const cw_time latency = config->trace_branch_latency ? config->trace_branch_latency
                                                         : config->classes[CW_CLASS_BRANCH].latency;
    if (warp->values->replay.jumped)
        cw_resident_delay(warp, now + latency, CW_STALL_FETCH);
}

// Moves past a step that has run ahead.
static inline void pass_step(const cw_sm *sm, cw_resident *warp, cw_time now)
{
    const cw_step *passed = warp->step++;
    if (--warp->ahead || warp->values->state != CW_WARP_RUNNING)
        return;
    const cw_step *next = sm->launch->steps + warp->values->pc;
    if (passed->flags & CW_STEP_TRACED)
        follow_trace(sm, warp, now);
    else if (next != warp->step)
        cw_resident_delay(warp, now + sm->config->classes[CW_CLASS_BRANCH].latency, CW_STALL_FETCH);
    warp->step = next;
}

// The timing has caught up with a warp that faulted, exited or reached a barrier.
static __attribute__((noinline)) void stop_warp(cw_sm *sm, cw_resident *warp, cw_time now)
{
    cw_warp *values = warp->values;
    cw_block *block = values->block;
    if (values->state == CW_WARP_FAULTED) {
        cw_sm_fail(sm,
                   (block->grid->traced ? cw_replay_describe_fault
                                        : cw_fault_describe)(values, sm->fault_message),
                   now);
        return;
    }
    const bool exited = values->state == CW_WARP_EXITED;
    cw_subcore_suspend(warp->subcore, warp);
    warp->subcore->present -= exited;
    const uint32_t released = cw_block_warp_stopped(block, values);
    if (cw_block_deadlocked(block)) {
        cw_sm_fail(sm, cw_deadlock_describe(block, sm->fault_message), now);
        return;
    }
    if (exited) {
        warp->awaits = CW_AWAIT_LAST_LOAD;
        if (!warp->loads)
            cw_sm_retire_warp(sm, warp, now);
    }
    const uint16_t *warp_slots = sm->slots[warp->block].warp_slots;
    CW_FOR_BITS (index, released) {
        cw_resident *other = &sm->warps[warp_slots[index]];
        other->step = sm->launch->steps + other->values->pc;
        cw_resident_delay(other, now + sm->config->classes[CW_CLASS_BARRIER].latency,
                          CW_STALL_BARRIER);
        cw_sm_advance(sm, other, now);
    }
}

// Other warps will issue before this one does, which is time enough to fetch its address.
static void prefetch_operands(const cw_warp *values)
{
    const cw_inst *inst = values->insts + values->pc;
    if (inst->source_count) {
        cw_operand address = cw_source(inst, 0);
        cw_prefetch(cw_operand_at(&values->banks, address), (size_t)address.bytes * CW_LANES);
    }
}

void cw_sm_advance(cw_sm *sm, cw_resident *warp, cw_time now)
{
    warp->awaits = CW_AWAIT_NOTHING;
    while (!sm->halted) {
        if (!warp->ahead && warp->values->state != CW_WARP_RUNNING) {
            stop_warp(sm, warp, now);
            return;
        }
        const cw_step *step = warp->step;
        const cw_time entry = latest_entry(warp, step);
        if (entry == CW_NEVER) {
            warp->awaits = CW_AWAIT_LOAD;
            cw_subcore_suspend(warp->subcore, warp);
            return;
        }
        if (!warp->ahead && !(step->flags & CW_STEP_AT_ISSUE))
            warp->ahead =
                (uint8_t)(step->flags & CW_STEP_TRACED ? cw_replay_run(warp->values, sm->counters)
                                                       : cw_warp_run(warp->values, warp->pending,
                                                                     LONGEST_RUN, sm->counters));
        if (!step->slots) {
            set_results(warp, step, entry);
            pass_step(sm, warp, now);
            continue;
        }
        cw_resident_delay(warp, entry >> 1, entry & 1);
        if (!sm->icache.holds_kernel && step->code_line != warp->code_line) {
            warp->code_line = step->code_line;
            cw_resident_delay(warp,
                              cw_icache_fetch(&sm->icache, step->code_line, sm->counters, now),
                              CW_STALL_FETCH);
        }
        if (!warp->ahead && !(step->flags & CW_STEP_TRACED))
            prefetch_operands(warp->values);
        cw_subcore_offer(warp->subcore, warp, now);
        return;
    }
}

// Other SMs' writes reach this one only when L1 is emptied.
void cw_sm_end_fence(cw_sm *sm, cw_resident *warp, cw_time now)
{
    cw_l1_invalidate(&sm->lsu.path.l1, sm->l1_ways);
    cw_resident_delay(warp, now + sm->config->classes[CW_CLASS_MEMORY].latency, CW_STALL_MEMORY);
}

// Returns false if the warp has to wait for its accesses in flight.
static bool fence(cw_sm *sm, cw_resident *warp, const cw_inst *inst, cw_time now)
{
    if (inst->flags & CW_INST_BLOCK_FENCE) {
        cw_resident_delay(warp, now + warp->step->latency, CW_STALL_MEMORY);
        return true;
    }
    if (warp->packets || warp->loads) {
        warp->awaits = CW_AWAIT_FENCE;
        cw_subcore_suspend(warp->subcore, warp);
        return false;
    }
    cw_sm_end_fence(sm, warp, now);
    return true;
}

// Call after an access. Returns false if the load/store unit has stopped, and holds the warp.
static inline bool leave_lsu(cw_sm *sm, cw_resident *warp)
{
    cw_subcore_occupy(warp->subcore, CW_UNIT_MEMORY, cw_lsu_accept_cycle(&sm->lsu));
    if (sm->lsu.stopped)
        cw_subcore_suspend(warp->subcore, warp);
    return !sm->lsu.stopped;
}

static uint64_t sleep_ns(const cw_resident *warp, uint32_t lanes)
{
    return warp->step->flags & CW_STEP_TRACED
               ? cw_min(cw_replay_operand(warp->values), CW_LONGEST_SLEEP_NS)
               : cw_warp_sleep_ns(warp->values, lanes);
}

// Does an instruction that could not run ahead. Returns false if that leaves the warp waiting.
static bool execute(cw_sm *sm, cw_resident *warp, uint32_t lanes, cw_time now)
{
    const cw_warp *values = warp->values;
    const cw_inst *inst = values->insts + values->pc;
    const cw_clock clock = {sm->config->sm_clock_khz};
    if (!sm->lsu.stopped)
        sm->lsu.pc = values->pc;
    switch (inst->kind) {
    case CW_INST_FENCE: return fence(sm, warp, inst, now);
    case CW_INST_SERVICE: return cw_service_calls_issue(sm, warp, lanes, now);
    case CW_INST_CLOCK:
        cw_warp_read_clock(values, lanes, now, cw_clock_ps(clock, now) / CW_PS_PER_NS);
        return true;
    case CW_INST_SLEEP:
        cw_resident_delay(warp, now + cw_clock_cycle(clock, sleep_ns(warp, lanes) * CW_PS_PER_NS),
                          CW_STALL_SLEEP);
        cw_subcore_suspend(warp->subcore, warp);
        return true;
    case CW_INST_COPY_COMMIT:
    case CW_INST_COPY_WAIT: return cw_lsu_synchronise(&sm->lsu, warp, lanes, now);
    case CW_INST_MBARRIER:
        return cw_lsu_synchronise(&sm->lsu, warp, lanes, now) && leave_lsu(sm, warp);
    case CW_INST_COPY: cw_lsu_copy(&sm->lsu, warp, lanes, now); return leave_lsu(sm, warp);
    case CW_INST_HINT: cw_lsu_hint(&sm->lsu, warp, lanes, now); return leave_lsu(sm, warp);
    case CW_INST_TEXTURE:
        cw_subcore_occupy(warp->subcore, CW_UNIT_MEMORY,
                          cw_lsu_texture(&sm->lsu, warp, lanes, now));
        return leave_lsu(sm, warp);
    default: cw_lsu_issue(&sm->lsu, warp, lanes, now); return leave_lsu(sm, warp);
    }
}

static __attribute__((noinline)) void issue_unusual(cw_sm *sm, cw_subcore *subcore,
                                                    cw_resident *warp, cw_time now)
{
    const cw_step *step = warp->step;
    if (step->flags & CW_STEP_MAY_SPIN)
        cw_subcore_demote(subcore, warp);
    if (!(step->flags & CW_STEP_CONTENDS))
        return;
    const cw_time ready = cw_contend(sm, subcore, step, now);
    if (step->flags & CW_STEP_SHARED_RESULT)
        set_results(warp, step, cw_ready_entry(ready, CW_STALL_DEPENDENCY));
}

static void issue(cw_sm *sm, cw_subcore *subcore, cw_resident *warp, cw_time now)
{
    const cw_step *step = warp->step;
    cw_subcore_issue(subcore, warp, cw_sm_bill_for(sm, step), now);
    warp->ready_cycle = now + step->hold;
    warp->stall = CW_STALL_DEPENDENCY;
    if (step->flags & CW_STEP_FIXED_RESULT) {
        cw_time cycle = cw_result_bus_book(&subcore->bus, subcore->bus_width, now + step->latency);
        set_results(warp, step, cw_ready_entry(cycle, CW_STALL_DEPENDENCY));
    }
    if (step->flags & (CW_STEP_MAY_SPIN | CW_STEP_CONTENDS))
        issue_unusual(sm, subcore, warp, now);

    bool goes_on = true;
    if (!warp->ahead) {
        const bool traced = step->flags & CW_STEP_TRACED;
        uint32_t lanes = traced ? cw_replay_begin(warp->values, sm->counters)
                                : cw_warp_begin(warp->values, sm->counters);
        goes_on = !lanes || execute(sm, warp, lanes, now);
        if (traced)
            cw_replay_finish(warp->values);
        else if (warp->values->state == CW_WARP_RUNNING)
            cw_warp_finish(warp->values);
        warp->ahead = 1;
    }
    cw_subcore_shelve(subcore, step->unit, now);
    pass_step(sm, warp, now);
    if (goes_on)
        cw_sm_advance(sm, warp, now);
}

// These two are given USUAL_SUBCORES as a constant where it holds, which unrolls them.
CW_FOLDED uint32_t due_subcores(const cw_subcore *subcores, uint32_t count, cw_time now)
{
    uint32_t due = 0;
#pragma GCC unroll 4
    for (uint32_t i = count; i-- > 0;)
        due = 2 * due + (subcores[i].next_cycle <= now);
    return due;
}

CW_FOLDED cw_time next_issue_cycle(const cw_subcore *subcores, uint32_t count)
{
    cw_time next = CW_NEVER;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++)
        next = cw_min(next, subcores[i].next_cycle);
    return next;
}

cw_time cw_sm_issue(cw_sm *sm, cw_time now)
{
    const uint32_t count = sm->subcore_count;
    const uint32_t due = !sm->config->engine_sleep ? (1U << count) - 1
                         : count == USUAL_SUBCORES ? due_subcores(sm->subcores, USUAL_SUBCORES, now)
                                                   : due_subcores(sm->subcores, count, now);
    uint64_t fetches = sm->config->sm_fetch_width;
    // In turn from first_subcore: those before it are moved up, past the last.
    const uint32_t early = (1U << sm->first_subcore) - 1;
    CW_FOR_BITS (turn, (due & ~early) | (due & early) << CW_MOST_SUBCORES) {
        if (sm->halted)
            break;
        const uint32_t index = turn % CW_MOST_SUBCORES;
        cw_subcore *subcore = &sm->subcores[index];
        cw_resident *warp = cw_subcore_choose(subcore, sm->lsu.stopped, now);
        if (warp)
            cw_sm_serve(sm, warp->tenant);
        if (warp && fetches) {
            // Whoever takes something that the sub-cores share goes last in the next cycle.
            if (--fetches == 0 || warp->step->unit == CW_UNIT_MEMORY)
                sm->first_subcore = index + 1;
            issue(sm, subcore, warp, now);
        } else if (warp) {
            cw_subcore_starve(subcore, warp, cw_sm_bill_for(sm, warp->step), now);
        }
        cw_subcore_plan(subcore, now);
    }
    if (sm->halted)
        return CW_NEVER;
    return sm->subcore_count == USUAL_SUBCORES ? next_issue_cycle(sm->subcores, USUAL_SUBCORES)
                                               : next_issue_cycle(sm->subcores, sm->subcore_count);
}
