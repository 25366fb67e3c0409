// What crosses the crossbar: a request for part of one line, which comes back as its own reply.
#ifndef CW_PACKET_H
#define CW_PACKET_H

#include "gpu_model/cache_hints.h"
#include "gpu_model/engine/event.h"
#include "gpu_model/engine/tally.h"
#include "gpu_model/mem/address_map.h"

#include <string.h>

typedef enum cw_packet_kind {
    CW_PACKET_READ,
    CW_PACKET_WRITE,
    CW_PACKET_ATOMIC,
    CW_PACKET_HINT // has no data either way
} cw_packet_kind;

enum {
    CW_PACKET_TIMING_ONLY = 1, // local memory, whose data stays in the SM, or a trace's
    CW_PACKET_EVICT_FIRST = 2,
    CW_PACKET_WRITE_THROUGH = 4,
    CW_PACKET_HINTED = 8,   // its `hint` is set
    CW_PACKET_UNTIMED = 32, // carries the value of a store that stays in L1, and is not looked up
    CW_PACKET_LOCAL = 64,   // cw_traffic_of needs these two to be the highest
    CW_PACKET_TEXTURE = 128,
};

typedef struct cw_packet_hint {
    uint8_t priority : 2; // a cw_priority
    uint8_t fetch : 2;    // a cw_fetch_size
    uint8_t action : 2;   // of a CW_PACKET_HINT: a cw_line_action
    bool by_window : 1;   // so it may last only in the ways that are set aside
} cw_packet_hint;

typedef struct cw_packet {
    cw_event event;
    cw_tally *tallies; // where its costs are counted, indexed by worker
    uint16_t sender;   // the process that the reply goes to
    uint8_t awaited;   // L2's own: the sectors that it is fetching for this
    cw_packet_hint hint;
    uint32_t origin; // for the memory link
    uint32_t line;
    cw_home home;
    uint8_t kind; // a cw_packet_kind
    uint8_t flags;
    uint8_t sectors;      // a bit for each that it touches
    uint8_t atomic_count; // operations, applied in order
    union {
        uint32_t written[CW_LINE_SECTORS]; // a bit for each byte
        struct {
            void (*apply)(uint8_t *memory, uint8_t *value);
            uint8_t stride; // of the operands in `data`, which the old values replace
            uint8_t bytes;  // that each one updates
            bool system;    // they must be atomic for the host's threads too
            uint8_t offsets[CW_LANES];
        } atomic;
    };
    uint8_t l1_hint; // for the line that a read brings, with l1.allocation=on_fill
    _Alignas(CW_HOST_LINE_BYTES) uint8_t data[CW_LINE_BYTES];
} cw_packet;

static inline unsigned cw_count_sectors(unsigned sectors)
{
    return 0x4332322132212110ULL >> 4 * sectors & 7;
}

// The sectors of a line that [first, end) touches.
static inline unsigned cw_sectors_between(uint64_t first, uint64_t end)
{
    return (1U << cw_divide_up(end, CW_SECTOR_BYTES)) - (1U << first / CW_SECTOR_BYTES);
}

// The sectors of a write that it covers completely.
static inline unsigned cw_packet_whole_sectors(const cw_packet *packet)
{
    unsigned whole = 0;
    CW_FOR_BITS (sector, packet->sectors)
        whole |= (unsigned)(packet->written[sector] == UINT32_MAX) << sector;
    return whole;
}

static inline void cw_copy_sectors(uint8_t *to, const uint8_t *from, unsigned sectors)
{
    if (sectors == (1U << CW_LINE_SECTORS) - 1) {
        memcpy(to, from, CW_LINE_BYTES);
        return;
    }
    CW_FOR_BITS (sector, sectors)
        memcpy(to + sector * CW_SECTOR_BYTES, from + sector * CW_SECTOR_BYTES, CW_SECTOR_BYTES);
}

static inline void cw_prefetch_sectors(const uint8_t *line, unsigned sectors)
{
    cw_prefetch(line + (sectors & 3 ? 0 : CW_HOST_LINE_BYTES), 1);
    cw_prefetch(line + (sectors >> 2 ? CW_HOST_LINE_BYTES : 0), 1);
}

// Stores the written bytes of these sectors of a write in a copy of its line.
void cw_packet_write(const cw_packet *packet, unsigned sectors, uint8_t *line);

// Makes it a write of `data` to these bytes of its line, or with NULL a read of them.
void cw_packet_cover(cw_packet *packet, uint32_t first, uint32_t bytes, const uint8_t *data);

// Does what a packet asks to the line, and leaves the answer in the packet.
void cw_packet_perform(cw_packet *packet, uint8_t *line);

// The most operations of an atomic packet that fall on one address.
unsigned cw_packet_atomic_depth(const cw_packet *packet);

#endif
