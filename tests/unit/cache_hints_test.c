// Prefetches and eviction hints, against derived figures. The GPU is the small one with
// one set of four lines in L1, and one of sixteen in L2.
#include "tests/support/rig.h"

#include <stdio.h>
#include <string.h>

#define TINY                                                                       \
    "l1.sets=1 l1.size=1KiB shared.size=512 shared.carveouts=512 dram.channels=1 " \
    "l2.slices_per_channel=1 l2.size=2KiB "                                        \
    "l2.ways=16 dram.refresh=off "

static rig gpu;
static uint64_t array;
static char program[16384];

// Adds an instruction for each of some lines. `%d` in it is the line's offset; a sleep after
// each lets it finish.
static void each(const char *instruction, int first, int count)
{
    for (int line = first; line < first + count; line++) {
        char *end = program + strlen(program);
        const char *mark = strstr(instruction, "%d");
        (void)snprintf(end, sizeof program - strlen(program), "%.*s%d%s; nanosleep.u32 500;\n",
                       (int)(mark - instruction), instruction, 128 * line, mark + 2);
    }
}

static void start(const char *settings, const char *prologue)
{
    char all[256];
    (void)snprintf(all, sizeof all, TINY "%s", settings);
    rig_open(&gpu, (rig_options){.settings = all});
    array = rig_allocate(&gpu, 1 << 20);
    (void)snprintf(program, sizeof program, "%s", prologue);
}

// Runs what has been added, on one thread. `window` may have the fields of one.
static cw_counters run_with(cw_host_command window)
{
    const rig_kernel kernel = rig_load_body(&gpu, "%s", program);
    const uint64_t arguments[4] = {array};
    window.kind = CW_COMMAND_LAUNCH;
    window.handle = kernel.handle;
    window.data = (const uint8_t *)arguments;
    window.data_bytes = sizeof arguments;
    for (int axis = 0; axis < 3; axis++)
        window.grid[axis] = window.block[axis] = 1;
    if (rig_command(&gpu, window) != CW_OK || rig_finish(&gpu) != CW_OK)
        fail_msg("%s", gpu.message.text);
    program[0] = '\0';
    return rig_report(&gpu).counters;
}

static cw_counters run(void)
{
    return run_with((cw_host_command){0});
}

static cw_counters finish(void)
{
    const cw_counters counters = run();
    rig_close(&gpu);
    return counters;
}

#define LOAD(modifiers) "ld.global" modifiers ".u32 %r1, [%rd0+%d]"

// How many of some lines L2 has lost, once 32 others have been through it.
static uint64_t lost_after_a_sweep(int first, int count)
{
    each(LOAD(".cg"), 1000, 32);
    run();
    each(LOAD(".cg.L2::evict_first"), first, count);
    return run().dram_reads;
}

static uint64_t load_cycles_after(const char *settings, const char *hint)
{
    start(settings, "");
    each(hint, 0, 1);
    (void)snprintf(program + strlen(program), 256,
                   "ld.global.u32 %%r1, [%%rd0+96]; add.u32 %%r1, %%r1, 1; nanosleep.u32 %%r1;");
    return finish().cycles;
}

static void a_prefetch_brings_its_line_to_its_level(void **state)
{
    (void)state;
    const uint64_t from_l1 = load_cycles_after("", "prefetch.global.L1 [%rd0+%d]");
    assert_int_equal(load_cycles_after("", "prefetchu.L1 [%rd0+%d]"), from_l1);
    const uint64_t from_l2 = load_cycles_after("", "prefetch.L2 [%rd0+%d]");
    assert_int_equal(from_l2 - from_l1, 40 + 20 + 40);
    assert_int_equal(load_cycles_after("l1.bypass=global", "prefetch.L1 [%rd0+%d]"), from_l2);
    // The link both ways, rcd, cl and a burst; and a prefetch of no memory is no fault.
    assert_int_equal(load_cycles_after("", "prefetch.L2 [%rd0+-4096+%d]") - from_l2,
                     50 + 12 + 12 + 1 + 50);
}

static void a_prefetch_size_widens_a_miss(void **state)
{
    (void)state;
    const char *const loads[] = {LOAD(""), LOAD(".L2::64B"), LOAD(".L2::128B"), LOAD(".L2::256B")};
    for (unsigned size = 0; size < 4; size++) {
        start("", "add.u64 %rd0, %rd0, 32;");
        each(loads[size], 1, 1);
        const cw_counters counters = run();
        assert_int_equal(counters.dram_reads, 1U << size);
        assert_int_equal(counters.l2_prefetched, (1U << size) - 1);
        each(LOAD(""), 0, 2);
        assert_int_equal(finish().dram_reads, size == 0 ? 2 : size < 3);
    }
}

