// Global and local memory, against derived figures. On the small GPU, L1 takes 28
// cycles, the crossbar 40 each way, L2 20 and the memory link 50 each way, all at 1 GHz.
#include "tests/support/measure.h"

#include <stdio.h>

// Cycles a hop of a chase round `nodes` nodes, `stride` bytes apart, once it has been round once.
static uint64_t hop_cycles(rig_options options, const char *load, uint64_t nodes, uint64_t stride)
{
    enum { HOPS = 512 };
    rig gpu;
    rig_open(&gpu, options);
    rig_kernel link = rig_load_body(
        &gpu,
        "mov.u32 %%r1, %%ctaid.x; cvt.u64.u32 %%rd4, %%r1; mad.lo.u64 %%rd5, %%rd4, %%rd2, %%rd0;"
        "add.u64 %%rd4, %%rd4, 1; rem.u64 %%rd4, %%rd4, %%rd1;"
        "mad.lo.u64 %%rd6, %%rd4, %%rd2, %%rd0; st.global.u64 [%%rd5], %%rd6;");
    rig_kernel chase = rig_load_body(&gpu,
                                     "cvt.u32.u64 %%r1, %%rd1; mov.u64 %%rd4, %%rd0;"
                                     "hop: %s %%rd4, [%%rd4]; sub.s32 %%r1, %%r1, 1;"
                                     "setp.ne.s32 %%p1, %%r1, 0; @%%p1 bra hop;"
                                     "st.global.u64 [%%rd2], %%rd4;",
                                     load);
    uint64_t list = rig_allocate(&gpu, nodes * stride), out = rig_allocate(&gpu, 8), cycles[2];
    rig_launch launch = {.grid = {(uint32_t)nodes}, .arguments = {list, nodes, stride}};
    assert_int_equal(rig_run(&gpu, &link, launch), CW_OK);
    assert_int_equal(rig_run(&gpu, &chase, (rig_launch){.arguments = {list, nodes, out}}), CW_OK);
    for (uint64_t i = 0; i < 2; i++) {
        launch =
            (rig_launch){.arguments = {list, nodes + i * nodes * cw_divide_up(HOPS, nodes), out}};
        assert_int_equal(rig_run(&gpu, &chase, launch), CW_OK);
        cycles[i] = rig_report(&gpu).counters.cycles;
    }
    rig_close(&gpu);
    uint64_t hops = cw_round_up(HOPS, nodes);
    return (cycles[1] - cycles[0] + hops / 2) / hops;
}

static uint64_t small_hop(const char *settings, const char *load, uint64_t nodes, uint64_t stride)
{
    return hop_cycles((rig_options){.settings = settings}, load, nodes, stride);
}

static void a_chase_takes_the_latency_of_the_level_that_holds_it(void **state)
{
    (void)state;
    const uint64_t l2_hit = 28 + 40 + 20 + 40;
    assert_int_equal(small_hop(NULL, "ld.global.u64", 64, 128), 28);
    assert_int_equal(small_hop("l1.latency=50", "ld.global.u64", 64, 128), 50);
    assert_int_equal(small_hop(NULL, "ld.global.cg.u64", 64, 128), l2_hit);
    assert_int_equal(small_hop(NULL, "ld.global.u64", 1536, 128), l2_hit); // 192 KiB
    assert_int_equal(small_hop("xbar.latency=45 l2.latency=7", "ld.global.cg.u64", 64, 128),
                     28 + 45 + 7 + 45);
    // Hardly any two nodes share a row, so a hop pays rp, rcd, cl and a burst.
    const uint64_t dram = l2_hit + 50 + 12 + 12 + 12 + 1 + 50;
    assert_int_equal(small_hop("dram.refresh=off", "ld.global.u64", 8192, 65536), dram);
    assert_int_equal(
        small_hop("dram.refresh=off dram.link_latency=80ns", "ld.global.u64", 8192, 65536),
        dram + 60);
}

static void the_shipped_gpus_have_their_measured_latencies(void **state)
{
    (void)state;
    const rig_options v100 = {.config = "v100"};
    assert_int_equal(hop_cycles(v100, "ld.global.u64", 64, 128), 28);
    assert_int_equal(hop_cycles(v100, "ld.global.u64", 4096, 128), 212);
    // A smaller L2 keeps the chase short, and leaves its latency as it is.
    const char *small_l2 = "l2.size=640KiB";
    assert_in_range(
        hop_cycles((rig_options){"v100", small_l2, .threads = 1}, "ld.global.u64", 8192, 262144),
        429 * 98 / 100, 429 * 102 / 100);
    const rig_options a100 = {.config = "a100"};
    assert_int_equal(hop_cycles(a100, "ld.global.u64", 64, 128), 33);
    assert_int_equal(hop_cycles(a100, "ld.global.u64", 4096, 128), 206);
    assert_in_range(
        hop_cycles((rig_options){"a100", small_l2, .threads = 1}, "ld.global.u64", 8192, 262144),
        536 * 98 / 100, 536 * 102 / 100);
}

