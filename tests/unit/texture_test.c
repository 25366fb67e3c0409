// What texture and surface instructions compute. Expected values are derived from the
// CUDA programming guide's formulas.
#include "tests/support/ptx_rig.h"
#include "tests/support/texture_rig.h"

#define FLOATS(...) ((const float[4]){__VA_ARGS__})
#define WORDS(...) ((const int64_t[4]){__VA_ARGS__})
#define ALL "{%r1, %r2, %r3, %r4}"
// Four fetches, of which the first channels are kept.
#define ONE(op, n, rest) op " {%r" #n ", %r7, %r8, %r9}, [%rd1, " rest
#define FOUR(op, a, b, c, d) ONE(op, 1, a) ";" ONE(op, 2, b) ";" ONE(op, 3, c) ";" ONE(op, 4, d)
#define LINE(a, b, c, d) FOUR("tex.1d.v4.f32.f32", #a "]", #b "]", #c "]", #d "]")

enum { NORMALISED = CW_SAMPLE_NORMALISED, LINEAR = CW_SAMPLE_LINEAR };
enum { CLAMP = CW_ADDRESS_CLAMP, BORDER = CW_ADDRESS_BORDER };

static const float tens[] = {10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120};

static rig_texture line(uint8_t mode, uint32_t flags)
{
    return (rig_texture){{.size = {4}, .address_modes = {mode}, .flags = flags}, tens};
}

static rig_texture box(uint32_t x, uint32_t y, uint32_t z, uint32_t flags)
{
    return (rig_texture){
        {.size = {x, y, z}, .address_modes = {CLAMP, CLAMP, CLAMP}, .flags = flags}, tens};
}

static void expect_words(rig_texture texture, const char *body, const int64_t *words)
{
    const uint32_t narrow[] = {words[0], words[1], words[2], words[3]};
    rig_texture_expect(texture, body, narrow);
}

static void address_modes_clamp_wrap_mirror_or_give_the_border(void **state)
{
    (void)state;
    rig_texture_expect(line(CLAMP, 0), LINE(-3.0, 0.99, 1.0, 1e30), FLOATS(10, 10, 20, 40));
    rig_texture_expect(line(CLAMP, 0), LINE(0f7fc00000, 0fff800000, 0f7f800000, 3.9),
                       FLOATS(10, 10, 40, 40));
    rig_texture_expect(line(CW_ADDRESS_WRAP, NORMALISED), LINE(-0.1, 0.25, 1.0, 7.6),
                       FLOATS(40, 20, 10, 30));
    rig_texture_expect(line(CW_ADDRESS_MIRROR, NORMALISED), LINE(-0.3, 1.1, 1.9, 2.3),
                       FLOATS(20, 40, 10, 20));
    rig_texture bordered = line(BORDER, LINEAR);
    bordered.is.border[0] = 0x40000000; // 2
    rig_texture_expect(bordered, LINE(-1.0, 0.0, 4.25, 2.5), FLOATS(2, 6, 11.5F, 30));
    rig_texture_expect(line(CLAMP, 0), FOUR("tex.1d.v4.f32.s32", "-1]", "0]", "3]", "4]"),
                       FLOATS(0, 10, 40, 0));
}

static void linear_weights_have_eight_fractional_bits(void **state)
{
    (void)state;
    // 0.1 is 25.6 256ths, and 0.001 is 0.256 of them.
    rig_texture_expect(line(CLAMP, LINEAR), LINE(1.0, 0.6, 0.501, 0.0),
                       FLOATS(15, 10 + 10 * 26 / 256.0F, 10, 10));
    rig_texture_expect(line(CW_ADDRESS_WRAP, NORMALISED | LINEAR), LINE(0.0, 1.0, 0.0625, 0.5),
                       FLOATS(25, 25, 17.5F, 25));
    rig_texture_expect(box(2, 2, 0, LINEAR),
                       FOUR("tex.2d.v4.f32.f32", "{1.0, 1.0}]", "{0.75, 1.25}]", "{9.0, 1.0}]",
                            "{0.5, 0.5}], {1, 1}"),
                       FLOATS(25, 27.5F, 30, 40));
    rig_texture_expect(box(2, 2, 2, LINEAR),
                       FOUR("tex.3d.v4.f32.f32", "{1.0, 1.0, 1.0, 0.0}]", "{0.5, 0.5, 0.75, 0.0}]",
                            "{1.5, 0.5, 1.5, 0.0}]", "{1.5, 1.5, 1.5, 0.0}], {0, -1, -1, 0}"),
                       FLOATS(45, 20, 60, 20));
}

