// How a slice serves packets. Every function takes the rules, and is compiled twice: for the usual
// ones, where they fold away, and for any others.
#include "gpu_model/mem/l2_lookup.h"
#include "gpu_model/mem/l2_parts.h"
#include "gpu_model/mem/traffic.h"

// Takes the data port for a time, and returns the cycle in which its last sector begins.
static cw_time occupy(cw_l2 *slice, uint64_t parts, cw_time now)
{
    if (slice->free_cycle < now) {
        slice->free_cycle = now;
        slice->free_part = 0;
    }
    uint64_t end = slice->free_part + cw_max(parts, slice->clock_parts);
    uint64_t last = end - cw_max(cw_min(parts, slice->sector_parts), slice->clock_parts);
    cw_time last_cycle = slice->free_cycle + (last >> CW_PART_BITS);
    slice->free_cycle += end >> CW_PART_BITS;
    slice->free_part = end & ((1U << CW_PART_BITS) - 1);
    return last_cycle;
}

static void reply(cw_l2 *slice, cw_packet *packet, cw_time now)
{
    const cw_config *config = slice->config;
    uint64_t parts = cw_count_sectors(packet->sectors) * slice->sector_parts;
    if (packet->kind >= CW_PACKET_ATOMIC)
        parts = packet->kind == CW_PACKET_HINT
                    ? 0
                    : cw_max(parts, slice->clock_parts) * cw_packet_atomic_depth(packet) *
                          config->l2_atomic_cycles;
    cw_time cycle = occupy(slice, parts, now) + config->l2_latency + config->xbar_latency;
    cw_time delay = packet->kind == CW_PACKET_ATOMIC ? config->l2_atomic_latency : 0;
    if (slice->far_cycles && packet->home.slice == slice->index)
        delay += cw_l2_cross(slice, packet, now);
    if (packet->kind == CW_PACKET_WRITE)
        delay = cw_max(delay, cw_l2_way_take(&slice->write_way, packet->sectors, now));
    cw_process_send(slice->owner, packet->sender, &packet->event, cycle + delay);
}

static cw_counters *counters_of(const cw_l2 *slice, const cw_packet *packet)
{
    return &packet->tallies[slice->owner->worker].counters;
}

// Moves sectors of a line to or from DRAM, on the account of `cause`. A read lands at `flight`.
static void transfer(cw_l2 *slice, uint32_t slice_line, cw_place flight, unsigned sectors,
                     cw_memory_kind kind, const cw_packet *cause, cw_time now)
{
    cw_transfer like = {
        .request = {.address = cw_channel_address(&slice->map, slice->index, slice_line),
                    .kind = kind,
                    .origin = cause->origin},
        .place = flight,
        .slice = (uint8_t)slice->index,
        .sectors = (uint8_t)sectors,
    };
    cw_channel_add(slice->channel, &like, now);
    cw_counters *counters = counters_of(slice, cause);
    *(kind == CW_MEMORY_READ ? &counters->dram_reads : &counters->dram_writes) +=
        cw_count_sectors(sectors);
}

// Finds or makes the line, if the access is to have one. Fails, changing nothing, if it has to wait
// for DRAM.
CW_FOLDED bool find_place(cw_l2 *slice, const cw_l2_rules *rules, lookup *access, uint32_t line,
                          cw_time now)
{
    if (access->place.way != CW_NO_WAY || !access->allocates)
        return has_room(slice, rules, access, false);
    const cw_place place = {access->place.set, cw_tags_victim(&slice->tags, access->place.set)};
    if (place.way == CW_NO_WAY)
        return false;
    const cw_sectors victim = *cw_tags_sectors(&slice->tags, place);
    if (!has_room(slice, rules, access, victim.dirty))
        return false;
    if (victim.dirty)
        transfer(slice, cw_tags_line(&slice->tags, place), place,
                 victim.dirty | (cw_moving_with(rules->shape, victim.dirty) & victim.valid),
                 CW_MEMORY_WRITE, access->packet, now);
    cw_tags_replace(&slice->tags, place, line);
    if (rules->takes_hints)
        *cw_tags_age(&slice->tags, place) &= ~CW_AGE_LASTING;
    access->place = place;
    if (rules->allocation == CW_L2_ON_MISS)
        access->flight = place;
    return true;
}

