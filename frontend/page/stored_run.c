#include "frontend/page/stored_run.h"

#include "bridge/text_file.h"
#include "frontend/page/json_walk.h"
#include "frontend/page/stored_config.h"
#include "frontend/report/json_file.h"
#include "frontend/report/plain_name.h"
#include "gpu_model/array.h"

#include <math.h>

enum { MOST_FILE_MIB = 8192, MOST_LABEL_BYTES = 40 };

#define X(field, name, meaning) name,
static const char *const counter_names[] = {CW_COUNTERS(X)};
static const char *const latency_names[] = {CW_LATENCIES(X)};
#undef X

typedef struct reading {
    cw_json_walk walk;
    cw_stored_run *run;
    bool has_kernels;
    struct {
        double end_cycle;
        size_t kernel;
    } latest[CW_MAX_GPUS]; // the launch that ends last, of those so far
} reading;

const char *cw_text_in(const json_t *root, const char *dotted_name)
{
    const char *text = json_string_value(cw_json_find(root, dotted_name));
    return text ? text : "";
}

double cw_number_in(const json_t *root, const char *dotted_name)
{
    const json_t *value = cw_json_find(root, dotted_name);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static bool is_count(const json_t *value)
{
    return json_is_number(value) && json_number_value(value) >= 0 &&
           json_number_value(value) < 0x1p64;
}

// Returns the name of one that is no count, or NULL.
static const char *add_figures(cw_figures *sum, const json_t *object)
{
    for (size_t i = 0; i < CW_COUNT_OF(counter_names); i++) {
        const json_t *value = cw_json_find(object, counter_names[i]);
        if ((value || i == 0) && !is_count(value))
            return counter_names[i];
        ((double *)sum)[i] += value ? json_number_value(value) : NAN;
    }
    return NULL;
}

static uint32_t word_of(const json_t *value)
{
    return is_count(value) ? (uint32_t)fmin(json_number_value(value), UINT32_MAX) : 0;
}

uint32_t cw_word_in(const json_t *root, const char *name)
{
    return word_of(json_object_get(root, name));
}

static cw_kernel_report shape_of(const json_t *launch)
{
    cw_kernel_report shape = {
        .registers = cw_word_in(launch, "registers"),
        .shared_bytes = cw_word_in(launch, "shared_bytes"),
        .blocks_per_sm = cw_word_in(launch, "blocks_per_sm"),
        .counters.cycles = (uint64_t)cw_number_in(launch, "cycles"),
    };
    for (size_t i = 0; i < CW_COUNT_OF(shape.grid); i++) {
        shape.grid[i] = word_of(json_array_get(json_object_get(launch, "grid"), i));
        shape.block[i] = (uint16_t)word_of(json_array_get(json_object_get(launch, "block"), i));
    }
    return shape;
}

static void note_shape(cw_stored_kernel *kernel, const json_t *launch)
{
    const cw_kernel_report shape = shape_of(launch), *longest = &kernel->longest;
    kernel->shapes_differ |=
        kernel->launches && (memcmp(shape.grid, longest->grid, sizeof shape.grid) != 0 ||
                             memcmp(shape.block, longest->block, sizeof shape.block) != 0 ||
                             shape.shared_bytes != longest->shared_bytes);
    if (!kernel->launches || shape.counters.cycles > longest->counters.cycles)
        kernel->longest = shape;
    kernel->cycles[kernel->launches++] = shape.counters.cycles;
}

const cw_stored_kernel *cw_stored_kernel_named(const cw_stored_run *run, const char *name)
{
    const json_t *place = json_object_get(run->places, name);
    return place ? &run->kernels[json_integer_value(place)] : NULL;
}

// NULL if there is no memory.
static cw_stored_kernel *find_or_add_kernel(cw_stored_run *run, const char *name)
{
    const json_t *place = json_object_get(run->places, name);
    if (place)
        return &run->kernels[json_integer_value(place)];
    char *copy = strdup(name);
    if (!copy ||
        !cw_array_make_room(&run->kernels, &run->kernel_capacity, run->kernel_count,
                            sizeof *run->kernels) ||
        json_object_set_new(run->places, name, cw_json_number(run->kernel_count)) != 0) {
        free(copy);
        return NULL;
    }
    run->kernels[run->kernel_count] = (cw_stored_kernel){.name = copy};
    return &run->kernels[run->kernel_count++];
}

// What kernels that were not timed have counted is dropped as soon as one is.
static void forget_untimed(cw_stored_run *run)
{
    for (cw_stored_kernel *kernel = run->kernels; kernel < run->kernels + run->kernel_count;
         kernel++)
        *kernel = (cw_stored_kernel){.name = kernel->name,
                                     .untimed = kernel->launches,
                                     .cycles = kernel->cycles,
                                     .capacity = kernel->capacity};
    run->is_timed = true;
}

// Launches come in the order of their starts.
static void note_overlap(reading *from, cw_stored_kernel *kernel, const json_t *launch)
{
    const uint32_t gpu = cw_word_in(launch, "gpu") % CW_MAX_GPUS;
    const double start = cw_number_in(launch, "start_cycle");
    const double end = start + cw_number_in(launch, "cycles");
    const double shared = fmin(end, from->latest[gpu].end_cycle) - start;
    if (shared > 0) {
        kernel->shared_cycles += shared;
        from->run->kernels[from->latest[gpu].kernel].shared_cycles += shared;
    }
    if (end > from->latest[gpu].end_cycle) {
        from->latest[gpu].end_cycle = end;
        from->latest[gpu].kernel = (size_t)(kernel - from->run->kernels);
    }
}

static bool take_launch(void *context, json_t *launch)
{
    reading *from = context;
    cw_stored_run *run = from->run;
    run->launches++;
    if (!json_is_string(json_object_get(launch, "name")))
        return cw_json_walk_fail(&from->walk, "kernel %zu has no name", run->launches);
    cw_stored_kernel *kernel = find_or_add_kernel(run, cw_text_in(launch, "name"));
    if (!kernel ||
        !cw_array_make_room(&kernel->cycles, &kernel->capacity, kernel->launches, sizeof(uint64_t)))
        return cw_fail(from->walk.error, "out of memory");
    const bool is_timed = cw_number_in(launch, "cycles") != 0;
    if (is_timed && !run->is_timed)
        forget_untimed(run);
    if (run->is_timed && !is_timed) {
        kernel->untimed++;
        return true;
    }
    const char *wrong = add_figures(&kernel->figures, launch);
    if (wrong)
        return cw_json_walk_fail(&from->walk, "%s of kernel %zu is no count", wrong, run->launches);
    for (size_t latency = 0; latency < CW_LATENCY_COUNT; latency++) {
        const json_t *counts = cw_json_find(launch, latency_names[latency]);
        for (size_t i = 0; i < cw_min(json_array_size(counts), CW_LATENCY_BUCKETS); i++)
            kernel->latencies[latency][i] += json_number_value(json_array_get(counts, i));
    }
    note_shape(kernel, launch);
    note_overlap(from, kernel, launch);
    return true;
}

static bool take_profile(void *context, json_t *profile)
{
    const reading *from = context;
    return json_object_set(from->run->profiles, cw_text_in(profile, "name"), profile) == 0 ||
           cw_fail(from->walk.error, "out of memory");
}

static bool take_sample(void *context, json_t *sample)
{
    const reading *from = context;
    cw_stored_run *run = from->run;
    cw_figures done = {0};
    const char *wrong = add_figures(&done, sample);
    if (wrong)
        return cw_json_walk_fail(&from->walk, "%s of a sample is no count", wrong);
    if (!cw_array_make_room(&run->samples, &run->sample_capacity, run->sample_count,
                            sizeof *run->samples))
        return cw_fail(from->walk.error, "out of memory");
    run->samples[run->sample_count++] = (cw_stored_sample){
        .gpu = cw_word_in(sample, "gpu"),
        .cycles = done.cycles,
        .issued = done.issued_instructions,
        .warps = cw_number_in(sample, "resident_warps"),
        .l1_sectors = done.l1_accesses,
        .l1_misses = done.l1_misses,
        .l2_sectors = done.l2_accesses,
        .l2_misses = done.l2_misses,
        .dram_sectors = done.dram_reads + done.dram_writes,
    };
    return true;
}

static bool take_entry(void *context, const char *key)
{
    reading *from = context;
    if (strcmp(key, "kernels") == 0) {
        from->has_kernels = true;
        return cw_json_walk_array(&from->walk, take_launch, from);
    }
    if (strcmp(key, "profile") == 0)
        return cw_json_walk_array(&from->walk, take_profile, from);
    if (strcmp(key, "samples") == 0)
        return cw_json_walk_array(&from->walk, take_sample, from);
    json_t *value = cw_json_walk_value(&from->walk);
    if (value && strcmp(key, "format") == 0 && json_number_value(value) > CW_STATS_FORMAT) {
        cw_json_walk_fail(&from->walk, "format %g needs a newer cowarp", json_number_value(value));
        json_decref(value);
        return false;
    }
    return value && (json_object_set_new(from->run->entries, key, value) == 0 ||
                     cw_fail(from->walk.error, "out of memory"));
}

static int longest_first(const void *left, const void *right)
{
    const cw_stored_kernel *a = left, *b = right;
    const double more = a->figures.cycles != b->figures.cycles
                            ? b->figures.cycles - a->figures.cycles
                            : b->figures.warp_instructions - a->figures.warp_instructions;
    return more > 0 ? 1 : more < 0 ? -1 : strcmp(a->name, b->name);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const cw_stored_kernel *)left)->name, ((const cw_stored_kernel *)right)->name);
}

