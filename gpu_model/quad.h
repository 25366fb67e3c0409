// Four 32-bit numbers at a time, which every host has instructions for.
#ifndef CW_QUAD_H
#define CW_QUAD_H

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint32_t cw_quad __attribute__((vector_size(16), may_alias));
typedef int32_t cw_truths __attribute__((vector_size(16))); // from comparing: each 0 or -1

static inline uint32_t cw_quad_any(cw_quad quad)
{
    quad |= __builtin_shufflevector(quad, quad, 2, 3, 0, 1);
    return quad[0] | quad[1];
}

// A bit for each of 4 truths, and of 16.
static inline uint32_t cw_bits_of(cw_truths truths)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_ps((__m128)truths);
#else
    return cw_quad_any((cw_quad)truths & (cw_quad){1, 2, 4, 8});
#endif
}

static inline uint32_t cw_bits_of_four(cw_truths a, cw_truths b, cw_truths c, cw_truths d)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32((__m128i)a, (__m128i)b),
                                                       _mm_packs_epi32((__m128i)c, (__m128i)d)));
#else
    return cw_bits_of(a) | cw_bits_of(b) << 4 | cw_bits_of(c) << 8 | cw_bits_of(d) << 12;
#endif
}

#endif
