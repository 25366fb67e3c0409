// Functions of floats that the f32 and the half-precision handlers share.
//
// The approximations use only IEEE operations in a fixed order, so that every host gives the same
// bits. Their coefficients are those of the Taylor series.
#ifndef CW_FUNCTIONS_H
#define CW_FUNCTIONS_H

#include "gpu_model/exec/ops/lanes.h"

enum { F_EXTREME = F_KEEP_NAN | F_XORSIGN | F_ABS };

// min or max with any of F_EXTREME.
INLINE float modified_extreme(const cw_form *form, float a, float b)
{
    uint32_t own_sign = form->flags & F_XORSIGN ? F32_SIGN : 0;
    float x = f32_of(f32_bits(a) & ~own_sign), y = f32_of(f32_bits(b) & ~own_sign);
    float least = f32_min(x, y), most = f32_max(x, y);
    uint32_t keeps_nan = form->flags & F_KEEP_NAN ? F32_NAN : 0;
    return f32_of(f32_bits(form->op == CW_OP_MIN ? least : most) |
                  ((f32_bits(a) ^ f32_bits(b)) & own_sign) | (isunordered(a, b) ? keeps_nan : 0));
}

// The coefficients follow x, highest power first.
#define POLYNOMIAL(x, ...) \
    polynomial(x, (const float[]){__VA_ARGS__}, CW_COUNT_OF(((const float[]){__VA_ARGS__})))

INLINE float polynomial(float x, const float *coefficients, size_t count)
{
    float sum = coefficients[0];
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++)
        sum = fmaf(sum, x, coefficients[i]);
    return sum;
}

INLINE float power_of_two(int32_t exponent)
{
    return f32_of((uint32_t)(exponent + 127) << 23);
}

INLINE float approximate_exp2(float x)
{
    // Beyond these the result is 0 or infinite anyway.
    float bounded = x > -160 ? x : -160;
    bounded = bounded < 130 ? bounded : 130;
    float whole = rintf(bounded), t = (bounded - whole) * (float)M_LN2;
    float fraction =
        POLYNOMIAL(t, 1.0F / 5040, 1.0F / 720, 1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1);
    // In two steps, since the scale itself may not be a normal number.
    int32_t exponent = (int32_t)whole, part = exponent >> 1;
    float result = fraction * power_of_two(part) * power_of_two(exponent - part);
    return isnan(x) ? x : result;
}

INLINE float approximate_tanh(float x)
{
    float size = fabsf(x);
    float small = size * POLYNOMIAL(size * size, -17.0F / 315, 2.0F / 15, -1.0F / 3, 1);
    float large = 1 - 2 / (approximate_exp2(size * (float)(2 * M_LOG2E)) + 1);
    return copysignf(size < 0.25F ? small : large, x);
}

#endif
