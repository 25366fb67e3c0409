// Turns the lanes' addresses into spaces and offsets, and checks them.
#include "gpu_model/exec/access.h"

#include "gpu_model/exec/block.h"
#include "gpu_model/exec/strays.h"

#include <string.h>

enum { LINE_SHIFT = 7 };

_Static_assert((uint32_t)CW_DEVICE_BASE == 0, "a global address and its physical one end alike");
_Static_assert(CW_GPU_ADDRESS_BITS >= 32 + LINE_SHIFT, "a line's number leaves the GPU's out");

// Splits each lane's address into its halves.
static void add_offset(const cw_inst *inst, const cw_banks *banks, cw_words *low, cw_words *high)
{
    const cw_operand base = cw_source(inst, 0);
    const cw_quad *quads = cw_operand_at(banks, base);
    const uint64_t offset = (uint64_t)inst->memory.offset;
    if (base.bytes == 4) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < CW_QUADS; i++) {
            low->quad[i] = quads[i] + (uint32_t)offset;
            high->quad[i] = (cw_quad){0};
        }
        return;
    }
    typedef uint64_t pair __attribute__((vector_size(16)));

#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++, quads += 2) {
        cw_quad one = (cw_quad)((pair)quads[0] + offset),
                other = (cw_quad)((pair)quads[1] + offset);
        low->quad[i] = __builtin_shufflevector(one, other, 0, 2, 4, 6);
        high->quad[i] = __builtin_shufflevector(one, other, 1, 3, 5, 7);
    }
}

// Most accesses are compact, and knowing that spares a look at each lane, here and later.
static void find_shape(cw_access *access, const cw_words *high)
{
    const uint32_t first = access->offsets.lane[0], upper = high->lane[0], bytes = access->bytes;
    cw_quad spread = {0}, gaps = {0}, uppers = {0}, expected = {0, bytes, 2 * bytes, 3 * bytes};
#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++, expected += 4 * bytes) {
        cw_quad distance = access->offsets.quad[i] - first;
        spread |= distance;
        gaps |= distance ^ expected;
        uppers |= high->quad[i] ^ upper;
    }
    uint32_t furthest = cw_quad_any(spread);
    if (cw_bits_of(uppers == 0) != 0xf || furthest > UINT32_MAX - first)
        return;
    access->spread = furthest;
    access->contiguous = cw_bits_of(gaps == 0) == 0xf;
}

// Those lanes that are aligned, have this upper half, and have a lower half from least to most.
static uint32_t lanes_within(const cw_access *access, const cw_words *high, uint32_t upper,
                             uint32_t least, uint32_t most)
{
    cw_quad found = {0}, bit = {1, 2, 4, 8};
#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++, bit <<= 4) {
        cw_quad low = access->offsets.quad[i];
        cw_quad wrong = (high->quad[i] ^ upper) | (low & (access->bytes - 1)) |
                        (cw_quad)(low - least > most - least);
        found |= (cw_quad)(wrong == 0) & bit;
    }
    return cw_quad_any(found);
}

static cw_space space_of(uint32_t upper)
{
    for (cw_space space = CW_SPACE_GLOBAL + 1; space < CW_SPACE_COUNT; space++)
        if (upper && cw_spaces[space].window == upper)
            return space;
    return CW_SPACE_GLOBAL;
}

// The addresses around `address` that are legal, as the instruction would write them.
static cw_range range_around(const cw_grid *grid, cw_space space, uint64_t address, bool generic)
{
    if (space != CW_SPACE_GLOBAL) {
        uint64_t start = generic ? (uint64_t)cw_spaces[space].window << 32 : 0;
        return (cw_range){start, start + grid->space_bytes[space]};
    }
    const cw_range *range = cw_grid_range_after(grid, address - grid->base);
    if (!range)
        return (cw_range){0};
    return (cw_range){range->start + grid->base, range->end + grid->base};
}

// Whether a lane that is out of bounds may go on, perhaps to another address.
static __attribute__((cold)) bool let_stray(cw_access *access, const cw_warp *warp, cw_words *high,
                                            cw_fault fault)
{
    uint64_t address;
    if (fault.space != CW_SPACE_GLOBAL || access->inst->kind != CW_INST_LOAD ||
        !cw_strays_admit(warp, &fault, &address))
        return false;
    access->offsets.lane[fault.lane] = (uint32_t)address;
    high->lane[fault.lane] = (uint32_t)(address >> 32);
    access->lanes[CW_SPACE_GLOBAL] |= 1U << fault.lane;
    return true;
}

