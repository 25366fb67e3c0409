// What the microbenchmarks share. Each program is run as
//
//     PROGRAM [--effort N] [NAME[:SIZE]...]
//
// and prints a line "NAME[:SIZE],VALUE,UNIT" for each name, or for all that it has. Effort 1 is
// enough for a simulator, which has no noise. A real GPU needs some tens.
#ifndef MICRO_H
#define MICRO_H

#include "../../workloads/check.h"

#include <string.h>
#include <string>

struct Benchmark {
    const char *name;
    double (*run)(int size); // NAN if this GPU or build lacks what it measures
    const char *unit;
    std::vector<int> sizes; // to run if none is named; empty if it takes none
    int largest;
};

static int effort = 1;
static cudaDeviceProp device;

__device__ __forceinline__ uint32_t now()
{
    uint32_t cycle;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(cycle)::"memory");
    return cycle;
}

// Device memory for one benchmark. Nothing has touched it, so it is in no cache.
template <class T> struct Buffer {
    T *at;
    explicit Buffer(size_t count)
    {
        CUDA(cudaMalloc((void **)&at, count * sizeof(T)));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer()
    {
        CUDA(cudaFree(at));
    }
};

// What a kernel that times itself leaves. It writes `sink` to keep its work from being dropped.
struct Timing {
    uint32_t cycles, sink;
};

// The cycles that a launch reports, the second time, when its code is in the caches.
template <class Launch> static double cycles_of(Launch launch)
{
    Buffer<Timing> timing(1);
    launch(timing.at);
    launch(timing.at);
    return to_host(timing.at, 1)[0].cycles;
}

template <class Work> static double seconds_of(Work work)
{
    cudaEvent_t start, stop;
    float milliseconds;
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&stop));
    CUDA(cudaDeviceSynchronize()); // or earlier work would hide this one's launch
    CUDA(cudaEventRecord(start));
    work();
    CUDA(cudaGetLastError());
    CUDA(cudaEventRecord(stop));
    CUDA(cudaEventSynchronize(stop));
    CUDA(cudaEventElapsedTime(&milliseconds, start, stop));
    CUDA(cudaEventDestroy(start));
    CUDA(cudaEventDestroy(stop));
    return milliseconds / 1e3;
}

// The seconds that one more share of work takes. That leaves the launch and the ramps out, as a run
// of gigabytes would. `work(shares)` is called with 1 and then with 2.
template <class Work> static double seconds_a_share(Work work)
{
    const double one = seconds_of([&] { work(1); });
    return seconds_of([&] { work(2); }) - one;
}

static void report(const Benchmark &benchmark, int size)
{
    const double value = benchmark.run(size);
    const std::string suffix = benchmark.sizes.empty() ? "" : ":" + std::to_string(size);
    if (!isnan(value))
        printf("%s%s,%.6g,%s\n", benchmark.name, suffix.c_str(), value, benchmark.unit);
    fflush(stdout);
}

static int usage(const std::vector<Benchmark> &benchmarks, const char *word)
{
    fprintf(stderr, "%s: cannot use '%s'\nusage: %s [--effort 1..256] [NAME[:SIZE]...]\n",
            program_name, word, program_name);
    for (const Benchmark &benchmark : benchmarks)
        fprintf(stderr, benchmark.sizes.empty() ? "  %s\n" : "  %s:1..%d\n", benchmark.name,
                benchmark.largest);
    return 2;
}

// 0 unless all of the text is a number from 1 to `largest`.
static int number_up_to(const char *text, int largest)
{
    char *end;
    const long number = strtol(text, &end, 10);
    return *end || number < 1 || number > largest ? 0 : (int)number;
}

static int run_benchmarks(int argc, char **argv, const std::vector<Benchmark> &benchmarks)
{
    program_name = argv[0];
    const int first = argc > 2 && !strcmp(argv[1], "--effort") ? 3 : 1;
    if (first > 1 && !(effort = number_up_to(argv[2], 256)))
        return usage(benchmarks, argv[2]);
    std::vector<std::pair<const Benchmark *, int>> chosen;
    const auto choose_all_sizes = [&](const Benchmark &benchmark) {
        for (int size : benchmark.sizes.empty() ? std::vector<int>{0} : benchmark.sizes)
            chosen.push_back({&benchmark, size});
    };
    for (int i = first; i < argc; i++) {
        const char *colon = strchr(argv[i], ':');
        const std::string name(argv[i], strcspn(argv[i], ":"));
        const size_t before = chosen.size();
        for (const Benchmark &benchmark : benchmarks) {
            if (name == benchmark.name && !colon)
                choose_all_sizes(benchmark);
            else if (name == benchmark.name && number_up_to(colon + 1, benchmark.largest))
                chosen.push_back({&benchmark, atoi(colon + 1)});
        }
        if (chosen.size() == before)
            return usage(benchmarks, argv[i]);
    }
    for (size_t i = 0; first == argc && i < benchmarks.size(); i++)
        choose_all_sizes(benchmarks[i]);
    CUDA(cudaGetDeviceProperties(&device, 0));
    for (const auto &choice : chosen)
        report(*choice.first, choice.second);
    return 0;
}

#endif
