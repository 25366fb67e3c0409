#include "gpu_model/dispatch/placer.h"

#include "gpu_model/core/sm.h"
#include "gpu_model/dispatch/dispatcher.h"

bool cw_placer_init(cw_placer *placer, const cw_config *config, cw_arena *arena)
{
    const size_t tenants = cw_most_tenants(config);
    *placer = (cw_placer){.sms = calloc(config->sm_count, sizeof(cw_sm_account)),
                          .tenancies = calloc(config->sm_count * tenants, sizeof(cw_tenancy)),
                          .next_cycle = CW_NEVER};
    cw_pool_init(&placer->orders, arena, sizeof(cw_block_order),
                 config->sm_count * config->sm_max_blocks);
    if (!placer->sms || !placer->tenancies)
        return false;
    for (size_t sm = 0; sm < config->sm_count; sm++)
        placer->sms[sm].tenancies = &placer->tenancies[sm * tenants];
    return true;
}

void cw_placer_release(cw_placer *placer)
{
    free(placer->sms);
    free(placer->tenancies);
}

// Returns false if the host has no memory.
static bool make_sm(const cw_dispatcher *dispatcher, uint32_t sm)
{
    cw_engine *engine = dispatcher->engine;
    cw_process **place = &engine->processes[cw_first_sm(dispatcher->config) + sm];
    return *place || (*place = cw_sm_create(dispatcher->config, &engine->arena, sm));
}

bool cw_placer_make_first_sms(cw_dispatcher *dispatcher)
{
    const cw_config *config = dispatcher->config;
    cw_arena *arena = &dispatcher->engine->arena;
    const size_t promised_before = arena->promised;
    if (config->engine_sleep && config->l1_flush) {
        const bool made = make_sm(dispatcher, 0);
        cw_arena_promise(arena, (config->sm_count - 1) * (arena->promised - promised_before));
        return made;
    }
    for (uint32_t sm = 0; sm < config->sm_count; sm++)
        if (!make_sm(dispatcher, sm))
            return false;
    return true;
}

static void send_to_sm(cw_dispatcher *dispatcher, uint32_t sm, cw_event *event)
{
    cw_process_send(&dispatcher->process, cw_first_sm(dispatcher->config) + sm, event,
                    dispatcher->now + dispatcher->config->xbar_latency);
}

// A failure may end the run.
static void send_block(cw_dispatcher *dispatcher, cw_kernel_run *run, const cw_block_order *booked)
{
    cw_block_order *order = cw_pool_take(&dispatcher->placer.orders);
    *order = *booked;
    cw_error message;
    bool sound = true;
    if (run->traced)
        sound = cw_traced_fill_order(run->traced, dispatcher->config, order, &message);
    else
        order->last_code_line =
            run->launch.steps[run->launch.grid.kernel->inst_count - 1].code_line;
    send_to_sm(dispatcher, order->sm, &order->event);
    if (!sound)
        cw_dispatcher_fail(dispatcher, CW_BAD_TRACE, &message);
}

static bool place_block(cw_dispatcher *dispatcher, cw_kernel_run *run)
{
    const uint32_t count = (uint32_t)dispatcher->config->sm_count;
    if (run->resident == (uint64_t)count * run->launch.blocks_per_sm)
        return false;
    cw_block_order order = {
        .event.kind = CW_EVENT_BLOCK, .launch = &run->launch, .index = run->placed};
    for (uint32_t turn = 0; turn < count; turn++) {
        order.sm = run->next_sm;
        run->next_sm = order.sm + 1 == count ? 0 : order.sm + 1;
        if (!make_sm(dispatcher, order.sm)) {
            dispatcher->out_of_memory = true;
            return false;
        }
        if (!cw_sm_account_book(&dispatcher->placer.sms[order.sm], dispatcher->config, run, &order))
            continue;
        run->placed++;
        run->resident++;
        send_block(dispatcher, run, &order);
        return true;
    }
    return false;
}

// 0 for a kernel with nothing to place. A cooperative one that has begun comes before all others,
// since its blocks wait for each other.
static uint64_t urgency(const cw_kernel_run *run, cw_time now)
{
    if (run->is_functional || run->ready_cycle > now || cw_kernel_run_all_placed(run))
        return 0;
    return run->launch.grid.workspace && run->placed ? UINT64_MAX
                                                     : run->task->command.priority + 1ULL;
}

// Returns false if no block can be placed now.
static bool place_most_urgent(cw_dispatcher *dispatcher)
{
    cw_placer *placer = &dispatcher->placer;
    const cw_time now = dispatcher->now;
    cw_kernel_run *oldest = dispatcher->sticky == CW_OK ? dispatcher->kernels.running : NULL;
    uint64_t highest = 1;
    for (const cw_kernel_run *run = oldest; run; run = run->younger) {
        highest = cw_max(highest, urgency(run, now));
        if (run->ready_cycle > now && !run->is_functional)
            placer->next_cycle = cw_min(placer->next_cycle, run->ready_cycle);
    }
    for (cw_kernel_run *run = oldest; run; run = run->younger)
        if (urgency(run, now) == highest && place_block(dispatcher, run))
            return true;
    return false;
}

cw_time cw_placer_run(cw_dispatcher *dispatcher)
{
    cw_placer *placer = &dispatcher->placer;
    const cw_config *config = dispatcher->config;
    if (placer->next_cycle > dispatcher->now)
        return placer->next_cycle;
    placer->next_cycle = CW_NEVER;
    uint64_t placed = 0;
    while (placed < config->launch_blocks_at_once && place_most_urgent(dispatcher))
        placed++;
    if (placed) {
        placer->free_cycle = dispatcher->now + config->launch_block_interval;
        cw_placer_wake(placer);
    }
    return placer->next_cycle;
}

static void settle(cw_dispatcher *dispatcher, uint32_t sm, uint32_t tenant)
{
    cw_placer_wake(&dispatcher->placer);
    if (cw_sm_account_settle(&dispatcher->placer.sms[sm], tenant))
        cw_kernels_end_finished(dispatcher);
}

void cw_placer_take_news(cw_dispatcher *dispatcher, cw_event *event)
{
    cw_placer *placer = &dispatcher->placer;
    if (event->kind == CW_EVENT_BLOCK) {
        cw_block_order *order = (cw_block_order *)event;
        cw_observe_block(dispatcher, order);
        if (order->traced)
            dispatcher->traces->drop_block(order->traced);
        cw_sm_account_return(&placer->sms[order->sm], order);
        settle(dispatcher, order->sm, order->tenant);
        cw_pool_give(&placer->orders, order);
        return;
    }
    const cw_sm_news *news = (const cw_sm_news *)event;
    if (event->kind == CW_EVENT_FAULT) {
        cw_dispatcher_fail(dispatcher, news->status, news->message);
        return;
    }
    placer->sms[news->sm].tenancies[news->tenant].draining = false;
    settle(dispatcher, news->sm, news->tenant);
}

void cw_placer_abort(cw_dispatcher *dispatcher)
{
    for (uint32_t sm = 0; sm < dispatcher->config->sm_count; sm++) {
        cw_sm_account *account = &dispatcher->placer.sms[sm];
        if (account->used.blocks) {
            account->abort.kind = CW_EVENT_ABORT;
            send_to_sm(dispatcher, sm, &account->abort);
        }
    }
}
