#include "gpu_model/dispatch/kernels.h"

#include "gpu_model/array.h"
#include "gpu_model/dispatch/cache_flushes.h"
#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/dispatch/launch_check.h"
#include "gpu_model/dispatch/policy_window.h"

static void destroy_run(cw_kernel_run *run)
{
    cw_functional_release(&run->functional);
    cw_traced_close(run->traced);
    cw_heap_drop_view(run->view);
    cw_mappings_drop_view(run->host_view);
    free(run->launch.grid.constants);
    free(run->launch.grid.constant_bank);
    free(run->launch.tallies);
    free(run);
}

static void destroy_runs(cw_kernel_run *run)
{
    for (cw_kernel_run *younger; run; run = younger) {
        younger = run->younger;
        destroy_run(run);
    }
}

void cw_kernels_release(cw_kernels *kernels)
{
    destroy_runs(kernels->running);
    destroy_runs(kernels->abandoned);
    cw_workspaces_release(&kernels->workspaces);
    cw_report_store_release(&kernels->reports);
}

cw_status cw_kernels_accept(cw_dispatcher *dispatcher, const cw_host_command *command,
                            cw_error *error)
{
    cw_status status = cw_launch_check(&dispatcher->library, command, error);
    if (status == CW_OK)
        status = cw_services_admit(dispatcher, command, error);
    if (status != CW_OK || !(command->flags & CW_COMMAND_COOPERATIVE) ||
        cw_workspaces_provide(&dispatcher->kernels.workspaces, &dispatcher->heap,
                              &dispatcher->streams, command->stream))
        return status;
    cw_fail(error, "there is no device memory left for a cooperative launch's barrier");
    return CW_NO_MEMORY;
}

static cw_grid grid_of(const cw_dispatcher *dispatcher, const cw_kernel_run *run)
{
    const cw_host_command *command = &run->task->command;
    const cw_kernel_facts *facts = &run->function->facts;
    const cw_block_needs needs = cw_launch_needs(run->function, command);
    return (cw_grid){
        .kernel = run->function->kernel,
        .blocks = {command->grid[0], command->grid[1], command->grid[2]},
        .threads = {command->block[0], command->block[1], command->block[2]},
        .block_threads = command->block[0] * command->block[1] * command->block[2],
        .block_warps = (uint32_t)needs.warps,
        .dynamic_shared_bytes = command->shared_bytes,
        .traced = run->traced != NULL,
        .sm_count = (uint32_t)dispatcher->config->sm_count,
        .sm_warps = (uint32_t)dispatcher->config->sm_max_warps,
        .number = dispatcher->kernels.reports.count,
        .workspace = command->flags & CW_COMMAND_COOPERATIVE
                         ? cw_workspaces_find(&dispatcher->kernels.workspaces, command->stream)
                         : 0,
        .memory = dispatcher->heap.store.base,
        .base = dispatcher->heap.base,
        .ranges = run->view->ranges,
        .range_count = run->view->count,
        .host_ranges = run->host_view->ranges,
        .host_range_count = run->host_view->count,
        .space_bytes = {[CW_SPACE_SHARED] = needs.shared_bytes,
                        [CW_SPACE_SSTARR] = run->function->kernel->sstarr_bytes,
                        [CW_SPACE_LOCAL] = facts->local_bytes,
                        [CW_SPACE_CONST] = facts->constant_bytes,
                        [CW_SPACE_PARAM] = facts->parameter_bytes},
        .parameters = (uint8_t *)command->data,
        .constants = malloc(facts->constant_bytes + 1),
    };
}

// A trace does not say how much local memory it needs, so its words go down from the top of memory.
static void place_local_memory(const cw_dispatcher *dispatcher, cw_launch *launch)
{
    const cw_config *config = dispatcher->config;
    if (launch->grid.traced) {
        const uint32_t word_lines = (uint32_t)cw_traced_word_lines(config);
        launch->local_line = (uint32_t)(config->dram_bytes / CW_LINE_BYTES) - word_lines;
        launch->local_slot_lines = 1;
        launch->local_word_lines = 0U - word_lines;
        return;
    }
    launch->local_line = (uint32_t)(dispatcher->heap.top / CW_LINE_BYTES);
    launch->local_slot_lines =
        (uint32_t)cw_local_lines_a_warp(launch->grid.space_bytes[CW_SPACE_LOCAL]);
    launch->local_word_lines = 1;
}

