// Unrolls a counted loop of one block, as ptxas does:
//
//     more = true
//     while (more && four more turns are certain) four turns
//     if (more && two more turns are certain) two turns
//     if (more) the loop as it was
//
// `more` is the loop's own predicate, which the last of each group of turns sets.
#include "frontend/ptx/ir/liveness.h"
#include "frontend/ptx/ir/walk.h"
#include "frontend/ptx/passes/passes.h"

enum { MOST_BODY_INSTRUCTIONS = 64, LONGEST_STEP = 1 << 20, MOST_GROWTH = 1 << 16 };

typedef struct loop {
    ir_block *body;
    ir_value more, counter, bound;
    int32_t step;
    const char *in_reach; // a setp that the counter is on the near side of its bound; NULL for .ne
} loop;

typedef struct unroller {
    ir_kernel *kernel;
    const ir_usage *usage;
    ir_liveness liveness;
    ir_blocks laid_out;
    ir_value *names;  // what each register is called in the turns being copied; IR_NONE if the same
    ir_inst **makers; // and the copy that gave it that name
} unroller;

static bool writes(const ir_inst *inst, ir_value value)
{
    IR_EACH_RESULT (result, inst)
        if (value.kind == IR_REGISTER && result->bits == value.bits)
            return true;
    return false;
}

// The only one in the block that writes a register; NULL if there is none, or more.
static ir_inst *writer_in(const ir_block *block, ir_value value, unsigned *count)
{
    ir_inst *writer = NULL;
    *count = 0;
    IR_EACH_INST (inst, block) {
        if (writes(inst, value)) {
            writer = inst;
            ++*count;
        }
    }
    return *count == 1 ? writer : NULL;
}

static bool comes_before(const ir_block *block, const ir_inst *first, const ir_inst *second)
{
    IR_EACH_INST (inst, block)
        if (inst == first || inst == second)
            return inst == first;
    return false;
}

static bool is_step(const ir_inst *inst)
{
    return ir_is_integer(inst, CW_OP_ADD) && ir_sources(inst)[0].kind == IR_REGISTER &&
           ir_sources(inst)[1].kind == IR_IMMEDIATE;
}

// Settles from the comparison which way the loop counts.
static bool read_direction(loop *found, const cw_form *compare, bool negated)
{
    const bool is_signed = compare->type == CW_S32, rises = found->step > 0;
    const cw_mode mode = compare->mode;
    if (mode == (negated ? CW_MODE_EQ : CW_MODE_NE))
        return true;
    found->in_reach = rises ? (is_signed ? "setp.lt.s32" : "setp.lt.u32")
                            : (is_signed ? "setp.gt.s32" : "setp.gt.u32");
    return rises != negated ? mode == CW_MODE_LT || mode == CW_MODE_LE
                            : mode == CW_MODE_GT || mode == CW_MODE_GE;
}

static bool read_counting(const unroller *u, loop *found)
{
    unsigned count;
    const ir_inst *compare = writer_in(found->body, found->more, &count);
    if (!ir_is_plain(compare, CW_OP_SETP) || compare->core.form.combine ||
        compare->operands[0].bits != found->more.bits || u->usage[found->more.bits].reads != 1 ||
        (compare->core.form.type != CW_S32 && compare->core.form.type != CW_U32))
        return false;
    found->counter = ir_sources(compare)[0];
    found->bound = ir_sources(compare)[1];
    const ir_inst *add = writer_in(found->body, found->counter, &count);
    writer_in(found->body, found->bound, &count);
    if (count || !is_step(add) || !ir_same(*ir_sources(add), found->counter) ||
        found->counter.bytes != 4 || !comes_before(found->body, add, compare))
        return false;
    found->step = (int32_t)ir_sources(add)[1].bits;
    return found->step && found->step >= -LONGEST_STEP && found->step <= LONGEST_STEP &&
           read_direction(found, &compare->core.form, found->more.negate);
}

// What the counter holds on every way into the loop, if that is not a register.
static ir_value first_count(const unroller *u, const loop *found)
{
    const ir_blocks *ways = &found->body->predecessors;
    unsigned count;
    const ir_inst *start =
        ways->count == 2 ? writer_in(ways->items[0], found->counter, &count) : NULL;
    const bool is_known = ir_is_plain(start, CW_OP_MOV) && !ir_is_guarded(start) &&
                          ir_sources(start)->kind != IR_REGISTER && !ways->items[0]->callee &&
                          u->usage[found->counter.bits].definitions == 2;
    return is_known ? *ir_sources(start) : (ir_value){0};
}

