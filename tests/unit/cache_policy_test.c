// Cache operators, and what keeps an L1 that is not coherent from giving wrong values.
#include "tests/support/measure.h"

// Each access waits for the one before it, by adding the zero that it read to its address.
#define LOAD(modifiers, at) \
    "ld" modifiers ".u32 %r1, [%rd0+" #at "]; mad.wide.u32 %rd0, %r1, 1, %rd0;"
#define STORE(modifiers, at) "st" modifiers ".u32 [%rd0+" #at "], 0;"

static cw_counters run(const char *settings, const char *body)
{
    return run_experiment((experiment){.gpu.settings = settings,
                                       .before = body,
                                       .after = "setp.eq.u64 %p1, %rd0, 0; @%p1 trap;"},
                          0);
}

static void loads_that_cache_in_l1_hit_the_second_time(void **state)
{
    (void)state;
    const char *const bodies[] = {
        LOAD(".global", 0) LOAD(".global", 4),       LOAD(".global.ca", 0) LOAD(".global.ca", 4),
        LOAD(".global.nc", 0) LOAD(".global.nc", 4), LOAD(".global.cs", 0) LOAD(".global.cs", 4),
        LOAD(".global.lu", 0) LOAD(".global.lu", 4), LOAD("", 0) LOAD("", 4)};
    for (size_t i = 0; i < CW_COUNT_OF(bodies); i++) {
        assert_int_equal(run(NULL, bodies[i]).l1_misses, 1);
        assert_int_equal(run(NULL, bodies[i]).l2_accesses, 1);
    }
}

static void cg_cv_and_volatile_loads_go_to_l2_every_time(void **state)
{
    (void)state;
    const char *const bodies[] = {
        LOAD(".global", 0) LOAD(".global.cg", 4), LOAD(".global.cg", 0) LOAD(".global", 4),
        LOAD(".global", 0) LOAD(".global.cv", 4), LOAD(".global", 0) LOAD(".volatile.global", 4),
        LOAD(".global", 0) LOAD(".relaxed.gpu.global", 4)};
    for (size_t i = 0; i < CW_COUNT_OF(bodies); i++) {
        cw_counters counters = run(NULL, bodies[i]);
        assert_int_equal(counters.l2_accesses, 2);
        assert_int_equal(counters.dram_reads, 1);
    }
}

static void cv_drops_the_copy_in_l1_and_cg_leaves_it(void **state)
{
    (void)state;
    assert_int_equal(
        run(NULL, LOAD(".global", 0) LOAD(".global.cg", 4) LOAD(".global", 8)).l1_misses, 2);
    assert_int_equal(
        run(NULL, LOAD(".global", 0) LOAD(".global.cv", 4) LOAD(".global", 8)).l1_misses, 3);
}

// In a cache of two lines, the third line evicts the first unless the second asked to go first.
#define THREE_LINES(second) LOAD(".global", 0) second LOAD(".global", 256) LOAD(".global", 4)

static void streaming_lines_are_evicted_first(void **state)
{
    (void)state;
    const char *tiny_l1 = "shared.size=768 shared.carveouts=768 l1.size=1KiB l1.sets=1";
    assert_int_equal(run(tiny_l1, THREE_LINES(LOAD(".global", 128))).l1_misses, 4);
    assert_int_equal(run(tiny_l1, THREE_LINES(LOAD(".global.cs", 128))).l1_misses, 3);
    assert_int_equal(run(tiny_l1, THREE_LINES(LOAD(".global.lu", 128))).l1_misses, 3);
}

#define SEVEN_LINES         \
    LOAD(".global.cg", 0)   \
    LOAD(".global.cg", 128) \
    LOAD(".global.cg", 256) \
    LOAD(".global.cg", 384) LOAD(".global.cg", 512) LOAD(".global.cg", 640) LOAD(".global.cg", 768)
#define NINE_LINES(eighth) SEVEN_LINES eighth LOAD(".global.cg", 1024) LOAD(".global.cg", 4)

static void streaming_lines_leave_l2_first_too(void **state)
{
    (void)state;
    const char *one_set = "dram.channels=1 l2.slices_per_channel=1 l2.ways=8 l2.size=1KiB";
    assert_int_equal(run(one_set, NINE_LINES(LOAD(".global", 896))).dram_reads, 10);
    assert_int_equal(run(one_set, NINE_LINES(LOAD(".global.cs", 896))).dram_reads, 9);
    assert_int_equal(run(one_set, NINE_LINES(STORE(".global", 896))).dram_writes, 0);
    assert_int_equal(run(one_set, NINE_LINES(STORE(".global.cs", 896))).dram_writes, 1);
}

static void stores_stay_in_l2_unless_written_through(void **state)
{
    (void)state;
    assert_int_equal(run(NULL, STORE(".global", 0)).dram_writes, 0);
    assert_int_equal(run(NULL, STORE(".global.wb", 0)).dram_writes, 0);
    assert_int_equal(run(NULL, STORE(".global.wt", 0)).dram_writes, 1);
}

