// The .approx and .full operations on f32 and f64. They keep within the ISA's error bounds and
// have its special cases, but their last bits are not those of any one GPU.
#include "gpu_model/exec/ops/functions.h"

// The sine of x, which is not negative, plus `advance` right angles.
INLINE float advanced_sine(float x, int32_t advance)
{
    const float per_radian = (float)M_2_PI, per_radian_rest = (float)(M_2_PI - (float)M_2_PI);
    // From here up a float says nothing of its angle. Infinity and NaN become NaN.
    x = x < 0x1p24F ? x : x - x;
    float quadrant = rintf(x * per_radian);
    float t = fmaf(x, per_radian_rest, fmaf(x, per_radian, -quadrant)) * (float)M_PI_2;
    float sine = t * POLYNOMIAL(t * t, 1.0F / 362880, -1.0F / 5040, 1.0F / 120, -1.0F / 6, 1);
    float cosine = POLYNOMIAL(t * t, 1.0F / 40320, -1.0F / 720, 1.0F / 24, -0.5F, 1);
    int32_t turn = (int32_t)(isnan(x) ? 0 : quadrant) + advance;
    return f32_of(f32_bits(turn & 1 ? cosine : sine) ^ (uint32_t)(turn & 2) << 30);
}

INLINE float approximate_log2(float x)
{
    // x = m * 2^exponent, with m between the square roots of 1/2 and 2.
    bool subnormal = x < 0x1p-126F;
    uint32_t bits = f32_bits(x * (subnormal ? 0x1p24F : 1));
    int32_t exponent = (int32_t)(bits - f32_bits((float)M_SQRT1_2)) >> 23;
    float m = f32_of(bits - ((uint32_t)exponent << 23));
    // ln m = 2 artanh s
    float s = (m - 1) / (m + 1);
    float artanh = s * POLYNOMIAL(s * s, 1.0F / 9, 1.0F / 7, 1.0F / 5, 1.0F / 3, 1);
    float result = fmaf(artanh, (float)(2 * M_LOG2E), (float)exponent - (subnormal ? 24.0F : 0));
    result = x < INFINITY ? result : x;
    result = x < 0 ? NAN : result;
    return x == 0 ? -INFINITY : result;
}

SINGLE(sin, 1, f32_of(f32_bits(advanced_sine(fabsf(a), 0)) ^ (f32_bits(a) & F32_SIGN)))
SINGLE(cos, 1, advanced_sine(fabsf(a), 1))
SINGLE(lg2, 1, approximate_log2(a))
SINGLE(ex2, 1, approximate_exp2(a))
UNARY(tanh_f32, f32, f32, approximate_tanh(a))
SINGLE(rcp, 1, 1 / a)
SINGLE(sqrt, 1, sqrtf(a))
SINGLE(rsqrt, 1, 1 / sqrtf(a))
SINGLE(div_full, 2, a / b)
// A GPU multiplies by the reciprocal, which it flushes to zero for so large a divisor.
SINGLE(div, 2, a / (b * (fabsf(b) > 0x1p126F ? INFINITY : 1)))
DOUBLE(rsqrt, 1, 1 / sqrt(a))

// The .ftz forms on f64 read and write only the upper word.
INLINE double upper_word(double value)
{
    uint64_t bits = f64_bits(value);
    return f64_of(bits & (bits & F64_EXPONENT ? ~low_bits(32) : F64_SIGN));
}

INLINE double coarse(double value)
{
    return isnan(value) ? f64_of((uint64_t)F32_NAN << 32) : upper_word(value);
}

UNARY(rcp_coarse, f64, f64, coarse(1 / (isnan(a) ? a : upper_word(a))))
UNARY(rsqrt_coarse, f64, f64, coarse(1 / sqrt(isnan(a) ? a : upper_word(a))))

const cw_handler_row FAMILY(approximate)[] = {
    SINGLE_ROWS(SIN, sin),
    SINGLE_ROWS(COS, cos),
    SINGLE_ROWS(LG2, lg2),
    SINGLE_ROWS(EX2, ex2),
    SINGLE_ROWS(RSQRT, rsqrt),
    SINGLE_ROWS(RCP, rcp, .modes = MODE(APPROX)),
    SINGLE_ROWS(SQRT, sqrt, .modes = MODE(APPROX)),
    SINGLE_ROWS(DIV, div, .modes = MODE(APPROX)),
    SINGLE_ROWS(DIV, div_full, .modes = MODE(FULL)),
    ROW(TANH, T_F32, tanh_f32),
    ROW(RSQRT, T_F64, rsqrt_f64),
    ROW(RSQRT, T_F64, rsqrt_coarse, .flags = F_FTZ),
    ROW(RCP, T_F64, rcp_coarse, .flags = F_FTZ),
    {0},
};
