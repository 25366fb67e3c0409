// What the warps of one SM pay for sharing something: banks, an atomic's address, a barrier. Each
// figure is in cycles for a warp's instruction, with 32 warps at work, unless it says otherwise.
#include "micro.h"

enum { THREADS = 1024, WARPS = THREADS / 32, UNROLL = 8, TURNS = 16, MOST_STRIDE = 64 };

// Times `body(i)`, for each i below UNROLL, turn after turn. It returns something that it loaded.
template <class Body> __device__ void time_turns(Timing *timing, int turns, Body body)
{
    uint32_t seen = body(0);
    __syncthreads();
    const uint32_t start = now();
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
#pragma unroll
        for (int i = 0; i < UNROLL; i++)
            seen ^= body(i);
    }
    __syncthreads_or(seen == 1);
    if (threadIdx.x == 0)
        *timing = {now() - start, seen};
}

template <class Launch> static double step_cycles(int warps, Launch launch)
{
    const int turns = TURNS * effort;
    return cycles_of([&](Timing *timing) { launch(timing, turns); }) / (turns * UNROLL * warps);
}

template <class Word> __global__ void load_shared(Timing *timing, int turns, int stride)
{
    __shared__ Word words[32 * MOST_STRIDE + UNROLL];
    const volatile Word *own = words + threadIdx.x % 32 * stride;
    time_turns(timing, turns, [&](int i) { return (uint32_t)own[i]; });
}

// The lanes' words are `stride` apart.
static double shared_stride(int stride)
{
    return step_cycles(WARPS, [&](Timing *timing, int turns) {
        load_shared<uint32_t><<<1, THREADS>>>(timing, turns, stride);
    });
}

static double shared_bandwidth(int)
{
    return 32 * sizeof(uint64_t) / step_cycles(WARPS, [&](Timing *timing, int turns) {
               load_shared<uint64_t><<<1, THREADS>>>(timing, turns, 1);
           });
}

// `zero` keeps a compiler from seeing that each turn loads the same words.
__global__ void load_global(Timing *timing, int turns, const uint32_t *words, int stride, int zero)
{
    const uint32_t *own = words + threadIdx.x % 64 * stride;
    time_turns(timing, turns, [&](int i) {
        own += i ? 0 : zero;
        return __ldca(own + 4 * i);
    });
}

// The same with hits in L1, as in gpu-benches' gpu-strides.
static double l1_stride(int stride)
{
    Buffer<uint32_t> words(64 * MOST_STRIDE + 4 * UNROLL);
    return step_cycles(WARPS, [&](Timing *timing, int turns) {
        load_global<<<1, THREADS>>>(timing, turns, words.at, stride, 0);
    });
}

__global__ void add_shared(Timing *timing, int turns, int sharers)
{
    __shared__ uint32_t words[THREADS];
    uint32_t *own = words + threadIdx.x / sharers;
    time_turns(timing, turns, [&](int) { return atomicAdd(own, threadIdx.x); });
}

__global__ void add_global(Timing *timing, int turns, uint32_t *words, int sharers)
{
    uint32_t *own = words + threadIdx.x / sharers;
    time_turns(timing, turns, [&](int) { return atomicAdd(own, threadIdx.x); });
}

// So many neighbouring lanes add to each word.
static double shared_atomic(int sharers)
{
    return step_cycles(WARPS, [&](Timing *timing, int turns) {
        add_shared<<<1, THREADS>>>(timing, turns, sharers);
    });
}

static double global_atomic(int sharers)
{
    Buffer<uint32_t> words(THREADS);
    return step_cycles(WARPS, [&](Timing *timing, int turns) {
        add_global<<<1, THREADS>>>(timing, turns, words.at, sharers);
    });
}

__global__ void synchronise(Timing *timing, int turns)
{
    time_turns(timing, turns, [](int) {
        __syncthreads();
        return 0;
    });
}

// Cycles for each barrier of a block of so many warps.
static double barrier(int warps)
{
    return step_cycles(
        1, [&](Timing *timing, int turns) { synchronise<<<1, 32 * warps>>>(timing, turns); });
}

int main(int argc, char **argv)
{
    const std::vector<int> strides = {1, 2, 3, 8, 13, 16, 17, 31, 32};
    return run_benchmarks(argc, argv,
                          {
                              {"shared_stride", shared_stride, "cycles", strides, MOST_STRIDE},
                              {"shared_bandwidth", shared_bandwidth, "bytes/cycle/SM"},
                              {"l1_stride", l1_stride, "cycles", strides, MOST_STRIDE},
                              {"shared_atomic", shared_atomic, "cycles", {1, 4, 32}, 32},
                              {"global_atomic", global_atomic, "cycles", {1, 4, 32}, 32},
                              {"barrier", barrier, "cycles", {1, 8, 32}, WARPS},
                          });
}
