// The sstarr space and sst. Timing is derived from 32 banks, 23 cycles to use.
#include "tests/support/measure.h"
#include "tests/support/ptx_rig.h"

#include <math.h>
#include <string.h>

#define START "ld.param.u64 %rd1, [p]; mov.u32 %r0, %tid.x; mad.wide.u32 %rd2, %r0, 4, %rd1;"

static void sstarr_and_shared_memory_are_apart(void **state)
{
    (void)state;
    uint32_t words[4] = {0};
    cw_counters counters =
        ptx_run(PTX_MODULE(".sstarr .b32 mine;",
                           START ".shared .b32 other; st.sstarr.u32 [mine], 5;"
                                 "ld.shared.u32 %r1, [other]; bar.sync 0; st.shared.u32 [other], 6;"
                                 "mov.u32 %r3, mine; mov.u32 %r4, other; ld.sstarr.u32 %r2, [%r3];"
                                 "st.global.v4.u32 [%rd1], {%r1, %r2, %r3, %r4};"),
                64, words, 4);
    assert_memory_equal(words, ((uint32_t[]){0, 5, 0, 0}), sizeof words);
    assert_int_equal(counters.sstarr_instructions, 2 * 2);
    assert_int_equal(counters.shared_instructions, 2 * 2);
    assert_int_equal(counters.sstarr_thread_accesses, 2 * 64);
}

static void variables_lie_in_order_and_are_aligned_by_their_size(void **state)
{
    (void)state;
    uint32_t words[4] = {0};
    ptx_run(PTX_MODULE(".sstarr .b8 unused[8];\n.sstarr .b8 a[2];\n.sstarr .b8 b[16];\n",
                       START "mov.u32 %r2, b; mov.u32 %r1, a; .sstarr .b8 c[12]; mov.u32 %r3, c;"
                             "{ .sstarr .align 64 .b8 c[4]; mov.u32 %r4, c; }"
                             "st.global.v4.u32 [%rd1], {%r1, %r2, %r3, %r4};"),
            1, words, 4);
    assert_memory_equal(words, ((uint32_t[]){0, 16, 128, 140}), sizeof words);
}

static void each_block_has_its_own_and_starts_with_zeros(void **state)
{
    (void)state;
    enum { BLOCKS = 500 }; // more than are resident at once
    for (int functional = 0; functional < 2; functional++) {
        rig gpu;
        rig_open(&gpu, (rig_options){.functional = functional});
        rig_kernel kernel = rig_load_body(
            &gpu, ".sstarr .b32 word; mov.u32 %%r1, %%ctaid.x; ld.sstarr.u32 %%r2, [word];"
                  "add.u32 %%r2, %%r2, %%r1; st.sstarr.u32 [word], %%r2; bar.sync 0;"
                  "ld.sstarr.u32 %%r3, [word]; mad.wide.u32 %%rd0, %%r1, 4, %%rd0;"
                  "st.global.u32 [%%rd0], %%r3;");
        uint32_t words[BLOCKS];
        const uint64_t out = rig_allocate(&gpu, sizeof words);
        assert_int_equal(rig_run(&gpu, &kernel, (rig_launch){.grid = {BLOCKS}, .arguments = {out}}),
                         CW_OK);
        assert_int_equal(rig_report(&gpu).counters.sstarr_instructions, 3 * BLOCKS);
        assert_int_equal(rig_report(&gpu).counters.sstarr_thread_accesses, 3 * BLOCKS);
        assert_int_equal(rig_report(&gpu).shared_bytes, 0);
        rig_download(&gpu, words, out, sizeof words);
        for (uint32_t block = 0; block < BLOCKS; block++)
            assert_int_equal(words[block], block);
        rig_close(&gpu);
    }
}

static cw_counters chase_cost(const char *settings, unsigned stride)
{
    char before[128];
    (void)snprintf(before, sizeof before, ".sstarr .b8 tile[4096]; mul.lo.u32 %%r1, %%r0, %u;",
                   stride);
    return cost_of_a_step((experiment){.gpu.settings = settings,
                                       .before = before,
                                       .step = "ld.sstarr.u32 %r3, [%r1]; add.s32 %r1, %r1, %r3;",
                                       .after = "st.global.u32 [%rd0], %r1;",
                                       .launch.block = {CW_LANES}});
}

