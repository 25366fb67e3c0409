// Takes blocks from the dispatcher and replies from memory, and gives finished blocks back.
#include "gpu_model/core/sm.h"

#include "gpu_model/core/lsu_async.h"
#include "gpu_model/core/sm_state.h"
#include "gpu_model/engine/engine.h"
#include "gpu_model/exec/replay.h"

static void tell_dispatcher(cw_sm *sm, cw_event *event, cw_time now)
{
    cw_process_send(&sm->process, CW_LEADER, event, now + sm->config->xbar_latency);
}

void cw_sm_fail(cw_sm *sm, cw_status status, cw_time now)
{
    sm->halted = true;
    sm->fault =
        (cw_sm_news){.event.kind = CW_EVENT_FAULT, .status = status, .message = sm->fault_message};
    tell_dispatcher(sm, &sm->fault.event, now);
}

static void free_slot(cw_sm *sm, uint64_t index, cw_time now)
{
    const cw_block_slot *slot = &sm->slots[index];
    cw_block_order *order = slot->order;
    cw_tenant *tenant = &sm->tenants[order->tenant];
    sm->used_slots &= ~(1ULL << index);
    for (uint32_t i = 0; i < slot->warp_count; i++)
        sm->used_warp_slots[slot->warp_slots[i] / 64] &= ~(1ULL << slot->warp_slots[i] % 64);
    tenant->used_berths &= ~(1ULL << slot->berth);
    order->slot = (uint8_t)index;
    order->start_cycle = slot->start_cycle;
    order->draining = cw_tenants_has_packets(sm, order->tenant);
    if (order->draining && !tenant->used_berths)
        sm->leaving |= 1ULL << order->tenant;
    tell_dispatcher(sm, &order->event, now);
}

void cw_sm_retire_warp(cw_sm *sm, const cw_resident *warp, cw_time now)
{
    cw_block_slot *slot = &sm->slots[warp->block];
    sm->counters->occupancy_warp_cycles += now - slot->start_cycle;
    if (--slot->warps_left)
        return;
    sm->counters->blocks++;
    for (size_t kind = 0; slot->order->traced && kind < CW_FLOP_KIND_COUNT; kind++)
        CW_FLOPS(sm->counters, kind) += slot->order->traced->flops[kind];
    free_slot(sm, warp->block, now);
    const cw_tenant *tenant = &sm->tenants[warp->tenant];
    if (!tenant->used_berths)
        sm->counters->occupancy_sm_cycles += now - tenant->busy_since;
}

// Marks the lowest bit that is clear, and returns its number.
static uint32_t take_lowest(uint64_t *used)
{
    uint32_t word = 0;
    while (used[word] == UINT64_MAX)
        word++;
    const uint32_t bit = (uint32_t)__builtin_ctzll(~used[word]);
    used[word] |= 1ULL << bit;
    return 64 * word + bit;
}

static void start_warp(cw_sm *sm, cw_warp *values, uint32_t block_slot, cw_time now)
{
    cw_block_slot *block = &sm->slots[block_slot];
    const uint32_t slot = take_lowest(sm->used_warp_slots);
    block->warp_slots[block->warp_count++] = (uint16_t)slot;
    values->slot = slot;
    cw_resident *warp = &sm->warps[slot];
    *warp = (cw_resident){
        .values = values,
        .step = sm->launch->steps + values->pc,
        .subcore = &sm->subcores[slot % sm->subcore_count],
        .ready_cycle =
            now + sm->config->launch_block_setup + values->index * sm->config->launch_warp_setup,
        .stall = CW_STALL_FETCH,
        .code_line = UINT32_MAX,
        .packets = warp->packets,
        .slot = (uint16_t)slot,
        .position = (uint8_t)(slot / sm->subcore_count),
        .block = (uint8_t)block_slot,
        .tenant = (uint8_t)sm->tenant,
        .scoreboard = cw_tenants_clean_scoreboard(sm, block->berth, values->index),
    };
    cw_subcore_admit(warp->subcore, warp, now);
}

static void take_block(cw_sm *sm, cw_block_order *order, cw_time now)
{
    const cw_grid *grid = &order->launch->grid;
    if (!cw_tenants_admit(sm, order) && !sm->halted) {
        cw_fail(sm->fault_message, "kernel %s: the host has no memory for its threads",
                grid->kernel->name);
        cw_sm_fail(sm, CW_TRAP, now);
    }
    const uint32_t index = take_lowest(&sm->used_slots);
    cw_block_slot *slot = &sm->slots[index];
    slot->order = order;
    slot->start_cycle = now;
    if (!sm->tenants[order->tenant].used_berths)
        sm->tenants[order->tenant].busy_since = now;
    slot->warps_left = grid->block_warps;
    slot->berth = take_lowest(&sm->tenants[order->tenant].used_berths);
    slot->warp_count = 0;
    sm->leaving &= ~(1ULL << order->tenant);
    if (sm->halted)
        return;
    cw_block *block =
        cw_block_start(cw_tenants_block(sm, slot->berth), grid, order->index, sm->index);
    if (grid->traced)
        cw_replay_start(block, order->traced);
    for (uint32_t i = 0; i < grid->block_warps; i++)
        start_warp(sm, &block->warps[i], index, now);
    for (uint32_t i = 0; i < grid->block_warps; i++)
        cw_sm_advance(sm, &sm->warps[slot->warp_slots[i]], now);
}

// Call when something that a warp had in flight has come back.
static void reconsider(cw_sm *sm, cw_resident *warp, cw_time now)
{
    if (warp->awaits == CW_AWAIT_FENCE && !warp->packets && !warp->loads) {
        cw_sm_serve(sm, warp->tenant);
        cw_sm_end_fence(sm, warp, now);
        cw_sm_advance(sm, warp, now);
    }
}

