// The walk over a kernel and its functions, a statement at a time.
#include "frontend/ptx/instructions.h"
#include "frontend/ptx/translate/translator.h"

enum { MOST_REGISTERS = 255, REGISTERS_PER_SM = 64 << 10, REGISTER_UNIT = 8 };

void cw_ptx_require(ptx_translator *t, unsigned target, unsigned version)
{
    const ptx_module *module = t->module;
    if (module->target < target)
        cw_ptx_refuse(t->site, "it needs .target sm_%u or later, and the module is for sm_%u",
                      target, module->target);
    if (module->version < version)
        cw_ptx_refuse(t->site, "it needs .version %u.%u or later, and the module has %u.%u",
                      version / 10, version % 10, module->version / 10, module->version % 10);
}

static void translate_instruction(ptx_translator *t, const ptx_statement *statement)
{
    t->statement = statement;
    t->site->opcode = statement->name->text;
    t->guard_counted = false;
    t->block->keeps_loop |= statement->keeps_loop;
    if (statement->guard) {
        ptx_operand guard = {
            .kind = PTX_NAME, .name = statement->guard, .negated = statement->guard_negated};
        t->guard = cw_ptx_source(t, &guard, CW_PRED, 0);
    } else {
        t->block->written++;
    }

    const cw_ptx_instruction *instruction = cw_ptx_instruction_of(statement->name->text);
    if (!instruction || !instruction->translate)
        cw_ptx_unsupported(t->site, "%s",
                           instruction ? instruction->note : "there is no such operation in PTX");
    instruction->translate(t);

    if (statement->guard && !t->guard_counted)
        cw_ptx_put(t, CW_INST_NOTHING, 0, 0, NULL);
    t->guard = (ir_value){0};
    t->site->opcode = NULL;
    if (cw_ir_terminator(t->block))
        cw_ptx_start_block(t, cw_ptx_new_block(t));
}

// Labels may be used before they are defined, so a scope starts by binding all of its own.
static void open_scope(ptx_translator *t, const ptx_statement *open)
{
    cw_ptx_enter_scope(t);
    for (const ptx_statement *label = open->next_label; label; label = label->next_label) {
        t->site->line = label->line;
        if (label->kind == PTX_LABEL)
            cw_ptx_bind(t, label->name,
                        (ptx_symbol){.kind = PTX_SYMBOL_LABEL, .block = cw_ptx_new_block(t)});
        else
            cw_ptx_bind(t, label->name, (ptx_symbol){.kind = PTX_SYMBOL_TARGETS, .targets = label});
    }
}

// Words that are written a byte at a time would otherwise be live from the start of the kernel.
static void clear_words(ptx_translator *t, const ptx_symbol *symbol)
{
    for (uint32_t i = 0; symbol->kind == PTX_SYMBOL_WORDS && i < cw_ptx_register_count(symbol); i++)
        cw_ptx_put_move(t, cw_ptx_register_of(t, symbol, i), ir_word(0));
}

static void declare(ptx_translator *t, const ptx_declaration *declaration)
{
    ptx_symbol symbol = cw_ptx_place(t, declaration, false);
    cw_ptx_bind(t, declaration->name, symbol);
    clear_words(t, &symbol);
}

static void translate_statement(ptx_translator *t, const ptx_statement *statement)
{
    t->site->line = statement->line;
    switch (statement->kind) {
    case PTX_INSTRUCTION: translate_instruction(t, statement); break;
    case PTX_DECLARATION: declare(t, statement->declaration); break;
    case PTX_OPEN: open_scope(t, statement); break;
    case PTX_CLOSE: cw_ptx_leave_scope(t); break;
    case PTX_LABEL: {
        ptx_symbol label = cw_ptx_look_up(t, statement->name);
        if (label.kind != PTX_SYMBOL_LABEL)
            cw_ptx_refuse(t->site, "%s is declared twice", statement->name->text);
        cw_ptx_start_block(t, label.block);
        break;
    }
    default: break;
    }
}

ptx_symbol *cw_ptx_place_formals(ptx_translator *t, const ptx_plan *plan)
{
    PTX_LIST(ptx_symbol) formals = {0};
    const ptx_declaration *lists[] = {plan->function->results, plan->function->parameters};
    for (size_t i = 0; i < CW_COUNT_OF(lists); i++)
        for (const ptx_declaration *formal = lists[i]; formal; formal = formal->next)
            PTX_APPEND(t->arena, formals, cw_ptx_place(t, formal, plan->takes_parameter_address));
    return formals.items;
}

void cw_ptx_translate_body(ptx_translator *t, const ptx_plan *plan, const ptx_symbol *formals)
{
    const ptx_function *function = plan->function;
    if (plan->is_dispatcher) {
        cw_ptx_dispatch(t, plan, formals);
        return;
    }
    ptx_frame caller = t->frame;
    t->site->line = function->line;
    t->site->opcode = NULL;
    if (function->obstacle)
        cw_ptx_refuse(t->site, "%s", function->obstacle);
    cw_ptx_enter_scope(t);
    t->frame = (ptx_frame){plan, function->is_kernel ? NULL : cw_ptx_new_block(t), t->depth};
    for (const ptx_declaration *result = function->results; result; result = result->next) {
        clear_words(t, formals);
        cw_ptx_bind(t, result->name, *formals++);
    }
    for (const ptx_declaration *formal = function->parameters; formal; formal = formal->next)
        cw_ptx_bind(t, formal->name, *formals++);

    ir_value stack_top = {0};
    if (plan->moves_stack)
        stack_top = cw_ptx_compute(t, "mov.b32", &t->kernel->stack_pointer);
    for (const ptx_statement *statement = function->body; statement; statement = statement->next)
        translate_statement(t, statement);

    if (t->frame.exit)
        cw_ptx_start_block(t, t->frame.exit);
    if (t->frame.exit && plan->moves_stack)
        cw_ptx_put_move(t, t->kernel->stack_pointer, stack_top);
    cw_ptx_leave_scope(t);
    t->frame = caller;
}

