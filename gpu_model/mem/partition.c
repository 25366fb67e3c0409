#include "gpu_model/mem/partition.h"

#include "gpu_model/mem/crossbar.h"
#include "gpu_model/mem/l2_parts.h"

inline void cw_partition_time(cw_partition *partition, cw_packet *packet, cw_time now)
{
    cw_l2 *slice = &partition->slices[packet->home.slice];
    if (__builtin_expect(packet->flags & CW_PACKET_HINTED, 0))
        cw_l2_expect_hints(slice);
    if (__builtin_expect(packet->flags & CW_PACKET_UNTIMED, 0))
        cw_process_send(&partition->process, packet->sender, &packet->event,
                        now + slice->config->xbar_latency);
    else
        cw_l2_accept(cw_l2_entrance(slice, packet), packet);
}

static void take_packet(cw_partition *partition, cw_packet *packet, cw_time now)
{
    if (__builtin_expect(!cw_is_aperture_line(packet->line), 1))
        cw_packet_perform(packet, partition->memory + (size_t)packet->line * CW_LINE_BYTES);
    else if (!cw_gate_admit(&partition->gate, packet, now))
        return;
    cw_partition_time(partition, packet, now);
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

static inline cw_time run_slices(cw_partition *partition, cw_time now)
{
    cw_time next = CW_NEVER;
    for (uint32_t turn = 0, i = partition->first_slice; turn < partition->slice_count; turn++) {
        if (partition->slices[i].waiting_count)
            next = cw_min(next, cw_l2_run(&partition->slices[i], now));
        i = i + 1 == partition->slice_count ? 0 : i + 1;
    }
    return next;
}

static cw_time tick(cw_process *process, cw_time now)
{
    cw_partition *partition = (cw_partition *)process;
    if (partition->channel.dram_cycle <= now)
        cw_channel_run_dram(&partition->channel, now);
    for (cw_event *event; (event = cw_process_receive(process, now));) {
        if (event->kind == CW_EVENT_PACKET)
            take_packet(partition, (cw_packet *)event, now);
        else
            take_answer(partition, (cw_transfer *)event, now);
    }
    cw_time next = run_slices(partition, now);
    if (partition->slices->twin) // for what a slice has passed to one that had had its turn
        next = run_slices(partition, now);
    return cw_min(next, partition->channel.dram_cycle);
}

static const cw_behaviour behaviour = {tick, cw_partition_warm_up};

cw_partition *cw_partition_create(const cw_config *config, uint32_t index, uint8_t *memory,
                                  bool external_dram)
{
    uint32_t slice_count = (uint32_t)config->l2_slices_per_channel;
    cw_partition *partition = calloc(1, sizeof *partition + slice_count * sizeof(cw_l2));
    if (!partition)
        return NULL;
    cw_process *process = &partition->process;

    partition->memory = memory;
    cw_gate_init(&partition->gate, config, process);
    partition->slice_count = slice_count;
    size_t most_events =
        (config->sm_count + CW_DISPATCHER_PORTS) * config->xbar_credits + config->dram_outstanding;
    bool made = cw_process_init(process, CW_FIRST_PARTITION + index, &behaviour, most_events) &&
                cw_channel_init(&partition->channel, config, process, index, external_dram);
    for (uint32_t i = 0; made && i < slice_count; i++)
        made = cw_l2_init(&partition->slices[i], config, process, &partition->channel, i);
    for (uint32_t i = 0; partition->slices->far_cycles && i < slice_count; i++)
        partition->slices[i].twin = (i ^ 1) < slice_count ? &partition->slices[i ^ 1] : NULL;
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
    cw_gate_release(&partition->gate);
    cw_channel_release(&partition->channel);
    cw_process_release(&partition->process);
    free(partition);
}
