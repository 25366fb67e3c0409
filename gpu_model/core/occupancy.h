// How many blocks of a kernel an SM holds at once, and what that leaves for L1.
#ifndef CW_OCCUPANCY_H
#define CW_OCCUPANCY_H

#include "gpu_model/config.h"

typedef struct cw_block_needs {
    uint64_t warps, registers_a_thread, shared_bytes;
} cw_block_needs;

// The blocks that each of an SM's resources has room for; UINT64_MAX for one that they do not use.
typedef struct cw_block_limits {
    uint64_t blocks, warps, registers, shared;
} cw_block_limits;

cw_block_limits cw_block_limits_of(const cw_config *config, cw_block_needs needs);

// If none fits, `why` says which resource is short.
uint32_t cw_blocks_per_sm(const cw_config *config, cw_block_needs needs, cw_error *why);

// The most threads that a block can have with this many registers each.
uint32_t cw_most_block_threads(const cw_config *config, uint64_t registers_a_thread);

// What blocks take of an SM, as it is allocated.
typedef struct cw_footprint {
    uint64_t blocks, warps, registers, shared_bytes;
} cw_footprint;

cw_footprint cw_block_footprint(const cw_config *config, cw_block_needs needs);

static inline void cw_footprint_add(cw_footprint *sum, cw_footprint part, int64_t times)
{
    sum->blocks += part.blocks * (uint64_t)times;
    sum->warps += part.warps * (uint64_t)times;
    sum->registers += part.registers * (uint64_t)times;
    sum->shared_bytes += part.shared_bytes * (uint64_t)times;
}

// The part of l1.size that is set aside to hold this much shared memory.
uint64_t cw_carveout_bytes(const cw_config *config, uint64_t shared_bytes);

uint32_t cw_l1_ways(const cw_config *config, uint64_t carveout_bytes);

#endif
