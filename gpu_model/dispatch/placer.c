#include "gpu_model/dispatch/placer.h"

#include "gpu_model/dispatch/dispatcher.h"

bool cw_placer_init(cw_placer *placer, const cw_config *config, cw_arena *arena)
{
    *placer =
        (cw_placer){.sms = calloc(config->sm_count, sizeof(cw_sm_account)), .next_cycle = CW_NEVER};
    cw_pool_init(&placer->orders, arena, sizeof(cw_block_order),
                 config->sm_count * config->sm_max_blocks);
    return placer->sms != NULL;
}

void cw_placer_release(cw_placer *placer)
{
    free(placer->sms);
}

static void send_to_sm(cw_dispatcher *dispatcher, uint32_t sm, cw_event *event)
{
    cw_process_send(&dispatcher->process, cw_first_sm(dispatcher->config) + sm, event,
                    dispatcher->now + dispatcher->config->xbar_latency);
}

static bool place_block(cw_dispatcher *dispatcher, cw_kernel_run *run)
{
    const uint32_t count = (uint32_t)dispatcher->config->sm_count;
    for (uint32_t turn = 0; turn < count; turn++) {
        const uint32_t sm = run->next_sm;
        cw_sm_account *account = &dispatcher->placer.sms[sm];
        run->next_sm = sm + 1 == count ? 0 : sm + 1;
        if (account->owner &&
            (account->owner != run || account->blocks == run->launch.blocks_per_sm))
            continue;
        run->held_sms += !account->owner;
        account->owner = run;
        account->blocks++;
        cw_block_order *order = cw_pool_take(&dispatcher->placer.orders);
        *order = (cw_block_order){
            .event.kind = CW_EVENT_BLOCK, .launch = &run->launch, .index = run->placed++, .sm = sm};
        send_to_sm(dispatcher, sm, &order->event);
        return true;
    }
    return false;
}

cw_time cw_placer_run(cw_dispatcher *dispatcher)
{
    cw_placer *placer = &dispatcher->placer;
    if (placer->next_cycle > dispatcher->now)
        return placer->next_cycle;
    placer->next_cycle = CW_NEVER;
    cw_kernel_run *run = dispatcher->sticky == CW_OK ? dispatcher->kernels.running : NULL;
    for (; run; run = run->younger) {
        if (run->ready_cycle > dispatcher->now) {
            placer->next_cycle = run->ready_cycle; // and no younger one is ready sooner
            break;
        }
        if (run->placed < cw_grid_block_count(&run->launch.grid) && place_block(dispatcher, run)) {
            placer->free_cycle = dispatcher->now + dispatcher->config->launch_block_interval;
            cw_placer_wake(placer);
            break;
        }
    }
    return placer->next_cycle;
}

static void settle_account(cw_dispatcher *dispatcher, cw_sm_account *account)
{
    cw_placer_wake(&dispatcher->placer);
    if (account->blocks || account->draining)
        return;
    cw_kernel_run *owner = account->owner;
    account->owner = NULL;
    if (--owner->held_sms == 0)
        cw_kernels_end_finished(dispatcher);
}

void cw_placer_take_news(cw_dispatcher *dispatcher, cw_event *event)
{
    cw_placer *placer = &dispatcher->placer;
    if (event->kind == CW_EVENT_BLOCK) {
        cw_block_order *order = (cw_block_order *)event;
        cw_sm_account *account = &placer->sms[order->sm];
        account->blocks--;
        account->draining = order->draining;
        cw_pool_give(&placer->orders, order);
        settle_account(dispatcher, account);
        return;
    }
    const cw_sm_news *news = (const cw_sm_news *)event;
    if (event->kind == CW_EVENT_FAULT) {
        cw_dispatcher_fail(dispatcher, news->status, news->message);
        return;
    }
    placer->sms[news->sm].draining = false;
    settle_account(dispatcher, &placer->sms[news->sm]);
}

void cw_placer_abort(cw_dispatcher *dispatcher)
{
    for (uint32_t sm = 0; sm < dispatcher->config->sm_count; sm++) {
        cw_sm_account *account = &dispatcher->placer.sms[sm];
        if (account->blocks) {
            account->abort.kind = CW_EVENT_ABORT;
            send_to_sm(dispatcher, sm, &account->abort);
        }
    }
}