// Namesakes are numbered by their whole names, so that each has the same label in every run.
static void label_kernels(cw_stored_run *run)
{
    qsort(run->kernels, run->kernel_count, sizeof *run->kernels, by_name);
    json_t *uses = json_object();
    for (size_t i = 0; i < run->kernel_count; i++) {
        cw_stored_kernel *kernel = &run->kernels[i];
        size_t length;
        const char *plain = cw_plain_name(kernel->name, &length);
        size_t kept = cw_min(length, MOST_LABEL_BYTES);
        while (kept && (plain[kept] & 0xc0) == 0x80)
            kept--;
        const int used =
            sprintf(kernel->label, "%.*s%s", (int)kept, plain, kept < length ? "…" : "");
        const int earlier = (int)json_integer_value(json_object_get(uses, kernel->label));
        json_object_set_new(uses, kernel->label, json_integer(earlier + 1));
        if (earlier)
            (void)sprintf(kernel->label + used, " (%d)", earlier + 1);
    }
    json_decref(uses);
}

static void sort_kernels(cw_stored_run *run)
{
    if (!run->kernel_count)
        return;
    label_kernels(run);
    qsort(run->kernels, run->kernel_count, sizeof *run->kernels, longest_first);
    for (size_t i = 0; i < run->kernel_count; i++)
        json_integer_set(json_object_get(run->places, run->kernels[i].name), (json_int_t)i);
}

