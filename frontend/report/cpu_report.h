// What a simulated CPU has done: the `cpu` object of the statistics.
#ifndef CW_CPU_REPORT_H
#define CW_CPU_REPORT_H

#include "gpu_model/basics.h"

// X(field, name, meaning)
// clang-format off
#define CW_CPU_COUNTERS(X) \
    X(instructions, "instructions", "instructions of the program and its libraries, CUDA's included") \
    X(cycles, "cycles", "cycles of `cpu.clock` from the program's first instruction to its end") \
    X(stall_cycles, "stall_cycles", "those spent on misses of the first-level caches") \
    X(wait_cycles, "wait_cycles", "those skipped while a CUDA call waited for the GPU") \
    X(sleep_cycles, "sleep_cycles", "those skipped while the program slept") \
    X(l1i_accesses, "l1i.accesses", "lines fetched: each that a basic block lies in") \
    X(l1i_misses, "l1i.misses", "those not in the instruction cache") \
    X(l1d_accesses, "l1d.accesses", "loads and stores of at most 8 bytes, once for each line") \
    X(l1d_misses, "l1d.misses", "those not in the data cache") \
    X(l2_accesses, "l2.accesses", "misses of both") \
    X(l2_misses, "l2.misses", "those not in L2") \
    X(l3_accesses, "l3.accesses", "misses of L2") \
    X(l3_misses, "l3.misses", "those not in L3, which go to memory") \
    X(l3_prefetches, "l3.prefetches", "lines that L3 fetched ahead of their use") \
    X(l3_write_backs, "l3.write_backs", "lines that it wrote back to memory")
// clang-format on

typedef struct cw_cpu_counters {
#define X(field, name, meaning) uint64_t field;
    CW_CPU_COUNTERS(X)
#undef X
} cw_cpu_counters;

typedef struct cw_cpu_report {
    cw_cpu_counters counters;
    bool repeatable;
} cw_cpu_report;

#endif
