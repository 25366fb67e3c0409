// Operations on several narrow values in one register, against derived values.
#include "tests/support/op_rig.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define F(value) bits_of_float(value)

static void pairs_of_integers_keep_to_their_halves(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.u16x2", {0x00010000, 0x0000ffff, 0x00010001}},
        {"add.s16x2", {0x8000fffe, 0x7fffffff, 0x0001ffff}},
        {"min.u16x2", {0x00017fff, 0xffff7fff, 0x00018000}},
        {"max.u16x2", {0xffff8000, 0xffff7fff, 0x00018000}},
        {"min.s16x2", {0xffff8000, 0xffff7fff, 0x00018000}},
        {"max.s16x2", {0x00017fff, 0xffff7fff, 0x00018000}},
        {"min.relu.s16x2", {0x00000003, 0xffff0003, 0x00057fff}},
        {"max.relu.s16x2", {0x00050000, 0xffff8000, 0x0005fffe}},
        {"min.relu.s32", {0, -3, 7}},
    };
    CHECK_OP_CASES(cases);
}

static void packing_saturates_to_any_width_and_shifts_the_rest_up(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"cvt.pack.sat.u4.s32.b32", {0x345678f0, 16, -1, 0x12345678}},
        {"cvt.pack.sat.s4.s32.b32", {0x78, 8, -9, 0}},
        {"cvt.pack.sat.s4.s32.b32", {0xd3, -3, 3, 0}},
        {"cvt.pack.sat.u2.s32.b32", {0x2345678e, 4, 2, 0x12345678}},
        {"cvt.pack.sat.s2.s32.b32", {0x6, 2, -3, 0}},
        {"cvt.pack.sat.s8.s32.b32", {0x5678807f, -129, 128, 0x12345678}},
        {"cvt.pack.sat.u16.s32", {0xffff0000, 65536, -1}},
    };
    CHECK_OP_CASES(cases);
}

// e4m3 runs from 2^-9 to 448 and has no infinity; e5m2 runs from 2^-16 to 57344.
static void floats_round_to_8_bits_and_stay_finite(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"cvt.rn.satfinite.e4m3x2.f32", {0x38c0, F(1), F(-2)}},
        {"cvt.rn.satfinite.e4m3x2.f32", {0x383a, F(1.0625F), F(1.1875F)}}, // ties go to even
        {"cvt.rn.satfinite.e4m3x2.f32", {0x7e78, F(448), F(256)}},
        {"cvt.rn.satfinite.e4m3x2.f32", {0x7efe, F(480), 0xff800000}},
        {"cvt.rn.satfinite.e4m3x2.f32", {0x7f80, 0xffc00000, F(-0x1p-10F)}},
        {"cvt.rn.satfinite.e4m3x2.f32", {0x0108, F(0x1.1p-10F), F(0x1.fp-7F)}},
        {"cvt.rn.satfinite.e5m2x2.f32", {0x3c3e, F(1.125F), F(1.375F)}},
        {"cvt.rn.satfinite.e5m2x2.f32", {0x7bfb, F(61440), 0xff800000}},
        {"cvt.rn.satfinite.e5m2x2.f32", {0x7f01, 0x7fc00000, F(0x1p-16F)}},
        {"cvt.rn.satfinite.relu.e5m2x2.f32", {0x007f, F(-1), 0xffc00000}},
        {"cvt.rn.satfinite.e4m3x2.f16x2", {0x7eb8, 0x7c00bc00}},
        {"cvt.rn.satfinite.relu.e5m2x2.f16x2", {0x3d00, 0x3c81bc00}},
    };
    CHECK_OP_CASES(cases);
}

static void floats_of_8_bits_widen_exactly(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"cvt.rn.f16x2.e4m3x2", {0x5f001800, 0xabcd7e01}},
        {"cvt.rn.f16x2.e4m3x2", {0x7fff8000, 0xff80}},
        {"cvt.rn.f16x2.e5m2x2", {0xfc000100, 0xfc01}},
        {"cvt.rn.f16x2.e5m2x2", {0x7fff7b00, 0x7d7b}},
        {"cvt.rn.relu.f16x2.e4m3x2", {0x00003c00, 0xb838}},
    };
    CHECK_OP_CASES(cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_of_integers_keep_to_their_halves),
        cmocka_unit_test(packing_saturates_to_any_width_and_shifts_the_rest_up),
        cmocka_unit_test(floats_round_to_8_bits_and_stay_finite),
        cmocka_unit_test(floats_of_8_bits_widen_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
