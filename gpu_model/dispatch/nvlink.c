#include "gpu_model/dispatch/nvlink.h"

#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/dispatch/nvlink_accesses.h"

void cw_nvlink_release(cw_nvlink *nvlink)
{
    cw_nvlink_copies_release(&nvlink->copies);
    cw_nvlink_memory_release(&nvlink->memory);
    cw_nvlink_wire_release(&nvlink->wire);
}

bool cw_nvlink_holds(const cw_nvlink *nvlink, uint64_t address, uint64_t bytes)
{
    return cw_is_device_address(address) && cw_nvlink_reaches(nvlink, cw_gpu_at(address)) &&
           bytes <= cw_gpu_base(cw_gpu_at(address) + 1) - address;
}

static void take(cw_dispatcher *dispatcher, cw_letter *letter)
{
    if (dispatcher->sticky == CW_CYCLE_LIMIT) {
        // Nothing moves any more.
    } else if (letter->head.kind != CW_NVLINK_REPLY) {
        cw_nvlink_memory_take(dispatcher, letter);
        return;
    } else if (letter->for_copy) {
        cw_nvlink_copies_take_reply(dispatcher, letter);
    } else {
        cw_nvlink_access_finish(dispatcher, letter);
    }
    cw_letter_destroy(letter);
}

cw_time cw_nvlink_run(cw_dispatcher *dispatcher)
{
    if (!dispatcher->nvlink.gpu_count)
        return CW_NEVER;
    for (cw_letter *letter; (letter = cw_nvlink_wire_receive(dispatcher));)
        take(dispatcher, letter);
    cw_nvlink_wire_run(dispatcher);
    if (dispatcher->sticky != CW_CYCLE_LIMIT) {
        cw_nvlink_copies_run(dispatcher);
        cw_nvlink_memory_run(dispatcher);
    }
    cw_nvlink_wire_flush(dispatcher);
    return cw_nvlink_wire_next_cycle(&dispatcher->nvlink.wire);
}

void cw_nvlink_add_totals(const cw_dispatcher *dispatcher, cw_copy_counters *totals)
{
    const cw_nvlink *nvlink = &dispatcher->nvlink;
    const cw_counters traffic = cw_tallies_sum(nvlink->memory.tallies, dispatcher->engine->threads);
    totals->count += nvlink->copies.count;
    totals->to_peer_bytes = nvlink->copies.bytes;
    totals->nvlink_sent_bytes = nvlink->wire.sent_bytes;
    totals->nvlink_received_bytes = nvlink->wire.received_bytes;
    totals->nvlink_l2_accesses = traffic.l2_accesses;
    totals->nvlink_dram_reads = traffic.dram_reads;
    totals->nvlink_dram_writes = traffic.dram_writes;
}
