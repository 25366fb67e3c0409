#include "gpu_model/mem/l2.h"

#include <stdlib.h>

enum { PART_BITS = 16 };

struct cw_l2_line {
    uint32_t written[CW_LINE_SECTORS]; // the bytes of a sector that is dirty but not valid
    cw_event *waiters;                 // packets that wait for a fill, youngest first
    uint8_t valid, dirty, pending;
};

// Where a packet's line is, or is to be.
typedef struct place {
    uint32_t set, way;
    cw_l2_line *line;
} place;

uint64_t cw_l2_sets(const cw_config *config)
{
    uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    return config->l2_bytes / slices / config->l2_ways / CW_LINE_BYTES;
}

bool cw_l2_init(cw_l2 *slice, const cw_config *config, cw_process *owner, cw_channel *channel,
                uint32_t index)
{
    uint64_t sets = cw_l2_sets(config);
    uint64_t clock_parts = (config->sm_clock_khz << PART_BITS) / config->l2_clock_khz;
    *slice = (cw_l2){
        .config = config,
        .owner = owner,
        .channel = channel,
        .map = cw_address_map_of(config),
        .index = index,
        .lines = calloc(sets * config->l2_ways, sizeof(cw_l2_line)),
        .clock_parts = clock_parts,
        .sector_parts = clock_parts * CW_SECTOR_BYTES / config->l2_port_bytes,
    };
    return slice->lines && cw_tags_init(&slice->tags, (uint32_t)sets, (uint32_t)config->l2_ways);
}

void cw_l2_release(cw_l2 *slice)
{
    free(slice->lines);
    cw_tags_release(&slice->tags);
}

static place place_at(const cw_l2 *slice, uint32_t set, uint32_t way)
{
    return (place){set, way, &slice->lines[cw_tags_slot(&slice->tags, set, way)]};
}

// Takes the data port for a time, and returns the cycle in which its last sector begins.
static cw_time occupy(cw_l2 *slice, uint64_t parts, cw_time now)
{
    if (slice->free_cycle < now) {
        slice->free_cycle = now;
        slice->free_part = 0;
    }
    uint64_t end = slice->free_part + cw_max(parts, slice->clock_parts);
    uint64_t last = end - cw_max(cw_min(parts, slice->sector_parts), slice->clock_parts);
    cw_time last_cycle = slice->free_cycle + (last >> PART_BITS);
    slice->free_cycle += end >> PART_BITS;
    slice->free_part = end & ((1U << PART_BITS) - 1);
    return last_cycle;
}

static void reply(cw_l2 *slice, cw_packet *packet, cw_time now)
{
    const cw_config *config = slice->config;
    uint64_t parts = cw_count_sectors(packet->sectors) * slice->sector_parts;
    if (packet->kind == CW_PACKET_ATOMIC)
        parts *= cw_packet_atomic_depth(packet) * config->l2_atomic_cycles;
    cw_time cycle = occupy(slice, parts, now) + config->l2_latency + config->xbar_latency;
    cw_process_send(slice->owner, packet->sender, &packet->event, cycle);
}

static cw_counters *counters_of(const cw_l2 *slice, const cw_packet *packet)
{
    return &packet->tallies[slice->owner->worker].counters;
}

// Moves sectors of the line at `where` to or from DRAM, on the account of `cause`.
static void transfer(cw_l2 *slice, place where, unsigned sectors, cw_memory_kind kind,
                     const cw_packet *cause, cw_time now)
{
    uint32_t slice_line = cw_tags_line(&slice->tags, where.set, where.way);
    cw_transfer like = {
        .request = {.address = cw_channel_address(&slice->map, slice->index, slice_line),
                    .kind = kind,
                    .origin = cause->origin},
        .set = where.set,
        .way = (uint16_t)where.way,
        .slice = (uint8_t)slice->index,
        .sectors = (uint8_t)sectors,
    };
    cw_channel_add(slice->channel, &like, now);
    cw_counters *counters = counters_of(slice, cause);
    *(kind == CW_MEMORY_READ ? &counters->dram_reads : &counters->dram_writes) +=
        cw_count_sectors(sectors);
}

static void replace(cw_l2 *slice, place where, uint32_t slice_line)
{
    *where.line = (cw_l2_line){0};
    cw_tags_place(&slice->tags, where.set, where.way, slice_line);
}

static void write_sectors(cw_l2 *slice, place where, const cw_packet *packet, cw_time now)
{
    cw_l2_line *line = where.line;
    CW_FOR_BITS (sector, packet->sectors & ~line->valid) {
        line->written[sector] |= packet->written[sector];
        // A sector that is being fetched becomes valid with its fill, which others wait for.
        if (line->written[sector] == UINT32_MAX && !(line->pending >> sector & 1))
            line->valid |= 1U << sector;
    }
    if (packet->flags & CW_PACKET_WRITE_THROUGH) {
        transfer(slice, where, packet->sectors, CW_MEMORY_WRITE, packet, now);
        line->dirty &= ~packet->sectors;
    } else {
        line->dirty |= packet->sectors;
    }
}

