#include "gpu_model/mem/l2_parts.h"

static void mark_copy(cw_l2 *home, uint32_t slice_line, unsigned sectors, bool valid)
{
    cw_l2 *twin = home->twin;
    const cw_line_shape shape = home->rules.shape;
    for (unsigned part; twin && sectors; sectors ^= part) {
        part = sectors & cw_whole_part(shape, sectors);
        const cw_place place = cw_find_part(shape, &twin->tags, slice_line | CW_L2_COPY, part);
        if (place.way == CW_NO_WAY)
            continue;
        cw_sectors *state = cw_tags_sectors(&twin->tags, place);
        const unsigned moved = cw_moving_with(shape, part);
        state->valid = (uint8_t)(valid ? state->valid | moved : state->valid & ~moved);
    }
}

void cw_l2_drop_copy(cw_l2 *home, uint32_t slice_line, unsigned sectors)
{
    mark_copy(home, slice_line, sectors, false);
}

// A far write has passed the copy on its way, and so leaves it right.
cw_time cw_l2_cross(cw_l2 *home, const cw_packet *packet, cw_time now)
{
    const bool far = cw_l2_is_far(home, packet);
    const bool changes = packet->kind == CW_PACKET_ATOMIC ||
                         (packet->kind == CW_PACKET_WRITE && !far) ||
                         (packet->kind == CW_PACKET_HINT && packet->hint.action == CW_LINE_DISCARD);
    if (changes || (packet->kind == CW_PACKET_READ && far))
        mark_copy(home, packet->home.slice_line, packet->sectors, !changes);
    if (!far)
        return 0;
    packet->tallies[home->owner->worker].counters.l2_far_accesses +=
        cw_count_sectors(packet->sectors);
    const bool brings_data = packet->kind == CW_PACKET_READ || packet->kind == CW_PACKET_ATOMIC;
    return home->far_cycles +
           (brings_data ? cw_l2_way_take(&home->far_way, packet->sectors, now) : 0);
}
