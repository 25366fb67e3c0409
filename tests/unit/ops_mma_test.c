// mma against a plain matrix product, with fragments laid out by the PTX ISA's formulas.
#include "gpu_model/exec/ops/formats.h"
#include "tests/support/op_rig.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

// Small whole numbers, so that every type holds every sum exactly.
static int a_at(int row, int k)
{
    return (row * row * 3 + k * 5 + row * k) % 11 - 5;
}

static int b_at(int k, int column)
{
    return (k * k + column * 7 + k * column * 2) % 9 - 4;
}

static int c_at(int row, int column)
{
    return row * 8 + column - 60;
}

static uint64_t encode(cw_type type, int value)
{
    if (cw_types[type].kind == CW_KIND_FLOAT)
        return cw_float_encode(type, CW_ROUND_NEAREST, value);
    return type == CW_S8 ? (uint8_t)value : (uint32_t)value;
}

static int per_register(cw_type type)
{
    return cw_types[type].bytes < 4 ? 4 / cw_types[type].bytes : 1;
}

// Element `index` of a lane's part of the fragment that starts at operand `first`.
static void put(op_rig *rig, int first, int lane, int index, cw_type type, int value)
{
    int operand = first + index / per_register(type);
    uint64_t bits = encode(type, value) << index % per_register(type) * 8 * cw_types[type].bytes;
    op_rig_set(rig, operand, lane, op_rig_get(rig, operand, lane) | bits);
}

static void check_product(int m, int depth, const char *types)
{
    char opcode[80];
    (void)snprintf(opcode, sizeof opcode, "mma.sync.aligned.m%dn8k%d.row.col.%s", m, depth, types);
    op_rig rig, wanted;
    op_rig_init(&rig, opcode);
    op_rig_init(&wanted, opcode);
    const cw_type factor = rig.form.source_type;
    const int run = per_register(factor), halves = m / 8, a = rig.signature.result_count;
    const int b = a + m * depth / CW_LANES / run, c = b + 8 * depth / CW_LANES / run;
    for (int lane = 0; lane < CW_LANES; lane++) {
        const int group = lane / 4, thread = lane % 4;
        for (int i = 0; i < m * depth / CW_LANES; i++)
            put(&rig, a, lane, i, factor,
                a_at(group + i / run % halves * 8,
                     (i / run / halves * 4 + thread) * run + i % run));
        for (int i = 0; i < 8 * depth / CW_LANES; i++)
            put(&rig, b, lane, i, factor, b_at((i / run * 4 + thread) * run + i % run, group));
        for (int i = 0; i < 2 * halves; i++) {
            int row = group + i / 2 * 8, column = thread * 2 + i % 2, sum = c_at(row, column);
            put(&rig, c, lane, i, rig.form.fourth_type, sum);
            for (int k = 0; k < depth; k++)
                sum += a_at(row, k) * b_at(k, column);
            put(&wanted, 0, lane, i, rig.form.type, sum);
        }
    }
    op_rig_run_both(&rig, CW_ALL_LANES);
    assert_memory_equal(rig.storage, wanted.storage, a * sizeof rig.storage[0]);
}

static void f16_products_take_either_accumulator(void **state)
{
    (void)state;
    for (int depth = 8; depth <= 16; depth += 8) {
        check_product(16, depth, "f32.f16.f16.f32");
        check_product(16, depth, "f16.f16.f16.f16");
        check_product(16, depth, "f32.f16.f16.f16");
        check_product(16, depth, "f16.f16.f16.f32");
    }
}

static void other_types_have_their_own_layouts(void **state)
{
    (void)state;
    check_product(16, 8, "f32.bf16.bf16.f32");
    check_product(16, 16, "f32.bf16.bf16.f32");
    check_product(16, 4, "f32.tf32.tf32.f32");
    check_product(16, 8, "f32.tf32.tf32.f32");
    check_product(8, 16, "s32.s8.s8.s32");
    check_product(16, 16, "s32.s8.s8.s32");
    check_product(16, 32, "s32.s8.s8.s32");
    check_product(8, 4, "f64.f64.f64.f64");
}

static void integer_sums_wrap_unless_satfinite(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32", {-4080, 920, -1, -1, 0, 5000}},
        {"mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32",
         {INT32_MIN + 15, 16, -1, -1, INT32_MAX, 0}},
        {"mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.s8.s32",
         {INT32_MAX, 16, -1, -1, INT32_MAX, 0}},
    };
    CHECK_OP_CASES(cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f16_products_take_either_accumulator),
        cmocka_unit_test(other_types_have_their_own_layouts),
        cmocka_unit_test(integer_sums_wrap_unless_satfinite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
