// A launch as SMs see it, and the messages that they trade with the dispatcher about it.
#ifndef CW_LAUNCH_H
#define CW_LAUNCH_H

#include "gpu_model/core/steps.h"
#include "gpu_model/exec/grid.h"
#include "gpu_model/isa/trace.h"
#include "gpu_model/mem/packet.h"

// For each worker thread, what each of a kernel's instructions has cost.
typedef struct cw_cost_sheets {
    cw_inst_costs *first;
    size_t length; // of each
} cw_cost_sheets;

// Fixed from before the first block is placed until the last has come back.
typedef struct cw_launch {
    cw_grid grid;
    const cw_step *steps;
    uint32_t blocks_per_sm;
    // For the caches, word w of the local memory of the GPU's warp slot s lies in line
    // local_line + s * local_slot_lines + w * local_word_lines, modulo 2^32.
    uint32_t local_line, local_slot_lines, local_word_lines;
    cw_policy_window window;
    cw_tally *tallies; // by worker
    cw_cost_sheets costs;
} cw_launch;

// A line holds one word of each lane.
static inline uint64_t cw_local_lines_a_warp(uint64_t thread_bytes)
{
    return cw_divide_up(thread_bytes, sizeof(uint32_t));
}

// The launches that one SM can work for at once.
static inline uint32_t cw_most_tenants(const cw_config *config)
{
    return config->sm_concurrent_kernels ? (uint32_t)config->sm_max_blocks : 1;
}

// CW_EVENT_BLOCK: goes to an SM, which sends it back when the block is done.
typedef struct cw_block_order {
    cw_event event;
    const cw_launch *launch;
    uint64_t index;
    cw_traced_block *traced;
    uint32_t last_code_line; // of the kernel, as far as it is known
    uint32_t sm, tenant;
    uint32_t l1_ways;
    bool alone; // the SM has nothing else, not even a store in flight
    // The rest is set on its way back.
    bool draining; // stores are in flight, so CW_EVENT_DRAINED will follow
    uint8_t slot;
    cw_time start_cycle;
} cw_block_order;

// CW_EVENT_DRAINED and CW_EVENT_FAULT: from an SM.
typedef struct cw_sm_news {
    cw_event event;
    uint32_t sm, tenant;
    cw_status status;
    const cw_error *message;
} cw_sm_news;

#endif
