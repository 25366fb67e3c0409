// Execution units, what they do and what holds them up, and the opcode classes whose latency and
// initiation interval are configured.
#ifndef CW_CLASSES_H
#define CW_CLASSES_H

#include <stdbool.h>

// Each sub-core has one of each. X(context, NAME, name, what it is)
#define CW_UNITS(X, context)                                       \
    X(context, INT, int, "integer unit")                           \
    X(context, FP32, fp32, "single-precision unit")                \
    X(context, FP64, fp64, "double-precision unit")                \
    X(context, FP16, fp16, "half-precision unit")                  \
    X(context, SFU, sfu, "special function unit")                  \
    X(context, TENSOR, tensor, "tensor unit")                      \
    X(context, CONTROL, control, "branch and barrier unit")        \
    X(context, SHUFFLE, shuffle, "shuffle unit")                   \
    X(context, MEMORY, memory, "port to the SM's load/store unit") \
    X(context, UNIFORM, uniform, "uniform datapath")               \
    X(context, TEXTURE, texture, "share of the SM's texture unit")

typedef enum cw_unit {
#define X(context, name, ...) CW_UNIT_##name,
    CW_UNITS(X, )
#undef X
        CW_UNIT_COUNT
} cw_unit;

// What an issue slot can be lost to, given a warp to run. X(context, NAME, name, what it went on)
// clang-format off
#define CW_STALLS(X, context) \
    X(context, DEPENDENCY, dependency, "waiting for an arithmetic result") \
    X(context, MEMORY, memory, "waiting for a load, an atomic or a fence") \
    X(context, BARRIER, barrier, "at a barrier") \
    X(context, FETCH, fetch, "on a taken branch, the instruction cache or the fetch width") \
    X(context, UNIT, unit, "waiting for a busy arithmetic unit") \
    X(context, LSU, lsu, "waiting for the load/store unit") \
    X(context, REGISTER_BANK, register_bank, "reading operands from one register bank") \
    X(context, SLEEP, sleep, "in nanosleep")
// clang-format on

typedef enum cw_stall {
#define X(context, name, ...) CW_STALL_##name,
    CW_STALLS(X, )
#undef X
        CW_STALL_COUNT
} cw_stall;

// Floating-point operations are counted by kind. X(context, NAME, name, what they are)
// clang-format off
#define CW_FLOP_KINDS(X, context) \
    X(context, FP16, fp16, "half-precision adds and multiplies, by lane; a multiply-add is two") \
    X(context, FP32, fp32, "the same in single precision") \
    X(context, FP64, fp64, "the same in double precision") \
    X(context, TENSOR, tensor, "those of floating-point matrix instructions, but for the zeros of a sparse one")
// clang-format on

typedef enum cw_flop_kind {
#define X(context, name, ...) CW_FLOPS_##name,
    CW_FLOP_KINDS(X, )
#undef X
        CW_FLOP_KIND_COUNT
} cw_flop_kind;

// X(NAME, key, unit, what it covers)
#define CW_CLASSES(X)                                                                   \
    X(INT_ADD, "int.add", INT, "integer add, logic, shift, move and select")            \
    X(INT_MAX, "int.max", INT, "integer minimum, maximum and compare")                  \
    X(INT_MUL, "int.mul", INT, "integer multiply")                                      \
    X(INT_MAD, "int.mad", INT, "integer multiply-add")                                  \
    X(INT_DIV, "int.div", INT, "32-bit integer division and remainder")                 \
    X(INT_SHFL, "int.shfl", SHUFFLE, "shuffle, match and warp reduction")               \
    X(FP32_ADD, "fp32.add", FP32, "single-precision add")                               \
    X(FP32_MAX, "fp32.max", INT, "single-precision minimum, maximum and compare")       \
    X(FP32_MUL, "fp32.mul", FP32, "single-precision multiply")                          \
    X(FP32_MAD, "fp32.mad", FP32, "single-precision multiply-add")                      \
    X(FP32_DIV, "fp32.div", FP32, "single-precision IEEE division and reciprocal")      \
    X(FP32_SQRT, "fp32.sqrt", FP32, "single-precision IEEE square root")                \
    X(FP64_ADD, "fp64.add", FP64, "double-precision add")                               \
    X(FP64_MAX, "fp64.max", FP64, "double-precision minimum, maximum and compare")      \
    X(FP64_MUL, "fp64.mul", FP64, "double-precision multiply")                          \
    X(FP64_MAD, "fp64.mad", FP64, "double-precision multiply-add")                      \
    X(FP64_DIV, "fp64.div", FP64, "double-precision division and reciprocal")           \
    X(FP64_SQRT, "fp64.sqrt", FP64, "double-precision square root")                     \
    X(FP16, "fp16.mad", FP16, "half-precision arithmetic")                              \
    X(SFU, "sfu.approx", SFU, "approximate special functions")                          \
    X(CONVERT, "sfu.convert", SFU, "floating-point conversion and bit counting")        \
    X(TENSOR, "tensor.mma", TENSOR, "a 16x8x8 half-precision matrix multiply-add")      \
    X(BRANCH, "control.branch", CONTROL, "a branch; only a taken one pays the latency") \
    X(BARRIER, "control.barrier", CONTROL, "a barrier, from last arrival to release")   \
    X(SPECIAL, "control.special", CONTROL, "reading a special register such as %tid.x") \
    X(CLOCK, "control.clock", CONTROL, "reading %clock, %clock64 or %globaltimer")      \
    X(MEMORY, "lsu.issue", MEMORY, "a load, store, atomic or fence; the latency is a fence's")

typedef enum cw_class {
#define X(name, key, unit, help) CW_CLASS_##name,
    CW_CLASSES(X)
#undef X
        CW_CLASS_COUNT
} cw_class;

// Accel-Sim times machine instructions in these coarser groups, and a configuration may too.
// X(context, NAME, key, unit, what it covers)
#define CW_TRACE_GROUPS(X, context)                                       \
    X(context, INT, int, INT, "integer instruction, move or conversion")  \
    X(context, SP, sp, FP32, "single- or half-precision instruction")     \
    X(context, DP, dp, FP64, "double-precision instruction")              \
    X(context, SFU, sfu, SFU, "MUFU")                                     \
    X(context, TENSOR, tensor, TENSOR, "HMMA, IMMA or other warp's MMA")  \
    X(context, BRANCH, branch, CONTROL, "branch or other change of path") \
    X(context, TEXTURE, texture, TEXTURE, "texture or surface access")    \
    X(context, UNIFORM, uniform, UNIFORM, "uniform datapath instruction") \
    X(context, GMMA, gmma, TENSOR, "warpgroup's MMA with N = 256")

typedef enum cw_trace_group {
    CW_GROUP_NONE,
#define X(context, name, ...) CW_GROUP_##name,
    CW_TRACE_GROUPS(X, )
#undef X
} cw_trace_group;

// A division or square root is a chain of dependent instructions with a branch in it, so its warp
// can do nothing else meanwhile.
static inline bool cw_is_sequence(cw_class op_class)
{
    return op_class == CW_CLASS_INT_DIV || op_class == CW_CLASS_FP32_DIV ||
           op_class == CW_CLASS_FP32_SQRT || op_class == CW_CLASS_FP64_DIV ||
           op_class == CW_CLASS_FP64_SQRT;
}

#endif
