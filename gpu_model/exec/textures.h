// What the texture instructions compute. A fetch has three steps: planning which texels it needs,
// reading them, which the caller may time, and filtering.
#ifndef CW_TEXTURES_EXEC_H
#define CW_TEXTURES_EXEC_H

#include "gpu_model/exec/texels.h"
#include "gpu_model/exec/warp.h"

#include <string.h>

// The corners of a cube, in each of two levels.
enum { CW_LANE_TAPS = 16, CW_WARP_TAPS = CW_LANES * CW_LANE_TAPS };

// One texel that a lane needs.
typedef struct cw_tap {
    cw_channels data; // as it lies in memory, or the border's channels
    uint64_t address; // physical
    float weight;
    uint16_t next; // for whoever reads them
    uint8_t bytes; // 0 for the border, which needs no reading
} cw_tap;

static inline void cw_tap_read(cw_tap *tap, const uint8_t *texel)
{
    if (tap->bytes == 4) // the usual size, which is then one move
        memcpy(tap->data.bytes, texel, 4);
    else
        memcpy(tap->data.bytes, texel, tap->bytes);
}

// As a bit of its line's.
static inline unsigned cw_tap_sector(const cw_tap *tap)
{
    return 1U << tap->address % CW_LINE_BYTES / CW_SECTOR_BYTES;
}

typedef struct cw_fetch_lane {
    cw_texel_format format;
    bool srgb;
    uint8_t tap_count;
} cw_fetch_lane;

typedef struct cw_fetch {
    uint32_t lanes, tap_count;
    uint32_t passes; // that the slowest lane makes through the filter
    cw_fetch_lane lane[CW_LANES];
    cw_tap taps[]; // lane after lane
} cw_fetch;

static inline size_t cw_fetch_bytes(size_t taps)
{
    return sizeof(cw_fetch) + taps * sizeof(cw_tap);
}

// Plans the warp's current instruction, in a fetch with room for CW_WARP_TAPS. Returns false, with
// the warp faulted, if it cannot be done.
bool cw_fetch_plan(cw_fetch *fetch, cw_warp *warp, uint32_t lanes, cw_counters *counters);

// Writes the results, once every tap has been read.
void cw_fetch_filter(const cw_fetch *fetch, const cw_inst *inst, const cw_banks *banks);

// Does the warp's current instruction, which is no fetch. The warp may fault.
void cw_texture_answer(cw_warp *warp, uint32_t lanes, cw_counters *counters);

// Does any texture instruction at once. Returns whether it has left a fetch in `fetch`, which has
// room for CW_WARP_TAPS.
bool cw_texture_do(cw_fetch *fetch, cw_warp *warp, uint32_t lanes, cw_counters *counters);

#endif
