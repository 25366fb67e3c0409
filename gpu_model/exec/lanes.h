// Reading and comparing all 32 lanes of a value at once.
#ifndef CW_LANES_H
#define CW_LANES_H

#include "gpu_model/isa/inst.h"
#include "gpu_model/quad.h"

enum { CW_QUADS = CW_LANES / 4 };

// One 32-bit value a lane.
typedef union cw_words {
    uint32_t lane[CW_LANES];
    cw_quad quad[CW_QUADS];
} cw_words;

// The lanes in which the bits of `mask` equal `value`.
static inline uint32_t cw_lanes_equal(const cw_words *words, uint32_t mask, uint32_t value)
{
    uint32_t lanes = 0;
#pragma GCC unroll 2
    for (unsigned i = 0; i < CW_QUADS; i += 4) {
        const cw_quad *q = words->quad + i;
        lanes |= cw_bits_of_four((q[0] & mask) == value, (q[1] & mask) == value,
                                 (q[2] & mask) == value, (q[3] & mask) == value)
                 << 4 * i;
    }
    return lanes;
}

static inline unsigned cw_first_lane(uint32_t lanes)
{
    return (unsigned)__builtin_ctz(lanes);
}

static inline uint64_t cw_lane_read(const cw_banks *banks, cw_operand operand, uint64_t lane)
{
    const void *lanes = cw_operand_at(banks, operand);
    return operand.bytes == 8 ? ((const uint64_t *)lanes)[lane] : ((const uint32_t *)lanes)[lane];
}

static inline void cw_lane_write(const cw_banks *banks, cw_operand operand, uint64_t lane,
                                 uint64_t value)
{
    void *lanes = cw_operand_at(banks, operand);
    if (operand.bytes == 8)
        ((uint64_t *)lanes)[lane] = value;
    else
        ((uint32_t *)lanes)[lane] = (uint32_t)value;
}

static inline void cw_predicate_write(const cw_banks *banks, cw_operand operand, uint32_t lanes,
                                      uint32_t bits)
{
    uint32_t *predicate = cw_operand_at(banks, operand);
    *predicate = (*predicate & ~lanes) | (bits & lanes);
}

// Those of `lanes` whose guard lets them run an instruction.
static inline uint32_t cw_guarded_lanes(const cw_inst *inst, const cw_banks *banks, uint32_t lanes)
{
    return inst->flags & CW_INST_GUARDED ? lanes & cw_predicate_at(banks, inst->guard) : lanes;
}

static inline cw_operand cw_source(const cw_inst *inst, unsigned index)
{
    return inst->operands[inst->result_count + index];
}

// Widens the bits of a value in memory as a load does.
static inline uint64_t cw_extend(uint64_t bits, cw_type type)
{
    unsigned unused = 64 - 8U * cw_types[type].bytes;
    return cw_types[type].kind == CW_KIND_SIGNED ? (uint64_t)((int64_t)(bits << unused) >> unused)
                                                 : bits;
}

#endif