static void conflicts_cost_time_and_are_counted_as_its_own(void **state)
{
    (void)state;
    for (unsigned ways = 1; ways <= 32; ways *= 4) {
        cw_counters cost = chase_cost(NULL, 4 * ways);
        assert_int_equal(cost.sstarr_instructions, 1);
        assert_int_equal(cost.sstarr_bank_conflicts, ways - 1);
        assert_int_equal(cost.shared_instructions + cost.shared_bank_conflicts, 0);
        assert_int_equal(cost.cycles, 23 + (ways - 1) + 4); // the add takes the 4
    }
    assert_int_equal(chase_cost("sstarr.latency=50 shared.latency=9", 4).cycles, 50 + 4);
}

enum { UNTOUCHED = 9, MOST_THREADS = 100 };

// 2N floats, and then each thread's result less the array's address: 1 if it is as it was.
typedef struct outcome {
    float array[2 * MOST_THREADS];
    int32_t results[MOST_THREADS];
} outcome;

// `body` has the array in %rd1, the thread's value in %f1, and its result in %rd3.
static outcome run_sst(const char *body, const float *values, uint32_t threads)
{
    outcome after = {0};
    for (uint32_t i = 0; i < 2 * threads; i++)
        after.array[i] = i < threads ? values[i] : UNTOUCHED;
    char text[1024];
    (void)snprintf(
        text, sizeof text, "%s%s%s%zu%s",
        RIG_HEADER ".entry k(.param .u64 p) {"
                   ".reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .f32 %f<4>; .reg .pred %p<4>;" START
                   "ld.global.f32 %f1, [%rd2]; add.s64 %rd3, %rd1, 1;",
        body, "sub.s64 %rd3, %rd3, %rd1; st.global.u32 [%rd2+", sizeof after.array, "], %rd3; }");
    uint32_t words[sizeof after / sizeof(uint32_t)];
    memcpy(words, &after, sizeof after);
    assert_int_equal(ptx_run(text, threads, words, CW_COUNT_OF(words)).sstarr_instructions, 0);
    memcpy(&after, words, sizeof after);
    return after;
}

#define SST "sst.sstarr.f32 %rd3, [%rd1], %r0, %f1;"
#define ASSERT_ARRAY(type, array, ...) \
    assert_memory_equal(array, ((type[]){__VA_ARGS__}), sizeof((type[]){__VA_ARGS__}))

static const float example[] = {0, 1.5F, 0, 0, -2, 7, 0, 3};

static void sst_compacts_and_tells_the_highest_thread(void **state)
{
    (void)state;
    const char *const forms[] = {SST, "sst.sstarr.f32 %rd3, %rd1, %r0, %f1;",
                                 "sub.s64 %rd0, %rd1, 8; sst.sstarr.f32 %rd3, [%rd0+8], %r0, %f1;"};
    for (size_t i = 0; i < CW_COUNT_OF(forms); i++) {
        outcome after = run_sst(forms[i], example, 8);
        ASSERT_ARRAY(float, after.array, 1.5F, -2, 7, 3, 0, 0, 0, 0, 1, 4, 5, 7, 9, 9, 9, 9);
        ASSERT_ARRAY(int32_t, after.results, 1, 1, 1, 1, 1, 1, 1, 12);
    }
}

static void minus_zero_is_dropped_and_nan_is_kept(void **state)
{
    (void)state;
    outcome after = run_sst(SST, (float[]){-0.0F, NAN, 0x1p-149F}, 3);
    ASSERT_ARRAY(float, after.array, NAN, 0x1p-149F, 0, 1, 2, 9);
    after = run_sst(SST, (float[]){0, -0.0F}, 2);
    ASSERT_ARRAY(float, after.array, 0, 0, 9, 9);
    ASSERT_ARRAY(int32_t, after.results, 1, -4);
}

static void a_second_sst_fills_with_zeros_and_sees_the_first(void **state)
{
    (void)state;
    outcome after = run_sst(SST "ld.global.f32 %f1, [%rd2]; sub.u32 %r1, 7, %r0;"
                                "sst.sstarr.f32 %rd3, [%rd1], %r1, %f1;",
                            example, 8);
    ASSERT_ARRAY(float, after.array, 3, 7, -2, 1.5F, 0, 0, 0, 0, 4, 5, 6, 7, 9, 9, 9, 9);
}

static void threads_whose_guard_is_false_give_nothing_and_hold_nobody_up(void **state)
{
    (void)state;
    outcome after = run_sst("setp.gt.u32 %p1, %r0, 4; @!%p1 " SST "bar.sync 0;", example, 8);
    ASSERT_ARRAY(float, after.array, 1.5F, -2, 0, 0, 0, 0, 0, 0, 1, 4, 9, 9, 9, 9, 9, 9);
    ASSERT_ARRAY(int32_t, after.results, 1, 1, 1, 1, 4, 1, 1, 1);
    after = run_sst("setp.gt.u32 %p1, %r0, 99; @%p1 " SST, example, 8);
    assert_memory_equal(after.array, example, sizeof example);
}

