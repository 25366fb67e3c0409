#include "gpu_model/core/lsu.h"

#include "gpu_model/core/bank_conflicts.h"
#include "gpu_model/exec/replay.h"

enum { CONSTANT_LINE_BYTES = 64, CONSTANT_WAYS = 4 };

bool cw_lsu_init(cw_lsu *lsu, const cw_config *config, cw_arena *arena, cw_process *owner,
                 uint32_t sm)
{
    *lsu = (cw_lsu){.config = config};
    lsu->task.access = &lsu->access;
    uint64_t constant_sets = config->constant_cache_bytes / CONSTANT_LINE_BYTES / CONSTANT_WAYS;
    if (!cw_l1_path_init(&lsu->path, config, arena, owner, sm))
        return false;
    // Every load but the one in hand has a packet or a waiter, so there is always room for another.
    cw_pool_init(&lsu->loads, arena, sizeof(cw_load),
                 lsu->path.waiters.capacity + lsu->path.port.packets.capacity + 1);
    cw_texture_unit_init(&lsu->texture, config, arena);
    cw_copy_queues_init(&lsu->copy_queues, arena, config->sm_max_warps, lsu->loads.capacity);
    return cw_tags_init(&lsu->constant_cache, (uint32_t)constant_sets, CONSTANT_WAYS);
}

void cw_lsu_release(cw_lsu *lsu)
{
    cw_l1_path_release(&lsu->path);

    cw_tags_release(&lsu->constant_cache);
}

void cw_lsu_serve(cw_lsu *lsu, const cw_launch *launch, uint32_t sm, uint32_t tenant)
{
    lsu->local_slot_lines = launch->local_slot_lines;
    lsu->local_word_lines = launch->local_word_lines;
    lsu->local_line = launch->local_line + sm * launch->grid.sm_warps * lsu->local_slot_lines;
    lsu->task.traced = launch->grid.traced;
    lsu->register_ids = launch->grid.kernel->register_ids;
    lsu->path.tallies = launch->tallies;
    lsu->path.window = launch->window.lines ? &launch->window : NULL;
    lsu->tenant = tenant;
}

void cw_lsu_empty_constant_cache(cw_lsu *lsu)
{
    cw_tags_reset(&lsu->constant_cache, CONSTANT_WAYS);
}

// Books cycles of the pipeline, and returns the last of them.
static cw_time book(cw_lsu *lsu, cw_time cycles, cw_time now)
{
    lsu->free_cycle = cw_max(lsu->free_cycle, now) + cycles;
    lsu->path.counters->lsu_cycles += cycles;
    return lsu->free_cycle - 1;
}

// `space` is a constant in each hot caller.
static inline cw_time time_banks(cw_lsu *lsu, const cw_access *access, cw_space space, cw_time now)
{
    const cw_config *config = lsu->config;
    const unsigned counted = access->inst->memory.merged;
    cw_passes passes =
        cw_count_passes(access, access->lanes[space], (uint32_t)config->shared_banks);
    const uint64_t conflicts = counted ? passes.conflicts : 0;
    lsu->costs[lsu->pc].bank_conflicts += conflicts;
    cw_time latency = 0;
#define X(name, field)                                           \
    if (space == CW_SPACE_##name) {                              \
        lsu->path.counters->field##_instructions += counted;     \
        lsu->path.counters->field##_bank_conflicts += conflicts; \
        latency = config->field##_latency;                       \
    }
    CW_BANKED_SPACES(X)
#undef X
    cw_time cycles = access->inst->kind == CW_INST_ATOMIC
                         ? (passes.needed + passes.conflicts) * config->shared_atomic_cycles
                         : passes.needed + passes.conflicts * config->shared_conflict_cycles;
    return book(lsu, cycles, now) + latency;
}

cw_time cw_lsu_time_banks(cw_lsu *lsu, const cw_access *access, cw_space space, cw_time now)
{
    return time_banks(lsu, access, space, now);
}