// Makes a packet wait for the sectors that the line lacks, and asks for those that nobody has.
static void fetch(cw_l2 *slice, place where, cw_packet *packet, cw_time now)
{
    cw_l2_line *line = where.line;
    unsigned unasked = packet->sectors & ~line->valid & ~line->pending;
    if (unasked) {
        slice->fetching += !line->pending;
        line->pending |= unasked;
        transfer(slice, where, unasked, CW_MEMORY_READ, packet, now);
    }
    packet->event.next = line->waiters;
    line->waiters = &packet->event;
    cw_tags_pin(&slice->tags, where.set, where.way);
    occupy(slice, 0, now);
}

// Whether the miss registers and the channel can take what a packet needs. `line` is NULL on a
// tag miss, when the victim may have to be written back.
static bool has_room(const cw_l2 *slice, const cw_packet *packet, const cw_l2_line *line)
{
    bool writes = packet->kind == CW_PACKET_WRITE;
    bool fetches = !writes && (!line || packet->sectors & ~line->valid & ~line->pending);
    if (fetches && !(line && line->pending) && slice->fetching == slice->config->l2_miss_registers)
        return false;
    bool uses_channel = !line || fetches || packet->flags & CW_PACKET_WRITE_THROUGH;
    return !uses_channel || cw_channel_has_room(slice->channel);
}

// Finds or makes the packet's line. Fails, changing nothing, if it has to wait for DRAM.
static bool find_place(cw_l2 *slice, const cw_packet *packet, cw_time now, place *where)
{
    uint32_t slice_line = packet->home.slice_line, set = cw_tags_set(&slice->tags, slice_line);
    uint32_t way = cw_tags_find(&slice->tags, set, slice_line);
    if (way != CW_NO_WAY) {
        *where = place_at(slice, set, way);
        return has_room(slice, packet, where->line);
    }
    way = cw_tags_victim(&slice->tags, set);
    if (way == CW_NO_WAY || !has_room(slice, packet, NULL))
        return false;
    *where = place_at(slice, set, way);
    if (where->line->dirty)
        transfer(slice, *where, where->line->dirty, CW_MEMORY_WRITE, packet, now);
    replace(slice, *where, slice_line);
    return true;
}

static void serve(cw_l2 *slice, place where, cw_packet *packet, cw_time now)
{
    cw_l2_line *line = where.line;
    cw_counters *counters = counters_of(slice, packet);
    unsigned absent = packet->sectors & ~line->valid;
    counters->l2_accesses += cw_count_sectors(packet->sectors);
    if (packet->kind == CW_PACKET_WRITE) {
        counters->l2_misses += cw_count_sectors(absent & ~line->dirty);
        write_sectors(slice, where, packet, now);
        absent = 0;
    } else {
        counters->l2_misses += cw_count_sectors(absent);
    }
    if (packet->kind == CW_PACKET_ATOMIC) {
        counters->l2_atomics += packet->atomic_count;
        line->dirty |= packet->sectors;
    }
    if (absent) {
        fetch(slice, where, packet, now);
        return;
    }
    if (!line->pending)
        cw_tags_touch(&slice->tags, where.set, where.way, packet->flags & CW_PACKET_EVICT_FIRST);
    reply(slice, packet, now);
}

cw_time cw_l2_run(cw_l2 *slice, cw_time now)
{
    while (slice->waiting.first && !slice->stalled) {
        if (slice->free_cycle > now)
            return slice->free_cycle;
        place where;
        slice->stalled = !find_place(slice, (cw_packet *)slice->waiting.first, now, &where);
        if (!slice->stalled)
            serve(slice, where, cw_list_take(&slice->waiting), now);
    }
    return CW_NEVER;
}

void cw_l2_fill(cw_l2 *slice, const cw_transfer *transfer, cw_time now)
{
    place where = place_at(slice, transfer->set, transfer->way);
    cw_l2_line *line = where.line;
    line->valid |= transfer->sectors;
    line->pending &= ~transfer->sectors;

    cw_event *served = NULL; // oldest first
    for (cw_event **link = &line->waiters, *event; (event = *link);) {
        if (((cw_packet *)event)->sectors & ~line->valid) {
            link = &event->next;
        } else {
            *link = event->next;
            event->next = served;
            served = event;
        }
    }
    bool evict_first = served != NULL;
    while (served) {
        cw_packet *packet = (cw_packet *)served;
        served = served->next;
        evict_first &= (packet->flags & CW_PACKET_EVICT_FIRST) != 0;
        reply(slice, packet, now);
    }
    if (!line->pending) {
        slice->fetching--;
        cw_tags_touch(&slice->tags, where.set, where.way, evict_first);
    }
}

void cw_l2_preload(cw_l2 *slice, uint32_t slice_line, unsigned sectors)
{
    uint32_t set = cw_tags_set(&slice->tags, slice_line);
    uint32_t way = cw_tags_find(&slice->tags, set, slice_line);
    if (way == CW_NO_WAY) {
        way = cw_tags_victim(&slice->tags, set);
        replace(slice, place_at(slice, set, way), slice_line);
    }
    place_at(slice, set, way).line->valid |= sectors;
    cw_tags_touch(&slice->tags, set, way, false);
}