// Threads 0 to 39 stay, and the first warp comes last.
static void threads_that_have_exited_are_not_waited_for(void **state)
{
    (void)state;
    float values[MOST_THREADS];
    for (int i = 0; i < MOST_THREADS; i++)
        values[i] = (float)(i % 2 * i);
    outcome after = run_sst("setp.ge.u32 %p1, %r0, 40; @%p1 exit; setp.lt.u32 %p2, %r0, 32;"
                            "@%p2 nanosleep.u32 500;" SST,
                            values, MOST_THREADS);
    for (int i = 0; i < MOST_THREADS; i++) {
        assert_int_equal(after.array[i], i < 20 ? 2 * i + 1 : 0);
        assert_int_equal(after.array[MOST_THREADS + i], i < 20 ? 2 * i + 1 : UNTOUCHED);
        assert_int_equal(after.results[i], i < 39 ? 1 : i == 39 ? 4 * 19 : 0);
    }
}

static void assert_faults(const char *body, cw_status status, const char *phrase)
{
    rig gpu;
    rig_open(&gpu, (rig_options){0});
    rig_kernel kernel = rig_load_body(&gpu, "%s", body);
    rig_launch launch = {.block = {64}, .arguments = {rig_allocate(&gpu, 64 * sizeof(float))}};
    assert_int_equal(rig_run(&gpu, &kernel, launch), status);
    ptx_assert_holds(gpu.message.text, phrase);
    rig_close(&gpu);
}

static void accesses_out_of_bounds_fault_and_a_deadlock_is_named(void **state)
{
    (void)state;
    assert_faults(".sstarr .b8 a[8]; st.sstarr.u32 [a+8], 1;", CW_ILLEGAL_ADDRESS,
                  "out-of-bounds sstarr store of 4 bytes at address 0x8, in a space of 8 bytes");
    assert_faults("sst.sstarr.f32 %rd5, [%rd0], 0x40000000, 1.0;", CW_ILLEGAL_ADDRESS,
                  "out-of-bounds sstarr store");
    assert_faults("sst.sstarr.f32 %rd5, [%rd0], %r0, 1.0;", CW_ILLEGAL_ADDRESS,
                  "out-of-bounds global store");
    assert_faults("setp.lt.u32 %p1, %r0, 32; @%p1 bar.sync 0;"
                  "sst.sstarr.f32 %rd5, [%rd0], %r0, 0.0;",
                  CW_DEADLOCK, "warp 1 waits in sst");
}

static void what_the_space_lacks_is_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {PTX_KERNEL("sst.f32 %rd3, [%rd1], %r0, %f1;"), "its space must be .sstarr"},
        {PTX_KERNEL("sst.shared.f32 %rd3, [%rd1], %r0, %f1;"), "its space must be .sstarr"},
        {PTX_KERNEL("sst.sstarr.f64 %rd3, [%rd1], %r0, %fd1;"), "its type must be .f32"},
        {PTX_KERNEL("sst.sstarr.f32 %rd3, [%r1], %r0, %f1;"), "needs 64 bits"},
        {PTX_KERNEL("atom.sstarr.add.u32 %r1, [%r0], 1;"), "the .sstarr space has no atomics"},
        {PTX_KERNEL("cvta.sstarr.u64 %rd1, %rd1;"), "has no generic addresses"},
        {PTX_KERNEL(".sstarr .b32 a; ld.shared.u32 %r1, [a];"), "a is a .sstarr variable"},
        {PTX_MODULE(".extern .sstarr .b8 a[];", "mov.u32 %r1, a;"), "has no dynamic part"}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++)
        ptx_assert_lower_fails(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sstarr_and_shared_memory_are_apart),
        cmocka_unit_test(variables_lie_in_order_and_are_aligned_by_their_size),
        cmocka_unit_test(each_block_has_its_own_and_starts_with_zeros),
        cmocka_unit_test(conflicts_cost_time_and_are_counted_as_its_own),
        cmocka_unit_test(sst_compacts_and_tells_the_highest_thread),
        cmocka_unit_test(minus_zero_is_dropped_and_nan_is_kept),
        cmocka_unit_test(a_second_sst_fills_with_zeros_and_sees_the_first),
        cmocka_unit_test(threads_whose_guard_is_false_give_nothing_and_hold_nobody_up),
        cmocka_unit_test(threads_that_have_exited_are_not_waited_for),
        cmocka_unit_test(accesses_out_of_bounds_fault_and_a_deadlock_is_named),
        cmocka_unit_test(what_the_space_lacks_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
