// Random programs with loops, guards, calls and registers that are written many times, against a
// scalar interpreter. The compiler has to get every result and the count of instructions right.
#include "tests/support/ptx_rig.h"

#include <stdlib.h>
#include <string.h>

enum { PROGRAMS = 300, THREADS = 40, SLOTS = 8, MOST_STEPS = 2048, PADDING = 500 };

// X(NAME, operands, PTX instructions, text, value). The operands are a result and its sources: r
// (32 bits), d (64), p (predicate), s (a shift), o (a slot's offset) or - (none). In the text, the
// digits after a # stand for them. In the value, they are a, b and c.
// clang-format off
#define OPERATIONS(X) \
    X(MOV, "rr", 1, "mov.b32 #0, #1;", a) \
    X(ADD, "rrr", 1, "add.s32 #0, #1, #2;", a + b) \
    X(SUB, "rrr", 1, "sub.s32 #0, #1, #2;", a - b) \
    X(MUL, "rrr", 1, "mul.lo.s32 #0, #1, #2;", a * b) \
    X(SHL, "rrs", 1, "shl.b32 #0, #1, #2;", a << b) \
    X(AND, "rrr", 1, "and.b32 #0, #1, #2;", a & b) \
    X(OR, "rrr", 1, "or.b32 #0, #1, #2;", a | b) \
    X(XOR, "rrr", 1, "xor.b32 #0, #1, #2;", a ^ b) \
    X(NOT, "rr", 1, "not.b32 #0, #1;", ~a) \
    X(SELP, "rrrp", 1, "selp.b32 #0, #1, #2, #3;", c ? a : b) \
    X(SETP, "prr", 1, "setp.lt.s32 #0, #1, #2;", (int32_t)a < (int32_t)b) \
    X(BOTH, "ppp", 1, "and.pred #0, #1, #2;", a && b) \
    X(EITHER, "ppp", 1, "or.pred #0, #1, !#2;", a || !b) \
    X(OPPOSITE, "pp", 1, "not.pred #0, #1;", !a) \
    X(WIDEN, "dr", 1, "cvt.s64.s32 #0, #1;", (int64_t)(int32_t)a) \
    X(MUL_WIDE, "drr", 1, "mul.wide.u32 #0, #1, #2;", a * b) \
    X(MOV64, "dd", 1, "mov.b64 #0, #1;", a) \
    X(ADD64, "ddd", 1, "add.s64 #0, #1, #2;", a + b) \
    X(SHL64, "dds", 1, "shl.b64 #0, #1, #2;", a << b) \
    X(PACK, "drr", 1, "mov.b64 #0, {#1, #2};", a | b << 32) \
    X(HIGH, "rd", 1, "mov.b64 {_, #0}, #1;", a >> 32) \
    X(LOAD, "ro", 1, "ld.shared.u32 #0, [%own+#1];", memory[a / 4]) \
    X(STORE, "-or", 1, "st.shared.u32 [%own+#1], #2;", memory[a / 4] = b) \
    X(STORE_GENERIC, "-or", 1, "st.u32 [%generic+#1], #2;", memory[a / 4] = b) \
    X(INLINED, "drd", 5, "call (#0), small, (#1, #2);", b * 3 + a) \
    X(CALLED, "drd", 6 + PADDING, "call (#0), large, (#1, #2);", b * 3 + a + PADDING)
// clang-format on

typedef enum kind {
#define X(name, operands, count, text, value) name,
    OPERATIONS(X)
#undef X
        OPERATION_COUNT,
    BRANCH = OPERATION_COUNT
} kind;

static const struct {
    const char *operands, *text;
    unsigned count;
} operations[] = {
#define X(name, operands, count, text, value) {operands, text, count},
    OPERATIONS(X)
#undef X
        {"-", "bra L#0;", 1}};

typedef struct operand {
    char letter; // 'r', 'd' or 'p' for a register; 0 for a number
    uint32_t number;
} operand;

typedef struct step {
    kind kind;
    operand operands[4], guard;
    bool negated;
} step;

typedef struct program {
    uint64_t seed;
    step steps[MOST_STEPS];
    unsigned step_count, register_count;
    operand ready[MOST_STEPS]; // the registers that every path to here has written
    unsigned ready_count;
} program;

static uint32_t below(program *p, uint32_t bound)
{
    p->seed = p->seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (p->seed >> 32) % bound;
}

// Prefers recent registers, which makes the chains that the passes look for.
static operand any_ready(program *p, char letter, unsigned odds)
{
    for (unsigned i = p->ready_count - 1;; i = (i ? i : p->ready_count) - 1)
        if (p->ready[i].letter == letter && below(p, odds) == 0)
            return p->ready[i];
}

