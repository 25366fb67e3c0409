#include "gpu_model/engine/engine.h"

#include <stdlib.h>
#include <string.h>

// With fewer processes due than this, or events to deliver, threads cost more than they save.
enum { LEAST_PROCESSES = 4, LEAST_EVENTS = 256 };

static void *zeroed_lines(size_t count, size_t bytes)
{
    void *storage = aligned_alloc(CW_HOST_LINE_BYTES, count * bytes);
    return storage ? memset(storage, 0, count * bytes) : NULL;
}

bool cw_engine_init(cw_engine *engine, uint32_t count, cw_time window_cycles, bool sleep,
                    unsigned threads)
{
    *engine = (cw_engine){
        .processes = calloc(count, sizeof(cw_process *)),
        .count = count,
        .awake = calloc(cw_divide_up(count, 64), sizeof(uint64_t)),
        .due = calloc(count, sizeof(cw_process *)),
        .agendas = zeroed_lines(threads + 1, sizeof(cw_agenda)),
        .threads = threads,
        .lanes = calloc(count + threads, sizeof(cw_process *)),
        .lane_counts = calloc(threads, sizeof(uint32_t)),
        .lane_room = (uint32_t)cw_divide_up(count, threads),
        .mail = zeroed_lines((size_t)threads * threads, sizeof(cw_mail)),
        .sleep = sleep,
        .window_cycles = cw_min(window_cycles, CW_LONGEST_WINDOW),
        .first_runner = count,
        .next_cycle = CW_NEVER,
        .limit_cycle = CW_NEVER,
    };
    return engine->processes && engine->awake && engine->due && engine->agendas && engine->lanes &&
           engine->lane_counts && engine->mail;
}

void cw_engine_allow_lead(cw_engine *engine, uint32_t first_runner, cw_time cycles)
{
    // Threads run all of a window's followers at once, so none has heard from the others yet.
    if (engine->threads > 1 || !engine->sleep)
        return;
    engine->first_runner = first_runner;
    engine->lead_cycles = cw_min(cycles, CW_LONGEST_WINDOW - engine->window_cycles);
}

bool cw_engine_start(cw_engine *engine)
{
    size_t most_events = 0;
    for (uint32_t i = 0; i < engine->count; i++)
        if (engine->processes[i])
            most_events = cw_max(most_events, engine->processes[i]->inbox.capacity);
    for (unsigned worker = 0; worker <= engine->threads; worker++)
        if (!cw_agenda_init(&engine->agendas[worker], most_events))
            return false;
    if (engine->threads > 1)
        engine->workers = cw_workers_create(engine->threads, engine);
    return (engine->threads == 1 || engine->workers) && cw_arena_open(&engine->arena);
}

void cw_engine_release(cw_engine *engine)
{
    cw_workers_destroy(engine->workers);
    for (unsigned worker = 0; engine->agendas && worker <= engine->threads; worker++)
        cw_agenda_release(&engine->agendas[worker]);
    cw_arena_release(&engine->arena);
    for (size_t i = 0; engine->mail && i < (size_t)engine->threads * engine->threads; i++)
        free(engine->mail[i].items);
    free(engine->mail);
    free(engine->lanes);
    free(engine->lane_counts);
    free(engine->agendas);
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
    cw_inbox_add(&engine->processes[event->to]->inbox, cw_entry_of(event));
    mark_awake(engine, event->to, event->cycle);
}

void cw_engine_wake(cw_engine *engine, cw_process *process, cw_time cycle)
{
    process->wake_cycle = cw_min(process->wake_cycle, cycle);
    mark_awake(engine, process->index, cycle);
}

static void deliver_outbox(cw_engine *engine, cw_process *process)
{
    for (cw_event *event; (event = cw_list_take(&process->outbox));)
        cw_engine_post(engine, event);
}

