#include "frontend/ptx/ir/ir.h"

#include "frontend/ptx/base/limits.h"

#include <string.h>

const ir_form *cw_ir_form(ir_kernel *kernel, const char *opcode)
{
    size_t length = strlen(opcode);
    void **slot = cw_ptx_map_slot(kernel->arena, &kernel->forms, cw_ptx_hash_text(opcode, length));
    ir_form *form = *slot;
    if (form && strcmp(form->opcode, opcode) == 0)
        return form;

    form = PTX_NEW(kernel->arena, ir_form, 1);
    cw_error why;
    if (!cw_form_parse(opcode, &form->form, &why))
        cw_ptx_unsupported(kernel->site, "%s", why.text);
    form->opcode = cw_ptx_copy(kernel->arena, opcode, length + 1);
    cw_form_signature(&form->form, &form->signature);
    form->cost = cw_form_cost(&form->form);
    *slot = form;
    return form;
}

const char *cw_ir_move_opcode(unsigned bytes)
{
    return bytes == 0 ? "mov.pred" : bytes == 4 ? "mov.b32" : "mov.b64";
}

ir_value cw_ir_new_register(ir_kernel *kernel, unsigned bytes, unsigned level)
{
    if (kernel->registers.count == PTX_MAX_VALUES)
        cw_ptx_refuse(kernel->site, "it uses more than %d registers", PTX_MAX_VALUES);
    PTX_APPEND(kernel->arena, kernel->registers, (ir_register){.bytes = bytes, .level = level});
    return (ir_value){.kind = IR_REGISTER, .bytes = bytes, .bits = kernel->registers.count - 1};
}

ir_inst *cw_ir_append(ir_kernel *kernel, ir_block *block)
{
    if (kernel->inst_count++ == PTX_MAX_INSTS)
        cw_ptx_refuse(kernel->site, "it has more than %d instructions", PTX_MAX_INSTS);
    ir_inst *inst = PTX_NEW(kernel->arena, ir_inst, 1);
    inst->core.line = kernel->site->line;
    PTX_APPEND(kernel->arena, block->insts, inst);
    return inst;
}

void cw_ir_append_form(ir_kernel *kernel, ir_block *block, const char *opcode,
                       const ir_value *operands)
{
    cw_ir_set_form(kernel, cw_ir_append(kernel, block), opcode, operands);
}

static cw_cost cost_of(cw_inst_kind kind)
{
    switch (kind) {
    case CW_INST_NOTHING: return (cw_cost){CW_CLASS_INT_ADD, 0};
    case CW_INST_SPECIAL: return (cw_cost){CW_CLASS_SPECIAL, 1};
    case CW_INST_CLOCK: return (cw_cost){CW_CLASS_CLOCK, 1};
    case CW_INST_BARRIER: return (cw_cost){CW_CLASS_BARRIER, 1};
    case CW_INST_LOAD:
    case CW_INST_STORE:
    case CW_INST_ATOMIC:
    case CW_INST_COPY:
    case CW_INST_HINT:
    case CW_INST_MBARRIER:
    case CW_INST_SERVICE:
    case CW_INST_TEXTURE:
    case CW_INST_FENCE: return (cw_cost){CW_CLASS_MEMORY, 1};
    default: return (cw_cost){CW_CLASS_BRANCH, 1};
    }
}

void cw_ir_set(ir_kernel *kernel, ir_inst *inst, cw_inst_kind kind, unsigned results,
               unsigned sources, const ir_value *operands)
{
    inst->core.kind = kind;
    inst->core.cost = cost_of(kind);
    inst->core.result_count = results;
    inst->core.source_count = sources;
    inst->operands = cw_ptx_copy(kernel->arena, operands, (results + sources) * sizeof *operands);
}

void cw_ir_set_form(ir_kernel *kernel, ir_inst *inst, const char *opcode, const ir_value *operands)
{
    const ir_form *form = cw_ir_form(kernel, opcode);
    const cw_signature *signature = &form->signature;
    cw_ir_set(kernel, inst, signature->collective ? CW_INST_COLLECTIVE : CW_INST_COMPUTE,
              signature->result_count, signature->source_count, operands);
    inst->core.form = form->form;
    inst->core.cost = form->cost;
    if (signature->has_member_mask)
        inst->core.flags |= CW_INST_MEMBER_MASK;
}