static operand any_source(program *p, char letter)
{
    if (letter == 's' || letter == 'o')
        return (operand){0, letter == 's' ? below(p, 12) : 4 * below(p, SLOTS)};
    if (letter != 'p' && below(p, 6) == 0)
        return (operand){0, below(p, 2) ? below(p, 9) : below(p, UINT32_MAX)};
    return any_ready(p, letter, 1 + below(p, 4));
}

static operand fresh(program *p, char letter)
{
    return (operand){letter, p->register_count++};
}

static step *add_step(program *p, step added)
{
    assert_true(p->step_count < MOST_STEPS);
    p->steps[p->step_count] = added;
    return &p->steps[p->step_count++];
}

static void add_operation(program *p, step s)
{
    const char *letters = operations[s.kind].operands;
    bool overwrites = letters[0] == '-' || below(p, 4) == 0;
    if (overwrites && below(p, 2)) {
        s.guard = any_ready(p, 'p', 2);
        s.negated = below(p, 2);
    }
    if (letters[0] != '-')
        s.operands[0] = overwrites ? any_ready(p, letters[0], 4) : fresh(p, letters[0]);
    if (!overwrites)
        p->ready[p->ready_count++] = s.operands[0];
    add_step(p, s);
}

static void add_any_operation(program *p)
{
    step s = {.kind = below(p, 5) ? below(p, OPERATION_COUNT) : ADD};
    for (unsigned i = 1; operations[s.kind].operands[i]; i++)
        s.operands[i] = any_source(p, operations[s.kind].operands[i]);
    add_operation(p, s);
}

static void add_block(program *p, unsigned depth);

static void add_conditional(program *p, unsigned depth)
{
    unsigned ready = p->ready_count;
    step *skip = add_step(p, (step){BRANCH, .guard = any_ready(p, 'p', 2), .negated = below(p, 2)});
    add_block(p, depth + 1);
    skip->operands[0].number = p->step_count;
    p->ready_count = ready;
}

// It turns one to four times, by thread.
static void add_loop(program *p, unsigned depth)
{
    operand left = fresh(p, 'r'), again = fresh(p, 'p');
    add_step(p, (step){.kind = AND, {left, any_ready(p, 'r', 3), {0, 3}}});
    uint32_t top = p->step_count;
    add_block(p, depth + 1);
    add_step(p, (step){.kind = SETP, {again, {0, 0}, left}});
    add_step(p, (step){.kind = SUB, {left, left, {0, 1}}});
    add_step(p, (step){BRANCH, {{0, top}}, .guard = again});
}

static void add_block(program *p, unsigned depth)
{
    for (unsigned left = depth ? 1 + below(p, 12) : 40; left > 0; left--) {
        unsigned choice = depth < 3 && p->step_count < MOST_STEPS / 4 ? below(p, 24) : 24;
        if (choice == 0)
            add_conditional(p, depth);
        else if (choice == 1)
            add_loop(p, depth);
        else if (choice == 2)
            for (uint32_t slot = 0; slot < 4; slot++)
                add_operation(p, (step){.kind = LOAD, {{0}, {0, 4 * (slot ^ left % 8)}}});
        else
            add_any_operation(p);
    }
}

// Register 0 starts as the thread's number, and register 1 ends as a digest of some others.
static void generate(program *p)
{
    operand thread = fresh(p, 'r'), digest = fresh(p, 'd');
    operand first[] = {fresh(p, 'r'), fresh(p, 'd'), fresh(p, 'p')};
    add_step(p, (step){.kind = MUL, {first[0], thread, {0, 0x9e3779b9}}});
    add_step(p, (step){.kind = MUL_WIDE, {first[1], first[0], first[0]}});
    add_step(p, (step){.kind = SETP, {first[2], first[0], thread}});
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        add_step(p, (step){.kind = STORE, {{0}, {0, 4 * slot}, slot % 2 ? first[0] : thread}});
    memcpy(p->ready, first, sizeof first);
    p->ready_count = CW_COUNT_OF(first);
    add_block(p, 0);

    add_step(p, (step){.kind = MOV64, {digest, {0, 0}}});
    for (unsigned i = 0; i < p->ready_count; i++) {
        operand value = p->ready[i], wide = value.letter == 'r' ? fresh(p, 'd') : value;
        if (value.letter == 'p' || below(p, 2))
            continue;
        if (value.letter == 'r')
            add_step(p, (step){.kind = WIDEN, {wide, value}});
        add_step(p, (step){.kind = ADD64, {digest, digest, wide}});
    }
}