// Returns false if the host has no memory.
static bool prepare(cw_dispatcher *dispatcher, cw_kernel_run *run)
{
    const cw_config *config = dispatcher->config;
    cw_error unused;
    run->function =
        run->traced ? &run->traced->function
                    : cw_library_function(&dispatcher->library, run->task->command.handle, &unused);
    run->is_functional =
        dispatcher->functional ||
        (dispatcher->is_timed &&
         !dispatcher->is_timed(dispatcher->choice, dispatcher->kernels.reports.count + 1,
                               run->function->name));
    run->view = cw_heap_hold_view(&dispatcher->heap);
    run->host_view = cw_mappings_hold_view(&dispatcher->mappings);
    if (!run->view || !run->host_view)
        return false;
    const cw_block_needs needs = cw_launch_needs(run->function, &run->task->command);
    const uint32_t blocks_per_sm = cw_blocks_per_sm(config, needs, &unused);
    run->footprint = cw_block_footprint(config, needs);
    run->carveout_bytes = cw_carveout_bytes(config, run->footprint.shared_bytes * blocks_per_sm);
    run->launch = (cw_launch){
        .grid = grid_of(dispatcher, run),
        .steps = run->function->steps,
        .blocks_per_sm = blocks_per_sm,
        .window = cw_policy_window_of(dispatcher, &run->task->command),
        .tallies = cw_tallies_create(dispatcher->engine->threads),
        .costs = run->function->costs,
    };
    place_local_memory(dispatcher, &run->launch);
    cw_grid *grid = &run->launch.grid;
    grid->strays = &run->strays;
    run->strays.bounds = config->memory_bounds;
    run->strays.heap_top = dispatcher->heap.top;
    if (!grid->constants || !run->launch.tallies)
        return false;
    if (grid->space_bytes[CW_SPACE_CONST]) // another stream may be writing them
        cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    memcpy(grid->constants, grid->memory + run->function->const_address,
           grid->space_bytes[CW_SPACE_CONST]);
    return cw_grid_fill_constant_bank(grid) &&
           (!run->is_functional || run->traced ||
            (cw_functional_init(&run->functional, grid, blocks_per_sm * config->sm_count,
                                config->sm_clock_khz, &dispatcher->services) &&
             cw_far_init(&run->functional.far, dispatcher, grid, run->launch.tallies)));
}

static bool open_report(cw_dispatcher *dispatcher, const cw_kernel_run *run)
{
    const cw_grid *grid = &run->launch.grid;
    const cw_kernel_report report = {
        .name = run->function->name,
        .grid = {grid->blocks[0], grid->blocks[1], grid->blocks[2]},
        .block = {grid->threads[0], grid->threads[1], grid->threads[2]},
        .stream = run->task->command.stream,
        .registers = (uint32_t)run->function->facts.registers,
        .shared_bytes = (uint32_t)grid->space_bytes[CW_SPACE_SHARED],
        .blocks_per_sm = run->launch.blocks_per_sm,
        .start_cycle = dispatcher->functional ? 0 : dispatcher->now,
        .timed = !run->is_functional,
    };
    return cw_report_store_add(&dispatcher->kernels.reports, &report);
}

// Among timed kernels, one that is not would spoil every ratio of the totals.
static bool counts_in_totals(const cw_dispatcher *dispatcher, const cw_kernel_run *run)
{
    return !run->is_functional || dispatcher->functional;
}

// A kernel beyond launch.max_kernels waits for an older one to end before its latency begins.
static void begin_launches(cw_dispatcher *dispatcher)
{
    const cw_config *config = dispatcher->config;
    uint64_t room = config->launch_max_kernels ? config->launch_max_kernels : UINT64_MAX;
    for (cw_kernel_run *run = dispatcher->kernels.running; run && room;
         run = run->younger, room--) {
        if (run->ready_cycle != CW_NEVER)
            continue;
        const uint64_t blocks = cw_min(cw_grid_block_count(&run->launch.grid), UINT32_MAX);
        run->ready_cycle =
            dispatcher->now + config->launch_latency + blocks * config->launch_block_latency;
    }
    cw_placer_wake(&dispatcher->placer);
}

