// Operations on one value, without branches, so that loops over them can be vectorised.
#ifndef CW_SCALARS_H
#define CW_SCALARS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))

#define F32_SIGN UINT32_C(0x80000000)
#define F32_EXPONENT UINT32_C(0x7f800000)
#define F32_NAN UINT32_C(0x7fffffff) // every f32 operation's NaN
#define F64_SIGN (UINT64_C(1) << 63)
#define F64_EXPONENT UINT64_C(0x7ff0000000000000)
#define F64_QUIET (UINT64_C(1) << 51)
#define F64_NAN UINT64_C(0xfff8000000000000) // from an invalid operation; others keep a payload

#define REINTERPRET(name, to_type, from_type) \
    INLINE to_type name(from_type from)       \
    {                                         \
        to_type to;                           \
        memcpy(&to, &from, sizeof to);        \
        return to;                            \
    }
REINTERPRET(f32_bits, uint32_t, float)
REINTERPRET(f32_of, float, uint32_t)
REINTERPRET(f64_bits, uint64_t, double)
REINTERPRET(f64_of, double, uint64_t)

INLINE uint32_t f32_canonical(float value)
{
    return isnan(value) ? F32_NAN : f32_bits(value);
}

// A subnormal becomes a zero of its sign.
INLINE uint32_t f32_flushed(uint32_t bits)
{
    return bits & F32_EXPONENT ? bits : bits & F32_SIGN;
}

// To [+0, 1], and a NaN to +0.
INLINE float f32_saturated(float value)
{
    float positive = value > 0 ? value : 0;
    return positive < 1 ? positive : 1;
}

// These order -0 below +0, and prefer a number to a NaN.
#define EXTREME(name, type, prefix, beats, join)                        \
    INLINE type name(type a, type b)                                    \
    {                                                                   \
        type tie = prefix##_of(prefix##_bits(a) join prefix##_bits(b)); \
        type best = a beats b ? a : b;                                  \
        best = isnan(b) ? a : best;                                     \
        return a == b ? tie : best;                                     \
    }
EXTREME(f32_min, float, f32, <, |)
EXTREME(f32_max, float, f32, >, &)
EXTREME(f64_min, double, f64, <, |)
EXTREME(f64_max, double, f64, >, &)

INLINE int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

// For a count of up to 64.
INLINE uint64_t low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

// The low `count` bits, 1 to 64, as a number.
INLINE uint64_t extended(uint64_t bits, unsigned count, bool is_signed)
{
    uint64_t sign = (uint64_t)is_signed << (count - 1);
    return ((bits & low_bits(count)) ^ sign) - sign;
}

#endif
