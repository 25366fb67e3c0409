#include "gpu_model/dispatch/pages.h"

#include "gpu_model/array.h"
#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/dispatch/nvlink_accesses.h"

// The longest that a change waits at its gate, if nothing depends on it.
enum { PUBLISH_CYCLES = 512 };

void cw_pages_release(cw_pages *pages)
{
    free(pages->order);
}

cw_range cw_page_span(const cw_dispatcher *dispatcher, const cw_page *page)
{
    const uint64_t page_bytes = dispatcher->config->managed_page_bytes;
    const uint64_t start = (uint64_t)(page - page->mapping->pages) * page_bytes;
    return (cw_range){start, cw_min(start + page_bytes, page->mapping->bytes)};
}

static uint64_t bytes_of(const cw_dispatcher *dispatcher, const cw_page *page)
{
    const cw_range span = cw_page_span(dispatcher, page);
    return span.end - span.start;
}

static void unlink_page(cw_dispatcher *dispatcher, cw_page *page)
{
    cw_pages *pages = &dispatcher->pages;
    *(page->older ? &page->older->younger : &pages->oldest) = page->younger;
    *(page->younger ? &page->younger->older : &pages->youngest) = page->older;
    pages->device_bytes -= bytes_of(dispatcher, page);
    page->place = CW_PAGE_ON_HOST;
}

void cw_pages_forget(cw_dispatcher *dispatcher, const cw_mapping *mapping)
{
    const uint64_t count = cw_divide_up(mapping->bytes, dispatcher->config->managed_page_bytes);
    for (uint64_t i = 0; mapping->pages && i < count; i++)
        if (mapping->pages[i].place == CW_PAGE_ON_DEVICE)
            unlink_page(dispatcher, &mapping->pages[i]);
}

void cw_pages_give_back(cw_dispatcher *dispatcher, cw_page *page, bool uses_link)
{
    const uint64_t bytes = bytes_of(dispatcher, page);
    unlink_page(dispatcher, page);
    dispatcher->pages.to_host_bytes += bytes;
    if (uses_link)
        cw_host_link_book(dispatcher, CW_TO_HOST, bytes,
                          cw_clock_ps(dispatcher->clock, dispatcher->now));
    if (!page->mapping->unmapped)
        cw_host_link_tell_return(dispatcher, page);
}

// The wait lets the packets that gates have already sent on for the page leave first.
void cw_pages_call_for(cw_dispatcher *dispatcher, cw_mapping *mapping, cw_page *page, bool faulted)
{
    const cw_config *config = dispatcher->config;
    const cw_time fault_cycles =
        faulted ? cw_clock_cycle(dispatcher->clock, config->managed_fault_latency_ps) : 0;
    page->mapping = mapping;
    page->place = CW_PAGE_COMING;
    page->contended = page->asked = false;
    page->event.kind = CW_EVENT_PAGE;
    page->event.cycle = dispatcher->now + cw_max(fault_cycles, config->xbar_latency);
    cw_list_append(faulted ? &dispatcher->pages.faulted : &dispatcher->pages.prefetched,
                   &page->event);
}

static void perform(cw_dispatcher *dispatcher, const cw_mapping *mapping, cw_packet *packet)
{
    cw_change change;
    cw_mapping_perform(mapping, packet, &change);
    if (packet->kind != CW_PACKET_READ)
        cw_host_link_tell_change(dispatcher, &change);
    if (cw_is_far_packet(packet)) {
        cw_far_finish(packet);
        return;
    }
    cw_partition *partition = dispatcher->partitions[packet->home.partition];
    cw_gate_place(&partition->gate, packet);
    cw_partition_time(partition, packet, dispatcher->now);
    cw_engine_wake(dispatcher->engine, &partition->process, dispatcher->now);
}

void cw_pages_send_away(cw_dispatcher *dispatcher, cw_packet *packet)
{
    const cw_mapping *mapping = cw_aperture_find(&dispatcher->mappings.aperture, packet->line);
    if (cw_is_device_address(mapping->address))
        cw_nvlink_access_send(dispatcher, mapping, packet);
    else
        cw_host_link_send(dispatcher, &packet->event);
}

void cw_pages_route(cw_dispatcher *dispatcher, cw_packet *packet)
{
    const cw_aperture *aperture = &dispatcher->mappings.aperture;
    cw_mapping *mapping = cw_aperture_find(aperture, packet->line);
    cw_page *page = cw_page_of(aperture, mapping, packet->line);
    // Only in its own memory can an atomic be so for the host's threads too.
    if (page && cw_is_system_atomic(packet) && page->place != CW_PAGE_COMING) {
        if (page->place == CW_PAGE_ON_DEVICE)
            cw_pages_give_back(dispatcher, page, true);
        page->contended = true;
    }
    const cw_route route = cw_route_of(page, packet);
    if (route == CW_ROUTE_DEVICE) {
        perform(dispatcher, mapping, packet);
    } else if (!page || route == CW_ROUTE_LINK) {
        cw_pages_send_away(dispatcher, packet);
    } else {
        cw_list_append(&page->waiting, &packet->event);
        if (page->place == CW_PAGE_ON_HOST) {
            packet->tallies->counters.managed_faults++;
            cw_pages_call_for(dispatcher, mapping, page, true);
        }
    }
}

static void route_all(cw_dispatcher *dispatcher, cw_list *packets)
{
    cw_list taken = *packets;
    *packets = (cw_list){0};
    while (taken.first)
        cw_pages_route(dispatcher, cw_list_take(&taken));
}

// Changes of one cycle are to different lines, or are of one gate and in its order.
static int compare_changes(const void *left, const void *right)
{
    const cw_change *a = *(const cw_change *const *)left, *b = *(const cw_change *const *)right;
    if (a->cycle != b->cycle)
        return a->cycle < b->cycle ? -1 : 1;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return (a > b) - (a < b);
}

