// Histograms of latency, in core cycles, with four buckets to an octave.
#ifndef CW_LATENCIES_H
#define CW_LATENCIES_H

#include "gpu_model/basics.h"

// X(NAME, name, meaning)
// clang-format off
#define CW_LATENCIES(X) \
    X(LOAD, "latency.load", "global, local and texture loads and atomics, by the time from issue until their result is ready") \
    X(XBAR, "latency.xbar", "requests to L2, by the time from leaving L1 to the reply's arrival") \
    X(DRAM, "latency.dram", "reads from DRAM that a request was waiting for, by the time from leaving L2 to the fill")
// clang-format on

typedef enum cw_latency {
#define X(id, ...) CW_LATENCY_##id,
    CW_LATENCIES(X)
#undef X
        CW_LATENCY_COUNT
} cw_latency;

// One bucket lies below the octaves, and one above.
enum {
    CW_LEAST_LATENCY_BITS = 4,
    CW_LATENCY_OCTAVES = 11,
    CW_LATENCY_BUCKETS = 4 * CW_LATENCY_OCTAVES + 2
};

static inline unsigned cw_latency_bucket(uint64_t cycles)
{
    if (cycles >> CW_LEAST_LATENCY_BITS == 0)
        return 0;
    const unsigned bits = 63 - (unsigned)__builtin_clzll(cycles);
    const uint64_t bucket = 1 + 4 * (bits - CW_LEAST_LATENCY_BITS) + (cycles >> (bits - 2) & 3);
    return (unsigned)cw_min(bucket, CW_LATENCY_BUCKETS - 1);
}

// The least latency that falls in a bucket.
static inline uint64_t cw_latency_bound(unsigned bucket)
{
    return bucket ? (4ULL + (bucket - 1) % 4) << ((bucket - 1) / 4 + CW_LEAST_LATENCY_BITS - 2) : 0;
}

#endif
