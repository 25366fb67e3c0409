// The keys that choose L1's and L2's policies, against derived counts and cycles. On the
// small GPU an L2 hit takes 128 cycles, of which L1 has 28 and the crossbar 40 each way.
#include "tests/support/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// An L1 of one set and two ways; and an L2 of one slice, one set and two ways.
#define TINY_L1 "shared.size=896 shared.block_size=0 shared.carveouts=768 l1.size=1KiB l1.sets=1 "
#define ONE_SLICE "dram.channels=1 l2.slices_per_channel=1 "
#define TINY_L2 ONE_SLICE "l1.bypass=all l2.size=1KiB l2.ways=2 l2.index=linear "
#define ALL_HITS "l2.perfect=on "

// A warp of 8 lanes does each word of `script`, a letter and a byte offset. A global access is one
// sector: r loads it and waits, p loads it and goes on, w stores it all, h and i each store half,
// and a is an atomic. l and s load and store local memory, each word of which is a line.
static rig_kernel load_script(rig *gpu, const char *script)
{
    char *text = NULL;
    size_t bytes = 0;
    FILE *to = open_memstream(&text, &bytes);
    int posted = 0;
    for (char *at = (char *)script; *at; at += strspn(at, " ")) {
        const char letter = *at;
        const long offset = strtol(at + 1, &at, 10);
        if (letter == 'p')
            (void)fprintf(to, "ld.global.u8 %%r%d, [%%rd4+%ld];", 10 + posted++, offset);
        else if (letter == 'r')
            (void)fprintf(to, "ld.global.u32 %%r1, [%%rd4+%ld];", offset);
        else if (letter == 'a')
            (void)fprintf(to, "atom.global.add.u32 %%r1, [%%rd4+%ld], 0;", offset);
        else if (letter == 'l')
            (void)fprintf(to, "ld.local.u32 %%r1, [%%rd5+%ld];", offset);
        else if (letter == 's')
            (void)fprintf(to, "st.local.u32 [%%rd5+%ld], 0;", offset);
        else
            (void)fprintf(to, "st.global.u%d [%%rd4+%ld], 0;", letter == 'w' ? 32 : 16,
                          offset + (letter == 'i' ? 2 : 0));
        if (strchr("ral", letter))
            (void)fprintf(to, "and.b32 %%r1, %%r1, %%r2; mad.wide.u32 %%rd4, %%r1, 1, %%rd4;"
                              "mad.wide.u32 %%rd5, %%r1, 1, %%rd5;");
    }
    while (posted-- > 0)
        (void)fprintf(to, "mad.wide.u32 %%rd4, %%r%d, 1, %%rd4;", 10 + posted);
    (void)fclose(to);
    rig_kernel kernel = rig_load_body(
        gpu,
        ".local .align 4 .b8 words[64]; mov.u64 %%rd5, words; add.u64 %%rd5, %%rd5, %%rd1;"
        "cvt.u32.u64 %%r2, %%rd1; mad.wide.u32 %%rd4, %%r0, 4, %%rd0; %s"
        "add.u64 %%rd4, %%rd4, %%rd5; setp.eq.u64 %%p1, %%rd4, 1; @%%p1 trap;",
        text);
    free(text);
    return kernel;
}

// The counters of the last of some launches.
static cw_counters play_times(const char *settings, const char *script, int launches)
{
    rig gpu;
    rig_open(&gpu, (rig_options){.settings = settings});
    const rig_kernel kernel = load_script(&gpu, script);
    const rig_launch launch = {.block = {8}, .arguments = {rig_allocate(&gpu, 1 << 20)}};
    while (launches-- > 0)
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
    const cw_counters counters = rig_report(&gpu).counters;
    rig_close(&gpu);
    return counters;
}

static cw_counters play(const char *settings, const char *script)
{
    return play_times(settings, script, 1);
}

