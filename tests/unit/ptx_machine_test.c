// The passes that imitate a generation's machine code. ptx_run holds their results to the plain
// ones.
#include "tests/support/ptx_rig.h"

#include <stdlib.h>
#include <string.h>

// %r0 is the thread, %rd0 the parameter, and %rd1 points at the thread's own word.
#define KERNEL(body)                                                                      \
    PTX_KERNEL("mov.u32 %r0, %tid.x; ld.param.u64 %rd0, [p]; mad.wide.u32 %rd1, %r0, 4, " \
               "%rd0;" body)
#define SUM(pragma)                                                                         \
    "ld.global.u32 %r1, [%rd0]; mov.u32 %r2, 0; again:" pragma "ld.global.u32 %r3, [%rd1];" \
    "add.s64 %rd1, %rd1, 128; mad.lo.s32 %r2, %r2, 3, %r3; add.s32 %r1, %r1, -1;"           \
    "setp.ne.s32 %p1, %r1, 0; @%p1 bra again; st.global.u32 [%rd0], %r2;"
#define NO_UNROLL ".pragma \"nounroll\";"

typedef struct tally {
    unsigned loads, branches, uniform;
    int helpers;
    int64_t furthest; // offset of a load
} tally;

static tally tally_of(cw_machine_code machine, const char *text)
{
    cw_module *module = ptx_load(text);
    module->machine = machine;
    const cw_kernel *kernel = ptx_lower(module);
    tally all = {0};
    for (const cw_inst *inst = kernel->insts; inst < kernel->insts + kernel->inst_count; inst++) {
        if (inst->kind == CW_INST_LOAD && inst->memory.offset > all.furthest)
            all.furthest = inst->memory.offset;
        all.loads += inst->kind == CW_INST_LOAD;
        all.branches += inst->kind == CW_INST_BRANCH;
        all.uniform += inst->uniform;
        all.helpers += inst->helpers;
    }
    cw_ptx_compiler.unload(module);
    return all;
}

static void a_counted_loop_gets_four_turns_two_and_one(void **state)
{
    (void)state;
    const tally unrolled = tally_of(CW_SM_70, KERNEL(SUM("")));
    assert_int_equal(unrolled.loads, 1 + 4 + 2 + 1);
    assert_int_equal(unrolled.furthest, 3 * 128);
    assert_int_equal(tally_of(CW_NO_MACHINE, KERNEL(SUM(""))).loads, 2);
}

static void the_pragma_keeps_a_loop_a_function_or_a_module(void **state)
{
    (void)state;
    assert_int_equal(tally_of(CW_SM_70, KERNEL(SUM(NO_UNROLL))).loads, 2);
    assert_int_equal(
        tally_of(CW_SM_70,
                 PTX_MODULE(NO_UNROLL, "ld.param.u64 %rd0, [p]; mov.u64 %rd1, %rd0;" SUM("")))
            .loads,
        2);
    assert_int_equal(
        tally_of(CW_SM_70, PTX_MODULE(".entry other() " NO_UNROLL " {ret;} .file 1 \"nounroll\"\n",
                                      "ld.param.u64 %rd0, [p]; mov.u64 %rd1, %rd0;" SUM("")))
            .loads,
        8);
}

// Each lane starts elsewhere, some beyond the bound, and near where the type wraps round.
static void every_lane_takes_its_own_number_of_turns(void **state)
{
    (void)state;
    static const struct {
        const char *comparison, *negation;
        int step;
    } loops[] = {{"ne.s32", "", 3},  {"ne.u32", "", -3},  {"eq.s32", "!", 3},  {"lt.s32", "", 2},
                 {"lt.u32", "", 5},  {"le.s32", "", 1},   {"gt.s32", "", -2},  {"ge.u32", "", -1},
                 {"ge.s32", "!", 4}, {"le.u32", "!", -3}, {"lt.s32", "!", -1}, {"gt.u32", "!", 2}};
    static const uint32_t bounds[] = {1000, 0x7fffffe0, 0x80000020};
    for (size_t i = 0; i < CW_COUNT_OF(loops) * CW_COUNT_OF(bounds); i++) {
        const size_t shape = i % CW_COUNT_OF(loops);
        const bool is_exact =
            loops[shape].comparison[0] == 'n' || loops[shape].comparison[0] == 'e';
        ptx_text text;
        ptx_text_open(&text);
        ptx_text_add(&text, "%s",
                     RIG_HEADER
                     ".entry k(.param .u64 p) {.reg .b32 r<4>; .reg .b64 d; .reg .pred p1;"
                     "ld.param.u64 d, [p]; mov.u32 r0, %tid.x; mad.wide.u32 d, r0, 4, d;");
        ptx_text_add(
            &text,
            "ld.global.u32 r3, [d]; add.s32 r0, r0, %d; mad.lo.s32 r1, r0, %d, r3; mov.u32 r2, 1;"
            "again: mad.lo.s32 r2, r2, 7, r1; add.s32 r1, r1, %d; setp.%s p1, r1, r3; @%sp1 bra "
            "again;"
            "xor.b32 r2, r2, r1; st.global.u32 [d], r2; }",
            is_exact ? 1 : -2, -loops[shape].step, loops[shape].step, loops[shape].comparison,
            loops[shape].negation);
        uint32_t words[16];
        for (size_t lane = 0; lane < CW_COUNT_OF(words); lane++)
            words[lane] = bounds[i / CW_COUNT_OF(loops)];
        ptx_run(ptx_text_close(&text), CW_COUNT_OF(words), words, CW_COUNT_OF(words));
        assert_int_equal(tally_of(CW_SM_70, text.text).branches, 5);
        free(text.text);
    }
}

