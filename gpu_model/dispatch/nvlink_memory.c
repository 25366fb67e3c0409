#include "gpu_model/dispatch/nvlink_memory.h"

#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/dispatch/nvlink_accesses.h"

#include <inttypes.h>

typedef struct letter_packet {
    cw_packet packet;
    cw_letter *letter;
    uint32_t at, first, bytes; // a COPY's part: where it lies in the letter, and in the line
} letter_packet;

bool cw_nvlink_memory_init(cw_dispatcher *dispatcher)
{
    cw_nvlink_memory *memory = &dispatcher->nvlink.memory;
    memory->tallies = cw_tallies_create(dispatcher->engine->threads);
    return memory->tallies &&
           cw_crossbar_init(&memory->port, dispatcher->config, &dispatcher->engine->arena,
                            &dispatcher->process, CW_ORIGIN_COPY, sizeof(letter_packet));
}

void cw_nvlink_memory_release(cw_nvlink_memory *memory)
{
    free(memory->tallies);
    cw_crossbar_release(&memory->port);
}

static uint64_t physical_of(const cw_dispatcher *dispatcher, const cw_letter *letter)
{
    return letter->for_copy ? letter->source : letter->head.address - dispatcher->heap.base;
}

static uint32_t bytes_of(const cw_letter *letter)
{
    return letter->head.kind == CW_NVLINK_COPY ? letter->head.data_bytes : CW_LINE_BYTES;
}

// `packet` has the answer, if there is one.
static void finish(cw_dispatcher *dispatcher, cw_letter *letter, cw_packet *packet)
{
    if (letter->for_copy) {
        cw_nvlink_copies_take_burst(dispatcher, letter);
        return;
    }
    const cw_nvlink_message head = {.tag = letter->head.tag,
                                    .data_bytes = cw_nvlink_reply_bytes(&letter->head),
                                    .kind = CW_NVLINK_REPLY};
    cw_letter *reply = cw_letter_create(dispatcher, letter->gpu, head);
    if (reply && head.data_bytes)
        cw_nvlink_access_answer(packet, reply);
    if (reply)
        cw_nvlink_wire_send(dispatcher, reply);
    // A stream may be waiting for the value that has been stored.
    dispatcher->streams_changed |=
        letter->head.kind != CW_NVLINK_LOAD && dispatcher->holds.watching.first;
    cw_letter_destroy(letter);
}

static void serve_at_once(cw_dispatcher *dispatcher, cw_letter *letter)
{
    const uint64_t address = physical_of(dispatcher, letter);
    uint8_t *place = dispatcher->heap.store.base + address;
    cw_packet packet = {0};
    if (letter->head.kind == CW_NVLINK_COPY) {
        memcpy(letter->for_copy ? letter->data : place, letter->for_copy ? place : letter->data,
               letter->head.data_bytes);
        cw_copies_leave_in_l2(dispatcher, address, letter->head.data_bytes);
    } else {
        cw_nvlink_access_unpack(letter, &packet);
        cw_packet_perform(&packet, place);
    }
    finish(dispatcher, letter, &packet);
}

// The sender is still answered, so that it does not wait for ever.
static void refuse(cw_dispatcher *dispatcher, cw_letter *letter)
{
    cw_error message;
    cw_fail(&message,
            "GPU %" PRIu32 " accessed address 0x%" PRIx64
            ", which is outside the allocations of GPU %" PRIu32,
            letter->gpu, letter->head.address, dispatcher->nvlink.own);
    cw_dispatcher_fail(dispatcher, CW_ILLEGAL_ADDRESS, &message);
    cw_packet nothing = {0};
    if (letter->head.kind != CW_NVLINK_COPY)
        cw_nvlink_access_unpack(letter, &nothing);
    finish(dispatcher, letter, &nothing);
}

// A kernel's access has been checked against its own GPU's mappings.
static bool is_in_bounds(const cw_dispatcher *dispatcher, const cw_letter *letter)
{
    const uint64_t address = physical_of(dispatcher, letter), end = dispatcher->config->dram_bytes;
    if (letter->head.kind == CW_NVLINK_COPY && !letter->for_copy)
        return cw_heap_holds(&dispatcher->heap, address, bytes_of(letter));
    return address < end && bytes_of(letter) <= end - address;
}

// With the link, in both directions at once.
static bool dram_keeps_up(const cw_dispatcher *dispatcher)
{
    return dispatcher->copies.engines[CW_ON_DEVICE].bytes_per_ms * 1000 >=
           2 * dispatcher->config->nvlink_bandwidth;
}

void cw_nvlink_memory_take(cw_dispatcher *dispatcher, cw_letter *letter)
{
    cw_nvlink_memory *memory = &dispatcher->nvlink.memory;
    cw_list *queue = letter->for_copy ? &memory->reads : &memory->requests;
    const bool is_burst = letter->head.kind == CW_NVLINK_COPY;
    if (!is_in_bounds(dispatcher, letter))
        refuse(dispatcher, letter);
    else if (dispatcher->functional || (is_burst && !queue->first && dram_keeps_up(dispatcher) &&
                                        cw_copies_move_at_once(dispatcher)))
        serve_at_once(dispatcher, letter);
    else
        cw_list_append(queue, &letter->event);
}

static bool send_packet(cw_dispatcher *dispatcher, cw_letter *letter)
{
    cw_nvlink_memory *memory = &dispatcher->nvlink.memory;
    const uint64_t address = physical_of(dispatcher, letter) + letter->sent_bytes;
    letter_packet *part =
        (letter_packet *)cw_crossbar_take(&memory->port, (uint32_t)(address / CW_LINE_BYTES));
    if (!part)
        return false;
    part->letter = letter;
    part->at = letter->sent_bytes;
    part->first = address % CW_LINE_BYTES;
    part->bytes = (uint32_t)cw_min(CW_LINE_BYTES - part->first, bytes_of(letter) - part->at);
    cw_packet *packet = &part->packet;
    packet->tallies = memory->tallies;
    packet->flags = 0;
    if (letter->head.kind == CW_NVLINK_COPY)
        cw_packet_cover(packet, part->first, part->bytes,
                        letter->for_copy ? NULL : letter->data + part->at);
    else
        cw_nvlink_access_unpack(letter, packet);
    cw_crossbar_send(&memory->port, packet, dispatcher->now);
    letter->packets++;
    letter->sent_bytes += part->bytes;
    return true;
}

static void send_packets(cw_dispatcher *dispatcher, cw_list *queue)
{
    for (cw_letter *letter;
         (letter = (cw_letter *)queue->first) && send_packet(dispatcher, letter);)
        if (letter->sent_bytes == bytes_of(letter))
            cw_list_take(queue);
}

void cw_nvlink_memory_run(cw_dispatcher *dispatcher)
{
    send_packets(dispatcher, &dispatcher->nvlink.memory.requests);
    send_packets(dispatcher, &dispatcher->nvlink.memory.reads);
}

void cw_nvlink_memory_take_reply(cw_dispatcher *dispatcher, cw_packet *reply)
{
    const letter_packet *part = (letter_packet *)reply;
    cw_letter *letter = part->letter;
    if (letter->for_copy)
        memcpy(letter->data + part->at, reply->data + part->first, part->bytes);
    if (--letter->packets == 0 && letter->sent_bytes == bytes_of(letter))
        finish(dispatcher, letter, reply);
    cw_crossbar_retire(&dispatcher->nvlink.memory.port, reply);
}
