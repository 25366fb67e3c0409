#include "gpu_model/dispatch/cache_flushes.h"

#include "gpu_model/core/sm.h"

// An SM empties its L1 for each new kernel, unless the values in it are known to be new enough.
void cw_caches_at_start(cw_dispatcher *dispatcher, uint64_t launch_number)
{
    const cw_config *config = dispatcher->config;
    if (config->l1_flush || dispatcher->functional)
        return;
    cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    for (uint32_t sm = 0; sm < config->sm_count; sm++)
        cw_sm_refresh_l1(dispatcher->engine->processes[cw_first_sm(config) + sm],
                         dispatcher->heap.store.base, launch_number);
}

// With no packet anywhere, no slice has a fill pending or anything else to do.
void cw_caches_at_end(cw_dispatcher *dispatcher)
{
    const cw_config *config = dispatcher->config;
    if (!config->l2_flush || dispatcher->functional || dispatcher->kernels.timed_count ||
        dispatcher->copies.port.packets.used)
        return;
    for (uint32_t partition = 0; partition < config->dram_channels; partition++)
        for (uint32_t slice = 0; slice < config->l2_slices_per_channel; slice++)
            cw_l2_flush(&dispatcher->partitions[partition]->slices[slice]);
}