static ptx_symbol *place_kernel_parameters(ptx_translator *t, const ptx_function *function)
{
    cw_kernel_facts *facts = &t->kernel->facts;
    PTX_LIST(ptx_symbol) symbols = {0};
    PTX_LIST(cw_parameter) parameters = {0};
    for (const ptx_declaration *formal = function->parameters; formal; formal = formal->next) {
        t->site->line = formal->line;
        if (formal->space != CW_SPACE_PARAM || formal->bytes == 0)
            cw_ptx_refuse(t->site, "%s must be a .param with a size", formal->name->text);
        uint64_t offset = cw_round_up(facts->parameter_bytes, formal->alignment);
        facts->parameter_bytes = offset + formal->bytes;
        if (facts->parameter_bytes > CW_MAX_PARAMETER_BYTES)
            cw_ptx_refuse(t->site, "its parameters take more than %d bytes",
                          CW_MAX_PARAMETER_BYTES);
        PTX_APPEND(t->arena, parameters, (cw_parameter){offset, formal->bytes});
        PTX_APPEND(t->arena, symbols,
                   (ptx_symbol){PTX_SYMBOL_MEMORY, formal, CW_SPACE_PARAM, .address = offset});
    }
    facts->parameters = parameters.items;
    facts->parameter_count = parameters.count;
    return symbols.items;
}

static void set_launch_bounds(ir_kernel *kernel, const ptx_function *function)
{
    const uint32_t *block =
        function->required_block[0] ? function->required_block : function->max_block;
    uint64_t threads = cw_min((uint64_t)block[0] * block[1] * block[2], CW_MAX_BLOCK_THREADS);
    kernel->facts.max_threads = threads ? threads : CW_MAX_BLOCK_THREADS;
    uint64_t cap = function->max_registers ? function->max_registers : MOST_REGISTERS;
    if (threads) {
        uint64_t resident = cw_round_up(threads, CW_LANES) * cw_max(function->min_blocks, 1);
        // ptxas ignores a .minnctapersm that no SM could meet.
        uint64_t share = REGISTERS_PER_SM / resident / REGISTER_UNIT * REGISTER_UNIT;
        cap = cw_min(cap, cw_max(share, 32));
    }
    kernel->register_cap = cw_min(cap, MOST_REGISTERS);
}

// Gives a function that is not inlined the registers through which its callers reach it.
static void prepare_routine(ptx_translator *t, ptx_plan *plan)
{
    uint32_t first = t->kernel->registers.count;
    plan->entry = cw_ptx_new_block(t);
    plan->formals = cw_ptx_place_formals(t, plan);
    plan->return_address = cw_ptx_temporary(t, 4);
    for (uint32_t i = first; i < t->kernel->registers.count; i++)
        t->kernel->registers.items[i].crosses_calls = true;
}

// The entry block is left empty, for values that are worked out once.
static void translate_routine(ptx_translator *t, const ptx_plan *plan)
{
    t->routine = (ptx_routine){.entry = plan->entry, .level = plan->leader->height};
    t->local_top = plan->leader->frame_start;
    t->site->line = plan->function->line;
    plan->entry->is_entry = true;
    cw_ptx_start_block(t, plan->entry);
    if (plan->function->is_kernel && t->kernel->stack_pointer.kind != IR_NONE)
        cw_ptx_put_move(t, t->kernel->stack_pointer, ir_word(t->module->head.stack_bytes));
    cw_ptx_start_block(t, cw_ptx_new_block(t));
    if (plan->is_recursive) {
        cw_ptx_translate_recursive(t, plan);
        return;
    }
    cw_ptx_translate_body(t, plan, plan->formals);
    if (plan->function->is_kernel)
        cw_ptx_put(t, CW_INST_EXIT, 0, 0, NULL);
    else
        cw_ptx_put(t, CW_INST_JUMP, 0, 1, &plan->return_address);
}

void cw_ptx_translate(const ptx_module *module, const ptx_function *function, ir_kernel *kernel)
{
    ptx_translator t = {
        .module = module, .kernel = kernel, .site = kernel->site, .arena = kernel->arena};
    kernel->facts.ptx_version = module->version;
    kernel->facts.ptx_target = module->target;
    kernel->facts.constant_bytes = module->head.const_bytes;
    set_launch_bounds(kernel, function);

    ptx_plan *root = cw_ptx_survey(&t, function);
    IR_EACH (ptx_plan, plan, t.callees_first)
        if (!plan->is_inlined)
            prepare_routine(&t, plan);
    root->entry = cw_ptx_new_block(&t);
    root->formals = place_kernel_parameters(&t, function);
    root->frame_start = t.local_top;

    for (uint32_t i = t.callees_first.count; i-- > 0;)
        if (t.callees_first.items[i]->entry)
            translate_routine(&t, t.callees_first.items[i]);
    kernel->site->line = function->line;
    cw_ir_link(kernel);
}