// One warp loads once, with lane n at byte first + n * stride.
static cw_counters one_load(const char *load, unsigned first, unsigned stride)
{
    char before[256];
    (void)snprintf(before, sizeof before,
                   "mad.wide.u32 %%rd4, %%r0, %u, %%rd0; %s [%%rd4+%u];"
                   "setp.ne.u32 %%p1, %%r1, 0; @%%p1 trap;",
                   stride, load, first);
    return run_experiment((experiment){.before = before, .launch.block = {32}}, 0);
}

static void a_warp_is_coalesced_into_sectors_and_lines(void **state)
{
    (void)state;
    const struct {
        const char *load;
        unsigned first, stride, sectors, lines;
    } cases[] = {
        {"ld.global.u32 %r1,", 0, 0, 1, 1},   {"ld.global.u32 %r1,", 0, 4, 4, 1},
        {"ld.global.u32 %r1,", 4, 4, 5, 2},   {"ld.global.u32 %r1,", 0, 8, 8, 2},
        {"ld.global.u32 %r1,", 0, 32, 32, 8}, {"ld.global.u32 %r1,", 0, 128, 32, 32},
        {"ld.global.u8 %r1,", 0, 1, 1, 1},    {"ld.global.v4.u32 {%r1,%r2,%r3,%r4},", 0, 16, 16, 4},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        cw_counters counters = one_load(cases[i].load, cases[i].first, cases[i].stride);
        assert_int_equal(counters.l1_accesses, cases[i].sectors);
        assert_int_equal(counters.l1_misses, cases[i].sectors);
        assert_int_equal(counters.l2_accesses, cases[i].sectors);
        assert_int_equal(counters.dram_reads, cases[i].sectors);
        assert_int_equal(counters.xbar_packets, cases[i].lines);
    }
}

static void l1_looks_up_a_line_a_cycle(void **state)
{
    (void)state;
    experiment plan = {.before = "mad.wide.u32 %rd4, %r0, 128, %rd0;",
                       .step = "ld.global.u32 %r1, [%rd4]; mad.wide.u32 %rd4, %r1, 1, %rd4;",
                       .after = "st.global.u64 [%rd0], %rd4;",
                       .launch.block = {32}};
    cw_counters cost = cost_of_a_step(plan);
    assert_int_equal(cost.cycles, 31 + 28 + 4);
    assert_int_equal(cost.l1_accesses, 32);
    assert_int_equal(cost.l1_misses, 0);
}

static void with_more_lookups_lines_share_a_cycle_unless_they_share_a_bank(void **state)
{
    (void)state;
    const struct {
        const char *type;
        unsigned first, stride, cycles;
    } cases[] = {
        {"u32 %r1", 4, 4, 1},           {"u32 %r1", 0, 8, 2},
        {"u32 %r1", 0, 12, 1},          {"u32 %r1", 0, 132, 8},
        {"u32 %r1", 0, 128, 32},        {"u8 %r1", 112, 1, 1},
        {"v2.u32 {%r1, %r2}", 0, 8, 2}, {"v2.u32 {%r1, %r2}", 0, 136, 8},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        char before[64], step[128];
        (void)snprintf(before, sizeof before, "mad.wide.u32 %%rd4, %%r0, %u, %%rd0;",
                       cases[i].stride);
        (void)snprintf(step, sizeof step,
                       "ld.global.%s, [%%rd4+%u]; mad.wide.u32 %%rd4, %%r1, 1, %%rd4;",
                       cases[i].type, cases[i].first);
        experiment plan = {.gpu.settings = "l1.lookups=4",
                           .before = before,
                           .step = step,
                           .after = "st.global.u64 [%rd0], %rd4;",
                           .launch.block = {32}};
        assert_int_equal(cost_of_a_step(plan).cycles, cases[i].cycles - 1 + 28 + 4);
    }
}

static void warps_that_miss_on_one_line_share_a_read(void **state)
{
    (void)state;
    cw_counters counters = run_experiment(
        (experiment){.before = "ld.global.u32 %r1, [%rd0]; setp.ne.u32 %p1, %r1, 0; @%p1 trap;",
                     .launch.block = {256}},
        0);
    assert_int_equal(counters.l1_misses, 8);
    assert_int_equal(counters.l1_merges, 7);
    assert_int_equal(counters.l2_accesses, 1);
}

