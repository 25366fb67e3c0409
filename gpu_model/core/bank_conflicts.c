#include "gpu_model/core/bank_conflicts.h"

enum { WORD_SHIFT = 2, MOST_BANKS = 64 };

// An access of several words is aligned, so it fills a group of banks, and groups can be counted
// as banks are.
typedef struct geometry {
    const cw_words *offsets;
    unsigned shift;     // from an offset to the item that a lane reads
    uint32_t bank_mask; // from an item to its group of banks
    bool atomic;
} geometry;

static bool is_conflict_free(const geometry *banks, uint32_t lanes)
{
    // Whichever item is written last for a bank, every other lane there must agree with it.
    uint32_t owners[MOST_BANKS], differ = 0;
    CW_FOR_BITS (lane, lanes) {
        uint32_t item = banks->offsets->lane[lane] >> banks->shift;
        owners[item & banks->bank_mask] = item;
    }
    CW_FOR_BITS (lane, lanes) {
        uint32_t item = banks->offsets->lane[lane] >> banks->shift;
        differ |= owners[item & banks->bank_mask] ^ item;
    }
    return !differ;
}

// The distinct items that the busiest bank must deliver; for an atomic, its lanes.
static uint32_t busiest_bank(const geometry *banks, uint32_t lanes)
{
    const uint32_t item_bits = UINT32_MAX << banks->shift;
    uint8_t counts[MOST_BANKS] = {0};
    uint64_t most = 0;
    uint32_t highest = 0;
    CW_FOR_BITS (lane, lanes) {
        uint32_t item = banks->offsets->lane[lane] & item_bits;
        // Offsets mostly rise from lane to lane, and one that does is new.
        bool repeated =
            !banks->atomic && item <= highest &&
            cw_lanes_equal(banks->offsets, item_bits, item) & lanes & ((1U << lane) - 1);
        highest = (uint32_t)cw_max(highest, item);
        if (!repeated)
            most = cw_max(most, ++counts[item >> banks->shift & banks->bank_mask]);
    }
    return (uint32_t)most;
}

static void add_phase(cw_passes *passes, const geometry *banks, uint32_t lanes)
{
    if (!lanes)
        return;
    passes->needed++;
    if (banks->atomic || !is_conflict_free(banks, lanes))
        passes->conflicts += busiest_bank(banks, lanes) - 1;
}

cw_passes cw_count_passes(const cw_access *access, uint32_t lanes, uint32_t banks)
{
    const bool atomic = access->inst->kind == CW_INST_ATOMIC;
    // Each matrix of ldmatrix or stmatrix is a phase, and takes a pass of its own.
    const bool may_merge = !atomic && !access->inst->memory.matrix;
    const unsigned shift = (unsigned)cw_max((unsigned)__builtin_ctz(access->bytes), WORD_SHIFT);
    const unsigned words = 1U << (shift - WORD_SHIFT);
    // Lanes that all lie within one row of the banks cannot conflict.
    uint64_t reach = (uint64_t)access->spread + access->offsets.lane[0] % 4 + access->bytes;
    if (may_merge && reach <= (uint64_t)banks << WORD_SHIFT)
        return (cw_passes){.needed = (words + 1) / 2};
    const geometry layout = {&access->offsets, shift, (uint32_t)cw_max(banks / words, 1) - 1,
                             atomic};
    cw_passes passes = {0};
    if (words == 1) {
        add_phase(&passes, &layout, lanes);
        return passes;
    }
    // A wider access goes in phases of half a warp, a quarter, and so on. Two neighbouring phases
    // go as one if together they have no conflict, which makes a broadcast cheaper.
    const unsigned phase_lanes = CW_LANES / words;
    const uint32_t phase = (1U << phase_lanes) - 1;
    for (unsigned first = 0; first < CW_LANES; first += 2 * phase_lanes) {
        uint32_t one = lanes & phase << first, other = lanes & phase << (first + phase_lanes);
        if (one && other && may_merge && is_conflict_free(&layout, one | other)) {
            passes.needed++;
        } else {
            add_phase(&passes, &layout, one);
            add_phase(&passes, &layout, other);
        }
    }
    return passes;
}
