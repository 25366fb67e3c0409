// Where instructions were written, their floating-point work, and the buckets of latencies.
#include "tests/support/ptx_rig.h"

#include <string.h>

// Of the first instruction whose line holds `word`.
static cw_origin origin_with(const cw_kernel *kernel, const char *word)
{
    for (uint32_t i = 0; i < kernel->inst_count; i++) {
        const cw_origin origin = kernel->origin_of(kernel, i);
        if (memmem(origin.text, origin.text_bytes, word, strlen(word)))
            return origin;
    }
    fail_msg("no line has %s", word);
    return (cw_origin){0};
}

static void an_instruction_has_its_line_and_the_latest_loc(void **state)
{
    (void)state;
    cw_module *module = ptx_load(PTX_KERNEL(
        "ld.param.u64 %rd1, [p]; ld.global.u32 %r1, [%rd1];\r\n"
        ".loc 1 7 3\r\n setp.eq.u32 %p1, %r1, 0;\r\n"
        ".loc 2 40 1, function_name $L, inlined_at 1 8 5\r\n"
        "\t@%p1 st.global.u32 [%rd1], %r1; // kept\r\n"
        ".loc 1 0 1\n st.global.u32 [%rd1+4], %r1;\n"
        ".loc 3 9 1\n st.global.u32 [%rd1+8], %r1;") ".file 1 \"a \\\"b\\\"\\303\\251.cu\"\n"
                                                     ".file 2 \"c.h\", 12, 34\n");
    const cw_kernel *kernel = ptx_lower(module);
    assert_null(origin_with(kernel, "ld.global").source.file);
    const cw_origin compare = origin_with(kernel, "setp"), store = origin_with(kernel, "@%p1");
    assert_int_equal(compare.place.line, 7);
    assert_string_equal(compare.source.file, "a \"b\"\303\251.cu");
    assert_int_equal(compare.source.line, 7);
    assert_null(compare.caller.file);
    const char *text = "@%p1 st.global.u32 [%rd1], %r1; // kept";
    assert_int_equal(store.text_bytes, strlen(text));
    assert_memory_equal(store.text, text, strlen(text));
    assert_string_equal(store.source.file, "c.h");
    assert_int_equal(store.source.line, 40);
    assert_int_equal(store.caller.line, 8);
    assert_null(origin_with(kernel, "+4]").source.file);
    assert_null(origin_with(kernel, "+8]").source.file); // no .file names it
    cw_ptx_compiler.unload(module);
}

static void only_lanes_that_take_part_do_floating_point_work(void **state)
{
    (void)state;
    uint32_t words[4] = {0};
    const cw_counters done = ptx_run(
        PTX_KERNEL("ld.param.u64 %rd1, [p]; ld.global.f32 %f1, [%rd1]; ld.global.f64 %fd1, [%rd1];"
                   "mov.u32 %r1, %tid.x; setp.lt.u32 %p1, %r1, 5; mov.b32 %r2, %f1;"
                   "fma.rn.f32 %f1, %f1, %f1, %f1; @%p1 add.rn.f32 %f1, %f1, %f1;"
                   "max.f32 %f1, %f1, 0f3f800000; @!%p1 mul.rn.f64 %fd1, %fd1, %fd1;"
                   "fma.rn.f16x2 %r2, %r2, %r2, %r2; add.u32 %r2, %r2, %r1;"
                   "st.global.f32 [%rd1+8], %f1; st.global.f64 [%rd1], %fd1;"
                   "st.global.u32 [%rd1+12], %r2;"),
        20, words, CW_COUNT_OF(words));
    assert_int_equal(done.flops_fp32, 2 * 20 + 5);
    assert_int_equal(done.flops_fp64, 15);
    assert_int_equal(done.flops_fp16, 4 * 20);
    assert_int_equal(done.flops_tensor, 0);
}

static void a_matrix_product_is_twice_its_shape(void **state)
{
    (void)state;
    static const struct {
        const char *opcode;
        int flops;
    } examples[] = {
        {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", 2 * 16 * 8 * 16},
        {"mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32", 2 * 16 * 8 * 8},
        {"mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32", 2 * 16 * 8 * 32},
        {"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64", 2 * 8 * 8 * 4},
        {"mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32", 4 * 2 * 8 * 8 * 4}, // four at once
        {"mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", 16 * 8 * 32},
        {"mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32", 0},
    };
    for (size_t i = 0; i < CW_COUNT_OF(examples); i++) {
        cw_form form;
        assert_true(cw_form_parse(examples[i].opcode, &form, &(cw_error){0}));
        assert_int_equal(cw_form_flops(&form).a_lane * CW_LANES, examples[i].flops);
    }
}

static void each_latency_falls_between_the_bounds_of_its_bucket(void **state)
{
    (void)state;
    for (uint64_t cycles = 0; cycles < 40000; cycles++) {
        const unsigned bucket = cw_latency_bucket(cycles);
        assert_true(cw_latency_bound(bucket) <= cycles);
        assert_true(bucket == CW_LATENCY_BUCKETS - 1 || cycles < cw_latency_bound(bucket + 1));
    }
    assert_int_equal(cw_latency_bucket(UINT64_MAX), CW_LATENCY_BUCKETS - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instruction_has_its_line_and_the_latest_loc),
        cmocka_unit_test(only_lanes_that_take_part_do_floating_point_work),
        cmocka_unit_test(a_matrix_product_is_twice_its_shape),
        cmocka_unit_test(each_latency_falls_between_the_bounds_of_its_bucket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
