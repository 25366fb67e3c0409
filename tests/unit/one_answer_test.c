// A racy job gives the same values and counters however the simulator goes about it, and on any
// GPU; and every parameter of the GPU changes them.
#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

enum { WORDS = 1 << 16 };

// Each thread walks at random, reading and overwriting what others do, through every kind of
// memory.
static const char racy[] =
    ".shared .u32 tile[512]; .local .align 4 .b8 frame[64];"
    "mov.u32 %r1, %ctaid.x; mad.lo.s32 %r1, %r1, 977, %r0; mov.u32 %r20, 0; mov.u32 %r21, tile;"
    "mov.u64 %rd9, frame; and.b32 %r22, %r0, 3;"
    "walk: mad.lo.s32 %r1, %r1, 1664525, 1013904223; shr.u32 %r2, %r1, 16;"
    "mad.wide.u32 %rd4, %r2, 4, %rd0; and.b32 %r3, %r2, 511; mad.lo.s32 %r3, %r3, 4, %r21;"
    "and.b32 %r4, %r2, 15; mad.wide.u32 %rd5, %r4, 4, %rd9; st.local.u32 [%rd5], %r1;"
    "and.b32 %r4, %r1, 0x300; setp.eq.u32 %p1, %r4, 0; @%p1 bra rare;"
    "ld.global.u32 %r5, [%rd4]; ld.shared.u32 %r6, [%r3]; add.s32 %r5, %r5, %r6;"
    "st.shared.u32 [%r3], %r1; st.global.u32 [%rd4], %r1; bra joined;"
    "rare: atom.global.exch.b32 %r5, [%rd4], %r1; atom.shared.add.u32 %r6, [%r3], %r5;"
    "atom.global.add.u32 %r7, [%rd0], 1; add.s32 %r5, %r6, %r7; membar.gl;"
    "joined: ld.local.u32 %r8, [%rd5]; mov.u32 %r9, %clock; add.s32 %r5, %r5, %r9;"
    "xor.b32 %r1, %r8, %r5; add.s32 %r20, %r20, 1; setp.le.u32 %p2, %r20, %r22; @%p2 bra walk;"
    "bar.sync 0; st.global.u32 [%rd4], %r1; mov.u32 %r10, %ctaid.x;"
    "cvt.u64.u32 %rd6, %r10; setp.eq.u64 %p3, %rd6, %rd1; @%p3 trap;";

typedef struct answer {
    cw_counters totals, last;
    cw_copy_counters copies;
    cw_time end_ps;
    uint32_t words[WORDS];
} answer;

// Two kernels and a copy at once, and then a third kernel, in which a block may trap.
static void run_job(const char *gpu_settings, const char *settings, rig_options options,
                    uint64_t trapping_block, answer *result)
{
    char all[512];
    (void)snprintf(all, sizeof all, "l2.size=32KiB %s %s", gpu_settings, settings);
    options.settings = all;
    rig gpu;
    rig_open(&gpu, options);
    rig_kernel kernel = rig_load_body(&gpu, "%s", racy);
    uint64_t words = rig_allocate(&gpu, sizeof result->words);
    rig_launch launch = {
        .grid = {3}, .block = {160}, .stream = 1, .arguments = {words, UINT64_MAX}};
    rig_start(&gpu, &kernel, launch);
    launch.stream = 2;
    rig_start(&gpu, &kernel, launch);
    rig_command(&gpu, (cw_host_command){
                          .kind = CW_COMMAND_FILL, .stream = 3, .address = words, .bytes = 50000});
    rig_start(&gpu, &kernel,
              (rig_launch){.grid = {12}, .block = {96}, .arguments = {words, trapping_block}});
    memset(result, 0, sizeof *result);
    if (rig_finish(&gpu) == CW_OK)
        rig_download(&gpu, result->words, words, sizeof result->words);
    cw_gpu_report report;
    cw_gpu_report_run(gpu.gpu, &report);
    result->totals = report.totals;
    result->copies = report.copies;
    result->last = rig_report(&gpu).counters;
    result->end_ps = gpu.now_ps;
    rig_close(&gpu);
}

