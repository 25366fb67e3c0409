#include "frontend/report/occupancy_report.h"

double cw_achieved_occupancy(const cw_config *config, const cw_counters *counters)
{
    const double room = (double)counters->occupancy_sm_cycles * (double)config->sm_max_warps;
    return room ? (double)counters->occupancy_warp_cycles / room : 0;
}

cw_occupancy_report cw_occupancy_of(const cw_config *config, const cw_kernel_report *kernel)
{
    const uint64_t threads = (uint64_t)kernel->block[0] * kernel->block[1] * kernel->block[2];
    const cw_block_needs needs = {cw_divide_up(cw_max(threads, 1), CW_LANES), kernel->registers,
                                  kernel->shared_bytes};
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
        .achieved = cw_achieved_occupancy(config, &kernel->counters),
    };
}
