// A first walk over the kernel's call graph, for what must be known before any of it is translated:
// which functions are inlined, and where each shared variable lies.
#include "frontend/ptx/translate/translator.h"

// A function that is called from several places is inlined only up to this size, which keeps the
// kernel's size linear in the text's.
enum { MOST_COPIED_STATEMENTS = 400 };

typedef struct survey {
    ptx_translator *t;
    PTX_LIST(uint64_t *) dynamic_addresses; // of .extern .shared arrays
    uint64_t dynamic_alignment;
    ptx_map formals; // the .param variables of each function
    uint32_t depth;
} survey;

static ptx_plan *plan_function(survey *s, const ptx_function *function);

static void place_shared(survey *s, const ptx_declaration *variable)
{
    ptx_translator *t = s->t;
    if (variable->space != CW_SPACE_SHARED)
        return;
    void **slot = cw_ptx_map_slot(t->arena, &t->shared_variables, (uintptr_t)variable);
    if (*slot)
        return;
    uint64_t *address = *slot = PTX_NEW(t->arena, uint64_t, 1);
    if (variable->is_extern) {
        PTX_APPEND(t->arena, s->dynamic_addresses, address);
        s->dynamic_alignment = cw_max(s->dynamic_alignment, variable->alignment);
        return;
    }
    uint64_t *top = &t->kernel->facts.shared_bytes;
    *address = cw_round_up(*top, variable->alignment);
    *top = *address + variable->bytes;
    if (*top > PTX_MAX_SHARED_BYTES)
        cw_ptx_refuse(t->site, "%s takes it past %d bytes of shared memory", variable->name->text,
                      PTX_MAX_SHARED_BYTES);
}

static uint64_t formal_key(const ptx_function *function, const ptx_name *name)
{
    return (uintptr_t)name ^ ptx_hash_step(0, function->number);
}

static void note_formals(survey *s, const ptx_function *function, ptx_declaration *formals)
{
    for (ptx_declaration *formal = formals; formal && !function->is_kernel; formal = formal->next)
        if (formal->space == CW_SPACE_PARAM)
            *cw_ptx_map_slot(s->t->arena, &s->formals, formal_key(function, formal->name)) = formal;
}

// Outside brackets and calls, the name of a variable stands for its address.
static void survey_operand(survey *s, ptx_plan *plan, const ptx_operand *operand, bool is_value)
{
    if (operand->kind == PTX_ADDRESS || operand->kind == PTX_INDEXED || operand->kind == PTX_VECTOR)
        for (uint32_t i = 0; i < operand->count; i++)
            survey_operand(s, plan, &operand->items[i], is_value && operand->kind == PTX_VECTOR);
    if (operand->kind != PTX_NAME && operand->kind != PTX_ELEMENT)
        return;
    if (operand->name->variable)
        place_shared(s, operand->name->variable);
    if (is_value && cw_ptx_map_find(&s->formals, formal_key(plan->function, operand->name)))
        plan->takes_parameter_address = true;
}

uint32_t cw_ptx_callee_position(const ptx_statement *call)
{
    return call->operand_count > 1 &&
           (call->operands[0].kind == PTX_GROUP || call->operands[0].parenthesised);
}

// What is wrong with a call is left for its translation to report.
static void survey_call(survey *s, ptx_plan *plan, const ptx_statement *call)
{
    if (call->operand_count == 0)
        return;
    const ptx_operand *target = &call->operands[cw_ptx_callee_position(call)];
    const ptx_function *function = target->kind == PTX_NAME ? target->name->function : NULL;
    if (!function || !function->body || function->is_kernel)
        return;
    ptx_plan *callee = plan_function(s, function);
    s->t->site->line = call->line;
    if (!callee->surveyed) {
        s->t->site->opcode = call->name->text;
        cw_ptx_unsupported(s->t->site, "%s is recursive", function->name->text);
    }
    callee->calls++;
    plan->height = cw_max(plan->height, callee->height + 1);
    PTX_APPEND(s->t->arena, plan->callees, callee);
}

static void survey_instruction(survey *s, ptx_plan *plan, const ptx_statement *statement)
{
    bool is_call = ptx_opcode_is(statement, "call");
    for (uint32_t i = 0; i < statement->operand_count; i++)
        survey_operand(s, plan, &statement->operands[i], !is_call);
    if (is_call)
        survey_call(s, plan, statement);
}

static void check_depth(survey *s, uint32_t depth)
{
    if (depth > PTX_MAX_CALL_DEPTH)
        cw_ptx_refuse(s->t->site, "calls are nested more than %d deep", PTX_MAX_CALL_DEPTH);
}

static ptx_plan *plan_function(survey *s, const ptx_function *function)
{
    ptx_translator *t = s->t;
    void **slot = cw_ptx_map_slot(t->arena, &t->plans, (uintptr_t)function);
    if (*slot)
        return *slot;
    ptx_plan *plan = *slot = PTX_NEW(t->arena, ptx_plan, 1);
    plan->function = function;
    check_depth(s, s->depth++);
    note_formals(s, function, function->results);
    note_formals(s, function, function->parameters);
    for (const ptx_statement *statement = function->body; statement; statement = statement->next) {
        t->site->line = statement->line;
        plan->size++;
        if (statement->kind == PTX_DECLARATION)
            place_shared(s, statement->declaration);
        else if (statement->kind == PTX_INSTRUCTION)
            survey_instruction(s, plan, statement);
    }
    s->depth--;
    check_depth(s, plan->height);
    plan->surveyed = true;
    PTX_APPEND(t->arena, t->callees_first, plan);
    return plan;
}

static void choose_inlining(ptx_translator *t, const ptx_plan *root)
{
    uint64_t total = 0;
    IR_EACH (ptx_plan, plan, t->callees_first) {
        IR_EACH (ptx_plan, callee, plan->callees)
            plan->size += callee->is_inlined ? callee->size : 0;
        plan->is_inlined = plan->calls <= 1 || plan->size <= MOST_COPIED_STATEMENTS;
        total += plan == root || !plan->is_inlined ? plan->size : 0;
    }
    t->site->line = root->function->line;
    if (total > PTX_MAX_INSTS)
        cw_ptx_refuse(t->site, "it has more than %d statements", PTX_MAX_INSTS);
}

ptx_plan *cw_ptx_survey(ptx_translator *t, const ptx_function *kernel)
{
    survey s = {.t = t, .dynamic_alignment = 1};
    ptx_plan *root = plan_function(&s, kernel);
    choose_inlining(t, root);

    uint64_t *top = &t->kernel->facts.shared_bytes;
    *top = cw_round_up(*top, s.dynamic_alignment);
    IR_EACH (uint64_t, address, s.dynamic_addresses)
        *address = *top;
    return root;
}
