#include "gpu_model/core/coalescer.h"

enum { WORD_BYTES = 4 };

void cw_coalescer_start(cw_coalescer *coalescer, const cw_access *access, uint32_t local_line,
                        uint32_t word_lines)
{
    uint32_t odd = cw_lanes_equal(&access->offsets, CW_SECTOR_BYTES, CW_SECTOR_BYTES);
    uint32_t upper = cw_lanes_equal(&access->offsets, 2 * CW_SECTOR_BYTES, 2 * CW_SECTOR_BYTES);
    *coalescer = (cw_coalescer){
        .global_left = access->lanes[CW_SPACE_GLOBAL],
        .local_left = access->lanes[CW_SPACE_LOCAL],
        .local_line = local_line,
        .word_lines = word_lines,
        .sector_lanes = {~upper & ~odd, ~upper & odd, upper & ~odd, upper & odd},
    };
}

static void take_global(cw_coalescer *coalescer, const cw_access *access, cw_piece *piece)
{
    piece->line = access->lines.lane[cw_first_lane(coalescer->global_left)];
    piece->lanes = coalescer->global_left & cw_lanes_equal(&access->lines, UINT32_MAX, piece->line);
    coalescer->global_left ^= piece->lanes;
    piece->sector_lanes = piece->lanes & coalescer->sector_lanes;
}

static void take_local(cw_coalescer *coalescer, const cw_access *access, cw_piece *piece)
{
    uint32_t word = access->offsets.lane[cw_first_lane(coalescer->local_left)] / WORD_BYTES;
    piece->line = coalescer->local_line + (word + coalescer->local_word) * coalescer->word_lines;
    piece->lanes = coalescer->local_left &
                   cw_lanes_equal(&access->offsets, 0U - WORD_BYTES, word * WORD_BYTES);
    coalescer->local_left ^= piece->lanes;
    if (!coalescer->local_left && ++coalescer->local_word * WORD_BYTES < access->bytes)
        coalescer->local_left = access->lanes[CW_SPACE_LOCAL];
    piece->sector_lanes = piece->lanes & (cw_quad){0xff, 0xff00, 0xff0000, 0xff000000};
}

bool cw_coalescer_next(cw_coalescer *coalescer, const cw_access *access, cw_piece *piece)
{
    piece->local = !coalescer->global_left;
    piece->with_next = false;
    if (coalescer->global_left)
        take_global(coalescer, access, piece);
    else if (coalescer->local_left)
        take_local(coalescer, access, piece);
    else
        return false;
    piece->sectors = (uint8_t)cw_bits_of(piece->sector_lanes != 0);
    return true;
}

// A bit for each word of its line that a piece touches.
static uint32_t banks_of(const cw_access *access, const cw_piece *piece)
{
    const uint32_t lane_words = (uint32_t)cw_divide_up(access->bytes, WORD_BYTES);
    if (access->contiguous && access->bytes >= WORD_BYTES) {
        const uint32_t first = access->offsets.lane[cw_first_lane(piece->lanes)] % CW_LINE_BYTES;
        return UINT32_MAX >> (32 - cw_count_bits(piece->lanes) * lane_words) << first / WORD_BYTES;
    }
    uint32_t banks = 0;
    CW_FOR_BITS (lane, piece->lanes)
        banks |= 1U << access->offsets.lane[lane] % CW_LINE_BYTES / WORD_BYTES;
    return banks * ((1U << lane_words) - 1);
}

void cw_coalescer_group(const cw_access *access, cw_piece *pieces, size_t count, uint64_t most)
{
    uint32_t taken = 0;
    for (size_t i = 0, members = 0; i < count && !pieces[i].local; i++) {
        const uint32_t banks = banks_of(access, &pieces[i]);
        const bool joins = i > 0 && members < most && !(taken & banks);
        if (joins)
            pieces[i - 1].with_next = true;
        taken = joins ? taken | banks : banks;
        members = joins ? members + 1 : 1;
    }
}
