// Corner values of the integer, bit and comparison instructions, worked from the PTX ISA.
#include "tests/support/op_rig.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void sums_wrap_unless_saturated(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.u32", {1, 0xffffffff, 2}},
        {"add.s16", {0x8000, 0x7fff, 1}},
        {"add.s64", {0x100000000, 0xffffffff, 1}},
        {"sub.u64", {-1, 0, 1}},
        {"add.sat.s32", {INT32_MAX, INT32_MAX, 1}},
        {"sub.sat.s32", {INT32_MIN, -2, INT32_MAX}},
        {"add3.s32", {4, 7, -5, 2}},
        {"neg.s32", {INT32_MIN, INT32_MIN}},
        {"neg.s64", {-5, 5}},
        {"abs.s16", {2, 0x1234fffe}},
        {"abs.s32", {INT32_MIN, INT32_MIN}},
        {"abs.s64", {9, -9}},
        {"sad.s32", {18, -3, 5, 10}},
        {"sad.u32", {0xfffffff8, -3, 5, 0}},
        {"sad.s16", {8, 0xfffd, 5, 0}},
    };
    CHECK_OP_CASES(cases);
}

static void the_carry_flag_chains_words(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"add.cc.u32", {0, 1, 0xffffffff, 1}},
        {"add.cc.s32", {INT32_MIN, 0, INT32_MAX, 1}},
        {"addc.u32", {6, 2, 3, 1}},
        {"addc.cc.u64", {-1, 1, -1, -1, 1}},
        {"sub.cc.u32", {-1, 0, 1, 2}}, // a borrow clears the flag
        {"sub.cc.u32", {5, 1, 5, 0}},
        {"subc.u32", {2, 5, 2, 0}},
        {"subc.cc.u64", {0, 0, 0, -1, 0}},
        {"subc.cc.u32", {0, 1, 7, 7, 1}},
        {"mad.lo.cc.u32", {0, 1, -1, -1, -1}},
        {"mad.hi.cc.s32", {0, 1, -1, 1, 1}},
        {"madc.hi.u32", {0xffffffff, -1, -1, 0, 1}},
        {"madc.hi.cc.u64", {0, 1, -1, -1, 1, 1}},
    };
    CHECK_OP_CASES(cases);
}

static void products_give_the_part_asked_for(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"mul.lo.s32", {-6, -2, 3}},
        {"mul.lo.u64", {0x200000001, 0x100000001, 0x100000001}},
        {"mul.hi.u16", {0xfffe, 0xabcdffff, 0xffff}},
        {"mul.hi.s16", {-1, 0xffff, 1}},
        {"mul.hi.u32", {0xfffffffe, -1, -1}},
        {"mul.hi.s32", {0, -1, -1}},
        {"mul.hi.u64", {-2, -1, -1}},
        {"mul.hi.s64", {-1, INT64_MIN, 2}},
        {"mul.wide.s16", {-2, 0xffff, 2}},
        {"mul.wide.u16", {0x1fffe, 0xffff, 2}},
        {"mul.wide.s32", {-8, -2, 4}},
        {"mul.wide.u32", {0x3fffffff8, -2, 4}},
        {"mad.lo.s32", {1, -2, 3, 7}},
        {"mad.hi.u32", {6, 0x80000000, 2, 5}},
        {"mad.wide.s32", {0xfffffffc, -1, 4, 0x100000000}},
        {"mad.hi.sat.s32", {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX}},
        {"mul24.lo.s32", {-2, 0x12ffffff, 2}},
        {"mul24.hi.u32", {0xfffffe00, 0xffffff, 0xffffff}},
        {"mad24.lo.u32", {7, 0xff000002, 3, 1}},
        {"mad24.hi.sat.s32", {INT32_MAX, 0x800000, 0x800000, 0x40000000}},
        {"dp4a.u32.u32", {520, 0xff010203, 0x02010101, 4}},
        {"dp4a.s32.u32", {-255, 0xff000000, 0xff000000, 0}},
        {"dp2a.lo.s32.s32", {-1, 0xffff0002, 0x7f7f0301, 0}},
        {"dp2a.hi.u32.s32", {-65533, 0xffff0002, 0xff017f7f, 0}},
    };
    CHECK_OP_CASES(cases);
}

