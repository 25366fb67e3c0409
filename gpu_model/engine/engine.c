#include "gpu_model/engine/engine.h"

#include <stdlib.h>

// With fewer processes due than this for each thread, waking the threads costs more than it saves.
enum { LEAST_SHARE = 2 };

static void run_share(void *context, unsigned worker);

bool cw_engine_init(cw_engine *engine, uint32_t count, cw_time window_cycles, bool sleep,
                    unsigned threads)
{
    *engine = (cw_engine){
        .processes = calloc(count, sizeof(cw_process *)),
        .count = count,
        .awake = calloc(cw_divide_up(count, 64), sizeof(uint64_t)),
        .due = calloc(count, sizeof(cw_process *)),
        .threads = threads,
        .sleep = sleep,
        .window_cycles = window_cycles,
        .next_cycle = CW_NEVER,
        .limit_cycle = CW_NEVER,
    };
    if (threads > 1)
        engine->workers = cw_workers_create(threads, run_share, engine);
    return engine->processes && engine->awake && engine->due && (threads == 1 || engine->workers);
}

void cw_engine_release(cw_engine *engine)
{
    cw_workers_destroy(engine->workers);
    free(engine->processes);
    free(engine->awake);
    free(engine->due);
}

static void mark_awake(cw_engine *engine, uint32_t index, cw_time cycle)
{
    engine->awake[index / 64] |= 1ULL << index % 64;
    engine->next_cycle = cw_min(engine->next_cycle, cycle);
}

void cw_engine_post(cw_engine *engine, cw_event *event)
{
    if (event->to >= engine->count)
        return; // frozen
    cw_queue_push(&engine->processes[event->to]->inbox, event);
    mark_awake(engine, event->to, event->cycle);
}

static void deliver_outbox(cw_engine *engine, cw_process *process)
{
    for (cw_event *event; (event = cw_list_take(&process->outbox));)
        cw_engine_post(engine, event);
}

static void run_process(const cw_engine *engine, cw_process *process, unsigned worker)
{
    process->worker = worker;
    cw_queue_prefetch(&process->inbox, engine->until);
    cw_time now = engine->sleep ? cw_process_next(process) : engine->now;
    while (now < engine->until && now < engine->limit_cycle) {
        process->wake_cycle = process->tick(process, now);
        now = engine->sleep ? cw_process_next(process) : now + 1;
    }
}

// A process stays with one thread, whose cache holds its state.
static void run_share(void *context, unsigned worker)
{
    const cw_engine *engine = context;
    for (uint32_t i = 0; i < engine->due_count; i++)
        if (engine->due[i]->index % engine->threads == worker)
            run_process(engine, engine->due[i], worker);
}

static void find_due(cw_engine *engine)
{
    engine->due_count = 0;
    for (uint32_t i = CW_LEADER + 1; !engine->sleep && i < engine->count; i++)
        engine->due[engine->due_count++] = engine->processes[i];
    for (uint32_t first = 0; engine->sleep && first < engine->count; first += 64) {
        CW_FOR_BITS (bit, engine->awake[first / 64]) {
            cw_process *process = engine->processes[first + bit];
            if (process->index != CW_LEADER && cw_process_next(process) < engine->until)
                engine->due[engine->due_count++] = process;
        }
    }
}

static void find_next_cycle(cw_engine *engine)
{
    engine->next_cycle = CW_NEVER;
    for (uint32_t first = 0; first < engine->count; first += 64) {
        CW_FOR_BITS (bit, engine->awake[first / 64]) {
            cw_time next = cw_process_next(engine->processes[first + bit]);
            if (next == CW_NEVER)
                engine->awake[first / 64] &= ~(1ULL << bit);
            engine->next_cycle = cw_min(engine->next_cycle, next);
        }
    }
}

void cw_engine_run_window(cw_engine *engine, cw_time bound_cycle)
{
    engine->until = cw_min(bound_cycle, engine->next_cycle + engine->window_cycles);
    run_process(engine, engine->processes[CW_LEADER], 0);
    deliver_outbox(engine, engine->processes[CW_LEADER]);
    engine->until = cw_min(engine->until, engine->limit_cycle);

    find_due(engine);
    bool in_parallel = engine->workers && engine->due_count >= LEAST_SHARE * engine->threads;
    if (in_parallel)
        cw_workers_run(engine->workers);
    for (uint32_t i = 0; i < engine->due_count; i++) {
        if (!in_parallel)
            run_process(engine, engine->due[i], 0);
        deliver_outbox(engine, engine->due[i]);
    }
    find_next_cycle(engine);
    engine->now = engine->until;
    engine->windows++;
}

void cw_engine_freeze(cw_engine *engine)
{
    engine->count = 1;
    engine->awake[0] = 1ULL << CW_LEADER;
    engine->now = engine->limit_cycle;
    engine->limit_cycle = CW_NEVER;
    find_next_cycle(engine);
}
