// Registers of f16 or bf16 pairs as arrays of floats. Element 2 * lane is a lane's low half.
#ifndef CW_HALVES_H
#define CW_HALVES_H

#include "gpu_model/exec/ops/formats.h"
#include "gpu_model/exec/ops/lanes.h"

enum { HALVES = 2 * CW_LANES, HALF_NAN = 0x7fff };

#define FOR_HALVES(half) for (int half = 0; (half) < HALVES; (half)++) // NOLINT(*-parentheses)

INLINE bool is_bfloat(cw_type type)
{
    return cw_set_has(T_BFLOATS, type);
}

INLINE bool is_pair(cw_type type)
{
    return cw_set_has(T_F16X2 | T_BF16X2, type);
}

#ifdef CW_OPS_AVX2
INLINE void widen_f16(float to[HALVES], const uint32_t from[CW_LANES])
{
    for (int i = 0; i < HALVES / 8; i++)
        _mm256_storeu_ps(to + 8 * i, _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)from + i)));
}

INLINE void narrow_f16(uint32_t to[CW_LANES], const float from[HALVES])
{
    // The NaN that f32_canonical makes narrows to HALF_NAN.
    float canonical[HALVES];
    FOR_HALVES (half)
        canonical[half] = f32_of(f32_canonical(from[half]));
    for (int i = 0; i < HALVES / 16; i++) {
        __m128i low = _mm256_cvtps_ph(_mm256_loadu_ps(canonical + 16 * i), 0);
        __m128i high = _mm256_cvtps_ph(_mm256_loadu_ps(canonical + 16 * i + 8), 0);
        _mm256_storeu_si256((__m256i *)to + i, _mm256_set_m128i(high, low));
    }
}
#else
static inline void widen_f16(float to[HALVES], const uint32_t from[CW_LANES])
{
    FOR_HALVES (half) {
        uint32_t bits = from[half / 2] >> 16 * (half % 2), magnitude = bits & 0x7fff;
        // In an f32's place, the fields make a number that is off by the difference in bias.
        uint32_t wide = magnitude < 0x7c00 ? f32_bits(f32_of(magnitude << 13) * 0x1p112F)
                                           : magnitude << 13 | F32_EXPONENT;
        to[half] = f32_of(wide | (bits << 16 & F32_SIGN));
    }
}

static inline void narrow_f16(uint32_t to[CW_LANES], const float from[HALVES])
{
    FOR_LANES (lane)
        to[lane] = cw_float_encode(CW_F16, CW_ROUND_NEAREST, from[2 * lane]) |
                   cw_float_encode(CW_F16, CW_ROUND_NEAREST, from[2 * lane + 1]) << 16;
}
#endif

INLINE uint32_t bf16_nearest(float value)
{
    uint32_t bits = f32_bits(value);
    return isnan(value) ? HALF_NAN : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static inline void widen_halves(float to[restrict HALVES], const uint32_t from[restrict CW_LANES],
                                cw_type type)
{
    if (!is_bfloat(type)) {
        widen_f16(to, from);
        return;
    }
    FOR_LANES (lane) {
        to[2 * lane] = f32_of(from[lane] << 16);
        to[2 * lane + 1] = f32_of(from[lane] & 0xffff0000);
    }
}

// Rounds to nearest. The upper half is zero unless the type is a pair.
static inline void narrow_halves(uint32_t to[restrict CW_LANES], const float from[restrict HALVES],
                                 cw_type type)
{
    if (is_bfloat(type)) {
        FOR_LANES (lane)
            to[lane] = bf16_nearest(from[2 * lane]) | bf16_nearest(from[2 * lane + 1]) << 16;
    } else {
        narrow_f16(to, from);
    }
    if (!is_pair(type))
        FOR_LANES (lane)
            to[lane] &= 0xffff;
}

INLINE uint32_t halves_flushed(uint32_t pair, cw_type type)
{
    uint32_t exponent = is_bfloat(type) ? 0x7f80 : 0x7c00;
    return pair & (pair & exponent ? ~0U : ~0x7fffU) & (pair >> 16 & exponent ? ~0U : ~0x7fff0000U);
}

// Widens a source of an instruction, honouring its .ftz.
static inline void read_halves(float to[HALVES], const cw_inst *inst, const uint32_t *from,
                               cw_type type)
{
    uint32_t flushed[CW_LANES];
    if (HAS(FTZ)) {
        FOR_LANES (lane)
            flushed[lane] = halves_flushed(from[lane], type);
        from = flushed;
    }
    widen_halves(to, from, type);
}

#endif