static void division_truncates_and_never_traps(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"div.s32", {-2, -7, 3}},
        {"rem.s32", {-1, -7, 3}},
        {"rem.s32", {1, 7, -3}},
        {"div.u32", {0xffffffff, 0xffffffff, 1}},
        {"div.u32", {0, 0xfffffffe, 0xffffffff}},
        {"rem.u32", {0x7fffffff, 0xffffffff, 0x80000000}},
        {"div.s16", {-2, 0xfff9, 0x70003}},
        {"div.u64", {0x5555555555555555, -1, 3}},
        {"rem.s64", {-1, -7, 3}},
        {"div.s32", {INT32_MIN, INT32_MIN, -1}},
        {"rem.s32", {0, INT32_MIN, -1}},
        {"div.s64", {INT64_MIN, INT64_MIN, -1}},
        {"rem.s64", {0, INT64_MIN, -1}},
        {"div.u32", {-1, 5, 0}},
        {"rem.u32", {-1, 5, 0}},
        {"div.s64", {-1, -5, 0}},
        {"div.u16", {-1, 5, 0x10000}},
    };
    CHECK_OP_CASES(cases);
}

static void extremes_follow_signedness(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"min.s32", {-1, -1, 1}},      {"min.u32", {1, -1, 1}},  {"max.s16", {1, 0xffff, 1}},
        {"max.u16", {2, 0x10001, 2}},  {"max.u64", {-1, -1, 1}}, {"min.s64", {-1, -1, 1}},
        {"max.relu.s32", {0, -4, -3}},
    };
    CHECK_OP_CASES(cases);
}

static void logic_is_bitwise(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"and.b32", {8, 12, 10}},
        {"or.b64", {0x100000001, 0x100000000, 1}},
        {"xor.b16", {6, 12, 10}},
        {"not.b32", {0xfffffff0, 15}},
        {"cnot.b16", {1, 0x10000}},
        {"cnot.b64", {0, 0x100000000}},
        {"and.pred", {0, 1, 0}},
        {"or.pred", {1, 1, 0}},
        {"xor.pred", {0, 1, 1}},
        {"not.pred", {1, 0}},
        {"mov.pred", {1, 1}},
        {"mov.f32", {0x7f800001, 0x7f800001}},
        {"lop3.b32", {0x1a, 0xf0, 0xcc, 0xaa, 0x1a}}, // the ISA defines the table by these three
        {"lop3.b32", {0xffffffc5, 0xf0, 0xcc, 0xaa, 0xc5}},
    };
    CHECK_OP_CASES(cases);
}

static void shift_counts_are_clamped(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"shl.b32", {0x80000000, 1, 31}},
        {"shl.b32", {0, 1, 32}},
        {"shl.b16", {0, 1, 16}},
        {"shl.b64", {0x100000000, 1, 32}},
        {"shl.b64", {0, 1, 64}},
        {"shr.u16", {0x4000, 0xffff8000, 1}},
        {"shr.s16", {0xc000, 0x8000, 1}},
        {"shr.u32", {0, -1, 256}},
        {"shr.s32", {-1, INT32_MIN, 99}},
        {"shr.b64", {1, INT64_MIN, 63}},
        {"shr.s64", {-1, INT64_MIN, -1}},
        {"lea.b32", {23, 5, 2, 3}},
        {"lea.b64", {0x500000003, 5, 32, 3}},
        {"shf.l.wrap.b32", {0xabcdef01, 0x12345678, 0x9abcdef0, 36}},
        {"shf.l.clamp.b32", {0x12345678, 0x12345678, 0x9abcdef0, 36}},
        {"shf.l.clamp.b32", {0x9abcdef0, 0x12345678, 0x9abcdef0, 0}},
        {"shf.r.wrap.b32", {0xf0123456, 0x12345678, 0x9abcdef0, 8}},
        {"shf.r.clamp.b32", {0x9abcdef0, 0x12345678, 0x9abcdef0, 40}},
    };
    CHECK_OP_CASES(cases);
}