static void run_process(const cw_engine *engine, cw_process *process, unsigned worker)
{
    const cw_time until =
        process->index >= engine->first_runner ? engine->runners_until : engine->until;
    cw_agenda *agenda = process->agenda =
        &engine->agendas[process->index == CW_LEADER ? engine->threads : worker];
    process->worker = worker;
    cw_agenda_open(agenda, &process->inbox, until);
    uint32_t work = (uint32_t)(agenda->end - agenda->next);
    if (process->behaviour->warm_up)
        process->behaviour->warm_up(process);
    for (cw_time now = engine->now;; now++) {
        if (engine->sleep)
            now = cw_min(process->wake_cycle, agenda->next->cycle);
        if (now >= until || now >= engine->limit_cycle)
            break;
        process->wake_cycle = process->behaviour->tick(process, now);
        work++;
    }
    process->work = work;
    cw_agenda_close(agenda, &process->inbox);
}

// What there is no memory to list stays in the outbox.
static void run_and_list_mail(void *context, unsigned lane, uint32_t index, unsigned worker)
{
    const cw_engine *engine = context;
    cw_process *process = engine->lanes[lane * engine->lane_room + index];
    cw_mail *mail = &engine->mail[(size_t)worker * engine->threads];
    run_process(engine, process, worker);
    for (cw_event *event;
         (event = process->outbox.first) && cw_mail_add(&mail[event->to % engine->threads], event,
                                                        &engine->processes[event->to]->inbox);)
        cw_list_take(&process->outbox);
}

static void deliver_lane(void *context, unsigned lane, uint32_t index, unsigned worker)
{
    const cw_engine *engine = context;
    (void)index, (void)worker;
    for (size_t sender = 0; sender < engine->threads; sender++)
        cw_mail_deliver(&engine->mail[sender * engine->threads + lane]);
}

static void deliver_mail(cw_engine *engine)
{
    size_t events = 0;
    for (size_t i = 0; i < (size_t)engine->threads * engine->threads; i++)
        events += engine->mail[i].count;
    for (unsigned lane = 0; lane < engine->threads; lane++) {
        engine->lane_counts[lane] = 1;
        if (events < LEAST_EVENTS)
            deliver_lane(engine, lane, 0, 0);
    }
    if (events >= LEAST_EVENTS)
        cw_workers_run(engine->workers, deliver_lane, engine->lane_counts);
    for (uint32_t i = 0; i < engine->count; i++)
        if (engine->processes[i] && engine->processes[i]->inbox.count)
            mark_awake(engine, i, engine->processes[i]->inbox.next_cycle);
}

static void run_in_parallel(cw_engine *engine)
{
    memset(engine->lane_counts, 0, engine->threads * sizeof *engine->lane_counts);
    for (uint32_t i = 0; i < engine->due_count; i++) {
        const unsigned lane = engine->due[i]->index % engine->threads;
        engine->lanes[lane * engine->lane_room + engine->lane_counts[lane]++] = engine->due[i];
    }
    cw_workers_run(engine->workers, run_and_list_mail, engine->lane_counts);
    deliver_mail(engine);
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

static void run_followers(cw_engine *engine)
{
    find_due(engine);
    const bool in_parallel = engine->workers && engine->due_count >= LEAST_PROCESSES;
    if (in_parallel)
        run_in_parallel(engine);
    uint64_t most_work = 0;
    for (uint32_t i = 0; i < engine->due_count; i++) {
        if (!in_parallel)
            run_process(engine, engine->due[i], 0);
        deliver_outbox(engine, engine->due[i]);
        engine->work += engine->due[i]->work;
        most_work = cw_max(most_work, engine->due[i]->work);
    }
    engine->serial_work += most_work;
    engine->now = engine->until;
}

void cw_engine_catch_up(cw_engine *engine, cw_time now)
{
    cw_time window_end = engine->until;
    engine->until = engine->runners_until = now;
    run_followers(engine);
    engine->until = window_end;
}

void cw_engine_run_window(cw_engine *engine, cw_time bound_cycle)
{
    engine->until = cw_min(bound_cycle, engine->next_cycle + engine->window_cycles);
    run_process(engine, engine->processes[CW_LEADER], 0);
    deliver_outbox(engine, engine->processes[CW_LEADER]);
    engine->work += engine->processes[CW_LEADER]->work;
    engine->serial_work += engine->processes[CW_LEADER]->work;
    engine->until = cw_min(engine->until, engine->limit_cycle);
    engine->runners_until = cw_min(bound_cycle, engine->until + engine->lead_cycles);

    run_followers(engine);
    find_next_cycle(engine);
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