CW_FOLDED void write_sectors(cw_l2 *slice, const lookup *access)
{
    cw_sectors *state = cw_tags_sectors(&slice->tags, access->place);
    // A sector that is being fetched becomes valid with its fill, which others wait for.
    const unsigned fetched = access->state.pending | access->unasked;
    CW_FOR_BITS (sector, access->sectors & ~state->valid) {
        uint32_t written = access->packet->written[sector],
                 *kept = &cw_l2_line_at(slice, access->place)->written[sector];
        if (written != UINT32_MAX)
            written = *kept = written | (state->dirty >> sector & 1 ? *kept : 0);
        if (written == UINT32_MAX && !(fetched >> sector & 1))
            state->valid |= 1U << sector;
    }
    if (access->evicts_hits)
        state->valid &= ~(access->sectors & access->state.valid);
}

CW_FOLDED void fetch(cw_l2 *slice, const cw_l2_rules *rules, lookup *access, cw_time now)
{
    cw_tags *flights = flights_of(slice, rules);
    const uint32_t line = access->packet->home.slice_line;
    if (rules->allocation != CW_L2_ON_MISS && access->flight.way == CW_NO_WAY)
        cw_miss_table_add(flights, &access->flight, line);
    const unsigned pending = access->state.pending;
    if (!pending)
        *waiters_at(slice, rules, access->flight) = NULL;
    slice->fetching +=
        registers_for(rules, pending | access->unasked) - registers_for(rules, pending);
    cw_tags_sectors(flights, access->flight)->pending |= access->unasked;
    if (rules->replacement != CW_REPLACE_LRU)
        cw_l2_touch(rules, flights, access->flight, false);
    cw_tags_pin(flights, access->flight);
    transfer(slice, line, access->flight, access->unasked, CW_MEMORY_READ, access->packet, now);
}

static inline void count(cw_l2 *slice, const cw_packet *packet, unsigned sectors, cw_sectors state)
{
    const unsigned missed =
        sectors & ~state.valid & ~(packet->kind == CW_PACKET_WRITE ? state.dirty : 0);
    cw_count_traffic(counters_of(slice, packet), CW_L2_TRAFFIC, cw_traffic_of(packet), sectors,
                     missed, missed & state.pending);
}

CW_FOLDED void serve(cw_l2 *slice, const cw_l2_rules *rules, lookup *access, cw_time now)
{
    const cw_packet *packet = access->packet;
    const bool has_line = access->place.way != CW_NO_WAY;
    count(slice, packet, access->sectors, access->state);
    if (rules->takes_hints && packet->flags & CW_PACKET_HINTED) {
        const unsigned needed =
            packet->kind == CW_PACKET_HINT ? 0 : cw_moving_with(rules->shape, access->sectors);
        counters_of(slice, packet)->l2_prefetched += cw_count_sectors(access->unasked & ~needed);
        if (has_line)
            cw_l2_apply_priority(slice, access->place, packet->hint);
    }
    if (has_line && writes(rules, packet)) {
        if (packet->kind == CW_PACKET_WRITE)
            write_sectors(slice, access);
        cw_sectors *state = cw_tags_sectors(&slice->tags, access->place);
        state->dirty = access->writes_through ? state->dirty & ~access->sectors
                                              : state->dirty | access->sectors;
    }
    if (access->unasked)
        fetch(slice, rules, access, now);
    if (access->writes_through)
        transfer(slice, packet->home.slice_line, access->place, access->sectors, CW_MEMORY_WRITE,
                 packet, now);
    if (has_line && !cw_tags_sectors(&slice->tags, access->place)->pending)
        cw_l2_touch(rules, &slice->tags, access->place, packet->flags & CW_PACKET_EVICT_FIRST);
}

CW_FOLDED void wait_at(cw_l2 *slice, const cw_l2_rules *rules, cw_place flight, cw_packet *packet)
{
    cw_event **waiters = waiters_at(slice, rules, flight);
    packet->event.next = *waiters;
    *waiters = &packet->event;
}

