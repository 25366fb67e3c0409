// When instructions issue, against derived figures. The SM is V100's: four sub-cores,
// and the latencies and intervals of configs/v100.ini.
#include "tests/support/measure.h"

#define START                                                                 \
    "cvt.rn.f32.u32 %f1, %r0; cvt.rn.f64.u32 %fd1, %r0; add.s32 %r1, %r0, 1;" \
    "add.f32 %f2, %f1, 1.0; add.f32 %f3, %f1, 2.0; add.f32 %f4, %f1, 3.0; add.s32 %r2, %r0, 2;"
#define KEEP                                                                                    \
    "st.global.f32 [%rd0], %f1; st.global.f64 [%rd0+8], %fd1; st.global.u32 [%rd0+16], %r1;"    \
    "st.global.f32 [%rd0+20], %f2; st.global.f32 [%rd0+24], %f3; st.global.f32 [%rd0+28], %f4;" \
    "st.global.u32 [%rd0+32], %r2;"
#define FMA(r) "fma.rn.f32 " r ", " r ", 0f3F000000, 0f3F800000;"
#define FOUR_FMAS FMA("%f1") FMA("%f2") FMA("%f3") FMA("%f4")
#define MAD(r) "mad.lo.s32 " r ", " r ", " r ", 3;"

static cw_counters step_cost(const char *settings, const char *step, uint32_t warps)
{
    return cost_of_a_step((experiment){.gpu.settings = settings,
                                       .before = START,
                                       .step = step,
                                       .after = KEEP,
                                       .launch.block = {warps * CW_LANES}});
}

static const struct {
    const char *step, *slower;
    uint64_t latency, interval;
} classes[] = {
    {"add.s32 %r1, %r1, %r0;", "int.add_latency=33", 4, 2},
    {"max.s32 %r1, %r1, %r0;", "int.max_latency=33", 4, 2},
    {"mul.lo.s32 %r1, %r1, %r1;", "int.mul_latency=33", 4, 2},
    {MAD("%r1"), "int.mad_latency=33", 4, 2},
    {"div.u32 %r1, %r1, %r2;", "int.div_latency=33", 100, 28},
    {"shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1;", "int.shfl_latency=33", 22, 4},
    {"add.f32 %f1, %f1, %f2;", "fp32.add_latency=33", 4, 2},
    {"mul.f32 %f1, %f1, %f2;", "fp32.mul_latency=33", 4, 2},
    {FMA("%f1"), "fp32.mad_latency=33", 4, 2},
    {"div.rn.f32 %f1, %f1, %f2;", "fp32.div_latency=33", 50, 14},
    {"fma.rn.f64 %fd1, %fd1, %fd1, %fd1;", "fp64.mad_latency=33", 8, 4},
    {"sqrt.rn.f64 %fd1, %fd1;", "fp64.sqrt_latency=33", 101, 32},
    {"rsqrt.approx.ftz.f32 %f1, %f1;", "sfu.approx_latency=33", 21, 8},
};

static void a_dependent_instruction_issues_after_its_class_latency(void **state)
{
    (void)state;
    for (size_t i = 0; i < CW_COUNT_OF(classes); i++) {
        assert_int_equal(step_cost(NULL, classes[i].step, 1).cycles, classes[i].latency);
        assert_int_equal(step_cost(classes[i].slower, classes[i].step, 1).cycles, 33);
    }
}

// 32 warps are 8 on each sub-core, which is enough to hide every latency here.
static void a_unit_takes_a_warp_each_interval(void **state)
{
    (void)state;
    for (size_t i = 0; i < CW_COUNT_OF(classes); i++)
        assert_int_equal(step_cost("sm.scheduler=lrr", classes[i].step, 32).cycles,
                         8 * classes[i].interval);
    assert_int_equal(step_cost("fp32.mad_interval=5", FOUR_FMAS, 1).cycles, 4 * 5);
}

static void independent_instructions_and_other_sub_cores_overlap(void **state)
{
    (void)state;
    assert_int_equal(step_cost(NULL, FOUR_FMAS, 1).cycles, 4 * 2);
    assert_int_equal(step_cost(NULL, FOUR_FMAS, 4).cycles, 4 * 2);
    assert_int_equal(step_cost(NULL, FOUR_FMAS, 8).cycles, 2 * 4 * 2);
    assert_int_equal(step_cost("sm.schedulers=2", FOUR_FMAS, 4).cycles, 2 * 4 * 2);
}

#define BOTH_UNITS FMA("%f1") MAD("%r1") FMA("%f2") MAD("%r2")

static void two_units_together_fill_every_issue_slot(void **state)
{
    (void)state;
    assert_int_equal(step_cost(NULL, BOTH_UNITS, 4).cycles, 4);
    assert_int_equal(step_cost("fp32.mad_slots=2 int.mad_slots=2", BOTH_UNITS, 4).cycles, 8);
}

