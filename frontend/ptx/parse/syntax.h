// A module as it was written. Names in function bodies are not yet resolved and instructions not
// yet understood, so that what is wrong with one kernel does not stop another from running.
#ifndef CW_PTX_SYNTAX_H
#define CW_PTX_SYNTAX_H

#include "frontend/ptx/base/map.h"
#include "gpu_model/isa/module.h"

typedef struct ptx_name ptx_name;
typedef struct ptx_operand ptx_operand;
typedef struct ptx_declaration ptx_declaration;
typedef struct ptx_statement ptx_statement;
typedef struct ptx_function ptx_function;

// Whether other units see a definition. Of several with one name, the latest in this order wins.
typedef enum ptx_linkage { PTX_PRIVATE, PTX_WEAK, PTX_COMMON, PTX_VISIBLE } ptx_linkage;

// A word of the text. Equal words of one unit are the same object.
struct ptx_name {
    const char *text;
    ptx_name *same_hash;
    const ptx_name *head; // v for v.x; NULL if it has no dot after its start
    const ptx_name *stem; // %r for %r12; NULL if it does not end in a number
    uint32_t number;      // 12 for %r12
    bool is_opcode;
    // What it means at module scope, if anything.
    ptx_linkage linkage;
    ptx_declaration *variable;
    ptx_function *function;
};

typedef enum ptx_operand_kind {
    PTX_ABSENT,
    PTX_INTEGER,
    PTX_SINGLE,     // the bits of a float
    PTX_DOUBLE,     // the bits of a double
    PTX_NAME,       // name + bits
    PTX_ELEMENT,    // name[bits]
    PTX_INDEXED,    // a[r + 1], whose items are a[1] and r
    PTX_MINUS_NAME, // -name
    PTX_ADDRESS,    // [items]
    PTX_VECTOR,     // {items}
    PTX_PAIR,       // item|item
    PTX_GROUP,      // (items), unless there is just one
    PTX_OTHER       // an expression that is neither a constant nor an address
} ptx_operand_kind;

struct ptx_operand {
    uint8_t kind;
    bool is_unsigned;
    bool negated;       // !name
    bool parenthesised; // it may be a call's list of one
    bool generic;       // generic(name)
    uint8_t part;       // from 1: a byte of an address, or a lane of a vector; 0 for the whole
    uint32_t count;     // of items
    uint64_t bits;
    union {
        const ptx_name *name;
        const ptx_operand *items;
    };
};

// Where a declaration may be besides a cw_space.
enum { PTX_SPACE_REG = CW_SPACE_GENERIC + 1, PTX_SPACE_TEX };

// An address in an initialiser, which is known only when the module has been placed.
typedef struct ptx_relocation {
    uint64_t offset;
    ptx_operand address;
} ptx_relocation;

typedef struct ptx_initialiser {
    PTX_LIST(uint8_t) bytes; // the rest are zeros
    PTX_LIST(ptx_relocation) relocations;
} ptx_initialiser;

#define PTX_NO_VARIABLE UINT32_MAX

struct ptx_declaration {
    ptx_name *name;
    ptx_declaration *next; // in a list of parameters
    const char *obstacle;  // why it cannot be used, or NULL
    ptx_initialiser *initialiser;
    uint64_t bytes;
    uint32_t alignment;
    uint32_t range;    // 5 for %r<5>
    uint32_t variable; // its index among the module's variables, or PTX_NO_VARIABLE
    uint32_t line;
    uint8_t space, type;
    uint8_t lanes; // 4 for .v4; otherwise 1
    bool is_range, is_extern, is_managed;
    bool is_open; // a parameter written with no size, which takes the rest of a variadic call
};

typedef enum ptx_statement_kind {
    PTX_INSTRUCTION,
    PTX_DECLARATION,
    PTX_LABEL,
    PTX_TARGETS,   // a label for a .branchtargets list, which is in `operands`
    PTX_PROTOTYPE, // a label for a .callprototype or a .calltargets list
    PTX_OPEN,
    PTX_CLOSE
} ptx_statement_kind;

