// The texture unit, against derived figures. On the small GPU it takes 4 lanes a cycle
// and adds 60 cycles, and L1 takes 28.
#include "tests/support/texture_rig.h"

#include <stdlib.h>

enum { STEPS = 64 };

typedef struct trial {
    const char *settings;
    rig_texture texture;
    uint32_t threads;
    const char *step; // %f1 is 0 and %f2 the thread's number
} trial;

static cw_counters run(trial plan, unsigned steps)
{
    rig gpu;
    rig_open(&gpu, (rig_options){.settings = plan.settings});
    uint64_t handle = rig_texture_create(&gpu, &plan.texture), out = rig_allocate(&gpu, 4);
    rig_kernel kernel =
        rig_load_body(&gpu,
                      "mov.f32 %%f1, 0.0; cvt.rn.f32.u32 %%f2, %%r0; mov.b32 %%r1, %u;"
                      "again: %s; sub.s32 %%r1, %%r1, 1; setp.ne.s32 %%p1, %%r1, 0;"
                      "@%%p1 bra again; st.global.f32 [%%rd0], %%f1;",
                      steps, plan.step);
    rig_launch launch = {.block = {plan.threads}, .arguments = {out, handle}};
    assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
    cw_counters counters = rig_report(&gpu).counters;
    rig_close(&gpu);
    return counters;
}

static uint64_t step_cycles(trial plan)
{
    return (run(plan, 2 * STEPS).cycles - run(plan, STEPS).cycles + STEPS / 2) / STEPS;
}

#define FLAT "tex.2d.v4.f32.f32 {%f1, %f7, %f8, %f9}, [%rd1, {%f2, %f1}]"
#define DEEP "tex.3d.v4.f32.f32 {%f1, %f7, %f8, %f9}, [%rd1, {%f2, %f1, %f1, %f1}]"

static void a_fetch_takes_its_passes_and_then_both_latencies(void **state)
{
    (void)state;
    trial chase = {NULL, {.is.size = {32, 2, 2}}, 32, FLAT};
    assert_int_equal(step_cycles(chase), 7 + 28 + 60);
    chase.settings = "texture.lanes=32 texture.latency=11";
    assert_int_equal(step_cycles(chase), 28 + 11);
    chase = (trial){NULL, {.is = {.size = {32, 2, 2}, .flags = CW_SAMPLE_LINEAR}}, 32, DEEP};
    assert_int_equal(step_cycles(chase), 15 + 28 + 60);
}

static void many_warps_share_one_unit(void **state)
{
    (void)state;
    trial crowd = {NULL, {.is.size = {32, 2}}, 1024, FLAT};
    assert_int_equal(step_cycles(crowd), 32 * 8);
    crowd.texture.is.flags = CW_SAMPLE_LINEAR;
    assert_int_equal(step_cycles(crowd), 32 * 8);
    crowd.texture.is.format = (cw_texel_format){CW_TEXEL_FLOAT, 4, 4};
    assert_int_equal(step_cycles(crowd), 32 * 16);
}

// Each lane blends 2 by 2 texels, and together they cover two rows of 128 bytes.
static void a_fetch_reads_each_sector_once(void **state)
{
    (void)state;
    trial plan = {NULL, {.is = {.size = {32, 2}, .flags = CW_SAMPLE_LINEAR}}, 32, FLAT};
    cw_counters counters = run(plan, 3);
    assert_int_equal(counters.texture_instructions, 3);
    assert_int_equal(counters.texture_texels, 3 * 32 * 4);
    assert_int_equal(counters.l1_accesses, 3 * 8 + 1); // and the store
    assert_int_equal(counters.l2_accesses, 8 + 1);
}

// Scattered reads of a volume, with queues so short that the unit keeps stopping.
static void stalls_and_threads_change_no_value(void **state)
{
    (void)state;
    enum { SIDE = 32, THREADS = 512, TEXELS = SIDE * SIDE * SIDE };
    const rig_options options[] = {
        {.functional = true},
        {.settings = "texture.in_flight=1"},
        {.settings = "l1.miss_registers=2 xbar.credits=1 texture.in_flight=3", .threads = 2}};
    float *texels = malloc(TEXELS * sizeof *texels), got[THREADS];
    for (unsigned i = 0; i < TEXELS; i++)
        texels[i] = (float)i;
    for (size_t i = 0; i < CW_COUNT_OF(options); i++) {
        rig gpu;
        rig_open(&gpu, options[i]);
        rig_texture volume = {{.size = {SIDE, SIDE, SIDE}, .flags = CW_SAMPLE_LINEAR}, texels};
        uint64_t handle = rig_texture_create(&gpu, &volume), out = rig_allocate(&gpu, sizeof got);
        rig_kernel kernel = rig_load_body(
            &gpu, "rem.u32 %%r1, %%r0, 31; rem.u32 %%r2, %%r0, 29; rem.u32 %%r3, %%r0, 23;"
                  "cvt.rn.f32.u32 %%f1, %%r1; cvt.rn.f32.u32 %%f2, %%r2; cvt.rn.f32.u32 %%f3, %%r3;"
                  "tex.3d.v4.f32.f32 {%%f4, %%f7, %%f8, %%f9}, [%%rd1, {%%f1, %%f2, %%f3, %%f3}],"
                  "{1, 1, 1, 0}; mad.wide.u32 %%rd4, %%r0, 4, %%rd0; st.global.f32 [%%rd4], %%f4;");
        rig_launch launch = {.grid = {3}, .block = {THREADS}, .arguments = {out, handle}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        rig_download(&gpu, got, out, sizeof got);
        for (unsigned t = 0; t < THREADS; t++) // half a texel on, along each axis
            assert_true(got[t] == t % 31 + 0.5 + SIDE * (t % 29 + 0.5 + SIDE * (t % 23 + 0.5)));
        rig_close(&gpu);
    }
    free(texels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fetch_takes_its_passes_and_then_both_latencies),
        cmocka_unit_test(many_warps_share_one_unit),
        cmocka_unit_test(a_fetch_reads_each_sector_once),
        cmocka_unit_test(stalls_and_threads_change_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
