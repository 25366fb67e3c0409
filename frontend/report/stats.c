// The statistics file. Kernels are encoded one at a time, so memory does not grow with them.
#include "frontend/config/keys.h"
#include "frontend/report/all_gpus.h"
#include "frontend/report/cpu_report.h"
#include "frontend/report/fields.h"
#include "frontend/report/json_file.h"
#include "frontend/report/occupancy_report.h"
#include "frontend/report/report.h"

typedef struct whole_run {
    const cw_options *options;
    const cw_run_facts *facts;
    cw_all_gpus gpus;
    cw_gpu_report gpu; // of them all
} whole_run;

static json_t *numbers3(const uint32_t values[3])
{
    return json_pack("[ooo]", cw_json_number(values[0]), cw_json_number(values[1]),
                     cw_json_number(values[2]));
}

static json_t *carveouts(const cw_config *config)
{
    json_t *sizes = json_array();
    for (size_t i = 0; i < config->shared_carveout_count; i++)
        cw_json_append(&sizes, cw_json_number(config->shared_carveout_bytes[i]));
    return sizes;
}

// A plain number where a configuration file would accept one, and else text with its unit.
static json_t *config_value(const cw_key *key, const cw_config *config)
{
    if (key->form == CW_KEY_CARVEOUTS)
        return carveouts(config);
    if (key->form == CW_KEY_NUMBER) {
        switch (key->range.quantity) {
        case CW_QUANTITY_COUNT:
        case CW_QUANTITY_BYTES:
        case CW_QUANTITY_CYCLES: return cw_json_number(cw_key_number(key, config));
        case CW_QUANTITY_SWITCH: return json_boolean(cw_key_number(key, config));
        default: break;
        }
    }
    return cw_json_text(cw_key_format(key, config).text);
}

static json_t *config_object(const cw_config *config)
{
    json_t *object = json_object();
    cw_keys keys;
    cw_keys_list(&keys);
    for (const cw_key *key = keys.at; key < keys.at + CW_KEY_COUNT; key++)
        cw_json_put(&object, key->name, config_value(key, config));
    return object;
}

static json_t *totals_object(const cw_gpu_report *report)
{
    json_t *object = json_object();
    cw_json_put_counters(&object, &report->totals);
#define X(field, name, meaning) cw_json_put(&object, name, cw_json_number(report->copies.field));
    CW_COPY_COUNTERS(X)
#undef X
    return object;
}

static json_t *cpu_object(const cw_cpu_report *report)
{
    json_t *object = json_object();
#define X(field, name, meaning) cw_json_put(&object, name, cw_json_number(report->counters.field));
    CW_CPU_COUNTERS(X)
#undef X
    return object;
}

static bool is_repeatable(const whole_run *run)
{
    const cw_cpu_report *cpu = run->options->cpu_report;
    return run->gpu.repeatable && (!cpu || cpu->repeatable);
}

static const char *kernel_status(const cw_kernel_report *kernel)
{
    return kernel->finished || kernel->status != CW_OK ? cw_status_name(kernel->status)
                                                       : "unfinished";
}

static bool ended_by_gpu(const whole_run *run)
{
    cw_ending ending = run->facts->ending;
    return run->gpu.status != CW_OK && (ending == CW_ENDED_COMPLETED || ending == CW_ENDED_FAILED);
}

static const char *how_it_ended(const whole_run *run)
{
    static const char *const names[] = {
        [CW_ENDED_COMPLETED] = "completed",
        [CW_ENDED_INTERRUPTED] = "interrupted",
        [CW_ENDED_PEER_FAILED] = "peer_failed",
        [CW_ENDED_FAILED] = "failed",
    };
    return ended_by_gpu(run) ? cw_status_name(run->gpu.status) : names[run->facts->ending];
}

static const char *why_it_ended(const whole_run *run)
{
    const char *message = ended_by_gpu(run) ? run->gpu.message : run->facts->message;
    return message && *message ? message : NULL;
}

#define PUT_FIELD(name, value, meaning) cw_json_put(&object, name, value);

// Without the zeros at its end.
static json_t *histogram(const uint64_t counts[CW_LATENCY_BUCKETS])
{
    size_t length = CW_LATENCY_BUCKETS;
    while (length && !counts[length - 1])
        length--;
    json_t *array = json_array();
    for (size_t i = 0; i < length; i++)
        cw_json_append(&array, cw_json_number(counts[i]));
    return array;
}

static json_t *latency_bounds(void)
{
    json_t *array = json_array();
    for (unsigned i = 0; i < CW_LATENCY_BUCKETS; i++)
        cw_json_append(&array, cw_json_number(cw_latency_bound(i)));
    return array;
}

