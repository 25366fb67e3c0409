// Makes a fetch's results from its texels.
#include "gpu_model/exec/block.h"
#include "gpu_model/exec/lanes.h"
#include "gpu_model/exec/ops/formats.h"
#include "gpu_model/exec/textures.h"

static inline cw_channels channels_of(const cw_fetch *fetch, uint64_t lane, const cw_tap *tap)
{
    if (!tap->bytes)
        return tap->data;
    const cw_texel_format format = fetch->lane[lane].format;
    if (format.channel_bytes < 4)
        return cw_texel_decode(format, fetch->lane[lane].srgb, tap->data.bytes);
    cw_channels words = tap->data; // which need no decoding, and are 0 beyond the texel
    if (format.channels < CW_CHANNELS)
        words.bits[CW_ALPHA] = cw_opaque(format);
    return words;
}

// A lone texel keeps its bits.
static cw_channels blend(const cw_fetch *fetch, uint64_t lane, const cw_tap *taps)
{
    const unsigned count = fetch->lane[lane].tap_count;
    if (count == 1)
        return channels_of(fetch, lane, taps);
    double sums[CW_CHANNELS] = {0};
    for (const cw_tap *tap = taps; tap < taps + count; tap++) {
        const cw_channels texel = channels_of(fetch, lane, tap);
        for (unsigned i = 0; i < CW_CHANNELS; i++)
            sums[i] += (double)tap->weight * texel.real[i];
    }
    return (cw_channels){.real = {(float)sums[0], (float)sums[1], (float)sums[2], (float)sums[3]}};
}

static cw_channels gather(const cw_fetch *fetch, uint64_t lane, const cw_tap *taps,
                          unsigned channel)
{
    cw_channels out;
    for (unsigned i = 0; i < CW_CHANNELS; i++)
        out.bits[i] = channels_of(fetch, lane, &taps[i]).bits[channel];
    return out;
}

void cw_fetch_filter(const cw_fetch *fetch, const cw_inst *inst, const cw_banks *banks)
{
    const cw_texture_use use = inst->texture;
    const cw_tap *taps = fetch->taps;
    CW_FOR_BITS (lane, fetch->lanes) {
        const cw_channels out = use.op == CW_TEXTURE_GATHER ? gather(fetch, lane, taps, use.choice)
                                                            : blend(fetch, lane, taps);
        const cw_operand *result = inst->operands;
        CW_FOR_BITS (channel, use.channels)
            cw_lane_write(banks, *result++, lane,
                          use.flags & CW_TEXTURE_HALF
                              ? cw_float_encode(CW_F16, CW_ROUND_NEAREST, out.real[channel])
                              : out.bits[channel]);
        taps += fetch->lane[lane].tap_count;
    }
}

bool cw_texture_do(cw_fetch *fetch, cw_warp *warp, uint32_t lanes, cw_counters *counters)
{
    const cw_inst *inst = warp->insts + warp->pc;
    if (!cw_texture_fetches(inst->texture)) {
        cw_texture_answer(warp, lanes, counters);
        return false;
    }
    if (!cw_fetch_plan(fetch, warp, lanes, counters))
        return false;
    for (cw_tap *tap = fetch->taps; tap < fetch->taps + fetch->tap_count; tap++)
        cw_tap_read(tap, warp->block->grid->memory + tap->address);
    cw_fetch_filter(fetch, inst, &warp->banks);
    return true;
}
