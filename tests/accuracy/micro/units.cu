// The latency and throughput of each class of unit, on one SM. A latency is that of a chain of
// dependent instructions in one warp; a throughput is that of 32 warps with two chains each.
#include "micro.h"

#include <mma.h>

// An operation has a State, which step() changes and bits() folds into a word, and does WORK
// operations for a warp. It needs compute capability ARCH / 100.
#define SCALAR(Name, Type, constraint, work, text)                            \
    struct Name {                                                             \
        enum { WORK = 32 * work, ARCH = 700, UNROLL = 128 };                  \
        Type value, operand;                                                  \
        __device__ void start(int seed)                                       \
        {                                                                     \
            value = (Type)(seed + threadIdx.x);                               \
            operand = (Type)seed;                                             \
        }                                                                     \
        __device__ void step()                                                \
        {                                                                     \
            asm volatile(text : "+" constraint(value) : constraint(operand)); \
        }                                                                     \
        __device__ uint32_t bits() const                                      \
        {                                                                     \
            return (uint32_t)value;                                           \
        }                                                                     \
    }

// A multiply-add counts as two operations.
SCALAR(IntMad, int, "r", 2, "mad.lo.s32 %0, %0, %1, %1;");
SCALAR(Fp16Fma, int, "r", 4, "fma.rn.f16x2 %0, %0, %1, %1;");
SCALAR(Fp32Fma, float, "f", 2, "fma.rn.f32 %0, %0, %1, %1;");
SCALAR(Fp64Fma, double, "d", 2, "fma.rn.f64 %0, %0, %1, %1;");
SCALAR(FastRoot, float, "f", 1, "sqrt.approx.ftz.f32 %0, %0;");
SCALAR(Convert, int, "r", 1, "{.reg .f32 f; cvt.rn.f32.s32 f, %0; mov.b32 %0, f;}");
SCALAR(Shuffle, int, "r", 1, "shfl.sync.bfly.b32 %0, %0, %1, 31, -1;");
SCALAR(Fp32Div, float, "f", 1, "div.rn.f32 %0, %1, %0;");
SCALAR(Fp64Div, double, "d", 1, "div.rn.f64 %0, %1, %0;");
SCALAR(Fp64Root, double, "d", 1, "sqrt.rn.f64 %0, %0;");

// These count multiply-adds.
struct Wmma {
    enum { WORK = 16 * 16 * 16, ARCH = 700, UNROLL = 32 };
    nvcuda::wmma::fragment<nvcuda::wmma::matrix_a, 16, 16, 16, half, nvcuda::wmma::row_major> a;
    nvcuda::wmma::fragment<nvcuda::wmma::matrix_b, 16, 16, 16, half, nvcuda::wmma::col_major> b;
    nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sum;
    __device__ void start(int seed)
    {
        nvcuda::wmma::fill_fragment(a, (half)seed);
        nvcuda::wmma::fill_fragment(b, (half)seed);
        nvcuda::wmma::fill_fragment(sum, (float)seed);
    }
    __device__ void step()
    {
        nvcuda::wmma::mma_sync(sum, a, b, sum);
    }
    __device__ uint32_t bits() const
    {
        uint32_t all = 0;
        for (int i = 0; i < sum.num_elements; i++)
            all ^= __float_as_uint(sum.x[i]);
        return all;
    }
};

#define MMA(Name, k, arch, types, a, b)                                                      \
    struct Name {                                                                            \
        enum { WORK = 16 * 8 * k, ARCH = arch, UNROLL = 32 };                                \
        uint32_t sum[4], operand;                                                            \
        __device__ void start(int seed)                                                      \
        {                                                                                    \
            operand = sum[0] = sum[1] = sum[2] = sum[3] = seed;                              \
        }                                                                                    \
        __device__ void step()                                                               \
        {                                                                                    \
            asm volatile("mma.sync.aligned.m16n8k" #k ".row.col." types " {%0,%1,%2,%3}, " a \
                         ", " b ", {%0,%1,%2,%3};"                                           \
                         : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])            \
                         : "r"(operand));                                                    \
        }                                                                                    \
        __device__ uint32_t bits() const                                                     \
        {                                                                                    \
            return sum[0] ^ sum[1] ^ sum[2] ^ sum[3];                                        \
        }                                                                                    \
    }

MMA(HalfK8, 8, 750, "f32.f16.f16.f32", "{%4,%4}", "{%4}");
MMA(HalfK16, 16, 800, "f32.f16.f16.f32", "{%4,%4,%4,%4}", "{%4,%4}");
MMA(Tf32K8, 8, 800, "f32.tf32.tf32.f32", "{%4,%4,%4,%4}", "{%4,%4}");
MMA(Int8K32, 32, 800, "s32.s8.s8.s32", "{%4,%4,%4,%4}", "{%4,%4}");

#ifndef __CUDA_ARCH__
#define BUILT_FOR 0
#else
#define BUILT_FOR __CUDA_ARCH__
#endif

// Reports 0 cycles if the build lacks the operation.
template <class Op, int CHAINS> __global__ void chains(Timing *timing, int turns, int seed)
{
    timing->cycles = 0;
    if constexpr (BUILT_FOR >= Op::ARCH) {
        Op ops[CHAINS];
        for (int chain = 0; chain < CHAINS; chain++)
            ops[chain].start(seed + chain);
        __syncthreads();
        const uint32_t start = now();
#pragma unroll 1
        for (int turn = 0; turn < turns; turn++) {
#pragma unroll
            for (int i = 0; i < Op::UNROLL; i++)
                ops[i % CHAINS].step();
        }
        __syncthreads();
        const uint32_t cycles = now() - start;
        if (threadIdx.x == 0)
            timing->cycles = cycles;
        for (const Op &op : ops)
            timing->sink ^= op.bits();
    }
}

// Cycles for each step of each warp.
template <class Op, int CHAINS> static double step_cycles(int warps, int turns)
{
    const double cycles = cycles_of(
        [&](Timing *timing) { chains<Op, CHAINS><<<1, 32 * warps>>>(timing, turns * effort, 3); });
    return cycles ? cycles / (turns * effort * Op::UNROLL * warps) : NAN;
}

template <class Op> static double latency(int)
{
    return step_cycles<Op, 1>(1, 16);
}

template <class Op> static double throughput(int)
{
    return Op::WORK / step_cycles<Op, 2>(32, 4);
}

#define BOTH(name, Op, unit)                           \
    {name "_latency", latency<Op>, "cycles"},          \
    {                                                  \
        name "_rate", throughput<Op>, unit "/cycle/SM" \
    }

int main(int argc, char **argv)
{
    return run_benchmarks(argc, argv,
                          {
                              BOTH("int32", IntMad, "ops"),
                              BOTH("fp16", Fp16Fma, "ops"),
                              BOTH("fp32", Fp32Fma, "ops"),
                              BOTH("fp64", Fp64Fma, "ops"),
                              BOTH("sfu", FastRoot, "ops"),
                              BOTH("convert", Convert, "ops"),
                              BOTH("shuffle", Shuffle, "ops"),
                              BOTH("fp32_div", Fp32Div, "ops"),
                              BOTH("fp64_div", Fp64Div, "ops"),
                              BOTH("fp64_sqrt", Fp64Root, "ops"),
                              BOTH("wmma", Wmma, "FMA"),
                              BOTH("mma_k8", HalfK8, "FMA"),
                              BOTH("mma_k16", HalfK16, "FMA"),
                              BOTH("mma_tf32", Tf32K8, "FMA"),
                              BOTH("mma_int8", Int8K32, "FMA"),
                          });
}
