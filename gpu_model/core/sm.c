// Takes blocks from the dispatcher and replies from memory, and gives finished blocks back.
#include "gpu_model/core/sm.h"

#include "gpu_model/core/sm_state.h"
#include "gpu_model/engine/engine.h"

// More than this is mostly local memory, of which little is ever touched.
enum { MOST_PACKED_BYTES = 1 << 20 };

static void tell_dispatcher(cw_sm *sm, cw_event *event, cw_time now)
{
    cw_process_send(&sm->process, CW_LEADER, event, now + sm->config->xbar_latency);
}

void cw_sm_fail(cw_sm *sm, cw_status status, cw_time now)
{
    sm->halted = true;
    sm->fault = (cw_sm_news){{.kind = CW_EVENT_FAULT}, sm->index, status, sm->fault_message};
    tell_dispatcher(sm, &sm->fault.event, now);
}

static void return_order(cw_sm *sm, cw_block_order *order, cw_time now)
{
    order->draining = sm->draining = !cw_lsu_idle(&sm->lsu);
    tell_dispatcher(sm, &order->event, now);
}

static void free_slot(cw_sm *sm, uint64_t slot, cw_time now)
{
    sm->used_slots &= ~(1ULL << slot);
    return_order(sm, sm->slots[slot].order, now);
}

void cw_sm_retire_warp(cw_sm *sm, const cw_resident *warp, cw_time now)
{
    if (--sm->slots[warp->block].warps_left == 0) {
        sm->counters->blocks++;
        free_slot(sm, warp->block, now);
    }
}

static size_t scoreboard_entries(const cw_launch *launch)
{
    return launch->grid.kernel->register_ids + 1;
}

static size_t scoreboards_bytes(const cw_launch *launch)
{
    size_t warps = (size_t)launch->blocks_per_sm * launch->grid.block_warps;
    return cw_round_up(warps * scoreboard_entries(launch) * sizeof(cw_time), 64);
}

static void use_counters(cw_sm *sm)
{
    sm->counters = sm->lsu.path.counters = &sm->launch->tallies[sm->process.worker].counters;
}

static bool find_storage(cw_sm *sm, size_t bytes)
{
    if (bytes > MOST_PACKED_BYTES) {
        sm->storage = cw_region_reserve(&sm->sparse, bytes) ? sm->sparse.base : NULL;
        return sm->storage != NULL;
    }
    // It at least doubles, so all that it ever takes is less than four times the most.
    if (bytes > sm->packed.bytes) {
        sm->packed.bytes = cw_max(bytes, 2 * sm->packed.bytes);
        sm->packed.base = cw_arena_take(sm->arena, sm->packed.bytes);
    }
    sm->storage = sm->packed.base;
    return true;
}

static void start_launch(cw_sm *sm, const cw_launch *launch, cw_time now)
{
    const cw_kernel *kernel = launch->grid.kernel;
    sm->launch = launch;
    sm->launch_number = launch->grid.number + 1;
    sm->halted = false;
    use_counters(sm);
    for (uint32_t i = 0; i < sm->subcore_count; i++)
        cw_subcore_clear(&sm->subcores[i]);
    cw_lsu_start(&sm->lsu, launch, sm->index);
    cw_icache_load(&sm->icache, launch->steps[kernel->inst_count - 1].code_line);
    size_t bytes =
        scoreboards_bytes(launch) + launch->blocks_per_sm * cw_block_bytes(&launch->grid);
    if (!find_storage(sm, bytes)) {
        cw_fail(sm->fault_message, "kernel %s: the host has no memory for its threads",
                kernel->name);
        cw_sm_fail(sm, CW_TRAP, now);
    }
}

static void start_warp(cw_sm *sm, uint32_t slot, cw_warp *values, uint32_t block_slot, cw_time now)
{
    const size_t entries = scoreboard_entries(sm->launch);
    cw_resident *warp = &sm->warps[slot];
    *warp = (cw_resident){
        .values = values,
        .step = sm->launch->steps,
        .subcore = &sm->subcores[slot % sm->subcore_count],
        .ready_cycle = now,
        .code_line = UINT32_MAX,
        .packets = warp->packets,
        .slot = (uint16_t)slot,
        .position = (uint8_t)(slot / sm->subcore_count),
        .block = (uint8_t)block_slot,
        .scoreboard = (cw_time *)sm->storage + slot * entries,
    };
    memset(warp->scoreboard, 0, entries * sizeof(cw_time));
    cw_subcore_admit(warp->subcore, warp, now);
}

static void take_block(cw_sm *sm, cw_block_order *order, cw_time now)
{
    const cw_launch *launch = order->launch;
    if (launch->grid.number + 1 != sm->launch_number)
        start_launch(sm, launch, now);
    use_counters(sm);
    const uint32_t slot = (uint32_t)__builtin_ctzll(~sm->used_slots);
    const uint32_t warps = launch->grid.block_warps, first = slot * warps;
    sm->used_slots |= 1ULL << slot;
    sm->slots[slot] = (cw_block_slot){.order = order, .warps_left = warps};
    if (sm->halted)
        return;
    uint8_t *storage =
        sm->storage + scoreboards_bytes(launch) + slot * cw_block_bytes(&launch->grid);
    cw_block *block = cw_block_start(storage, &launch->grid, order->index, sm->index, first);
    for (uint32_t i = 0; i < warps; i++)
        start_warp(sm, first + i, &block->warps[i], slot, now);
    for (uint32_t i = 0; i < warps; i++)
        cw_sm_advance(sm, &sm->warps[first + i], now);
}

