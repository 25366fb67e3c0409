// Arithmetic on f16 and bf16, alone and in pairs.
//
// It is done in f32. For a sum or a product, f32 has so many more bits that rounding again to the
// narrow type gives what rounding once would have.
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
// The product must be exact in `type`, and `lost` is exactly what the sum drops.
#define FMA_TO_ODD(name, type)                                                   \
    INLINE float name(type a, type b, type c)                                    \
    {                                                                            \
        type product = a * b, sum = product + c;                                 \
        type from_c = sum - product;                                             \
        type lost = (product - (sum - from_c)) + (c - from_c);                   \
        float nearest = (float)sum;                                              \
        type error = (sum - nearest) + lost, outward = sum < 0 ? -error : error; \
        uint32_t overshot = outward<0, fell_short = outward> 0;                  \
        return f32_of((f32_bits(nearest) - overshot) | overshot | fell_short);   \
    }
FMA_TO_ODD(f16_fma_to_odd, float)
FMA_TO_ODD(bf16_fma_to_odd, double)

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
HALFWISE(fma_f16, 3, f16_fma_to_odd(x[0], x[1], x[2]))
HALFWISE(fma_bf16, 3, bf16_fma_to_odd(x[0], x[1], x[2]))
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
    ROW(FMA, T_HALVES, fma_f16, .flags = F_FTZ | F_SAT | F_RELU),
    ROW(FMA, T_BFLOATS, fma_bf16, .flags = F_RELU),
    HALF_ROW(ABS, abs_half, 0),
    HALF_ROW(NEG, neg_half, 0),
    HALF_ROW(MIN, extreme_half, F_EXTREME),
    HALF_ROW(MAX, extreme_half, F_EXTREME),
    HALF_ROW(EX2, ex2_half, 0),
    HALF_ROW(TANH, tanh_half, 0),
    {0},
};