// L1's misses over: line 0 by `first`, lines 1 to `others`, and line 0 again.
static uint64_t l1_misses(const char *settings, const char *first, int others)
{
    start(settings, "");
    each(first, 0, 1);
    each(LOAD(""), 1, others);
    each(LOAD(""), 0, 1);
    return finish().l1_misses;
}

static void l1_priorities_choose_the_victim(void **state)
{
    (void)state;
    for (int late = 0; late < 2; late++) {
        const char *settings = late ? "l1.allocation=on_fill" : "";
        assert_int_equal(l1_misses(settings, LOAD(""), 8), 10);
        assert_int_equal(l1_misses(settings, LOAD(".L1::evict_last"), 8), 9);
        assert_int_equal(l1_misses(settings, LOAD(""), 0), 1);
        assert_int_equal(l1_misses(settings, LOAD(".L1::no_allocate"), 0), 2);
    }
    // Lines 0 to 3 fill L1. After one of these, line 4 comes in, and then 0 is wanted.
    static const struct {
        const char *load;
        int line;
        bool keeps;
    } cases[] = {{LOAD(".L1::evict_normal"), 0, true},
                 {LOAD(".L1::evict_unchanged"), 0, false},
                 {LOAD(".L1::evict_first"), 3, true},
                 {LOAD(""), 3, false}};
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        start("", "");
        each(LOAD(""), 0, 4);
        each(cases[i].load, cases[i].line, 1);
        each(LOAD(""), 4, 1);
        each(LOAD(""), 0, 1);
        assert_int_equal(finish().l1_misses, 6 - cases[i].keeps);
    }
}

#define POLICY(priority) "createpolicy.fractional.L2::evict_" priority ".b64 %rd9;"
#define HINTED_LOAD LOAD(".cg.L2::cache_hint") ", %rd9"

static void lines_that_last_outlive_a_sweep(void **state)
{
    (void)state;
    const char *const accesses[] = {
        HINTED_LOAD, "prefetch.global.L2::evict_last [%rd0+%d]",
        "st.global.L2::cache_hint.v4.u32 [%rd0+%d], {1, 2, 3, 4}, %rd9; ld.u32 %r1, [%rd0]",
        "atom.global.add.L2::cache_hint.u32 %r1, [%rd0+%d], 1, %rd9"};
    const char *const settings[] = {"", "l2.replacement=fifo",
                                    "l2.allocation=on_fill l2.write_policy=through"};
    for (size_t i = 0; i < CW_COUNT_OF(accesses) + 2; i++) {
        start(settings[i < 3 ? i : 0], POLICY("last"));
        each(accesses[i < 3 ? 0 : i - 2], 0, 1);
        assert_int_equal(lost_after_a_sweep(0, 1), 0);
        rig_close(&gpu);
    }
    start("", POLICY("last"));
    each(HINTED_LOAD, 0, 15); // twelve of the sixteen ways may last
    each(LOAD(".cg"), 3, 1);  // and an ordinary access leaves that as it is
    each("applypriority.global.L2::evict_normal [%rd0+%d], 128", 14, 1);
    assert_int_equal(lost_after_a_sweep(3, 11), 0);
    each(LOAD(".cg"), 0, 3);
    each(LOAD(".cg"), 14, 1);
    assert_int_equal(finish().dram_reads, 4);
}

static void a_sweep_that_is_evicted_first_displaces_nothing(void **state)
{
    (void)state;
    // The second is how programs that make their policy on the host write it.
    const char *const policies[] = {POLICY("first"), "mov.b64 %rd9, 0x12F0000000000000;",
                                    POLICY("unchanged")};
    for (size_t i = 0; i < CW_COUNT_OF(policies); i++) {
        start("", policies[i]);
        each(LOAD(".cg"), 0, 15);
        each(HINTED_LOAD, 100, 32);
        each(LOAD(".cg"), 0, 15);
        assert_int_equal(finish().dram_reads, 15 + 32 + (i < 2 ? 0 : 15));
    }
}

