#include "gpu_model/dispatch/functional.h"

#include "gpu_model/dispatch/warming.h"
#include "gpu_model/engine/clock.h"
#include "gpu_model/exec/async_copy.h"
#include "gpu_model/exec/mbarrier.h"
#include "gpu_model/exec/textures.h"

#include <stdlib.h>

enum {
    WARP_TURN = 1024, // instructions
    SLICE = 16384,    // instructions before the caller gets a look in
    PATIENCE = 64,    // turns, for each resident block, before their number is doubled
    GRACE = 16,       // turns, likewise, after a failed assertion
    // A warp that reads the clock this often, with only arithmetic between, is waiting for it.
    CLOCK_PATIENCE = 16,
    LONGEST_SKIP = 1 << 16, // cycles; small, so that a wait on 32 bits cannot miss its end
};

bool cw_functional_init(cw_functional *run, const cw_grid *grid, uint64_t most_resident,
                        uint64_t clock_khz, cw_services *services)
{
    *run = (cw_functional){.grid = grid,
                           .most_resident = cw_min(most_resident, cw_grid_block_count(grid)),
                           .clock_khz = clock_khz,
                           .services = services};
    run->resident = malloc(run->most_resident * sizeof(cw_block *));
    return run->resident &&
           cw_region_reserve(&run->storage, run->most_resident * cw_block_bytes(grid));
}

void cw_functional_release(cw_functional *run)
{
    free(run->resident);
    cw_far_release(&run->far);
    cw_service_desk_release(&run->desk);
    cw_region_release(&run->storage);
}

static __attribute__((noinline)) void serve(cw_functional *run, cw_warp *warp, uint32_t lanes)
{
    cw_service_request request;
    if (!cw_service_desk_take(&run->desk, warp, lanes, &request))
        return;
    cw_services_perform(run->services, &request);
    cw_service_desk_deliver(&run->desk, &request);
}

// Returns false if lanes have found that they must wait for others.
static bool use_mbarrier(cw_warp *warp, uint32_t lanes, cw_counters *counters)
{
    cw_access access;
    if (!cw_access_locate(&access, warp, lanes))
        return true;
    counters->shared_instructions += access.inst->memory.merged;
    const uint32_t found = cw_mbarrier_do(&access, warp);
    if (cw_mbarrier_follows_copies(access.inst))
        cw_mbarrier_arrive(warp->block, &access.offsets, lanes);
    return !found || !cw_mbarrier_only_looks(access.inst);
}

static __attribute__((noinline)) void use_texture(const cw_functional *run, cw_warp *warp,
                                                  uint32_t lanes, cw_counters *counters)
{
    union {
        cw_fetch fetch;
        uint8_t bytes[sizeof(cw_fetch) + CW_WARP_TAPS * sizeof(cw_tap)];
    } room;
    if (cw_texture_do(&room.fetch, warp, lanes, counters) && run->warms_l2)
        cw_warm_by_fetch(run->far.dispatcher, warp->block->sm, &room.fetch);
}

// Returns false if the warp has to wait for the host's memory.
static __attribute__((noinline)) bool copy(cw_functional *run, cw_warp *warp, uint32_t lanes)
{
    if (run->grid->host_range_count)
        return cw_far_copy(&run->far, warp, lanes, run->warms_l2);
    cw_async_copy whole;
    cw_access source, target;
    if (!cw_async_copy_begin(&whole, &source, &target, warp, lanes))
        return true;
    if (run->warms_l2)
        cw_warm_by_access(run->far.dispatcher, warp->block->sm, &source);
    cw_warp reader = *warp;
    reader.banks = cw_async_copy_banks(&whole);
    cw_access_do_global(&source, &reader);
    cw_async_copy_land(&whole, warp->block);
    return true;
}

// Of those that warps have in common, a bit for each that the access touches.
static uint32_t common_spaces(const cw_access *access)
{
    return (access->lanes[CW_SPACE_GLOBAL] ? 1U << CW_SPACE_GLOBAL : 0) |
           (access->lanes[CW_SPACE_SHARED] ? 1U << CW_SPACE_SHARED : 0);
}