static void formats_are_extended_or_normalised(void **state)
{
    (void)state;
    const uint8_t bytes[] = {0x80, 0xff, 0x7f, 0x00};
    const char *fetch = "tex.1d.v4.u32.s32 " ALL ", [%rd1, {0}]";
    rig_texture texel = {{.format = {CW_TEXEL_SIGNED, 4, 1}}, bytes};
    expect_words(texel, fetch, WORDS(-128, -1, 127, 0));
    texel.is.format = (cw_texel_format){CW_TEXEL_UNSIGNED, 2, 2};
    expect_words(texel, fetch, WORDS(0xff80, 0x7f, 0, 1));
    texel.is.format = (cw_texel_format){CW_TEXEL_SNORM, 4, 1};
    rig_texture_expect(texel, fetch, FLOATS(-1, -1 / 127.0F, 1, 0));
    texel.is.format.kind = CW_TEXEL_UNORM;
    rig_texture_expect(texel, fetch, FLOATS(128 / 255.0F, 1, 127 / 255.0F, 0));
    texel.texels = (const uint8_t[]){128, 255, 10, 128};
    texel.is.flags = CW_SAMPLE_SRGB; // in 10,000ths
    expect_words(texel,
                 "tex.1d.v4.f32.s32 {%f1, %f2, %f3, %f4}, [%rd1, {0}];"
                 "mul.f32 %f1, %f1, 1e4; cvt.rni.s32.f32 %r1, %f1;"
                 "mul.f32 %f2, %f2, 1e4; cvt.rni.s32.f32 %r2, %f2;"
                 "mul.f32 %f3, %f3, 1e4; cvt.rni.s32.f32 %r3, %f3;"
                 "mul.f32 %f4, %f4, 1e4; cvt.rni.s32.f32 %r4, %f4",
                 WORDS(2159, 10000, 30, 5020));
    texel = (rig_texture){{.format = {CW_TEXEL_FLOAT, 2, 2}}, (const uint16_t[]){0x3e00, 0xc000}};
    rig_texture_expect(texel, fetch, FLOATS(1.5F, -2, 0, 1));
    expect_words(texel,
                 "tex.1d.v2.f16x2.s32 {%r1, %r2}|%p1, [%rd1, {0}]; selp.b32 %r3, 7, 0, %p1;"
                 "mov.b32 %r4, 5; @!%p1 tex.1d.v4.u32.s32 {%r4, %r7, %r8, %r9}, [%rd1, {0}]",
                 WORDS(0xc0003e00, 0x3c000000, 7, 5));
}

static void layers_are_clamped_and_never_blended(void **state)
{
    (void)state;
    rig_texture layered = box(2, 2, 0, LINEAR);
    layered.is.layers = 3;
    rig_texture_expect(layered,
                       FOUR("tex.a2d.v4.f32.f32", "{0, 1.0, 1.0, 0.0}]", "{1, 0.5, 1.5, 0.0}]",
                            "{2, 1.0, 0.5, 0.0}]", "{9, 1.5, 1.5, 0.0}]"),
                       FLOATS(25, 70, 95, 120));
}

