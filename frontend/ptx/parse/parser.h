// What the scanner and the grammar call to build a module. Any of these may refuse.
#ifndef CW_PTX_PARSER_H
#define CW_PTX_PARSER_H

#include "frontend/ptx/base/limits.h"
#include "frontend/ptx/parse/syntax.h"

typedef struct ptx_word {
    ptx_name *name;
    uint32_t line;
    const char *start;
} ptx_word;

// The array that is being declared, and how far its initialiser has got.
typedef struct ptx_array {
    unsigned rank;
    uint64_t extents[PTX_MAX_DIMENSIONS + 1]; // the first may be 0, for []; a vector adds one
    uint64_t spans[PTX_MAX_DIMENSIONS + 2];   // bytes that a brace at each depth encloses
    uint64_t starts[PTX_MAX_DIMENSIONS + 1];  // offset of each open brace
    unsigned depth;
    uint64_t cursor;
} ptx_array;

typedef struct ptx_parser {
    ptx_module *module;
    ptx_arena *scratch;
    ptx_site *site;
    const char *token; // the text of the latest one
    unsigned section_depth;
    bool demotes_doubles; // this unit's target has map_f64_to_f32
    bool unit_keeps_loops, function_keeps_loops, keeps_next_loop; // from being unrolled
    uint32_t register_limit; // for this unit's kernels that set no bounds of their own, or 0

    // Lists of operands nest, so they are gathered on a stack and moved out when complete.
    PTX_LIST(ptx_operand) operands;
    PTX_LIST(char) opcode;

    PTX_LIST(ptx_name *) declared; // at module scope, in every unit so far
    ptx_linkage linkage;
    bool is_extern;
    ptx_declaration qualifiers; // what the declarations of one statement share
    bool past_pointer;          // an .align after .ptr is about the target
    ptx_declaration *declaration;
    ptx_array array;
    uint64_t initialised_bytes, ranged_label_bytes;

    ptx_function *function, *prototype;
    ptx_declaration **parameter_tail;
    const ptx_statement **body_tail;
    PTX_LIST(ptx_statement *) scopes; // the OPEN of each; empty outside a body

    ptx_map files;               // of this unit, by number
    ptx_map callers;             // the outermost of each position, as of its latest .loc
    ptx_position source, caller; // of the latest .loc
} ptx_parser;

// scanner.l
void cw_ptx_parse_unit(ptx_parser *parser, const char *text, size_t bytes);

// link.c: called before a name at module scope is given a meaning.
void cw_ptx_note_name(ptx_parser *parser, ptx_name *name, ptx_linkage linkage);

// header.c
void cw_ptx_set_version(ptx_parser *parser, const char *text);
void cw_ptx_add_target(ptx_parser *parser, const ptx_name *word);
void cw_ptx_set_address_size(ptx_parser *parser, uint64_t bits);

// origins.c
void cw_ptx_name_file(ptx_parser *parser, uint64_t number, const ptx_name *quoted);
ptx_position cw_ptx_position(ptx_parser *parser, uint64_t file, uint64_t line, uint64_t column);
// A .loc; `caller` is zeros unless it is inlined.
void cw_ptx_locate(ptx_parser *parser, ptx_position source, ptx_position caller);
void cw_ptx_note_origin(ptx_parser *parser, ptx_word opcode);

// expressions.c
typedef enum ptx_operator {
    PTX_SHIFT_LEFT = 128, // the others are their own characters
    PTX_SHIFT_RIGHT,
    PTX_AT_MOST,
    PTX_AT_LEAST,
    PTX_EQUAL,
    PTX_UNEQUAL,
    PTX_BOTH,
    PTX_EITHER
} ptx_operator;