static void tell_changes(cw_dispatcher *dispatcher)
{
    cw_pages *pages = &dispatcher->pages;
    size_t count = 0;
    for (size_t i = 0; i < dispatcher->config->dram_channels; i++) {
        cw_gate *gate = &dispatcher->partitions[i]->gate;
        for (size_t k = 0; k < gate->change_count && !gate->out_of_memory; k++) {
            gate->out_of_memory = !cw_array_make_room(&pages->order, &pages->order_capacity, count,
                                                      sizeof(cw_change *));
            if (!gate->out_of_memory)
                pages->order[count++] = &gate->changes[k];
        }
        gate->change_count = 0;
        dispatcher->out_of_memory |= gate->out_of_memory;
    }
    if (count)
        qsort(pages->order, count, sizeof(cw_change *), compare_changes);
    for (size_t i = 0; i < count; i++)
        cw_host_link_tell_change(dispatcher, pages->order[i]);
}

void cw_pages_empty_gates(cw_dispatcher *dispatcher)
{
    if (dispatcher->functional)
        return;
    cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    for (cw_gate_call *call; (call = cw_list_take(&dispatcher->pages.calls));)
        call->made = false;
    tell_changes(dispatcher);
    for (size_t i = 0; i < dispatcher->config->dram_channels; i++) {
        cw_gate *gate = &dispatcher->partitions[i]->gate;
        gate->blocked = false;
        route_all(dispatcher, &gate->faults);
    }
}

void cw_pages_take_call(cw_dispatcher *dispatcher, cw_gate_call *call)
{
    cw_pages *pages = &dispatcher->pages;
    if (!pages->calls.first)
        pages->publish_cycle = dispatcher->now + PUBLISH_CYCLES;
    if (call->matter == CW_GATE_FAULTS)
        pages->publish_cycle = dispatcher->now;
    cw_list_append(&pages->calls, &call->event);
}

// A gate's call comes before anything that follows from the change, such as a kernel's end.
void cw_pages_publish(cw_dispatcher *dispatcher)
{
    if (dispatcher->pages.calls.first && dispatcher->sticky != CW_CYCLE_LIMIT)
        cw_pages_empty_gates(dispatcher);
}

static void install(cw_dispatcher *dispatcher, cw_page *page)
{
    cw_pages *pages = &dispatcher->pages;
    const cw_heap *heap = &dispatcher->heap;
    pages->device_bytes += bytes_of(dispatcher, page);
    while (pages->oldest && heap->used_bytes + pages->device_bytes > heap->top)
        cw_pages_give_back(dispatcher, pages->oldest, true);
    page->place = CW_PAGE_ON_DEVICE;
    page->older = pages->youngest;
    page->younger = NULL;
    *(page->older ? &page->older->younger : &pages->oldest) = page;
    pages->youngest = page;
}

// A page that the host changes on its way twice running might never arrive, so it stays there.
static void take_page(cw_dispatcher *dispatcher, cw_page *page)
{
    cw_pages_empty_gates(dispatcher);
    dispatcher->pages.to_device_bytes += bytes_of(dispatcher, page);
    if (page->stale) {
        page->place = CW_PAGE_ON_HOST;
        page->contended = page->was_stale;
        if (!page->mapping->unmapped)
            cw_host_link_tell_return(dispatcher, page);
    } else {
        install(dispatcher, page);
    }
    page->was_stale = page->stale;
    page->stale = false;
    route_all(dispatcher, &page->waiting);
}

void cw_pages_finish(cw_dispatcher *dispatcher, cw_event *traveller)
{
    cw_packet *packet = (cw_packet *)traveller;
    if (traveller->kind == CW_EVENT_PAGE)
        take_page(dispatcher, (cw_page *)traveller);
    else if (cw_is_far_packet(packet))
        cw_far_finish(packet);
    else
        cw_process_send(&dispatcher->process, packet->sender, traveller,
                        dispatcher->now + dispatcher->config->xbar_latency);
}

// A page is asked for just in time to keep the link busy, so that a fault can overtake a prefetch.
static cw_time next_asking_cycle(const cw_dispatcher *dispatcher)
{
    const cw_pages *pages = &dispatcher->pages;
    const cw_time due = cw_min(cw_list_due(&pages->faulted), cw_list_due(&pages->prefetched));
    if (due == CW_NEVER || dispatcher->link.leaving_page)
        return CW_NEVER;
    const cw_time free_ps = dispatcher->link.free_ps[CW_TO_DEVICE];
    const cw_time ask_ps = free_ps - cw_min(free_ps, 2 * dispatcher->config->host_latency_ps);
    return cw_max(due, cw_clock_cycles_in(dispatcher->clock, ask_ps));
}

cw_time cw_pages_run(cw_dispatcher *dispatcher)
{
    cw_pages *pages = &dispatcher->pages;
    if (!dispatcher->mappings.aperture.count || dispatcher->sticky == CW_CYCLE_LIMIT)
        return CW_NEVER;
    if (pages->publish_cycle <= dispatcher->now)
        cw_pages_publish(dispatcher);
    cw_time next = cw_host_link_run(dispatcher);
    while (next_asking_cycle(dispatcher) <= dispatcher->now) {
        const bool faulted = cw_list_due(&pages->faulted) <= dispatcher->now;
        cw_page *page = cw_list_take(faulted ? &pages->faulted : &pages->prefetched);
        page->asked = true;
        cw_host_link_send(dispatcher, &page->event);
        next = cw_host_link_run(dispatcher);
    }
    next = cw_min(next, next_asking_cycle(dispatcher));
    return pages->calls.first ? cw_min(next, pages->publish_cycle) : next;
}