// For a fault of bounds in global memory. If its address is the host's after all, gives the lanes
// that point into that mapping the addresses of its aperture, and returns them.
static __attribute__((noinline)) uint32_t locate_on_host(cw_access *access, const cw_grid *grid,
                                                         cw_words *high, uint32_t lanes,
                                                         cw_fault *fault)
{
    const uint64_t address = fault->address, floor = address >> 32 << 32;
    const cw_host_range *range = cw_grid_host_range_before(grid, address);
    if (!range || address >= range->span.end || range->span.end - address < access->bytes)
        return 0;
    const uint64_t shift = CW_DEVICE_BASE + range->physical - range->span.start;
    if (shift & (access->bytes - 1))
        fault->kind = CW_FAULT_ALIGNMENT;
    else if (range->read_only && access->inst->kind != CW_INST_LOAD)
        fault->kind = CW_FAULT_READ_ONLY;
    if (fault->kind != CW_FAULT_BOUNDS)
        return 0;
    lanes &= lanes_within(access, high, (uint32_t)(address >> 32),
                          (uint32_t)cw_max(range->span.start, floor),
                          (uint32_t)cw_min(range->span.end - access->bytes, floor | UINT32_MAX));
    CW_FOR_BITS (lane, lanes) {
        const uint64_t moved = (floor | access->offsets.lane[lane]) + shift;
        access->offsets.lane[lane] = (uint32_t)moved;
        high->lane[lane] = (uint32_t)(moved >> 32);
    }
    access->lanes[CW_SPACE_GLOBAL] |= lanes;
    access->host_lanes |= lanes;
    return lanes;
}

// Checks one lane, and with it every other that points into the same object. Returns those that
// are good, or none after a fault.
static uint32_t locate_like(cw_access *access, cw_warp *warp, cw_words *high, uint32_t lanes)
{
    const cw_inst *inst = access->inst;
    const unsigned lane = cw_first_lane(lanes);
    const uint32_t upper = high->lane[lane];
    const uint64_t floor = (uint64_t)upper << 32, address = floor | access->offsets.lane[lane];
    const bool generic = inst->memory.space == CW_SPACE_GENERIC;
    const cw_space space = generic ? space_of(upper) : inst->memory.space;
    const cw_range range = range_around(warp->block->grid, space, address, generic);

    cw_fault fault = {.space = space, .bytes = access->bytes, .lane = lane, .address = address};
    if (address & (access->bytes - 1)) {
        fault.kind = CW_FAULT_ALIGNMENT;
    } else if (address < range.start || address >= range.end ||
               range.end - address < access->bytes) {
        fault.kind = CW_FAULT_BOUNDS;
        if (space == CW_SPACE_GLOBAL &&
            (lanes = locate_on_host(access, warp->block->grid, high, lanes, &fault)))
            return lanes;
        if (fault.kind == CW_FAULT_BOUNDS && let_stray(access, warp, high, fault))
            return 1U << lane;
    } else if (inst->kind != CW_INST_LOAD && !cw_spaces[space].writable) {
        fault.kind = CW_FAULT_READ_ONLY;
    } else {
        if (access->spread & (access->bytes - 1) ||
            access->spread > range.end - address - access->bytes || access->spread == CW_SCATTERED)
            lanes &= lanes_within(access, high, upper, (uint32_t)cw_max(range.start, floor),
                                  (uint32_t)cw_min(range.end - access->bytes, floor | UINT32_MAX));
        access->lanes[space] |= lanes;
        return lanes;
    }
    if (space != CW_SPACE_GLOBAL)
        fault.address -= range.start;
    cw_fault_raise(warp, fault);
    return 0;
}

