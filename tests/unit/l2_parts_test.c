// An L2 in two parts, on the small GPU, where a hit takes 28 + 40 + 20 + 40 cycles.
#include "tests/support/rig.h"

#include <stdio.h>

enum { HIT = 128, FAR = 100, LINES = 64 };

#define READ "ld.global.cg.u32 %r2, [%rd4];"
#define WRITE "st.global.u32 [%rd4], %r2;"
#define ADD "atom.global.add.u32 %r2, [%rd4], %r2;"

typedef struct bench {
    rig gpu;
    uint64_t lines, count;
} bench;

// The lines hold zeros, and start in their home slices.
static void open_bench(bench *b, const char *settings, uint64_t count)
{
    static const uint8_t zeros[192 * CW_KIB];
    char all[256];
    (void)snprintf(all, sizeof all, "l2.far_latency=%d %s", FAR, settings);
    rig_open(&b->gpu, (rig_options){.settings = all});
    b->count = count;
    b->lines = rig_upload(&b->gpu, zeros, count * CW_LINE_BYTES);
}

// One thread of this SM goes through the lines, and waits for each load.
static cw_counters lap(bench *b, unsigned sm, const char *access)
{
    rig_kernel kernel = rig_load_body(
        &b->gpu,
        "mov.u32 %%r1, %%smid; setp.ne.u32 %%p1, %%r1, %u; @%%p1 exit;"
        "mov.u64 %%rd4, %%rd0; cvt.u32.u64 %%r2, %%rd2;"
        "more: %s add.s32 %%r3, %%r2, 128; cvt.u64.u32 %%rd5, %%r3; add.s64 %%rd4, %%rd4, %%rd5;"
        "setp.lt.u64 %%p1, %%rd4, %%rd1; @%%p1 bra more;",
        sm, access);
    rig_launch launch = {.grid = {4}, .arguments = {b->lines, b->lines + b->count * CW_LINE_BYTES}};
    assert_int_equal(rig_run(&b->gpu, &kernel, launch), CW_OK);
    return rig_report(&b->gpu).counters;
}

static void a_far_line_costs_the_crossing_once_and_is_then_a_near_hit(void **state)
{
    (void)state;
    const char *const shapes[] = {"", "l2.line_size=32", "l2.sectored=off", "l2.replacement=fifo"};
    for (size_t i = 0; i < CW_COUNT_OF(shapes); i++) {
        bench b;
        open_bench(&b, shapes[i], LINES);
        const cw_counters first = lap(&b, 0, READ), second = lap(&b, 0, READ);
        assert_int_equal(first.l2_far_accesses, LINES / 2);
        assert_int_equal(first.l2_accesses, LINES);
        assert_int_equal(second.l2_far_accesses, 0);
        assert_int_equal(second.l2_accesses, LINES);
        assert_int_equal(second.xbar_round_trip_cycles, LINES * (HIT - 28));
        assert_int_equal(first.cycles - second.cycles, FAR * LINES / 2);
        assert_int_equal(lap(&b, 2, READ).l2_far_accesses, 0); // of the same part
        assert_int_equal(lap(&b, 1, READ).l2_far_accesses, LINES / 2);
        rig_close(&b.gpu);
    }
}

static void a_write_from_the_other_part_or_the_host_drops_the_copy(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, "", LINES);
    lap(&b, 0, READ);
    assert_int_equal(lap(&b, 0, WRITE).l2_far_accesses, LINES / 2);
    assert_int_equal(lap(&b, 0, READ).l2_far_accesses, 0);
    lap(&b, 1, WRITE);
    assert_int_equal(lap(&b, 0, READ).l2_far_accesses, LINES / 2);
    rig_command(&b.gpu, (cw_host_command){.kind = CW_COMMAND_FILL,
                                          .address = b.lines,
                                          .bytes = b.count * CW_LINE_BYTES});
    assert_int_equal(rig_finish(&b.gpu), CW_OK);
    assert_int_equal(lap(&b, 0, READ).l2_far_accesses, LINES / 2);
    rig_close(&b.gpu);
}

