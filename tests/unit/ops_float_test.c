// Corner values of floating-point arithmetic and conversion, worked from the PTX ISA and IEEE 754.
#include "tests/support/op_rig.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define F(value) bits_of_float(value)
#define D(value) bits_of_double(value)
#define GPU_NAN 0x7fffffff

static void each_rounding_mode_rounds_its_own_way(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.f32", {F(1), F(1), F(0x1p-24F)}},
        {"add.rp.f32", {F(1) + 1, F(1), F(0x1p-30F)}},
        {"add.rm.f32", {F(-1) + 1, F(-1), F(-0x1p-30F)}},
        {"sub.rz.f32", {F(1) - 1, F(1), F(0x1p-30F)}},
        {"sub.rm.f32", {F(-0.0F), F(3), F(3)}},
        {"mul.rz.f32", {F(FLT_MAX), F(FLT_MAX), F(2)}},
        {"mul.rp.f32", {1, 1, F(0.25F)}},
        {"fma.rn.f32", {F(0x1p-46F), F(1) + 1, F(1) + 1, F(-1) + 2}},
        {"mad.rp.f32", {F(1) + 3, F(1) + 1, F(1) + 1, 0}},
        {"div.rn.f32", {0x3eaaaaab, F(1), F(3)}},
        {"div.rz.f32", {0x3eaaaaaa, F(1), F(3)}},
        {"rcp.rm.f32", {0x3eaaaaaa, F(3)}},
        {"sqrt.rn.f32", {0x3fb504f3, F(2)}},
        {"sqrt.rp.f32", {0x3fb504f4, F(2)}},
        {"add.rp.f64", {D(1) + 1, D(1), D(0x1p-80)}},
        {"sub.rm.f64", {D(1) - 1, D(1), D(0x1p-80)}},
        {"mul.rm.f64", {D(DBL_MAX), D(DBL_MAX), D(2)}},
        {"fma.rn.f64", {D(0x1p-104), D(1) + 1, D(1) + 1, D(-1) + 2}},
        {"div.rp.f64", {0x3fd5555555555556, D(1), D(3)}},
        {"rcp.rn.f64", {0x3fd5555555555555, D(3)}},
        {"sqrt.rz.f64", {0x3ff6a09e667f3bcc, D(2)}},
    };
    CHECK_OP_CASES(cases);
}

static void directed_rounding_leaves_the_mode_as_it_was(void **state)
{
    (void)state;
    op_rig rig;
    op_rig_init(&rig, "add.rp.f32");
    for (int simd = 0; simd < 2; simd++) {
        op_rig_run(&rig, simd, CW_ALL_LANES);
        volatile float one = 1, little = 0x1p-30F;
        assert_true(one + little == 1);
        assert_int_equal(fegetround(), FE_TONEAREST);
    }
}

static void ftz_flushes_and_sat_clamps(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.f32", {2, 1, 1}},
        {"add.ftz.f32", {F(FLT_MIN), F(FLT_MIN), 1}},
        {"mul.ftz.f32", {F(-0.0F), F(FLT_MIN), F(-0.5F)}},
        {"add.rp.ftz.f32", {F(1), F(1), 1}},
        {"neg.ftz.f32", {F(-0.0F), 1}},
        {"add.sat.f32", {F(1), F(1), F(1)}},
        {"mul.sat.f32", {0, F(-1), F(2)}},
        {"mul.sat.f32", {0, F(INFINITY), 0}},
        {"fma.rz.sat.f32", {F(0.75F), F(0.5F), F(0.5F), F(0.5F)}},
    };
    CHECK_OP_CASES(cases);
}

static void nans_are_the_gpus(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.f32", {GPU_NAN, 0xffc01234, F(1)}},
        {"sub.f32", {GPU_NAN, F(INFINITY), F(INFINITY)}},
        {"sqrt.rn.f32", {GPU_NAN, F(-1)}},
        {"mul.f64", {0xfff8000000000000, D(INFINITY), 0}},
        {"add.f64", {0x7ff8000000001234, D(1), 0x7ff0000000001234}},
        {"add.f16x2", {0x7fff4000, 0xfe013c00, 0x3c003c00}},
    };
    CHECK_OP_CASES(cases);
}

static void extremes_and_signs_mind_zeros_and_nans(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"min.f32", {F(-0.0F), 0, F(-0.0F)}},
        {"max.f32", {0, F(-0.0F), 0}},
        {"min.f32", {F(2), F(NAN), F(2)}},
        {"max.f32", {F(-2), F(-2), F(NAN)}},
        {"max.f32", {GPU_NAN, F(NAN), F(NAN)}},
        {"max.NaN.f32", {GPU_NAN, F(1), F(NAN)}},
        {"max.xorsign.abs.f32", {F(-3), F(2), F(-3)}},
        {"min.xorsign.abs.f32", {F(2), F(-2), F(-3)}},
        {"min.f64", {D(-0.0), D(-0.0), 0}},
        {"max.f64", {D(1), D(NAN), D(1)}},
        {"abs.f32", {F(2), F(-2)}},
        {"abs.f64", {0, D(-0.0)}},
        {"neg.f64", {D(-0.0), 0}},
        {"copysign.f32", {F(-2), F(-1), F(2)}},
        {"copysign.f64", {D(2), D(1), D(-2)}},
    };
    CHECK_OP_CASES(cases);
}

