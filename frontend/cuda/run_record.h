// What `cowarp run` shares with every process under it: the options going down, and how the GPU
// fared coming back. It is a file in memory, whose path is in the environment.
#ifndef CW_RUN_RECORD_H
#define CW_RUN_RECORD_H

#include "frontend/base/ending.h"
#include "frontend/config/options.h"

#include <limits.h>
#include <stdatomic.h>
#include <sys/types.h>

#define CW_RUN_VARIABLE "COWARP_RUN"

// X(field): the members of cw_options that are pointers, and so mean nothing in another process.
// So does each of `memory_endpoints` and `gpu_endpoints`.
#define CW_OPTION_PATHS(X) \
    X(stats_path)          \
    X(timeline_path) X(key_path) X(server_key_path) X(record_path) X(memory_record_path)
#define CW_OPTION_TEXTS(X) \
    X(cpu_memory_endpoint) X(listen_endpoint) X(timed_kernels) CW_OPTION_PATHS(X)

typedef struct cw_option_texts {
#define X(field) char field[PATH_MAX]; // empty for NULL
    CW_OPTION_TEXTS(X)
#undef X
} cw_option_texts;

typedef struct cw_run_record {
    cw_options options;
    cw_option_texts texts;
    char memory_endpoints[CW_MAX_MEMORIES][PATH_MAX], gpu_endpoints[CW_MAX_GPUS][PATH_MAX];
    char directory[PATH_MAX]; // where relative paths start
    pid_t program;            // the process that `cowarp run` started

    atomic_uint users;  // processes that have used CUDA
    atomic_bool closed; // the first of them has closed its device, which writes the statistics
    atomic_bool failed; // cowarp has stopped a process, and has told the user why
    cw_ending ending;   // if `failed`
    cw_error failure;
} cw_run_record;

// One process's view of the record. It lasts as long as the process.
typedef struct cw_run {
    cw_run_record *record;
    int file;
    unsigned turn;      // after cw_run_join: 1 in the first process to use CUDA, and so on
    cw_options options; // after cw_run_join: those of this process
    cw_option_texts texts;
} cw_run;

// For `cowarp run`. Sets CW_RUN_VARIABLE.
bool cw_run_create(cw_run *run, const cw_options *options, cw_error *error);

// A living process that has joined, or 0.
pid_t cw_run_user(const cw_run *run);

// For the processes under it. Attaching changes nothing; joining counts this one as a user.
bool cw_run_attach(cw_run *run, cw_error *error);
bool cw_run_join(cw_run *run, cw_error *error);

// Tells the user, and records the run's first failure.
void cw_run_fail(cw_run *run, cw_ending ending, const cw_error *error);

static inline bool cw_options_have_peer(const cw_options *options)
{
    return options->gpu_endpoints[0] || options->memory_count || options->cpu_memory_endpoint;
}

// Stores a path by which other processes can open one of this process's files.
void cw_shared_file_path(int file, char path[PATH_MAX]);

#endif
