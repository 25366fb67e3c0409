#include "gpu_model/exec/grid.h"

#include "gpu_model/exec/lanes.h"

#include <stdlib.h>
#include <string.h>

uint64_t cw_grid_special(const cw_grid *grid, cw_special special)
{
    switch (special) {
    case CW_SPECIAL_NTID_X:
    case CW_SPECIAL_NTID_Y:
    case CW_SPECIAL_NTID_Z: return grid->threads[special - CW_SPECIAL_NTID_X];
    case CW_SPECIAL_NCTAID_X:
    case CW_SPECIAL_NCTAID_Y:
    case CW_SPECIAL_NCTAID_Z: return grid->blocks[special - CW_SPECIAL_NCTAID_X];
    case CW_SPECIAL_NWARPID: return grid->sm_warps;
    case CW_SPECIAL_NSMID: return grid->sm_count;
    case CW_SPECIAL_GRIDID: return grid->number;
    case CW_SPECIAL_ENVREG1: return grid->workspace >> 32;
    case CW_SPECIAL_ENVREG2: return (uint32_t)grid->workspace;
    case CW_SPECIAL_TOTAL_SMEM_SIZE: return grid->space_bytes[CW_SPACE_SHARED];
    default: return grid->dynamic_shared_bytes;
    }
}

static uint64_t constant_value(const cw_grid *grid, const cw_constant *constant)
{
    if (constant->kind == CW_CONSTANT_IMMEDIATE)
        return constant->value;
    if (constant->kind == CW_CONSTANT_SPECIAL)
        return cw_grid_special(grid, (cw_special)constant->value);
    const uint8_t *space =
        constant->kind == CW_CONSTANT_PARAMETER ? grid->parameters : grid->constants;
    uint64_t bits = 0;
    memcpy(&bits, space + constant->value, cw_types[constant->type].bytes);
    return cw_extend(bits, constant->type);
}

bool cw_grid_fill_constant_bank(cw_grid *grid)
{
    const cw_kernel *kernel = grid->kernel;
    grid->constant_bank = aligned_alloc(64, cw_round_up(kernel->constant_bank_bytes + 1, 64));
    if (!grid->constant_bank)
        return false;
    const cw_banks banks = {{[CW_BANK_CONSTANTS] = grid->constant_bank}};
    for (uint32_t i = 0; i < kernel->constant_count; i++) {
        const cw_constant *constant = &kernel->constants[i];
        cw_operand operand = {
            .offset = constant->offset, .bank = CW_BANK_CONSTANTS, .bytes = constant->bytes};
        uint64_t value = constant_value(grid, constant);
        for (unsigned lane = 0; lane < CW_LANES; lane++)
            cw_lane_write(&banks, operand, lane, value);
    }
    return true;
}

const cw_range *cw_grid_range_after(const cw_grid *grid, uint64_t address)
{
    size_t low = 0, high = grid->range_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (grid->ranges[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < grid->range_count ? &grid->ranges[low] : NULL;
}

const cw_range *cw_grid_range_nearest(const cw_grid *grid, uint64_t address, uint64_t *distance)
{
    const cw_range *after = cw_grid_range_after(grid, cw_max(address, grid->base) - grid->base);
    const size_t before = after ? (size_t)(after - grid->ranges) : grid->range_count;
    const uint64_t past =
        before ? address - (grid->base + grid->ranges[before - 1].end - 1) : UINT64_MAX;
    const uint64_t short_of =
        after ? cw_max(grid->base + after->start, address) - address : UINT64_MAX;
    *distance = cw_min(past, short_of);
    return past < short_of ? &grid->ranges[before - 1] : after;
}

const cw_host_range *cw_grid_host_range_before(const cw_grid *grid, uint64_t address)
{
    size_t low = 0, high = grid->host_range_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (grid->host_ranges[middle].span.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &grid->host_ranges[low - 1] : NULL;
}
