#include "gpu_model/dispatch/migrations.h"

#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>

typedef struct page_span {
    cw_mapping *mapping;
    cw_page *first, *end;
} page_span;

typedef struct migration {
    cw_event event; // due when the link has carried its pages to the host
    cw_task *task;
    page_span awaited; // none of these may be coming
} migration;

void cw_migrations_release(cw_migrations *migrations)
{
    while (migrations->started.first)
        free(cw_list_take(&migrations->started));
}

// Empty unless the command names managed memory.
static page_span pages_of(const cw_dispatcher *dispatcher, const cw_host_command *command)
{
    cw_mapping *mapping = cw_mappings_find(&dispatcher->mappings, command->address, command->bytes);
    if (!mapping || !mapping->pages || !command->bytes)
        return (page_span){0};
    const unsigned shift = dispatcher->mappings.aperture.page_shift;
    const uint64_t offset = command->address - mapping->address;
    return (page_span){mapping, mapping->pages + (offset >> shift),
                       mapping->pages + ((offset + command->bytes - 1) >> shift) + 1};
}

static void reclaim(cw_dispatcher *dispatcher, cw_page *page)
{
    if (page->place == CW_PAGE_ON_DEVICE)
        cw_pages_give_back(dispatcher, page, false);
    else if (page->place == CW_PAGE_COMING)
        page->stale = page->asked;
}

bool cw_migrations_accept(cw_dispatcher *dispatcher, const cw_host_command *command,
                          cw_error *error)
{
    const page_span span = pages_of(dispatcher, command);
    if (!span.mapping)
        return cw_fail(error,
                       "the %" PRIu64 " bytes at 0x%" PRIx64 " are not within one managed mapping",
                       command->bytes, command->address);
    if (command->kind == CW_COMMAND_MIGRATE)
        return command->value < CW_MIGRATION_COUNT ||
               cw_fail(error, "there is no migration %" PRIu64, command->value);
    if (command->value >= CW_ADVICE_COUNT)
        return cw_fail(error, "there is no advice %" PRIu64, command->value);
    cw_pages_empty_gates(dispatcher);
    for (cw_page *page = span.first; page < span.end; page++)
        page->advice = (uint8_t)command->value;
    return true;
}

void cw_migrations_reclaim(cw_dispatcher *dispatcher, const cw_host_command *command)
{
    if (dispatcher->sticky == CW_CYCLE_LIMIT)
        return;
    const page_span span = pages_of(dispatcher, command);
    cw_pages_empty_gates(dispatcher);
    for (cw_page *page = span.first; page != span.end; page++)
        if (command->value != CW_RECLAIM_UNCHANGED || page->advice != CW_ADVICE_READ_MOSTLY)
            reclaim(dispatcher, page);
}

static void move(cw_dispatcher *dispatcher, migration *job, cw_page *page)
{
    const uint64_t way = job->task->command.value;
    if (way == CW_MIGRATE_REFRESH) {
        const bool was_here = page->place == CW_PAGE_ON_DEVICE;
        reclaim(dispatcher, page);
        if (was_here)
            cw_pages_call_for(dispatcher, job->awaited.mapping, page, false);
    } else if (way == CW_MIGRATE_TO_DEVICE && page->place == CW_PAGE_ON_HOST) {
        cw_pages_call_for(dispatcher, job->awaited.mapping, page, false);
    } else if (way == CW_MIGRATE_TO_HOST && page->place == CW_PAGE_ON_DEVICE &&
               page->advice != CW_ADVICE_READ_MOSTLY) {
        cw_pages_give_back(dispatcher, page, true);
        job->event.cycle = cw_clock_cycle(dispatcher->clock, dispatcher->link.free_ps[CW_TO_HOST]);
    }
}

void cw_migrations_start(cw_dispatcher *dispatcher, cw_task *task)
{
    migration *job = malloc(sizeof *job);
    if (!job) {
        dispatcher->out_of_memory = true;
        return;
    }
    *job = (migration){.task = task, .awaited = pages_of(dispatcher, &task->command)};
    cw_pages_empty_gates(dispatcher);
    for (cw_page *page = job->awaited.first; page != job->awaited.end; page++)
        move(dispatcher, job, page);
    if (task->command.value == CW_MIGRATE_TO_HOST)
        job->awaited.first = job->awaited.end;
    cw_list_append(&dispatcher->migrations.started, &job->event);
}

cw_time cw_migrations_run(cw_dispatcher *dispatcher)
{
    cw_list started = dispatcher->migrations.started;
    dispatcher->migrations.started = (cw_list){0};
    cw_time next = CW_NEVER;
    for (migration *job; (job = cw_list_take(&started));) {
        page_span *awaited = &job->awaited;
        while (awaited->first != awaited->end && awaited->first->place != CW_PAGE_COMING)
            awaited->first++;
        const cw_time due = awaited->first == awaited->end ? job->event.cycle : CW_NEVER;
        if (due <= dispatcher->now || dispatcher->sticky == CW_CYCLE_LIMIT) {
            cw_dispatcher_finish(dispatcher, job->task, dispatcher->sticky);
            free(job);
        } else {
            cw_list_append(&dispatcher->migrations.started, &job->event);
            next = cw_min(next, due);
        }
    }
    return next;
}