// The constant cache serves one address a cycle.
static cw_time time_constant(cw_lsu *lsu, cw_space space, cw_time now)
{
    const cw_words *offsets = &lsu->access.offsets;
    cw_time ready = 0;
    for (uint32_t left = lsu->access.lanes[space]; left;) {
        uint32_t offset = offsets->lane[cw_first_lane(left)];
        left &= ~cw_lanes_equal(offsets, UINT32_MAX, offset);
        uint32_t line = offset / CONSTANT_LINE_BYTES | lsu->tenant << 20 | (uint32_t)space << 28;
        cw_place place;
        bool hit = cw_tags_access(&lsu->constant_cache, line, &place);
        lsu->path.counters->constant_accesses++;
        lsu->path.counters->constant_misses += !hit;
        ready = cw_max(ready, book(lsu, 1, now) + lsu->config->constant_latency +
                                  (hit ? 0 : lsu->config->constant_miss_latency));
    }
    return ready;
}

// A mask bit stands for every 64th register, so it stays while any of them is pending.
static void clear_pending(cw_resident *warp, unsigned id, unsigned register_ids)
{
    for (unsigned alias = id % 64; register_ids > 64 && alias < register_ids; alias += 64)
        if (warp->scoreboard[alias] == CW_NEVER)
            return;
    warp->pending &= ~(1ULL << id % 64);
}

static void set_results(cw_resident *warp, const cw_inst *inst, cw_time entry)
{
    for (unsigned i = 0; i < inst->result_count; i++)
        warp->scoreboard[inst->operands[i].id] = entry;
}

void cw_lsu_retire(cw_lsu *lsu, cw_load *load)
{
    const cw_inst *inst = load->inst;
    if (__builtin_expect(load->is_fetch, 0)) {
        cw_texture_unit_finish(&lsu->texture, load->fetch, inst, &load->banks);
        load->ready_cycle += lsu->config->texture_latency;
    }
    cw_count_latency(lsu->path.counters, CW_LATENCY_LOAD,
                     (uint32_t)load->ready_cycle - load->issue_cycle);
    if (__builtin_expect(load->copy != NULL, 0)) {
        cw_copy_queues_land(&lsu->copy_queues, load->warp, load->copy, load->ready_cycle);
    } else {
        set_results(load->warp, inst, cw_ready_entry(load->ready_cycle, CW_STALL_MEMORY));
        for (unsigned i = 0; i < inst->result_count; i++)
            clear_pending(load->warp, inst->operands[i].id, lsu->register_ids);
    }
    load->warp->loads--;
    cw_pool_give(&lsu->loads, load);
}

static inline cw_load *take_load(cw_lsu *lsu, cw_resident *warp, cw_time ready_cycle, cw_time now)
{
    cw_load *load = cw_pool_take(&lsu->loads);
    load->offsets = lsu->access.offsets;
    load->contiguous = lsu->access.contiguous;
    load->banks = warp->values->banks;
    load->warp = warp;
    load->inst = lsu->access.inst;
    load->copy = NULL;
    load->is_fetch = false;
    load->past_l1 = false;
    load->issue_cycle = (uint32_t)now;
    load->ready_cycle = ready_cycle;
    load->parts_left = 1; // until all its pieces have been through
    warp->loads++;
    return load;
}

static cw_load *open_load(cw_lsu *lsu, cw_resident *warp, cw_time ready_cycle, cw_time now)
{
    const cw_inst *inst = lsu->access.inst;
    cw_load *load = take_load(lsu, warp, ready_cycle, now);
    set_results(warp, inst, CW_NEVER);
    for (unsigned i = 0; i < inst->result_count; i++)
        warp->pending |= 1ULL << inst->operands[i].id % 64;
    return load;
}

