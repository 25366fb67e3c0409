// Moves, logic, shifts and bit fields.
#include "gpu_model/exec/ops/lanes.h"

#define PREDICATE_LOGIC(name, expression)            \
    HANDLER(name)                                    \
    {                                                \
        write_predicate(WORDS(0), expression, mask); \
    }
#define LOGIC(name, operator)                      \
    BINARY(name##_32, u32, u32, u32, a operator b) \
    BINARY(name##_64, u64, u64, u64, a operator b) \
    PREDICATE_LOGIC(name##_pred, PREDICATE(1) operator PREDICATE(2))
#define LOGIC_ROWS(op, name) \
    ROW(op, T_ANY16_32, name##_32), ROW(op, T_ANY64, name##_64), ROW(op, T_PRED, name##_pred)

UNARY(mov_32, u32, u32, a)
UNARY(mov_64, u64, u64, a)
PREDICATE_LOGIC(mov_pred, PREDICATE(1))
UNARY(not_32, u32, u32, ~a)
UNARY(not_64, u64, u64, ~a)
PREDICATE_LOGIC(not_pred, ~PREDICATE(1))
LOGIC(and, &)
LOGIC(or, |)
LOGIC(xor, ^)
UNARY(cnot_16, u16, u16, !a)
UNARY(cnot_32, u32, u32, !a)
UNARY(cnot_64, u64, u64, !a)

INLINE uint32_t choose(uint32_t chooser, uint32_t if_set, uint32_t if_clear)
{
    return if_clear ^ ((if_set ^ if_clear) & chooser);
}

// Bit by bit, entry 2b + c of a truth table.
INLINE uint32_t look_up(uint32_t b, uint32_t c, uint32_t table)
{
    return choose(b, choose(c, -(table >> 3 & 1), -(table >> 2 & 1)),
                  choose(c, -(table >> 1 & 1), -(table & 1)));
}

// The table is an immediate, so any lane's will do.
TERNARY(lop3, u32, u32, u32, u32,
        choose(a, look_up(b, c, *WORDS(4) >> 4), look_up(b, c, *WORDS(4))))

// A count of the width or more shifts everything out. These forms have no branch and no count of
// another width than the value's, either of which would keep the loop from being vectorised.
#define SHIFTED(a, operator, count, type) \
    (((a) operator((type)(count) & (8 * sizeof(type) - 1))) & -(type)((count) < 8 * sizeof(type)))

BINARY(shl_32, u32, u32, u32, SHIFTED(a, <<, b, uint32_t))
BINARY(shl_64, u64, u64, u32, SHIFTED(a, <<, b, uint64_t))
BINARY(shr_u16, u32, u16, u32, SHIFTED(a, >>, b, uint32_t))
BINARY(shr_u32, u32, u32, u32, SHIFTED(a, >>, b, uint32_t))
BINARY(shr_u64, u64, u64, u32, SHIFTED(a, >>, b, uint64_t))
BINARY(shr_s16, s32, s16, u32, a >> (b < 31 ? b : 31))
BINARY(shr_s32, s32, s32, u32, a >> (b < 31 ? b : 31))
BINARY(shr_s64, s64, s64, u32, a >> (b < 63 ? b : 63))
TERNARY(lea_32, u32, u32, u32, u32, SHIFTED(a, <<, b, uint32_t) + c)
TERNARY(lea_64, u64, u64, u32, u64, SHIFTED(a, <<, b, uint64_t) + c)

INLINE uint32_t limited_count(const cw_inst *inst, uint32_t count)
{
    count &= IN_MODE(WRAP) ? 31 : UINT32_MAX;
    return count < 32 ? count : 32;
}

INLINE uint32_t funnel(uint32_t low, uint32_t high, uint32_t right)
{
    return SHIFTED(low, >>, right, uint32_t) | SHIFTED(high, <<, 32 - right, uint32_t);
}

TERNARY(shf_l, u32, u32, u32, u32, funnel(a, b, 32 - limited_count(inst, c)))
TERNARY(shf_r, u32, u32, u32, u32, funnel(a, b, limited_count(inst, c)))

INLINE uint32_t reversed(uint32_t bits)
{
    bits = (bits >> 1 & 0x55555555U) | (bits & 0x55555555U) << 1;
    bits = (bits >> 2 & 0x33333333U) | (bits & 0x33333333U) << 2;
    bits = (bits >> 4 & 0x0f0f0f0fU) | (bits & 0x0f0f0f0fU) << 4;
    return __builtin_bswap32(bits);
}

UNARY(popc_32, u32, u32, cw_count_bits(a))
UNARY(popc_64, u32, u64, cw_count_bits((uint32_t)a) + cw_count_bits(a >> 32))
UNARY(clz_32, u32, u32, a ? __builtin_clz(a) : 32)
UNARY(clz_64, u32, u64, a ? __builtin_clzll(a) : 64)
UNARY(brev_32, u32, u32, reversed(a))
UNARY(brev_64, u64, u64, (uint64_t)reversed((uint32_t)a) << 32 | reversed(a >> 32))

// The highest bit that is not a sign bit.
static uint32_t highest_bit(const cw_inst *inst, uint64_t bits)
{
    unsigned width = width_of(inst->form.type);
    if (is_signed_type(inst->form.type) && bits >> (width - 1))
        bits = ~bits & low_bits(width);
    if (!bits)
        return UINT32_MAX;
    unsigned place = 63 - __builtin_clzll(bits);
    return HAS(SHIFTAMT) ? width - 1 - place : place;
}

UNARY(bfind_32, u32, u32, highest_bit(inst, a))
UNARY(bfind_64, u32, u64, highest_bit(inst, a))

// The place of the offset-th set bit, counting up or down from `base` inclusive.
static uint32_t nth_set_bit(uint32_t bits, uint32_t base, int32_t offset)
{
    if (offset == 0)
        return base < 32 && bits >> base & 1 ? base : UINT32_MAX;
    int step = offset > 0 ? 1 : -1;
    for (uint32_t place = base; place < 32; place += step) {
        offset -= bits >> place & 1 ? step : 0;
        if (offset == 0)
            return place;
    }
    return UINT32_MAX;
}

TERNARY(fns, u32, u32, u32, s32, nth_set_bit(a, b, c))

// Only the low byte of a field's place and length count. One that runs off the top of a signed
// word ends in copies of the sign.
#define FIELDS(width)                                                                              \
    INLINE uint##width##_t ones_##width(uint32_t length)                                           \
    {                                                                                              \
        return ~SHIFTED(UINT##width##_MAX, <<, length & 0xff, uint##width##_t);                    \
    }                                                                                              \
    INLINE uint##width##_t extract_u##width(uint##width##_t bits, uint32_t place, uint32_t length) \
    {                                                                                              \
        return SHIFTED(bits, >>, place & 0xff, uint##width##_t) & ones_##width(length);            \
    }                                                                                              \
    INLINE uint##width##_t extract_s##width(int##width##_t bits, uint32_t place, uint32_t length)  \
    {                                                                                              \
        uint##width##_t ones = ones_##width(length), sign = ones ^ ones >> 1;                      \
        place = (place & 0xff) < (width) ? place & 0xff : (width)-1;                               \
        return ((bits >> place & ones) ^ sign) - sign;                                             \
    }                                                                                              \
    TERNARY(bfe_u##width, u##width, u##width, u32, u32, extract_u##width(a, b, c))                 \
    TERNARY(bfe_s##width, u##width, s##width, u32, u32, extract_s##width(a, b, c))                 \
    LANEWISE(bfi_##width, u##width, SOURCES_2(u##width); SOURCE(u32, c, 3);                        \
             SOURCE(u32, length, 4),                                                               \
             b ^ ((b ^ a << c % (width)) &                                                         \
                  SHIFTED(ones_##width(length), <<, c & 0xff, uint##width##_t)))
FIELDS(32)
FIELDS(64)

BINARY(bmsk, u32, u32, u32,
       SHIFTED(ones_32(limited_count(inst, b)), <<, limited_count(inst, a), uint32_t))
BINARY(szext_u32, u32, u32, u32, extract_u32(a, 0, limited_count(inst, b)))
BINARY(szext_s32, u32, s32, u32, extract_s32(a, 0, limited_count(inst, b)))

// Each digit of `selectors` picks one of the eight bytes of b and a, or with 8 added, its sign.
INLINE uint32_t permuted(uint32_t a, uint32_t b, uint32_t selectors)
{
    uint32_t bytes = 0;
    for (int i = 0; i < 4; i++) {
        uint32_t selector = selectors >> 4 * i;
        uint32_t byte = (selector & 4 ? b : a) >> 8 * (selector & 3) & 0xff;
        bytes |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * i;
    }
    return bytes;
}

static const uint16_t named_selectors[][4] = {
    [CW_MODE_F4E] = {0x3210, 0x4321, 0x5432, 0x6543},
    [CW_MODE_B4E] = {0x5670, 0x6701, 0x7012, 0x0123},
    [CW_MODE_RC8] = {0x0000, 0x1111, 0x2222, 0x3333},
    [CW_MODE_ECL] = {0x3210, 0x3211, 0x3222, 0x3333},
    [CW_MODE_ECR] = {0x0000, 0x1110, 0x2210, 0x3210},
    [CW_MODE_RC16] = {0x1010, 0x3232, 0x1010, 0x3232},
};

TERNARY(prmt, u32, u32, u32, u32, permuted(a, b, c))
TERNARY(prmt_named, u32, u32, u32, u32, permuted(a, b, named_selectors[inst->form.mode][c & 3]))

#define FOUR_PARTS(name, whole, part, width)                                            \
    LANEWISE(name, whole, SOURCES_3(part);                                              \
             SOURCE(part, top, 4), a | b << (width) | (whole##_value)c << 2 * (width) | \
                                       (whole##_value)top << 3 * (width))
BINARY(pack_64_32, u64, u32, u32, a | (uint64_t)b << 32)
BINARY(pack_32_16, u32, u16, u16, a | b << 16)
BINARY(pack_16_8, u32, u8, u8, a | b << 8)
FOUR_PARTS(pack_64_16, u64, u16, 16)
FOUR_PARTS(pack_32_8, u32, u8, 8)

#define UNPACK(name, whole, part, count, width)                   \
    HANDLER(name)                                                 \
    {                                                             \
        uint32_t parts[count][CW_LANES];                          \
        FOR_LANES (lane) {                                        \
            SOURCE(whole, a, count);                              \
            for (int i = 0; i < (count); i++)                     \
                parts[i][lane] = part##_encode(a >> i * (width)); \
        }                                                         \
        for (int i = 0; i < (count); i++)                         \
            write_words(WORDS(i), parts[i], mask);                \
    }
UNPACK(unpack_64_32, u64, u32, 2, 32)
UNPACK(unpack_64_16, u64, u16, 4, 16)
UNPACK(unpack_32_16, u32, u16, 2, 16)
UNPACK(unpack_32_8, u32, u8, 4, 8)
UNPACK(unpack_16_8, u32, u8, 2, 8)

#define PART_ROWS(whole, part)                                       \
    ROW(PACK, T_B##whole, pack_##whole##_##part, .from = T_B##part), \
        ROW(UNPACK, T_B##whole, unpack_##whole##_##part, .from = T_B##part)

const cw_handler_row FAMILY(bits)[] = {
    LOGIC_ROWS(MOV, mov),
    LOGIC_ROWS(NOT, not ),
    LOGIC_ROWS(AND, and),
    LOGIC_ROWS(OR, or),
    LOGIC_ROWS(XOR, xor),
    ROW(CNOT, T_B16, cnot_16),
    ROW(CNOT, T_B32, cnot_32),
    ROW(CNOT, T_B64, cnot_64),
    ROW(LOP3, T_B32, lop3),
    ROW(SHL, T_B16_32, shl_32),
    ROW(SHL, T_B64, shl_64),
    ROW(SHR, T_B16 | T_U16, shr_u16),
    ROW(SHR, T_B32 | T_U32, shr_u32),
    ROW(SHR, T_B64 | T_U64, shr_u64),
    ROW(SHR, T_S16, shr_s16),
    ROW(SHR, T_S32, shr_s32),
    ROW(SHR, T_S64, shr_s64),
    ROW(LEA, T_B32, lea_32),
    ROW(LEA, T_B64, lea_64),
    ROW(SHF_L, T_B32, shf_l),
    ROW(SHF_R, T_B32, shf_r),
    ROW(POPC, T_B32, popc_32),
    ROW(POPC, T_B64, popc_64),
    ROW(CLZ, T_B32, clz_32),
    ROW(CLZ, T_B64, clz_64),
    ROW(BREV, T_B32, brev_32),
    ROW(BREV, T_B64, brev_64),
    ROW(BFIND, T_INT32, bfind_32, .flags = F_SHIFTAMT),
    ROW(BFIND, T_INT64, bfind_64, .flags = F_SHIFTAMT),
    ROW(FNS, T_B32, fns),
    ROW(BFE, T_U32, bfe_u32),
    ROW(BFE, T_S32, bfe_s32),
    ROW(BFE, T_U64, bfe_u64),
    ROW(BFE, T_S64, bfe_s64),
    ROW(BFI, T_B32, bfi_32),
    ROW(BFI, T_B64, bfi_64),
    ROW(BMSK, T_B32, bmsk),
    ROW(SZEXT, T_U32, szext_u32),
    ROW(SZEXT, T_S32, szext_s32),
    ROW(PRMT, T_B32, prmt, .modes = MODE(NONE)),
    ROW(PRMT, T_B32, prmt_named),
    PART_ROWS(64, 32),
    PART_ROWS(64, 16),
    PART_ROWS(32, 16),
    PART_ROWS(32, 8),
    PART_ROWS(16, 8),
    {0},
};