static void a_loop_with_a_barrier_is_unrolled_only_if_all_take_as_many_turns(void **state)
{
    (void)state;
#define BARRIERS(start)                                                        \
    KERNEL("ld.param.u32 %r2, [p]; mov.u32 %r1, " start "; again: bar.sync 0;" \
           "add.s32 %r1, %r1, 1; setp.lt.s32 %p1, %r1, %r2; @%p1 bra again;")
    assert_int_equal(tally_of(CW_SM_70, BARRIERS("0")).branches, 5);
    assert_int_equal(tally_of(CW_SM_70, BARRIERS("%r0")).branches, 1);
}

#define CHOICE(bound)                                                                        \
    KERNEL("mov.u32 %r1, 5; setp.lt.u32 %p1, %r0, " bound "; @%p1 bra low;"                  \
           "ld.global.u32 %r2, [%rd1]; add.s32 %r1, %r2, %r1; bra done;"                     \
           "low: mul.lo.s32 %r2, %r0, 9; sub.s32 %r1, %r1, %r2; xor.b32 %r1, %r1, 1; done: " \
           "st.global.u32 [%rd1], %r1;")

static void short_arms_become_guards_and_are_counted_as_written(void **state)
{
    (void)state;
    const char *const choices[] = {CHOICE("0"), CHOICE("7"), CHOICE("32")};
    for (size_t i = 0; i < CW_COUNT_OF(choices); i++) {
        uint32_t words[CW_LANES] = {[9] = 100};
        const cw_counters written = ptx_run(choices[i], CW_LANES, words, CW_LANES);
        assert_int_equal(tally_of(CW_SM_70, choices[i]).branches, 0);
        rig gpu;
        rig_kernel kernel;
        rig_open(&gpu, (rig_options){.settings = "sm.machine_code=sm_70"});
        assert_int_equal(rig_load(&gpu, choices[i], "k", &kernel), CW_OK);
        const rig_launch launch = {.block = {CW_LANES},
                                   .arguments = {rig_upload(&gpu, words, sizeof words)}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        assert_int_equal(rig_report(&gpu).counters.warp_instructions, written.warp_instructions);
        assert_int_equal(rig_report(&gpu).counters.divergent_branches, 0);
        rig_close(&gpu);
    }
}

// A multiply by 4 that is added to a parameter has two constants, and one has to be moved.
static void helpers_are_those_of_the_generation(void **state)
{
    (void)state;
    const char *store = KERNEL("st.global.u32 [%rd1], %r0;");
    assert_int_equal(tally_of(CW_NO_MACHINE, store).helpers, 0);
    assert_int_equal(tally_of(CW_SM_70, store).helpers, 1 + 1);
    assert_int_equal(tally_of(CW_SM_80, store).helpers, 2 + 1);
#define POWER(opcode) KERNEL("mov.b32 %f1, %r0;" opcode " %f1, %f1; st.global.f32 [%rd1], %f1;")
    assert_int_equal(tally_of(CW_SM_70, POWER("ex2.approx.f32")).helpers, 2 + 3);
    assert_int_equal(tally_of(CW_SM_70, POWER("ex2.approx.ftz.f32")).helpers, 2);
}

#define SKIP(index)                                                                  \
    KERNEL(                                                                          \
        "mov.u32 %r1, " index "; mul.lo.s32 %r2, %r1, %r1; setp.eq.u32 %p1, %r2, 0;" \
        "@%p1 bra done; atom.global.add.u32 %r3, [%rd1], %r0; done: st.global.u32 [%rd1], %r2;")

static void what_is_the_same_in_all_lanes_is_uniform_and_needs_no_reunion(void **state)
{
    (void)state;
    const tally same = tally_of(CW_SM_80, SKIP("%ctaid.x")),
                varying = tally_of(CW_SM_80, SKIP("%laneid"));
    assert_int_equal(same.uniform, 1);
    assert_int_equal(varying.uniform, 0);
    assert_int_equal(varying.helpers - same.helpers, 2);
    assert_int_equal(tally_of(CW_SM_70, SKIP("%ctaid.x")).uniform, 0);
}

static void a_load_passes_a_store_that_lies_apart_from_it(void **state)
{
    (void)state;
    const char *const texts[] = {
#define PASSING(offset)                                                            \
    KERNEL("st.global.v2.u32 [%rd0], {%r0, %r0}; ld.global.u32 %r1, [%rd0+" offset \
           "]; st.global.u32 [%rd1], %r1;")
        PASSING("4"), PASSING("8"), PASSING("-4")};
    for (size_t i = 0; i < CW_COUNT_OF(texts); i++) {
        cw_error error;
        cw_module *module = ptx_load(texts[i]);
        module->machine = CW_SM_70;
        char *listing = cw_ptx_listing(module, "k", NULL, &error);
        assert_int_equal(strstr(listing, "ld.global") < strstr(listing, "st.global"), i > 0);
        free(listing);
        cw_ptx_compiler.unload(module);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counted_loop_gets_four_turns_two_and_one),
        cmocka_unit_test(the_pragma_keeps_a_loop_a_function_or_a_module),
        cmocka_unit_test(every_lane_takes_its_own_number_of_turns),
        cmocka_unit_test(a_loop_with_a_barrier_is_unrolled_only_if_all_take_as_many_turns),
        cmocka_unit_test(short_arms_become_guards_and_are_counted_as_written),
        cmocka_unit_test(helpers_are_those_of_the_generation),
        cmocka_unit_test(what_is_the_same_in_all_lanes_is_uniform_and_needs_no_reunion),
        cmocka_unit_test(a_load_passes_a_store_that_lies_apart_from_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