// A packet of several parts waits at one line at a time. Tells whether it still has to.
static bool wait_at_next_part(cw_l2 *slice, cw_packet *packet)
{
    const cw_l2_rules *rules = &slice->rules;
    cw_tags *flights = flights_of(slice, rules);
    for (; packet->awaited; packet->awaited &= ~cw_whole_part(rules->shape, packet->awaited)) {
        cw_place flight =
            cw_find_part(rules->shape, flights, packet->home.slice_line, packet->awaited);
        if (flight.way != CW_NO_WAY && cw_moving_with(rules->shape, packet->awaited) &
                                           cw_tags_sectors(flights, flight)->pending) {
            wait_at(slice, rules, flight, packet);
            return true;
        }
    }
    return false;
}

// Looks the packet up, from where it had got to. Returns false if it has to wait for DRAM first.
CW_FOLDED bool look_up(cw_l2 *slice, const cw_l2_rules *rules, cw_packet *packet, cw_time now)
{
    const bool split = rules->shape.split;
    lookup access = {.packet = packet};
    if (!split || !slice->served_sectors)
        packet->awaited = 0;
    do {
        const unsigned left = split ? packet->sectors & ~slice->served_sectors : packet->sectors;
        access.sectors = split ? left & cw_whole_part(rules->shape, left) : left;
        decide(slice, rules, &access);
        if (!find_place(slice, rules, &access, packet->home.slice_line, now))
            return false;
        serve(slice, rules, &access, now);
        packet->awaited |= access.awaited;
        if (split)
            slice->served_sectors =
                access.sectors == left ? 0 : slice->served_sectors | access.sectors;
    } while (split && slice->served_sectors);

    if (packet->awaited && !split)
        wait_at(slice, rules, access.flight, packet);
    if (packet->awaited && (!split || wait_at_next_part(slice, packet)))
        occupy(slice, 0, now);
    else
        reply(slice, packet, now);
    return true;
}

// Finds or makes the copy that a far read will fill, and notes the sectors that it lacks. A copy is
// never pinned, so twins cannot wait for each other. Returns false if it has to wait for DRAM.
CW_FOLDED bool look_up_copy(cw_l2 *slice, const cw_l2_rules *rules, cw_packet *packet, cw_time now)
{
    const uint32_t tag = packet->home.slice_line | CW_L2_COPY;
    lookup access = {.packet = packet, .allocates = true};
    packet->awaited = 0;
    for (unsigned left = packet->sectors; left; left ^= access.sectors) {
        access.sectors = left & cw_whole_part(rules->shape, left);
        access.place = cw_find_part(rules->shape, &slice->tags, tag, access.sectors);
        if (!find_place(slice, rules, &access, tag, now))
            return false;
        packet->awaited |= access.sectors & ~cw_tags_sectors(&slice->tags, access.place)->valid;
        cw_l2_touch(rules, &slice->tags, access.place, packet->flags & CW_PACKET_EVICT_FIRST);
    }
    return true;
}

// Answers a packet for the twin from a copy, or passes it on. A hint is for the home to act on.
CW_FOLDED bool serve_for_twin(cw_l2 *slice, const cw_l2_rules *rules, cw_packet *packet,
                              cw_time now)
{
    const bool copied = packet->kind == CW_PACKET_READ && !(packet->flags & CW_PACKET_HINTED) &&
                        rules->allocation != CW_L2_NEVER;
    if (copied && !look_up_copy(slice, rules, packet, now))
        return false;
    if (copied && !packet->awaited) {
        count(slice, packet, packet->sectors, (cw_sectors){.valid = packet->sectors});
        reply(slice, packet, now);
        return true;
    }
    const unsigned moved = packet->kind == CW_PACKET_HINT ? 0 : cw_count_sectors(packet->sectors);
    occupy(slice, moved * slice->sector_parts, now);
    cw_l2_accept(slice->twin, packet);
    return true;
}