static void write_operand(ptx_text *out, operand o)
{
    if (o.letter)
        ptx_text_add(out, "%%%c", o.letter);
    ptx_text_add(out, "%u", o.number);
}

enum { FIXED_INSTRUCTIONS = 10 }; // that write_program puts around the steps

static char *write_program(const program *p)
{
    ptx_text out;
    ptx_text_open(&out);
    ptx_text_add(
        &out, RIG_HEADER
        ".func (.reg .b64 x) small(.param .b32 a, .param .b64 b) { .reg .b64 y, z;\n"
        "ld.param.u32 y, [a]; ld.param.u64 z, [b]; mad.lo.u64 x, z, 3, y; ret; }\n"
        ".func (.reg .b64 x) large(.reg .b32 a, .reg .b64 b) { call (x), small, (a, b);\n");
    ptx_text_repeat(&out, "add.u64 x, x, 1;", PADDING);
    ptx_text_add(&out,
                 "}\n.entry k(.param .u64 p) { .shared .align 16 .b32 slots[%d];\n"
                 ".reg .b32 %%r<9999>, %%own; .reg .b64 %%d<9999>, %%generic, %%out;\n"
                 ".reg .pred %%p<9999>; mov.u32 %%r0, %%tid.x; mov.u32 %%own, slots;\n"
                 "mad.lo.u32 %%own, %%r0, %d, %%own; cvt.u64.u32 %%generic, %%own;\n"
                 "cvta.shared.u64 %%generic, %%generic;\n",
                 THREADS * SLOTS, 4 * SLOTS);
    for (unsigned i = 0; i < p->step_count; i++) {
        const step *s = &p->steps[i];
        ptx_text_add(&out, "\nL%u: ", i);
        if (s->guard.letter)
            ptx_text_add(&out, "@%s%%p%u ", s->negated ? "!" : "", s->guard.number);
        for (const char *at = operations[s->kind].text; *at; at++) {
            if (*at == '#')
                write_operand(&out, s->operands[*++at - '0']);
            else
                ptx_text_add(&out, "%c", *at);
        }
    }
    ptx_text_add(&out, "\nld.param.u64 %%out, [p]; cvta.to.global.u64 %%out, %%out;\n"
                       "mad.wide.u32 %%out, %%r0, 8, %%out; st.global.u64 [%%out], %%d1; ret; }\n");
    return ptx_text_close(&out);
}

static uint64_t evaluate(kind k, uint64_t a, uint64_t b, uint64_t c, uint32_t *memory)
{
    switch (k) {
#define X(name, operands, count, text, value) \
    case name: return (value);
        OPERATIONS(X) // NOLINT(bugprone-branch-clone)
#undef X
    default: return 0;
    }
}

static uint64_t interpret(const program *p, uint32_t thread, uint64_t *instructions)
{
    uint64_t registers[2 * MOST_STEPS] = {thread};
    uint32_t memory[SLOTS] = {0};
    *instructions += FIXED_INSTRUCTIONS;
    for (unsigned at = 0; at < p->step_count;) {
        const step *s = &p->steps[at++];
        if (s->guard.letter && registers[s->guard.number] == s->negated)
            continue;
        *instructions += operations[s->kind].count;
        uint64_t v[4];
        for (unsigned i = 1; i < 4; i++)
            v[i] = s->operands[i].letter ? registers[s->operands[i].number] : s->operands[i].number;
        v[0] = evaluate(s->kind, v[1], v[2], v[3], memory);
        if (s->kind == BRANCH)
            at = s->operands[0].number;
        else if (s->operands[0].letter)
            registers[s->operands[0].number] = s->operands[0].letter == 'r' ? (uint32_t)v[0] : v[0];
    }
    return registers[1];
}

static void random_programs_compute_and_count_as_written(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= PROGRAMS; seed++) {
        program *p = test_calloc(1, sizeof *p);
        p->seed = seed;
        generate(p);
        char *text = write_program(p);
        uint32_t words[2 * THREADS] = {0};
        cw_counters counters = ptx_run(text, THREADS, words, CW_COUNT_OF(words));
        uint64_t instructions = 0;
        for (uint32_t i = 0; i < THREADS; i++)
            if ((words[2 * i] | (uint64_t)words[2 * i + 1] << 32) != interpret(p, i, &instructions))
                fail_msg("thread %u of program %d is wrong", i, (int)seed);
        assert_int_equal(counters.thread_instructions, instructions);
        free(text);
        test_free(p);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_compute_and_count_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