static void bits_are_counted_and_found(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"popc.b32", {32, -1}},
        {"popc.b64", {3, 0x8000000100000001}},
        {"clz.b32", {32, 0}},
        {"clz.b64", {31, 0x100000000}},
        {"brev.b32", {0x1e6a2c48, 0x12345678}},
        {"brev.b64", {0xc000000000000000, 3}},
        {"bfind.u32", {-1, 0}},
        {"bfind.s32", {-1, -1}},
        {"bfind.s32", {2, -5}},
        {"bfind.u64", {63, -1}},
        {"bfind.shiftamt.u32", {27, 16}},
        {"bfind.shiftamt.s64", {-1, 0}},
        {"fns.b32", {3, 0xaaaaaaaa, 3, 1}},
        {"fns.b32", {3, 0xaaaaaaaa, 3, -1}},
        {"fns.b32", {1, 0xaaaaaaaa, 2, -1}},
        {"fns.b32", {7, 0xaaaaaaaa, 2, 3}},
        {"fns.b32", {-1, 0xaaaaaaaa, 2, 0}},
        {"fns.b32", {-1, 0xaaaaaaaa, 2, -2}},
    };
    CHECK_OP_CASES(cases);
}

static void fields_stop_at_the_top_bit(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"bfe.u32", {0x67, 0x12345678, 0x104, 0x108}},
        {"bfe.s32", {-8, 0x12345678, 0, 4}},
        {"bfe.s32", {-8, 0x82345678, 28, 8}},
        {"bfe.s32", {-1, 0x82345678, 200, 1}},
        {"bfe.s32", {0, -1, 4, 0}},
        {"bfe.u32", {0, -1, 32, 8}},
        {"bfe.u64", {-1, -1, 0, 200}},
        {"bfe.s64", {-2, 0x200000000, 32, 2}},
        {"bfi.b32", {0x12345ab8, 0xfab, 0x12345678, 4, 8}},
        {"bfi.b32", {0xb2345678, 0xab, 0x12345678, 28, 8}},
        {"bfi.b32", {7, -1, 7, 32, 8}},
        {"bfi.b64", {0xf00000007, -1, 7, 32, 4}},
        {"bmsk.wrap.b32", {6, 1, 2}},
        {"bmsk.wrap.b32", {0, 1, 32}},
        {"bmsk.clamp.b32", {0xfffffffe, 1, 32}},
        {"bmsk.clamp.b32", {0, 32, 1}},
        {"szext.wrap.u32", {0, -1, 32}},
        {"szext.clamp.s32", {0x12345678, 0x12345678, 40}},
        {"szext.clamp.s32", {-8, 0x12345678, 4}},
    };
    CHECK_OP_CASES(cases);
}