// Call when something that a warp had in flight has come back.
static void reconsider(cw_sm *sm, cw_resident *warp, cw_time now)
{
    if (warp->awaits == CW_AWAIT_FENCE && !warp->packets && !warp->loads) {
        cw_sm_end_fence(sm, warp, now);
        cw_sm_advance(sm, warp, now);
    }
}

static void complete_load(cw_sm *sm, cw_load *load, cw_time now)
{
    cw_resident *warp = load->warp;
    cw_lsu_retire(&sm->lsu, load);
    if (warp->awaits == CW_AWAIT_LOAD) {
        cw_resident_delay(warp, now, CW_STALL_MEMORY);
        cw_sm_advance(sm, warp, now);
    } else if (warp->awaits == CW_AWAIT_LAST_LOAD && !warp->loads) {
        cw_sm_retire_warp(sm, warp, now);
    } else {
        reconsider(sm, warp, now);
    }
}

static void take_reply(cw_sm *sm, cw_packet *reply, cw_time now)
{
    cw_resident *sender;
    for (cw_load *load = cw_l1_path_receive(&sm->lsu.path, reply, &sender, now), *next; load;
         load = next) {
        next = load->next_complete;
        complete_load(sm, load, now);
    }
    reconsider(sm, sender, now);
    if (sm->lsu.stopped && cw_lsu_retry(&sm->lsu, now)) {
        for (uint32_t i = 0; i < sm->subcore_count; i++)
            cw_subcore_nudge(&sm->subcores[i], now);
        cw_resident *held = sm->lsu.task.warp;
        cw_subcore_occupy(held->subcore, CW_UNIT_MEMORY, cw_lsu_accept_cycle(&sm->lsu));
        cw_resident_delay(held, now, CW_STALL_MEMORY);
        cw_sm_advance(sm, held, now);
    }
}

// With nothing in flight, a halted SM can give its blocks up, and an empty one is done.
static void settle(cw_sm *sm, cw_time now)
{
    CW_FOR_BITS (slot, sm->halted ? sm->used_slots : 0)
        free_slot(sm, slot, now);
    if (sm->draining && !sm->used_slots) {
        sm->draining = false;
        sm->drained = (cw_sm_news){.event.kind = CW_EVENT_DRAINED, .sm = sm->index};
        tell_dispatcher(sm, &sm->drained.event, now);
    }
}

static cw_time tick(cw_process *process, cw_time now)
{
    cw_sm *sm = (cw_sm *)process;
    if (sm->used_slots || sm->draining)
        use_counters(sm);
    for (cw_event *event; (event = cw_process_receive(process, now));) {
        if (event->kind == CW_EVENT_PACKET)
            take_reply(sm, (cw_packet *)event, now);
        else if (event->kind == CW_EVENT_BLOCK)
            take_block(sm, (cw_block_order *)event, now);
        else
            sm->halted = true;
    }
    cw_time next = sm->used_slots ? cw_sm_issue(sm, now) : CW_NEVER;
    if ((sm->halted || sm->draining) && cw_lsu_idle(&sm->lsu))
        settle(sm, now);
    return next;
}

static const cw_behaviour behaviour = {tick, cw_sm_warm_up};

cw_process *cw_sm_create(const cw_config *config, cw_arena *arena, uint32_t index)
{
    cw_sm *sm = calloc(1, sizeof *sm);
    if (!sm)
        return NULL;

    sm->config = config;
    sm->arena = arena;
    cw_arena_promise(arena, 4 * MOST_PACKED_BYTES);
    sm->index = index;
    sm->subcore_count = (uint32_t)config->sm_schedulers;
    sm->subcores = aligned_alloc(_Alignof(cw_subcore), sm->subcore_count * sizeof(cw_subcore));
    sm->warps = calloc(config->sm_max_warps, sizeof(cw_resident));
    sm->fault_message = malloc(sizeof(cw_error));
    size_t most_events = config->xbar_credits * config->dram_channels + config->sm_max_blocks + 1;
    if (!sm->subcores ||
        !cw_process_init(&sm->process, cw_first_sm(config) + index, &behaviour, most_events) ||
        !sm->warps || !sm->fault_message ||
        !cw_lsu_init(&sm->lsu, config, arena, &sm->process, index) ||
        !cw_icache_init(&sm->icache, config)) {
        cw_sm_destroy(&sm->process);
        return NULL;
    }
    for (uint32_t i = 0; i < sm->subcore_count; i++)
        cw_subcore_init(&sm->subcores[i], config, &sm->warps[i]);
    return &sm->process;
}

void cw_sm_destroy(cw_process *process)
{
    cw_sm *sm = (cw_sm *)process;
    if (!sm)
        return;
    cw_lsu_release(&sm->lsu);
    cw_icache_release(&sm->icache);
    cw_region_release(&sm->sparse);
    cw_process_release(process);
    free(sm->subcores);
    free(sm->warps);
    free(sm->fault_message);
    free(sm);
}
