#include "gpu_model/dispatch/observation.h"

#include "gpu_model/dispatch/dispatcher.h"

cw_observation cw_observation_start(cw_observer observer, unsigned workers)
{
    return (cw_observation){.observer = observer,
                            .workers = workers,
                            .period_end = observer.sample ? observer.sample_cycles : CW_NEVER};
}

void cw_observe_block(const cw_dispatcher *dispatcher, const cw_block_order *order)
{
    const cw_observer *observer = &dispatcher->observation.observer;
    if (!observer->block)
        return;
    const cw_grid *grid = &order->launch->grid;
    cw_block_stay stay = {
        .kernel = grid->number,
        .name = grid->kernel->name,
        .sm = order->sm,
        .slot = order->slot,
        .start_cycle = order->start_cycle,
        .end_cycle = dispatcher->now - dispatcher->config->xbar_latency,
    };
    cw_coordinates(order->index, grid->blocks, stay.at);
    observer->block(observer->context, &stay);
}

void cw_observe_costs(const cw_observation *observation, const cw_function *function)
{
    const cw_observer *observer = &observation->observer;
    if (!observer->inst || !function->kernel)
        return;
    for (uint32_t inst = 0; inst < function->kernel->inst_count; inst++) {
        cw_inst_costs sum = {0};
        for (size_t worker = 0; worker < observation->workers; worker++)
            cw_inst_costs_add(&sum, &function->costs.first[worker * function->costs.length + inst]);
        sum.issued = sum.executions * function->steps[inst].slots;
        // One that was chosen, but starved of a fetch until the run ended, has only stalls.
        if (sum.executions || sum.stalls[CW_STALL_FETCH])
            observer->inst(observer->context, function->kernel, inst, &sum);
    }
}

static void take_sample(cw_dispatcher *dispatcher, cw_time now)
{
    cw_observation *observation = &dispatcher->observation;
    const cw_observer *observer = &observation->observer;
    cw_sample sample = {.gpu = dispatcher->nvlink.own,
                        .start_cycle = observation->period_end - observer->sample_cycles,
                        .totals = cw_kernels_totals(dispatcher, now)};
    if (sample.totals.cycles == observation->sampled_cycles)
        return;
    observation->sampled_cycles = sample.totals.cycles;
    for (const cw_kernel_run *run = dispatcher->kernels.running; run; run = run->younger)
        sample.resident_warps += run->resident * run->footprint.warps;
    observer->sample(observer->context, &sample);
}

void cw_observe_periods_before(cw_dispatcher *dispatcher, cw_time cycle)
{
    cw_observation *observation = &dispatcher->observation;
    const cw_time period = observation->observer.sample_cycles;
    while (observation->period_end <= cycle) {
        take_sample(dispatcher, observation->period_end);
        observation->period_end = dispatcher->kernels.timed_count ? observation->period_end + period
                                                                  : (cycle / period + 1) * period;
    }
}

void cw_observation_conclude(cw_dispatcher *dispatcher)
{
    cw_observation *observation = &dispatcher->observation;
    if (observation->observer.sample) {
        cw_observe_periods_before(dispatcher, dispatcher->engine->now);
        take_sample(dispatcher, dispatcher->engine->now);
    }
    for (size_t i = 0; i < dispatcher->library.function_count; i++)
        cw_observe_costs(observation, dispatcher->library.functions[i]);
    const cw_kernel_run *const unfinished[] = {dispatcher->kernels.running,
                                               dispatcher->kernels.abandoned};
    for (size_t i = 0; i < CW_COUNT_OF(unfinished); i++)
        for (const cw_kernel_run *run = unfinished[i]; run; run = run->younger)
            if (run->traced)
                cw_observe_costs(observation, run->function);
    *observation = cw_observation_start((cw_observer){0}, observation->workers);
}