static void a_policy_has_the_bits_that_libcu_gives_it(void **state)
{
    (void)state;
    start("", "createpolicy.fractional.L2::evict_last.L2::evict_first.b64 %rd9, 0.25;"
              "createpolicy.range.global.L2::evict_normal.b64 %rd8, [%rd0+0x10000], 20000, 1048576;"
              "createpolicy.cvt.L2.b64 %rd8, %rd8; st.global.v2.u64 [%rd0], {%rd9, %rd8};");
    run();
    uint64_t made[2];
    rig_download(&gpu, made, array, sizeof made);
    assert_int_equal(made[0], 0x1530000000000000);
    // Blocks of 8 KiB, and three of them from number 8.
    assert_int_equal(made[1], 0x1e10000000000000 | 8ULL << 44 | 3ULL << 37);
    rig_close(&gpu);
}

static void a_policy_covers_its_range_or_its_fraction(void **state)
{
    (void)state;
    start("", "createpolicy.range.L2::evict_last.b64 %rd9, [%rd0+4096], 4096, 8192;");
    each(HINTED_LOAD, 30, 4);
    each(HINTED_LOAD, 62, 4);
    assert_int_equal(lost_after_a_sweep(32, 2) + lost_after_a_sweep(62, 2), 0);
    assert_int_equal(lost_after_a_sweep(30, 2) + lost_after_a_sweep(64, 2), 4);
    rig_close(&gpu);

    start("l2.size=32KiB l2.ways=256", "createpolicy.fractional.L2::evict_last.b64 %rd9, 0.25;");
    each(HINTED_LOAD, 0, 128);
    run();
    for (int part = 0; part < 2; part++) {
        each(LOAD(".cg"), 2000 + 128 * part, 128);
        run();
    }
    assert_in_range(lost_after_a_sweep(0, 128), 96 - 10, 96 + 10);
    rig_close(&gpu);
}

static void a_discarded_line_is_not_written_back(void **state)
{
    (void)state;
    start("", "");
    each("st.global.u32 [%rd0+%d], 1", 0, 3);
    each("discard.global.L2 [%rd0+%d], 128", 1, 2);
    each(LOAD(".cg"), 100, 16);
    assert_int_equal(finish().dram_writes, 1);
}

static void set_aside(uint64_t bytes)
{
    const cw_host_command limit = {
        .kind = CW_COMMAND_SET_LIMIT, .handle = CW_GPU_LIMIT_PERSISTING, .bytes = bytes};
    assert_int_equal(rig_command(&gpu, limit), CW_OK);
}

static void a_window_persists_in_what_is_set_aside(void **state)
{
    (void)state;
    start("", "");
    const cw_host_command window = {.address = array + 128,
                                    .bytes = 6 * 128ULL,
                                    .value = CW_WINDOW_WHOLE | (uint64_t)CW_ACCESS_PERSISTING
                                                                   << CW_WINDOW_HIT};
    const uint64_t ways[] = {0, 4, 8}, lost[] = {8, 4, 2};
    for (size_t i = 0; i < CW_COUNT_OF(ways); i++) {
        set_aside(ways[i] * 128);
        each(LOAD(".cg"), 0, 8);
        run_with(window);
        assert_int_equal(lost_after_a_sweep(0, 8), lost[i]);
    }
    each(LOAD(".cg"), 0, 8);
    run_with(window);
    set_aside(8 * 128ULL);
    assert_int_equal(lost_after_a_sweep(0, 8), 8);
    rig_close(&gpu);
}

static void hints_do_not_move_host_memory(void **state)
{
    (void)state;
    static _Alignas(4096) uint32_t memory[1024];
    start("", "");
    array = rig_map(&gpu, memory, sizeof memory, CW_MAP_MANAGED);
    each("prefetch.global.L2 [%rd0+%d]", 0, 1);
    const cw_counters counters = run();
    assert_int_equal(counters.managed_faults + counters.dram_reads, 0);
    each(LOAD(""), 1, 1);
    assert_int_equal(run().managed_faults, 1);
    each("prefetch.global.L2 [%rd0+%d]", 0, 1);
    assert_int_equal(finish().l2_prefetched, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefetch_brings_its_line_to_its_level),
        cmocka_unit_test(a_prefetch_size_widens_a_miss),
        cmocka_unit_test(l1_priorities_choose_the_victim),
        cmocka_unit_test(lines_that_last_outlive_a_sweep),
        cmocka_unit_test(a_sweep_that_is_evicted_first_displaces_nothing),
        cmocka_unit_test(a_policy_has_the_bits_that_libcu_gives_it),
        cmocka_unit_test(a_policy_covers_its_range_or_its_fraction),
        cmocka_unit_test(a_discarded_line_is_not_written_back),
        cmocka_unit_test(a_window_persists_in_what_is_set_aside),
        cmocka_unit_test(hints_do_not_move_host_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
