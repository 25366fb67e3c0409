// The path's set-up, and the way back: replies fill L1 and the registers of those who wait.
#include "gpu_model/core/l1_request.h"

// Further loads that may wait on each miss register, on average. l1.merge_limit can ask for more,
// up to a number that no SM's warps reach.
enum { MERGES = 8, AMPLE_WAITERS = 8192 };

bool cw_l1_path_init(cw_l1_path *path, const cw_config *config, cw_arena *arena, cw_process *owner,
                     uint32_t sm)
{
    const uint64_t past =
        config->l1_bypass_latency ? config->l1_bypass_latency : config->l1_latency;
    *path =
        (cw_l1_path){.config = config, .latencies = {(uint32_t)config->l1_latency, (uint32_t)past}};
    if (!cw_l1_init(&path->l1, config, arena))
        return false;
    const uint64_t registers = path->l1.miss_registers;
    const uint64_t allowed = cw_min(registers * path->l1.rules.merge_limit, AMPLE_WAITERS);
    cw_pool_init(&path->waiters, arena, sizeof(cw_l1_waiter), cw_max(registers * MERGES, allowed));
    return cw_crossbar_init(&path->port, config, arena, owner, sm, sizeof(cw_l1_request));
}

void cw_l1_path_release(cw_l1_path *path)
{
    cw_l1_release(&path->l1);
    cw_crossbar_release(&path->port);
}

// A write-back is only timed: the values went to L2 when they were stored.
bool cw_l1_path_clear_way(cw_l1_path *path, uint32_t set, cw_resident *warp, cw_time cycle)
{
    const cw_l1 *l1 = &path->l1;
    const cw_place victim = {set, cw_tags_victim(&l1->tags, set)};
    if (victim.way == CW_NO_WAY)
        return false;
    cw_sectors *state = cw_tags_sectors(&l1->tags, victim);
    const unsigned dirty = state->dirty & CW_ALL_SECTORS;
    if (!dirty)
        return true;
    const unsigned sectors = dirty | (cw_moving_with(l1->rules.shape, dirty) & state->valid);
    cw_l1_request *made =
        cw_l1_request_open(path, warp, cw_tags_line(&l1->tags, victim), CW_PACKET_WRITE, sectors,
                           CW_PACKET_TIMING_ONLY | (state->dirty & CW_PACKET_LOCAL));
    if (!made)
        return false;
    CW_FOR_BITS (sector, sectors) {
        const bool whole = state->valid >> sector & 1 || !cw_l1_gathers_bytes(&l1->rules);
        made->packet.written[sector] =
            whole ? UINT32_MAX : cw_l1_written_of(l1, victim)->bytes[sector];
    }
    state->dirty = 0;
    path->counters->l1_write_backs += cw_count_sectors(sectors);
    cw_l1_request_send(path, &l1->rules, made, cw_count_sectors(sectors) * CW_SECTOR_BYTES, cycle);
    return true;
}

// With on_fill, a line that would have to wait for a place does without.
CW_FOLDED void fill(cw_l1_path *path, const cw_l1_rules *rules, const cw_l1_request *answered,
                    cw_time now)
{
    cw_l1 *l1 = &path->l1;
    const cw_packet *reply = &answered->packet;
    const unsigned sectors = cw_l1_land(l1, rules, answered->flight, reply);
    if (!sectors)
        return;
    cw_place place = answered->flight;
    if (rules->allocation == CW_L1_ON_FILL) {
        place = cw_find_part(rules->shape, &l1->tags, reply->line, sectors);
        if (place.way == CW_NO_WAY && !cw_l1_path_clear_way(path, place.set, answered->warp, now))
            return;
        if (place.way == CW_NO_WAY)
            cw_l1_allocate(l1, rules, &place, reply->line);
        cw_l1_touch_as(l1, rules, place, reply->l1_hint);
    }
    cw_tags_sectors(&l1->tags, place)->valid |= sectors;
    cw_copy_sectors(cw_l1_data(l1, place), reply->data, sectors);
}

