// Branches and the ways to stop.
#include "frontend/ptx/translate/translator.h"

void cw_ptx_put_branch(ptx_translator *t, ir_block *target)
{
    cw_ptx_put(t, CW_INST_BRANCH, 0, 0, NULL);
    PTX_APPEND(t->arena, t->block->targets, target);
}

static ptx_symbol find_label(ptx_translator *t, const ptx_operand *operand, ptx_symbol_kind kind)
{
    const char *wanted = kind == PTX_SYMBOL_LABEL ? "a label" : "a .branchtargets list";
    if (operand->kind != PTX_NAME || operand->bits)
        cw_ptx_refuse(t->site, "an operand must be %s", wanted);
    ptx_symbol symbol = cw_ptx_symbol_of(t, operand);
    if (symbol.kind != kind)
        cw_ptx_refuse(t->site, "%s is not %s in this scope", operand->name->text, wanted);
    return symbol;
}

ir_block *cw_ptx_branch_around(ptx_translator *t)
{
    ir_block *after = cw_ptx_new_block(t);
    if (t->guard.kind == IR_NONE)
        return after;
    cw_ptx_put(t, CW_INST_NOTHING, 0, 0, NULL);
    t->guard.negate = !t->guard.negate;
    cw_ptx_put_branch(t, after);
    t->guard = (ir_value){0};
    cw_ptx_start_block(t, cw_ptx_new_block(t));
    return after;
}

void cw_ptx_bra(ptx_translator *t)
{
    cw_ptx_modifiers(t, PTX_IN(UNI), 0, 0);
    cw_ptx_put_branch(t, find_label(t, cw_ptx_operands(t, 1, 1), PTX_SYMBOL_LABEL).block);
}

void cw_ptx_put_trap(ptx_translator *t, cw_trap_cause cause)
{
    cw_ptx_put(t, CW_INST_TRAP, 0, 0, NULL)->core.trap = cause;
}

// The target is picked by a chain of selections that costs what one read of a table would.
void cw_ptx_put_switch(ptx_translator *t, ir_value key, const ptx_case *cases, uint32_t count,
                       cw_trap_cause cause)
{
    ir_block *trap = cw_ptx_new_block(t);
    ir_value chosen = ir_label(trap);
    uint32_t first = t->block->insts.count;
    PTX_APPEND(t->arena, t->block->targets, trap);
    for (uint32_t i = 0; i < count; i++) {
        ir_value taken = cw_ptx_compute(t, key.bytes == 8 ? "setp.eq.u64" : "setp.eq.u32",
                                        IR_VALUES(key, ir_immediate(cases[i].key, key.bytes)));
        chosen = cw_ptx_compute(t, "selp.b32", IR_VALUES(ir_label(cases[i].block), chosen, taken));
        PTX_APPEND(t->arena, t->block->targets, cases[i].block);
    }
    for (uint32_t i = first + 2; i < t->block->insts.count; i++)
        t->block->insts.items[i]->core.cost.repeat = 0;
    cw_ptx_put(t, CW_INST_JUMP, 0, 1, &chosen);
    cw_ptx_start_block(t, trap);
    cw_ptx_put_trap(t, cause);
}

void cw_ptx_brx(ptx_translator *t)
{
    if (!PTX_CHOSEN(cw_ptx_modifiers(t, PTX_IN(IDX) | PTX_IN(UNI), 0, 0), IDX))
        cw_ptx_refuse(t->site, ".idx is missing");
    const ptx_operand *operands = cw_ptx_operands(t, 2, 2);
    const ptx_statement *list = find_label(t, &operands[1], PTX_SYMBOL_TARGETS).targets;
    ir_value index = cw_ptx_source(t, &operands[0], CW_U32, 0);
    ir_block *after = cw_ptx_branch_around(t);

    ptx_case *cases = PTX_NEW(t->arena, ptx_case, list->operand_count);
    for (uint32_t i = 0; i < list->operand_count; i++)
        cases[i] = (ptx_case){i, find_label(t, &list->operands[i], PTX_SYMBOL_LABEL).block};
    cw_ptx_put_switch(t, index, cases, list->operand_count, CW_TRAP_WRITTEN);
    cw_ptx_start_block(t, after);
}

void cw_ptx_ret(ptx_translator *t)
{
    cw_ptx_modifiers(t, PTX_IN(UNI), 0, 0);
    cw_ptx_operands(t, 0, 0);
    if (t->frame.exit)
        cw_ptx_put_branch(t, t->frame.exit);
    else
        cw_ptx_put(t, CW_INST_EXIT, 0, 0, NULL);
}

static void put_stop(ptx_translator *t, cw_inst_kind kind)
{
    cw_ptx_modifiers(t, 0, 0, 0);
    cw_ptx_operands(t, 0, 0);
    cw_ptx_put(t, kind, 0, 0, NULL);
}

void cw_ptx_exit(ptx_translator *t)
{
    put_stop(t, CW_INST_EXIT);
}

void cw_ptx_trap(ptx_translator *t)
{
    put_stop(t, CW_INST_TRAP);
}
