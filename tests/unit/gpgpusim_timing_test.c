// GPGPU-Sim's options, under their own names, against cycles derived from
// tests/configs/gpgpusim.config. With its two register steps a cycle, the pipeline adds 5 cycles.
#include "tests/support/measure.h"

#include <stdio.h>

enum { PIPELINE = 5, LAUNCH = 1000, L1_HIT = 20 + PIPELINE - 1, L2_TRIP = 91 + 9 };

#define START                                                                 \
    "cvt.rn.f32.u32 %f1, %r0; cvt.rn.f64.u32 %fd1, %r0; add.s32 %r1, %r0, 1;" \
    "add.f32 %f2, %f1, 1.0; add.f32 %f3, %f1, 2.0; add.f64 %fd2, %fd1, 1.0; add.s32 %r2, %r0, 2;"
#define KEEP                                                                                 \
    "st.global.f32 [%rd0], %f1; st.global.f64 [%rd0+8], %fd1; st.global.u32 [%rd0+16], %r1;" \
    "st.global.f32 [%rd0+20], %f2;"
#define FMA "fma.rn.f32 %f1, %f1, 0f3F000000, 0f3F800000;"
#define MAD "mad.lo.s32 %r1, %r1, %r1, 3;"
#define DFMA "fma.rn.f64 %fd1, %fd1, %fd1, %fd1;"
#define SHFL "shfl.sync.bfly.b32 %r1, %r1, 1, 31, -1;"
#define RSQRT "rsqrt.approx.ftz.f32 %f1, %f1;"

static rig_options gpu_with(const char *settings)
{
    return (rig_options){.config = "tests/configs/gpgpusim.config", .settings = settings};
}

static uint64_t step_cycles(const char *settings, const char *step, uint32_t warps)
{
    return cost_of_a_step((experiment){.gpu = gpu_with(settings),
                                       .before = START,
                                       .step = step,
                                       .after = KEEP,
                                       .launch.block = {warps * CW_LANES}})
        .cycles;
}

// With 8 warps on each sub-core, and latencies too short to matter, each takes its turn.
#define DISTINCT_INTERVALS                                                                 \
    "ptx_opcode_initiation_int=11,12,13,14,15,16 ptx_opcode_initiation_fp=17,18,19,20,21 " \
    "ptx_opcode_initiation_dp=22,23,24,25,26 ptx_opcode_initiation_sfu=27"

static void each_entry_of_the_ptx_tables_times_its_instructions(void **state)
{
    (void)state;
    static const struct {
        const char *step;
        uint64_t latency, interval;
    } entries[] = {
        {"add.s32 %r1, %r1, %r0;", 4, 11},        {"max.s32 %r1, %r1, %r0;", 5, 12},
        {"mul.lo.s32 %r1, %r1, %r1;", 6, 13},     {MAD, 7, 14},
        {"div.u32 %r1, %r1, %r2;", 60, 15},       {SHFL, 20, 16},
        {"add.f32 %f1, %f1, %f2;", 8, 17},        {"min.f32 %f1, %f1, %f2;", 9, 18},
        {"mul.f32 %f1, %f1, %f2;", 10, 19},       {FMA, 11, 20},
        {"div.rn.f32 %f1, %f1, %f2;", 40, 21},    {"div.approx.f32 %f1, %f1, %f2;", 40, 21},
        {"add.f64 %fd1, %fd1, %fd2;", 12, 22},    {"max.f64 %fd1, %fd1, %fd2;", 13, 23},
        {"mul.f64 %fd1, %fd1, %fd2;", 14, 24},    {DFMA, 15, 25},
        {"div.rn.f64 %fd1, %fd1, %fd2;", 90, 26}, {RSQRT, 25, 27},
        {"sqrt.rn.f32 %f1, %f1;", 25, 27},        {"rcp.rn.f64 %fd1, %fd1;", 25, 27},
        {"shl.b32 %r1, %r1, %r0;", 1, 1}, // which no table lists
    };
    for (size_t i = 0; i < CW_COUNT_OF(entries); i++) {
        assert_int_equal(step_cycles(NULL, entries[i].step, 1), entries[i].latency + PIPELINE);
        assert_int_equal(step_cycles(DISTINCT_INTERVALS, entries[i].step, 32),
                         8 * entries[i].interval);
    }
}