#define READ "ld.global.cg.v4.u32 {%r2,%r3,%r4,%r5}, [%rd5]; or.b32 %r6, %r6, %r2;"
#define WRITE "st.global.v4.u32 [%rd5], {%r0,%r0,%r0,%r0};"

// Bytes in a thousand cycles, when every SM streams through its share of `footprint`, again and
// again. The launch and the first pass cancel out.
static uint64_t bandwidth(rig_options options, const char *access, uint64_t footprint,
                          uint64_t bytes)
{
    rig gpu;
    rig_open(&gpu, options);
    rig_kernel kernel = rig_load_body(
        &gpu,
        "mov.u32 %%r1, %%ctaid.x; mad.lo.s32 %%r1, %%r1, 1024, %%r0; mul.wide.u32 %%rd4, %%r1, 16;"
        "mov.u32 %%r1, %%nctaid.x; mul.wide.u32 %%rd6, %%r1, 16384; mov.u32 %%r6, 0;"
        "more: and.b64 %%rd5, %%rd4, %%rd1; add.s64 %%rd5, %%rd5, %%rd0; %s"
        "add.s64 %%rd4, %%rd4, %%rd6; setp.lt.u64 %%p1, %%rd4, %%rd2; @%%p1 bra more;"
        "setp.eq.u32 %%p1, %%r6, 77777; @%%p1 trap;",
        access);
    uint64_t cycles[3];
    for (uint64_t i = 0; i < 3; i++) {
        rig_launch launch = {.grid = {2 * (uint32_t)gpu.config.sm_count},
                             .block = {1024},
                             .arguments = {i ? CW_DEVICE_BASE : rig_allocate(&gpu, footprint),
                                           footprint - 1, bytes * cw_max(i, 1)}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        cycles[i] = rig_report(&gpu).counters.cycles;
    }
    rig_close(&gpu);
    return bytes * 1000 / (cycles[2] - cycles[1]);
}

static void expect_bandwidth(const char *settings, const char *access, uint64_t footprint,
                             uint64_t peak)
{
    uint64_t measured =
        bandwidth((rig_options){.settings = settings}, access, footprint, 2 * CW_MIB);
    assert_in_range(measured, peak * 900, peak * 1005);
}

static void the_narrowest_stage_sets_the_bandwidth(void **state)
{
    (void)state;
    expect_bandwidth(NULL, READ, 4 * CW_MIB, 2 * 32); // two channels
    expect_bandwidth(NULL, WRITE, 4 * CW_MIB, 2 * 32);
    expect_bandwidth("dram.clock=500MHz", READ, 4 * CW_MIB, 32);
    expect_bandwidth(NULL, READ, 128 * CW_KIB, 4 * 32); // four slices
    expect_bandwidth("l2.clock=750MHz", READ, 128 * CW_KIB, 3 * 32);
    expect_bandwidth("l2.port_width=16", READ, 128 * CW_KIB, 4 * 16);
    expect_bandwidth("xbar.reply_width=16", READ, 128 * CW_KIB, 4 * 16); // four SMs
    expect_bandwidth("xbar.request_width=16", WRITE, 128 * CW_KIB, 4 * 16);
}

// A read of a line takes 40 + 3 + 20 + 40 cycles, and a few more when reads meet in a slice.
static void credits_and_miss_registers_bound_what_is_in_flight(void **state)
{
    (void)state;
    expect_bandwidth("l1.miss_registers=2", READ, 128 * CW_KIB, 10); // 4 x 2 x 128 / 103
    assert_in_range(bandwidth((rig_options){.settings = "xbar.credits=1 dram.channels=1"}, READ,
                              128 * CW_KIB, CW_MIB),
                    4 * 128 * 1000 / 106, 4 * 128 * 1000 / 103);
    // The link takes 50 + 50, and DRAM from 19 for a row hit to 43 for a conflict, and some
    // queueing.
    assert_in_range(
        bandwidth((rig_options){.settings = "dram.outstanding=4"}, READ, 4 * CW_MIB, 2 * CW_MIB),
        2 * 4 * 128 * 1000 / 160, 2 * 4 * 128 * 1000 / 119);
    assert_in_range(
        bandwidth((rig_options){.settings = "l2.miss_registers=2"}, READ, 4 * CW_MIB, 2 * CW_MIB),
        4 * 2 * 128 * 1000 / 160, 4 * 2 * 128 * 1000 / 119);
}

// Peak is 32 channels x 32 bytes x 877 MHz = 898 GB/s, and 867 has been measured.
static void v100_reads_dram_as_fast_as_silicon(void **state)
{
    (void)state;
    uint64_t measured = bandwidth((rig_options){.config = "v100"}, READ, 32 * CW_MIB, 15 * CW_MIB);
    assert_in_range(measured * 1380 / 1000000, 867 * 95 / 100, 898);
}

static void atomics_on_one_address_queue_in_its_slice(void **state)
{
    (void)state;
    experiment plan = {.before = "mad.wide.u32 %rd4, %r0, 4, %rd0;",
                       .step = "red.global.add.u32 [%rd0], 1;",
                       .launch.block = {32}};
    cw_counters cost = cost_of_a_step(plan);
    assert_int_equal(cost.cycles, 32);
    assert_int_equal(cost.l2_atomics, 32);
    plan.gpu.settings = "l2.atomic_cycles=3";
    assert_int_equal(cost_of_a_step(plan).cycles, 3 * 32);
    plan.gpu.settings = "l2.port_width=64";
    assert_int_equal(cost_of_a_step(plan).cycles, 32);
    plan.gpu.settings = NULL;
    plan.step = "red.global.add.u32 [%rd4], 1;";
    assert_int_equal(cost_of_a_step(plan).cycles, 4); // a line, at a sector a cycle
}

static void local_memory_is_interleaved_by_lane_and_stays_in_l1(void **state)
{
    (void)state;
    cw_counters counters =
        run_experiment((experiment){.before = ".local .align 8 .b8 frame[64]; mov.u64 %rd4, frame;"
                                              "add.s64 %rd4, %rd4, %rd1; st.local.u64 [%rd4], %rd2;"
                                              "add.s64 %rd4, %rd4, %rd3; ld.local.u64 %rd5, [%rd4];"
                                              "setp.ne.u64 %p1, %rd5, %rd2; @%p1 trap;",
                                    .launch = {.block = {32}, .arguments = {0, 8, 12345}}},
                       0);
    assert_int_equal(counters.l1_accesses, 8 + 8);
    assert_int_equal(counters.l1_misses, 8); // the stores
    assert_int_equal(counters.l2_accesses, 8);
    assert_int_equal(counters.dram_reads, 0);
}

static void shared_memory_takes_its_carveout_from_l1(void **state)
{
    (void)state;
    // 96 KiB twice over: it fits L1 only while shared memory takes 32 KiB or less.
    for (uint32_t shared_kib = 32; shared_kib <= 33; shared_kib++) {
        rig gpu;
        rig_open(&gpu, (rig_options){.settings = "sm.max_blocks=1"});
        rig_kernel kernel =
            rig_load_body(&gpu, "mov.u32 %%r1, 0; more: rem.u32 %%r2, %%r1, 768;"
                                "mad.wide.u32 %%rd4, %%r2, 128, %%rd0; ld.global.u32 %%r3, [%%rd4];"
                                "add.s32 %%r1, %%r1, %%r3; add.s32 %%r1, %%r1, 1;"
                                "setp.lt.u32 %%p1, %%r1, 1536; @%%p1 bra more;");
        rig_launch launch = {.shared_bytes = shared_kib << 10,
                             .arguments = {rig_allocate(&gpu, 96 << 10)}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        assert_int_equal(rig_report(&gpu).counters.l1_misses, shared_kib == 32 ? 768 : 1536);
        rig_close(&gpu);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chase_takes_the_latency_of_the_level_that_holds_it),
        cmocka_unit_test(the_shipped_gpus_have_their_measured_latencies),
        cmocka_unit_test(a_warp_is_coalesced_into_sectors_and_lines),
        cmocka_unit_test(l1_looks_up_a_line_a_cycle),
        cmocka_unit_test(with_more_lookups_lines_share_a_cycle_unless_they_share_a_bank),
        cmocka_unit_test(warps_that_miss_on_one_line_share_a_read),
        cmocka_unit_test(the_narrowest_stage_sets_the_bandwidth),
        cmocka_unit_test(credits_and_miss_registers_bound_what_is_in_flight),
        cmocka_unit_test(v100_reads_dram_as_fast_as_silicon),
        cmocka_unit_test(atomics_on_one_address_queue_in_its_slice),
        cmocka_unit_test(local_memory_is_interleaved_by_lane_and_stays_in_l1),
        cmocka_unit_test(shared_memory_takes_its_carveout_from_l1),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
