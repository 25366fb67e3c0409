// C++ as device code is written, to exercise the PTX that nvcc makes of it. Each function runs on
// the host as well, which gives the expected results.
#include "../workloads/check.h"

#include <assert.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_fp16.h>

#define BOTH __host__ __device__
namespace cg = cooperative_groups;

enum { THREADS = 128 };

struct Mixed {
    char tag;
    short count;
    float weight;
    double total;
    unsigned char bytes[5];
};

struct Large {
    int values[200];
};

BOTH __noinline__ Mixed blend(Mixed a, Mixed b, signed char shift, bool swap)
{
    Mixed result = swap ? b : a;
    result.tag = (char)(a.tag ^ b.tag);
    result.count += shift;
    result.total += a.weight + b.weight;
    result.bytes[a.count % 5] = b.bytes[b.count % 5];
    return result;
}

BOTH __noinline__ int pick(Large table, int index)
{
    table.values[index % 200] += 7;
    return table.values[index % 200] + table.values[(index * 3) % 200];
}

BOTH __noinline__ void bump(int *where, int amount)
{
    *where += amount;
}

struct Structs {
    BOTH static double at(int i)
    {
        Mixed a = {(char)i, (short)(i * 3), 0.5f * i, 1.0 * i, {1, 2, 3, 4, 5}};
        Mixed b = {7, (short)(i + 1), 2.0f, -3.0, {9, 8, 7, 6, (unsigned char)(i + 150)}};
        Mixed c = blend(blend(a, b, -100, i & 1), a, 5, i & 2);
        Large table;
        for (int k = 0; k < 200; k++)
            table.values[k] = k * i;
        int sum = pick(table, i) + table.values[i];
        bump(&sum, c.tag + c.count);
        for (int k = 0; k < 5; k++)
            sum = sum * 3 + c.bytes[k];
        return sum + c.total;
    }
};

struct Switches {
    BOTH static double at(int i)
    {
        unsigned x = i;
        for (int turn = 0; turn < 5 + i % 7; turn++) {
            switch (x % 11) {
            case 0: x = x * 7 + 3; break;
            case 1: x += 5; // fall through
            case 2: x ^= 0x55; break;
            case 3: continue;
            case 4: x = x / 3 + turn; break;
            case 5: return -1.0 * x;
            case 6:
            case 7: x = ~x >> 20; break;
            case 9: x -= 2 * i; break;
            default: x++;
            }
            x += turn;
        }
        return x;
    }
};

struct WideIntegers {
    BOTH static double at(int i)
    {
        unsigned __int128 big = (unsigned __int128)0x9e3779b97f4a7c15ull * (i + 3) * 0x1234567;
        long long signed_part = (long long)(big >> 40) / (i - 200);
        return (double)((unsigned long long)(big >> 64) % 1000003 + signed_part % 99991 +
                        (signed char)(i * 37) + (unsigned short)(i * 1999));
    }
};

// The large arguments take the slow paths, with their tables and local arrays.
struct DoubleMath {
    BOTH static double at(int i)
    {
        double x = 0.375 * i + 0.125;
        return sin(x) + cos(x * 1e12) + pow(x, 0.75) + exp(-x) + log(x) + atan2(x, 3.0) + tanh(x) +
               erf(x / 9) + cbrt(x) + fmod(x * 1e9, 7.0) + lgamma(x + 1);
    }
};

struct SingleMath {
    BOTH static double at(int i)
    {
        float x = 0.375f * i + 0.125f;
        return (double)sinf(x) + cosf(x * 1048576.0f) + powf(x, 0.75f) + expf(-x) + logf(x) +
               atanf(x) + sqrtf(x) + 1 / x + hypotf(x, 2) + floorf(x) + erfcf(x / 9);
    }
};

struct Halves {
    BOTH static double at(int i)
    {
        __half2 pair = __floats2half2_rn(0.25f * i, 100.0f - i);
        __half sum = __hadd(__low2half(pair), __high2half(pair));
        return __half2float(__hmul(sum, __float2half(0.5f))) + __high2float(__hsub2(pair, pair));
    }
};

template <class Function> __global__ void tabulate(double *out)
{
    assert(threadIdx.x < THREADS);
    out[threadIdx.x] = Function::at(threadIdx.x);
}

template <class Function> static void compare(const char *name, double tolerance)
{
    double *out = device_poisoned<double>(THREADS);
    tabulate<Function><<<1, THREADS>>>(out);
    std::vector<double> got = to_host(out, THREADS);
    for (int i = 0; i < THREADS; i++)
        expect_close(name, i, got[i], Function::at(i), tolerance);
}

__device__ int primes[] = {2, 3, 5, 7};
__device__ int *last_primes = &primes[2];
__constant__ short squares[6] = {0, 1, 4, 9, -16};

__global__ void spaces(Large table, int *out)
{
    extern __shared__ int dynamic[];
    __shared__ int fixed[THREADS];
    int own[4] = {0}, i = threadIdx.x;
    dynamic[i] = fixed[i] = out[i] = 0;
    int *places[] = {&dynamic[i], &fixed[i], &own[i % 4], &out[i]};
    bump(places[i % 4], 1000 + i);
    out[i] = out[i] + 2 * dynamic[i] + 3 * fixed[i] + 4 * own[2] + table.values[i + 9] +
             last_primes[i % 2] + squares[i % 6] + __isShared(places[i % 4]);
}

static void check_spaces()
{
    Large table;
    for (int k = 0; k < 200; k++)
        table.values[k] = k * k;
    int *out = device_poisoned<int>(THREADS);
    spaces<<<1, THREADS, THREADS * sizeof(int)>>>(table, out);
    std::vector<int> got = to_host(out, THREADS);
    const int weights[] = {2, 3, 4, 1}, constants[] = {0, 1, 4, 9, -16, 0};
    for (int i = 0; i < THREADS; i++)
        expect_equal("spaces", i, got[i],
                     weights[i % 4] * (1000 + i) + (i + 9) * (i + 9) + (i % 2 ? 7 : 5) +
                         constants[i % 6] + (i % 4 < 2));
}

__global__ void groups(int *out)
{
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    int i = block.thread_rank();
    int sum = cg::reduce(tile, i, cg::plus<int>());
    block.sync();
    sum += cg::reduce(cg::tiled_partition<64>(block), i % 64, cg::greater<int>()) - 63;
    out[i] = sum + 1000 * tile.shfl(i, 3) + 1000000 * __syncthreads_count(i % 3 == 0);
}

static void check_groups()
{
    int *out = device_poisoned<int>(THREADS);
    groups<<<1, THREADS>>>(out);
    std::vector<int> got = to_host(out, THREADS);
    for (int i = 0; i < THREADS; i++)
        expect_equal("groups", i, got[i], i / 8 * 64 + 28 + 1000 * (i / 8 * 8 + 3) + 43000000);
}

int main(int argc, char **argv)
{
    start("language", argc, argv, 1, 1, 1);
    compare<Structs>("structs", 0);
    compare<Switches>("switches", 0);
    compare<WideIntegers>("wide integers", 0);
    compare<DoubleMath>("double math", 1e-12);
    compare<SingleMath>("single math", 2e-5);
    compare<Halves>("halves", 0);
    check_spaces();
    check_groups();
    return pass();
}