// Splits off as many pieces as there is room for, and tells whether there were any.
static bool take_pieces(cw_lsu *lsu)
{
    size_t count = 0;
    while (count < CW_COUNT_OF(lsu->pieces) &&
           cw_coalescer_next(&lsu->coalescer, &lsu->access, &lsu->pieces[count]))
        count++;
    cw_l1_path_prepare(&lsu->path, lsu->pieces, count);
    if (count > 1 && lsu->config->l1_lookups > 1 && lsu->access.inst->kind == CW_INST_LOAD)
        cw_coalescer_group(&lsu->access, lsu->pieces, count, lsu->config->l1_lookups);
    lsu->task.piece = lsu->pieces;
    lsu->piece_count = count;
    return count > 0;
}

// Returns false, with the unit stopped, if the piece in hand has to wait for a reply.
static inline bool do_piece(cw_lsu *lsu, cw_time now)
{
    cw_time cycle = cw_max(lsu->free_cycle, now);
    const cw_piece *piece = lsu->task.piece;
    uint64_t *sectors = &lsu->costs[lsu->pc].sectors;
    *sectors += cw_count_sectors(piece->sectors);
    if (!cw_l1_path_do(&lsu->path, &lsu->task, cycle)) {
        *sectors -= cw_count_sectors(piece->sectors); // those that are left for the next try
        lsu->path.counters->xbar_credit_stalls += !lsu->stopped;
        lsu->stopped = true;
        return false;
    }
    lsu->free_cycle = cycle + !piece->with_next;
    lsu->path.counters->lsu_cycles += !piece->with_next;
    return true;
}

static void take_texture_piece(cw_lsu *lsu)
{
    lsu->piece_count = cw_texture_unit_next(&lsu->texture, lsu->pieces);
    lsu->pieces->with_next = false;
    cw_l1_path_prepare(&lsu->path, lsu->pieces, lsu->piece_count);
}

// The fetch that fills the texture unit keeps the load/store unit stopped until another is done.
static bool go_on_fetching(cw_lsu *lsu, cw_time now)
{
    cw_l1_task *task = &lsu->task;
    for (; lsu->piece_count; take_texture_piece(lsu))
        if (!do_piece(lsu, now))
            return false;
    if (task->load && --task->load->parts_left == 0)
        cw_lsu_retire(lsu, task->load);
    task->load = NULL;
    lsu->stopped = lsu->fetching = cw_texture_unit_full(&lsu->texture);
    return !lsu->stopped;
}

bool cw_lsu_retry(cw_lsu *lsu, cw_time now)
{
    cw_l1_task *task = &lsu->task;
    if (__builtin_expect(lsu->fetching, 0))
        return go_on_fetching(lsu, now);
    do {
        if (!do_piece(lsu, now))
            return false;
    } while (++task->piece < lsu->pieces + lsu->piece_count ||
             (lsu->piece_count == CW_COUNT_OF(lsu->pieces) && take_pieces(lsu)));
    if (task->load && --task->load->parts_left == 0)
        cw_lsu_retire(lsu, task->load);
    lsu->stopped = false;
    return true;
}

// One lane's policy stands for the warp's.
static __attribute__((noinline)) void take_policy(cw_lsu *lsu, const cw_warp *values)
{
    const cw_inst *inst = values->insts + values->pc;
    const uint32_t lanes = lsu->access.lanes[CW_SPACE_GLOBAL];
    if (lanes)
        lsu->task.policy =
            cw_lane_read(&values->banks, cw_source(inst, inst->source_count), cw_first_lane(lanes));
}

static inline void start_pieces(cw_lsu *lsu, cw_resident *warp, cw_load *load, cw_time now)
{
    if (__builtin_expect(lsu->access.inst->memory.hints.has_policy, 0))
        take_policy(lsu, warp->values);
    lsu->task.warp = warp;
    lsu->task.load = load;
    cw_coalescer_start(&lsu->coalescer, &lsu->access,
                       lsu->local_line + warp->slot * lsu->local_slot_lines, lsu->local_word_lines);
    take_pieces(lsu);
    cw_lsu_retry(lsu, now);
}