static void first_in_first_out_forgets_that_a_line_was_used_again(void **state)
{
    (void)state;
    const char *script = "r0 r512 r0 r1024 r0"; // the third line displaces 512, or else 0
    assert_int_equal(play(TINY_L1, script).l1_misses, 3);
    assert_int_equal(play(TINY_L1 "l1.replacement=fifo", script).l1_misses, 4);
    assert_int_equal(play(TINY_L2, script).dram_reads, 3);
    assert_int_equal(play(TINY_L2 "l2.replacement=fifo", script).dram_reads, 4);
}

static void a_linear_index_keeps_a_stride_to_one_set(void **state)
{
    (void)state;
    const char *script = "r0 r512 r1024 r0 r512 r1024"; // four sets of two ways
    assert_int_equal(play(TINY_L2, script).l2_misses, 6);
    assert_int_equal(play(TINY_L2 "l2.index=xor", script).l2_misses, 3);
    assert_int_equal(play(TINY_L2 "l2.index=ipoly", script).l2_misses, 3);

#define L1_OF_32_SETS "shared.size=0 shared.block_size=0 l1.size=4KiB l1.sets=32 l1.index="
    script = "r0 r8192 r0 r8192"; // one way
    assert_int_equal(play(L1_OF_32_SETS "linear", script).l1_misses, 4);
    assert_int_equal(play(L1_OF_32_SETS "xor", script).l1_misses, 2);
    assert_int_equal(play(L1_OF_32_SETS "fermi", script).l1_misses, 2);
    // Fermi's hash leaves out bit 16.
    assert_int_equal(play(L1_OF_32_SETS "fermi", "r0 r65536 r0").l1_misses, 3);
}

static void without_sectors_a_miss_brings_its_whole_line(void **state)
{
    (void)state;
    const char *script = "r0 r32 r64 r96";
    assert_int_equal(play(NULL, script).l1_misses, 4);
    cw_counters counters = play("l1.sectored=off", script);
    assert_int_equal(counters.l1_misses, 1);
    assert_int_equal(counters.l2_accesses, 4);
    assert_int_equal(play("l1.sectored=off l1.line_size=64", script).l1_misses, 2);
    counters = play("l2.sectored=off", script);
    assert_int_equal(counters.l2_misses, 1);
    assert_int_equal(counters.dram_reads, 4);
    assert_int_equal(play("l2.sectored=off l2.line_size=64", "r0").dram_reads, 2);
    // A line of which one sector is dirty is written back whole.
    assert_int_equal(play(TINY_L2 "l2.sectored=off", "r0 w0 r512 r1024").dram_writes, 4);
    assert_int_equal(play(TINY_L2, "r0 w0 r512 r1024").dram_writes, 1);
}

static void shorter_lines_give_the_same_bytes_more_tags(void **state)
{
    (void)state;
    const char *script = "r0 r512 r1024 r1536 r0 r512 r1024 r1536";
#define L1_OF_4_SETS "shared.size=0 shared.block_size=0 l1.size=1KiB l1.sets=4 l1.index=linear "
    assert_int_equal(play(L1_OF_4_SETS, script).l1_misses, 8);                   // 2 ways
    assert_int_equal(play(L1_OF_4_SETS "l1.line_size=64", script).l1_misses, 4); // 4 ways
    script = "r0 r544 r1088 r0 r544 r1088"; // of 16 sets of 32-byte lines, numbers 0, 1 and 2
    assert_int_equal(play(TINY_L2, script).l2_misses, 6);
    assert_int_equal(play(TINY_L2 "l2.line_size=32", script).l2_misses, 3);
    // One packet for four of L2's lines waits for them all.
    const cw_counters whole = play("l1.sectored=off l2.line_size=32", "r0");
    assert_int_equal(whole.xbar_packets, 1);
    assert_int_equal(whole.dram_reads, 4);
    assert_int_equal(whole.cycles, play("l1.sectored=off", "r0").cycles);
}