static void complete_load(cw_sm *sm, cw_load *load, cw_time now)
{
    cw_resident *warp = load->warp;
    cw_sm_serve(sm, warp->tenant);
    cw_lsu_retire(&sm->lsu, load);
    if (warp->awaits == CW_AWAIT_LOAD) {
        cw_resident_delay(warp, now, CW_STALL_MEMORY);
        cw_sm_advance(sm, warp, now);
    } else if (warp->awaits == CW_AWAIT_LAST_LOAD && !warp->loads) {
        cw_sm_retire_warp(sm, warp, now);
    } else if (warp->awaits == CW_AWAIT_COPIES && cw_lsu_release_from_copies(&sm->lsu, warp, now)) {
        cw_sm_advance(sm, warp, now);
    } else {
        reconsider(sm, warp, now);
    }
}

static void restart_lsu(cw_sm *sm, cw_time now)
{
    cw_resident *held = sm->lsu.task.warp;
    cw_sm_serve(sm, held->tenant);
    if (!cw_lsu_retry(&sm->lsu, now))
        return;
    for (uint32_t i = 0; i < sm->subcore_count; i++)
        cw_subcore_nudge(&sm->subcores[i], now);
    cw_subcore_occupy(held->subcore, CW_UNIT_MEMORY, cw_lsu_accept_cycle(&sm->lsu));
    cw_resident_delay(held, now, CW_STALL_MEMORY);
    cw_sm_advance(sm, held, now);
}

static void take_reply(cw_sm *sm, cw_packet *reply, cw_time now)
{
    if (sm->others_packets)
        cw_sm_serve(sm, cw_tenants_sender(sm, reply));
    cw_resident *sender;
    for (cw_load *load = cw_l1_path_receive(&sm->lsu.path, reply, &sender, now), *next; load;
         load = next) {
        next = load->next_complete;
        complete_load(sm, load, now);
    }
    reconsider(sm, sender, now);
    if (sm->lsu.stopped)
        restart_lsu(sm, now);
}

// With nothing in flight, a halted SM can give its blocks up, and a tenant that has none is done.
static void settle(cw_sm *sm, cw_time now)
{
    if (sm->halted && cw_lsu_idle(&sm->lsu) && !sm->service_calls.in_flight) {
        CW_FOR_BITS (slot, sm->used_slots)
            free_slot(sm, slot, now);
        cw_service_desk_release(&sm->service_calls.desk);
    }
    CW_FOR_BITS (tenant, sm->leaving) {
        if (cw_tenants_has_packets(sm, tenant))
            continue;
        sm->leaving ^= 1ULL << tenant;
        cw_sm_news *news = &sm->tenants[tenant].drained;
        *news = (cw_sm_news){.event.kind = CW_EVENT_DRAINED, .sm = sm->index, .tenant = tenant};
        tell_dispatcher(sm, &news->event, now);
    }
}

static cw_time tick(cw_process *process, cw_time now)
{
    cw_sm *sm = (cw_sm *)process;
    if (sm->launch)
        cw_sm_use_counters(sm);
    for (cw_event *event; (event = cw_process_receive(process, now));) {
        if (event->kind == CW_EVENT_PACKET)
            take_reply(sm, (cw_packet *)event, now);
        else if (event->kind == CW_EVENT_BLOCK)
            take_block(sm, (cw_block_order *)event, now);
        else if (event->kind == CW_EVENT_SERVICE)
            cw_service_calls_take_reply(sm, (cw_service_message *)event, now);
        else
            sm->halted = true;
    }
    cw_time next = sm->used_slots ? cw_sm_issue(sm, now) : CW_NEVER;
    if (sm->halted || sm->leaving)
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
    sm->index = index;
    sm->subcore_count = (uint32_t)config->sm_schedulers;
    sm->subcores = aligned_alloc(_Alignof(cw_subcore), sm->subcore_count * sizeof(cw_subcore));
    sm->warps = calloc(config->sm_max_warps, sizeof(cw_resident));
    sm->fault_message = malloc(sizeof(cw_error));
    size_t most_events = config->xbar_credits * config->dram_channels + config->sm_max_blocks +
                         config->sm_max_warps + 1;
    if (!sm->subcores ||
        !cw_process_init(&sm->process, cw_first_sm(config) + index, &behaviour, most_events) ||
        !sm->warps || !sm->fault_message || !cw_tenants_init(sm) ||
        !cw_lsu_init(&sm->lsu, config, arena, &sm->process, index) ||
        !cw_icache_init(&sm->icache, config)) {
        cw_sm_destroy(&sm->process);
        return NULL;
    }
    for (uint32_t i = 0; i < sm->subcore_count; i++)
        cw_subcore_init(&sm->subcores[i], config, &sm->warps[i]);
    return &sm->process;
}

void cw_sm_refresh_l1(cw_process *process, const uint8_t *memory, uint64_t launch_number)
{
    cw_sm *sm = (cw_sm *)process;
    if (sm->used_slots || !cw_lsu_idle(&sm->lsu))
        return;
    cw_l1_refresh(&sm->lsu.path.l1, memory, sm->config->dram_bytes);
    sm->l1_fresh_launches = launch_number + 1;
}

void cw_sm_destroy(cw_process *process)
{
    cw_sm *sm = (cw_sm *)process;
    if (!sm)
        return;
    cw_lsu_release(&sm->lsu);
    cw_icache_release(&sm->icache);
    cw_tenants_release(sm);
    cw_service_calls_release(&sm->service_calls);
    cw_process_release(process);
    free(sm->subcores);
    free(sm->warps);
    free(sm->fault_message);
    free(sm);
}
