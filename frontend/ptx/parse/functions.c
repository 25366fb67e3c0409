// Kernels, functions and the statements of their bodies.
#include "frontend/ptx/parse/parser.h"

#include <stdio.h>
#include <string.h>

#define KEPT(field) offsetof(ptx_function, field)

// The directives between a function's parameters and its body.
static const struct directive {
    const char *name;
    uint8_t least, most; // numbers that follow it
    size_t kept_at;      // 0 if they are dropped
    const char *obstacle;
} directives[] = {
    {".maxntid", 1, 3, KEPT(max_block), NULL},
    {".reqntid", 1, 3, KEPT(required_block), NULL},
    {".maxnreg", 1, 1, KEPT(max_registers), NULL},
    {".minnctapersm", 1, 1, KEPT(min_blocks), NULL},
    {".maxnctapersm", 1, 1, KEPT(min_blocks), NULL},
    {".noreturn", 0, 0, 0, NULL},
    {".abi_preserve", 1, 1, 0, NULL},
    {".abi_preserve_control", 1, 1, 0, NULL},
    {".maxclusterrank", 1, 1, 0, NULL},
    {".reqnctapercluster", 1, 3, 0, "clusters are not supported"},
    {".explicitcluster", 0, 0, 0, "clusters are not supported"},
    {".blocksareclusters", 0, 0, 0, "clusters are not supported"},
};

void cw_ptx_begin_function(ptx_parser *parser, bool is_kernel)
{
    ptx_function *function = PTX_NEW(&parser->module->arena, ptx_function, 1);
    function->is_kernel = is_kernel;
    parser->function = function;
    parser->source = parser->caller = (ptx_position){0};
    parser->function_keeps_loops = parser->unit_keeps_loops;
    parser->parameter_tail = &function->results;
    parser->body_tail = &function->body;
}

void cw_ptx_name_function(ptx_parser *parser, ptx_word word)
{
    ptx_function *function = parser->function;
    function->name = word.name;
    function->line = word.line;
    parser->parameter_tail = &function->parameters;
    if (function->is_kernel)
        parser->site->kernel = word.name->text;
    if (function->is_kernel && function->results)
        cw_ptx_refuse(parser->site, "a kernel cannot return a value");
    if (word.name->variable)
        cw_ptx_refuse(parser->site, "%s is defined twice", word.name->text);
    cw_ptx_note_name(parser, word.name, parser->linkage);
    if (!word.name->function) {
        ptx_module *module = parser->module;
        const char *text = word.name->text;
        word.name->function = function;
        function->number = ++module->function_count;
        module->names_hash =
            ptx_hash_step(module->names_hash, cw_ptx_hash_text(text, strlen(text)));
    }
}

// Each module has a range of its own, so that one's pointer is not taken for a function of another.
// An address is even, since C++ marks a pointer to a virtual member by its lowest bit.
uint64_t cw_ptx_function_address(const ptx_module *module, const ptx_function *function)
{
    const uint64_t first = 1ULL << 46, starts = 1ULL << 41, spacing = 16;
    return first + (module->names_hash % starts + function->number) * spacing;
}

void cw_ptx_note_pointers(ptx_parser *parser, const ptx_operand *operand)
{
    if (operand->kind == PTX_NAME && operand->name->function)
        PTX_APPEND(&parser->module->arena, parser->module->pointed_to, operand->name);
    for (uint32_t i = 0; operand->kind == PTX_VECTOR && i < operand->count; i++)
        cw_ptx_note_pointers(parser, &operand->items[i]);
}

void cw_ptx_tune_function(ptx_parser *parser, const ptx_name *directive, uint32_t count)
{
    const struct directive *row = directives, *end = directives + CW_COUNT_OF(directives);
    while (row < end && strcmp(row->name, directive->text) != 0)
        row++;
    if (row == end)
        cw_ptx_refuse(parser->site, "unknown directive %s", directive->text);
    if (count < row->least || count > row->most)
        cw_ptx_refuse(parser->site, "%s cannot take %u numbers", row->name, count);
    parser->operands.count -= count;
    if (row->obstacle)
        parser->function->obstacle = row->obstacle;
    for (uint32_t i = 0; row->kept_at && i < row->most; i++) {
        uint64_t value = i < count ? parser->operands.items[parser->operands.count + i].bits : 1;
        if (value == 0 || value > UINT16_MAX)
            cw_ptx_refuse(parser->site, "%s takes numbers from 1 to %d", row->name, UINT16_MAX);
        ((uint32_t *)((char *)parser->function + row->kept_at))[i] = value;
    }
}

// A definition takes the place of an earlier declaration, which aliases may already point to.
void cw_ptx_end_function(ptx_parser *parser)
{
    ptx_function *function = parser->function, *known = function->name->function;
    if (!function->max_registers && !function->max_block[0] && !function->required_block[0])
        function->max_registers = parser->register_limit;
    if (function != known && function->body) {
        parser->site->kernel = NULL;
        if (known->body)
            cw_ptx_refuse(parser->site, "%s is defined twice, first on line %u",
                          function->name->text,
                          cw_source_locate(parser->site->source, known->line).line);
        function->number = known->number;
        *known = *function;
    }
    parser->function = NULL;
    parser->site->kernel = NULL;
}

void cw_ptx_alias(ptx_parser *parser, ptx_name *alias, const ptx_name *function)
{
    if (!function->function || !alias->function || alias->function->body)
        cw_ptx_refuse(parser->site, ".alias needs two declared functions, the first with no body");
    alias->function = function->function;
}

