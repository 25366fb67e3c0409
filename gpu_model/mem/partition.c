#include "gpu_model/mem/partition.h"

#include "gpu_model/mem/crossbar.h"

static void take_packet(cw_partition *partition, cw_packet *packet)
{
    cw_packet_perform(packet, partition->memory + (size_t)packet->line * CW_LINE_BYTES);
    cw_list_append(&partition->slices[packet->home.slice].waiting, &packet->event);
}

static void take_answer(cw_partition *partition, cw_transfer *transfer, cw_time now)
{
    if (transfer->request.kind == CW_MEMORY_READ)
        cw_l2_fill(&partition->slices[transfer->slice], transfer, now);
    cw_channel_finish(&partition->channel, transfer, now);
    for (uint32_t i = 0; i < partition->slice_count; i++)
        partition->slices[i].stalled = false;
    // Whoever goes first gets the credit, so the slices take turns.
    if (++partition->first_slice == partition->slice_count)
        partition->first_slice = 0;
}

static cw_time tick(cw_process *process, cw_time now)
{
    cw_partition *partition = (cw_partition *)process;
    if (partition->channel.dram_cycle <= now)
        cw_channel_run_dram(&partition->channel, now);
    for (cw_event *event; (event = cw_process_receive(process, now));) {
        if (event->kind == CW_EVENT_PACKET)
            take_packet(partition, (cw_packet *)event);
        else
            take_answer(partition, (cw_transfer *)event, now);
    }
    cw_time next = CW_NEVER;
    for (uint32_t turn = 0, i = partition->first_slice; turn < partition->slice_count; turn++) {
        if (partition->slices[i].waiting.first)
            next = cw_min(next, cw_l2_run(&partition->slices[i], now));
        i = i + 1 == partition->slice_count ? 0 : i + 1;
    }
    return cw_min(next, partition->channel.dram_cycle);
}

static void prefetch_for_packet(const cw_partition *partition, const cw_packet *packet)
{
    const cw_tags *tags = &partition->slices[packet->home.slice].tags;
    cw_tags_prefetch(tags, cw_tags_set(tags, packet->home.slice_line));
    cw_prefetch_sectors(partition->memory + (size_t)packet->line * CW_LINE_BYTES, packet->sectors);
    cw_prefetch_sectors(packet->data, packet->sectors);
    if (packet->kind != CW_PACKET_READ)
        cw_prefetch(packet->written, 1);
}

// Each stage follows pointers that the one before it asked for.
static void warm_up(const cw_process *process)
{
    const cw_partition *partition = (const cw_partition *)process;
    const cw_entry *first = process->agenda->next, *end = process->agenda->end;
    for (const cw_entry *entry = first; entry < end; entry++)
        cw_prefetch(entry->event, 1);
    for (const cw_entry *entry = first; entry < end; entry++)
        if (entry->event->kind == CW_EVENT_PACKET)
            prefetch_for_packet(partition, (const cw_packet *)entry->event);
    for (const cw_entry *entry = first; entry < end; entry++) {
        const cw_packet *packet = (const cw_packet *)entry->event;
        if (entry->event->kind == CW_EVENT_PACKET && packet->kind == CW_PACKET_WRITE)
            cw_l2_prefetch(&partition->slices[packet->home.slice], packet);
    }
}

static const cw_behaviour behaviour = {tick, warm_up};

cw_partition *cw_partition_create(const cw_config *config, uint32_t index, uint8_t *memory,
                                  bool external_dram)
{
    uint32_t slice_count = (uint32_t)config->l2_slices_per_channel;
    cw_partition *partition = calloc(1, sizeof *partition + slice_count * sizeof(cw_l2));
    if (!partition)
        return NULL;
    cw_process *process = &partition->process;

    partition->memory = memory;
    partition->slice_count = slice_count;
    size_t most_events = (config->sm_count + 1) * config->xbar_credits + config->dram_outstanding;
    bool made = cw_process_init(process, CW_FIRST_PARTITION + index, &behaviour, most_events) &&
                cw_channel_init(&partition->channel, config, process, index, external_dram);
    for (uint32_t i = 0; made && i < slice_count; i++)
        made = cw_l2_init(&partition->slices[i], config, process, &partition->channel, i);
    if (made)
        return partition;
    cw_partition_destroy(partition);
    return NULL;
}

void cw_partition_destroy(cw_partition *partition)
{
    if (!partition)
        return;
    for (uint32_t i = 0; i < partition->slice_count; i++)
        cw_l2_release(&partition->slices[i]);
    cw_channel_release(&partition->channel);
    cw_process_release(&partition->process);
    free(partition);
}
