// What a sweep runs: the command after "--", or the lines of a list.
#ifndef CW_SWEEP_WORKLOADS_H
#define CW_SWEEP_WORKLOADS_H

#include "frontend/base/programs.h"
#include "frontend/sweep/sweep.h"
#include "frontend/system/settings.h"

// The names in braces that the sweep itself fills in: a point's files.
#define CW_MODEL_VARIABLE "model"
#define CW_STATS_VARIABLE "stats"
#define CW_OUT_VARIABLE "out"

#define CW_VARIABLE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:"

typedef enum cw_workload_kind { CW_PROGRAM, CW_TRACE, CW_SYSTEM } cw_workload_kind;

// Its words still hold their {NAME}s.
typedef struct cw_workload {
    char *name, *directory; // the second as typed, or NULL
    cw_word_list words, inputs;
    cw_workload_kind kind;
    cw_system_settings system; // of its file, if it is one
} cw_workload;

typedef struct cw_workloads {
    cw_workload *at;
    size_t count, capacity;
} cw_workloads;

// By the name of the file alone.
cw_workload_kind cw_workload_kind_of(const char *path);

// `workloads` must be zeros, and be destroyed even after a failure.
bool cw_workloads_read(cw_workloads *workloads, const cw_sweep_request *request, cw_error *error);
void cw_workloads_destroy(cw_workloads *workloads);

// Whether {name} occurs in a workload's system file, and how many have it anywhere.
bool cw_system_mentions(const cw_workload *workload, const char *name);
size_t cw_workloads_that_mention(const cw_workloads *workloads, const char *name);

#endif
