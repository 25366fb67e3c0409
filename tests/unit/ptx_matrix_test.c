// ldmatrix, stmatrix, movmatrix and elect. The layouts are those drawn in the PTX ISA.
#include "tests/support/ptx_rig.h"

#include <stdlib.h>

enum { MATRICES = 4, WORDS = MATRICES * CW_LANES };

// The buffer has 16 bytes for each lane. %r0 is the lane, %rd1 its part of the buffer, %r1 to %r4
// what that holds, and %r5 the address of its 16 bytes of s.
#define PROLOGUE                                                                       \
    ".version 8.0\n.target sm_90\n.address_size 64\n.shared .align 16 .b8 s[4096];"    \
    ".entry k(.param .u64 p) { .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p<9>;\n" \
    "mov.u32 %r0, %tid.x; ld.param.u64 %rd0, [p]; mad.wide.u32 %rd1, %r0, 16, %rd0;"   \
    "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%rd1]; mov.u32 %r8, s; mad.lo.s32 %r5, %r0, 16, %r8;"
#define EPILOGUE "st.global.v4.u32 [%rd1], {%r1, %r2, %r3, %r4}; }"
#define KERNEL(body) PROLOGUE body EPILOGUE

// Lane l gives the address of line 5 l mod 32, or a wild one if it has no row to give.
#define SCATTER                                                                          \
    "mul.lo.s32 %%r6, %%r0, 5; and.b32 %%r6, %%r6, 31; mad.lo.s32 %%r6, %%r6, 16, %%r8;" \
    "setp.ge.u32 %%p1, %%r0, %u; @%%p1 mov.u32 %%r6, -1;"

static const char *const fragments[] = {
    [1] = "{%r1}", [2] = "{%r1, %r2}", [4] = "{%r1, %r2, %r3, %r4}"};

// The 16-bit elements of the buffer are numbered from 0, and each starts as its number.
static cw_counters run(const char *text, uint32_t *words)
{
    for (uint32_t i = 0; i < WORDS; i++)
        words[i] = (2 * i + 1) << 16 | 2 * i;
    return ptx_run(text, CW_LANES, words, WORDS);
}

static unsigned element(const uint32_t *words, unsigned number)
{
    return words[number / 2] >> number % 2 * 16 & 0xffff;
}

// The number, in the buffer, of the place in a register that holds an element of a matrix.
static unsigned in_registers(unsigned matrix, unsigned row, unsigned column)
{
    unsigned lane = 4 * row + column / 2;
    return 8 * lane + 2 * matrix + column % 2;
}

static void check_transfer(bool loads, unsigned count, bool transposed)
{
    ptx_text text;
    ptx_text_open(&text);
    ptx_text_add(&text, "%s" SCATTER, PROLOGUE, 8 * count);
    const char *trans = transposed ? ".trans" : "";
    if (loads)
        ptx_text_add(
            &text,
            "st.shared.v4.u32 [%%r5], %s; ldmatrix.sync.aligned.m8n8.x%u%s.shared.b16 %s, [%%r6];",
            fragments[4], count, trans, fragments[count]);
    else
        ptx_text_add(
            &text,
            "stmatrix.sync.aligned.m8n8.x%u%s.shared.b16 [%%r6], %s; ld.shared.v4.u32 %s, [%%r5];",
            count, trans, fragments[count], fragments[4]);
    ptx_text_add(&text, "%s", EPILOGUE);
    uint32_t words[WORDS];
    run(ptx_text_close(&text), words);
    free(text.text);

    for (unsigned i = 0; i < count * 64; i++) {
        unsigned matrix = i / 64, row = i / 8 % 8, column = i % 8;
        unsigned stored = 5 * (8 * matrix + row) % 32 * 8 + column;
        unsigned held = in_registers(matrix, transposed ? column : row, transposed ? row : column);
        assert_int_equal(element(words, loads ? held : stored), loads ? stored : held);
    }
}

static void every_form_of_ldmatrix_and_stmatrix_has_the_documented_layout(void **state)
{
    (void)state;
    for (unsigned count = 1; count <= MATRICES; count *= 2)
        for (unsigned form = 0; form < 4; form++)
            check_transfer(form & 1, count, form & 2);
}

static void a_generic_address_reaches_shared_memory(void **state)
{
    (void)state;
    uint32_t words[WORDS];
    run(KERNEL("st.shared.v4.u32 [%r5], {%r1, %r2, %r3, %r4}; cvta.shared.u64 %rd2, s;"
               "mad.wide.u32 %rd2, %r0, 16, %rd2; ldmatrix.sync.aligned.m8n8.x1.b16 {%r1}, "
               "[%rd2+16];"),
        words);
    for (unsigned i = 0; i < 64; i++)
        assert_int_equal(element(words, in_registers(0, i / 8, i % 8)), 8 + i);
}

#define STRIDED(bytes, instruction) KERNEL("mad.lo.s32 %r6, %r0, " #bytes ", %r8;" instruction)
#define LOAD_4 "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r1, %r2, %r3, %r4}, [%r6];"