static void an_atomic_always_goes_home(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, "", LINES);
    lap(&b, 0, READ);
    const cw_counters added = lap(&b, 0, ADD);
    assert_int_equal(added.l2_far_accesses, LINES / 2);
    assert_int_equal(added.l2_atomics, LINES);
    assert_int_equal(added.xbar_round_trip_cycles, LINES * (HIT - 28) + FAR * LINES / 2);
    rig_close(&b.gpu);
}

// Of 192 KiB, the SM's part of 128 holds neither its own 96 nor the copies for a whole lap. The
// other part keeps its 96.
static void copies_take_room_and_push_dirty_lines_out(void **state)
{
    (void)state;
    enum { MANY = 192 * CW_KIB / CW_LINE_BYTES };
    bench b;
    open_bench(&b, "l2.index=linear", MANY);
    lap(&b, 0, WRITE);
    assert_int_equal(lap(&b, 0, READ).dram_writes + lap(&b, 0, READ).dram_writes, MANY / 2);
    const cw_counters again = lap(&b, 0, READ);
    assert_int_equal(again.dram_reads, MANY / 2);
    assert_int_equal(again.l2_far_accesses, MANY / 2);
    rig_close(&b.gpu);
}

static void a_slice_with_no_twin_keeps_no_copy_and_a_perfect_l2_is_never_far(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, "l2.slices_per_channel=1", LINES);
    lap(&b, 0, READ);
    assert_int_equal(lap(&b, 0, READ).l2_far_accesses + lap(&b, 1, READ).l2_far_accesses, LINES);
    rig_close(&b.gpu);
    open_bench(&b, "l2.perfect=on", LINES);
    assert_int_equal(lap(&b, 0, READ).xbar_round_trip_cycles, LINES * (HIT - 28));
    rig_close(&b.gpu);
}

// The cycles for which 32 warps of one SM go through 128 KiB, a line at a time each.
static uint64_t sweep_cycles(const char *settings, const char *access)
{
    bench b;
    open_bench(&b, settings, 1024);
    rig_kernel kernel = rig_load_body(
        &b.gpu,
        "mov.u32 %%r1, %%tid.x; mad.wide.u32 %%rd4, %%r1, 4, %%rd0; mov.u32 %%r2, 0;"
        "more: %s add.s64 %%rd4, %%rd4, 4096; setp.lt.u64 %%p1, %%rd4, %%rd1; @%%p1 bra more;",
        access);
    const rig_launch launch = {.block = {1024},
                               .arguments = {b.lines, b.lines + b.count * CW_LINE_BYTES}};
    assert_int_equal(rig_run(&b.gpu, &kernel, launch), CW_OK);
    const uint64_t cycles = rig_report(&b.gpu).counters.cycles;
    rig_close(&b.gpu);
    return cycles;
}

// Two of the four slices are far.
static void stores_and_far_reads_have_widths_of_their_own(void **state)
{
    (void)state;
    enum { BYTES = 128 * CW_KIB };
    assert_in_range(sweep_cycles("l2.write_width=1", WRITE), BYTES / 4, BYTES / 4 * 11 / 10);
    assert_in_range(sweep_cycles("l2.far_width=1", READ), BYTES / 4, BYTES / 4 * 11 / 10);
    assert_int_equal(sweep_cycles("l2.write_width=1", READ), sweep_cycles("", READ));
    assert_int_equal(sweep_cycles("l2.far_width=1", WRITE), sweep_cycles("", WRITE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_far_line_costs_the_crossing_once_and_is_then_a_near_hit),
        cmocka_unit_test(a_write_from_the_other_part_or_the_host_drops_the_copy),
        cmocka_unit_test(an_atomic_always_goes_home),
        cmocka_unit_test(stores_and_far_reads_have_widths_of_their_own),
        cmocka_unit_test(copies_take_room_and_push_dirty_lines_out),
        cmocka_unit_test(a_slice_with_no_twin_keeps_no_copy_and_a_perfect_l2_is_never_far),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