void cw_lsu_load_copy(cw_lsu *lsu, cw_resident *warp, cw_queued_copy *copy, cw_time ready_cycle,
                      cw_time now)
{
    cw_load *load = take_load(lsu, warp, ready_cycle, now);
    load->banks = cw_async_copy_banks(&copy->copy);
    load->copy = copy;
    start_pieces(lsu, warp, load, now);
}

void cw_lsu_issue(cw_lsu *lsu, cw_resident *warp, uint32_t lanes, cw_time now)
{
    cw_access *access = &lsu->access;
    if (lsu->task.traced)
        cw_replay_locate(access, warp->values);
    else if (!cw_access_locate(access, warp->values, lanes))
        return;
    cw_time ready = 0;
    if (lanes != access->lanes[CW_SPACE_GLOBAL]) {
        if (!lsu->task.traced)
            cw_access_do_private(access, warp->values);
#define X(name, field)                                         \
    if (access->lanes[CW_SPACE_##name]) {                      \
        ready = time_banks(lsu, access, CW_SPACE_##name, now); \
        lsu->path.counters->field##_thread_accesses +=         \
            cw_access_thread_count(access, CW_SPACE_##name);   \
    }
        CW_BANKED_SPACES(X)
#undef X
        for (cw_space space = CW_SPACE_CONST; space <= CW_SPACE_PARAM; space++)
            if (access->lanes[space])
                ready = cw_max(ready, time_constant(lsu, space, now));
    }
    if (!(access->lanes[CW_SPACE_GLOBAL] | access->lanes[CW_SPACE_LOCAL])) {
        set_results(warp, access->inst, cw_ready_entry(ready, CW_STALL_MEMORY));

        return;
    }
    start_pieces(lsu, warp, access->inst->result_count ? open_load(lsu, warp, ready, now) : NULL,
                 now);
}

void cw_lsu_hint(cw_lsu *lsu, cw_resident *warp, uint32_t lanes, cw_time now)
{
    cw_access_locate_lines(&lsu->access, warp->values, lanes);
    if (lsu->access.lanes[CW_SPACE_GLOBAL])
        start_pieces(lsu, warp, NULL, now);
}

static void start_fetch(cw_lsu *lsu, cw_resident *warp, cw_fetch *fetch, cw_time now)
{
    static const cw_inst cached_load = {.kind = CW_INST_LOAD}; // as L1 is to see it
    const cw_time passed = cw_texture_unit_book(&lsu->texture, fetch->passes, now);
    cw_load *load = open_load(lsu, warp, passed + lsu->config->l1_latency, now);
    load->is_fetch = lsu->fetching = true;
    load->fetch = fetch;
    lsu->access.inst = &cached_load;
    lsu->task.warp = warp;
    lsu->task.load = load;
    lsu->task.piece = lsu->pieces;
    take_texture_piece(lsu);
    go_on_fetching(lsu, now);
}

cw_time cw_lsu_texture(cw_lsu *lsu, cw_resident *warp, uint32_t lanes, cw_time now)
{
    cw_texture_unit *unit = &lsu->texture;
    const cw_inst *inst = lsu->access.inst = warp->values->insts + warp->values->pc;
    const cw_time start = cw_max(unit->free_cycle, now);
    if (cw_texture_fetches(inst->texture)) {
        cw_fetch *fetch = cw_texture_unit_start(unit, warp->values, lanes, lsu->path.counters);
        if (fetch)
            start_fetch(lsu, warp, fetch, now);
    } else {
        cw_texture_answer(warp->values, lanes, lsu->path.counters);
        set_results(warp, inst,
                    cw_ready_entry(cw_texture_unit_book(unit, 1, now) + 1, CW_STALL_MEMORY));
    }
    lsu->path.counters->unit_texture +=
        (cw_max(unit->free_cycle, start) - start) * lsu->config->sm_schedulers;
    return unit->free_cycle - cw_min(unit->free_cycle, lsu->config->lsu_backlog);
}