static void deliver_old_values(const cw_l1_waiter *served, const cw_packet *reply)
{
    const uint8_t *value = reply->data;
    CW_FOR_BITS (lane, served->lanes) {
        cw_atomic_unpack(served->load->inst, &served->load->banks, lane, value);
        value += reply->atomic.stride;
    }
}

// Returns the cycle in which the reply's data, if it has any, has come through the port.
CW_FOLDED cw_time take_in(cw_l1_path *path, const cw_l1_rules *rules, const cw_l1_request *answered,
                          cw_time now)
{
    const cw_packet *reply = &answered->packet;
    if (rules->write_policy < CW_L1_WRITE_BACK || !(reply->flags & CW_PACKET_UNTIMED)) {
        path->counters->xbar_round_trip_cycles += now - answered->sent_cycle;
        cw_count_latency(path->counters, CW_LATENCY_XBAR, now - answered->sent_cycle);
    }
    if (reply->kind == CW_PACKET_READ)
        path->reads -= cw_l1_registers_for(rules, reply->sectors);
    else if (!answered->waiters)
        return now;
    if (answered->flight.way != CW_NO_WAY)
        fill(path, rules, answered, now);
    return cw_l1_side_book(&path->receiving, rules,
                           cw_count_sectors(reply->sectors) * CW_SECTOR_BYTES,
                           path->config->xbar_reply_bytes, now);
}

cw_load *cw_l1_path_receive(cw_l1_path *path, cw_packet *reply, cw_resident **sender, cw_time now)
{
    cw_l1_request *answered = (cw_l1_request *)reply;
    const cw_time arrival = path->l1.has_usual_rules
                                ? take_in(path, &cw_usual_l1_rules, answered, now)
                                : take_in(path, &path->l1.rules, answered, now);
    cw_load *complete = NULL;
    for (cw_l1_waiter *served = answered->waiters, *next; served; served = next) {
        cw_load *load = served->load;
        if (reply->kind == CW_PACKET_ATOMIC)
            deliver_old_values(served, reply);
        else
            cw_load_deliver(load, served->lanes, reply->data);
        load->ready_cycle = cw_max(load->ready_cycle, arrival + path->latencies[load->past_l1]);
        if (--load->parts_left == 0) {
            load->next_complete = complete;
            complete = load;
        }
        next = served->next;
        if (next)
            cw_pool_give(&path->waiters, served);
    }
    *sender = answered->warp;
    cw_l1_request_close(path, answered);
    return complete;
}

void cw_l1_path_prefetch_reply(const cw_event *maybe_reply)
{
    cw_prefetch(maybe_reply, 1);
    cw_prefetch((const void *)((uintptr_t)maybe_reply + offsetof(cw_l1_request, warp)), 1);
}

const cw_resident *cw_l1_path_prefetch_fill(const cw_l1_path *path, const cw_packet *reply)
{
    const cw_l1_request *answered = (const cw_l1_request *)reply;
    const cw_l1 *l1 = &path->l1;
    if (answered->waiters) {
        cw_prefetch_sectors(reply->data, reply->sectors);
        cw_prefetch(answered->first.load, sizeof(cw_load));
        cw_prefetch(answered->waiters, 1);
    }
    if (answered->flight.way != CW_NO_WAY && l1->rules.allocation != CW_L1_ON_FILL) {
        cw_tags_prefetch(&l1->tags, answered->flight.set);
        cw_prefetch(&l1->fills[cw_tags_slot(&l1->tags, answered->flight)], 1);
        cw_prefetch_sectors(cw_l1_data(l1, answered->flight), reply->sectors);
    }
    return answered->warp;
}

void cw_l1_path_prefetch_results(const cw_packet *reply)
{
    const cw_l1_request *answered = (const cw_l1_request *)reply;
    if (!answered->waiters)
        return;
    const cw_load *load = answered->first.load;
    const cw_operand result = load->inst->operands[0];
    cw_prefetch(cw_operand_at(&load->banks, result), (size_t)result.bytes * CW_LANES);
    cw_prefetch(answered->waiters->load, sizeof(cw_load));
}
