#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>

void cw_dispatcher_notify(cw_dispatcher *dispatcher, cw_host_notice notice)
{
    cw_host_link_flush(dispatcher);
    notice.time_ps = cw_clock_ps(dispatcher->clock, dispatcher->now) + dispatcher->link_latency_ps;
    if (dispatcher->sticky_untold && notice.status == dispatcher->sticky) {
        notice.text = dispatcher->sticky_message.text;
        dispatcher->sticky_untold = false;
    }
    dispatcher->out_of_memory |= !cw_notices_add(&dispatcher->notices, &notice);
}

void cw_dispatcher_finish(cw_dispatcher *dispatcher, cw_task *task, cw_status status)
{
    cw_pages_publish(dispatcher);
    cw_services_send_texts(dispatcher, task->command.id);
    cw_dispatcher_notify(
        dispatcher, (cw_host_notice){.kind = CW_NOTICE_DONE,
                                     .status = status,
                                     .id = task->command.id,
                                     .value = cw_clock_ps(dispatcher->clock, dispatcher->now)});
    const cw_observer *observer = &dispatcher->observation.observer;
    if (observer->work)
        observer->work(observer->context, &task->command, task->start_cycle, dispatcher->now);
    cw_streams_remove(&dispatcher->streams, task);
    dispatcher->streams_changed = true;
    free(task);
    if (!dispatcher->streams.count)
        cw_mappings_sweep(dispatcher);
}

void cw_dispatcher_record(cw_dispatcher *dispatcher, cw_status status, const cw_error *message)
{
    if (cw_status_outranks(status, dispatcher->first_status)) {
        dispatcher->first_status = status;
        dispatcher->first_message = *message;
    }
}

static void stick(cw_dispatcher *dispatcher, cw_status status, const cw_error *message)
{
    dispatcher->sticky = status;
    dispatcher->sticky_untold = true;
    dispatcher->sticky_message = *message;
    cw_dispatcher_record(dispatcher, status, message);
}

void cw_dispatcher_fail(cw_dispatcher *dispatcher, cw_status status, const cw_error *message)
{
    if (dispatcher->sticky != CW_OK)
        return;
    // The threads that run on after a failed assertion may meet what it was there to prevent.
    cw_error sequel;
    if (dispatcher->services.has_asserted && status != CW_ASSERT) {
        cw_fail(&sequel, "after a failed assertion: %s", message->text);
        status = CW_ASSERT;
        message = &sequel;
    }
    stick(dispatcher, status, message);
    cw_placer_abort(dispatcher);
    cw_kernels_end_finished(dispatcher);
}

static void start_tasks(cw_dispatcher *dispatcher)
{
    cw_holds_review(dispatcher);
    for (cw_task *task; (task = cw_streams_next(&dispatcher->streams));) {
        task->started = true;
        task->start_cycle = dispatcher->now;
        uint32_t kind = task->command.kind;
        if (dispatcher->sticky != CW_OK || kind == CW_COMMAND_MARK || kind == CW_COMMAND_WAIT)
            cw_dispatcher_finish(dispatcher, task, dispatcher->sticky);
        else if (kind == CW_COMMAND_LAUNCH || kind == CW_COMMAND_LAUNCH_TRACE)
            cw_kernels_start(dispatcher, task);
        else if (kind == CW_COMMAND_HOLD || kind == CW_COMMAND_WAIT_VALUE)
            cw_holds_start(dispatcher, task);
        else if (kind == CW_COMMAND_MIGRATE)
            cw_migrations_start(dispatcher, task);
        else if (kind == CW_COMMAND_COPY_ON_DEVICE &&
                 cw_nvlink_holds(&dispatcher->nvlink, task->command.address, 0))
            cw_nvlink_copies_start(dispatcher, task);
        else
            cw_copies_start(dispatcher, task);
    }
    dispatcher->streams_changed = false;
}

void cw_dispatcher_reach_limit(cw_dispatcher *dispatcher)
{
    const cw_kernel_run *oldest = dispatcher->kernels.running;
    while (oldest->younger && oldest->is_functional && !dispatcher->functional)
        oldest = oldest->younger;
    const cw_quota *quota = &dispatcher->quota;
    cw_error message;
    cw_fail(&message,
            "%s %" PRIu64 " was reached in kernel %.600s, with %" PRIu64 " of its %" PRIu64
            " blocks finished%s",
            quota->key ? quota->key : "--max-cycles",
            quota->key ? quota->value : dispatcher->max_cycles, oldest->function->name,
            cw_kernel_run_counters(dispatcher, oldest).blocks,
            cw_grid_block_count(&oldest->launch.grid),
            dispatcher->functional && !quota->key ? " (a functional run counts warp instructions)"
                                                  : "");
    dispatcher->now = dispatcher->engine->limit_cycle;
    stick(dispatcher, CW_CYCLE_LIMIT, &message);
    cw_engine_freeze(dispatcher->engine);
    cw_kernels_abandon(dispatcher);
    cw_copies_abandon(dispatcher);
    cw_nvlink_copies_abandon(dispatcher);
    cw_migrations_run(dispatcher);
    start_tasks(dispatcher);
}