void cw_kernels_start(cw_dispatcher *dispatcher, cw_task *task)
{
    cw_kernels *kernels = &dispatcher->kernels;
    cw_traced_run *traced = NULL;
    cw_error message;
    if (task->command.kind == CW_COMMAND_LAUNCH_TRACE &&
        !(traced = cw_traced_open(dispatcher->traces, dispatcher->config,
                                  dispatcher->engine->threads, &task->command, &message))) {
        cw_dispatcher_fail(dispatcher, CW_BAD_TRACE, &message);
        cw_dispatcher_finish(dispatcher, task, CW_BAD_TRACE);
        return;
    }
    cw_kernel_run *run = calloc(1, sizeof *run);
    if (run)
        *run = (cw_kernel_run){.task = task, .traced = traced};
    else
        cw_traced_close(traced);
    if (!run || !prepare(dispatcher, run) || !open_report(dispatcher, run)) {
        destroy_runs(run);
        dispatcher->out_of_memory = true;
        return;
    }
    cw_caches_at_start(dispatcher, run->launch.grid.number);
    run->ready_cycle = run->is_functional ? dispatcher->now : CW_NEVER;
    if (run->is_functional) {
        kernels->functional_count++;
    } else if (kernels->timed_count++ == 0) {
        kernels->busy_since = dispatcher->now;
        if (dispatcher->max_cycles)
            dispatcher->engine->limit_cycle =
                cw_time_add(dispatcher->now, dispatcher->max_cycles - kernels->busy_cycles);
    }
    cw_kernel_run **end = &kernels->running;
    while (*end)
        end = &(*end)->younger;
    *end = run;
    begin_launches(dispatcher);
}

cw_counters cw_kernel_run_counters(const cw_dispatcher *dispatcher, const cw_kernel_run *run)
{
    cw_counters counters = cw_tallies_sum(run->launch.tallies, dispatcher->engine->threads);
    counters.stray_loads = run->strays.count;
    return counters;
}

// Every issue slot of those cycles that nothing else accounts for had no warp.
static void set_cycles(const cw_dispatcher *dispatcher, cw_counters *counters, cw_time cycles)
{
    const cw_config *config = dispatcher->config;
    counters->cycles = cycles;
    uint64_t slots = counters->cycles * config->sm_count * config->sm_schedulers;
    uint64_t accounted = counters->issued_instructions;
    for (size_t stall = 0; stall < CW_STALL_COUNT; stall++)
        accounted += CW_STALL_SLOTS(counters, stall);
    counters->stall_no_warp = slots - cw_min(accounted, slots);
}

static void tell_of_strays(cw_dispatcher *dispatcher, const cw_kernel_run *run)
{
    if (!run->strays.count || dispatcher->kernels.told_of_strays)
        return;
    dispatcher->kernels.told_of_strays = true;
    cw_error message;
    cw_strays_describe(&run->launch.grid, &message);
    cw_services_warn(&dispatcher->services, &message);
}

// Takes the run at *link out of those in flight, and returns it.
static cw_kernel_run *end_run(cw_dispatcher *dispatcher, cw_kernel_run **link)
{
    cw_kernels *kernels = &dispatcher->kernels;
    cw_kernel_run *run = *link;
    cw_kernel_report *report = cw_report_store_open(&kernels->reports, run->launch.grid.number);
    report->finished = true;
    report->status = dispatcher->sticky;
    report->counters = cw_kernel_run_counters(dispatcher, run);
    if (counts_in_totals(dispatcher, run))
        cw_counters_add(&kernels->ended, &report->counters);
    if (report->timed)
        set_cycles(dispatcher, &report->counters, dispatcher->now - report->start_cycle);
    tell_of_strays(dispatcher, run);
    cw_dispatcher_finish(dispatcher, run->task, dispatcher->sticky);
    *link = run->younger;
    if (run->is_functional)
        kernels->functional_count--;
    else if (--kernels->timed_count == 0)
        kernels->busy_cycles += dispatcher->now - kernels->busy_since;
    if (dispatcher->functional ? !kernels->running : !kernels->timed_count)
        dispatcher->engine->limit_cycle = CW_NEVER;
    return run;
}

