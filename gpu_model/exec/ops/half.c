// Arithmetic on f16 and bf16, alone and in pairs.
//
// It is done in f32. For a sum or a product that has bits enough that rounding again to the narrow
// type gives what rounding once would have.
#include "gpu_model/exec/ops/functions.h"
#include "gpu_model/exec/ops/halves.h"

static void finish(const cw_inst *inst, const cw_banks *banks, uint32_t mask, float values[HALVES])
{
    const cw_type type = inst->form.type;
    if (HAS(SAT))
        FOR_HALVES (half)
            values[half] = f32_saturated(values[half]);
    if (HAS(RELU))
        FOR_HALVES (half)
            values[half] = values[half] <= 0 ? 0 : values[half];
    uint32_t result[CW_LANES];
    narrow_halves(result, values, type);
    if (HAS(FTZ))
        FOR_LANES (lane)
            result[lane] = halves_flushed(result[lane], type);
    WRITE(0, result, mask);
}

// a * b + c, rounded to whichever neighbour is odd, which leaves a second rounding innocent.
INLINE float fma_to_odd(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c;
    double from_c = sum - product;
    double lost = (product - (sum - from_c)) + (c - from_c);
    float nearest = (float)sum;
    double error = (sum - nearest) + lost;
    double outward = f64_of(f64_bits(error) ^ (f64_bits(sum) & F64_SIGN));
    uint32_t overshot = outward<0, fell_short = outward> 0;
    return f32_of((f32_bits(nearest) - overshot) | overshot | fell_short);
}

// The expression sees the sources as x[0], x[1] and x[2].
#define HALFWISE(name, arity, expression)                                 \
    HANDLER(name)                                                         \
    {                                                                     \
        float sources[arity][HALVES], values[HALVES];                     \
        for (int i = 0; i < (arity); i++)                                 \
            read_halves(sources[i], inst, WORDS(1 + i), inst->form.type); \
        FOR_HALVES (half) {                                               \
            float x[arity];                                               \
            for (int i = 0; i < (arity); i++)                             \
                x[i] = sources[i][half];                                  \
            values[half] = expression;                                    \
        }                                                                 \
        finish(inst, banks, mask, values);                                \
    }
HALFWISE(add_half, 2, x[0] + x[1])
HALFWISE(sub_half, 2, x[0] - x[1])
HALFWISE(mul_half, 2, x[0] * x[1])
HALFWISE(fma_half, 3, fma_to_odd(x[0], x[1], x[2]))
HALFWISE(abs_half, 1, fabsf(x[0]))
HALFWISE(neg_half, 1, -x[0])
HALFWISE(extreme_half, 2, modified_extreme(&inst->form, x[0], x[1]))
HALFWISE(ex2_half, 1, approximate_exp2(x[0]))
HALFWISE(tanh_half, 1, approximate_tanh(x[0]))

#define HALF_ROW(op, handler, more_flags) \
    ROW(op, T_HALVES | T_BFLOATS, handler, .flags = F_FTZ | F_SAT | F_RELU | (more_flags))

const cw_handler_row FAMILY(half)[] = {
    HALF_ROW(ADD, add_half, 0),
    HALF_ROW(SUB, sub_half, 0),
    HALF_ROW(MUL, mul_half, 0),
    HALF_ROW(FMA, fma_half, 0),
    HALF_ROW(ABS, abs_half, 0),
    HALF_ROW(NEG, neg_half, 0),
    HALF_ROW(MIN, extreme_half, F_EXTREME),
    HALF_ROW(MAX, extreme_half, F_EXTREME),
    HALF_ROW(EX2, ex2_half, 0),
    HALF_ROW(TANH, tanh_half, 0),
    {0},
};
