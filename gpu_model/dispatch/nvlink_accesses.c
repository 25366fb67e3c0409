#include "gpu_model/dispatch/nvlink_accesses.h"

#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/exec/handlers.h"

// A vector is atomic only word by word.
static cw_nvlink_message atomic_head(const cw_packet *packet)
{
    const cw_host_access word = cw_atomic_for_host(packet->atomic.apply);
    const uint32_t words = packet->atomic_count * (packet->atomic.bytes / word.bytes);
    return (cw_nvlink_message){.data_bytes = words * (1 + (uint32_t)cw_host_operand_bytes(&word)),
                               .detail = words,
                               .kind = CW_NVLINK_ATOMIC,
                               .operation = word.operation,
                               .number = word.number,
                               .width = (uint8_t)word.bytes};
}

// Counts the packet too.
static cw_nvlink_message head_of(const cw_packet *packet)
{
    cw_counters *counters = &packet->tallies->counters;
    const uint32_t sectors = cw_count_sectors(packet->sectors);
    switch (packet->kind) {
    case CW_PACKET_READ:
        counters->nvlink_reads += sectors;
        return (cw_nvlink_message){.detail = packet->sectors, .kind = CW_NVLINK_LOAD};
    case CW_PACKET_WRITE:
        counters->nvlink_writes += sectors;
        return (cw_nvlink_message){.data_bytes = sectors * (uint32_t)sizeof(cw_nvlink_sector),
                                   .detail = packet->sectors,
                                   .kind = CW_NVLINK_STORE};
    default: counters->nvlink_atomics += packet->atomic_count; return atomic_head(packet);
    }
}

static void pack_store(const cw_packet *packet, uint8_t *to)
{
    CW_FOR_BITS (sector, packet->sectors) {
        cw_nvlink_sector one = {.written = packet->written[sector]};
        CW_FOR_BITS (byte, one.written) // the others hold whatever the packet did before
            one.data[byte] = packet->data[sector * CW_SECTOR_BYTES + byte];
        to = mempcpy(to, &one, sizeof one);
    }
}

static void pack_atomic(const cw_packet *packet, cw_letter *request)
{
    uint8_t *to = request->data;
    for (size_t i = 0; i < packet->atomic_count; i++)
        for (size_t at = 0; at < packet->atomic.bytes; at += request->head.width)
            *to++ = (uint8_t)(packet->atomic.offsets[i] + at);
    memcpy(to, packet->data, cw_nvlink_payload_bytes(&request->head));
}

void cw_nvlink_access_send(cw_dispatcher *dispatcher, const cw_mapping *mapping, cw_packet *packet)
{
    cw_letter *request = cw_letter_create(dispatcher, cw_gpu_at(mapping->address), head_of(packet));
    if (!request)
        return;
    request->head.address = mapping->address + (uint64_t)cw_line_offset(mapping, packet->line);
    request->owner = packet;
    if (packet->kind == CW_PACKET_WRITE)
        pack_store(packet, request->data);
    else if (packet->kind == CW_PACKET_ATOMIC)
        pack_atomic(packet, request);
    cw_nvlink_wire_send(dispatcher, request);
}

void cw_nvlink_access_unpack(const cw_letter *request, cw_packet *packet)
{
    const cw_nvlink_message *head = &request->head;
    packet->kind = head->kind == CW_NVLINK_LOAD ? CW_PACKET_READ : CW_PACKET_WRITE;
    packet->sectors = (uint8_t)head->detail;
    const uint8_t *from = request->data;
    CW_FOR_BITS (sector, head->kind == CW_NVLINK_STORE ? head->detail : 0) {
        cw_nvlink_sector one;
        memcpy(&one, from, sizeof one);
        from += sizeof one;
        packet->written[sector] = one.written;
        memcpy(packet->data + sector * CW_SECTOR_BYTES, one.data, sizeof one.data);
    }
    if (head->kind != CW_NVLINK_ATOMIC)
        return;
    packet->kind = CW_PACKET_ATOMIC;
    packet->atomic_count = (uint8_t)head->detail;
    packet->atomic.apply = cw_atomic_of_host(&(cw_host_access){
        .bytes = head->width, .operation = head->operation, .number = head->number});
    packet->atomic.stride = (uint8_t)(cw_nvlink_payload_bytes(head) / head->detail);
    packet->atomic.bytes = head->width;
    packet->atomic.system = false;
    packet->sectors = 0;
    for (size_t i = 0; i < head->detail; i++) {
        packet->atomic.offsets[i] = from[i];
        packet->sectors |= 1U << from[i] / CW_SECTOR_BYTES;
    }
    memcpy(packet->data, from + head->detail, cw_nvlink_payload_bytes(head));
}

// A reply's data is a read's sectors, or an atomic's old values, side by side.
static void move_answer(cw_packet *packet, uint8_t *packed, bool to_packet)
{
    const bool atomic = packet->kind == CW_PACKET_ATOMIC;
    const size_t bytes = atomic ? packet->atomic.bytes : CW_SECTOR_BYTES;
    const uint32_t parts = atomic ? (uint32_t)((1ULL << packet->atomic_count) - 1)
                           : packet->kind == CW_PACKET_READ ? packet->sectors
                                                            : 0;
    CW_FOR_BITS (part, parts) {
        uint8_t *place = packet->data + part * (atomic ? packet->atomic.stride : bytes);
        memcpy(to_packet ? place : packed, to_packet ? packed : place, bytes);
        packed += bytes;
    }
}

void cw_nvlink_access_answer(cw_packet *packet, cw_letter *reply)
{
    move_answer(packet, reply->data, false);
}

void cw_nvlink_access_finish(cw_dispatcher *dispatcher, cw_letter *reply)
{
    move_answer(reply->owner, reply->data, true);
    cw_pages_finish(dispatcher, reply->owner);
}