static void the_rows_of_each_matrix_conflict_in_the_banks(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        unsigned conflicts;
    } cases[] = {
        {STRIDED(16, LOAD_4), 0},
        {STRIDED(80, LOAD_4), 0},
        {STRIDED(32, LOAD_4), 4 * 1},
        {STRIDED(128, LOAD_4), 4 * 7},
        {STRIDED(128, "ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%r1}, [%r6];"), 7},
        {STRIDED(64, "stmatrix.sync.aligned.m8n8.x2.shared.b16 [%r6], {%r1, %r2};"), 2 * 3},
    };
    for (size_t i = 0; i < CW_COUNT_OF(cases); i++) {
        uint32_t words[WORDS];
        cw_counters counters = run(cases[i].text, words);
        assert_int_equal(counters.shared_bank_conflicts, cases[i].conflicts);
        assert_int_equal(counters.shared_instructions, 1);
    }
}

static void expect_fault(const char *text, uint32_t threads, cw_status status, const char *phrase)
{
    rig gpu;
    rig_kernel kernel;
    rig_open(&gpu, (rig_options){0});
    assert_int_equal(rig_load(&gpu, text, "k", &kernel), CW_OK);
    rig_launch launch = {.block = {threads}, .arguments = {rig_allocate(&gpu, 4 * WORDS)}};
    assert_int_equal(rig_run(&gpu, &kernel, launch), status);
    ptx_assert_holds(gpu.message.text, phrase);
    rig_close(&gpu);
}

static void bad_rows_and_partial_warps_fault(void **state)
{
    (void)state;
    expect_fault(STRIDED(8, LOAD_4), 32, CW_MISALIGNED, "misaligned shared load of 16 bytes");
    expect_fault(STRIDED(256, LOAD_4), 32, CW_ILLEGAL_ADDRESS, "thread (16,0,0): out-of-bounds");
    expect_fault(KERNEL("ldmatrix.sync.aligned.m8n8.x1.b16 {%r1}, [%rd1];"), 32, CW_ILLEGAL_ADDRESS,
                 "out-of-bounds shared load");
    expect_fault(STRIDED(16, LOAD_4), 16, CW_TRAP, "must be run by all 32 lanes");
}

static void malformed_matrix_instructions_are_refused(void **state)
{
    (void)state;
    ptx_assert_lower_fails(KERNEL("ldmatrix.sync.aligned.m8n8.b16 {%r1}, [%rd1];"), "one of .x1");
    ptx_assert_lower_fails(KERNEL("ldmatrix.sync.aligned.m8n8.x2.b16 {%r1}, [%rd1];"),
                           "2 elements");
    ptx_assert_lower_fails(KERNEL("ldmatrix.sync.aligned.m8n8.x1.global.b16 {%r1}, [%rd1];"),
                           "must be in shared memory");
    ptx_assert_lower_fails(KERNEL("ldmatrix.sync.aligned.m16n16.x1.trans.b8 {%r1, %r2}, [%rd1];"),
                           "it cannot take .m16n16");
    ptx_assert_lower_fails(PTX_KERNEL("stmatrix.sync.aligned.m8n8.x1.b16 [%rd1], {%r1};"), "sm_90");
}

static void movmatrix_transposes(void **state)
{
    (void)state;
    uint32_t words[WORDS];
    run(KERNEL("movmatrix.sync.aligned.m8n8.trans.b16 %r1, %r1;"), words);
    for (unsigned i = 0; i < 64; i++)
        assert_int_equal(element(words, in_registers(0, i / 8, i % 8)),
                         in_registers(0, i % 8, i / 8));
}

static void elect_picks_one_lane_of_each_group(void **state)
{
    (void)state;
    uint32_t words[WORDS];
    run(KERNEL("setp.lt.u32 %p1, %r0, 5; selp.b32 %r6, 31, ~31, %p1; elect.sync %r1|%p2, %r6;"
               "selp.b32 %r2, 1, 0, %p2; elect.sync _|%p3, -1; selp.b32 %r3, 1, 0, %p3;"),
        words);
    for (size_t lane = 0; lane < CW_LANES; lane++) {
        assert_int_equal(words[4 * lane], lane < 5 ? 0 : 5);
        assert_int_equal(words[4 * lane + 1], lane == 0 || lane == 5);
        assert_int_equal(words[4 * lane + 2], lane == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_of_ldmatrix_and_stmatrix_has_the_documented_layout),
        cmocka_unit_test(a_generic_address_reaches_shared_memory),
        cmocka_unit_test(the_rows_of_each_matrix_conflict_in_the_banks),
        cmocka_unit_test(bad_rows_and_partial_warps_fault),
        cmocka_unit_test(malformed_matrix_instructions_are_refused),
        cmocka_unit_test(movmatrix_transposes),
        cmocka_unit_test(elect_picks_one_lane_of_each_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
