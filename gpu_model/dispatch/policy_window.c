#include "gpu_model/dispatch/policy_window.h"

static uint8_t priority_of(uint64_t value, unsigned first_bit)
{
    switch ((uint8_t)(value >> first_bit)) {
    case CW_ACCESS_STREAMING: return CW_PRIORITY_FIRST;
    case CW_ACCESS_PERSISTING: return CW_PRIORITY_LAST;
    default: return CW_PRIORITY_NORMAL;
    }
}

cw_policy_window cw_policy_window_of(const cw_dispatcher *dispatcher, const cw_host_command *launch)
{
    const cw_mapping *mapping = cw_mappings_find(&dispatcher->mappings, launch->address, 1);
    const uint64_t start = mapping ? mapping->physical + (launch->address - mapping->address)
                                   : launch->address - dispatcher->heap.base;
    const uint64_t limit =
        mapping ? mapping->physical + mapping->bytes : dispatcher->config->dram_bytes;
    if (!launch->bytes || start >= limit)
        return (cw_policy_window){0};
    const uint64_t end = start + cw_min(launch->bytes, limit - start);
    return (cw_policy_window){
        .first_line = (uint32_t)(start / CW_LINE_BYTES),
        .lines = (uint32_t)(cw_divide_up(end, CW_LINE_BYTES) - start / CW_LINE_BYTES),
        .share = (uint32_t)launch->value,
        .hit = priority_of(launch->value, CW_WINDOW_HIT),
        .miss = priority_of(launch->value, CW_WINDOW_MISS),
    };
}

void cw_policy_set_aside(cw_dispatcher *dispatcher, uint64_t bytes)
{
    const cw_config *config = dispatcher->config;
    if (dispatcher->functional)
        return;
    cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    for (size_t i = 0; i < config->dram_channels; i++)
        for (size_t k = 0; k < config->l2_slices_per_channel; k++)
            cw_l2_set_aside(&dispatcher->partitions[i]->slices[k], cw_min(bytes, config->l2_bytes));
}
