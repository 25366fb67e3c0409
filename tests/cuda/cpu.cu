// A CPU and a GPU that affect each other, for `cowarp run --cpu`. A scenario whose name starts with
// "bad" ends the run.
#include "scenario.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static __global__ void nothing()
{
}

static __global__ void idle(long long cycles)
{
    for (const long long start = clock64(); clock64() - start < cycles;)
        __nanosleep(500);
}

// Answers each odd count with the next even one.
extern "C" __global__ void answer(volatile int *count, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        while (*count != 2 * round + 1)
            continue;
        *count = 2 * round + 2;
    }
}

static volatile int *mapped_zero()
{
    int *word;
    CUDA(cudaHostAlloc(&word, sizeof *word, cudaHostAllocMapped));
    *word = 0;
    return word;
}

static long long now_ns()
{
    timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

SCENARIO(many_launches)
{
    for (int i = 0; i < 20; i++)
        nothing<<<1, 1>>>();
    CUDA(cudaDeviceSynchronize());
}

// The test sets host.latency to 1 us, and a round takes from one to two round trips.
SCENARIO(a_counter_goes_back_and_forth)
{
    const int rounds = 50;
    volatile int *count = mapped_zero();
    answer<<<1, 1>>>(count, rounds + 1);
    long long start = 0;
    for (int round = 0; round <= rounds; round++) {
        *count = 2 * round + 1;
        while (*count != 2 * round + 2)
            continue;
        start = round ? start : now_ns();
    }
    const long long round_ns = (now_ns() - start) / rounds;
    EXPECT(round_ns >= 2000 && round_ns < 5000);
    CUDA(cudaDeviceSynchronize());
}

SCENARIO(a_copy_a_kernel_and_the_cpu_overlap)
{
    const size_t bytes = 1 << 20;
    char *host, *device;
    cudaStream_t copying, computing;
    CUDA(cudaMallocHost(&host, bytes));
    CUDA(cudaMalloc(&device, bytes));
    CUDA(cudaMemset(device, 7, bytes));
    CUDA(cudaStreamCreate(&copying));
    CUDA(cudaStreamCreate(&computing));
    const auto time_ns = [&](bool copies, bool computes, bool spins) {
        const long long start = now_ns();
        if (copies)
            CUDA(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, copying));
        if (computes)
            idle<<<1, 1, 0, computing>>>(120000);
        while (spins && ((volatile char *)host)[bytes - 1] != 7) // it arrives with no call
            continue;
        CUDA(cudaDeviceSynchronize());
        return now_ns() - start;
    };
    host[bytes - 1] = 0;
    time_ns(true, true, true);
    const long long copy = time_ns(true, false, false), kernel = time_ns(false, true, false);
    EXPECT(copy > 50000 && kernel > 50000);
    EXPECT(time_ns(true, true, false) < std::max(copy, kernel) + 10000);
}

SCENARIO(a_sleep_lets_the_gpu_run)
{
    idle<<<1, 1>>>(100000);
    REFUSED(cudaStreamQuery(0), cudaErrorNotReady);
    const long long start = now_ns();
    usleep(1000);
    const long long slept = now_ns() - start;
    EXPECT(slept >= 1000000 && slept < 1010000);
    CUDA(cudaStreamQuery(0));
}

static __global__ void stream_through(const float4 *from, float4 *to, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        to[i] = from[i];
}

// Each runs alone, and then beside the other. The CPU tells the test its two times.
SCENARIO(a_cpu_and_a_kernel_stream)
{
    const int count = 1 << 16;
    float4 *from, *to;
    static volatile char host[1 << 12][64];
    CUDA(cudaMalloc(&from, count * sizeof *from));
    CUDA(cudaMalloc(&to, count * sizeof *to));
    const auto cpu_ns = [&] {
        const long long start = now_ns();
        for (auto &line : host)
            line[0] = 1;
        return now_ns() - start;
    };
    for (int warm = 0; warm < 2; warm++) {
        stream_through<<<16, 256>>>(from, to, count);
        CUDA(cudaDeviceSynchronize());
    }
    const long long alone = cpu_ns();
    stream_through<<<16, 256>>>(from, to, count);
    fprintf(stderr, "%lld %lld\n", alone, cpu_ns());
    while (cudaStreamQuery(0) == cudaErrorNotReady) // the kernel outlasts one pass
        cpu_ns();
}

SCENARIO(a_second_passes)
{
    nothing<<<1, 1>>>();
    usleep(1000000);
    nothing<<<1, 1>>>();
}

SCENARIO(bad_both_wait)
{
    answer<<<1, 1>>>(mapped_zero(), 1);
    fputs("waiting\n", stderr);
    cudaDeviceSynchronize();
}

SCENARIO(bad_both_spin)
{
    volatile int *count = mapped_zero();
    answer<<<1, 1>>>(count, 1);
    while (*count != 2)
        continue;
}

SCENARIO(bad_the_cpu_spins_alone)
{
    volatile int *count = mapped_zero();
    answer<<<1, 1>>>(count, 0);
    while (*count != 2)
        continue;
}

SCENARIO(bad_pointer)
{
    void *device, *host = mmap(nullptr, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CUDA(cudaMalloc(&device, 4096));
    cudaMemcpy(host, device, 4096, cudaMemcpyDeviceToHost);
}

SCENARIO(bad_mailbox)
{
    ioctl(-1, 0x4357, 8);
}

SCENARIO(bad_crash)
{
    answer<<<1, 1>>>(mapped_zero(), 1);
    abort();
}

SCENARIO(bad_exit)
{
    answer<<<1, 1>>>(mapped_zero(), 1);
    _exit(3);
}
