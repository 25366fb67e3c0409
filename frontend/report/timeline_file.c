// The host is one process of the trace, and each GPU two: one for its streams, and one for its
// blocks. Events on a track must not overlap, so each of an SM's block slots has a track.
#include "frontend/report/timeline_file.h"

#include "frontend/base/output_file.h"
#include "frontend/report/plain_name.h"
#include "frontend/report/spool.h"
#include "gpu_model/engine/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { HOST_PROCESS = 1, PROCESS_TRACKS = 1 << 22, SM_TRACKS = 64, NAME_BYTES = 128 };

// Each has a spool, so that the file does not depend on how far one ran ahead of another.
typedef struct process {
    cw_spool events;
    json_t *tracks; // their numbers, by name
    int number;
} process;

typedef struct gpu_processes {
    process streams, blocks;
    cw_time sampled_until; // the end of the last sample's period, or 0
} gpu_processes;

struct cw_timeline_file {
    const char *path;
    cw_clock clock;
    process host;
    size_t gpu_count;
    gpu_processes gpus[];
};

typedef struct track {
    process *of;
    int number;
} track;

static bool refuse_path(const char *path, cw_error *error)
{
    return cw_fail(error, "cannot write the timeline to '%s': %s", path, strerror(errno));
}

bool cw_timeline_file_check(const char *path, cw_error *error)
{
    return cw_output_check(path) || refuse_path(path, error);
}

cw_timeline_file *cw_timeline_file_create(const char *path, const cw_config *config,
                                          size_t gpu_count, cw_error *error)
{
    cw_timeline_file *file =
        cw_output_check(path) ? calloc(1, sizeof *file + gpu_count * sizeof(gpu_processes)) : NULL;
    if (!file) {
        refuse_path(path, error);
        return NULL;
    }
    file->path = path;
    file->clock = (cw_clock){config->sm_clock_khz};
    file->gpu_count = gpu_count;
    int number = file->host.number = HOST_PROCESS;
    for (size_t gpu = 0; gpu < gpu_count; gpu++) {
        file->gpus[gpu].streams.number = ++number;
        file->gpus[gpu].blocks.number = ++number;
    }
    return file;
}

static void release(process *done)
{
    cw_spool_release(&done->events);
    json_decref(done->tracks);
}

void cw_timeline_file_destroy(cw_timeline_file *file)
{
    if (!file)
        return;
    release(&file->host);
    for (size_t gpu = 0; gpu < file->gpu_count; gpu++) {
        release(&file->gpus[gpu].streams);
        release(&file->gpus[gpu].blocks);
    }
    free(file);
}

static void describe(track about, const char *aspect, json_t *arguments)
{
    cw_spool_add(&about.of->events,
                 json_pack("{sssssisiso}", "ph", "M", "name", aspect, "pid", about.of->number,
                           "tid", about.number, "args", arguments));
}

