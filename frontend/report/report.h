// What a run tells its user: the statistics file, and lines on a terminal.
#ifndef CW_REPORT_H
#define CW_REPORT_H

#include "frontend/base/ending.h"
#include "frontend/config/options.h"
#include "frontend/report/client_stats.h"
#include "gpu_model/gpu.h"

#include <stdio.h>

// The facts of a run that lie outside the GPU.
typedef struct cw_run_facts {
    cw_ending ending;
    const char *message; // or NULL
    double host_seconds, model_seconds;
    const char *host_transport, *memory_transport; // "direct", "ipc" or "tcp"
    uint64_t host_frames, memory_frames;           // sent and received
    // Prints further entries of the file, each after a comma. May be NULL.
    bool (*emit_more)(FILE *to, void *context);
    void *emit_context;
    // Of a `cowarp dram`.
    const cw_dram_counters *channels;
    size_t channel_count;
    uint64_t first_channel;
    const cw_client_counters *clients;
    size_t client_count;
} cw_run_facts;

// Fails now if options->stats_path could not be written later. Leaves no file behind.
bool cw_stats_check_path(const cw_options *options, cw_error *error);

// Replaces options->stats_path atomically; does nothing if there is none. It concludes the GPUs'
// built-in DRAM.
bool cw_stats_write(const cw_options *options, cw_gpu *const *gpus, size_t gpu_count,
                    const cw_run_facts *facts, cw_error *error);

// The same for `cowarp dram`.
bool cw_stats_write_dram(const cw_options *options, const cw_run_facts *facts, cw_error *error);

// The same for a simulated CPU whose GPU is in another process.
bool cw_stats_write_cpu(const cw_options *options, const cw_run_facts *facts, cw_error *error);

// A summary for each finished kernel and a progress line, if standard error is a terminal.
typedef struct cw_progress cw_progress;

cw_progress *cw_progress_create(const cw_options *options); // NULL, which is fine, if it is not
void cw_progress_update(cw_progress *progress, const cw_gpu *gpu); // cheap: call after each step
void cw_progress_clear(cw_progress *progress); // before anything else may write to the terminal
void cw_progress_destroy(cw_progress *progress);

#endif
