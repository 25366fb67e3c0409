// The video instructions, against answers derived from the PTX ISA.
#include "tests/support/ptx_rig.h"

typedef struct example {
    const char *instruction;
    uint32_t result;
} example;

// As bytes, a is 128 241 127 3 (signed: -128 -15 127 3) and b is 127 2 129 255 (127 2 -127 -1).
// As halves, a is 33009 32515 (-32527 32515) and b is 32514 33279 (32514 -32257).
static void check_all(const example *examples, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t words[] = {0x80f17f03, 0x7f0281ff, 0x11223344, 0};
        char text[1024];
        (void)snprintf(text, sizeof text,
                       RIG_HEADER ".entry k(.param .u64 p) { .reg .b32 a, b, c, d; .reg .b64 q;"
                                  "ld.param.u64 q, [p]; ld.global.v4.u32 {a, b, c, d}, [q];"
                                  "%s; st.global.u32 [q], d; }",
                       examples[i].instruction);
        ptx_run(text, 1, words, CW_COUNT_OF(words));
        if (words[0] != examples[i].result)
            fail_msg("%s gives %#x, not %#x", examples[i].instruction, words[0],
                     examples[i].result);
    }
}

static void scalar_instructions_extend_clamp_and_then_combine_or_merge(void **state)
{
    (void)state;
    static const example examples[] = {
        {"vadd.s32.s32.u32 d, a.b3, b.h0", -128 + 33279},
        {"vadd.u32.u32.u32.sat d, a, a", 0xffffffff},
        {"vadd.s32.s32.s32.sat d, a, a", 0x80000000},
        {"vadd.s32.u32.u32.sat d.b2, a.b1, b.b2, c", 0x117f3344},
        {"vadd.u32.u32.u32 d, 5, 6", 11},
        {"vsub.u32.u32.u32.sat d, a.b0, b.b0", 0},
        {"vsub.s32.u32.u32 d.h1, a.b0, b.b0, c", 0xff043344},
        {"vabsdiff.u32.s32.s32.add d, a.h1, b.h1, c", 0x11223344 + 32527 + 32514},
        {"vmin.s32.s32.u32 d, a, b.b2", 0x80f17f03},
        {"vmax.s32.u32.u32.min d, a.b0, b.b0, a", 0x80f17f03},
        {"vmax.u32.u32.u32.min d, a.b0, b.b0, a", 255},
        {"vmin.u32.u32.u32.max d, a.b0, b.b0, c", 0x11223344},
        {"vshl.u32.u32.u32.clamp.add d, a.b0, b.b2, c", 0x11223344 + 12},
        {"vshl.u32.u32.u32.clamp d, a.b0, b.b1", 0},
        {"vshl.u32.u32.u32.wrap d, a.b0, b.b1", 6},
        {"vshl.u32.u32.u32.sat.clamp d, a, b.b1", 0xffffffff},
        {"vshr.s32.s32.u32.clamp d, a, b.b0", 0xffffffff},
        {"vset.s32.u32.lt d, a, b", 1},
        {"vset.u32.u32.le d, a, b", 0},
        {"vset.u32.s32.eq.add d, a.b1, b.b3, c", 0x11223345},
    };
    check_all(examples, CW_COUNT_OF(examples));
}

static void vmad_negates_scales_and_clamps(void **state)
{
    (void)state;
    static const example examples[] = {
        {"vmad.u32.u32.u32 d, a.b0, b.b0, c", 0x11223344 + 765},
        {"vmad.s32.u32.u32 d, -a.b0, b.b0, c", 0x11223344 - 765},
        {"vmad.s32.u32.u32 d, -a.b0, -b.b0, c", 0x11223344 + 765},
        {"vmad.s32.s32.s32 d, a.b0, b.b0, -c", 0U - 3 - 0x11223344},
        {"vmad.u32.u32.u32.po.shr7 d, a.b0, b.b0, 2", 6},
        {"vmad.s32.s32.s32.shr15 d, a.h1, b.b2, 0", 0U - 2},
        {"vmad.u32.u32.u32.sat d, a, a, c", 0xffffffff},
        {"vmad.s32.s32.s32.sat d, a, b, c", 0x80000000},
    };
    check_all(examples, CW_COUNT_OF(examples));
}