ptx_operand cw_ptx_integer(ptx_parser *parser, const char *digits, unsigned base);
ptx_operand cw_ptx_decimal(ptx_parser *parser, const char *text);
ptx_operand cw_ptx_named(const ptx_name *name);
ptx_operand cw_ptx_element(ptx_parser *parser, const ptx_name *name, ptx_operand index);
ptx_operand cw_ptx_unary(int operation, ptx_operand a);
ptx_operand cw_ptx_binary(ptx_parser *parser, int operation, ptx_operand a, ptx_operand b);
ptx_operand cw_ptx_choice(ptx_operand condition, ptx_operand a, ptx_operand b);
ptx_operand cw_ptx_cast(ptx_parser *parser, const ptx_name *type, ptx_operand a);
ptx_operand cw_ptx_generic(ptx_parser *parser, const ptx_name *word, ptx_operand address);
ptx_operand cw_ptx_masked(ptx_parser *parser, uint64_t mask, ptx_operand a);
uint64_t cw_ptx_count(ptx_parser *parser, ptx_operand a);
void cw_ptx_push(ptx_parser *parser, ptx_operand operand);
// Moves the last `count` operands off the stack, as the items of one.
ptx_operand cw_ptx_gather(ptx_parser *parser, ptx_operand_kind kind, uint32_t count);

// declarations.c
void cw_ptx_predeclare(ptx_parser *parser);
void cw_ptx_begin_qualifiers(ptx_parser *parser, const ptx_name *space);
void cw_ptx_qualify(ptx_parser *parser, const ptx_name *word);
void cw_ptx_align(ptx_parser *parser, uint64_t alignment);
void cw_ptx_begin_declaration(ptx_parser *parser, ptx_word word);
void cw_ptx_set_range(ptx_parser *parser, uint64_t count);
void cw_ptx_add_dimension(ptx_parser *parser, uint64_t extent);
void cw_ptx_end_shape(ptx_parser *parser);
void cw_ptx_bind_variable(ptx_parser *parser);
void cw_ptx_end_variable(ptx_parser *parser);
void cw_ptx_end_parameter(ptx_parser *parser);

// initialisers.c
void cw_ptx_begin_initialiser(ptx_parser *parser);
void cw_ptx_open_brace(ptx_parser *parser);
void cw_ptx_add_value(ptx_parser *parser, ptx_operand value);
void cw_ptx_close_brace(ptx_parser *parser);

// functions.c
void cw_ptx_begin_function(ptx_parser *parser, bool is_kernel);
void cw_ptx_name_function(ptx_parser *parser, ptx_word word);
void cw_ptx_tune_function(ptx_parser *parser, const ptx_name *directive, uint32_t count);
void cw_ptx_end_function(ptx_parser *parser);
void cw_ptx_alias(ptx_parser *parser, ptx_name *alias, const ptx_name *function);
ptx_statement *cw_ptx_add_statement(ptx_parser *parser, ptx_statement_kind kind, uint32_t line);
void cw_ptx_open_scope(ptx_parser *parser);
void cw_ptx_close_scope(ptx_parser *parser);
// Pushes the labels that stem<count> stands for, and returns their count.
uint32_t cw_ptx_push_labels(ptx_parser *parser, const ptx_name *stem, uint64_t count);
// A list of `count` branch targets, or with none a plain label.
void cw_ptx_keep_loops(ptx_parser *parser);
void cw_ptx_add_label(ptx_parser *parser, ptx_word word, uint32_t count);
// A .callprototype: these come before its results, and before its parameters.
void cw_ptx_begin_prototype(ptx_parser *parser, ptx_word word);
void cw_ptx_name_prototype(ptx_parser *parser);
void cw_ptx_add_call_targets(ptx_parser *parser, ptx_word word, uint32_t count);
// Notes the functions whose addresses the operand holds.
void cw_ptx_note_pointers(ptx_parser *parser, const ptx_operand *operand);
void cw_ptx_extend_opcode(ptx_parser *parser, const ptx_name *opcode, const ptx_name *modifier);
ptx_statement *cw_ptx_add_instruction(ptx_parser *parser, ptx_word opcode, uint32_t count);

#endif