void cw_ir_set_move(ir_kernel *kernel, ir_inst *inst, ir_value source)
{
    ir_value result = inst->operands[0];
    cw_ir_set_form(kernel, inst, cw_ir_move_opcode(result.bytes), IR_VALUES(result, source));
}

void cw_ir_set_trap(ir_kernel *kernel, ir_inst *inst, cw_trap_cause cause)
{
    cw_ir_set(kernel, inst, CW_INST_TRAP, 0, 0, NULL);
    inst->core.trap = cause;
}

void cw_ir_erase(ir_inst *inst)
{
    inst->core.kind = CW_INST_NOTHING;
    inst->core.cost = cost_of(CW_INST_NOTHING);
    inst->core.result_count = inst->core.source_count = 0;
    inst->core.arms.if_true = inst->core.arms.if_false = 0;
    if (!(inst->core.flags & CW_INST_COUNTED))
        inst->guard = (ir_value){0};
}

void cw_ir_sweep(ir_kernel *kernel)
{
    IR_EACH_BLOCK (block, kernel->blocks) {
        uint32_t kept = 0;
        IR_EACH_INST (inst, block)
            if (inst->core.kind != CW_INST_NOTHING || ir_is_guarded(inst))
                block->insts.items[kept++] = inst;
        block->insts.count = kept;
    }
}

// No caller's registers are of level 0, so any function may use that for a moment.
void cw_ir_grow_stack(ir_kernel *kernel, ir_block *block, ir_value bytes, uint32_t alignment)
{
    ir_value top = kernel->stack_pointer, overflows = cw_ir_new_register(kernel, 0, 0);
    ir_value fits = cw_ir_new_register(kernel, 0, 0);
    cw_ir_append_form(kernel, block, "sub.s32", IR_VALUES(top, top, bytes));
    if (alignment > IR_STACK_UNIT || bytes.kind != IR_IMMEDIATE || bytes.bits % IR_STACK_UNIT)
        cw_ir_append_form(kernel, block, "and.b32",
                          IR_VALUES(top, top, ir_word(0 - cw_max(alignment, IR_STACK_UNIT))));
    cw_ir_append_form(kernel, block, "setp.lt.s32", IR_VALUES(overflows, fits, top, ir_word(0)));
    ir_inst *trap = cw_ir_append(kernel, block);
    cw_ir_set_trap(kernel, trap, CW_TRAP_STACK_OVERFLOW);
    trap->guard = overflows;
}

ir_inst *cw_ir_terminator(const ir_block *block)
{
    if (block->insts.count == 0)
        return NULL;
    ir_inst *last = block->insts.items[block->insts.count - 1];
    cw_inst_kind kind = last->core.kind;
    bool leaves = kind == CW_INST_BRANCH || kind == CW_INST_JUMP || kind == CW_INST_EXIT ||
                  kind == CW_INST_TRAP;
    return leaves ? last : NULL;
}

static void add_edge(ir_kernel *kernel, ir_block *from, ir_block *to)
{
    PTX_APPEND(kernel->arena, from->successors, to);
    PTX_APPEND(kernel->arena, to->predecessors, from);
}

void cw_ir_link(ir_kernel *kernel)
{
    uint32_t index = 0;
    IR_EACH_BLOCK (block, kernel->blocks) {
        block->index = index++;
        block->successors.count = block->predecessors.count = 0;
    }
    IR_EACH_BLOCK (block, kernel->blocks) {
        IR_EACH_BLOCK (target, block->targets)
            add_edge(kernel, block, target);
        const ir_inst *last = cw_ir_terminator(block);
        bool falls_through = !last || ir_is_guarded(last) || block->callee;
        if (falls_through && block->index + 1 < kernel->blocks.count)
            add_edge(kernel, block, kernel->blocks.items[block->index + 1]);
    }
}
