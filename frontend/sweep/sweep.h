// `cowarp sweep`: plans many runs, has GNU parallel or Slurm run them, and collects their results.
// docs/sweeps.md gives the layout of the folder.
#ifndef CW_SWEEP_H
#define CW_SWEEP_H

#include "frontend/config/options.h"
#include "frontend/system/word_list.h"

#include <stdatomic.h>

// The exit status of a sweep that is complete, but has points that failed.
enum { CW_EXIT_POINTS_FAILED = 1 };

// A --config, a --set or a --vary.
typedef struct cw_sweep_setting {
    enum { CW_SWEEP_CONFIG, CW_SWEEP_SET, CW_SWEEP_VARY } kind;
    const char *text;
} cw_sweep_setting;

typedef struct cw_sweep_request {
    const char *folder;
    const char *list; // of workloads, or NULL
    char **command;   // otherwise the only one; ends with NULL
    cw_sweep_setting *settings;
    size_t setting_count;
    const cw_options *options; // of every run, but for the configuration
    cw_word_list hosts;        // for ssh
    uint64_t jobs;             // at once, or 0 for as many as fit
    bool slurm, retry;
} cw_sweep_request;

// Each says what went wrong, and returns the exit status. It ends early once *interrupt is set.
int cw_sweep_run(const cw_sweep_request *request, const atomic_int *interrupt);
int cw_sweep_collect(const char *folder);
int cw_sweep_run_point(const char *point_folder, const atomic_int *interrupt);

#endif
