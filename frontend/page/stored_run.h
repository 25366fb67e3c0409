// A statistics file, read back, with the launches of each kernel summed.
#ifndef CW_STORED_RUN_H
#define CW_STORED_RUN_H

#include "frontend/base/programs.h"
#include "gpu_model/gpu.h"

#include <jansson.h>

// Counters as a page needs them. One that an older file lacks is NAN.
#define CW_FIGURE_FIELD(field, ...) double field;

typedef struct cw_figures {
    CW_COUNTERS(CW_FIGURE_FIELD)
} cw_figures;

#define CW_FIGURE_AT(figures, first, index) \
    (((const double *)((const char *)(figures) + offsetof(cw_figures, first)))[index])

typedef struct cw_stored_kernel {
    char *name;
    char label[64];   // short, and unlike any other in the run
    size_t launches;  // those that count: the timed ones, unless the run has none
    size_t untimed;   // the others
    uint64_t *cycles; // of each that counts
    size_t capacity;
    cw_figures figures;
    double latencies[CW_LATENCY_COUNT][CW_LATENCY_BUCKETS];
    cw_kernel_report longest; // its shape and cycles only
    bool shapes_differ;
    double shared_cycles; // in which another kernel was in flight on its GPU, roughly
} cw_stored_kernel;

typedef struct cw_stored_sample {
    uint32_t gpu;
    double cycles, issued, warps, l2_sectors, l2_misses, l1_sectors, l1_misses, dram_sectors;
} cw_stored_sample;

typedef struct cw_stored_run {
    cw_path path;
    cw_config config;
    json_t *entries;  // of the file, but for the long arrays
    json_t *profiles; // by the kernel's name
    json_t *places;   // the index in `kernels`, likewise
    cw_figures totals;
    size_t gpu_count, launches;
    bool is_timed;
    cw_stored_kernel *kernels; // the longest first
    size_t kernel_count, kernel_capacity;
    cw_stored_sample *samples;
    size_t sample_count, sample_capacity;
} cw_stored_run;

// `run` must be zeros. Release it even after a failure.
bool cw_stored_run_read(cw_stored_run *run, const char *path, cw_error *error);
void cw_stored_run_release(cw_stored_run *run);

// NULL if the run has none of that name.
const cw_stored_kernel *cw_stored_kernel_named(const cw_stored_run *run, const char *name);

// Of an entry of the file: "" if it is not text, and NAN if it is not a number.
const char *cw_text_in(const json_t *root, const char *dotted_name);
uint32_t cw_word_in(const json_t *root, const char *name); // 0 if it is no count
double cw_number_in(const json_t *root, const char *dotted_name);

#endif