static void with_five_integer_entries_shfl_takes_the_default(void **state)
{
    (void)state;
    const char *five = "ptx_opcode_latency_int=4,4,4,9,4 ptx_opcode_initiation_int=1,1,1,1,9";
    assert_int_equal(step_cycles(five, SHFL, 1), 32 + PIPELINE);
    assert_int_equal(step_cycles(five, MAD, 1), 9 + PIPELINE);
    assert_int_equal(step_cycles("ptx_opcode_latency_int=4,4,4,4,4,4 "
                                 "ptx_opcode_initiation_int=1,1,1,1,9",
                                 SHFL, 32),
                     8 * 4);
}

// A wmma of 16x16x16 is two of these, and they are in turn two products each.
static void the_tensor_options_time_a_whole_wmma(void **state)
{
    (void)state;
    const char *half = "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r1, %r2}, "
                       "{%r0, %r0, %r0, %r0}, {%r0, %r0}, {%r1, %r2};";
    assert_int_equal(step_cycles(NULL, half, 1), 50 + PIPELINE - 32 / 2);
    assert_int_equal(step_cycles("ptx_opcode_initiation_tensor=24", half, 32), 8 * 24 / 2);
    assert_int_equal(step_cycles("gpgpu_num_tensor_core_units=1", half, 32), 32 * 32 / 2);
}

static void unit_counts_set_the_rate_of_the_whole_sm(void **state)
{
    (void)state;
    assert_int_equal(step_cycles(NULL, FMA, 32), 32 * 2 / 4);
    assert_int_equal(step_cycles("gpgpu_num_sp_units=1", FMA, 32), 32 * 2);
    assert_int_equal(step_cycles("gpgpu_num_int_units=2", MAD, 32), 32 * 2 / 2);
    assert_int_equal(step_cycles("gpgpu_num_dp_units=3", DFMA, 24), 24 * 4 / 3);
    assert_int_equal(step_cycles("gpgpu_num_sfu_units=8", RSQRT, 32), 32 * 8 / 8);
}

static void a_missing_unit_leaves_its_work_to_another(void **state)
{
    (void)state;
    assert_int_equal(step_cycles(NULL, FMA MAD, 32), 8 * 2);
    assert_int_equal(step_cycles("gpgpu_num_int_units=0", FMA MAD, 32), 8 * (2 + 2));
    assert_int_equal(step_cycles(NULL, RSQRT DFMA, 32), 8 * 8);
    assert_int_equal(step_cycles("gpgpu_num_dp_units=0", RSQRT DFMA, 32), 8 * (8 + 4));
}

static void without_sub_cores_one_warp_can_use_every_unit(void **state)
{
    (void)state;
    const char *pair = FMA "fma.rn.f32 %f2, %f2, 0f3F000000, 0f3F800000;";
    assert_int_equal(step_cycles("ptx_opcode_initiation_fp=9,9,9,9,9", pair, 1), 2 * 9);
    assert_int_equal(
        step_cycles("ptx_opcode_initiation_fp=9,9,9,9,9 gpgpu_sub_core_model=0", pair, 1),
        11 + PIPELINE);
    assert_int_equal(
        step_cycles("ptx_opcode_initiation_fp=9,9,9,9,9 gpgpu_sub_core_model=0", pair, 8),
        8 * 2 * 9 / 4);
}

static void schedulers_and_fetch_bound_the_issue_rate(void **state)
{
    (void)state;
    assert_int_equal(step_cycles("gpgpu_num_sched_per_core=2", FMA MAD, 32), 32 * 2 / 2);
    assert_int_equal(step_cycles("gpgpu_inst_fetch_throughput=1", FMA MAD, 32), 32 * 2 / 2);
    assert_int_equal(step_cycles("gpgpu_inst_fetch_throughput=2", FMA MAD, 32), 32 * 2 / 4);
}

// Two warps on one sub-core, each with a chain that issues every 16 cycles.
static void a_scheduler_with_one_active_warp_runs_them_in_turn(void **state)
{
    (void)state;
    assert_int_equal(step_cycles("gpgpu_scheduler=gto", FMA, 8), 16);
    assert_int_equal(step_cycles("gpgpu_scheduler=two_level_active:2:0:1", FMA, 8), 16);
    assert_int_equal(step_cycles("gpgpu_scheduler=two_level_active:1:0:1", FMA, 8), 2 * 16);
    assert_int_equal(step_cycles("gpgpu_scheduler=warp_limiting:2:1", FMA, 8), 2 * 16);
}