// The commonest access of all: a whole warp's, compact and legal, by 32-bit addresses in shared
// memory. Returns false for any other, which the general way then does from the start.
static bool locate_shared(cw_access *access, const cw_warp *warp)
{
    const cw_inst *inst = access->inst;
    const cw_operand base = cw_source(inst, 0);
    if (base.bytes != 4)
        return false;
    const cw_words *from = cw_operand_at(&warp->banks, base);
    const uint32_t offset = (uint32_t)inst->memory.offset, bytes = access->bytes;
    const uint32_t first = from->lane[0];
    cw_quad spread = {0}, gaps = {0}, expected = {0, bytes, 2 * bytes, 3 * bytes};
#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++, expected += 4 * bytes) {
        const cw_quad distance = from->quad[i] - first;
        access->offsets.quad[i] = from->quad[i] + offset;
        spread |= distance;
        gaps |= distance ^ expected;
    }
    const uint32_t start = first + offset;
    access->spread = cw_quad_any(spread);
    access->contiguous = cw_bits_of(gaps == 0) == 0xf;
    if ((start | access->spread) & (bytes - 1) ||
        (uint64_t)start + access->spread + bytes > warp->block->grid->space_bytes[CW_SPACE_SHARED])
        return false;
    access->lanes[CW_SPACE_SHARED] = CW_ALL_LANES;
    return true;
}

static __attribute__((noinline)) bool locate_any(cw_access *access, cw_warp *warp, uint32_t lanes)
{
    cw_words high;
    add_offset(access->inst, &warp->banks, &access->offsets, &high);
    access->spread = CW_SCATTERED;
    access->contiguous = false;
    if (lanes == CW_ALL_LANES)
        find_shape(access, &high);
    for (;;) {
        uint32_t located = locate_like(access, warp, &high, lanes);
        if (!located)
            return false;
        if (!(lanes ^= located))
            break;
        access->spread = CW_SCATTERED;
        access->contiguous = false;
    }
    if (!access->lanes[CW_SPACE_GLOBAL])
        return true;
#pragma GCC unroll 8
    for (unsigned i = 0; i < CW_QUADS; i++)
        access->lines.quad[i] = (high.quad[i] - (uint32_t)(CW_DEVICE_BASE >> 32))
                                    << (32 - LINE_SHIFT) |
                                access->offsets.quad[i] >> LINE_SHIFT;
    return true;
}

bool cw_access_locate_as(cw_access *access, cw_warp *warp, const cw_inst *inst, uint32_t lanes)
{
    access->inst = inst;
    access->bytes = cw_access_elements(inst) * cw_types[inst->memory.type].bytes;
    if (inst->memory.matrix) {
        if (lanes != CW_ALL_LANES) {
            cw_fault_raise(warp,
                           (cw_fault){.kind = CW_FAULT_PART_OF_WARP, .lane = cw_first_lane(lanes)});
            return false;
        }
        lanes >>= CW_LANES - CW_MATRIX_ROWS * cw_access_elements(inst);
        access->bytes = CW_MATRIX_ROW_BYTES;
    }
    memset(access->lanes, 0, sizeof access->lanes);
    access->host_lanes = 0;
    return (lanes == CW_ALL_LANES && inst->memory.space == CW_SPACE_SHARED &&
            locate_shared(access, warp)) ||
           locate_any(access, warp, lanes);
}

// Returns false unless a kernel may use the byte at that global address.
static bool find_physical(const cw_grid *grid, uint64_t address, uint64_t *physical)
{
    const cw_range range = range_around(grid, CW_SPACE_GLOBAL, address, false);
    *physical = address - grid->base;
    if (address >= range.start && address < range.end)
        return true;
    const cw_host_range *mapped = cw_grid_host_range_before(grid, address);
    if (mapped)
        *physical = mapped->physical + (address - mapped->span.start);
    return mapped && address < mapped->span.end;
}

void cw_access_locate_lines(cw_access *access, const cw_warp *warp, uint32_t lanes)
{
    *access = (cw_access){.inst = warp->insts + warp->pc, .bytes = 1, .spread = CW_SCATTERED};
    cw_words low, high;
    add_offset(access->inst, &warp->banks, &low, &high);
    CW_FOR_BITS (lane, lanes) {
        uint64_t physical;
        if (!find_physical(warp->block->grid, (uint64_t)high.lane[lane] << 32 | low.lane[lane],
                           &physical))
            continue;
        access->lines.lane[lane] = (uint32_t)(physical >> LINE_SHIFT);
        access->lanes[CW_SPACE_GLOBAL] |= 1U << lane;
    }
}
