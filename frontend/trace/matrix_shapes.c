#include "frontend/trace/matrix_shapes.h"

enum { QUARTER_BITS = 16 * 8 * 8 * 16 / 4, GROUP_WARPS = 4 };

typedef struct shape {
    const char *name;
    uint64_t m, n, k;
} shape;

static const shape shapes[] = {
    {"884", 8, 8, 4},     {"8816", 8, 8, 16},     {"8832", 8, 8, 32},     {"88128", 8, 8, 128},
    {"1684", 16, 8, 4},   {"1688", 16, 8, 8},     {"16816", 16, 8, 16},   {"16832", 16, 8, 32},
    {"16864", 16, 8, 64}, {"168128", 16, 8, 128}, {"168256", 16, 8, 256}, {"8x8x4", 8, 8, 4},
    {"16x8x4", 16, 8, 4}, {"16x8x8", 16, 8, 8},   {"16x8x16", 16, 8, 16},
};

// A warp's share of one such as 64x128x16.
static bool read_group_shape(cw_span text, shape *found)
{
    uint64_t *sizes[] = {&found->m, &found->n, &found->k};
    for (size_t i = 0; i < CW_COUNT_OF(sizes); i++)
        if (!text.start || !cw_trace_decimal_of(cw_span_cut(&text, 'x'), sizes[i]) ||
            *sizes[i] > 256)
            return false;
    found->m /= GROUP_WARPS;
    return true;
}

static shape shape_of(const trace_statement *statement)
{
    for (cw_span rest = statement->modifiers; rest.start;) {
        const cw_span modifier = cw_span_cut(&rest, '.');
        for (size_t i = 0; i < CW_COUNT_OF(shapes); i++)
            if (cw_span_is(modifier, shapes[i].name))
                return shapes[i];
        shape found = {0};
        if (read_group_shape(modifier, &found))
            return found;
    }
    return (shape){"", 16, 8, 8};
}

// The cost of one multiply-add, where a half-precision one has 16.
static uint64_t bits_of(const trace_statement *statement)
{
    switch (statement->mnemonic.start[0] | ' ') {
    case 'b': return 1;
    case 'd': return 256;
    case 'q': return 8;
    case 'i':
        return cw_trace_has_modifier(statement, "S4") || cw_trace_has_modifier(statement, "U4") ? 4
                                                                                                : 8;
    default: return cw_trace_has_modifier(statement, "TF32") ? 32 : 16;
    }
}

static trace_matrix_work work_of(const trace_statement *statement, uint64_t quarters,
                                 uint64_t result_registers)
{
    const bool is_integer = (statement->mnemonic.start[0] | ' ') == 'i' || bits_of(statement) == 1;
    const uint64_t flops = quarters * QUARTER_BITS * 2 / bits_of(statement) / CW_LANES;
    return (trace_matrix_work){(uint16_t)cw_min(quarters, UINT16_MAX), (uint16_t)result_registers,
                               is_integer ? 0 : (uint16_t)cw_min(flops, UINT16_MAX)};
}

trace_matrix_work cw_trace_matrix_work(const trace_statement *statement)
{
    const shape size = shape_of(statement);
    const uint64_t bits = bits_of(statement);
    const bool narrow = bits == 16 && !cw_trace_has_modifier(statement, "F32");
    // Volta's is a step: four of them, or two with narrow results, do what tensor.mma stands for.
    if (bits == 16 && size.m == 8 && size.k == 4)
        return work_of(statement, narrow ? 2 : 1, 2);
    const uint64_t work = size.m * size.n * size.k * bits >> cw_trace_has_modifier(statement, "SP");
    const uint64_t result_bytes = size.m * size.n * (narrow ? 2 : bits == 256 ? 8 : 4);
    return work_of(statement, cw_max(work / QUARTER_BITS, 1),
                   cw_max(result_bytes / CW_LINE_BYTES, 1));
}
