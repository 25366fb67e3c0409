// Moves data between registers and memory.
#include "gpu_model/exec/access.h"

#include "gpu_model/exec/block.h"

#include <string.h>

enum { LINES_IN_4_GIB = 1U << 25 };

CW_FOLDED void gather_all(uint8_t *to, cw_window from, uint32_t mask, size_t bytes)
{
#pragma GCC unroll 32
    for (size_t lane = 0; lane < CW_LANES; lane++)
        memcpy(to + lane * bytes, from.base + (from.offsets->lane[lane] & mask), bytes);
}

// `bytes` is a constant in each caller, so that each copy becomes one move.
CW_FOLDED void gather(uint8_t *to, cw_window from, uint32_t lanes, size_t bytes)
{
    if (lanes == CW_ALL_LANES) {
        if (from.mask == UINT32_MAX) // as a constant, it costs nothing
            gather_all(to, from, UINT32_MAX, bytes);
        else
            gather_all(to, from, from.mask, bytes);
        return;
    }
    CW_FOR_BITS (lane, lanes)
        memcpy(to + lane * bytes, from.base + (from.offsets->lane[lane] & from.mask), bytes);
}

CW_FOLDED void scatter(cw_window to, const uint8_t *from, size_t stride, uint32_t lanes,
                       size_t bytes)
{
    CW_FOR_BITS (lane, lanes)
        memcpy(to.base + (to.offsets->lane[lane] & to.mask), from + lane * stride, bytes);
}

// Whether these lanes' bytes lie in memory just as they do in the one register.
static bool is_one_run(cw_window window, unsigned elements, cw_operand operand, unsigned bytes)
{
    return window.contiguous && elements == 1 && operand.bytes == bytes;
}

static uint8_t *first_byte(cw_window window, uint32_t lanes)
{
    return window.base + (window.offsets->lane[cw_first_lane(lanes)] & window.mask);
}

static uint8_t *first_value(const cw_banks *banks, cw_operand operand, uint32_t lanes)
{
    return (uint8_t *)cw_operand_at(banks, operand) + cw_first_lane(lanes) * operand.bytes;
}

CW_FOLDED void load_extending(const cw_banks *banks, cw_operand result, cw_type type,
                              uint32_t lanes, cw_window from)
{
    CW_FOR_BITS (lane, lanes) {
        const uint8_t *at = from.base + (from.offsets->lane[lane] & from.mask);
        uint64_t bits = 0;
        switch (cw_types[type].bytes) {
        case 1: memcpy(&bits, at, 1); break;
        case 2: memcpy(&bits, at, 2); break;
        default: memcpy(&bits, at, 4); break;
        }
        cw_lane_write(banks, result, lane, cw_extend(bits, type));
    }
}

void cw_access_load(const cw_inst *inst, const cw_banks *banks, uint32_t lanes,
                    const cw_window *window)
{
    cw_window from = {window->base, window->offsets, window->mask, window->contiguous};
    const unsigned bytes = cw_types[inst->memory.type].bytes;
    if (is_one_run(from, inst->result_count, inst->operands[0], bytes)) {
        memcpy(first_value(banks, inst->operands[0], lanes), first_byte(from, lanes),
               cw_count_bits(lanes) * bytes);
        return;
    }
    for (unsigned i = 0; i < inst->result_count; i++, from.base += bytes) {
        const cw_operand result = inst->operands[i];
        if (bytes != result.bytes)
            load_extending(banks, result, inst->memory.type, lanes, from);
        else if (bytes == 4)
            gather(cw_operand_at(banks, result), from, lanes, 4);
        else
            gather(cw_operand_at(banks, result), from, lanes, 8);
    }
}

void cw_access_store(const cw_inst *inst, const cw_banks *banks, uint32_t lanes,
                     const cw_window *window)
{
    cw_window to = {window->base, window->offsets, window->mask, window->contiguous};
    const unsigned bytes = cw_types[inst->memory.type].bytes;
    if (is_one_run(to, inst->source_count - 1U, cw_source(inst, 1), bytes)) {
        memcpy(first_byte(to, lanes), first_value(banks, cw_source(inst, 1), lanes),
               cw_count_bits(lanes) * bytes);
        return;
    }
    for (unsigned i = 1; i < inst->source_count; i++, to.base += bytes) {
        const cw_operand value = cw_source(inst, i);
        const uint8_t *from = cw_operand_at(banks, value);
        switch (bytes) {
        case 1: scatter(to, from, value.bytes, lanes, 1); break;
        case 2: scatter(to, from, value.bytes, lanes, 2); break;
        case 4: scatter(to, from, value.bytes, lanes, 4); break;
        default: scatter(to, from, value.bytes, lanes, 8); break;
        }
    }
}

