#include "gpu_model/dispatch/warming.h"

#include "gpu_model/core/coalescer.h"
#include "gpu_model/mem/l2_parts.h"

// The twin's copy fares as in cw_l2_cross.
static void warm(const cw_dispatcher *dispatcher, uint32_t sm, cw_inst_kind kind, cw_piece piece)
{
    const cw_home home = cw_home_of(&dispatcher->copies.port.map, piece.line);
    cw_l2 *slice = &dispatcher->partitions[home.partition]->slices[home.slice];
    const cw_packet sent = {.sender = cw_first_sm(dispatcher->config) + sm};
    cw_l2_install(slice, home.slice_line, piece.sectors, false);
    const bool far = cw_l2_entrance(slice, &sent) != slice;
    if (kind == CW_INST_LOAD && far)
        cw_l2_install(slice->twin, home.slice_line | CW_L2_COPY, piece.sectors, false);
    else if (kind != CW_INST_LOAD && !(kind == CW_INST_STORE && far))
        cw_l2_drop_copy(slice, home.slice_line, piece.sectors);
}

void cw_warm_by_access(const cw_dispatcher *dispatcher, uint32_t sm, const cw_access *access)
{
    cw_coalescer coalescer;
    cw_access global = *access;
    global.lanes[CW_SPACE_GLOBAL] &= ~access->host_lanes;
    global.lanes[CW_SPACE_LOCAL] = 0;
    global.contiguous &= !access->host_lanes;
    cw_coalescer_start(&coalescer, &global, 0, 0);
    for (cw_piece piece; cw_coalescer_next(&coalescer, &global, &piece);)
        warm(dispatcher, sm, access->inst->kind, piece);
}

void cw_warm_by_fetch(const cw_dispatcher *dispatcher, uint32_t sm, const cw_fetch *fetch)
{
    for (const cw_tap *tap = fetch->taps; tap < fetch->taps + fetch->tap_count; tap++)
        if (tap->bytes)
            warm(dispatcher, sm, CW_INST_LOAD,
                 (cw_piece){.line = (uint32_t)(tap->address / CW_LINE_BYTES),
                            .sectors = (uint8_t)cw_tap_sector(tap)});
}
