#include "gpu_model/mem/packet.h"

static void write_sector(uint8_t *to, const uint8_t *from, uint32_t written)
{
    if (written == UINT32_MAX) {
        memcpy(to, from, CW_SECTOR_BYTES);
        return;
    }
    while (written) {
        unsigned at = (unsigned)__builtin_ctz(written);
        if ((written >> at & 0xf) == 0xf) {
            memcpy(to + at, from + at, 4);
            written &= ~(0xfU << at);
        } else {
            to[at] = from[at];
            written &= written - 1;
        }
    }
}

void cw_packet_write(const cw_packet *packet, unsigned sectors, uint8_t *line)
{
    CW_FOR_BITS (sector, sectors) {
        size_t at = sector * CW_SECTOR_BYTES;
        write_sector(line + at, packet->data + at, packet->written[sector]);
    }
}

void cw_packet_perform(cw_packet *packet, uint8_t *line)
{
    if (packet->flags & CW_PACKET_TIMING_ONLY)
        return;
    if (packet->kind == CW_PACKET_READ) {
        cw_copy_sectors(packet->data, line, packet->sectors);
    } else if (packet->kind == CW_PACKET_WRITE) {
        cw_packet_write(packet, packet->sectors, line);
    } else {
        for (size_t i = 0; i < packet->atomic_count; i++)
            packet->atomic.apply(line + packet->atomic.offsets[i],
                                 packet->data + i * packet->atomic.stride);
    }
}

unsigned cw_packet_atomic_depth(const cw_packet *packet)
{
    uint8_t counts[CW_LINE_BYTES] = {0};
    uint64_t depth = 0;
    for (unsigned i = 0; i < packet->atomic_count; i++)
        depth = cw_max(depth, ++counts[packet->atomic.offsets[i]]);
    return (unsigned)depth;
}

// The bytes of one sector that lie in [first, end) of its line.
static uint32_t bytes_in_sector(uint64_t sector, uint64_t first, uint64_t end)
{
    uint64_t base = sector * CW_SECTOR_BYTES;
    uint64_t from = cw_min(first - cw_min(first, base), CW_SECTOR_BYTES);
    uint64_t to = cw_min(end - cw_min(end, base), CW_SECTOR_BYTES);
    return (uint32_t)((1ULL << to) - (1ULL << from));
}

void cw_packet_cover(cw_packet *packet, uint32_t first, uint32_t bytes, const uint8_t *data)
{
    packet->kind = data ? CW_PACKET_WRITE : CW_PACKET_READ;
    packet->sectors = (uint8_t)cw_sectors_between(first, first + bytes);
    if (!data)
        return;
    memcpy(packet->data + first, data, bytes);
    for (unsigned sector = 0; sector < CW_LINE_SECTORS; sector++)
        packet->written[sector] = bytes_in_sector(sector, first, first + bytes);
}
