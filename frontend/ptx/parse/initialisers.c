// The initial values of global and const variables.
#include "frontend/ptx/parse/parser.h"

#include <string.h>

static _Noreturn void refuse(ptx_parser *parser, const char *fault)
{
    cw_ptx_refuse(parser->site, "the initialiser of %s %s", parser->declaration->name->text, fault);
}

void cw_ptx_begin_initialiser(ptx_parser *parser)
{
    ptx_declaration *declaration = parser->declaration;
    if ((declaration->space != CW_SPACE_GLOBAL && declaration->space != CW_SPACE_CONST) ||
        declaration->is_extern)
        refuse(parser, "is not allowed: only a .global or .const definition has one");
    declaration->initialiser = PTX_NEW(&parser->module->arena, ptx_initialiser, 1);
    parser->array.depth = 0;
    parser->array.cursor = 0;
}

// Checks that the innermost brace has room for one more item.
static void check_room(ptx_parser *parser)
{
    const ptx_array *array = &parser->array;
    if (array->depth == 0)
        return;
    uint64_t span = array->spans[array->depth - 1];
    if (array->cursor - array->starts[array->depth - 1] >= (span ? span : PTX_MAX_VARIABLE_BYTES))
        refuse(parser, "has too many elements");
}

void cw_ptx_open_brace(ptx_parser *parser)
{
    ptx_array *array = &parser->array;
    if (parser->declaration->obstacle)
        return;
    if (array->depth == array->rank)
        refuse(parser, "has more braces than it has dimensions");
    check_room(parser);
    array->starts[array->depth++] = array->cursor;
}

void cw_ptx_close_brace(ptx_parser *parser)
{
    ptx_array *array = &parser->array;
    if (!parser->declaration->obstacle && --array->depth > 0)
        array->cursor = array->starts[array->depth] + array->spans[array->depth];
}

static void add_bits(ptx_parser *parser, uint64_t bits, unsigned bytes)
{
    ptx_initialiser *initialiser = parser->declaration->initialiser;
    uint64_t end = parser->array.cursor + bytes;
    parser->initialised_bytes += end - initialiser->bytes.count;
    if (parser->initialised_bytes > PTX_MAX_INITIALISED_BYTES)
        refuse(parser, "takes the module past 512 MiB of initial values");
    initialiser->bytes.items = cw_ptx_reserve(&parser->module->arena, initialiser->bytes.items,
                                              &initialiser->bytes.capacity, end, 1);
    initialiser->bytes.count = end;
    memcpy(&initialiser->bytes.items[parser->array.cursor], &bits, bytes);
}

static void add_address(ptx_parser *parser, ptx_operand address, unsigned bytes)
{
    const ptx_declaration *target = address.name->variable;
    if (!target && !address.name->function)
        cw_ptx_refuse(parser->site, "%s is not declared", address.name->text);
    if (target && target->space != CW_SPACE_GLOBAL && target->space != CW_SPACE_CONST)
        refuse(parser, "holds the address of a variable that is neither .global nor .const");
    if (!address.part && bytes != sizeof(uint64_t))
        refuse(parser, "holds an address in fewer than 64 bits");
    cw_ptx_note_pointers(parser, &address);
    PTX_APPEND(&parser->module->arena, parser->declaration->initialiser->relocations,
               (ptx_relocation){parser->array.cursor, address});
}

void cw_ptx_add_value(ptx_parser *parser, ptx_operand value)
{
    ptx_array *array = &parser->array;
    cw_type type = parser->declaration->type;
    unsigned bytes = cw_types[type].bytes;
    uint64_t bits;
    if (parser->declaration->obstacle)
        return;
    if (array->depth != array->rank)
        refuse(parser, "has fewer braces than it has dimensions");
    check_room(parser);
    if (value.kind == PTX_NAME)
        add_address(parser, value, bytes);
    else if (!cw_ptx_literal_bits(&value, type, &bits))
        refuse(parser, "holds a value of another type");
    else if (bits)
        add_bits(parser, bits, bytes);
    array->cursor += bytes;
}

uint64_t cw_ptx_variable_address(const ptx_module *module, const ptx_declaration *variable)
{
    const cw_variable *placed = &module->head.variables[variable->variable];
    return placed->space == CW_SPACE_CONST ? placed->const_offset : placed->address;
}

uint64_t cw_ptx_generic_base(const ptx_module *module, cw_space space)
{
    if (space != CW_SPACE_CONST || module->head.const_bytes == 0)
        return (uint64_t)cw_spaces[space].window << 32;
    const cw_variable *any = &module->head.variables[module->const_variable];
    return any->address - any->const_offset;
}

// A variable of another module gets the null address, so that a use of it faults.
static uint64_t resolve(const ptx_module *module, const ptx_operand *address)
{
    const ptx_declaration *target = address->name->variable;
    if (!target)
        return cw_ptx_function_address(module, address->name->function);
    if (target->variable == PTX_NO_VARIABLE)
        return 0;
    return cw_ptx_variable_address(module, target) + address->bits +
           (address->generic ? cw_ptx_generic_base(module, target->space) : 0);
}

void cw_ptx_initialise(const ptx_module *module, size_t index, uint8_t *to)
{
    const ptx_initialiser *initialiser = module->definitions.items[index]->initialiser;
    if (!initialiser)
        return;
    if (initialiser->bytes.count)
        memcpy(to, initialiser->bytes.items, initialiser->bytes.count);
    for (uint32_t i = 0; i < initialiser->relocations.count; i++) {
        const ptx_relocation *relocation = &initialiser->relocations.items[i];
        uint64_t address = resolve(module, &relocation->address);
        if (relocation->address.part)
            to[relocation->offset] = address >> 8 * (relocation->address.part - 1);
        else
            memcpy(to + relocation->offset, &address, sizeof address);
    }
}
