// Around each call that may reenter its function, pushes the registers that are live and pops them.
#include "frontend/ptx/ir/liveness.h"
#include "frontend/ptx/passes/passes.h"

// A predicate is kept as a word.
static unsigned slot_bytes(const ir_kernel *kernel, uint32_t number)
{
    return cw_max(kernel->registers.items[number].bytes, 4);
}

// Never 0, so that endless recursion overflows the stack.
static uint32_t saved_bytes(const ir_kernel *kernel, const ir_numbers *live)
{
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < live->count; i++)
        bytes += slot_bytes(kernel, live->items[i]);
    return cw_round_up(cw_max(bytes, 1), IR_STACK_UNIT);
}

static void append_access(ir_kernel *kernel, ir_block *block, cw_inst_kind kind, ir_value value,
                          uint32_t offset)
{
    ir_inst *inst = cw_ir_append(kernel, block);
    if (kind == CW_INST_LOAD)
        cw_ir_set(kernel, inst, kind, 1, 1, IR_VALUES(value, kernel->stack_pointer));
    else
        cw_ir_set(kernel, inst, kind, 0, 2, IR_VALUES(kernel->stack_pointer, value));
    inst->core.memory.offset = offset;
    inst->core.memory.space = CW_SPACE_LOCAL;
    inst->core.memory.type = value.bytes == 8 ? CW_B64 : CW_B32;
    inst->core.memory.merged = 1;
}

static void save(ir_kernel *kernel, ir_block *push, ir_block *pop, uint32_t number, uint32_t offset)
{
    ir_register reg = kernel->registers.items[number];
    ir_value value = {.kind = IR_REGISTER, .bytes = reg.bytes, .bits = number};
    if (reg.bytes) {
        append_access(kernel, push, CW_INST_STORE, value, offset);
        append_access(kernel, pop, CW_INST_LOAD, value, offset);
        return;
    }
    ir_value word = cw_ir_new_register(kernel, 4, reg.level),
             opposite = cw_ir_new_register(kernel, 0, reg.level);
    cw_ir_append_form(kernel, push, "selp.b32", IR_VALUES(word, ir_word(1), ir_word(0), value));
    append_access(kernel, push, CW_INST_STORE, word, offset);
    append_access(kernel, pop, CW_INST_LOAD, word, offset);
    cw_ir_append_form(kernel, pop, "setp.ne.b32", IR_VALUES(value, opposite, word, ir_word(0)));
}

// The wide ones go first, which keeps them aligned.
static void save_all(ir_kernel *kernel, ir_block *push, ir_block *pop, const ir_numbers *live)
{
    uint32_t offset = 0;
    for (unsigned bytes = 8; bytes >= 4; bytes /= 2) {
        for (uint32_t i = 0; i < live->count; i++) {
            if (slot_bytes(kernel, live->items[i]) != bytes)
                continue;
            save(kernel, push, pop, live->items[i], offset);
            offset += bytes;
        }
    }
}

// The check for room ends the calling block, so the call moves to a new one, which is returned.
// Only the call leads to `resume`.
static ir_block *protect(ir_kernel *kernel, ir_block *block, ir_block *resume,
                         const ir_numbers *live)
{
    ir_inst *call = block->insts.items[--block->insts.count];
    ir_block *push = PTX_NEW(kernel->arena, ir_block, 1), pop = {0};
    *push = (ir_block){.callee = block->callee, .reenters = true, .line = call->core.line};
    block->callee = NULL;
    block->reenters = false;
    kernel->site->line = call->core.line;

    ir_value top = kernel->stack_pointer, bytes = ir_word(saved_bytes(kernel, live));
    cw_ir_grow_stack(kernel, block, bytes, IR_STACK_UNIT);
    save_all(kernel, push, &pop, live);
    PTX_APPEND(kernel->arena, push->insts, call);
    cw_ir_append_form(kernel, &pop, "add.s32", IR_VALUES(top, top, bytes));
    IR_EACH_INST (inst, resume)
        PTX_APPEND(kernel->arena, pop.insts, inst);
    resume->insts = pop.insts;
    return push;
}

void cw_pass_save_live(ir_kernel *kernel)
{
    if (kernel->stack_pointer.kind == IR_NONE)
        return;
    uint32_t line = kernel->site->line;
    const ir_numbers *live_out = cw_ir_liveness(kernel).live_out;
    ir_blocks blocks = {0};
    IR_EACH_BLOCK (block, kernel->blocks) {
        PTX_APPEND(kernel->arena, blocks, block);
        if (!block->reenters)
            continue;
        ir_block *push =
            protect(kernel, block, block->successors.items[0], &live_out[block->index]);
        PTX_APPEND(kernel->arena, blocks, push);
    }
    kernel->blocks = blocks;
    kernel->site->line = line;
    cw_ir_link(kernel);
}
