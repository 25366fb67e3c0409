// Where each instruction was written, in the PTX and, by .file and .loc, in the program's source.
#include "frontend/ptx/parse/parser.h"

#include <ctype.h>
#include <string.h>

enum { MOST_TEXT_BYTES = 240, MOST_GUARD_BYTES = 80 };

static const char **file_numbered(ptx_parser *parser, uint64_t number)
{
    void **slot = cw_ptx_map_slot(parser->scratch, &parser->files, ptx_hash_step(0, number));
    if (!*slot)
        *slot = PTX_NEW(&parser->module->arena, const char *, 1);
    return *slot;
}

// Compilers write a byte past ASCII as three octal digits.
static char take_byte(const char **text)
{
    const char *at = *text + (**text == '\\');
    const bool is_octal = at != *text && strspn(at, "01234567") >= 3;
    *text = at + (is_octal ? 3 : 1);
    return (char)(is_octal ? (at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0') : *at);
}

void cw_ptx_name_file(ptx_parser *parser, uint64_t number, const ptx_name *quoted)
{
    const size_t length = strlen(quoted->text);
    char *name = cw_ptx_allocate(&parser->module->arena, length);
    *file_numbered(parser, number) = name;
    for (const char *text = quoted->text + 1; text < quoted->text + length - 1;)
        *name++ = take_byte(&text);
}

// Line 0 marks what the compiler has added.
ptx_position cw_ptx_position(ptx_parser *parser, uint64_t file, uint64_t line, uint64_t column)
{
    return line && line <= UINT32_MAX
               ? (ptx_position){file_numbered(parser, file), (uint32_t)line, (uint32_t)column}
               : (ptx_position){0};
}

static uint64_t key_of(ptx_position position)
{
    return ptx_hash_step(ptx_hash_step(0, (uintptr_t)position.file),
                         (uint64_t)position.line << 32 | position.column);
}

// A .loc names only the nearest call, whose own .loc has come before it.
void cw_ptx_locate(ptx_parser *parser, ptx_position source, ptx_position caller)
{
    const ptx_position *further = cw_ptx_map_find(&parser->callers, key_of(caller));
    parser->source = source;
    parser->caller = caller.file && further && further->file ? *further : caller;
    ptx_position *kept = cw_ptx_map_find(&parser->callers, key_of(source));
    if (!kept && caller.file)
        *cw_ptx_map_slot(parser->scratch, &parser->callers, key_of(source)) = kept =
            PTX_NEW(parser->scratch, ptx_position, 1);
    if (kept)
        *kept = parser->caller;
}

void cw_ptx_note_origin(ptx_parser *parser, ptx_word opcode)
{
    ptx_module *module = parser->module;
    const uint32_t count = module->origins.count;
    if (!count || module->origins.items[count - 1].line != opcode.line)
        PTX_APPEND(&module->arena, module->origins,
                   (ptx_origin){opcode.line, opcode.start, parser->source, parser->caller});
}

static const ptx_origin *find_origin(const ptx_module *module, uint32_t line)
{
    uint32_t low = 0, high = module->origins.count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (module->origins.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low < module->origins.count && module->origins.items[low].line == line
               ? &module->origins.items[low]
               : NULL;
}

static cw_source_line line_at(ptx_position position)
{
    return position.file && *position.file ? (cw_source_line){*position.file, position.line}
                                           : (cw_source_line){0};
}

static bool ends_line(char byte)
{
    return !byte || byte == '\n' || byte == '\r';
}

cw_origin cw_ptx_origin_of(const cw_kernel *kernel, uint32_t inst)
{
    const uint32_t line = kernel->insts[inst].line;
    const ptx_origin *found = find_origin(kernel->maker, line);
    cw_origin origin = {.place = cw_source_locate(kernel->source, line), .text = ""};
    if (!found)
        return origin;
    origin.source = line_at(found->source);
    origin.caller = line_at(found->caller);
    origin.text = found->opcode;
    while (!ends_line(origin.text[-1]) && found->opcode - origin.text < MOST_GUARD_BYTES)
        origin.text--;
    while (isblank((unsigned char)*origin.text))
        origin.text++;
    while (!ends_line(origin.text[origin.text_bytes]) && origin.text_bytes < MOST_TEXT_BYTES)
        origin.text_bytes++;
    return origin;
}
