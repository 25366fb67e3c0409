// Shared and constant memory, against figures derived from 32 banks, 23 cycles to use.
#include "tests/support/measure.h"

#include <stdio.h>

// Lane n starts at byte (n / lanes_alike) * stride.
static cw_counters step_cost(const char *settings, unsigned stride, unsigned lanes_alike,
                             const char *step, uint32_t warps)
{
    char before[256];
    (void)snprintf(before, sizeof before,
                   ".shared .align 16 .b8 tile[16384]; mov.u32 %%r1, %%laneid;"
                   "div.u32 %%r1, %%r1, %u; mul.lo.u32 %%r1, %%r1, %u;"
                   "mov.u32 %%r2, tile; add.s32 %%r1, %%r1, %%r2;",
                   lanes_alike, stride);
    return cost_of_a_step((experiment){.gpu.settings = settings,
                                       .before = before,
                                       .step = step,
                                       .after = "st.global.u32 [%rd0], %r1;",
                                       .launch.block = {warps * CW_LANES}});
}

#define CHASE "ld.volatile.shared.u32 %r3, [%r1]; add.s32 %r1, %r1, %r3;"
#define STORE "st.volatile.shared.u32 [%r1], %r0;"

static void an_n_way_conflict_takes_n_passes(void **state)
{
    (void)state;
    for (unsigned ways = 1; ways <= 32; ways *= 2) {
        cw_counters one_warp = step_cost(NULL, 4 * ways, 1, CHASE, 1);
        assert_int_equal(one_warp.shared_instructions, 1);
        assert_int_equal(one_warp.shared_bank_conflicts, ways - 1);
        assert_int_equal(one_warp.cycles, 23 + (ways - 1) + 4); // the add takes the 4
        assert_int_equal(step_cost(NULL, 4 * ways, 1, STORE, 8).cycles, 8 * ways);
    }
    assert_int_equal(step_cost("shared.conflict_cycles=2", 32, 1, CHASE, 1).cycles, 23 + 2 * 7 + 4);
}

static void odd_strides_and_broadcasts_have_no_conflict(void **state)
{
    (void)state;
    assert_int_equal(step_cost(NULL, 4 * 33, 1, CHASE, 1).shared_bank_conflicts, 0);
    assert_int_equal(step_cost(NULL, 0, 1, CHASE, 1).shared_bank_conflicts, 0);
    // Four words in one bank, each read by eight lanes.
    assert_int_equal(step_cost(NULL, 128, 8, CHASE, 1).shared_bank_conflicts, 3);
    assert_int_equal(step_cost("shared.banks=16", 4, 1, CHASE, 1).shared_bank_conflicts, 1);
    assert_int_equal(step_cost(NULL, 1, 1, "st.volatile.shared.u8 [%r1], %r0;", 8).cycles, 8);
}

static void wide_accesses_take_a_pass_for_each_128_bytes(void **state)
{
    (void)state;
    const char *eight = "st.volatile.shared.u64 [%r1], %rd0;";
    const char *sixteen = "st.volatile.shared.v2.u64 [%r1], {%rd0, %rd1};";
    cw_counters cost = step_cost(NULL, 8, 1, eight, 8);
    assert_int_equal(cost.cycles, 8 * 2);
    assert_int_equal(cost.shared_bank_conflicts, 0);
    assert_int_equal(step_cost(NULL, 16, 1, eight, 8).shared_bank_conflicts, 8 * 2);
    assert_int_equal(step_cost(NULL, 16, 1, sixteen, 8).cycles, 8 * 4);
    assert_int_equal(step_cost(NULL, 0, 1, sixteen, 8).cycles, 8 * 2);
}

static void atomics_on_one_word_go_one_by_one(void **state)
{
    (void)state;
    const char *step = "red.shared.add.u32 [%r1], 1;";
    assert_int_equal(step_cost(NULL, 4, 1, step, 8).cycles, 8 * 2);
    assert_int_equal(step_cost(NULL, 4, 8, step, 8).cycles, 8 * 8 * 2);
}

static void merged_loads_count_as_written_timed_or_not(void **state)
{
    (void)state;
    experiment plan = {.before =
                           ".shared .align 16 .b8 tile[16]; ld.shared.u32 %r1, [tile];"
                           "ld.shared.u32 %r2, [tile+4]; st.global.v2.u32 [%rd0], {%r1, %r2};",
                       .launch.block = {96}};
    assert_int_equal(run_experiment(plan, 0).shared_instructions, 3 * 2);
    plan.gpu.functional = true;
    assert_int_equal(run_experiment(plan, 0).shared_instructions, 3 * 2);
}

static void the_constant_cache_serves_one_address_a_cycle(void **state)
{
    (void)state;
    const char *ptx = RIG_HEADER ".const .align 4 .u32 table[1024];"
                                 ".entry k(.param .u64 out, .param .u32 stride) {"
                                 ".reg .b32 %r<9>; .reg .b64 %rd<9>;"
                                 "ld.param.u64 %rd0, [out]; ld.param.u32 %r0, [stride];"
                                 "mov.u32 %r1, %tid.x; mov.u64 %rd1, table;"
                                 "mad.wide.u32 %rd1, %r0, %r1, %rd1; ld.const.u32 %r2, [%rd1];"
                                 "st.global.u32 [%rd0], %r2; ret; }";
    cw_counters counters[3];
    const unsigned strides[] = {0, 4, 64};
    for (int i = 0; i < 3; i++) {
        rig gpu;
        rig_open(&gpu, (rig_options){0});
        rig_kernel kernel;
        assert_int_equal(rig_load(&gpu, ptx, "k", &kernel), CW_OK);
        rig_launch launch = {.block = {32}, .arguments = {rig_allocate(&gpu, 4), strides[i]}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        counters[i] = rig_report(&gpu).counters;
        rig_close(&gpu);
    }
    assert_int_equal(counters[0].constant_accesses, 1);
    assert_int_equal(counters[1].constant_accesses, 32);
    assert_int_equal(counters[1].constant_misses, 2);              // lines of 64 bytes
    assert_int_equal(counters[1].cycles - counters[0].cycles, 16); // when the second is asked for
    assert_int_equal(counters[2].constant_misses, 32);
    assert_int_equal(counters[2].cycles - counters[0].cycles, 31);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_n_way_conflict_takes_n_passes),
        cmocka_unit_test(odd_strides_and_broadcasts_have_no_conflict),
        cmocka_unit_test(wide_accesses_take_a_pass_for_each_128_bytes),
        cmocka_unit_test(atomics_on_one_word_go_one_by_one),
        cmocka_unit_test(merged_loads_count_as_written_timed_or_not),
        cmocka_unit_test(the_constant_cache_serves_one_address_a_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