#define THREE_SOURCES "fma.rn.f32 %f1, %f2, %f3, %f1;"
#define FAST_FP "ptx_opcode_initiation_fp=1,1,1,1,1 ptx_opcode_latency_fp=1,1,1,1,1 "

static void a_bank_serves_a_read_in_each_step(void **state)
{
    (void)state;
    assert_int_equal(step_cycles(FAST_FP, THREE_SOURCES, 32), 8);
    assert_int_equal(step_cycles(FAST_FP "gpgpu_num_reg_banks=4", THREE_SOURCES, 32), 8 * 3 / 2);
    assert_int_equal(step_cycles(FAST_FP "gpgpu_num_reg_banks=4 gpgpu_reg_file_port_throughput=1",
                                 THREE_SOURCES, 32),
                     8 * 3);
    assert_int_equal(step_cycles("gpgpu_reg_file_port_throughput=1", FMA, 1), 11 + 3 + 3);
    assert_int_equal(step_cycles("gpgpu_reg_file_port_throughput=3", FMA, 1), 11 + 3 + 1);
}

// An instruction with one read holds its collector for three steps.
static void too_few_collectors_hold_up_issue(void **state)
{
    (void)state;
#define COLLECTORS "gpgpu_operand_collector_num_units_gen="
#define ONE_STEP " gpgpu_reg_file_port_throughput=1"
    assert_int_equal(step_cycles(FAST_FP COLLECTORS "8", FMA, 32), 8);
    assert_int_equal(step_cycles(FAST_FP COLLECTORS "4", FMA, 32), 8 * 3 / 2);
    assert_int_equal(step_cycles(FAST_FP COLLECTORS "4" ONE_STEP, FMA, 32), 8 * 3);
    assert_int_equal(step_cycles(FAST_FP COLLECTORS "8" ONE_STEP, FMA, 32), 8 * 3 / 2);
    assert_int_equal(step_cycles(FAST_FP COLLECTORS "4 gpgpu_opndcoll_model=1", FMA, 32), 8);
}

static void the_result_bus_bounds_the_results_of_the_whole_sm(void **state)
{
    (void)state;
    assert_int_equal(step_cycles("gpgpu_pipeline_widths=4,4,4,4,4,4,4,4,4,4,1,4,4", FMA MAD, 32),
                     64);
    assert_int_equal(step_cycles("gpgpu_pipeline_widths=4,4,4,4,4,4,2", FMA MAD, 32), 64 / 2);
}

// The wait for a line of eight instructions covers the latency of the one before it.
static void imperfect_caches_miss_each_line_once(void **state)
{
    (void)state;
    const char *line = FMA FMA FMA FMA FMA FMA FMA FMA, *real = "gpgpu_perfect_inst_const_cache=0";
    assert_int_equal(step_cycles(NULL, line, 1), 8 * 16);
    assert_int_equal(step_cycles(real, line, 1), 7 * 16 + L2_TRIP);
}

// A load, then two instructions of 9 cycles that move its address on by the stride.
static uint64_t load_cycles(const char *settings, const char *load, unsigned stride)
{
    char all_settings[256], step[256];
    (void)snprintf(all_settings, sizeof all_settings, "ptx_opcode_latency_int=4,4,4,4,4 %s",
                   settings);
    (void)snprintf(step, sizeof step,
                   "%s %%r1, [%%rd4]; add.s32 %%r1, %%r1, %u; mad.wide.u32 %%rd4, %%r1, 1, %%rd4;",
                   load, stride);
    const experiment plan = {.gpu = gpu_with(all_settings),
                             .before = "mov.u64 %rd4, %rd0;",
                             .step = step,
                             .after = "st.global.u64 [%rd0], %rd4;"};
    return cost_of_a_step(plan).cycles - 2 * (4 + PIPELINE);
}