static void the_fetch_width_is_shared_fairly(void **state)
{
    (void)state;
    assert_int_equal(step_cost("sm.fetch_width=2", BOTH_UNITS, 4).cycles, 4 * 4 / 2);
    assert_int_equal(step_cost("sm.fetch_width=1", BOTH_UNITS, 4).cycles, 4 * 4);
}

static void operands_in_one_bank_are_read_in_turn(void **state)
{
    (void)state;
    const char *step = "fma.rn.f32 %f1, %f2, %f3, %f1;";
    cw_counters cost = step_cost("sm.register_banks=1 sm.register_ports=1", step, 16);
    assert_int_equal(cost.cycles, 4 * 3);
    assert_int_equal(cost.stall_register_bank, 16 * 2);
    assert_int_equal(step_cost("sm.register_banks=1 sm.register_ports=3", step, 16).cycles, 4 * 2);
}

// The two results are due in one cycle, and the next step needs both.
static void results_that_collide_wait_for_the_bus(void **state)
{
    (void)state;
    const char *step = "fma.rn.f32 %r3, %r1, %r2, %r2; mad.lo.s32 %r4, %r1, %r2, 3;"
                       "xor.b32 %r1, %r3, %r4;";
    const char *wide = "fp32.mad_latency=11 int.mad_latency=10 sm.result_bus=2";
    const char *narrow = "fp32.mad_latency=11 int.mad_latency=10 sm.result_bus=1";
    assert_int_equal(step_cost(wide, step, 1).cycles, 11 + 4);
    assert_int_equal(step_cost(narrow, step, 1).cycles, 11 + 1 + 4);
}

static uint64_t loop_cycles(const char *settings, unsigned turns)
{
    return run_experiment((experiment){.gpu.settings = settings,
                                       .before = "cvt.u32.u64 %r1, %rd1;"
                                                 "again: sub.s32 %r1, %r1, 1;"
                                                 "setp.ne.s32 %p1, %r1, 0; @%p1 bra again;",
                                       .launch.arguments = {0, turns}},
                          0)
        .cycles;
}

static void a_taken_branch_costs_its_latency(void **state)
{
    (void)state;
    assert_int_equal(loop_cycles(NULL, 200) - loop_cycles(NULL, 100), 100 * (4 + 4 + 10));
    const char *slower = "control.branch_latency=30";
    assert_int_equal(loop_cycles(slower, 200) - loop_cycles(slower, 100), 100 * (4 + 4 + 30));
}

static void a_guard_is_ready_later_than_another_result(void **state)
{
    (void)state;
    const char *late = "control.guard_latency=13";
    assert_int_equal(loop_cycles(late, 200) - loop_cycles(late, 100), 100 * (4 + 13 + 10));
    const char *selects = "setp.lt.u32 %p1, %r1, %r0; selp.u32 %r1, %r2, %r0, %p1;";
    assert_int_equal(step_cost(late, selects, 1).cycles, 4 + 4);
}

static void a_branch_that_is_not_taken_holds_its_warp(void **state)
{
    (void)state;
    const char *untaken = "setp.eq.u32 %p1, %r1, 99; @%p1 exit;" MAD("%r1");
    assert_int_equal(step_cost("control.branch_hold=5", untaken, 1).cycles, 4 + 5 + 4);
}

static void integer_multiplies_can_go_beside_other_integer_work(void **state)
{
    (void)state;
    const char *both = MAD("%r1") "max.s32 %r2, %r2, %r0;";
    assert_int_equal(step_cost(NULL, both, 16).cycles, 4 * (2 + 2));
    assert_int_equal(step_cost("int.multiply_unit=fp32", both, 16).cycles, 4 * 2);
    assert_int_equal(step_cost("int.multiply_unit=fp32", MAD("%r1") FMA("%f1"), 16).cycles, 4 * 4);
    assert_int_equal(step_cost("int.multiply_unit=fp16", MAD("%r1") FMA("%f1"), 16).cycles, 4 * 2);
}

static void a_barrier_releases_its_latency_after_the_last_arrival(void **state)
{
    (void)state;
    assert_int_equal(step_cost(NULL, "bar.sync 0;", 4).cycles, 20);
    // Two warps of a sub-core arrive an interval apart.
    assert_int_equal(step_cost(NULL, "bar.sync 0;", 8).cycles, 2 + 20);
}

// A line is 8 instructions, which take 32 cycles; a miss takes 184.
static void a_kernel_larger_than_the_icache_misses_unless_prefetch_keeps_up(void **state)
{
    (void)state;
    const char *line =
        FMA("%f1") FMA("%f1") FMA("%f1") FMA("%f1") FMA("%f1") FMA("%f1") FMA("%f1") FMA("%f1");
    cw_counters cost = step_cost("icache.size=2KiB icache.prefetch=0", line, 1);
    assert_int_equal(cost.cycles, 7 * 4 + 184);
    assert_int_equal(cost.icache_misses, 1);
    assert_int_equal(step_cost("icache.size=2KiB icache.prefetch=8", line, 1).cycles, 32);
    assert_int_equal(step_cost(NULL, line, 1).icache_misses, 0);
}