static void only_unordered_comparisons_hold_for_a_nan(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"setp.ne.f32", {0, 1, F(NAN), F(1)}},
        {"setp.neu.f32", {1, 0, F(NAN), F(1)}},
        {"setp.ge.f64", {0, 1, D(1), D(NAN)}},
        {"setp.geu.f64", {1, 0, D(1), D(NAN)}},
        {"setp.ltu.f32", {0, 1, F(2), F(1)}},
        {"setp.gtu.f32", {1, 0, F(2), F(1)}},
        {"setp.leu.f32", {1, 0, F(1), F(1)}},
        {"setp.equ.f32", {1, 0, F(-0.0F), 0}},
        {"setp.num.f32", {1, 0, F(INFINITY), 0}},
        {"setp.nan.f32", {1, 0, 0, F(NAN)}},
        {"setp.gt.f32", {1, 0, 1, 0}},
        {"setp.gt.ftz.f32", {0, 1, 1, 0}},
        {"setp.lt.f16x2", {1, 0, 0x40003c00, 0x3c004000}},
        {"set.lt.f16x2.f16x2", {0x3c00, 0x40003c00, 0x3c004000}},
        {"set.gt.u32.f16x2", {0xffff0000, 0x40003c00, 0x3c004000}},
        {"set.eq.u32.f16", {-1, 0x12343c00, 0x3c00}},
        {"slct.b32.f32", {3, 3, 4, F(-0.0F)}},
        {"slct.b32.f32", {4, 3, 4, F(NAN)}},
        {"slct.ftz.b32.f32", {3, 3, 4, 0x80000001}},
        {"testp.finite.f32", {0, F(NAN)}},
        {"testp.infinite.f64", {1, D(-INFINITY)}},
        {"testp.number.f32", {1, F(INFINITY)}},
        {"testp.notanumber.f64", {1, D(NAN)}},
        {"testp.normal.f32", {1, 0}},
        {"testp.normal.f32", {0, 1}},
        {"testp.subnormal.f64", {1, 1}},
    };
    CHECK_OP_CASES(cases);
}

static void halves_round_once(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.f16", {0x3c00, 0x3c00, 0x1000}}, // 1 + 2^-11 is a tie
        {"add.f16x2", {0x7c003c02, 0x7bff3c01, 0x7bff1000}},
        {"sub.f16", {0x0001, 0x0400, 0x03ff}},
        {"sub.ftz.f16", {0, 0x0401, 0x0400}},
        {"mul.sat.f16x2", {0x3c000000, 0x4000c000, 0x40004000}},
        {"fma.rn.f16", {0x6a03, 0x4200, 0x6402, 0x0001}}, // 3 * 1026 + 2^-24
        {"fma.rn.f16", {0x6a01, 0x4200, 0x6401, 0x8001}}, // just under the tie 3075
        {"fma.rn.f16", {0x6a05, 0x4200, 0x6403, 0x0001}}, // just over the tie 3081
        {"fma.rn.relu.f16x2", {0x7fff0000, 0x7e00bc00, 0x3c003c00, 0}},
        {"fma.rn.bf16", {0x43c1, 0x4040, 0x4301, 0x8001}}, // just under the tie 387
        {"mul.bf16x2", {0x40c0c080, 0x4000c000, 0x40404000}},
        {"neg.f16x2", {0xbc000000, 0x3c008000}},
        {"abs.bf16", {0x3f80, 0xbf80}},
        {"min.f16x2", {0x3c008000, 0x7e000000, 0x3c008000}},
        {"max.NaN.bf16", {0x7fff, 0x7fc0, 0x3f80}},
        {"ex2.approx.f16x2", {0x48000000, 0x4200fc00}},
        {"tanh.approx.f16", {0xbc00, 0xfc00}},
    };
    CHECK_OP_CASES(cases);
}

static void integers_convert_by_extending_chopping_or_saturating(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"cvt.s32.s8", {-128, 0x1280}},
        {"cvt.u32.s8", {-128, 0x80}},
        {"cvt.u16.s8", {0xff80, 0x80}},
        {"cvt.s16.u8", {0x80, 0xff80}},
        {"cvt.s8.u32", {-1, 0x1ff}},
        {"cvt.u8.s64", {0xff, -1}},
        {"cvt.s16.u16", {-1, 0xffff}},
        {"cvt.u64.s32", {-2, -2}},
        {"cvt.s64.u32", {0xfffffffe, -2}},
        {"cvt.u64.u16", {0x5678, 0x12345678}},
        {"cvt.u32.u64", {2, 0x100000002}},
        {"cvt.sat.u8.s32", {0, -5}},
        {"cvt.sat.s8.s32", {-128, -500}},
        {"cvt.sat.s32.u32", {INT32_MAX, -1}},
        {"cvt.sat.s64.u64", {INT64_MAX, -1}},
        {"cvt.pack.sat.s16.s32", {0x7fff8000, 70000, -70000}},
        {"cvt.pack.sat.u8.s32.b32", {0x5678ff00, 300, -1, 0x12345678}},
    };
    CHECK_OP_CASES(cases);
}

