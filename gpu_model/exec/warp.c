#include "gpu_model/exec/warp.h"

#include "gpu_model/exec/block.h"
#include "gpu_model/exec/fault.h"
#include "gpu_model/exec/lanes.h"
#include "gpu_model/exec/paths.h"
#include "gpu_model/exec/special.h"
#include "gpu_model/exec/warp_sync.h"

static void branch(cw_warp *warp, const cw_inst *inst, uint32_t taken, cw_counters *counters)
{
    if (taken != warp->mask) {
        counters->divergent_branches++;
        cw_paths_plan_join(warp, inst->branch.join);
        cw_paths_split(warp, taken, inst->branch.target);
        warp->pc++;
        return;
    }
    if (inst->flags & CW_INST_DESCENDS)
        cw_paths_change_depth(warp, +1);
    bool loops = inst->branch.target <= warp->pc;
    warp->pc = inst->branch.target;
    if (loops && warp->mask != warp->live)
        cw_paths_loop(warp, inst->flags & CW_INST_MAY_SPIN);
}

static void jump(cw_warp *warp, const cw_inst *inst, uint32_t lanes, cw_counters *counters)
{
    const cw_words *targets = cw_operand_at(&warp->banks, cw_source(inst, 0));
    CW_FOR_BITS (lane, lanes) {
        if (targets->lane[lane] >= warp->block->grid->kernel->inst_count) {
            cw_fault_raise(warp, (cw_fault){.kind = CW_FAULT_JUMP, .lane = (uint32_t)lane});
            return;
        }
    }
    if (inst->flags & CW_INST_ASCENDS)
        cw_paths_change_depth(warp, -1);
    bool split = false;
    while (lanes) {
        uint32_t target = targets->lane[cw_first_lane(lanes)];
        uint32_t alike = lanes & cw_lanes_equal(targets, UINT32_MAX, target);
        if (alike == warp->mask) {
            warp->pc = target;
            return;
        }
        if (!split) {
            counters->divergent_branches++;
            cw_paths_plan_join(warp, inst->branch.join);
            split = true;
        }
        cw_paths_split(warp, alike, target);
        lanes ^= alike;
    }
    warp->pc++;
}

static void reach_barrier(cw_warp *warp, const cw_inst *inst, uint32_t lanes)
{
    uint32_t lane = cw_first_lane(lanes);
    if (inst->barrier != CW_BARRIER_SPARSE &&
        (cw_lane_read(&warp->banks, cw_source(inst, 0), lane) >= CW_BARRIERS ||
         cw_lane_read(&warp->banks, cw_source(inst, 1), lane) % CW_LANES != 0))
        cw_fault_raise(warp, (cw_fault){.kind = CW_FAULT_BARRIER, .lane = lane});
    else
        cw_paths_wait(warp, lanes, CW_PATH_AT_BARRIER);
}

// Does an instruction that changes where some lanes are. Each of these ends a run.
static void steer(cw_warp *warp, const cw_inst *inst, uint32_t lanes, cw_counters *counters)
{
    switch (inst->kind) {
    case CW_INST_BRANCH: branch(warp, inst, lanes, counters); break;
    case CW_INST_JUMP: jump(warp, inst, lanes, counters); break;
    case CW_INST_EXIT: cw_paths_exit(warp, lanes); break;
    case CW_INST_TRAP:
        cw_fault_raise(warp, (cw_fault){.kind = CW_FAULT_TRAP, .lane = cw_first_lane(lanes)});
        break;
    case CW_INST_BARRIER: reach_barrier(warp, inst, lanes); break;
    default: cw_paths_wait(warp, lanes, CW_PATH_AT_SYNC); break;
    }
}

static inline void count_flops(const cw_inst *inst, uint32_t lanes, cw_counters *counters)
{
    if (inst->flops.a_lane)
        CW_FLOPS(counters, inst->flops.kind) +=
            (uint64_t)inst->flops.a_lane *
            (lanes == CW_ALL_LANES ? CW_LANES : cw_count_bits(lanes));
}

