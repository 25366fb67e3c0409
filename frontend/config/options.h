// What the user asked of a run, however it was asked.
#ifndef CW_OPTIONS_H
#define CW_OPTIONS_H

#include "gpu_model/config.h"
#include "gpu_model/host_port.h"

#define CW_VERSION "0.1.0"

// The exit status of a failure that is cowarp's own.
enum { CW_EXIT_FAILURE = 125 };

enum { CW_MAX_MEMORIES = 128 };

typedef struct cw_options {
    cw_config config;
    uint32_t gpu_count;                     // 0 means 1
    const char *gpu_endpoints[CW_MAX_GPUS]; // all NULL if the GPUs are in this process
    const char *listen_endpoint;            // each of these is NULL unless given
    const char *stats_path, *timeline_path;
    const char *memory_endpoints[CW_MAX_MEMORIES];
    unsigned memory_count; // 0 for the built-in DRAM
    const char *cpu_memory_endpoint;
    uint32_t client, cpu_client; // the numbers of the GPU and the CPU at a shared memory
    uint32_t clients;            // of a `cowarp dram`
    const char *key_path, *allow_path, *server_key_path;
    const char *record_path, *memory_record_path; // the second, of the GPU's memory
    const char *traces_path;
    struct cw_trace_reader *traces;         // opened by the command that takes the path
    const struct cw_cpu_report *cpu_report; // for the statistics, if a CPU is simulated
    struct cw_monitor *monitor;             // a hub's, for its GPUs
    uint64_t sample_cycles;                 // 0 for no samples
    unsigned threads;
    uint64_t max_cycles;       // 0 for no limit
    const char *timed_kernels; // NULL for all
    bool warms_caches;
    uint64_t progress_ms; // between lines of progress; 0 for none but a terminal's
    uint64_t connect_timeout_ms;
    bool limits_listening; // the timeout also ends a wait at listen_endpoint
    bool insecure;
    bool silent; // no progress on a terminal
    bool functional;
    bool gpgpusim_log;
    bool redirect_static;
    bool under_qemu;
} cw_options;

#endif