static answer first, again;

static void expect_one_answer(const char *gpu, uint64_t max_cycles, uint64_t trapping_block)
{
    const char *const ways[] = {"engine.window=1", "engine.window=13", "engine.sleep=off",
                                "engine.simd=off"};
    rig_options options = {.max_cycles = max_cycles};
    run_job(gpu, "", options, trapping_block, &first);
    assert_true(first.totals.dram_writes > 0);
    for (size_t i = 0; i < CW_COUNT_OF(ways); i++) {
        run_job(gpu, ways[i], options, trapping_block, &again);
        assert_memory_equal(&first, &again, sizeof first);
    }
    for (options.threads = 2; options.threads <= 3; options.threads++) {
        run_job(gpu, "", options, trapping_block, &again);
        assert_memory_equal(&first, &again, sizeof first);
    }
}

static void a_racy_job_has_one_answer_on_any_gpu(void **state)
{
    (void)state;
    const char *const gpus[] = {
        "",
        "sm.scheduler=lrr sm.clock=1380MHz dram.clock=877MHz l2.clock=1100MHz sm.fetch_width=1",
        "sm.scheduler=two_level sm.active_warps=1 sm.schedulers=2 dram.scheduler=fcfs sm.count=7",
        "xbar.credits=1 l1.miss_registers=1 l2.miss_registers=1 dram.outstanding=3 dram.queue=1",
        "dram.link_latency=1ns host.latency=1ns l2.ways=1 icache.size=1KiB int.add_slots=4",
        "host.latency=40ns sm.concurrent_kernels=on",
        "l1.flush=off",
        "l2.far_latency=70 l2.ways=1 l1.lookups=4 launch.block_setup=90 launch.warp_setup=7",
        "l2.far_latency=1 l2.line_size=64 l2.clock=1700MHz l2.miss_registers=1 dram.outstanding=3",
    };
    for (size_t i = 0; i < CW_COUNT_OF(gpus); i++)
        expect_one_answer(gpus[i], 0, UINT64_MAX);
}

static void so_has_one_that_faults_or_runs_out_of_cycles(void **state)
{
    (void)state;
    expect_one_answer("", 0, 5);
    assert_true(first.last.blocks < 12);
    expect_one_answer("", 7001, UINT64_MAX);
    assert_int_equal(first.totals.cycles, 7001);
}

// The value that a kernel finds in a constant which another kernel is counting up.
static uint32_t constant_seen(const char *settings)
{
    const char *ptx = RIG_HEADER ".const .u32 count; .entry k(.param .u64 out) {"
                                 ".reg .b32 %r; .reg .b64 %rd; ld.param.u64 %rd, [out];"
                                 "ld.const.u32 %r, [count]; st.global.u32 [%rd], %r; ret; }";
    rig gpu;
    rig_open(&gpu, (rig_options){.settings = settings});
    rig_kernel reader;
    assert_int_equal(rig_load(&gpu, ptx, "k", &reader), CW_OK);
    rig_command(&gpu,
                (cw_host_command){.kind = CW_COMMAND_FIND_SYMBOL, .handle = 1, .name = "count"});
    const uint64_t count = gpu.answer.address, out = rig_allocate(&gpu, 4);
    rig_kernel writer =
        rig_load_body(&gpu, "%s",
                      "mov.u32 %r1, 0; more: red.global.add.u32 [%rd0], 1;"
                      "add.s32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 300; @%p1 bra more;");
    rig_start(&gpu, &writer, (rig_launch){.grid = {64}, .stream = 1, .arguments = {count}});
    assert_int_equal(rig_run(&gpu, &reader, (rig_launch){.stream = 2, .arguments = {out}}), CW_OK);
    uint32_t seen;
    rig_download(&gpu, &seen, out, sizeof seen);
    rig_close(&gpu);
    return seen;
}

