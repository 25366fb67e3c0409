// Comparison and selection.
#include "gpu_model/exec/ops/halves.h"

// The lanes in which two operands stand in each relation. In the rest, they are unordered.
typedef struct ordering {
    uint32_t less, equal, greater;
} ordering;

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

// The relations that make each comparison true.
static const uint8_t relations[CW_MODE_COUNT] = {
    [CW_MODE_EQ] = EQUAL,
    [CW_MODE_NE] = LESS | GREATER,
    [CW_MODE_LT] = LESS,
    [CW_MODE_LE] = LESS | EQUAL,
    [CW_MODE_GT] = GREATER,
    [CW_MODE_GE] = GREATER | EQUAL,
    [CW_MODE_LO] = LESS,
    [CW_MODE_LS] = LESS | EQUAL,
    [CW_MODE_HI] = GREATER,
    [CW_MODE_HS] = GREATER | EQUAL,
    [CW_MODE_EQU] = UNORDERED | EQUAL,
    [CW_MODE_NEU] = UNORDERED | LESS | GREATER,
    [CW_MODE_LTU] = UNORDERED | LESS,
    [CW_MODE_LEU] = UNORDERED | LESS | EQUAL,
    [CW_MODE_GTU] = UNORDERED | GREATER,
    [CW_MODE_GEU] = UNORDERED | GREATER | EQUAL,
    [CW_MODE_NUM] = LESS | EQUAL | GREATER,
    [CW_MODE_UNORDERED] = UNORDERED,
};

INLINE uint32_t lanes_satisfying(const cw_inst *inst, ordering order)
{
    unsigned wanted = relations[inst->form.mode];
    return (wanted & LESS ? order.less : 0) | (wanted & EQUAL ? order.equal : 0) |
           (wanted & GREATER ? order.greater : 0) |
           (wanted & UNORDERED ? ~(order.less | order.equal | order.greater) : 0);
}

// `first` is the place of the first source; the predicate to combine with is the third.
INLINE uint32_t combined(const cw_inst *inst, const cw_banks *banks, int first, uint32_t lanes)
{
    if (__builtin_expect(!inst->form.combine, 1))
        return lanes;
    uint32_t other = PREDICATE(first + 2);
    if (inst->form.combine == CW_MODE_AND)
        return lanes & other;
    return inst->form.combine == CW_MODE_OR ? lanes | other : lanes ^ other;
}

INLINE void finish_setp(const cw_inst *inst, const cw_banks *banks, uint32_t mask, uint32_t p,
                        uint32_t q)
{
    p = combined(inst, banks, 2, p);
    q = combined(inst, banks, 2, q);
    write_predicate(WORDS(1), q, mask);
    write_predicate(WORDS(0), p, mask);
}

// `low` and `high` are the outcomes for the halves of a pair; other types have only `low`.
static void finish_set(const cw_inst *inst, const cw_banks *banks, uint32_t mask, uint32_t low,
                       uint32_t high)
{
    static const uint32_t ones[CW_TYPE_COUNT] = {[CW_F32] = 0x3f800000,
                                                 [CW_F16] = 0x3c00,
                                                 [CW_F16X2] = 0x3c003c00,
                                                 [CW_BF16] = 0x3f80,
                                                 [CW_BF16X2] = 0x3f803f80};
    uint32_t truth = ones[inst->form.type] ? ones[inst->form.type] : UINT32_MAX;
    low = combined(inst, banks, 1, low);
    high = is_pair(inst->form.source_type) ? combined(inst, banks, 1, high) : low;
    uint32_t result[CW_LANES];
    FOR_LANES (lane)
        result[lane] =
            truth & ((has_lane(low, lane) ? 0xffff : 0) | (has_lane(high, lane) ? 0xffff0000 : 0));
    WRITE(0, result, mask);
}

