// Adding instructions and blocks to the kernel.
#include "frontend/ptx/translate/translator.h"

#include <stdio.h>
#include <string.h>

ir_block *cw_ptx_new_block(ptx_translator *t)
{
    return PTX_NEW(t->arena, ir_block, 1);
}

void cw_ptx_start_block(ptx_translator *t, ir_block *block)
{
    block->line = t->site->line;
    PTX_APPEND(t->arena, t->kernel->blocks, block);
    t->block = block;
}

ir_value cw_ptx_temporary(ptx_translator *t, unsigned bytes)
{
    return cw_ir_new_register(t->kernel, bytes, t->routine.level);
}

// The first instruction under a guard is the one that counts the statement.
static ir_inst *append_guarded(ptx_translator *t)
{
    ir_inst *inst = cw_ir_append(t->kernel, t->block);
    inst->guard = t->guard;
    if (ir_is_guarded(inst) && !t->guard_counted)
        inst->core.flags = CW_INST_COUNTED;
    t->guard_counted = true;
    return inst;
}

ir_inst *cw_ptx_put(ptx_translator *t, cw_inst_kind kind, unsigned results, unsigned sources,
                    const ir_value *operands)
{
    ir_inst *inst = append_guarded(t);
    cw_ir_set(t->kernel, inst, kind, results, sources, operands);
    return inst;
}

ir_inst *cw_ptx_put_form(ptx_translator *t, const char *opcode, const ir_value *operands)
{
    ir_inst *inst = append_guarded(t);
    cw_ir_set_form(t->kernel, inst, opcode, operands);
    return inst;
}

void cw_ptx_put_move(ptx_translator *t, ir_value result, ir_value source)
{
    cw_ptx_put_form(t, cw_ir_move_opcode(result.bytes), IR_VALUES(result, source));
}

void cw_ptx_put_extended(ptx_translator *t, ir_value result, cw_type result_type, ir_value source,
                         cw_type type)
{
    unsigned from = cw_types[type].bytes, to = cw_types[result_type].bytes;
    if (to <= from) {
        cw_ptx_put_move(t, result, source);
        return;
    }
    char opcode[32], sign = cw_types[type].kind == CW_KIND_SIGNED ? 's' : 'u';
    (void)snprintf(opcode, sizeof opcode, "cvt.%c%u.%c%u", sign, 8 * to, sign, 8 * from);
    cw_ptx_put_form(t, opcode, IR_VALUES(result, source));
}

ir_value cw_ptx_compute(ptx_translator *t, const char *opcode, const ir_value *sources)
{
    const cw_signature *signature = &cw_ir_form(t->kernel, opcode)->signature;
    ir_value operands[CW_MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < signature->result_count; i++)
        operands[i] = cw_ptx_temporary(t, ir_storage(signature->types[i]));
    memcpy(&operands[signature->result_count], sources, signature->source_count * sizeof *sources);
    cw_ir_append_form(t->kernel, t->block, opcode, operands);
    return operands[0];
}

ir_value cw_ptx_read_special(ptx_translator *t, cw_special special)
{
    const cw_special_row *row = &cw_specials[special];
    ir_value result = cw_ptx_temporary(t, row->bytes);
    ir_inst *inst = cw_ir_append(t->kernel, t->block);
    cw_ir_set(t->kernel, inst, row->scope == CW_PER_MOMENT ? CW_INST_CLOCK : CW_INST_SPECIAL, 1, 0,
              &result);
    inst->core.special = special;
    return result;
}