static void a_line_is_taken_at_the_miss_or_at_the_fill(void **state)
{
    (void)state;
    // Three misses at once in two ways, and then a use of the first line while it is on its way.
    const char *script = "p0 p128 p256 p1";
    const cw_counters eager = play(TINY_L1 ALL_HITS, script);
    assert_int_equal(eager.xbar_packets, 4); // it had lost its place
    const cw_counters on_fill = play(TINY_L1 ALL_HITS "l1.allocation=on_fill", script);
    assert_int_equal(on_fill.xbar_packets, 3);
    assert_int_equal(on_fill.l1_merges, 1);
    // The third waits for the first's line, a round trip of 100 cycles.
    const cw_counters on_miss = play(TINY_L1 ALL_HITS "l1.allocation=on_miss", "p0 p128 p256");
    assert_int_equal(on_miss.xbar_credit_stalls, 1);
    assert_in_range(on_miss.cycles - play(TINY_L1 ALL_HITS, "p0 p128 p256").cycles, 92, 100);

    const char *one_register = TINY_L1 ALL_HITS "l1.miss_registers=1 l1.allocation=streaming";
    assert_int_equal(play(one_register, script).cycles, on_fill.cycles);
}

static void l2_too_can_wait_for_the_fill_or_keep_nothing(void **state)
{
    (void)state;
#define THROUGH TINY_L2 "dram.refresh=off dram.model=flat l2.write_policy=through "
    // On a miss the third waits for a way: the link both ways, cl and a burst.
    const char *script = "p0 p512 p1024";
    assert_in_range(play(THROUGH, script).cycles -
                        play(THROUGH "l2.allocation=on_fill", script).cycles,
                    105, 50 + 12 + 1 + 50);
    assert_int_equal(play(THROUGH "l2.allocation=on_fill", "r0 r0").dram_reads, 1);
    const cw_counters none = play(THROUGH "l2.allocation=never", "r0 r0 w0 r0");
    assert_int_equal(none.dram_reads, 3);
    assert_int_equal(none.dram_writes, 1);
}

static void a_store_that_hits_in_l1_follows_the_write_policy(void **state)
{
    (void)state;
    const struct {
        const char *settings;
        uint64_t read_misses, global_writes, local_writes;
    } cases[] = {
        {TINY_L1 "l1.write_policy=through", 1, 2, 2},
        {TINY_L1 "l1.write_policy=evict", 2, 2, 2},
        {TINY_L1 "l1.write_policy=back", 1, 1, 1},
        {TINY_L1 "l1.write_policy=local_back", 2, 2, 1},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        assert_int_equal(play(cases[i].settings, "r0 w0 r0").l1_global_reads_misses,
                         cases[i].read_misses);
        assert_int_equal(play(cases[i].settings, "r0 w0 w0 r128 r256").l2_global_writes_accesses,
                         cases[i].global_writes);
        assert_int_equal(
            play(cases[i].settings, "s0 l0 s0 r128 r256 r384").l2_local_writes_accesses,
            cases[i].local_writes);
    }
    assert_int_equal(play(cases[2].settings, "r0 w0 r128").l1_write_backs, 0);
    assert_int_equal(play(cases[2].settings, "r0 w0 r128 r256").l1_write_backs, 1);
}