static void a_direction_chooses_a_face_and_a_place_on_it(void **state)
{
    (void)state;
    float texels[2 * 24];
    for (unsigned i = 0; i < CW_COUNT_OF(texels); i++)
        texels[i] = (float)i;
    rig_texture cube = box(2, 2, 0, 0);
    cube.texels = texels;
    cube.is.layers = 12;
    rig_texture_expect(cube,
                       FOUR("tex.cube.v4.f32.f32", "{2.0, 1.0, -1.0, 0.0}]",
                            "{-2.0, -1.0, -1.0, 0.0}]", "{1.0, 2.0, -1.0, 0.0}]",
                            "{-1.0, -2.0, -1.0, 0.0}]"),
                       FLOATS(1, 4 + 2, 8 + 1, 12 + 2));
    const char *edges = FOUR("tex.acube.v4.f32.f32", "{0, 1.0, -1.0, 2.0}]", "{1, 1.0, 1.0, -2.0}]",
                             "{0, 1.0, 0.5, 1.0}]", "{7, 1.0, -1.0, 2.0}]");
    rig_texture_expect(cube, edges, FLOATS(16 + 3, 24 + 20, 16 + 1, 24 + 16 + 3));
    cube.is.flags = LINEAR | CW_SAMPLE_SEAMLESS; // the third lies between texels 17 and 0
    rig_texture_expect(cube, edges, FLOATS(19, 44, 8.5F, 43));
}

static void levels_are_chosen_blended_and_clamped(void **state)
{
    (void)state;
    rig_texture mipmap = line(CLAMP, NORMALISED); // 10 to 40; 50 and 60; 70
    mipmap.is.level_count = 3;
    mipmap.is.most_level = 9;
    const char *levels = FOUR("tex.level.1d.v4.f32.f32", "{0.6}], -1.0", "{0.6}], 0.25",
                              "{0.6}], 1.25", "{0.6}], 5.0");
    rig_texture_expect(mipmap, levels, FLOATS(30, 30, 60, 70));
    mipmap.is.flags |= CW_SAMPLE_LINEAR_LEVELS;
    rig_texture_expect(mipmap, levels, FLOATS(30, 37.5F, 62.5F, 70));
    rig_texture_expect(mipmap,
                       FOUR("tex.grad.1d.v4.f32.f32", "{0.6}], {0.0}, {0.0}",
                            "{0.6}], {0.5}, {0.1}", "{0.6}], {0.1}, {-1.0}",
                            "{0.6}], {0.25}, {0.25}"),
                       FLOATS(30, 60, 70, 30));
    mipmap.is.level_bias = 0.25F;
    mipmap.is.least_level = 0.25F;
    mipmap.is.most_level = 1;
    rig_texture_expect(mipmap, levels, FLOATS(37.5F, 45, 60, 60));
    expect_words(mipmap,
                 "txq.width.b32 %r1, [%rd1]; txq.level.width.b32 %r2, [%rd1], 1;"
                 "txq.num_mipmap_levels.b32 %r3, [%rd1]; txq.channel_data_type.b32 %r4, [%rd1]",
                 WORDS(4, 2, 3, 0x10de));
}

static void gathering_runs_counter_clockwise_from_the_lower_left(void **state)
{
    (void)state;
    rig_texture pairs = box(2, 2, 0, 0);
    pairs.is.format = (cw_texel_format){CW_TEXEL_FLOAT, 2, 4};
    rig_texture_expect(pairs, "tld4.g.2d.v4.f32.f32 " ALL ", [%rd1, {0.5, 1.0}]",
                       FLOATS(60, 80, 40, 20));
    rig_texture_expect(pairs, "tld4.r.2d.v4.f32.f32 " ALL ", [%rd1, {1.0, 1.0}], {1, 0}",
                       FLOATS(70, 70, 30, 30));
}

