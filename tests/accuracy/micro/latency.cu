// The latency of each level of memory, as one thread sees it.
#include "micro.h"

enum { LINE_BYTES = 128, LINE_WORDS = LINE_BYTES / sizeof(void *), HOPS = 2048, UNROLL = 32 };

// Visits every line once in `lines` steps, far from the one before.
__device__ uint32_t line_at(uint32_t step, uint32_t lines)
{
    return (uint32_t)(step * 2654435761ull % lines); // a prime
}

// Only the lines that the timed hops visit need pointers.
__global__ void link_lines(void **memory, uint32_t lines, uint32_t hops)
{
    for (uint32_t step = threadIdx.x; step < min(lines, hops); step += blockDim.x)
        memory[(size_t)line_at(step, lines) * LINE_WORDS] =
            memory + (size_t)line_at(step + 1, lines) * LINE_WORDS;
}

// The warp first goes round all the lines in the chase's order, 32 at a time. That leaves the
// caches as a lap of the chase would, in far less time.
__global__ void chase_lines(Timing *timing, void **memory, uint32_t lines, uint32_t hops)
{
    uintptr_t seen = 0;
    for (uint32_t step = threadIdx.x; step < lines; step += blockDim.x)
        seen |= (uintptr_t)memory[(size_t)line_at(step, lines) * LINE_WORDS];
    if (__syncthreads_or(seen == 1) || threadIdx.x)
        return;
    void **at = memory;
    const uint32_t start = now();
#pragma unroll 1
    for (uint32_t hop = 0; hop < hops; hop += UNROLL) {
#pragma unroll
        for (int i = 0; i < UNROLL; i++)
            asm volatile("ld.global.u64 %0, [%0];" : "+l"(at));
    }
    timing->sink = (uint32_t)(uintptr_t)at;
    timing->cycles = now() - start;
}

// A pointer in each line of a footprint, in scattered order: the method of gpu-benches.
static double chase(int kib)
{
    const uint32_t lines = kib * (1024 / LINE_BYTES), hops = HOPS * effort;
    Buffer<void *> memory((size_t)lines * LINE_WORDS);
    Buffer<Timing> timing(1);
    CUDA(cudaFuncSetAttribute(chase_lines, cudaFuncAttributePreferredSharedMemoryCarveout, 0));
    link_lines<<<1, 256>>>(memory.at, lines, hops);
    chase_lines<<<1, 32>>>(timing.at, memory.at, lines, hops);
    return (double)to_host(timing.at, 1)[0].cycles / hops;
}

enum { RING = 256 };

// An array of indices, so that each hop also works out an address.
__global__ void chase_shared(Timing *timing, uint32_t hops)
{
    __shared__ uint32_t next[RING];
    for (uint32_t i = 0; i < RING; i++)
        next[i] = (i + 1) % RING;
    uint32_t at = 0;
    const uint32_t start = now();
#pragma unroll UNROLL
    for (uint32_t hop = 0; hop < hops; hop++)
        at = next[at];
    timing->sink = at;
    timing->cycles = now() - start;
}

static double shared_chase(int)
{
    const uint32_t hops = HOPS * effort;
    return cycles_of([&](Timing *timing) { chase_shared<<<1, 1>>>(timing, hops); }) / hops;
}

// Each atomic's address depends on the value that the one before it returned.
__global__ void chase_atomics(Timing *timing, uint32_t *zeros, uint32_t hops, uint32_t zero)
{
    uint32_t at = threadIdx.x;
    const uint32_t start = now();
#pragma unroll 4
    for (uint32_t hop = 0; hop < hops; hop++)
        at = atomicAdd(zeros + at, zero);
    timing->sink = at;
    timing->cycles = now() - start;
}

static double atomic_chase(int)
{
    const uint32_t hops = RING * effort;
    Buffer<uint32_t> word(1);
    CUDA(cudaMemset(word.at, 0, sizeof(uint32_t)));
    return cycles_of([&](Timing *timing) { chase_atomics<<<1, 1>>>(timing, word.at, hops, 0); }) /
           hops;
}