static void a_store_updates_l1_unless_it_is_cg_or_volatile(void **state)
{
    (void)state;
#define AROUND(store) LOAD(".global", 0) store LOAD(".global", 8)
    assert_int_equal(run(NULL, AROUND(STORE(".global.wb", 4))).l2_accesses, 2);
    assert_int_equal(run(NULL, AROUND(STORE(".global.cg", 4))).l2_accesses, 3);
    assert_int_equal(run(NULL, AROUND(STORE(".volatile.global", 4))).l2_accesses, 3);
}

static void only_a_partly_written_sector_is_fetched_when_it_is_read(void **state)
{
    (void)state;
    assert_int_equal(run(NULL, STORE(".global", 0) LOAD(".global", 4)).dram_reads, 1);
    const char *whole = "st.global.v2.u64 [%rd0], {%rd1, %rd1};"
                        "st.global.v2.u64 [%rd0+16], {%rd1, %rd1};" LOAD(".global", 4);
    assert_int_equal(run(NULL, whole).dram_reads, 0);
}

// Runs a body on `blocks` SMs, with p0 pointing to zeros, and returns the word at p0 + 512.
static uint32_t result_of(const char *body, uint32_t blocks)
{
    rig gpu;
    rig_open(&gpu, (rig_options){0});
    rig_kernel kernel = rig_load_body(&gpu, "%s", body);
    uint64_t memory = rig_allocate(&gpu, 1024);
    assert_int_equal(rig_run(&gpu, &kernel, (rig_launch){.grid = {blocks}, .arguments = {memory}}),
                     CW_OK);
    uint32_t result;
    rig_download(&gpu, &result, memory + 512, sizeof result);
    rig_close(&gpu);
    return result;
}

static void a_load_after_a_store_does_not_join_a_read_from_before_it(void **state)
{
    (void)state;
    // %rd1 is zero, which the compiler cannot know.
    assert_int_equal(result_of("add.s64 %rd4, %rd0, %rd1; ld.global.u32 %r1, [%rd0+4];"
                               "st.global.u32 [%rd4], 7; ld.global.u32 %r2, [%rd0];"
                               "add.s32 %r1, %r1, %r2; mad.wide.u32 %rd4, %r1, 0, %rd4;"
                               "ld.global.u32 %r2, [%rd4]; mad.lo.s32 %r1, %r1, 10, %r2;"
                               "st.global.u32 [%rd0+512], %r1;",
                               1),
                     77);
}

// Block 1 caches the data, tells block 0, and reads it again once block 0 says it has changed it.
#define MESSAGE_PASSING(read_flag, then)                                                           \
    "mov.u32 %r1, %ctaid.x; setp.eq.u32 %p1, %r1, 1; @%p1 bra reader;"                             \
    "await: ld.volatile.global.u32 %r2, [%rd0+256]; setp.eq.u32 %p2, %r2, 0; @%p2 bra await;"      \
    "st.global.u32 [%rd0], 42; membar.gl; st.volatile.global.u32 [%rd0+128], 1; ret;"              \
    "reader: ld.global.u32 %r3, [%rd0]; add.s32 %r3, %r3, 1;"                                      \
    "st.volatile.global.u32 [%rd0+256], %r3;"                                                      \
    "poll: " read_flag ".global.u32 %r2, [%rd0+128]; setp.eq.u32 %p2, %r2, 0; @%p2 bra poll;" then \
    "ld.global.u32 %r4, [%rd0]; st.global.u32 [%rd0+512], %r4;"

static void another_sm_s_write_is_seen_only_after_a_fence_or_an_acquire(void **state)
{
    (void)state;
    assert_int_equal(result_of(MESSAGE_PASSING("ld.volatile", ""), 2), 0);
    assert_int_equal(result_of(MESSAGE_PASSING("ld.volatile", "membar.cta;"), 2), 0);
    assert_int_equal(result_of(MESSAGE_PASSING("ld.volatile", "membar.gl;"), 2), 42);
    assert_int_equal(result_of(MESSAGE_PASSING("ld.acquire.gpu", ""), 2), 42);
}

static void a_fence_waits_for_the_warp_s_stores(void **state)
{
    (void)state;
    // The store's round trip, and then the fence's own latency.
    experiment plan = {.step = "st.global.u32 [%rd0], %r0; membar.gl;"};
    assert_int_equal(cost_of_a_step(plan).cycles, 40 + 20 + 40 + 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_that_cache_in_l1_hit_the_second_time),
        cmocka_unit_test(cg_cv_and_volatile_loads_go_to_l2_every_time),
        cmocka_unit_test(cv_drops_the_copy_in_l1_and_cg_leaves_it),
        cmocka_unit_test(streaming_lines_are_evicted_first),
        cmocka_unit_test(streaming_lines_leave_l2_first_too),
        cmocka_unit_test(stores_stay_in_l2_unless_written_through),
        cmocka_unit_test(a_store_updates_l1_unless_it_is_cg_or_volatile),
        cmocka_unit_test(only_a_partly_written_sector_is_fetched_when_it_is_read),
        cmocka_unit_test(a_load_after_a_store_does_not_join_a_read_from_before_it),
        cmocka_unit_test(another_sm_s_write_is_seen_only_after_a_fence_or_an_acquire),
        cmocka_unit_test(a_fence_waits_for_the_warp_s_stores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
