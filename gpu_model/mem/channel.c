#include "gpu_model/mem/channel.h"

#include <inttypes.h>
#include <stdlib.h>

// Answers come in any order, so the ids in flight can span more than their number.
enum { RING_SLACK = 4, LEAST_RING_SIZE = 8 };

bool cw_channel_init(cw_channel *channel, const cw_config *config, cw_process *owner,
                     uint32_t index, bool external)
{
    *channel = (cw_channel){
        .owner = owner,
        .dram = external ? NULL : cw_dram_create(config),
        .clock = {config->sm_clock_khz},
        .latency_ps = config->dram_link_latency_ps,
        .index = index,
        .credits = (uint32_t)config->dram_outstanding,
        .dram_cycle = CW_NEVER,
        .ring_size = LEAST_RING_SIZE,
    };
    while (channel->ring_size < RING_SLACK * config->dram_outstanding)
        channel->ring_size *= 2;
    return cw_region_reserve(&channel->ring, channel->ring_size * sizeof(cw_transfer)) &&
           (external || channel->dram);
}

void cw_channel_release(cw_channel *channel)
{
    cw_dram_destroy(channel->dram);
    cw_region_release(&channel->ring);
}

static cw_transfer *transfer_at(const cw_channel *channel, uint64_t id)
{
    return (cw_transfer *)channel->ring.base + (id & (channel->ring_size - 1));
}

bool cw_channel_has_room(const cw_channel *channel, unsigned transfers)
{
    return channel->sent == channel->made &&
           channel->made + transfers <= channel->oldest + channel->ring_size;
}

static void note_dram_cycle(cw_channel *channel)
{
    cw_time answer_ps = cw_time_add(cw_dram_next_ps(channel->dram), channel->latency_ps);
    channel->dram_cycle = cw_clock_cycle(channel->clock, answer_ps);
}

static void send_waiting(cw_channel *channel, cw_time now)
{
    for (; channel->credits && channel->sent < channel->made; channel->credits--) {
        cw_memory_request *request = &transfer_at(channel, channel->sent++)->request;
        request->time_ps = cw_clock_ps(channel->clock, now) + channel->latency_ps;
        if (channel->dram) {
            cw_dram_submit(channel->dram, request);
            note_dram_cycle(channel);
        }
    }
}

void cw_channel_add(cw_channel *channel, const cw_transfer *like, cw_time now)
{
    for (unsigned left = like->sectors; left;) {
        unsigned first = (unsigned)__builtin_ctz(left);
        unsigned count = (unsigned)__builtin_ctz(~(left >> first));
        cw_transfer *transfer = transfer_at(channel, channel->made);
        *transfer = *like;
        transfer->sectors = (uint8_t)(((1U << count) - 1) << first);
        transfer->state = CW_TRANSFER_ASKED;
        transfer->made_cycle = (uint32_t)now;
        transfer->request.id = channel->made++;
        transfer->request.channel = channel->index;
        transfer->request.address += (uint64_t)first * CW_SECTOR_BYTES;
        transfer->request.bytes = count * CW_SECTOR_BYTES;
        left ^= transfer->sectors;
    }
    send_waiting(channel, now);
}

void cw_channel_finish(cw_channel *channel, cw_transfer *transfer, cw_time now)
{
    transfer->state = CW_TRANSFER_FINISHED;
    while (channel->oldest < channel->sent &&
           transfer_at(channel, channel->oldest)->state == CW_TRANSFER_FINISHED)
        channel->oldest++;
    channel->credits++;
    send_waiting(channel, now);
}

static cw_event *event_for(cw_channel *channel, const cw_memory_response *response)
{
    cw_transfer *transfer = transfer_at(channel, response->id);
    transfer->state = CW_TRANSFER_ANSWERED;
    transfer->event = (cw_event){
        .cycle = cw_clock_cycle(channel->clock, response->time_ps),
        .order = cw_event_order(CW_SOURCE_LINK, response->id),
        .to = channel->owner->index,
        .kind = CW_EVENT_MEMORY_RESPONSE,
    };
    return &transfer->event;
}

void cw_channel_run_dram(cw_channel *channel, cw_time now)
{
    // No request still to be made can reach the DRAM before this.
    cw_dram_run(channel->dram, cw_clock_ps(channel->clock, now) + channel->latency_ps);
    for (cw_memory_response response; cw_dram_take(channel->dram, &response);)
        cw_agenda_add(channel->owner->agenda, &channel->owner->inbox,
                      event_for(channel, &response));
    note_dram_cycle(channel);
}

bool cw_channel_export(cw_channel *channel, cw_memory_request *request)
{
    if (channel->exported == channel->sent)
        return false;
    *request = transfer_at(channel, channel->exported++)->request;
    return true;
}

cw_event *cw_channel_import(cw_channel *channel, const cw_memory_response *response,
                            cw_error *error)
{
    const cw_transfer *transfer = transfer_at(channel, response->id);
    const char *fault = NULL;
    if (response->id >= channel->exported)
        fault = "which was never made";
    else if (response->id < channel->oldest || transfer->state != CW_TRANSFER_ASKED)
        fault = "which was already answered";
    else if (response->time_ps < transfer->request.time_ps + channel->latency_ps)
        fault = "sooner than the link's latency allows";
    if (!fault)
        return event_for(channel, response);
    cw_fail(error, "the memory peer answered request %" PRIu64 " of channel %" PRIu32 ", %s",
            response->id, channel->index, fault);
    return NULL;
}
