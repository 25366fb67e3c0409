// Branches, calls and the ways to stop.
#include "frontend/ptx/translate/translator.h"

#include <string.h>

static void put_branch(ptx_translator *t, ir_block *target)
{
    cw_ptx_put(t, CW_INST_BRANCH, 0, 0, NULL);
    PTX_APPEND(t->arena, t->block->targets, target);
}

static ir_value label_value(ir_block *block)
{
    return (ir_value){.kind = IR_LABEL, .bytes = 4, .block = block};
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

// Sends the lanes whose guard is false to the block that it returns, which the caller must start.
// What follows needs no guard.
static ir_block *branch_around(ptx_translator *t)
{
    ir_block *after = cw_ptx_new_block(t);
    if (t->guard.kind == IR_NONE)
        return after;
    cw_ptx_put(t, CW_INST_NOTHING, 0, 0, NULL);
    t->guard.negate = !t->guard.negate;
    put_branch(t, after);
    t->guard = (ir_value){0};
    cw_ptx_start_block(t, cw_ptx_new_block(t));
    return after;
}

void cw_ptx_bra(ptx_translator *t)
{
    cw_ptx_modifiers(t, PTX_IN(UNI), 0, 0);
    put_branch(t, find_label(t, cw_ptx_operands(t, 1, 1), PTX_SYMBOL_LABEL).block);
}

// The target is picked by a chain of selections that costs what one read of a table would.
// An index past the end of the list traps.
void cw_ptx_brx(ptx_translator *t)
{
    if (!PTX_CHOSEN(cw_ptx_modifiers(t, PTX_IN(IDX) | PTX_IN(UNI), 0, 0), IDX))
        cw_ptx_refuse(t->site, ".idx is missing");
    const ptx_operand *operands = cw_ptx_operands(t, 2, 2);
    const ptx_statement *list = find_label(t, &operands[1], PTX_SYMBOL_TARGETS).targets;
    ir_value index = cw_ptx_source(t, &operands[0], CW_U32, 0);
    ir_block *after = branch_around(t), *trap = cw_ptx_new_block(t);

    ir_value chosen = label_value(trap);
    uint32_t first = t->block->insts.count;
    PTX_APPEND(t->arena, t->block->targets, trap);
    for (uint32_t i = 0; i < list->operand_count; i++) {
        ir_block *target = find_label(t, &list->operands[i], PTX_SYMBOL_LABEL).block;
        ir_value taken = cw_ptx_compute(t, "setp.eq.u32", IR_VALUES(index, ir_word(i)));
        chosen = cw_ptx_compute(t, "selp.b32", IR_VALUES(label_value(target), chosen, taken));
        PTX_APPEND(t->arena, t->block->targets, target);
    }
    for (uint32_t i = first + 2; i < t->block->insts.count; i++)
        t->block->insts.items[i]->core.cost.repeat = 0;
    cw_ptx_put(t, CW_INST_JUMP, 0, 1, &chosen);
    cw_ptx_start_block(t, trap);
    cw_ptx_put(t, CW_INST_TRAP, 0, 0, NULL);
    cw_ptx_start_block(t, after);
}

void cw_ptx_ret(ptx_translator *t)
{
    cw_ptx_modifiers(t, PTX_IN(UNI), 0, 0);
    cw_ptx_operands(t, 0, 0);
    if (t->frame.exit)
        put_branch(t, t->frame.exit);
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

static const ptx_function *find_callee(ptx_translator *t, const ptx_operand *operand)
{
    if (operand->kind != PTX_NAME)
        cw_ptx_refuse(t->site, "the function is missing");
    if (cw_ptx_symbol_of(t, operand).kind == PTX_SYMBOL_REGISTER)
        cw_ptx_unsupported(t->site, "calls through a pointer are not implemented");
    const ptx_function *function = operand->name->function;
    if (!function || function->is_kernel)
        cw_ptx_refuse(t->site, "%s is not a declared .func", operand->name->text);
    return function;
}

// The items of a call's list of results or arguments, which may be absent.
static const ptx_operand *actuals(ptx_translator *t, const ptx_operand *list,
                                  const ptx_declaration *formals, uint32_t *count)
{
    if (list && list->kind != PTX_GROUP && !list->parenthesised)
        cw_ptx_refuse(t->site, "arguments must be in parentheses");
    uint32_t given = !list ? 0 : list->kind == PTX_GROUP ? list->count : 1;
    for (*count = 0; formals; formals = formals->next)
        ++*count;
    if (given != *count)
        cw_ptx_refuse(t->site, "it lists %u values where the function has %u", given, *count);
    return list && list->kind == PTX_GROUP ? list->items : list;
}

static void inline_body(ptx_translator *t, const ptx_plan *callee, const ptx_symbol *formals)
{
    const ptx_statement *call = t->statement;
    cw_ptx_translate_body(t, callee, formals);
    t->statement = call;
    t->site->line = call->line;
    t->site->opcode = call->name->text;
    t->guard_counted = true;
}

static void branch_and_return(ptx_translator *t, ptx_plan *callee)
{
    ir_block *resume = cw_ptx_new_block(t);
    callee->frame_start = cw_max(callee->frame_start, t->local_top);
    cw_ptx_put_move(t, callee->return_address, label_value(resume));
    cw_ptx_put(t, CW_INST_BRANCH, 0, 0, NULL);
    t->block->callee = callee->entry;
    cw_ptx_start_block(t, resume);
}

void cw_ptx_call(ptx_translator *t)
{
    cw_ptx_modifiers(t, PTX_IN(UNI), 0, 0);
    const ptx_operand *operands = cw_ptx_operands(t, 1, 4);
    uint32_t at = cw_ptx_callee_position(t->statement), count = t->statement->operand_count;
    const ptx_function *function = find_callee(t, &operands[at]);
    if (!function->body && strcmp(function->name->text, "__assertfail") == 0) {
        cw_ptx_put(t, CW_INST_TRAP, 0, 0, NULL);
        return;
    }
    if (!function->body)
        cw_ptx_unsupported(t->site, "%s is not defined in this module", function->name->text);
    cw_ptx_operands(t, at + 1, at + 2);

    uint32_t result_count, argument_count;
    const ptx_operand *results = actuals(t, at ? operands : NULL, function->results, &result_count);
    const ptx_operand *arguments = actuals(t, at + 1 < count ? &operands[at + 1] : NULL,
                                           function->parameters, &argument_count);
    ptx_plan *callee = cw_ptx_map_find(&t->plans, (uintptr_t)function);
    uint64_t local_top = t->local_top;
    const ptx_symbol *formals =
        callee->is_inlined ? cw_ptx_place_formals(t, callee) : callee->formals;

    ir_block *after = branch_around(t);
    for (uint32_t i = 0; i < argument_count; i++)
        cw_ptx_pass_argument(t, &arguments[i], &formals[result_count + i]);
    if (callee->is_inlined)
        inline_body(t, callee, formals);
    else
        branch_and_return(t, callee);
    for (uint32_t i = 0; i < result_count; i++)
        cw_ptx_take_result(t, &results[i], &formals[i]);
    cw_ptx_start_block(t, after);
    t->local_top = local_top;
}