static void bytes_are_permuted_and_packed(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"prmt.b32", {0x00774411, 0x33221100, 0x77665544, 0xffff0741}},
        {"prmt.b32", {0x0000ff80, 0x00007f80, 0, 0x2980}},
        {"prmt.b32.f4e", {0x44332211, 0x33221100, 0x77665544, 1}},
        {"prmt.b32.b4e", {0x66770011, 0x33221100, 0x77665544, 1}},
        {"prmt.b32.rc8", {0x22222222, 0x33221100, 0x77665544, 6}},
        {"prmt.b32.ecl", {0x33222222, 0x33221100, 0x77665544, 2}},
        {"prmt.b32.ecr", {0x11111100, 0x33221100, 0x77665544, 1}},
        {"prmt.b32.rc16", {0x33223322, 0x33221100, 0x77665544, 3}},
        {"pack.b64.b32", {0x200000001, 1, 2}},
        {"pack.b64.b16", {0x4000300020001, 0xf0001, 2, 3, 4}},
        {"pack.b32.b16", {0x20001, 0xf0001, 2}},
        {"pack.b32.b8", {0x4030201, 0xf01, 2, 3, 4}},
        {"pack.b16.b8", {0x201, 0xf01, 2}},
        {"unpack.b64.b32", {1, 2, 0x200000001}},
        {"unpack.b64.b16", {1, 2, 3, 4, 0x4000300020001}},
        {"unpack.b32.b16", {1, 2, 0x20001}},
        {"unpack.b32.b8", {1, 2, 3, 4, 0x4030201}},
        {"unpack.b16.b8", {1, 2, 0x201}},
    };
    CHECK_OP_CASES(cases);
}

static void comparisons_give_a_result_and_its_opposite(void **state)
{
    (void)state;
    const op_case cases[] = {
        {"setp.lt.s32", {1, 0, -1, 1}},
        {"setp.lt.u32", {0, 1, -1, 1}},
        {"setp.hi.u64", {1, 0, 0x100000000, 1}},
        {"setp.ls.u16", {1, 0, 0x10005, 5}},
        {"setp.lo.u32", {0, 1, 5, 5}},
        {"setp.hs.u32", {1, 0, 5, 5}},
        {"setp.ge.s16", {0, 1, 0x8000, 0}},
        {"setp.gt.s64", {0, 1, -1, 0}},
        {"setp.ne.b64", {1, 0, 0x100000000, 0}},
        {"setp.eq.and.b32", {0, 0, 1, 1, 0}},
        {"setp.eq.or.s32", {1, 0, 1, 1, 0}},
        {"setp.le.xor.s32", {0, 1, 1, 1, 1}},
        {"set.lt.u32.s32", {-1, -1, 0}},
        {"set.lt.f32.s64", {0x3f800000, -1, 0}},
        {"set.lt.and.s32.s32", {0, -1, 0, 0}},
        {"selp.b32", {3, 3, 4, 1}},
        {"selp.u64", {0x400000000, 3, 0x400000000, 0}},
        {"slct.b32.s32", {3, 3, 4, 0}},
        {"slct.s64.s32", {4, 3, 4, -1}},
    };
    CHECK_OP_CASES(cases);
}

static void a_negated_predicate_is_inverted(void **state)
{
    (void)state;
    op_rig rig;
    op_rig_init(&rig, "selp.b32");
    op_rig_fill(&rig, 1, 3);
    op_rig_fill(&rig, 2, 4);
    op_rig_set(&rig, 3, 9, 1);
    rig.operands[3].negate = 1;
    op_rig_run_both(&rig, CW_ALL_LANES);
    for (int lane = 0; lane < CW_LANES; lane++)
        assert_int_equal(op_rig_get(&rig, 0, lane), lane == 9 ? 4 : 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_wrap_unless_saturated),
        cmocka_unit_test(the_carry_flag_chains_words),
        cmocka_unit_test(products_give_the_part_asked_for),
        cmocka_unit_test(division_truncates_and_never_traps),
        cmocka_unit_test(extremes_follow_signedness),
        cmocka_unit_test(logic_is_bitwise),
        cmocka_unit_test(shift_counts_are_clamped),
        cmocka_unit_test(bits_are_counted_and_found),
        cmocka_unit_test(fields_stop_at_the_top_bit),
        cmocka_unit_test(bytes_are_permuted_and_packed),
        cmocka_unit_test(comparisons_give_a_result_and_its_opposite),
        cmocka_unit_test(a_negated_predicate_is_inverted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