static void take_event(cw_dispatcher *dispatcher, cw_event *event)
{
    if (dispatcher->sticky == CW_CYCLE_LIMIT)
        return;
    if (event->kind == CW_EVENT_PACKET && cw_is_aperture_line(((cw_packet *)event)->line))
        cw_pages_send_away(dispatcher, (cw_packet *)event);
    else if (event->kind == CW_EVENT_GATE)
        cw_pages_take_call(dispatcher, (cw_gate_call *)event);
    else if (event->kind == CW_EVENT_PACKET &&
             ((cw_packet *)event)->tallies == dispatcher->nvlink.memory.tallies)
        cw_nvlink_memory_take_reply(dispatcher, (cw_packet *)event);
    else if (event->kind == CW_EVENT_PACKET)
        cw_copies_take_reply(dispatcher, (cw_packet *)event);
    else if (event->kind == CW_EVENT_SERVICE)
        cw_services_take_message(dispatcher, (cw_service_message *)event);
    else
        cw_placer_take_news(dispatcher, event);
}

static cw_time tick(cw_process *process, cw_time now)
{
    cw_dispatcher *dispatcher = (cw_dispatcher *)process;
    dispatcher->now = now;
    while (cw_list_due(&dispatcher->commands) <= now)
        cw_dispatcher_answer(dispatcher, cw_list_take(&dispatcher->commands));
    for (cw_event *event; (event = cw_process_receive(process, now));)
        take_event(dispatcher, event);
    cw_pages_run(dispatcher); // a functional run may be waiting for what arrives now
    cw_nvlink_run(dispatcher);
    cw_time next;
    do {
        if (dispatcher->streams_changed)
            start_tasks(dispatcher);
        next = dispatcher->kernels.functional_count ? cw_kernels_run_functionally(dispatcher)
                                                    : CW_NEVER;
        next = cw_min(next, cw_placer_run(dispatcher));
        next = cw_min(next, cw_copies_run(dispatcher));
        next = cw_min(next, cw_holds_poll(dispatcher));
        next = cw_min(next, cw_pages_run(dispatcher));
        next = cw_min(next, cw_migrations_run(dispatcher));
        next = cw_min(next, cw_nvlink_run(dispatcher));
    } while (dispatcher->streams_changed);
    next = cw_min(next, cw_quota_poll(dispatcher));
    cw_host_link_flush(dispatcher);
    return cw_min(next, cw_list_due(&dispatcher->commands));
}

static const cw_behaviour behaviour = {.tick = tick};

bool cw_dispatcher_init(cw_dispatcher *dispatcher, const cw_gpu_setup *setup, cw_engine *engine,
                        cw_error *error)
{
    const cw_config *config = setup->config;
    *dispatcher = (cw_dispatcher){
        .config = config,
        .clock = {config->sm_clock_khz},
        .engine = engine,
        .traces = setup->functional ? NULL : setup->traces,
        .functional = setup->functional,
        .is_timed = setup->is_timed,
        .choice = setup->choice,
        .warms_caches = setup->warms_caches,
        .max_cycles = setup->max_cycles,
        .link_latency_ps = config->host_latency_ps,
        .library = {.config = config,
                    .compiler = setup->compiler,
                    .heap = &dispatcher->heap,
                    .observation = &dispatcher->observation},
        .observation = cw_observation_start(setup->observer, engine->threads),
        .mappings.aperture.page_shift = (unsigned)__builtin_ctzll(config->managed_page_bytes),
        .repeatable = true,
    };
    // Each SM may have all its blocks, a call for each warp, a fault and the news that it has
    // drained on their way, and all its packets may be for the host.
    size_t most_events =
        config->sm_count * (config->sm_max_blocks + config->sm_max_warps + 2) +
        ((config->sm_count + CW_DISPATCHER_PORTS) * config->xbar_credits + CW_GATE_MATTERS) *
            config->dram_channels;
    cw_services_reset(&dispatcher->services);
    if (!cw_heap_init(&dispatcher->heap, config))
        return cw_fail(error,
                       "the host cannot reserve addresses for dram.size (%" PRIu64
                       " bytes): lower it, or raise `ulimit -v`",
                       config->dram_bytes);
    return (cw_process_init(&dispatcher->process, CW_LEADER, &behaviour, most_events) &&
            cw_placer_init(&dispatcher->placer, config, &engine->arena) &&
            cw_copies_init(dispatcher) && cw_nvlink_memory_init(dispatcher)) ||
           cw_fail(error, "the host has no memory for the GPU");
}

void cw_dispatcher_release(cw_dispatcher *dispatcher)
{
    dispatcher->observation.observer = (cw_observer){0};
    while (dispatcher->commands.first)
        free(cw_list_take(&dispatcher->commands));
    cw_process_release(&dispatcher->process);
    cw_copies_release(&dispatcher->copies);
    cw_nvlink_release(&dispatcher->nvlink);
    cw_services_reset(&dispatcher->services);
    cw_placer_release(&dispatcher->placer);
    cw_kernels_release(&dispatcher->kernels);
    cw_notices_release(&dispatcher->notices);
    cw_streams_release(&dispatcher->streams);
    cw_library_release(&dispatcher->library);
    cw_migrations_release(&dispatcher->migrations);
    cw_pages_release(&dispatcher->pages);
    cw_host_link_release(&dispatcher->link);
    cw_mappings_release(&dispatcher->mappings);
    cw_heap_release(&dispatcher->heap);
}
