#include "frontend/report/occupancy_report.h"

#include <string.h>

uint64_t cw_block_warps(const cw_kernel_report *kernel)
{
    const uint64_t threads = (uint64_t)kernel->block[0] * kernel->block[1] * kernel->block[2];
    return cw_divide_up(cw_max(threads, 1), CW_LANES);
}

const char *cw_limiter_meaning(const char *limiter)
{
    static const char *const meanings[][2] = {{"grid", "the size of the grid"},
                                              {"warps", "warp slots"},
                                              {"shared", "shared memory"},
                                              {"blocks", "block slots"}};
    for (size_t i = 0; i < CW_COUNT_OF(meanings); i++)
        if (strcmp(limiter, meanings[i][0]) == 0)
            return meanings[i][1];
    return limiter;
}

cw_occupancy_report cw_occupancy_of(const cw_config *config, const cw_kernel_report *kernel)
{
    const cw_block_needs needs = {cw_block_warps(kernel), kernel->registers, kernel->shared_bytes};
    const double room = (double)kernel->counters.occupancy_sm_cycles * (double)config->sm_max_warps;
    const cw_block_limits by = cw_block_limits_of(config, needs);
    const uint64_t fit = kernel->blocks_per_sm;
    const uint64_t blocks = (uint64_t)kernel->grid[0] * kernel->grid[1] * kernel->grid[2];
    return (cw_occupancy_report){
        .limits = by,
        .limiter = blocks < fit * config->sm_count ? "grid"
                   : fit == by.warps               ? "warps"
                   : fit == by.registers           ? "registers"
                   : fit == by.shared              ? "shared"
                                                   : "blocks",
        .theoretical = (double)(fit * needs.warps) / (double)config->sm_max_warps,
        .achieved = room ? (double)kernel->counters.occupancy_warp_cycles / room : 0,
    };
}