// Returns false if the packet has to wait for DRAM first.
CW_FOLDED bool serve_at_home(cw_l2 *slice, const cw_l2_rules *rules, cw_packet *packet, cw_time now)
{
    if (hint_of(rules, packet).action != CW_LINE_PREFETCH) {
        cw_l2_act_on_line(slice, packet);
        reply(slice, packet, now);
    } else if (rules->perfect) {
        count(slice, packet, packet->sectors, (cw_sectors){.valid = packet->sectors});
        reply(slice, packet, now);
    } else if (!look_up(slice, rules, packet, now)) {
        return false;
    }
    if (packet->kind == CW_PACKET_ATOMIC)
        counters_of(slice, packet)->l2_atomics += packet->atomic_count;
    return true;
}

CW_FOLDED cw_time run(cw_l2 *slice, const cw_l2_rules *rules, cw_time now)
{
    while (slice->waiting_count && !slice->stalled) {
        if (slice->free_cycle > now)
            return slice->free_cycle;
        cw_packet *packet = *cw_l2_waiting(slice, 0);
        if (!(packet->home.slice == slice->index ? serve_at_home(slice, rules, packet, now)
                                                 : serve_for_twin(slice, rules, packet, now))) {
            slice->stalled = true;
            slice->stalled_since = slice->stalled_since ? slice->stalled_since : now;
            break;
        }
        if (slice->stalled_since) {
            counters_of(slice, packet)->l2_stall_cycles += now - slice->stalled_since;
            slice->stalled_since = 0;
        }
        // Starting again from the front keeps a short queue in the host's cache.
        slice->first_waiting = --slice->waiting_count ? slice->first_waiting + 1 : 0;
    }
    return CW_NEVER;
}

static __attribute__((noinline)) cw_time run_by_other_rules(cw_l2 *slice, cw_time now)
{
    return run(slice, &slice->rules, now);
}

cw_time cw_l2_run(cw_l2 *slice, cw_time now)
{
    return slice->has_usual_rules ? run(slice, &cw_usual_l2_rules, now)
                                  : run_by_other_rules(slice, now);
}

CW_FOLDED void fill(cw_l2 *slice, const cw_l2_rules *rules, const cw_transfer *transfer,
                    cw_time now)
{
    cw_tags *flights = flights_of(slice, rules);
    cw_sectors *state = cw_tags_sectors(flights, transfer->place);
    const unsigned pending = state->pending & ~transfer->sectors;
    slice->fetching -= registers_for(rules, state->pending) - registers_for(rules, pending);
    state->valid |= transfer->sectors;
    state->pending = (uint8_t)pending;

    cw_event *served = NULL; // oldest first
    for (cw_event **link = waiters_at(slice, rules, transfer->place), *event; (event = *link);) {
        if (cw_moving_with(rules->shape, ((cw_packet *)event)->awaited) & pending) {
            link = &event->next;
        } else {
            *link = event->next;
            event->next = served;
            served = event;
        }
    }
    if (served)
        cw_count_latency(counters_of(slice, (cw_packet *)served), CW_LATENCY_DRAM,
                         (uint32_t)now - transfer->made_cycle);
    bool evict_first = served != NULL;
    cw_packet_hint lasting = {0};
    while (served) {
        cw_packet *packet = (cw_packet *)served;
        served = served->next;
        evict_first &= (packet->flags & CW_PACKET_EVICT_FIRST) != 0;
        if (hint_of(rules, packet).priority == CW_PRIORITY_LAST)
            lasting = packet->hint;
        if (!rules->shape.split || !wait_at_next_part(slice, packet))
            reply(slice, packet, now);
    }
    if (rules->allocation == CW_L2_ON_FILL) {
        const uint32_t line = cw_tags_line(flights, transfer->place);
        cw_l2_install(slice, line, transfer->sectors, evict_first);
        if (lasting.priority)
            cw_l2_apply_priority(
                slice, cw_find_part(rules->shape, &slice->tags, line, transfer->sectors), lasting);
    }
    if (!pending)
        cw_l2_touch(rules, flights, transfer->place, evict_first);
}

void cw_l2_fill(cw_l2 *slice, const cw_transfer *transfer, cw_time now)
{
    if (slice->has_usual_rules)
        fill(slice, &cw_usual_l2_rules, transfer, now);
    else
        fill(slice, &slice->rules, transfer, now);
}