// Lanes that wait for each other have to be in the same copy, and so to take as many turns.
static bool may_copy(const unroller *u, ir_inst *inst, bool is_in_step)
{
    const cw_inst_kind kind = inst->core.kind;
    IR_EACH_RESULT (value, inst)
        if (u->kernel->registers.items[value->bits].crosses_calls)
            return false;
    if (ir_is_guarded(inst) || inst->polls || inst->pinned || ir_has_slow_path(inst))
        return false;
    if (kind == CW_INST_BARRIER || kind == CW_INST_COLLECTIVE)
        return is_in_step;
    return kind == CW_INST_COMPUTE || kind == CW_INST_SPECIAL || kind == CW_INST_LOAD ||
           kind == CW_INST_STORE || kind == CW_INST_TEXTURE;
}

static bool read_loop(const unroller *u, ir_block *body, loop *found)
{
    const ir_inst *branch = cw_ir_terminator(body);
    if (body->targets.count != 1 || body->targets.items[0] != body || body->keeps_loop ||
        body->is_entry || body->insts.count > MOST_BODY_INSTRUCTIONS ||
        body->successors.count != 2 || branch->core.kind != CW_INST_BRANCH ||
        body->predecessors.count != 2 || body->predecessors.items[0]->index + 1 != body->index ||
        body->predecessors.items[0]->targets.count > 1 ||
        (body->predecessors.items[0]->targets.count &&
         body->predecessors.items[0]->targets.items[0] == body))
        return false;
    *found = (loop){.body = body, .more = branch->guard};
    if (!read_counting(u, found))
        return false;
    const ir_value first = first_count(u, found);
    const bool is_fixed = first.kind == IR_IMMEDIATE && found->bound.kind == IR_IMMEDIATE;
    if (is_fixed && u->kernel->machine < CW_SM_80) // these leave that to nvcc
        return false;
    IR_EACH_INST (inst, body)
        if (inst != branch &&
            !may_copy(u, inst, first.kind != IR_NONE && found->bound.kind != IR_REGISTER))
            return false;
    return true;
}

static ir_block *add_block(unroller *u, const loop *of)
{
    ir_block *block = PTX_NEW(u->kernel->arena, ir_block, 1);
    block->line = of->body->line;
    PTX_APPEND(u->kernel->arena, u->laid_out, block);
    return block;
}

static ir_value register_like(const unroller *u, ir_value other, unsigned bytes)
{
    return cw_ir_new_register(u->kernel, bytes, u->kernel->registers.items[other.bits].level);
}

// A pointer that steps in each turn then steps once, and the accesses get offsets.
static void join_steps(ir_inst *copy, const ir_inst *maker)
{
    if (!is_step(copy) || !is_step(maker))
        return;
    ir_value *terms = ir_sources(copy);
    terms[0] = *ir_sources(maker);
    terms[1] = ir_immediate(terms[1].bits + ir_sources(maker)[1].bits, terms[1].bytes);
}

// Each result gets a new register, so that nothing but true dependences ties the turns together.
static void copy_inst(unroller *u, ir_block *to, const ir_inst *inst)
{
    ir_inst *copy = cw_ir_append(u->kernel, to);
    *copy = *inst;
    copy->operands =
        cw_ptx_copy(u->kernel->arena, inst->operands,
                    (inst->core.result_count + inst->core.source_count) * sizeof(ir_value));
    IR_EACH_READ (value, copy)
        if (u->names[value->bits].kind)
            value->bits = u->names[value->bits].bits;
    if (is_step(inst))
        join_steps(copy, u->makers[ir_sources(inst)->bits]);
    IR_EACH_RESULT (value, copy) {
        u->makers[value->bits] = copy;
        u->names[value->bits] = register_like(u, *value, value->bytes);
        value->bits = u->names[value->bits].bits;
    }
}

static void give_back(const unroller *u, ir_block *to, uint64_t number)
{
    const ir_value name = u->names[number];
    const ir_value own = {.kind = IR_REGISTER, .bytes = name.bytes, .bits = number};
    if (name.kind)
        cw_ir_append_form(u->kernel, to, cw_ir_move_opcode(name.bytes), IR_VALUES(own, name));
}

static ir_block *add_turns(unroller *u, const loop *of, unsigned turns)
{
    ir_block *block = add_block(u, of);
    const ir_inst *branch = cw_ir_terminator(of->body);
    for (unsigned turn = 0; turn < turns; turn++)
        IR_EACH_INST (inst, of->body)
            if (inst != branch)
                copy_inst(u, block, inst);
    // Each turn's branch was taken by all its lanes, but for the last's, which is counted as it
    // goes.
    block->written = turns * of->body->written + turns - 1;
    const ir_numbers *live = &u->liveness.live_out[of->body->index];
    for (uint32_t i = 0; i < live->count; i++)
        give_back(u, block, live->items[i]);
    give_back(u, block, of->more.bits);
    ir_inst *last = cw_ir_append(u->kernel, block);
    *last = *branch;
    cw_ir_erase(last);
    IR_EACH_INST (inst, of->body) {
        IR_EACH_RESULT (value, inst) {
            u->names[value->bits] = (ir_value){0};
            u->makers[value->bits] = NULL;
        }
    }
    return block;
}