static void so_has_a_race_on_a_constant(void **state)
{
    (void)state;
    uint32_t seen = constant_seen("engine.window=1");
    assert_in_range(seen, 1, 300 * 64 - 1);
    assert_int_equal(constant_seen("engine.window=37"), seen);
    assert_int_equal(constant_seen("engine.window=23"), seen);
    assert_int_equal(constant_seen("engine.sleep=off"), seen);
}

// The keys whose effect no test with a worked answer shows.
// The totals when the host leaves as soon as it can, after so many answers, with a kernel running.
static cw_counters totals_at_goodbye(unsigned latency_ns, unsigned window, unsigned answers)
{
    char settings[128];
    (void)snprintf(settings, sizeof settings, "launch.latency=1 host.latency=%uns engine.window=%u",
                   latency_ns, window);
    rig gpu;
    rig_open(&gpu, (rig_options){.settings = settings});
    rig_kernel kernel = rig_load_body(&gpu, "%s", "more: add.s32 %r1, %r1, 1; bra more;");
    rig_start(&gpu, &kernel, (rig_launch){.grid = {2}, .block = {64}});
    while (answers--)
        rig_command(&gpu, (cw_host_command){.kind = CW_COMMAND_PING});
    const cw_time goodbye_ps = gpu.now_ps + gpu.config.host_latency_ps;
    cw_error error;
    for (bool more = true; more;) {
        more = cw_gpu_next_ps(gpu.gpu) < goodbye_ps;
        assert_true(cw_gpu_step(gpu.gpu, goodbye_ps, &error));
    }
    cw_gpu_report report;
    cw_gpu_report_run(gpu.gpu, &report);
    rig_close(&gpu);
    return report.totals;
}

static void so_has_a_kernel_that_the_host_leaves_running(void **state)
{
    (void)state;
    for (unsigned latency_ns = 20; latency_ns <= 80; latency_ns += 15) {
        for (unsigned answers = 10; answers < 14; answers++) {
            const cw_counters exact = totals_at_goodbye(latency_ns, 1, answers);
            const cw_counters usual = totals_at_goodbye(latency_ns, 0, answers);
            assert_true(exact.issued_instructions > 0);
            assert_memory_equal(&exact, &usual, sizeof exact);
        }
    }
}

static void every_parameter_acts(void **state)
{
    (void)state;
    const char *const changes[] = {
        "shared.latency=40",
        "shared.atomic_cycles=9",
        "lsu.backlog=0",
        "l1.sets=256",
        "l2.ways=2",
        "l2.slices_per_channel=1",
        "l2.interleave=128",
        "dram.channels=4",
        "dram.bus_width=8",
        "dram.data_rate=1",
        "dram.burst_length=4",
        "dram.banks=4",
        "dram.row_size=256",
        "dram.queue=2",
        "dram.rrd=20",
        "dram.faw=99",
        "dram.ccd_s=3",
        "dram.rtp=40",
        "dram.wr=40",
        "dram.refi=999",
        "host.latency=1us",
        "launch.latency=7",
        "lsu.issue_interval=9",
        "control.special_latency=90",
        "control.clock_latency=50",
    };
    const char *gpu = "shared.carveouts=96KiB";
    run_job(gpu, "", (rig_options){0}, UINT64_MAX, &first);
    for (size_t i = 0; i < CW_COUNT_OF(changes); i++) {
        run_job(gpu, changes[i], (rig_options){0}, UINT64_MAX, &again);
        if (memcmp(&first, &again, sizeof first) == 0)
            fail_msg("%s changed nothing", changes[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_racy_job_has_one_answer_on_any_gpu),
        cmocka_unit_test(so_has_one_that_faults_or_runs_out_of_cycles),
        cmocka_unit_test(so_has_a_race_on_a_constant),
        cmocka_unit_test(so_has_a_kernel_that_the_host_leaves_running),
        cmocka_unit_test(every_parameter_acts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