// Defines setp_view and set_view.
#define COMPARISONS(view, may_be_unordered)                                                       \
    INLINE uint32_t compare_##view(const cw_inst *inst, const cw_banks *banks, int first)         \
    {                                                                                             \
        const cw_operand a = inst->operands[first], b = inst->operands[first + 1];                \
        ordering order;                                                                           \
        FIND_LANES(order.less, view##_read(banks, a, lane) < view##_read(banks, b, lane));        \
        FIND_LANES(order.equal, view##_read(banks, a, lane) == view##_read(banks, b, lane));      \
        order.greater = ~(order.less | order.equal);                                              \
        if (may_be_unordered)                                                                     \
            FIND_LANES(order.greater, view##_read(banks, a, lane) > view##_read(banks, b, lane)); \
        return lanes_satisfying(inst, order);                                                     \
    }                                                                                             \
    HANDLER(setp_##view)                                                                          \
    {                                                                                             \
        uint32_t lanes = compare_##view(inst, banks, 2);                                          \
        finish_setp(inst, banks, mask, lanes, ~lanes);                                            \
    }                                                                                             \
    HANDLER(set_##view)                                                                           \
    {                                                                                             \
        finish_set(inst, banks, mask, compare_##view(inst, banks, 1), 0);                         \
    }
COMPARISONS(u16, false)
COMPARISONS(s16, false)
COMPARISONS(u32, false)
COMPARISONS(s32, false)
COMPARISONS(u64, false)
COMPARISONS(s64, false)
COMPARISONS(f32, true)
COMPARISONS(ftz, true)
COMPARISONS(f64, true)

static void compare_halves(const cw_inst *inst, const cw_banks *banks, int first, cw_type type,
                           uint32_t lanes[2])
{
    float a[HALVES], b[HALVES];
    read_halves(a, inst, WORDS(first), type);
    read_halves(b, inst, WORDS(first + 1), type);
    for (int half = 0; half < 2; half++) {
        ordering order;
        FIND_LANES(order.less, a[2 * lane + half] < b[2 * lane + half]);
        FIND_LANES(order.equal, a[2 * lane + half] == b[2 * lane + half]);
        FIND_LANES(order.greater, a[2 * lane + half] > b[2 * lane + half]);
        lanes[half] = lanes_satisfying(inst, order);
    }
}

HANDLER(setp_half)
{
    uint32_t lanes[2];
    compare_halves(inst, banks, 2, inst->form.type, lanes);
    finish_setp(inst, banks, mask, lanes[0], is_pair(inst->form.type) ? lanes[1] : ~lanes[0]);
}

HANDLER(set_half)
{
    uint32_t lanes[2];
    compare_halves(inst, banks, 1, inst->form.source_type, lanes);
    finish_set(inst, banks, mask, lanes[0], lanes[1]);
}

static bool is_of_class(const cw_inst *inst, double magnitude, double least_normal)
{
    bool subnormal = magnitude > 0 && magnitude < least_normal;
    switch (inst->form.mode) {
    case CW_MODE_FINITE: return magnitude < INFINITY;
    case CW_MODE_INFINITE: return magnitude == INFINITY;
    case CW_MODE_NUMBER: return !isnan(magnitude);
    case CW_MODE_NOTANUMBER: return isnan(magnitude);
    case CW_MODE_NORMAL: return magnitude < INFINITY && !subnormal; // to PTX, zero is normal
    default: return subnormal;
    }
}

#define TESTP(view, least_normal)                                                               \
    HANDLER(testp_##view)                                                                       \
    {                                                                                           \
        uint32_t lanes;                                                                         \
        FIND_LANES(lanes,                                                                       \
                   is_of_class(inst, fabs((double)view##_read(banks, inst->operands[1], lane)), \
                               least_normal));                                                  \
        write_predicate(WORDS(0), lanes, mask);                                                 \
    }
TESTP(f32, 0x1p-126)
TESTP(f64, 0x1p-1022)

#define SELECTIONS(width)                                                          \
    TERNARY(selp_##width, u##width, u##width, u##width, pred,                      \
            b ^ ((a ^ b) & -(u##width##_value)c))                                  \
    TERNARY(slct_##width##_s32, u##width, u##width, u##width, s32, c >= 0 ? a : b) \
    TERNARY(slct_##width##_f32, u##width, u##width, u##width, f32, c >= 0 ? a : b) \
    TERNARY(slct_##width##_ftz, u##width, u##width, u##width, ftz, c >= 0 ? a : b)
SELECTIONS(32)
SELECTIONS(64)

#define COMPARISON_ROWS(types, view, ...)       \
    ROW(SETP, types, setp_##view, __VA_ARGS__), \
        ROW(SET, T_ALL, set_##view, .from = (types), __VA_ARGS__)
#define SELECTION_ROWS(types, width)                                                     \
    ROW(SELP, types, selp_##width), ROW(SLCT, types, slct_##width##_s32, .from = T_S32), \
        ROW(SLCT, types, slct_##width##_f32, .from = T_F32),                             \
        ROW(SLCT, types, slct_##width##_ftz, .from = T_F32, .flags = F_FTZ)

const cw_handler_row FAMILY(compare)[] = {
    COMPARISON_ROWS(T_B16 | T_U16, u16),
    COMPARISON_ROWS(T_B32 | T_U32, u32),
    COMPARISON_ROWS(T_B64 | T_U64, u64),
    COMPARISON_ROWS(T_S16, s16),
    COMPARISON_ROWS(T_S32, s32),
    COMPARISON_ROWS(T_S64, s64),
    COMPARISON_ROWS(T_F32, f32),
    COMPARISON_ROWS(T_F32, ftz, .flags = F_FTZ),
    COMPARISON_ROWS(T_F64, f64),
    COMPARISON_ROWS(T_HALVES | T_BFLOATS, half, .flags = F_FTZ),
    ROW(TESTP, T_F32, testp_f32),
    ROW(TESTP, T_F64, testp_f64),
    SELECTION_ROWS(T_ANY16_32, 32),
    SELECTION_ROWS(T_ANY64, 64),
    {0},
};