// Lanes 0 to 15 have a texture that clamps, and the rest one that wraps and blends. Lane n asks
// for the centre of column n % 8 - 2 of row n / 8 % 2.
static void each_lane_has_its_own_object_and_place(void **state)
{
    (void)state;
    const float expected[CW_LANES] = {10, 10, 10, 20, 30, 40, 40, 40, 50, 50, 50,
                                      60, 70, 80, 80, 80, 30, 40, 10, 20, 30, 40,
                                      10, 20, 70, 80, 50, 60, 70, 80, 50, 60};
    for (int functional = 0; functional < 2; functional++) {
        rig gpu;
        rig_open(&gpu, (rig_options){.functional = functional});
        rig_texture clamps = box(4, 2, 0, NORMALISED), wraps = box(4, 2, 0, NORMALISED | LINEAR);
        wraps.is.address_modes[0] = CW_ADDRESS_WRAP;
        const uint64_t one = rig_texture_create(&gpu, &clamps);
        const uint64_t other = rig_texture_create(&gpu, &wraps);
        const uint64_t out = rig_allocate(&gpu, sizeof expected);
        rig_kernel kernel = rig_load_body(
            &gpu,
            "setp.lt.u32 %%p1, %%r0, 16; selp.b64 %%rd4, %%rd1, %%rd2, %%p1;"
            "and.b32 %%r1, %%r0, 7; cvt.rn.f32.u32 %%f1, %%r1; fma.rn.f32 %%f1, %%f1, 0.25, -0.375;"
            "and.b32 %%r2, %%r0, 8; cvt.rn.f32.u32 %%f2, %%r2; fma.rn.f32 %%f2, %%f2, 0.0625, 0.25;"
            "tex.2d.v4.f32.f32 {%%f3, %%f7, %%f8, %%f9}, [%%rd4, {%%f1, %%f2}];"
            "mad.wide.u32 %%rd5, %%r0, 4, %%rd0; st.global.f32 [%%rd5], %%f3;");
        rig_launch launch = {.block = {CW_LANES}, .arguments = {out, one, other}};
        assert_int_equal(rig_run(&gpu, &kernel, launch), CW_OK);
        uint8_t got[sizeof expected];
        rig_download(&gpu, got, out, sizeof got);
        assert_memory_equal(got, expected, sizeof got);
        rig_close(&gpu);
    }
}