static void memory_latencies_are_gpgpu_sims_from_load_to_use(void **state)
{
    (void)state;
    const char *load = "ld.global.u32";
    const experiment shared = {.gpu = gpu_with(NULL),
                               .before = ".shared .u32 word; ld.shared.u32 %r1, [word];",
                               .step = "ld.volatile.shared.u32 %r1, [%r1];",
                               .after = "st.global.u32 [%rd0], %r1;"};
    assert_int_equal(cost_of_a_step(shared).cycles, 30 + PIPELINE);
    assert_int_equal(load_cycles("", load, 0), L1_HIT);
    assert_int_equal(load_cycles("gpgpu_l1_latency=50", load, 0), L1_HIT + 30);
    assert_int_equal(load_cycles("l2_ideal=1", load, 128), L1_HIT + L2_TRIP);
    assert_int_equal(load_cycles("l2_ideal=1 network_mode=1", load, 128), L1_HIT + L2_TRIP + 10);
    // Past L1, its latency is not paid.
    assert_int_equal(load_cycles("", "ld.global.cg.u32", 0), L1_HIT - 20 + L2_TRIP);
    assert_int_equal(load_cycles("gpgpu_gmem_skip_L1D=1", load, 0), L1_HIT - 20 + L2_TRIP);
    assert_int_equal(load_cycles("gpgpu_cache:dl1=none", load, 0), L1_HIT - 20 + L2_TRIP);
}

// With no cache, every load finds its row open: CL and a burst, and the queues around them.
static void dram_follows_its_timing_string_and_its_clock(void **state)
{
    (void)state;
#define UNCACHED "gpgpu_cache:dl1=none gpgpu_cache:dl2=none "
    const char *load = "ld.global.u32";
    const uint64_t outside = L1_HIT - 20 + L2_TRIP + 100 + 2;
    assert_in_range(load_cycles(UNCACHED, load, 0) - outside, 20 + 1 + 1, 20 + 1 + 2);
    assert_in_range(
        load_cycles(UNCACHED "gpgpu_dram_timing_opt=16:1:4:10:25:15:40:50:3:4:12", load, 0) -
            outside,
        50 + 1 + 1, 50 + 1 + 2);
    assert_in_range(load_cycles(UNCACHED "gpgpu_clock_domains=1000:1000:1000:250", load, 0) -
                        outside,
                    4 * (20 + 1 + 1), 4 * (20 + 1 + 2));
    assert_in_range(load_cycles(UNCACHED "gpgpu_simple_dram_model=1", load, 0), outside,
                    outside + 1);
}

// One warp reads so many KiB twice, a line at a time.
static uint64_t l1_misses(const char *settings, uint64_t kib, uint32_t shared_bytes)
{
    const experiment plan = {
        .gpu = gpu_with(settings),
        .before = "mov.u32 %r2, 0; cvt.u32.u64 %r3, %rd1;"
                  "again: rem.u32 %r4, %r2, %r3; mad.wide.u32 %rd4, %r4, 1, %rd0;"
                  "ld.global.u32 %r1, [%rd4]; add.s32 %r2, %r2, %r1; add.s32 %r2, %r2, 128;"
                  "shl.b32 %r5, %r3, 1; setp.lt.u32 %p1, %r2, %r5; @%p1 bra again;",
        .launch = {.shared_bytes = shared_bytes, .arguments = {0, kib * CW_KIB}}};
    return run_experiment(plan, 0).l1_misses;
}

// An SM holds 32 blocks, so 512 bytes each take the carve-out of 16 KiB, and 513 that of 48.
static void l1_gets_what_the_carve_out_leaves(void **state)
{
    (void)state;
    assert_int_equal(l1_misses(NULL, 64, 0), 64 * 8);
    assert_int_equal(l1_misses(NULL, 64, 512), 2 * 64 * 8);
    assert_int_equal(l1_misses(NULL, 48, 512), 48 * 8);
    assert_int_equal(l1_misses(NULL, 48, 513), 2 * 48 * 8);
    assert_int_equal(l1_misses("gpgpu_shmem_option=32,48", 48, 0), 2 * 48 * 8);
    assert_int_equal(l1_misses("gpgpu_adaptive_cache_config=0", 16, 0), 16 * 8);
    assert_int_equal(l1_misses("gpgpu_adaptive_cache_config=0", 17, 0), 2 * 17 * 8);
}

// The load's neighbour in the line is a hit only if the line was fetched whole.
static void a_cache_string_reaches_the_cache(void **state)
{
    (void)state;
    const char *load = "ld.global.u32";
    assert_int_equal(load_cycles("l2_ideal=1", load, 64), L1_HIT + L2_TRIP);
    assert_in_range(
        load_cycles("l2_ideal=1 gpgpu_cache:dl1=N:4:128:32,L:T:m:N:L,A:256:8,16:0,32", load, 64),
        L1_HIT + L2_TRIP / 2, L1_HIT + L2_TRIP / 2 + 3);
}