static bool is_over(const cw_dispatcher *dispatcher, const cw_kernel_run *run)
{
    // A trace has no values, so one that is not timed has nothing to do.
    const bool all_run = !run->is_functional
                             ? cw_kernel_run_all_placed(run)
                             : run->traced || (cw_functional_done(&run->functional) &&
                                               run->ready_cycle <= dispatcher->now);
    return !run->held_sms && !run->functional.far.waiting &&
           (all_run || dispatcher->sticky != CW_OK);
}

void cw_kernels_end_finished(cw_dispatcher *dispatcher)
{
    for (cw_kernel_run **link = &dispatcher->kernels.running; *link;) {
        if (is_over(dispatcher, *link)) {
            if ((*link)->traced)
                cw_observe_costs(&dispatcher->observation, (*link)->function);
            destroy_run(end_run(dispatcher, link));
            cw_caches_at_end(dispatcher);
        } else {
            link = &(*link)->younger;
        }
    }
    if (dispatcher->config->launch_max_kernels)
        begin_launches(dispatcher);
}

void cw_kernels_abandon(cw_dispatcher *dispatcher)
{
    cw_kernels *kernels = &dispatcher->kernels;
    kernels->abandoned = kernels->running;
    while (kernels->running)
        end_run(dispatcher, &kernels->running);
}

// A slice uses memory directly, so the timed parts must have done all that comes before it.
static void make_way_for_slice(cw_dispatcher *dispatcher, cw_kernel_run *run)
{
    if (dispatcher->functional)
        return;
    cw_pages_empty_gates(dispatcher);
    run->functional.warms_l2 = dispatcher->warms_caches && cw_copies_are_alone(dispatcher);
}

// A slice takes a cycle an instruction, which lets the host poll and other streams get on.
cw_time cw_kernels_run_functionally(cw_dispatcher *dispatcher)
{
    cw_kernels_end_finished(dispatcher);
    cw_time next = CW_NEVER;
    for (cw_kernel_run *run = dispatcher->kernels.running; run; run = run->younger) {
        if (!run->is_functional)
            continue;
        if (run->ready_cycle <= dispatcher->now && !run->functional.far.waiting &&
            dispatcher->sticky == CW_OK) {
            make_way_for_slice(dispatcher, run);
            cw_error message;
            cw_counters *counters = &run->launch.tallies->counters;
            run->functional.cycle = dispatcher->now;
            cw_status status = cw_functional_run(&run->functional, counters, &message);
            if (status != CW_OK) {
                cw_dispatcher_fail(dispatcher, status, &message);
                return CW_NEVER;
            }
            run->ready_cycle = run->functional.cycle;
            if (dispatcher->max_cycles && dispatcher->functional &&
                cw_kernels_totals(dispatcher, 0).warp_instructions >= dispatcher->max_cycles)
                dispatcher->engine->limit_cycle = dispatcher->now + 1;
        }
        if (!run->functional.far.waiting)
            next = cw_min(next, run->ready_cycle);
    }
    return next;
}

void cw_kernels_report(const cw_dispatcher *dispatcher, size_t index, cw_time now,
                       cw_kernel_report *report)
{
    cw_report_store_read(&dispatcher->kernels.reports, index, report);
    for (const cw_kernel_run *run = dispatcher->kernels.running; run; run = run->younger) {
        if (run->launch.grid.number == index) {
            report->counters = cw_kernel_run_counters(dispatcher, run);
            set_cycles(dispatcher, &report->counters,
                       report->timed ? now - report->start_cycle : 0);
        }
    }
}

cw_counters cw_kernels_totals(const cw_dispatcher *dispatcher, cw_time now)
{
    const cw_kernels *kernels = &dispatcher->kernels;
    cw_counters totals = kernels->ended;
    for (const cw_kernel_run *run = kernels->running; run; run = run->younger) {
        cw_counters so_far = cw_kernel_run_counters(dispatcher, run);
        if (counts_in_totals(dispatcher, run))
            cw_counters_add(&totals, &so_far);
    }
    set_cycles(dispatcher, &totals,
               kernels->busy_cycles + (kernels->timed_count ? now - kernels->busy_since : 0));
    return totals;
}
