#include "frontend/ptx/ir/walk.h"

#include "frontend/ptx/ir/liveness.h"

ir_usage *cw_ir_usage(ir_kernel *kernel)
{
    ir_usage *usage = PTX_NEW(kernel->scratch, ir_usage, kernel->registers.count);
    IR_EACH_BLOCK (block, kernel->blocks) {
        IR_EACH_INST (inst, block) {
            IR_EACH_READ (value, inst)
                usage[value->bits].reads++;
            IR_EACH_RESULT (value, inst) {
                usage[value->bits].definitions++;
                usage[value->bits].definition = inst;
            }
        }
    }
    return usage;
}

static void find_settled(ir_kernel *kernel, ir_usage *usage)
{
    const bool *live_at_entry = cw_ir_liveness(kernel).live_at_entry;
    for (uint32_t i = 0; i < kernel->registers.count; i++)
        usage[i].settled = usage[i].definitions == 1 && !ir_is_guarded(usage[i].definition) &&
                           !live_at_entry[i] && !kernel->registers.items[i].crosses_calls;
}

static void walk_block(ir_walk *walk, ir_visitor *visit)
{
    ir_block *block = walk->block;
    uint32_t count = block->insts.count;
    ir_inst **insts =
        cw_ptx_copy(walk->kernel->scratch, block->insts.items, count * sizeof(void *));
    block->insts.count = 0;
    walk->block_start = walk->position + 1;
    for (uint32_t i = 0; i < count; i++) {
        walk->position++;
        visit(walk, insts[i]);
        PTX_APPEND(walk->kernel->arena, block->insts, insts[i]);
        IR_EACH_RESULT (value, insts[i]) {
            walk->usage[value->bits].definition = insts[i];
            walk->usage[value->bits].position = walk->position;
        }
    }
}

void cw_ir_walk(ir_kernel *kernel, ir_visitor *visit, void *state)
{
    ir_walk walk = {.kernel = kernel, .usage = cw_ir_usage(kernel), .state = state};
    find_settled(kernel, walk.usage);
    IR_EACH_BLOCK (block, kernel->blocks) {
        walk.block = block;
        walk_block(&walk, visit);
    }
}

ir_inst *cw_ir_definition(const ir_walk *walk, ir_value value)
{
    if (value.kind != IR_REGISTER)
        return NULL;
    const ir_usage *usage = &walk->usage[value.bits];
    bool known = usage->settled || usage->position >= walk->block_start;
    return known && !ir_is_guarded(usage->definition) ? usage->definition : NULL;
}

// With both settled, a path that wrote `source` again and then read `value` without writing it
// again would also be a path from the entry that never writes `value`, and there is none.
bool cw_ir_still_holds(const ir_walk *walk, ir_value value, ir_value source)
{
    if (source.kind != IR_REGISTER)
        return true;
    const ir_usage *result = &walk->usage[value.bits], *operand = &walk->usage[source.bits];
    return (result->settled && operand->settled) ||
           (result->position >= walk->block_start && operand->position < result->position);
}

ir_inst *cw_ir_repeatable(const ir_walk *walk, ir_value value)
{
    ir_inst *definition = cw_ir_definition(walk, value);
    if (!definition)
        return NULL;
    IR_EACH_READ (source, definition)
        if (!cw_ir_still_holds(walk, value, *source))
            return NULL;
    return definition;
}
