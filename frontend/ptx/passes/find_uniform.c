// Finds what is the same in all of a warp's lanes: the arithmetic that the uniform datapath could
// do, and the branches that cannot diverge. Only timing depends on it, so a branch is taken to
// control the blocks that are laid out between it and its join.
#include "frontend/ptx/ir/walk.h"
#include "frontend/ptx/passes/passes.h"

enum { MOST_ROUNDS = 4 }; // each carries what varies round one more loop

typedef struct finder {
    const ir_kernel *kernel;
    const ir_usage *usage;
    bool *varies;         // for each register
    uint32_t *parted_end; // for each block: lanes that part just before it meet at that one
    bool changed;
} finder;

static bool varies_by_itself(const ir_inst *inst)
{
    const cw_inst *core = &inst->core;
    if (core->kind == CW_INST_SPECIAL)
        return cw_specials[core->special].scope == CW_PER_THREAD &&
               (core->special < CW_SPECIAL_CTAID_X || core->special > CW_SPECIAL_CTAID_Z);
    if (core->kind == CW_INST_LOAD)
        return core->memory.space == CW_SPACE_LOCAL || core->memory.space == CW_SPACE_GENERIC;
    return core->kind != CW_INST_COMPUTE && core->kind != CW_INST_BARRIER;
}

static bool reads_what_varies(const finder *f, ir_inst *inst)
{
    IR_EACH_READ (value, inst)
        if (f->varies[value->bits] || f->kernel->registers.items[value->bits].crosses_calls)
            return true;
    return false;
}

// A comparison is left to the lanes, since their instructions cannot have a uniform guard.
static bool suits_datapath(const ir_inst *inst)
{
    const cw_class op_class = inst->core.cost.op_class;
    return inst->core.kind == CW_INST_COMPUTE && inst->operands[0].bytes &&
           (op_class == CW_CLASS_INT_ADD || op_class == CW_CLASS_INT_MUL ||
            op_class == CW_CLASS_INT_MAD);
}

static void visit(finder *f, ir_inst *inst, bool are_parted)
{
    const bool varies = reads_what_varies(f, inst) || varies_by_itself(inst);
    inst->core.uniform =
        f->kernel->machine >= CW_SM_75 && !varies && !are_parted && suits_datapath(inst);
    IR_EACH_RESULT (value, inst) {
        if (!f->varies[value->bits] &&
            (varies || (are_parted && f->usage[value->bits].definitions > 1)))
            f->varies[value->bits] = f->changed = true;
    }
}

static bool only_exits(const ir_block *block)
{
    return block->insts.count == 1 && block->insts.items[0]->core.kind == CW_INST_EXIT;
}

// Lanes that meet only to exit need not meet.
static void follow_branch(finder *f, const ir_block *block)
{
    ir_block *join = block->join;
    if (!join || only_exits(join) || !reads_what_varies(f, cw_ir_terminator(block)))
        return;
    join->reunites = true;
    const uint32_t first = cw_min(block->index + 1, block->targets.items[0]->index);
    f->changed |= first <= block->index && f->parted_end[first] < join->index;
    f->parted_end[first] = cw_max(f->parted_end[first], join->index);
}

void cw_pass_find_uniform(ir_kernel *kernel)
{
    finder f = {kernel, cw_ir_usage(kernel),
                PTX_NEW(kernel->scratch, bool, kernel->registers.count),
                PTX_NEW(kernel->scratch, uint32_t, kernel->blocks.count + 1), true};
    for (unsigned round = 0; f.changed && round < MOST_ROUNDS; round++) {
        uint32_t parted_end = 0;
        f.changed = false;
        IR_EACH_BLOCK (block, kernel->blocks) {
            parted_end = cw_max(parted_end, f.parted_end[block->index]);
            IR_EACH_INST (inst, block)
                visit(&f, inst, block->index < parted_end);
            follow_branch(&f, block);
        }
    }
}