static void a_store_that_misses_in_l1_follows_the_write_allocation(void **state)
{
    (void)state;
    const struct {
        const char *settings;
        uint64_t after_whole, after_half, after_halves, local; // reads that L2 sees
    } cases[] = {
        {"l1.write_allocation=local", 1, 1, 1, 0},        {"l1.write_allocation=none", 1, 1, 1, 1},
        {"l1.write_allocation=lazy", 0, 1, 0, 0},         {"l1.write_allocation=fetch", 0, 1, 2, 0},
        {"l1.write_allocation=always_fetch", 1, 1, 2, 1},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        const char *settings = cases[i].settings;
        assert_int_equal(play(settings, "w0 r0").l2_global_reads_accesses, cases[i].after_whole);
        assert_int_equal(play(settings, "h0 r0").l2_global_reads_accesses, cases[i].after_half);
        assert_int_equal(play(settings, "h0 i0 r0").l2_global_reads_accesses,
                         cases[i].after_halves);
        assert_int_equal(play(settings, "s0 l0").l2_local_reads_accesses, cases[i].local);
    }
    assert_int_equal(play("l1.write_allocation=lazy", "h0").l2_global_reads_accesses, 0);
    assert_int_equal(play("l1.write_allocation=fetch", "h0").l2_global_reads_accesses, 1);
}

static void l2_has_the_same_choices_for_writes(void **state)
{
    (void)state;
    const struct {
        const char *settings, *script;
        uint64_t reads, writes;
    } cases[] = {
        {TINY_L2, "r0 w0 w0 r0", 1, 0},
        {TINY_L2 "l2.write_policy=through", "r0 w0 w0 r0 a0", 1, 3},
        {TINY_L2 "l2.write_policy=evict", "r0 w0 r0", 2, 1},
        {TINY_L2 "l2.write_policy=local_back", "r0 w0 r0 s0 s0", 2, 1},
        {TINY_L2, "w0 h32 r0", 0, 0},
        {TINY_L2 "l2.write_allocation=none", "w0 h32 r0", 1, 2},
        {TINY_L2 "l2.write_allocation=fetch", "w0 h32 r0", 1, 0},
        {TINY_L2 "l2.write_allocation=always_fetch", "w0 h32 r0", 2, 0},
        {TINY_L2 "l2.write_allocation=fetch l2.sectored=off", "w0", 4, 0},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        const cw_counters counters = play(cases[i].settings, cases[i].script);
        if (counters.dram_reads != cases[i].reads || counters.dram_writes != cases[i].writes)
            fail_msg("case %zu: %d reads, %d writes", i, (int)counters.dram_reads,
                     (int)counters.dram_writes);
    }
}

static void a_miss_past_the_merge_limit_waits_for_the_fill(void **state)
{
    (void)state;
    const char *script = "p0 p1 p2 p3"; // the same sector
    assert_int_equal(play(NULL, script).l1_merges, 3);
    const cw_counters limited = play("l1.merge_limit=2", script);
    assert_int_equal(limited.l1_merges, 1);
    assert_int_equal(limited.l1_misses, 2);
    assert_int_equal(play("l1.bypass=all", script).l2_global_reads_merges, 3);
    assert_int_equal(play("l1.bypass=all l2.merge_limit=3", script).l2_misses, 3);
}

static void a_miss_register_holds_a_line_or_a_sector(void **state)
{
    (void)state;
#define ONE_REGISTER "dram.model=flat l2.miss_registers=1 "
    // The second sector waits for the first: the link both ways, cl and a burst.
    assert_in_range(play(ONE_REGISTER "l2.miss_unit=sector", "p0 p64").cycles -
                        play(ONE_REGISTER, "p0 p64").cycles,
                    108, 50 + 12 + 1 + 50);
    // Off its sector by 16 bytes, a load has two.
    assert_int_equal(play("l1.miss_registers=2", "p16 p144").xbar_credit_stalls, 0);
    assert_int_equal(play("l1.miss_registers=2 l1.miss_unit=sector", "p16 p144").xbar_credit_stalls,
                     1);
}

static void l1_can_be_bypassed(void **state)
{
    (void)state;
    const char *script = "r0 r0 s0 l0";
    assert_int_equal(play(NULL, script).l1_bypasses, 0);
    assert_int_equal(play("l1.bypass=global", script).l1_bypasses, 2);
    assert_int_equal(play("l1.bypass=all", script).l1_bypasses, 4);
    assert_int_equal(play("l1.bypass=global", "r0 r0").cycles - play(NULL, "r0 r0").cycles,
                     40 + 20 + 40);
}

