// What it costs to launch a kernel, and each of its blocks.
#include "micro.h"

__global__ void nothing()
{
}

__global__ void scale(double *__restrict__ to, const double *__restrict__ from)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] * 0.25;
}

template <class Launch> static double period_us(Launch launch)
{
    const int share = 8 * effort * effort;
    launch();
    const double seconds = seconds_a_share([&](int shares) {
        for (int i = 0; i < shares * share; i++)
            launch();
    });
    return seconds / share * 1e6;
}

static double empty_period(int)
{
    return period_us([] { nothing<<<1, 32>>>(); });
}

// Each launch moves 64 KiB, as the smallest of gpu-benches' gpu-small-kernels does.
static double small_period(int)
{
    enum { COUNT = 4096, THREADS = 256 };
    Buffer<double> to(COUNT), from(COUNT);
    return period_us([&] { scale<<<COUNT / THREADS, THREADS>>>(to.at, from.at); });
}

// The time that each further empty block of so many threads adds, on the whole GPU.
static double block_interval(int threads)
{
    const int share = 4096 * effort;
    nothing<<<1, threads>>>();
    return seconds_a_share([&](int shares) { nothing<<<shares * share, threads>>>(); }) / share *
           1e9;
}

int main(int argc, char **argv)
{
    return run_benchmarks(argc, argv,
                          {
                              {"empty_period", empty_period, "us"},
                              {"small_period", small_period, "us"},
                              {"block_interval", block_interval, "ns", {32, 512, 1024}, 1024},
                          });
}
