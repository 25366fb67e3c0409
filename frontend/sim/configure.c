#include "frontend/sim/configure.h"

#include "frontend/base/output_file.h"
#include "frontend/config/gpgpusim/verdicts.h"
#include "frontend/report/monitor.h"
#include "frontend/sim/timed_kernels.h"

#include <string.h>

void cw_options_configure(cw_options *options, const cw_builder *builder)
{
    const cw_gpgpusim *gpgpusim = &builder->gpgpusim;
    options->config = builder->config;
    if (!options->traces_path && cw_gpgpusim_number(gpgpusim, GS_GPGPU_PTX_SIM_MODE))
        options->functional = true;
    if (options->functional)
        return;
    if (!options->max_cycles)
        options->max_cycles = cw_gpgpusim_number(gpgpusim, GS_GPGPU_MAX_CYCLE);
    cw_gpgpusim_warn(gpgpusim, &builder->io);
    if (options->traces_path && gpgpusim->whole && !options->config.trace_int_latency)
        builder->io.say("warning: traced instructions are timed as PTX is; give Accel-Sim's "
                        "trace.config with another --config");
}

bool cw_options_add_memory(cw_options *options, const char *endpoint, cw_error *error)
{
    for (unsigned known = 0; known < options->memory_count; known++)
        if (strcmp(options->memory_endpoints[known], endpoint) == 0)
            return cw_fail(error, "--memory %s is given twice", endpoint);
    if (options->memory_count == options->config.dram_channels)
        return cw_fail(error, "each --memory needs a channel, but dram.channels is only %u",
                       options->memory_count);
    if (options->memory_count == CW_MAX_MEMORIES)
        return cw_fail(error, "--memory may be given at most %d times", CW_MAX_MEMORIES);
    options->memory_endpoints[options->memory_count++] = endpoint;
    return true;
}

bool cw_options_add_gpu(cw_options *options, const char *endpoint, cw_error *error)
{
    if (options->gpu_count == CW_MAX_GPUS)
        return cw_fail(error, "--gpu: a host has at most %d GPUs", CW_MAX_GPUS);
    for (uint32_t i = 0; i < options->gpu_count; i++)
        if (strcmp(options->gpu_endpoints[i], endpoint) == 0)
            return cw_fail(error,
                           "--gpu %s is given twice; each GPU has a 'cowarp serve' of its own",
                           endpoint);
    options->gpu_endpoints[options->gpu_count++] = endpoint;
    return true;
}

bool cw_options_check_gpus(const cw_options *options, cw_error *error)
{
    const char *option = options->memory_count         ? "--memory"
                         : options->memory_record_path ? "--record"
                         : options->gpgpusim_log       ? "--gpgpusim-log"
                                                       : NULL;
    return options->gpu_count <= 1 || !option ||
           cw_fail(error,
                   "%s is for one GPU; in place of --gpus, give each a 'cowarp serve' and a --gpu",
                   option);
}

bool cw_options_check_outputs(const cw_options *options, cw_error *error)
{
    const char *stats = options->stats_path, *timeline = options->timeline_path;
    if (options->functional && (timeline || options->sample_cycles))
        return cw_fail(error, "--%s does nothing in a functional run, which has no time",
                       timeline ? "timeline" : "sample");
    if (options->sample_cycles && !stats && !timeline)
        return cw_fail(error, "--sample does nothing without --stats or --timeline");
    if (stats && timeline && cw_output_is_same(stats, timeline))
        return cw_fail(error, "--stats and --timeline need a file each");
    return cw_stats_check_path(options, error) &&
           (!timeline || cw_timeline_file_check(timeline, error));
}

bool cw_options_check_timed(const cw_options *options, cw_error *error)
{
    if (!options->timed_kernels)
        return !options->warms_caches ||
               cw_fail(error, "--warm-caches does nothing without --timed-kernels");
    if (options->functional)
        return cw_fail(error, "--timed-kernels does nothing in a functional run");
    if (options->warms_caches && options->config.l2_flush)
        return cw_fail(
            error, "--warm-caches does nothing with l2.flush, which empties L2 after each kernel");
    return cw_timed_kernels_check(options->timed_kernels, error);
}