static json_t *kernel_object(const cw_config *config, const cw_kernel_report *kernel)
{
    const cw_counters *done = &kernel->counters;
    const cw_occupancy_report occupancy = cw_occupancy_of(config, kernel);
    json_t *object = json_object();
    CW_KERNEL_FIELDS(PUT_FIELD)
    cw_json_put_counters(&object, done);
    CW_DERIVED_FIELDS(PUT_FIELD)
#define X(id, name, meaning) \
    cw_json_put(&object, name, histogram(done->latencies[CW_LATENCY_##id]));
    CW_LATENCIES(X)
#undef X
    return object;
}

// The flat model has none.
static json_t *rows(const cw_config *config, json_t *value)
{
    return cw_json_if(config->dram_model != CW_DRAM_FLAT, value);
}

static json_t *channel_object(const cw_config *config, uint32_t gpu, uint64_t channel,
                              const cw_dram_counters *done)
{
    const uint64_t requests = done->requests[CW_MEMORY_READ] + done->requests[CW_MEMORY_WRITE];
    const uint64_t span = done->last_cycle - done->first_cycle;
    const double cycle_ns = 1e6 / (double)config->dram_clock_khz;
    json_t *object = json_object();
    CW_DRAM_FIELDS(PUT_FIELD)
    return object;
}

static json_t *dram_channels(const whole_run *run)
{
    const cw_run_facts *facts = run->facts;
    json_t *array = json_array();
    const cw_config *config = &run->options->config;
    for (size_t i = 0; i < facts->channel_count; i++)
        cw_json_append(&array,
                       channel_object(config, 0, facts->first_channel + i, &facts->channels[i]));
    for (size_t gpu = 0; gpu < run->gpus.count; gpu++) {
        cw_dram_counters done;
        for (size_t i = 0; cw_gpu_conclude_dram(run->gpus.each[gpu], i, &done); i++)
            cw_json_append(&array, channel_object(config, run->gpu.gpu + (uint32_t)gpu, i, &done));
    }
    return array;
}

static json_t *run_object(const whole_run *run)
{
    json_t *object = json_object();
    CW_RUN_FIELDS(PUT_FIELD)
    return object;
}

// A kernel takes one line, which suits grep and diff.
static bool emit_kernels(FILE *to, const cw_config *config, cw_all_gpus gpus)
{
    bool written = fputs(",\n\"kernels\": [", to) >= 0;
    cw_kernel_walk walk = {.gpus = gpus};
    cw_kernel_report kernel;
    for (size_t i = 0; written && cw_kernel_walk_next(&walk, &kernel); i++)
        written = cw_json_emit(to, i ? ",\n  " : "\n  ", kernel_object(config, &kernel), 0);
    return written && fputs("\n]", to) >= 0;
}

static json_t *totals_of_each(cw_all_gpus gpus)
{
    json_t *array = json_array();
    for (size_t gpu = 0; gpu < gpus.count; gpu++) {
        cw_gpu_report report;
        cw_gpu_report_run(gpus.each[gpu], &report);
        cw_json_append(&array, totals_object(&report));
    }
    return array;
}

static bool emit_all(FILE *to, const void *data)
{
    const whole_run *run = data;
    const cw_cpu_report *cpu = run->options->cpu_report;
    return fprintf(to, "{\n\"format\": %d", CW_STATS_FORMAT) >= 0 &&
           cw_json_emit(to, ",\n\"config\": ", config_object(&run->options->config), 2) &&
           (!cpu || cw_json_emit(to, ",\n\"cpu\": ", cpu_object(cpu), 2)) &&
           cw_json_emit(to, ",\n\"totals\": ", totals_object(&run->gpu), 2) &&
           (run->gpus.count == 1 ||
            cw_json_emit(to, ",\n\"gpus\": ", totals_of_each(run->gpus), 2)) &&
           cw_json_emit(to, ",\n\"latency_bounds\": ", latency_bounds(), 0) &&
           emit_kernels(to, &run->options->config, run->gpus) &&
           (!run->facts->emit_more || run->facts->emit_more(to, run->facts->emit_context)) &&
           cw_json_emit(to, ",\n\"run\": ", run_object(run), 2) && fputs("\n}\n", to) >= 0;
}

bool cw_stats_check_path(const cw_options *options, cw_error *error)
{
    return !options->stats_path || cw_json_check_path(options->stats_path, error);
}

bool cw_stats_write(const cw_options *options, cw_gpu *const *gpus, size_t gpu_count,
                    const cw_run_facts *facts, cw_error *error)
{
    if (!options->stats_path)
        return true;
    whole_run run = {.options = options, .facts = facts, .gpus = {gpus, gpu_count}};
    run.gpu = cw_all_gpus_report(run.gpus);
    return cw_json_write_with(options->stats_path, emit_all, &run, error);
}

// The beginning of the file of a process that has no GPU.
static json_t *short_object(const whole_run *run, json_t *config)
{
    json_t *object = json_object();
    cw_json_put(&object, "format", cw_json_number(CW_STATS_FORMAT));
    cw_json_put(&object, "config", config);
    cw_json_put(&object, "run.ended", cw_json_text(how_it_ended(run)));
    cw_json_put(&object, "run.message", cw_json_text(why_it_ended(run)));
    cw_json_put(&object, "run.version", cw_json_text(CW_VERSION));
    return object;
}

bool cw_stats_write_dram(const cw_options *options, const cw_run_facts *facts, cw_error *error)
{
    if (!options->stats_path)
        return true;
    const whole_run run = {.options = options, .facts = facts};
    json_t *object = short_object(&run, config_object(&options->config));
    cw_json_put(&object, "run.dram_channels", dram_channels(&run));
    cw_json_put(&object, "run.dram_clients", cw_clients_json(facts->clients, facts->client_count));
    return cw_json_write(options->stats_path, object, error);
}

bool cw_stats_write_cpu(const cw_options *options, const cw_run_facts *facts, cw_error *error)
{
    if (!options->stats_path)
        return true;
    json_t *config = config_object(&options->config);
    json_t *object = short_object(&(whole_run){.options = options, .facts = facts},
                                  json_pack("{sO}", "cpu", json_object_get(config, "cpu")));
    json_decref(config);
    cw_json_put(&object, "run.repeatable", json_boolean(options->cpu_report->repeatable));
    cw_json_put(&object, "cpu", cpu_object(options->cpu_report));
    return cw_json_write(options->stats_path, object, error);
}