static uint64_t launch_cycles(const char *settings, uint32_t blocks)
{
    return run_experiment((experiment){.gpu = gpu_with(settings), .launch.grid = {blocks}}, 0)
        .cycles;
}

static void a_launch_takes_its_latency_and_each_cluster_a_block_a_cycle(void **state)
{
    (void)state;
    assert_int_equal(launch_cycles(NULL, 4), LAUNCH);
    assert_int_equal(launch_cycles(NULL, 40), LAUNCH + 40 / 4 - 1);
    assert_int_equal(launch_cycles("gpgpu_l2_rop_latency=300", 1), LAUNCH);
    assert_int_equal(launch_cycles("gpgpu_TB_launch_latency=7", 4), LAUNCH + 4 * 7);
}

// Two streams each start a kernel that sleeps for 100,000 cycles.
static uint64_t sleeps_for_two_kernels(const char *settings)
{
    rig gpu;
    rig_open(&gpu, gpu_with(settings));
    const rig_kernel kernel = rig_load_body(&gpu, "nanosleep.u32 100000;");
    assert_int_equal(rig_start(&gpu, &kernel, (rig_launch){.stream = 1}), CW_OK);
    assert_int_equal(rig_run(&gpu, &kernel, (rig_launch){.stream = 2}), CW_OK);
    const uint64_t cycles = rig_report(&gpu).counters.cycles;
    rig_close(&gpu);
    return (cycles + 50000) / 100000;
}

static void kernels_overlap_as_far_as_the_options_allow(void **state)
{
    (void)state;
    assert_int_equal(sleeps_for_two_kernels(NULL), 1);
    assert_int_equal(sleeps_for_two_kernels("gpgpu_max_concurrent_kernel=1"), 2);
    assert_int_equal(sleeps_for_two_kernels("gpgpu_n_clusters=1"), 2);
    assert_int_equal(sleeps_for_two_kernels("gpgpu_n_clusters=1 gpgpu_concurrent_kernel_sm=1"), 1);
}

// A shipped GPU has none of GPGPU-Sim's defaults, and an option changes only its own keys.
static void an_option_acts_on_a_shipped_gpu_too(void **state)
{
    (void)state;
    experiment plan = {.gpu.settings = "ptx_opcode_latency_fp=1,1,1,30,1",
                       .before = START,
                       .step = FMA,
                       .after = KEEP};
    assert_int_equal(cost_of_a_step(plan).cycles, 30 + PIPELINE);
    plan.step = MAD;
    assert_int_equal(cost_of_a_step(plan).cycles, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_entry_of_the_ptx_tables_times_its_instructions),
        cmocka_unit_test(with_five_integer_entries_shfl_takes_the_default),
        cmocka_unit_test(the_tensor_options_time_a_whole_wmma),
        cmocka_unit_test(unit_counts_set_the_rate_of_the_whole_sm),
        cmocka_unit_test(a_missing_unit_leaves_its_work_to_another),
        cmocka_unit_test(without_sub_cores_one_warp_can_use_every_unit),
        cmocka_unit_test(schedulers_and_fetch_bound_the_issue_rate),
        cmocka_unit_test(a_scheduler_with_one_active_warp_runs_them_in_turn),
        cmocka_unit_test(a_bank_serves_a_read_in_each_step),
        cmocka_unit_test(too_few_collectors_hold_up_issue),
        cmocka_unit_test(the_result_bus_bounds_the_results_of_the_whole_sm),
        cmocka_unit_test(imperfect_caches_miss_each_line_once),
        cmocka_unit_test(memory_latencies_are_gpgpu_sims_from_load_to_use),
        cmocka_unit_test(dram_follows_its_timing_string_and_its_clock),
        cmocka_unit_test(l1_gets_what_the_carve_out_leaves),
        cmocka_unit_test(a_cache_string_reaches_the_cache),
        cmocka_unit_test(a_launch_takes_its_latency_and_each_cluster_a_block_a_cycle),
        cmocka_unit_test(kernels_overlap_as_far_as_the_options_allow),
        cmocka_unit_test(an_option_acts_on_a_shipped_gpu_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