static void simd_instructions_pick_parts_from_both_sources(void **state)
{
    (void)state;
    static const example examples[] = {
        {"vadd4.u32.u32.u32 d, a, b, c", 0xfff30002},
        {"vadd4.u32.u32.u32.sat d, a, b, c", 0xfff3ffff},
        {"vsub4.s32.s32.s32.sat d, a, b, c", 0x80ef7f04},
        {"vabsdiff4.u32.u32.u32 d, a, b, c", 0x01ef02fc},
        {"vabsdiff4.u32.u32.u32.add d, a, b, c", 0x11223344 + 1 + 239 + 2 + 252},
        {"vavrg4.s32.s32.s32 d, a, b, c", 0xfff90001},
        {"vmin4.u32.u32.u32 d.b20, a.b0123, b.b7777, c", 0x117f337f},
        {"vmax4.s32.s32.s32.add d.b32, a, b, c", 0x11223344 + 127 + 2},
        {"vset4.u32.u32.gt d, a, b, c", 0x01010000},
        {"vset4.s32.s32.ge.add d, a, b, c", 0x11223346},
        {"vadd2.u32.u32.u32.sat d, a, b, c", 0xfff3ffff},
        {"vsub2.s32.s32.s32.add d, a, b, c", 0x11223344 - 32527 - 32514 + 32515 + 32257},
        {"vmax2.s32.s32.s32 d.h1, a.h02, b.h33, c", 0x7f033344},
        {"vavrg2.u32.u32.u32 d, a, b, c", 32762U << 16 | 32897},
        {"vabsdiff2.s32.s32.s32.sat d, a, b, c", 0x7fff7fff},
        {"vabsdiff2.u32.u32.u32 d, a, b, c", 495 << 16 | 764},
        {"vmin2.s32.s32.s32 d, a, b, c", 0x80f181ff},
        {"vset2.u32.u32.ne d, a.h10, b.h12, c", 1},
    };
    check_all(examples, CW_COUNT_OF(examples));
}

static void malformed_video_instructions_are_refused(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {PTX_KERNEL("vadd.u32.u32.u32 %r1, %r2.b4, %r3;"), "cannot take the selector .b4"},
        {PTX_KERNEL("vadd4.u32.u32.u32 %r1, %r2.h10, %r3, %r4;"), "the selector .h10"},
        {PTX_KERNEL("vadd4.u32.u32.u32 %r1, %r2.b10, %r3, %r4;"), "%r2 needs 4 digits"},
        {PTX_KERNEL("vadd4.u32.u32.u32.sat.add %r1, %r2, %r3, %r4;"), "cannot take .add"},
        {PTX_KERNEL("vadd.u32.u32.u32.add %r1.b0, %r2, %r3, %r4;"), "cannot take a selector"},
        {PTX_KERNEL("vadd.u32.u32.u32 %r1.b0, %r2, %r3;"), "it takes 4 operands, not 3"},
        {PTX_KERNEL("vadd.u32.u32.u32 %r1, -%r2, %r3;"), "must be a register or a constant"},
        {PTX_KERNEL("vadd.u32.u32.f32 %r1, %r2, %r3;"), "its types must be .u32 or .s32"},
        {PTX_KERNEL("vshl.u32.u32.u32 %r1, %r2, %r3;"), ".clamp or .wrap"},
        {PTX_KERNEL("vset.u32.u32 %r1, %r2, %r3;"), "a comparison such as .lt is missing"},
        {PTX_KERNEL("vmad.s32.s32.s32 %r1, -%r2, %r3, -%r4;"), "it takes only one of"},
        {PTX_KERNEL("vmad4.u32.u32.u32 %r1, %r2, %r3, %r4;"), "unsupported instruction"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(refusals); i++)
        ptx_assert_lower_fails(refusals[i][0], refusals[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalar_instructions_extend_clamp_and_then_combine_or_merge),
        cmocka_unit_test(vmad_negates_scales_and_clamps),
        cmocka_unit_test(simd_instructions_pick_parts_from_both_sources),
        cmocka_unit_test(malformed_video_instructions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