static void the_caches_are_emptied_between_kernels_or_not(void **state)
{
    (void)state;
    assert_int_equal(play_times(NULL, "r0", 2).l1_misses, 1);
    assert_int_equal(play_times("l1.flush=off", "r0", 2).l1_misses, 0);
    assert_int_equal(play_times(NULL, "r0", 2).l2_misses, 0);
    assert_int_equal(play_times("l2.flush=on", "r0", 2).l2_misses, 1);
}

static void a_copy_need_not_leave_its_lines_in_l2(void **state)
{
    (void)state;
    for (uint64_t fills = 0; fills < 2; fills++) {
        rig gpu;
        rig_open(&gpu, (rig_options){.settings = fills ? NULL : "copy.fills_l2=off"});
        const rig_kernel kernel = load_script(&gpu, "r0");
        const uint32_t zeros[8] = {0};
        const rig_launch launch = {.block = {8},
                                   .arguments = {rig_upload(&gpu, zeros, sizeof zeros)}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        assert_int_equal(rig_report(&gpu).counters.dram_reads, 1 - fills);
        rig_close(&gpu);
    }
}

static void a_perfect_l2_answers_at_the_latency_of_a_hit(void **state)
{
    (void)state;
    const cw_counters counters = play(ALL_HITS, "r0");
    assert_int_equal(counters.dram_reads + counters.l2_misses, 0);
    assert_int_equal(counters.cycles, play_times(NULL, "r0", 2).cycles);
}

static void the_crossbar_moves_its_width_in_a_cycle_of_its_own_clock(void **state)
{
    (void)state;
    // Each store is 16 beats of 2 bytes, and the reply to a load is 8 of 4.
#define NARROW ALL_HITS "xbar.request_width=2 xbar.reply_width=4 "
    const char *stores = "w0 w128 w256 w384";
    const uint64_t cycles = play(NARROW, stores).cycles;
    assert_int_equal(play(NARROW "xbar.clock=1GHz", stores).cycles, cycles);
    assert_int_equal(play(NARROW "xbar.clock=500MHz", stores).cycles, cycles + 64);
    assert_int_equal(play(NARROW "xbar.clock=2GHz", stores).cycles, cycles - 32);
    assert_int_equal(play(NARROW "xbar.clock=500MHz", "r0").cycles,
                     play(NARROW, "r0").cycles + 1 + 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first_in_first_out_forgets_that_a_line_was_used_again),
        cmocka_unit_test(a_linear_index_keeps_a_stride_to_one_set),
        cmocka_unit_test(without_sectors_a_miss_brings_its_whole_line),
        cmocka_unit_test(shorter_lines_give_the_same_bytes_more_tags),
        cmocka_unit_test(a_line_is_taken_at_the_miss_or_at_the_fill),
        cmocka_unit_test(l2_too_can_wait_for_the_fill_or_keep_nothing),
        cmocka_unit_test(a_store_that_hits_in_l1_follows_the_write_policy),
        cmocka_unit_test(a_store_that_misses_in_l1_follows_the_write_allocation),
        cmocka_unit_test(l2_has_the_same_choices_for_writes),
        cmocka_unit_test(a_miss_past_the_merge_limit_waits_for_the_fill),
        cmocka_unit_test(a_miss_register_holds_a_line_or_a_sector),
        cmocka_unit_test(l1_can_be_bypassed),
        cmocka_unit_test(the_caches_are_emptied_between_kernels_or_not),
        cmocka_unit_test(a_copy_need_not_leave_its_lines_in_l2),
        cmocka_unit_test(a_perfect_l2_answers_at_the_latency_of_a_hit),
        cmocka_unit_test(the_crossbar_moves_its_width_in_a_cycle_of_its_own_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