// Names the track at its first use. Tracks are in order of `rank`, or with 0 of their first uses.
__attribute__((format(printf, 3, 4))) static track track_named(process *of, unsigned rank,
                                                               const char *format, ...)
{
    char name[NAME_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    track found = {of, (int)json_integer_value(json_object_get(of->tracks, name))};
    if (found.number)
        return found;
    of->tracks = of->tracks ? of->tracks : json_object();
    found.number =
        of->number * PROCESS_TRACKS + (int)(rank ? rank : json_object_size(of->tracks) + 1);
    json_object_set_new(of->tracks, name, json_integer(found.number));
    describe(found, "thread_name", json_pack("{ss}", "name", name));
    describe(found, "thread_sort_index", json_pack("{si}", "sort_index", found.number));
    return found;
}

// Viewers keep whole nanoseconds, and rounding a length apart from its ends would make overlaps.
static void add_slice(track on, const char *category, json_t *name, cw_time start_ps,
                      cw_time end_ps, json_t *arguments)
{
    const uint64_t start_ns = start_ps / CW_PS_PER_NS, end_ns = end_ps / CW_PS_PER_NS;
    cw_spool_add(&on.of->events,
                 json_pack("{sssssosisisfsfso*}", "ph", "X", "cat", category, "name", name, "pid",
                           on.of->number, "tid", on.number, "ts", (double)start_ns / 1000, "dur",
                           (double)(end_ns - start_ns) / 1000, "args", arguments));
}

static json_t *plain_name(const char *mangled)
{
    size_t length;
    const char *start = cw_plain_name(mangled, &length);
    char *name = strndup(start, length);
    json_t *text = name ? cw_json_text(name) : NULL;
    free(name);
    return text;
}

static json_t *triple(const uint32_t values[3])
{
    return json_sprintf("%" PRIu32 ", %" PRIu32 ", %" PRIu32, values[0], values[1], values[2]);
}

static track stream_track(cw_timeline_file *file, size_t gpu, uint64_t stream)
{
    return track_named(&file->gpus[gpu].streams, 0, "stream %" PRIu64, stream);
}

void cw_timeline_add_call(cw_timeline_file *file, const cw_host_call *call)
{
    add_slice(track_named(&file->host, 0, "thread %u", call->thread), "call",
              json_string(call->name), call->start_ps, call->end_ps, NULL);
}

void cw_timeline_add_command(cw_timeline_file *file, size_t gpu, const cw_host_command *command,
                             cw_time cycle)
{
    const cw_time time_ps = cw_clock_ps(file->clock, cycle);
    add_slice(track_named(&file->gpus[gpu].streams, 0, "commands from the host"), "command",
              json_string(cw_command_name(command->kind)), time_ps, time_ps,
              json_pack("{so}", "id", cw_json_number(command->id)));
}

void cw_timeline_add_work(cw_timeline_file *file, size_t gpu, const cw_host_command *command,
                          cw_time start_cycle, cw_time end_cycle)
{
    const uint32_t kind = command->kind;
    if (kind == CW_COMMAND_LAUNCH || kind == CW_COMMAND_LAUNCH_TRACE)
        return; // its report says more, and is there even if it does not finish
    const bool moves = (kind >= CW_COMMAND_COPY_TO_DEVICE && kind <= CW_COMMAND_FILL) ||
                       kind == CW_COMMAND_COPY_TRACE || kind == CW_COMMAND_MIGRATE;
    add_slice(stream_track(file, gpu, command->stream), moves ? "copy" : "order",
              json_string(cw_command_name(kind)), cw_clock_ps(file->clock, start_cycle),
              cw_clock_ps(file->clock, end_cycle),
              json_pack("{soso*}", "id", cw_json_number(command->id), "bytes",
                        moves ? cw_json_number(command->bytes) : NULL));
}

void cw_timeline_add_block(cw_timeline_file *file, size_t gpu, const cw_block_stay *stay)
{
    add_slice(track_named(&file->gpus[gpu].blocks, stay->sm * SM_TRACKS + stay->slot + 1,
                          "SM %" PRIu32 " slot %" PRIu32, stay->sm, stay->slot),
              "block", plain_name(stay->name), cw_clock_ps(file->clock, stay->start_cycle),
              cw_clock_ps(file->clock, stay->end_cycle),
              json_pack("{sososo}", "kernel", cw_json_number(stay->kernel + 1), "block",
                        triple(stay->at), "cycles",
                        cw_json_number(stay->end_cycle - stay->start_cycle)));
}

static void add_levels(cw_timeline_file *file, size_t gpu, const cw_sample *sample,
                       cw_time period_cycles)
{
    const cw_counters *done = &sample->totals;
    const double sector_gb_s =
        CW_SECTOR_BYTES * (double)file->clock.cycles_per_ms / 1e6 / (double)period_cycles;
    const struct {
        const char *name;
        double value;
    } levels[] = {
        {"issued a cycle", (double)done->issued_instructions / (double)period_cycles},
        {"resident warps", (double)sample->resident_warps},
        {"L1 GB/s", (double)done->l1_accesses * sector_gb_s},
        {"L2 GB/s", (double)done->l2_accesses * sector_gb_s},
        {"requests to DRAM, GB/s", (double)(done->dram_reads + done->dram_writes) * sector_gb_s},
    };
    process *to = &file->gpus[gpu].streams;
    const uint64_t time_ns = cw_clock_ps(file->clock, sample->start_cycle) / CW_PS_PER_NS;
    for (size_t i = 0; i < CW_COUNT_OF(levels); i++)
        cw_spool_add(&to->events, json_pack("{sssssisfs{sf}}", "ph", "C", "name", levels[i].name,
                                            "pid", to->number, "ts", (double)time_ns / 1000, "args",
                                            "value", levels[i].value));
}

// A level holds until the next, so an idle spell needs zeros.
static void end_levels(cw_timeline_file *file, size_t gpu)
{
    if (file->gpus[gpu].sampled_until)
        add_levels(file, gpu, &(cw_sample){.start_cycle = file->gpus[gpu].sampled_until}, 1);
}

void cw_timeline_add_sample(cw_timeline_file *file, size_t gpu, const cw_sample *sample,
                            cw_time period_cycles)
{
    if (sample->start_cycle != file->gpus[gpu].sampled_until)
        end_levels(file, gpu);
    add_levels(file, gpu, sample, period_cycles);
    file->gpus[gpu].sampled_until = sample->start_cycle + period_cycles;
}

static void add_kernel(cw_timeline_file *file, size_t gpu, size_t index,
                       const cw_kernel_report *kernel)
{
    const cw_time cycles = kernel->counters.cycles;
    add_slice(stream_track(file, gpu, kernel->stream), "kernel", plain_name(kernel->name),
              cw_clock_ps(file->clock, kernel->start_cycle),
              cw_clock_ps(file->clock, kernel->start_cycle + cycles),
              json_pack("{sosososososo sbsb}", "kernel", cw_json_number(index + 1), "name",
                        cw_json_text(kernel->name), "grid", triple(kernel->grid), "block",
                        triple(kernel->block), "cycles", cw_json_number(cycles),
                        "warp_instructions", cw_json_number(kernel->counters.warp_instructions),
                        "timed", kernel->timed, "finished", kernel->finished));
}

static void name_process(process *named, json_t *name)
{
    describe((track){named, 0}, "process_name", json_pack("{so}", "name", name));
    describe((track){named, 0}, "process_sort_index",
             json_pack("{si}", "sort_index", named->number));
}

static bool conclude_gpu(cw_timeline_file *file, size_t index, const cw_gpu *gpu, cw_error *error)
{
    cw_gpu_report run;
    cw_gpu_report_run(gpu, &run);
    for (size_t i = 0; i < run.kernel_count; i++) {
        cw_kernel_report kernel;
        cw_gpu_report_kernel(gpu, i, &kernel);
        add_kernel(file, index, i, &kernel);
    }
    end_levels(file, index);
    gpu_processes *its = &file->gpus[index];
    name_process(&its->streams, json_sprintf("GPU %" PRIu32, run.gpu));
    name_process(&its->blocks, json_sprintf("GPU %" PRIu32 " blocks", run.gpu));
    return cw_spool_check(&its->streams.events, error) &&
           cw_spool_check(&its->blocks.events, error);
}

static bool emit(const cw_timeline_file *file, FILE *to)
{
    bool is_first = true;
    bool written = fputs("{\"displayTimeUnit\": \"ns\", \"traceEvents\": [", to) >= 0 &&
                   cw_spool_emit(&file->host.events, to, &is_first);
    for (size_t gpu = 0; written && gpu < file->gpu_count; gpu++)
        written = cw_spool_emit(&file->gpus[gpu].streams.events, to, &is_first) &&
                  cw_spool_emit(&file->gpus[gpu].blocks.events, to, &is_first);
    return written && fputs("\n]}\n", to) >= 0;
}

bool cw_timeline_file_write(cw_timeline_file *file, cw_all_gpus gpus, cw_error *error)
{
    if (file->host.tracks)
        name_process(&file->host, json_string("CUDA calls"));
    cw_error cause;
    bool whole = cw_spool_check(&file->host.events, &cause);
    for (size_t gpu = 0; whole && gpu < gpus.count; gpu++)
        whole = conclude_gpu(file, gpu, gpus.each[gpu], &cause);
    if (!whole)
        return cw_fail(error, "the timeline is lost: %s", cause.text);
    cw_output_file output;
    return (cw_output_open(&output, file->path) &&
            cw_output_close(&output, emit(file, output.stream))) ||
           refuse_path(file->path, error);
}
