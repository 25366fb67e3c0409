// Kernels, functions and the statements of their bodies.
#include "frontend/ptx/parse/parser.h"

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
    if (!word.name->function) {
        word.name->function = function;
        function->number = ++parser->module->function_count;
    }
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
    if (function != known && function->body) {
        parser->site->kernel = NULL;
        if (known->body)
            cw_ptx_refuse(parser->site, "%s is defined twice, first on line %u",
                          function->name->text, known->line);
        function->number = known->number;
        *known = *function;
    }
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

void cw_ptx_add_label(ptx_parser *parser, ptx_word word, uint32_t count)
{
    ptx_statement *label = add_named(parser, count ? PTX_TARGETS : PTX_LABEL, word, count);
    ptx_statement *open = parser->scopes.items[parser->scopes.count - 1];
    label->next_label = open->next_label;
    open->next_label = label;
    parser->site->opcode = NULL;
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
    return add_named(parser, PTX_INSTRUCTION, opcode, count);
}