// The rest time each load between two readings of the clock, as mt4g does. A store of the value
// keeps the second from being taken before the load is back.
enum Level { L1, L2, DRAM, SHARED, CONSTANT };

__constant__ uint32_t constant_next[RING];

#define TIMED(load, address)                                                                \
    asm volatile("mov.u32 %0, %%clock; " load " %1, [%3]; st.volatile.shared.u32 [%4], %1;" \
                 "mov.u32 %2, %%clock;"                                                     \
                 : "=&r"(start), "=&r"(at), "=&r"(end)                                      \
                 : "l"(address), "l"(__cvta_generic_to_shared(&sink))                       \
                 : "memory")

template <Level LEVEL> __global__ void time_loads(Timing *timing, const uint32_t *next)
{
    __shared__ uint32_t shared_next[RING], sink;
    for (uint32_t i = 0; i < RING; i++)
        shared_next[i] = (i + 1) % RING;
    uint32_t at = threadIdx.x, cycles = 0, start, end;
    for (int lap = LEVEL == DRAM; lap < 2; lap++) { // the first warms the cache
        cycles = 0;
#pragma unroll 1
        for (int i = 0; i < RING; i++) {
            if (LEVEL == L1)
                TIMED("ld.global.ca.u32", next + at);
            else if (LEVEL == SHARED)
                TIMED("ld.shared.u32", __cvta_generic_to_shared(shared_next + at));
            else if (LEVEL == CONSTANT)
                TIMED("ld.const.u32", __cvta_generic_to_constant(constant_next + at));
            else
                TIMED("ld.global.cg.u32", next + at);
            cycles += end - start;
        }
    }
    timing->cycles = cycles;
}

__global__ void link_indices(uint32_t *next, uint32_t stride)
{
    next[threadIdx.x * stride] = (threadIdx.x + 1) % RING * stride;
}

__global__ void overwrite(uint4 *memory)
{
    memory[blockIdx.x * (size_t)blockDim.x + threadIdx.x] = {};
}

template <Level LEVEL> static double timed(int)
{
    const uint32_t stride = LEVEL == DRAM ? (4 << 20) / sizeof(uint32_t) + 32 * 37 : 1;
    Buffer<uint32_t> next((size_t)RING * stride);
    Buffer<Timing> timing(1);
    link_indices<<<1, RING>>>(next.at, stride);
    if (LEVEL == CONSTANT)
        CUDA(
            cudaMemcpyToSymbol(constant_next, to_host(next.at, RING).data(), sizeof constant_next));
    if (LEVEL == DRAM) { // pushes the indices out of L2
        const int blocks = device.l2CacheSize / 4 * 5 / (256 * sizeof(uint4));
        Buffer<uint4> other((size_t)blocks * 256);
        overwrite<<<blocks, 256>>>(other.at);
    }
    time_loads<LEVEL><<<1, 1>>>(timing.at, next.at);
    return (double)to_host(timing.at, 1)[0].cycles / RING;
}

int main(int argc, char **argv)
{
    const std::vector<int> footprints = {16,   64,    96,    160,   224,   320,   1024,  4096,
                                         8192, 16384, 26624, 37888, 55296, 76800, 163840};
    return run_benchmarks(argc, argv,
                          {
                              {"chase", chase, "cycles", footprints, 4 << 20},
                              {"shared_chase", shared_chase, "cycles"},
                              {"atomic_chase", atomic_chase, "cycles"},
                              {"timed_l1", timed<L1>, "cycles"},
                              {"timed_l2", timed<L2>, "cycles"},
                              {"timed_dram", timed<DRAM>, "cycles"},
                              {"timed_shared", timed<SHARED>, "cycles"},
                              {"timed_constant", timed<CONSTANT>, "cycles"},
                          });
}
