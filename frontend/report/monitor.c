#include "frontend/report/monitor.h"

#include "frontend/report/fields.h"
#include "frontend/report/profile.h"
#include "frontend/report/spool.h"

#include <stdlib.h>

typedef struct post {
    cw_monitor *monitor;
    size_t gpu;
    cw_counters sampled; // the totals as of the last sample
    cw_spool samples;
} post;

struct cw_monitor {
    const cw_options *options;
    cw_profile profile;
    cw_timeline_file *timeline;
    size_t gpu_count;
    post posts[];
};

cw_monitor *cw_monitor_create(const cw_options *options, cw_error *error)
{
    if (!cw_stats_check_path(options, error))
        return NULL;
    const size_t gpu_count = cw_max(options->gpu_count, 1);
    cw_monitor *monitor = calloc(1, sizeof *monitor + gpu_count * sizeof(post));
    if (!monitor) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    monitor->options = options;
    monitor->gpu_count = gpu_count;
    if (!options->timeline_path ||
        (monitor->timeline =
             cw_timeline_file_create(options->timeline_path, &options->config, gpu_count, error)))
        return monitor;
    free(monitor);
    return NULL;
}

void cw_monitor_destroy(cw_monitor *monitor)
{
    if (!monitor)
        return;
    for (size_t gpu = 0; gpu < monitor->gpu_count; gpu++)
        cw_spool_release(&monitor->posts[gpu].samples);
    cw_timeline_file_destroy(monitor->timeline);
    cw_profile_release(&monitor->profile);
    free(monitor);
}

static void on_command(void *context, const cw_host_command *command, cw_time cycle)
{
    const post *at = context;
    cw_timeline_add_command(at->monitor->timeline, at->gpu, command, cycle);
}

static void on_work(void *context, const cw_host_command *command, cw_time start_cycle,
                    cw_time end_cycle)
{
    const post *at = context;
    cw_timeline_add_work(at->monitor->timeline, at->gpu, command, start_cycle, end_cycle);
}

static void on_block(void *context, const cw_block_stay *stay)
{
    const post *at = context;
    cw_timeline_add_block(at->monitor->timeline, at->gpu, stay);
}

static void on_inst(void *context, const cw_kernel *kernel, uint32_t index,
                    const cw_inst_costs *costs)
{
    const post *at = context;
    cw_profile_add(&at->monitor->profile, kernel, index, costs);
}

// A stall is charged when it ends, so what is left for stalls.no_warp means nothing in a period.
static json_t *sample_object(const cw_sample *sample)
{
    json_t *object = json_object();
#define X(name, value, meaning) cw_json_put(&object, name, cw_json_number(value));
    CW_SAMPLE_FIELDS(X)
#undef X
    cw_json_put_counters(&object, &sample->totals);
    json_object_del(json_object_get(object, "stalls"), "no_warp");
    return object;
}

static void on_sample(void *context, const cw_sample *so_far)
{
    post *at = context;
    const cw_monitor *monitor = at->monitor;
    cw_sample sample = *so_far;
#define X(field, ...) sample.totals.field -= at->sampled.field;
    CW_COUNTERS(X)
#undef X
    at->sampled = so_far->totals;
    if (monitor->options->stats_path)
        cw_spool_add(&at->samples, sample_object(&sample));
    if (monitor->timeline)
        cw_timeline_add_sample(monitor->timeline, at->gpu, &sample,
                               monitor->options->sample_cycles);
}

cw_observer cw_monitor_observer(cw_monitor *monitor, uint32_t gpu)
{
    const cw_options *options = monitor->options;
    post *at = &monitor->posts[gpu];
    at->monitor = monitor;
    at->gpu = gpu;
    return (cw_observer){
        .context = at,
        .command = monitor->timeline ? on_command : NULL,
        .work = monitor->timeline ? on_work : NULL,
        .block = monitor->timeline ? on_block : NULL,
        .inst = options->stats_path ? on_inst : NULL,
        .sample = options->sample_cycles ? on_sample : NULL,
        .sample_cycles = options->sample_cycles,
    };
}

cw_timeline_file *cw_monitor_timeline(const cw_monitor *monitor)
{
    return monitor ? monitor->timeline : NULL;
}

static bool check_samples(const cw_monitor *monitor, cw_error *error)
{
    cw_error cause;
    for (size_t gpu = 0; gpu < monitor->gpu_count; gpu++)
        if (!cw_spool_check(&monitor->posts[gpu].samples, &cause))
            return cw_fail(error, "the samples are lost: %s", cause.text);
    return true;
}

static bool emit_observations(FILE *to, void *context)
{
    cw_monitor *monitor = context;
    bool written = fputs(",\n\"profile\": ", to) >= 0 && cw_profile_emit(&monitor->profile, to);
    if (!written || !monitor->options->sample_cycles || !check_samples(monitor, &(cw_error){0}))
        return written;
    written =
        cw_json_emit(to, ",\n\"sample_cycles\": ", cw_json_number(monitor->options->sample_cycles),
                     0) &&
        fputs(",\n\"samples\": [", to) >= 0;
    bool is_first = true;
    for (size_t gpu = 0; written && gpu < monitor->gpu_count; gpu++)
        written = cw_spool_emit(&monitor->posts[gpu].samples, to, &is_first);
    return written && fputs("\n]", to) >= 0;
}

bool cw_monitor_finish(cw_monitor *monitor, cw_all_gpus gpus, cw_run_facts facts, cw_error *error)
{
    for (size_t gpu = 0; gpu < gpus.count; gpu++)
        cw_gpu_conclude_observation(gpus.each[gpu]);
    facts.emit_more = emit_observations;
    facts.emit_context = monitor;
    const bool whole = cw_stats_write(monitor->options, gpus.each, gpus.count, &facts, error) &&
                       check_samples(monitor, error);
    return (!monitor->timeline ||
            cw_timeline_file_write(monitor->timeline, gpus, whole ? error : &(cw_error){0})) &&
           whole;
}