static void copy_element(void *to, const void *from, unsigned bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, bytes);
}

void cw_atomic_pack(const cw_inst *inst, const cw_banks *banks, uint64_t lane, uint8_t *value)
{
    const unsigned bytes = cw_types[inst->memory.type].bytes;
    for (unsigned i = 1; i < inst->source_count; i++, value += bytes) {
        uint64_t bits = cw_lane_read(banks, cw_source(inst, i), lane);
        copy_element(value, &bits, bytes);
    }
}

void cw_atomic_unpack(const cw_inst *inst, const cw_banks *banks, uint64_t lane,
                      const uint8_t *value)
{
    const unsigned bytes = cw_types[inst->memory.type].bytes;
    for (unsigned i = 0; i < inst->result_count; i++, value += bytes) {
        uint64_t bits = 0;
        copy_element(&bits, value, bytes);
        cw_lane_write(banks, inst->operands[i], lane, bits);
    }
}

// For a load of the same bytes by every lane. Returns false, with more to do, if they need
// widening.
static bool broadcast(const cw_inst *inst, const cw_banks *banks, const uint8_t *from)
{
    const unsigned bytes = cw_types[inst->memory.type].bytes;
    for (unsigned i = 0; i < inst->result_count; i++, from += bytes) {
        if (inst->operands[i].bytes != bytes)
            return false;
        uint32_t low, high;
        memcpy(&low, from, 4);
        memcpy(&high, from + bytes - 4, 4);
        cw_quad *to = cw_operand_at(banks, inst->operands[i]);
        for (const cw_quad *end = to + CW_QUADS * bytes / 4; to < end; to += CW_QUADS) {
#pragma GCC unroll 8
            for (unsigned quad = 0; quad < CW_QUADS; quad++)
                to[quad] = (cw_quad){low, high, low, high};
        }
    }
    return true;
}

// The usual atomic, whose one operand and any result are words in registers of that size.
CW_FOLDED bool update_words(const cw_inst *inst, const cw_banks *banks, uint32_t lanes,
                            cw_window window, cw_atomic *atomic)
{
    if (inst->source_count != 2 || cw_types[inst->memory.type].bytes != 4 ||
        cw_source(inst, 1).bytes != 4 || (inst->result_count && inst->operands[0].bytes != 4))
        return false;
    cw_words unwanted;
    const uint32_t *operands = cw_operand_at(banks, cw_source(inst, 1));
    uint32_t *olds = inst->result_count ? cw_operand_at(banks, inst->operands[0]) : unwanted.lane;
    CW_FOR_BITS (lane, lanes) {
        olds[lane] = operands[lane];
        atomic(window.base + window.offsets->lane[lane], (uint8_t *)&olds[lane]);
    }
    return true;
}

CW_FOLDED void do_window(const cw_inst *inst, const cw_banks *banks, uint32_t lanes,
                         cw_window window, cw_atomic *atomic)
{
    if (inst->kind == CW_INST_LOAD) {
        cw_access_load(inst, banks, lanes, &window);
    } else if (inst->kind == CW_INST_STORE) {
        cw_access_store(inst, banks, lanes, &window);
    } else if (!update_words(inst, banks, lanes, window, atomic)) {
        CW_FOR_BITS (lane, lanes) {
            uint8_t value[2 * CW_MAX_ATOMIC_BYTES];
            cw_atomic_pack(inst, banks, lane, value);
            atomic(window.base + window.offsets->lane[lane], value);
            cw_atomic_unpack(inst, banks, lane, value);
        }
    }
}

