// The bandwidth of each level of memory, with every SM at work, and that of the host link.
#include "micro.h"

#include <algorithm>

static double gigabytes_a_second(double bytes, double seconds)
{
    return bytes / seconds / 1e9;
}

enum { READERS = 512, LOADS = 32, CHUNK_FLOATS = READERS * LOADS };

__global__ void read_chunks(const float *__restrict__ memory, float *sink, int chunks, int turns)
{
    float sum = 0;
    int chunk = blockIdx.x * chunks / gridDim.x;
#pragma unroll 1
    for (int turn = 0; turn < turns; turn++) {
        const float *at = memory + (size_t)chunk * CHUNK_FLOATS + threadIdx.x;
#pragma unroll
        for (int i = 0; i < LOADS; i += 2)
            sum += at[i * READERS] * at[(i + 1) * READERS];
        chunk = chunk + 1 == chunks ? 0 : chunk + 1;
    }
    if (sum == 0.125f)
        *sink = sum;
}

// A block on each SM goes round the same footprint, as in gpu-benches' gpu-cache. They start at
// different places, to which they would drift in a long run.
static double cache_read(int kib)
{
    const size_t chunk_bytes = CHUNK_FLOATS * sizeof(float);
    const int chunks = blocks_for(kib, chunk_bytes / 1024), turns = 3 * effort * effort;
    Buffer<float> memory((size_t)chunks * CHUNK_FLOATS), sink(1);
    CUDA(cudaMemset(memory.at, 0, chunks * chunk_bytes));
    const auto work = [&](int shares) {
        read_chunks<<<device.multiProcessorCount, READERS>>>(memory.at, sink.at, chunks,
                                                             shares * turns);
    };
    work(2);
    return gigabytes_a_second((double)device.multiProcessorCount * turns * chunk_bytes,
                              seconds_a_share(work));
}

enum Stream { READ, WRITE, TRIAD };

template <Stream KIND> __global__ void stream_doubles(double *memory, size_t count)
{
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (KIND == WRITE)
        memory[i] = 0.5;
    else if (KIND == TRIAD)
        memory[i] = __ldg(&memory[count + i]) * __ldg(&memory[2 * count + i]) +
                    __ldg(&memory[3 * count + i]);
    else if (__ldg(&memory[i]) == 0.125)
        memory[i] = 0;
}

// A double for each thread, as in gpu-benches' gpu-stream. `threads` are resident on an SM, in one
// block or, from 128, in two; shared memory keeps others out. With few, this times how soon a
// finished block is replaced.
template <Stream KIND> static double stream(int threads)
{
    const int resident = threads < 128 ? 1 : 2, arrays = KIND == TRIAD ? 4 : 1;
    const int block = std::min(threads, device.maxThreadsPerMultiProcessor) / resident;
    const bool full = block * resident == device.maxThreadsPerMultiProcessor;
    const int shared = full ? 0 : (int)device.sharedMemPerMultiprocessor / (resident + 1) + 1024;
    CUDA(cudaFuncSetAttribute(stream_doubles<KIND>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                              shared));
    const size_t block_bytes = arrays * block * sizeof(double);
    const size_t share =
        (size_t)device.multiProcessorCount * resident * effort * (full ? 12 / arrays : 32);
    // Writes reach DRAM only once L2 is full.
    const size_t lead = KIND != READ && full ? device.l2CacheSize / block_bytes * 5 / 4 : 1;
    Buffer<double> memory((lead + 3 * share) * arrays * block);
    double *fresh = memory.at;
    const auto run = [&](size_t blocks) {
        stream_doubles<KIND><<<blocks, block, shared>>>(fresh, blocks * block);
        fresh += blocks * arrays * block;
    };
    run(lead);
    return gigabytes_a_second((double)share * block_bytes,
                              seconds_a_share([&](int shares) { run(shares * share); }));
}

// In each round, a block moves on to the part that its neighbour had.
template <Stream KIND, bool IN_L2>
__global__ void sweep_vectors(uint4 *memory, size_t count, uint32_t rounds)
{
    uint32_t seen = 0;
    for (uint32_t round = 0; round < rounds; round++) {
        const uint32_t first = (blockIdx.x + round) % gridDim.x * blockDim.x + threadIdx.x;
        for (size_t i = first; i < count; i += gridDim.x * blockDim.x) {
            uint4 value = {first, first, first, first};
            if (KIND == READ)
                value = IN_L2 ? __ldcg(memory + i) : __ldca(memory + i);
            else if (IN_L2)
                __stwb(memory + i, value);
            else
                __stwt(memory + i, value);
            seen ^= value.x ^ value.y ^ value.z ^ value.w;
        }
    }
    if (seen == 1)
        memory->x = seen;
}

// These two stride a large grid over 16-byte elements, as mt4g does.
static int sweeping_blocks()
{
    return device.multiProcessorCount * device.maxBlocksPerMultiProcessor;
}

template <Stream KIND> static double l2_sweep(int)
{
    const size_t count = device.l2CacheSize / sizeof(uint4);
    Buffer<uint4> memory(count);
    const auto run = [&](int rounds) {
        sweep_vectors<KIND, true><<<sweeping_blocks(), 128>>>(memory.at, count, rounds);
    };
    // It takes some rounds for each part of L2 to fill with copies of the other's lines.
    const int lead = KIND == READ ? 4 : 0, share = 2 * effort;
    run(1);
    return gigabytes_a_second((double)share * device.l2CacheSize,
                              seconds_a_share([&](int shares) { run(lead + shares * share); }));
}

template <Stream KIND> static double dram_sweep(int)
{
    const size_t share = (size_t)sweeping_blocks() * 128 * 3 * effort;
    // Writes reach DRAM only once L2 is full.
    const size_t lead = KIND == READ ? 1 : device.l2CacheSize / sizeof(uint4) * 5 / 4;
    Buffer<uint4> memory(lead + 3 * share);
    uint4 *fresh = memory.at;
    const auto run = [&](size_t count) {
        sweep_vectors<KIND, false><<<sweeping_blocks(), 128>>>(fresh, count, 1);
        fresh += count;
    };
    const auto work = [&](int shares) { run(shares * share); };
    run(lead);
    return gigabytes_a_second((double)share * sizeof(uint4), seconds_a_share(work));
}

static double host_to_device(int)
{
    const size_t share = (size_t)effort << 20;
    Buffer<char> memory(2 * share);
    void *pinned;
    CUDA(cudaMallocHost(&pinned, 2 * share));
    const double seconds = seconds_a_share([&](int shares) {
        CUDA(cudaMemcpyAsync(memory.at, pinned, shares * share, cudaMemcpyHostToDevice));
    });
    CUDA(cudaFreeHost(pinned));
    return gigabytes_a_second((double)share, seconds);
}

int main(int argc, char **argv)
{
    return run_benchmarks(argc, argv,
                          {
                              {"cache_read", cache_read, "GB/s", {64, 1152, 2944, 14336}, 1 << 20},
                              {"stream_read", stream<READ>, "GB/s", {32, 256, 2048}, 2048},
                              {"stream_write", stream<WRITE>, "GB/s", {32, 256, 2048}, 2048},
                              {"stream_triad", stream<TRIAD>, "GB/s", {2048}, 2048},
                              {"l2_sweep_read", l2_sweep<READ>, "GB/s"},
                              {"l2_sweep_write", l2_sweep<WRITE>, "GB/s"},
                              {"dram_sweep_read", dram_sweep<READ>, "GB/s"},
                              {"dram_sweep_write", dram_sweep<WRITE>, "GB/s"},
                              {"host_to_device", host_to_device, "GB/s"},
                          });
}
