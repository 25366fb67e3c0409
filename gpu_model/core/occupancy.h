// How many blocks of a kernel an SM holds at once, and what that leaves for L1.
#ifndef CW_OCCUPANCY_H
#define CW_OCCUPANCY_H

#include "gpu_model/config.h"

typedef struct cw_block_needs {
    uint64_t warps, registers_a_thread, shared_bytes;
} cw_block_needs;

// If none fits, `why` says which resource is short.
uint32_t cw_blocks_per_sm(const cw_config *config, cw_block_needs needs, cw_error *why);

// The most threads that a block can have with this many registers each.
uint32_t cw_most_block_threads(const cw_config *config, uint64_t registers_a_thread);

uint32_t cw_l1_ways(const cw_config *config, cw_block_needs needs, uint32_t blocks);

#endif