// When the first of two warps on one sub-core ends its 200 independent instructions.
static uint32_t first_finish(const char *settings)
{
    rig gpu;
    rig_open(&gpu, (rig_options){.settings = settings});
    rig_kernel kernel =
        rig_load_body(&gpu, "%s",
                      START "bar.sync 0; mov.u32 %r10, %clock;"
#define TEN(text) text text text text text text text text text text
                      TEN(FOUR_FMAS FOUR_FMAS FOUR_FMAS FOUR_FMAS
                              FOUR_FMAS) "mov.u32 %r11, %clock; sub.s32 %r11, %r11, %r10; "
                                         "red.global.min.u32 [%rd1], %r11;" KEEP);
    uint32_t cycles = UINT32_MAX;
    uint64_t result = rig_upload(&gpu, &cycles, sizeof cycles);
    rig_launch launch = {.block = {64}, .arguments = {rig_allocate(&gpu, 64), result}};
    assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
    rig_download(&gpu, &cycles, result, sizeof cycles);
    rig_close(&gpu);
    return cycles;
}

static void greedy_schedulers_finish_one_warp_first_and_round_robin_shares(void **state)
{
    (void)state;
    assert_in_range(first_finish("sm.schedulers=1 sm.scheduler=gto"), 400, 410);
    assert_in_range(first_finish("sm.schedulers=1 sm.scheduler=lrr"), 795, 810);
    assert_in_range(first_finish("sm.schedulers=1 sm.scheduler=two_level sm.active_warps=1"), 400,
                    410);
    assert_in_range(first_finish("sm.schedulers=1 sm.scheduler=two_level sm.active_warps=2"), 795,
                    810);
}

static void each_unused_issue_slot_is_charged_to_its_reason(void **state)
{
    (void)state;
    cw_counters chain = step_cost(NULL, FMA("%f1"), 1);
    assert_int_equal(chain.issued_instructions, 1);
    assert_int_equal(chain.stall_dependency, 3);
    assert_int_equal(chain.stall_no_warp, 4 * 15); // the other sub-cores of four SMs
    assert_int_equal(step_cost(NULL, FOUR_FMAS, 1).stall_unit, 4);
    assert_int_equal(step_cost(NULL, "bar.sync 0;", 1).stall_barrier, 19);
    assert_int_equal(step_cost(NULL, "nanosleep.u32 100;", 1).stall_sleep, 99);
}

static void an_empty_kernel_takes_the_launch_latency_and_the_crossbar_both_ways(void **state)
{
    (void)state;
    assert_int_equal(run_experiment((experiment){0}, 0).cycles, 500 + 2 * 40);
    experiment many = {.gpu.settings = "launch.block_interval=7", .launch.grid = {11}};
    assert_int_equal(run_experiment(many, 0).cycles, 500 + 10 * 7 + 2 * 40);
    experiment set_up = {.gpu.settings = "launch.block_setup=90 launch.warp_setup=6",
                         .launch.block = {8 * CW_LANES}};
    assert_int_equal(run_experiment(set_up, 0).cycles, 500 + 2 * 40 + 90 + 7 * 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dependent_instruction_issues_after_its_class_latency),
        cmocka_unit_test(a_unit_takes_a_warp_each_interval),
        cmocka_unit_test(independent_instructions_and_other_sub_cores_overlap),
        cmocka_unit_test(two_units_together_fill_every_issue_slot),
        cmocka_unit_test(the_fetch_width_is_shared_fairly),
        cmocka_unit_test(operands_in_one_bank_are_read_in_turn),
        cmocka_unit_test(results_that_collide_wait_for_the_bus),
        cmocka_unit_test(a_taken_branch_costs_its_latency),
        cmocka_unit_test(a_guard_is_ready_later_than_another_result),
        cmocka_unit_test(a_branch_that_is_not_taken_holds_its_warp),
        cmocka_unit_test(integer_multiplies_can_go_beside_other_integer_work),
        cmocka_unit_test(a_barrier_releases_its_latency_after_the_last_arrival),
        cmocka_unit_test(a_kernel_larger_than_the_icache_misses_unless_prefetch_keeps_up),
        cmocka_unit_test(greedy_schedulers_finish_one_warp_first_and_round_robin_shares),
        cmocka_unit_test(each_unused_issue_slot_is_charged_to_its_reason),
        cmocka_unit_test(an_empty_kernel_takes_the_launch_latency_and_the_crossbar_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