static void floats_convert_to_the_nearest_integer_in_range(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"cvt.rni.s32.f32", {2, F(2.5F)}},
        {"cvt.rni.s32.f64", {-4, D(-3.5)}},
        {"cvt.rzi.s32.f32", {-2, F(-2.9F)}},
        {"cvt.rmi.s64.f32", {-3, F(-2.1F)}},
        {"cvt.rpi.s32.f32", {1, 1}},
        {"cvt.rpi.ftz.s32.f32", {0, 1}},
        {"cvt.rzi.s32.f32", {INT32_MAX, F(0x1p31F)}},
        {"cvt.rzi.u32.f32", {0xffffff00, F(0x1.fffffep31F)}},
        {"cvt.rzi.u32.f32", {0, F(-5)}},
        {"cvt.rzi.u64.f64", {-1, D(INFINITY)}},
        {"cvt.rzi.s64.f64", {INT64_MIN, D(-1e30)}},
        {"cvt.rzi.s8.f32", {-128, F(-1000)}},
        {"cvt.rni.u16.f16", {65504, 0x7bff}},
        {"cvt.rzi.s32.f32", {0, F(NAN)}},
        {"cvt.rzi.s32.f64", {INT32_MIN, D(NAN)}},
        {"cvt.rzi.u64.f32", {INT64_MIN, F(NAN)}},
        {"cvt.rni.f32.f32", {F(-0.0F), F(-0.5F)}},
        {"cvt.rmi.f64.f64", {D(-1), D(-0.5)}},
        {"cvt.rpi.f16.f16", {0x4000, 0x3c01}},
    };
    CHECK_OP_CASES(cases);
}

static void conversions_to_floats_round_as_told(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"cvt.rn.f32.s32", {F(0x1p24F), 0x1000001}},
        {"cvt.rp.f32.s32", {F(0x1p24F) + 1, 0x1000001}},
        {"cvt.rm.f32.s32", {0, 0}},
        {"cvt.rz.f32.u32", {F(0x1p32F) - 1, -1}},
        {"cvt.rn.f32.u64", {F(0x1p63F) + 1, 0x8000008000000001}},
        {"cvt.rm.f64.s64", {D(-0x1p63), INT64_MIN + 1}},
        {"cvt.rn.sat.f32.s32", {F(1), 7}},
        {"cvt.rn.f16.u32", {0x7c00, 65520}},
        {"cvt.rz.f16.u32", {0x7bff, 1000000}},
        {"cvt.rz.f32.f64", {F(FLT_MAX), D(1e300)}},
        {"cvt.rp.f32.f64", {1, 1}},
        {"cvt.rp.ftz.f32.f64", {0, 1}},
        {"cvt.f64.f32", {D(0x1p-149), 1}},
        {"cvt.ftz.f64.f32", {0, 1}},
        {"cvt.sat.f32.f32", {0, F(NAN)}},
        {"cvt.f32.f16", {F(-0x1p-24F), 0x12348001}},
        {"cvt.f32.bf16", {F(1), 0x3f80}},
        {"cvt.rn.f16.f32", {0, F(0x1p-25F)}},
        {"cvt.rn.f16.f32", {1, F(0x1p-25F) + 1}},
        {"cvt.rn.f16.f32", {0x7fff, F(NAN)}},
        {"cvt.rn.f16.f64", {0x3c01, D(1 + 0x1p-11) + 1}},
        {"cvt.rn.satfinite.f16.f32", {0xfbff, F(-INFINITY)}},
        {"cvt.rn.f16x2.f32", {0x3c004000, F(1), F(2)}},
        {"cvt.rz.relu.bf16x2.f32", {0x3f80, F(-1), 0x3f80ffff}},
        {"cvt.rn.bf16.f32", {0x3f82, 0x3f818000}},
        {"cvt.rna.tf32.f32", {0x3f802000, 0x3f801000}},
        {"cvt.rn.tf32.f32", {0x3f800000, 0x3f801000}},
    };
    CHECK_OP_CASES(cases);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rounding_mode_rounds_its_own_way),
        cmocka_unit_test(directed_rounding_leaves_the_mode_as_it_was),
        cmocka_unit_test(ftz_flushes_and_sat_clamps),
        cmocka_unit_test(nans_are_the_gpus),
        cmocka_unit_test(extremes_and_signs_mind_zeros_and_nans),
        cmocka_unit_test(only_unordered_comparisons_hold_for_a_nan),
        cmocka_unit_test(halves_round_once),
        cmocka_unit_test(integers_convert_by_extending_chopping_or_saturating),
        cmocka_unit_test(floats_convert_to_the_nearest_integer_in_range),
        cmocka_unit_test(conversions_to_floats_round_as_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