static bool conclude(const reading *from, cw_error *error)
{
    cw_stored_run *run = from->run;
    const json_t *entries = run->entries;
    if (cw_number_in(entries, "format") != CW_STATS_FORMAT || !json_object_get(entries, "config"))
        return cw_fail(error, "this is not what --stats writes");
    if (!from->has_kernels)
        return cw_fail(error, "it has no kernels; give the statistics of the process with the GPU");
    const char *wrong = add_figures(&run->totals, json_object_get(entries, "totals"));
    if (wrong)
        return cw_fail(error, "totals.%s is no count", wrong);
    run->gpu_count = cw_max(json_array_size(json_object_get(entries, "gpus")), 1);
    sort_kernels(run);
    return cw_stored_config_read(json_object_get(entries, "config"), &run->config, error);
}

bool cw_stored_run_read(cw_stored_run *run, const char *path, cw_error *error)
{
    char *text = cw_long_text_file_read(path, "statistics file", MOST_FILE_MIB, error);
    if (!text)
        return false;
    run->path = cw_path_in("", path);
    run->entries = json_object();
    run->profiles = json_object();
    run->places = json_object();
    reading from = {.walk = {path, text, text, text + strlen(text), error}, .run = run};
    cw_error cause;
    const bool read =
        cw_json_walk_object(&from.walk, take_entry, &from) &&
        (conclude(&from, &cause) || cw_fail(error, "%.1000s: %.1000s", path, cause.text));
    free(text);
    return read;
}

void cw_stored_run_release(cw_stored_run *run)
{
    for (size_t i = 0; i < run->kernel_count; i++) {
        free(run->kernels[i].name);
        free(run->kernels[i].cycles);
    }
    free(run->kernels);
    free(run->samples);
    json_decref(run->entries);
    json_decref(run->profiles);
    json_decref(run->places);
}
