// What lies beyond a CPU's cores: the last cache, its prefetcher, and a memory that has a fixed
// latency or is behind a link.
#ifndef CW_CPU_UNCORE_H
#define CW_CPU_UNCORE_H

#include "frontend/cpu/core.h"
#include "frontend/cpu/memory_link.h"
#include "gpu_model/engine/clock.h"

enum { CW_PREFETCH_STREAMS = 16 };

// A run of consecutive lines, up or down.
typedef struct cw_line_stream {
    uint64_t last_line;
    int64_t step;   // 1 or -1; 0 until the second line
    uint64_t ahead; // lines beyond the last that have been prefetched
} cw_line_stream;

typedef struct cw_line_transfer {
    uint64_t line;   // of a read; UINT64_MAX for a write-back
    cw_time done_ps; // CW_NEVER until the memory has answered
} cw_line_transfer;

typedef struct cw_uncore {
    const cw_config *config;
    cw_clock clock;
    cw_cpu_counters *counters;
    cw_memory_link *link; // or NULL
    cw_cpu_cache l3;
    cw_line_stream streams[CW_PREFETCH_STREAMS]; // the last used comes first
    cw_line_transfer *transfers;                 // the latest cpu.outstanding, as a ring
    uint64_t transfer_count;
    uint64_t cycle; // of the request that is being served
} cw_uncore;

// Both must outlive it. Fails only for want of memory.
bool cw_uncore_start(cw_uncore *uncore, const cw_config *config, cw_cpu_counters *counters);
void cw_uncore_release(cw_uncore *uncore);

// Serves a request that is made in *cycle, and moves that to when the core may go on.
bool cw_uncore_serve(cw_uncore *uncore, const cw_core_request *request, uint64_t *cycle,
                     cw_error *error);

#endif