static rig_texture surface(cw_texel_format format)
{
    static const int32_t words[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
    return (rig_texture){{.magic = CW_SURFACE_MAGIC, .size = {2, 2}, .format = format}, words};
}

#define READ_BACK                                        \
    ";suld.b.2d.v2.b32.trap {%r1, %r2}, [%rd1, {0, 0}];" \
    "suld.b.2d.v2.b32.trap {%r3, %r4}, [%rd1, {0, 1}]"

static void a_surface_traps_clamps_or_gives_zero(void **state)
{
    (void)state;
    rig_texture words = surface((cw_texel_format){CW_TEXEL_SIGNED, 1, 4});
    expect_words(words,
                 "suld.b.2d.b32.clamp {%r1}, [%rd1, {400, -1}]; mov.b32 %r2, 9;"
                 "suld.b.2d.b32.zero {%r2}, [%rd1, {8, 0}]; suq.height.b32 %r4, [%rd1];"
                 "suld.b.2d.cg.b8.trap %r3, [%rd1, {4, 1}]",
                 WORDS(2, 0, 4, 2));
    expect_words(
        words,
        "sust.b.2d.b32.zero [%rd1, {-4, 0}], {77}; sust.b.2d.b32.clamp [%rd1, {9, 9}], {8};"
        "sured.b.add.2d.u32.trap [%rd1, {4, 0}], 5;"
        "sured.p.min.2d.b32.trap [%rd1, {0, 1}], -6" READ_BACK,
        WORDS(1, 7, -6, 8));
    rig_texture_expect_fault(words, "sust.b.2d.b32.trap [%rd1, {0, 2}], {1}", "out of bounds");
    words.is.format.kind = CW_TEXEL_UNSIGNED;
    expect_words(words, "sured.p.min.2d.b32.trap [%rd1, {0, 1}], -6" READ_BACK, WORDS(1, 2, 3, 4));
}

static void a_formatted_store_converts_and_saturates(void **state)
{
    (void)state;
    const char *store = "mov.f32 %f1, 0.2; mov.f32 %f2, 3.0; mov.f32 %f3, -1.0; mov.f32 %f4, 1.0;"
                        "sust.p.2d.v4.b32.trap [%rd1, {1, 0}], {%f1, %f2, %f3, %f4}" READ_BACK;
    expect_words(surface((cw_texel_format){CW_TEXEL_UNORM, 4, 1}), store,
                 WORDS(1, 0xff00ff33, 3, 4));
    expect_words(surface((cw_texel_format){CW_TEXEL_FLOAT, 2, 2}), store,
                 WORDS(1, 0x42003266, 3, 4));
    expect_words(surface((cw_texel_format){CW_TEXEL_SIGNED, 2, 2}),
                 "sust.p.2d.v2.b32.trap [%rd1, {0, 1}], {70000, -70000}" READ_BACK,
                 WORDS(1, 2, 0x80007fff, 4));
}

static void a_bad_handle_is_a_fault_with_a_name(void **state)
{
    (void)state;
    rig_texture_expect_fault(line(CLAMP, 0), "mov.u64 %rd1, 0;" LINE(0.0, 0.0, 0.0, 0.0),
                             "texture object 0x0 does not exist");
    rig_texture_expect_fault(line(CLAMP, 0), "mov.u64 %rd1, %rd0;" LINE(0.0, 0.0, 0.0, 0.0),
                             "does not exist");
    rig_texture_expect_fault(line(CLAMP, 0), "suq.width.b32 %r1, [%rd1]", "surface object");
    expect_words(line(CLAMP, 0),
                 "istypep.texref %p1, %rd1; istypep.surfref %p2, %rd1; istypep.texref %p3, %rd0;"
                 "istypep.samplerref %p4, %rd1; selp.b32 %r1, 1, 0, %p1; selp.b32 %r2, 1, 0, %p2;"
                 "selp.b32 %r3, 1, 0, %p3; selp.b32 %r4, 1, 0, %p4",
                 WORDS(1, 0, 0, 0));
}

static void forms_that_are_wrong_or_need_graphics_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {PTX_KERNEL("tex.2d.v4.f32.f32 " ALL ", [%rd1, {%f1, %f2}], %f3;"), "depth textures"},
        {PTX_KERNEL("tex.2d.v4.f32.f32 " ALL ", [%rd1, %rd2, {%f1, %f2}];"), "a sampler apart"},
        {PTX_KERNEL("tex.2d.v4.f32.f32 " ALL ", [%rd1];"), "[object, coordinates]"},
        {PTX_KERNEL("tex.4d.v4.f32.f32 " ALL ", [%rd1, {%f1}];"), "in place of .4d"},
        {PTX_KERNEL("tld4.r.3d.v4.f32.f32 " ALL ", [%rd1, {%f1}];"), "it needs one of .2d"},
        {PTX_KERNEL("suld.b.1d.v4.b64.trap " ALL ", [%rd1, {0}];"), "at most 16 bytes"},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++)
        ptx_assert_lower_fails(cases[i][0], cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(address_modes_clamp_wrap_mirror_or_give_the_border),
        cmocka_unit_test(linear_weights_have_eight_fractional_bits),
        cmocka_unit_test(formats_are_extended_or_normalised),
        cmocka_unit_test(layers_are_clamped_and_never_blended),
        cmocka_unit_test(a_direction_chooses_a_face_and_a_place_on_it),
        cmocka_unit_test(levels_are_chosen_blended_and_clamped),
        cmocka_unit_test(gathering_runs_counter_clockwise_from_the_lower_left),
        cmocka_unit_test(each_lane_has_its_own_object_and_place),
        cmocka_unit_test(a_surface_traps_clamps_or_gives_zero),
        cmocka_unit_test(a_formatted_store_converts_and_saturates),
        cmocka_unit_test(a_bad_handle_is_a_fault_with_a_name),
        cmocka_unit_test(forms_that_are_wrong_or_need_graphics_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