// Blocks that are 16 threads wide mostly read one place, or one row, with each half of a warp.
// Returns false, with more to do, for a load of another shape.
static bool load_halves(const cw_inst *inst, const cw_banks *banks, const uint8_t *base,
                        const cw_words *offsets)
{
    enum { HALF = CW_QUADS / 2 };
    cw_quad spread = {0}, gaps = {0};
#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++) {
        const cw_quad distance = offsets->quad[i] - offsets->lane[i / HALF * HALF * 4];
        spread |= distance;
        gaps |= distance ^ ((cw_quad){0, 4, 8, 12} + i % HALF * 16);
    }
    const bool rows = cw_bits_of(gaps == 0) == 0xf;
    if (!rows && cw_bits_of(spread == 0) != 0xf)
        return false;
    for (unsigned i = 0; i < inst->result_count; i++, base += 4) {
        if (inst->operands[i].bytes != 4)
            return false;
        cw_quad *to = cw_operand_at(banks, inst->operands[i]);
#pragma GCC unroll 2
        for (unsigned half = 0; half < 2; half++, to += HALF) {
            const uint8_t *from = base + offsets->lane[half * HALF * 4];
            uint32_t word;
            memcpy(&word, from, 4);
            if (rows)
                memcpy(to, from, HALF * sizeof *to);
            else
                to[0] = to[1] = to[2] = to[3] = (cw_quad){word, word, word, word};
        }
    }
    return true;
}

static void do_lanes(const cw_access *access, const cw_warp *warp, uint32_t lanes, uint8_t *base,
                     cw_atomic *atomic)
{
    const cw_inst *inst = access->inst;
    if (lanes == CW_ALL_LANES && inst->kind == CW_INST_LOAD && !access->contiguous &&
        (access->spread == 0 ? broadcast(inst, &warp->banks, base + access->offsets.lane[0])
                             : cw_types[inst->memory.type].bytes == 4 &&
                                   load_halves(inst, &warp->banks, base, &access->offsets)))
        return;
    do_window(inst, &warp->banks, lanes,
              (cw_window){base, &access->offsets, UINT32_MAX, access->contiguous}, atomic);
}

// The lanes' local memories lie one after another, so one window covers them all.
static void do_local(const cw_access *access, const cw_warp *warp)
{
    const uint32_t each = (uint32_t)warp->block->grid->space_bytes[CW_SPACE_LOCAL];
    cw_words offsets;
    cw_quad starts = {0, each, 2 * each, 3 * each};
#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++, starts += 4 * each)
        offsets.quad[i] = access->offsets.quad[i] + starts;
    do_window(access->inst, &warp->banks, access->lanes[CW_SPACE_LOCAL],
              (cw_window){warp->local, &offsets, UINT32_MAX, false},
              access->inst->memory.private_atomic);
}

void cw_access_do_private(const cw_access *access, const cw_warp *warp)
{
    uint8_t *const *bases = warp->block->spaces;
    cw_atomic *atomic = access->inst->memory.private_atomic;
    if (access->inst->memory.matrix) {
        cw_access_do_matrices(access, warp);
        return;
    }
    if (access->lanes[CW_SPACE_SHARED] == CW_ALL_LANES) {
        do_lanes(access, warp, CW_ALL_LANES, bases[CW_SPACE_SHARED], atomic);
        return;
    }
    for (cw_space space = CW_SPACE_GLOBAL + 1; space < CW_SPACE_COUNT; space++)
        if (access->lanes[space] && space != CW_SPACE_LOCAL)
            do_lanes(access, warp, access->lanes[space], bases[space], atomic);
    if (access->lanes[CW_SPACE_LOCAL])
        do_local(access, warp);
}

void cw_access_do_global(const cw_access *access, const cw_warp *warp)
{
    const uint32_t span_bits = 0U - LINES_IN_4_GIB;
    for (uint32_t left = access->lanes[CW_SPACE_GLOBAL]; left;) {
        uint32_t first_line = access->lines.lane[cw_first_lane(left)] & span_bits;
        uint32_t lanes = access->spread == CW_SCATTERED
                             ? left & cw_lanes_equal(&access->lines, span_bits, first_line)
                             : left;
        do_lanes(access, warp, lanes,
                 warp->block->grid->memory + (size_t)first_line * CW_LINE_BYTES,
                 access->inst->memory.global_atomic);
        left ^= lanes;
    }
}
