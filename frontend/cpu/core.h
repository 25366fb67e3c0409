// The timing of a simple CPU core, from the keys under `cpu.`: it does cpu.ipc instructions a
// cycle, and stands still for each miss. It has the first two levels of cache, and lists what it
// asks of the third.
#ifndef CW_CPU_CORE_H
#define CW_CPU_CORE_H

#include "frontend/cpu/cache.h"
#include "frontend/report/cpu_report.h"
#include "gpu_model/config.h"

typedef struct cw_core_request {
    uint64_t line;
    uint64_t cycle; // since the counters were taken, without the stalls for earlier requests
    bool dirties;   // it only tells of a store, and the core does not wait for it
} cw_core_request;

typedef struct cw_cpu_core {
    cw_cpu_counters counters; // since they were last taken
    uint64_t slots;           // of issue, cpu.ipc a cycle, that have passed since then
    uint64_t due_slots;       // its simulator is to catch up from there on; a request makes it 0
    uint64_t ipc, line_shift, l2_cycles;
    cw_cpu_cache l1i, l1d, l2;
    cw_core_request *requests;
    size_t request_count, request_capacity;
    bool out_of_memory;
} cw_cpu_core;

// `config` has been checked. Fails only for want of memory.
bool cw_cpu_core_start(cw_cpu_core *core, const cw_config *config);
void cw_cpu_core_release(cw_cpu_core *core);

// A basic block of so many instructions, which lies in those bytes.
void cw_cpu_core_run(cw_cpu_core *core, uint64_t address, uint64_t bytes, uint64_t instructions);

void cw_cpu_core_access(cw_cpu_core *core, uint64_t address, uint64_t bytes, bool stores);

// Moves the core's counts and its whole cycles to `total`, and forgets its requests.
void cw_cpu_core_take(cw_cpu_core *core, cw_cpu_counters *total);

#endif
