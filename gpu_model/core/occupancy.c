#include "gpu_model/core/occupancy.h"

#include "gpu_model/host_port.h"

#include <inttypes.h>

static uint64_t registers_a_warp(const cw_config *config, uint64_t registers_a_thread)
{
    return cw_round_up(cw_max(registers_a_thread, 1) * CW_LANES, config->sm_register_granule);
}

// Each sub-core has its own share of the registers.
static uint64_t warps_by_registers(const cw_config *config, uint64_t registers_a_thread)
{
    uint64_t a_warp = registers_a_warp(config, registers_a_thread);
    return config->sm_registers / config->sm_schedulers / a_warp * config->sm_schedulers;
}

static uint64_t shared_a_block(const cw_config *config, cw_block_needs needs)
{
    return cw_round_up(needs.shared_bytes + config->shared_reserved_bytes,
                       config->shared_granule_bytes);
}

cw_block_limits cw_block_limits_of(const cw_config *config, cw_block_needs needs)
{
    const uint64_t shared = shared_a_block(config, needs);
    return (cw_block_limits){
        .blocks = config->sm_max_blocks,
        .warps = config->sm_max_warps / needs.warps,
        .registers = warps_by_registers(config, needs.registers_a_thread) / needs.warps,
        .shared = shared ? config->shared_bytes / shared : UINT64_MAX,
    };
}

uint32_t cw_blocks_per_sm(const cw_config *config, cw_block_needs needs, cw_error *why)
{
    const cw_block_limits by = cw_block_limits_of(config, needs);
    if (!by.warps)
        cw_fail(why, "a block has %" PRIu64 " warps, and sm.max_warps is %" PRIu64, needs.warps,
                config->sm_max_warps);
    else if (!by.registers)
        cw_fail(why,
                "a block has %" PRIu64 " warps with %" PRIu64
                " registers a thread, and sm.registers is %" PRIu64,
                needs.warps, needs.registers_a_thread, config->sm_registers);
    else if (!by.shared)
        cw_fail(why,
                "a block needs %" PRIu64 " bytes of shared memory, and shared.size is %" PRIu64,
                shared_a_block(config, needs), config->shared_bytes);
    return (uint32_t)cw_min(cw_min(by.blocks, by.warps), cw_min(by.registers, by.shared));
}

uint32_t cw_most_block_threads(const cw_config *config, uint64_t registers_a_thread)
{
    uint64_t warps = cw_min(config->sm_max_warps, warps_by_registers(config, registers_a_thread));
    return (uint32_t)cw_min(warps * CW_LANES, CW_MAX_BLOCK_THREADS);
}

cw_footprint cw_block_footprint(const cw_config *config, cw_block_needs needs)
{
    return (cw_footprint){
        .blocks = 1,
        .warps = needs.warps,
        .registers = needs.warps * registers_a_warp(config, needs.registers_a_thread),
        .shared_bytes = shared_a_block(config, needs),
    };
}

uint64_t cw_carveout_bytes(const cw_config *config, uint64_t shared_bytes)
{
    uint64_t carveout = config->shared_bytes;
    for (uint64_t i = 0; i < config->shared_carveout_count; i++)
        if (config->shared_carveout_bytes[i] >= shared_bytes)
            carveout = cw_min(carveout, config->shared_carveout_bytes[i]);
    return carveout;
}

uint32_t cw_l1_ways(const cw_config *config, uint64_t carveout_bytes)
{
    return (uint32_t)((config->l1_bytes - carveout_bytes) / config->l1_sets /
                      config->l1_line_bytes);
}
