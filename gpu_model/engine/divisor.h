// Exact division of 32-bit numbers by a configured one, at the cost of a multiplication.
#ifndef CW_DIVISOR_H
#define CW_DIVISOR_H

#include <stdint.h>

typedef struct cw_divisor {
    uint64_t reciprocal; // 2^63 / value, rounded up
    uint32_t value;      // from 1 to 2^31
} cw_divisor;

static inline cw_divisor cw_divisor_of(uint64_t value)
{
    return (cw_divisor){((1ULL << 63) + value - 1) / value, (uint32_t)value};
}

static inline uint32_t cw_quotient(uint32_t number, cw_divisor by)
{
    return (uint32_t)((unsigned __int128)by.reciprocal * ((uint64_t)number << 1) >> 64);
}

static inline uint32_t cw_remainder(uint32_t number, cw_divisor by)
{
    return number - cw_quotient(number, by) * by.value;
}

#endif