// Does an instruction if it leaves all the lanes going straight on, and tells whether it did.
static bool go_straight(const cw_warp *warp, const cw_inst *inst, uint32_t lanes,
                        cw_counters *counters)
{
    if (!lanes || inst->kind == CW_INST_NOTHING)
        return true;
    if (inst->kind == CW_INST_SPECIAL) {
        cw_special_read(warp, inst, lanes);
        return true;
    }
    if (inst->kind != CW_INST_COLLECTIVE && inst->kind != CW_INST_WARP_SYNC)
        return false;
    if (lanes != warp->live && cw_sync_members(warp, inst, lanes) & ~lanes)
        return false;
    if (inst->kind == CW_INST_COLLECTIVE) {
        inst->handler(inst, &warp->banks, lanes);
        count_flops(inst, lanes, counters);
    }
    return true;
}

static void count_unguarded(uint64_t written, uint32_t mask, cw_counters *counters)
{
    counters->warp_instructions += written;
    counters->thread_instructions += written * cw_count_bits(mask);
}

static void count_guarded(const cw_inst *inst, uint32_t lanes, uint32_t mask, cw_counters *counters)
{
    count_unguarded(1, lanes, counters);
    if (inst->kind != CW_INST_NOTHING)
        return;
    count_unguarded(lanes ? inst->arms.if_true : 0, lanes, counters);
    count_unguarded(lanes != mask ? inst->arms.if_false : 0, mask ^ lanes, counters);
}

uint32_t cw_warp_run(cw_warp *warp, uint64_t pending, uint32_t most, cw_counters *counters)
{
    const cw_inst *const first = warp->insts + warp->pc, *inst = first;
    if (inst->kind >= CW_INST_LOAD)
        return 0;
    // What exited lanes hold no longer matters, and handlers are fastest with every lane.
    const uint32_t mask = warp->mask, gone = ~warp->live;
    uint32_t left =
        warp->join_pc > warp->pc ? (uint32_t)cw_min(most, warp->join_pc - warp->pc) : most;
    uint32_t lanes;
    uint64_t written = 0;
    bool straight = true;
    do {
        lanes = cw_guarded_lanes(inst, &warp->banks, mask);
        written += inst->written;
        if (inst->flags & CW_INST_COUNTED)
            count_guarded(inst, lanes, mask, counters);
        if (inst->kind == CW_INST_COMPUTE) {
            count_flops(inst, lanes, counters);
            inst->handler(inst, &warp->banks, lanes | gone);
        } else if (!(straight = go_straight(warp, inst, lanes, counters))) {
            break;
        }
        inst++;
    } while (--left && inst->kind < CW_INST_LOAD && !(inst->touches & pending));

    count_unguarded(written, mask, counters);
    warp->pc = (uint32_t)(inst - warp->insts);
    if (!straight)
        steer(warp, inst++, lanes, counters);
    if (!warp->mask || warp->pc == warp->join_pc)
        cw_paths_settle(warp);
    return (uint32_t)(inst - first);
}

uint32_t cw_warp_begin(const cw_warp *warp, cw_counters *counters)
{
    const cw_inst *inst = warp->insts + warp->pc;
    uint32_t lanes = cw_guarded_lanes(inst, &warp->banks, warp->mask);
    count_unguarded(inst->written, warp->mask, counters);
    if (inst->flags & CW_INST_COUNTED)
        count_guarded(inst, lanes, warp->mask, counters);
    return lanes;
}

void cw_warp_finish(cw_warp *warp)
{
    if (++warp->pc == warp->join_pc)
        cw_paths_settle(warp);
}

void cw_warp_read_clock(const cw_warp *warp, uint32_t lanes, uint64_t cycle, uint64_t time_ns)
{
    const cw_inst *inst = warp->insts + warp->pc;
    uint64_t value = inst->special >= CW_SPECIAL_GLOBALTIMER ? time_ns : cycle;
    if (inst->special == CW_SPECIAL_CLOCK_HI || inst->special == CW_SPECIAL_GLOBALTIMER_HI)
        value >>= 32;
    if (cw_specials[inst->special].bytes == 4)
        value = (uint32_t)value;
    CW_FOR_BITS (lane, lanes)
        cw_lane_write(&warp->banks, inst->operands[0], lane, value);
}

uint64_t cw_warp_sleep_ns(const cw_warp *warp, uint32_t lanes)
{
    uint64_t longest = 0;
    CW_FOR_BITS (lane, lanes)
        longest =
            cw_max(longest, cw_lane_read(&warp->banks, cw_source(warp->insts + warp->pc, 0), lane));
    return cw_min(longest, CW_LONGEST_SLEEP_NS);
}