// Returns false if the warp may as well give up its turn.
static bool execute(cw_functional *run, cw_warp *warp, uint32_t lanes, cw_counters *counters)
{
    const cw_clock clock = {run->clock_khz};
    switch (warp->insts[warp->pc].kind) {
    case CW_INST_TEXTURE: use_texture(run, warp, lanes, counters); break;
    case CW_INST_HINT:
    case CW_INST_FENCE:
    case CW_INST_COPY_COMMIT:
    case CW_INST_COPY_WAIT: break;
    case CW_INST_COPY: counters->shared_instructions++; return copy(run, warp, lanes);
    case CW_INST_MBARRIER: return use_mbarrier(warp, lanes, counters);
    case CW_INST_SERVICE: serve(run, warp, lanes); break;
    case CW_INST_SLEEP:
        run->cycle += cw_clock_cycle(clock, cw_warp_sleep_ns(warp, lanes) * CW_PS_PER_NS);
        break;
    case CW_INST_CLOCK:
        cw_warp_read_clock(warp, lanes, run->cycle, cw_clock_ps(clock, run->cycle) / CW_PS_PER_NS);
        break;
    default: {
        cw_access access;
        if (!cw_access_locate(&access, warp, lanes))
            break;
#define X(name, field)                                                                         \
    if (access.lanes[CW_SPACE_##name]) {                                                       \
        counters->field##_instructions += access.inst->memory.merged;                          \
        counters->field##_thread_accesses += cw_access_thread_count(&access, CW_SPACE_##name); \
    }
        CW_BANKED_SPACES(X)
#undef X
        if (lanes != access.lanes[CW_SPACE_GLOBAL])
            cw_access_do_private(&access, warp);
        if (access.inst->kind == CW_INST_STORE)
            run->stored_spaces |= common_spaces(&access);
        if (run->warms_l2)
            cw_warm_by_access(run->far.dispatcher, warp->block->sm, &access);
        if (access.host_lanes)
            return cw_far_do(&run->far, warp, &access);
        cw_access_do_global(&access, warp);
    }
    }
    return true;
}

static bool may_load_from(const cw_inst *inst, uint32_t spaces)
{
    return inst->kind == CW_INST_LOAD &&
           (inst->memory.space == CW_SPACE_GENERIC || spaces >> inst->memory.space & 1);
}

typedef struct clock_watch {
    uint64_t readings, first_cycle;
} clock_watch;

// Doubles the time that a warp has waited for the clock. Returns the cycles skipped.
static uint64_t hasten_clock(cw_functional *run, clock_watch *watch)
{
    if (watch->readings++ == 0)
        watch->first_cycle = run->cycle;
    if (watch->readings <= CLOCK_PATIENCE)
        return 0;
    const uint64_t skipped = cw_min(run->cycle - watch->first_cycle, LONGEST_SKIP);
    run->cycle += skipped;
    return skipped;
}

// On silicon a block's warps keep roughly in step, which hides many a missing barrier between a
// store and a load. So a warp gives way to the others there, and then returns true.
static bool run_warp(cw_functional *run, cw_warp *warp, cw_counters *counters)
{
    clock_watch watch = {0};
    run->stored_spaces = 0;
    for (uint64_t end = run->cycle + WARP_TURN;
         run->cycle < end && warp->state == CW_WARP_RUNNING;) {
        if (warp->insts[warp->pc].kind < CW_INST_LOAD) {
            run->cycle += cw_warp_run(warp, 0, WARP_TURN, counters);
            continue;
        }
        if (run->stored_spaces && may_load_from(warp->insts + warp->pc, run->stored_spaces))
            return true;
        if (warp->insts[warp->pc].kind == CW_INST_CLOCK)
            end += hasten_clock(run, &watch);
        else
            watch.readings = 0;
        uint32_t lanes = cw_warp_begin(warp, counters);
        if (lanes && !execute(run, warp, lanes, counters))
            end = 0;
        if (warp->state == CW_WARP_RUNNING)
            cw_warp_finish(warp);
        run->cycle++;
    }
    return false;
}

// Whether a faulted warp should wait for others to fail their assertions.
static bool lingers(cw_functional *run, const cw_warp *warp)
{
    const cw_inst *inst = warp->insts + warp->pc;
    if (inst->kind != CW_INST_TRAP || inst->trap != CW_TRAP_ASSERTION)
        return false;
    run->last_turns = cw_max(run->last_turns, 1);
    return run->last_turns <= GRACE * run->most_resident;
}

static cw_status run_block(cw_functional *run, cw_block *block, cw_counters *counters,
                           cw_error *message)
{
    uint32_t due = block->live_warps & ~block->waiting_warps;
    const uint64_t end = run->cycle + (uint64_t)WARP_TURN * cw_count_bits(due);
    while (due && run->cycle < end && !run->far.waiting) {
        const uint32_t round = due;
        due = 0;
        CW_FOR_BITS (index, round) {
            cw_warp *warp = &block->warps[index];
            due |= (uint32_t)run_warp(run, warp, counters) << index;
            if (warp->state == CW_WARP_FAULTED && lingers(run, warp))
                continue;
            if (warp->state == CW_WARP_FAULTED)
                return cw_fault_describe(warp, message);
            if (warp->state != CW_WARP_RUNNING)
                cw_block_warp_stopped(block, warp);
        }
    }
    return cw_block_deadlocked(block) ? cw_deadlock_describe(block, message) : CW_OK;
}

// Each block is given the SM that it would have in a first wave.
static cw_block *start_block(cw_functional *run, void *storage)
{
    uint64_t index = run->next_block++;
    run->idle_turns = 0;
    return cw_block_start(storage, run->grid, index, (uint32_t)(index % run->grid->sm_count));
}

static void let_more_in(cw_functional *run)
{
    const uint64_t least = run->grid->workspace || run->last_turns ? run->most_resident : 1;
    const uint64_t wanted = cw_min(cw_max(2 * run->resident_count, least), run->most_resident);
    while (run->resident_count < wanted && run->next_block < cw_grid_block_count(run->grid)) {
        uint8_t *storage = run->storage.base + run->resident_count * cw_block_bytes(run->grid);
        run->resident[run->resident_count++] = start_block(run, storage);
    }
}

cw_status cw_functional_run(cw_functional *run, cw_counters *counters, cw_error *message)
{
    for (uint64_t end = run->cycle + SLICE;
         run->cycle < end && !cw_functional_done(run) && !run->far.waiting;) {
        run->last_turns += run->last_turns != 0;
        if (run->idle_turns++ >= PATIENCE * run->resident_count || run->last_turns)
            let_more_in(run);
        run->turn = run->turn + 1 < run->resident_count ? run->turn + 1 : 0;
        cw_block **block = &run->resident[run->turn];
        cw_status status = run_block(run, *block, counters, message);
        if (status != CW_OK)
            return status;
        if ((*block)->live_warps)
            continue;
        counters->blocks++;
        if (run->next_block < cw_grid_block_count(run->grid))
            *block = start_block(run, *block);
        else
            *block = run->resident[--run->resident_count];
    }
    return CW_OK;
}
