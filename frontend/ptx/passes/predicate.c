// Turns a branch round a short block, or between two, into guards on their instructions.
//
// The branch stays as a NOTHING, which counts what was written in each arm for the lanes that would
// have gone there.
#include "frontend/ptx/ir/liveness.h"
#include "frontend/ptx/passes/passes.h"

enum { MOST_SLOTS = 14 }; // of both arms together

typedef struct converter {
    ir_kernel *kernel;
    ir_liveness liveness;
    uint32_t *needed; // for each register: the latest arm that has to keep its old value, plus one
} converter;

static bool may_guard(const ir_inst *inst, ir_value guard)
{
    const cw_inst_kind kind = inst->core.kind;
    IR_EACH_RESULT (value, inst)
        if (value->bits == guard.bits)
            return false;
    return !ir_is_guarded(inst) && !inst->polls && !cw_is_sequence(inst->core.cost.op_class) &&
           (kind == CW_INST_COMPUTE || kind == CW_INST_SPECIAL || kind == CW_INST_LOAD ||
            kind == CW_INST_STORE);
}

// More than MOST_SLOTS if it cannot be an arm. `last`, if any, is to be dropped.
static uint32_t slots_of(const ir_block *arm, ir_value guard, const ir_inst *last)
{
    uint32_t slots = arm->predecessors.count == 1 && !arm->is_entry ? 0 : MOST_SLOTS + 1;
    IR_EACH_INST (inst, arm) {
        if (slots > MOST_SLOTS || inst == last)
            break;
        slots += may_guard(inst, guard) ? inst->core.cost.repeat : MOST_SLOTS + 1;
    }
    return slots;
}

// `others` are the registers that the lanes which stay out of the arm may still read.
static void take_in(const converter *c, ir_block *head, ir_block *arm, ir_value guard,
                    const ir_numbers *others)
{
    for (uint32_t i = 0; i < others->count; i++)
        c->needed[others->items[i]] = arm->index + 1;
    IR_EACH_INST (inst, arm) {
        inst->guard = guard;
        inst->writes_first = true;
        IR_EACH_RESULT (value, inst)
            inst->writes_first &= c->needed[value->bits] != arm->index + 1;
        PTX_APPEND(c->kernel->arena, head->insts, inst);
    }
    head->keeps_loop |= arm->keeps_loop;
}

static bool is_forward_branch(const ir_block *block, const ir_block *target, bool guarded)
{
    const ir_inst *last = cw_ir_terminator(block);
    return block->targets.count == 1 && block->targets.items[0] == target &&
           last->core.kind == CW_INST_BRANCH && ir_is_guarded(last) == guarded;
}

// Returns how many of the blocks after the first it has taken into that one.
static uint32_t convert(const converter *c, ir_block **blocks, uint32_t count)
{
    if (count < 3 || !is_forward_branch(blocks[0], blocks[2], true))
        return 0;
    ir_inst *branch = cw_ir_terminator(blocks[0]);
    const ir_value taken = branch->guard;
    const bool has_two = count > 3 && is_forward_branch(blocks[1], blocks[3], false);
    const uint32_t slots =
        slots_of(blocks[1], taken, has_two ? cw_ir_terminator(blocks[1]) : NULL) +
        (has_two ? slots_of(blocks[2], taken, NULL) : 0);
    if (slots > MOST_SLOTS || !(branch->core.flags & CW_INST_COUNTED))
        return 0;
    ir_value not_taken = taken;
    not_taken.negate = !taken.negate;
    cw_ir_erase(branch);
    blocks[0]->targets.count = 0;
    blocks[1]->insts.count -= has_two;
    branch->core.arms.if_false = blocks[1]->written;
    take_in(c, blocks[0], blocks[1], not_taken, &c->liveness.live_out[blocks[0]->index]);
    if (has_two) {
        branch->core.arms.if_true = blocks[2]->written;
        take_in(c, blocks[0], blocks[2], taken, &c->liveness.live_out[blocks[2]->index]);
    }
    return 1 + has_two;
}

void cw_pass_predicate(ir_kernel *kernel)
{
    const converter c = {kernel, cw_ir_liveness(kernel),
                         PTX_NEW(kernel->scratch, uint32_t, kernel->registers.count)};
    ir_block **blocks = kernel->blocks.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < kernel->blocks.count; i++) {
        blocks[kept++] = blocks[i];
        i += convert(&c, blocks + i, kernel->blocks.count - i);
    }
    kernel->blocks.count = kept;
    cw_ir_link(kernel);
    cw_pass_tidy_blocks(kernel);
}