ptx_statement *cw_ptx_add_statement(ptx_parser *parser, ptx_statement_kind kind, uint32_t line)
{
    ptx_statement *statement = PTX_NEW(&parser->module->arena, ptx_statement, 1);
    statement->kind = kind;
    statement->line = line;
    *parser->body_tail = statement;
    parser->body_tail = &statement->next;
    return statement;
}

void cw_ptx_open_scope(ptx_parser *parser)
{
    ptx_statement *open = cw_ptx_add_statement(parser, PTX_OPEN, parser->site->line);
    PTX_APPEND(parser->scratch, parser->scopes, open);
}

void cw_ptx_close_scope(ptx_parser *parser)
{
    cw_ptx_add_statement(parser, PTX_CLOSE, parser->site->line);
    parser->scopes.count--;
}

static ptx_statement *add_named(ptx_parser *parser, ptx_statement_kind kind, ptx_word word,
                                uint32_t count)
{
    ptx_statement *statement = cw_ptx_add_statement(parser, kind, word.line);
    statement->name = word.name;
    statement->operands = cw_ptx_gather(parser, PTX_VECTOR, count).items;
    statement->operand_count = count;
    return statement;
}

uint32_t cw_ptx_push_labels(ptx_parser *parser, const ptx_name *stem, uint64_t count)
{
    if (count == 0)
        cw_ptx_refuse(parser->site, "the range of labels %.200s<0> is empty", stem->text);
    const size_t room = strlen(stem->text) + sizeof "4294967295";
    char *text = cw_ptx_allocate(parser->scratch, room);
    for (uint32_t i = 0; i < count; i++) {
        const size_t length = (size_t)snprintf(text, room, "%s%u", stem->text, i);
        parser->ranged_label_bytes += length;
        if (parser->ranged_label_bytes > PTX_MAX_RANGED_LABEL_BYTES)
            cw_ptx_refuse(parser->site, "ranges of labels stand for more than 1 MiB of names");
        cw_ptx_push(parser, cw_ptx_named(cw_ptx_intern(parser->module, text, length)));
    }
    return (uint32_t)count;
}

void cw_ptx_add_label(ptx_parser *parser, ptx_word word, uint32_t count)
{
    ptx_statement *label = add_named(parser, count ? PTX_TARGETS : PTX_LABEL, word, count);
    ptx_statement *open = parser->scopes.items[parser->scopes.count - 1];
    label->next_label = open->next_label;
    open->next_label = label;
    parser->site->opcode = NULL;
}

// The pragma is about the loop, the function or the unit that it stands in.
void cw_ptx_keep_loops(ptx_parser *parser)
{
    if (parser->scopes.count)
        parser->keeps_next_loop = true;
    else if (parser->function)
        parser->function_keeps_loops = true;
    else
        parser->unit_keeps_loops = true;
}

void cw_ptx_begin_prototype(ptx_parser *parser, ptx_word word)
{
    parser->prototype = PTX_NEW(&parser->module->arena, ptx_function, 1);
    parser->parameter_tail = &parser->prototype->results;
    add_named(parser, PTX_PROTOTYPE, word, 0)->prototype = parser->prototype;
}

void cw_ptx_name_prototype(ptx_parser *parser)
{
    parser->parameter_tail = &parser->prototype->parameters;
}

// The functions of a list are alike, so the first serves as its prototype.
void cw_ptx_add_call_targets(ptx_parser *parser, ptx_word word, uint32_t count)
{
    ptx_statement *list = add_named(parser, PTX_PROTOTYPE, word, count);
    if (list->operands[0].kind == PTX_NAME)
        list->prototype = list->operands[0].name->function;
}

static void append_text(ptx_parser *parser, const char *text)
{
    for (; *text; text++)
        PTX_APPEND(parser->scratch, parser->opcode, *text);
}

// For modifiers that are set apart by spaces, as in `ld .global .u32`.
void cw_ptx_extend_opcode(ptx_parser *parser, const ptx_name *opcode, const ptx_name *modifier)
{
    if (parser->opcode.count == 0)
        append_text(parser, opcode->text);
    append_text(parser, modifier->text);
}

ptx_statement *cw_ptx_add_instruction(ptx_parser *parser, ptx_word opcode, uint32_t count)
{
    if (parser->opcode.count)
        opcode.name = cw_ptx_intern(parser->module, parser->opcode.items, parser->opcode.count);
    parser->opcode.count = 0;
    parser->site->opcode = NULL;
    cw_ptx_note_origin(parser, opcode);
    ptx_statement *instruction = add_named(parser, PTX_INSTRUCTION, opcode, count);
    instruction->keeps_loop = parser->keeps_next_loop || parser->function_keeps_loops;
    parser->keeps_next_loop = false;
    if (parser->demotes_doubles && strstr(opcode.name->text, ".f64"))
        parser->function->obstacle = "doubles under .target map_f64_to_f32 are not supported";
    if (!opcode.name->is_opcode)
        PTX_APPEND(&parser->module->arena, parser->module->first_uses, instruction);
    opcode.name->is_opcode = true;
    if (!ptx_opcode_is(instruction, "call"))
        for (uint32_t i = 0; i < count; i++)
            cw_ptx_note_pointers(parser, &instruction->operands[i]);
    return instruction;
}