struct ptx_statement {
    const ptx_statement *next;
    const ptx_name *name; // an opcode with its modifiers, or a label
    union {
        const ptx_name *guard;
        const ptx_declaration *declaration;
        const ptx_function *prototype; // only its results and parameters count
        // From an OPEN, through the labels and target lists of its scope.
        const ptx_statement *next_label;
    };
    const ptx_operand *operands;
    uint32_t operand_count;
    uint32_t line;
    uint8_t kind;
    bool guard_negated;
    bool keeps_loop; // an instruction whose loop is not to be unrolled
};

struct ptx_function {
    const ptx_name *name;
    ptx_declaration *results, *parameters;
    const ptx_statement *body; // from its OPEN to its CLOSE; NULL if it is only declared
    const char *obstacle;      // why it cannot be run, or NULL
    uint32_t line;
    uint32_t number; // from 1
    bool is_kernel;
    // The performance directives; 0 where there is none.
    uint32_t max_block[3], required_block[3], max_registers, min_blocks;
    const cw_kernel *lowered[2]; // without and with SIMD handlers
};

// A line of the program's own source. Its file may be named after its use, or never.
typedef struct ptx_position {
    const char *const *file; // NULL if there is no such line
    uint32_t line, column;
} ptx_position;

// Of the first instruction on a line.
typedef struct ptx_origin {
    uint32_t line;
    const char *opcode; // in the module's own copy of the text
    ptx_position source, caller;
} ptx_origin;

// Later minor versions only add instructions and targets, so they are let through.
enum { PTX_NEWEST_VERSION = 90 };

typedef struct ptx_module {
    cw_module head;
    ptx_arena arena;
    const char *name;
    PTX_LIST(cw_source_unit) units;
    ptx_map names;
    PTX_LIST(cw_variable) variables;
    PTX_LIST(const ptx_declaration *) definitions; // of each of the variables
    uint32_t version, target;                      // 90 for 9.0, and 75 for sm_75
    PTX_LIST(const ptx_name *) pointed_to;      // a function's, each time that its address is taken
    uint64_t names_hash;                        // of the names of all its functions and kernels
    PTX_LIST(const ptx_statement *) first_uses; // of each opcode with its modifiers
    PTX_LIST(ptx_declaration *) open_parameters;
    PTX_LIST(ptx_origin) origins; // by line
    uint64_t largest_argument;    // of the .param variables in bodies, in bytes
    uint32_t function_count;
    uint32_t const_variable; // the index of one, if there is any const data
    bool optimises;
} ptx_module;

static inline cw_sources ptx_source_of(const ptx_module *module)
{
    return (cw_sources){module->units.items, module->units.count};
}

// Fills in a zeroed module, whose arena and name are set, or refuses through the arena's site.
void cw_ptx_parse(ptx_module *module, ptx_arena *scratch, const char *text, size_t bytes);

// After that, gives each open parameter room for any argument in the module.
void cw_ptx_size_open_parameters(ptx_module *module);

ptx_name *cw_ptx_intern(ptx_module *module, const char *text, size_t length);
// NULL if the module does not hold the word.
ptx_name *cw_ptx_find_name(const ptx_module *module, const char *text, size_t length);

// The type or the space that a word without its dot names: CW_NONE or CW_SPACE_GENERIC if none.
cw_type cw_ptx_type_named(const char *text, size_t length);
cw_space cw_ptx_space_named(const char *text, size_t length);

static inline bool ptx_opcode_is(const ptx_statement *statement, const char *word)
{
    const char *text = statement->name->text;
    while (*word && *word == *text)
        word++, text++;
    return !*word && (*text == '.' || !*text);
}

// For a kernel whose maker is a module.
cw_origin cw_ptx_origin_of(const cw_kernel *kernel, uint32_t inst);

// A literal as a value of `type`. False if it cannot be one.
bool cw_ptx_literal_bits(const ptx_operand *literal, cw_type type, uint64_t *bits);

// The address of a global or const variable in its own space.
uint64_t cw_ptx_variable_address(const ptx_module *module, const ptx_declaration *variable);

// What a pointer to the function holds. No memory is there.
uint64_t cw_ptx_function_address(const ptx_module *module, const ptx_function *function);

// Writes the initial value of the module's variable number `index` over zeros.
void cw_ptx_initialise(const ptx_module *module, size_t index, uint8_t *to);

// What is added to an address in `space` to make it generic.
uint64_t cw_ptx_generic_base(const ptx_module *module, cw_space space);

#endif