// ptxas makes one comparison of this, so the rest costs nothing.
static void add_free(const unroller *u, ir_block *block, const char *opcode,
                     const ir_value *operands)
{
    cw_ir_append_form(u->kernel, block, opcode, operands);
    block->insts.items[block->insts.count - 1]->core.cost.repeat = 0;
}

// Appends the test of whether so many more turns are certain, given that `sure` holds of the first.
static ir_value add_test(const unroller *u, ir_block *block, const loop *of, unsigned turns,
                         ir_value sure)
{
    const ir_value distance = register_like(u, of->counter, 4),
                   unread = register_like(u, of->counter, 0);
    const ir_value certain = register_like(u, of->counter, 0);
    const bool rises = of->step > 0;
    add_free(u, block, "sub.s32",
             IR_VALUES(distance, rises ? of->bound : of->counter, rises ? of->counter : of->bound));
    const ir_value passed = ir_word((turns - 1) * (uint32_t)(rises ? of->step : -of->step));
    cw_ir_append_form(u->kernel, block, "setp.gt.and.u32",
                      IR_VALUES(certain, unread, distance, passed, sure));
    return certain;
}

static void add_branch(const unroller *u, ir_block *block, ir_value guard, ir_block *target)
{
    ir_inst *branch = cw_ir_append(u->kernel, block);
    cw_ir_set(u->kernel, branch, CW_INST_BRANCH, 0, 0, NULL);
    branch->guard = guard;
    PTX_APPEND(u->kernel->arena, block->targets, target);
}

static ir_value opposite(ir_value predicate)
{
    predicate.negate = !predicate.negate;
    return predicate;
}

// The first turn is taken even if the counter starts beyond its bound.
static ir_value add_first_test(const unroller *u, ir_block *block, const loop *of, unsigned turns)
{
    if (!of->in_reach)
        return add_test(u, block, of, turns, of->more);
    const ir_value near = register_like(u, of->counter, 0),
                   unread = register_like(u, of->counter, 0);
    const ir_value sure = register_like(u, of->counter, 0);
    add_free(u, block, of->in_reach, IR_VALUES(near, unread, of->counter, of->bound));
    add_free(u, block, "and.pred", IR_VALUES(sure, near, of->more));
    return add_test(u, block, of, turns, sure);
}

static void unroll(unroller *u, const loop *of)
{
    u->kernel->site->line = cw_ir_terminator(of->body)->core.line;
    ir_value flag = of->more;
    flag.negate = false;
    ir_block *before_four = add_block(u, of);
    cw_ir_append_form(u->kernel, before_four, "mov.pred",
                      IR_VALUES(flag, ir_immediate(!of->more.negate, 0)));
    ir_block *four = add_turns(u, of, 4);
    add_branch(u, four, add_test(u, four, of, 4, of->more), four);
    ir_block *before_two = add_block(u, of);
    add_turns(u, of, 2);
    ir_block *before_one = add_block(u, of);
    add_branch(u, before_four, opposite(add_first_test(u, before_four, of, 4)), before_two);
    add_branch(u, before_two, opposite(add_first_test(u, before_two, of, 2)), before_one);
    add_branch(u, before_one, opposite(of->more), u->kernel->blocks.items[of->body->index + 1]);
}

void cw_pass_unroll(ir_kernel *kernel)
{
    const uint32_t registers = kernel->registers.count,
                   most_insts = kernel->inst_count + MOST_GROWTH;
    unroller u = {.kernel = kernel, .usage = cw_ir_usage(kernel)};
    IR_EACH_BLOCK (block, kernel->blocks) {
        loop found;
        if (kernel->inst_count < most_insts && read_loop(&u, block, &found)) {
            if (!u.names) {
                u.liveness = cw_ir_liveness(kernel);
                u.names = PTX_NEW(kernel->scratch, ir_value, registers);
                u.makers = PTX_NEW(kernel->scratch, ir_inst *, registers);
            }
            unroll(&u, &found);
        }
        PTX_APPEND(kernel->arena, u.laid_out, block);
    }
    if (!u.names)
        return;
    kernel->blocks = u.laid_out;
    cw_ir_link(kernel);
    cw_pass_fold_addresses(kernel);
}
