// Programs as the GPU holds them, and the compiler that it is given to make them from text.
#ifndef CW_MODULE_H
#define CW_MODULE_H

#include "gpu_model/host_port.h"
#include "gpu_model/isa/inst.h"
#include "gpu_model/isa/source.h"

typedef enum cw_constant_kind {
    CW_CONSTANT_IMMEDIATE, // value = the bits; all ones or zero for a predicate
    CW_CONSTANT_PARAMETER, // value = an offset in the parameters, read and extended as `type`
    CW_CONSTANT_CONST,     // value = an offset in the const space, likewise
    CW_CONSTANT_SPECIAL    // value = a cw_special of CW_PER_LAUNCH scope
} cw_constant_kind;

// One entry of the constant bank, which is filled in when a kernel starts.
typedef struct cw_constant {
    uint64_t value;
    uint32_t offset; // in the bank, a multiple of 128
    uint8_t kind;    // a cw_constant_kind
    uint8_t type;
    uint8_t bytes; // stored a lane: 4 or 8
} cw_constant;

// The local memory that a thread has for recursion and alloca, if its kernel uses either.
enum { CW_LEAST_STACK_BYTES = 16 << 10, CW_MOST_STACK_BYTES = 512 << 10 };

// A kernel with every function that it calls. Execution starts at instruction 0 and never runs
// off the end.
//
// Lanes on different paths share the registers, and the two widths lay their lanes out
// differently, so the same storage is never used at two widths. Each register has one id.
typedef struct cw_kernel {
    const char *name;
    const char *module_name; // of the unit that defines it
    const cw_inst *insts;
    uint32_t inst_count;
    const cw_constant *constants;
    uint32_t constant_count;
    uint32_t constant_bank_bytes;
    uint32_t register_bank_bytes; // a warp's storage, predicates included
    uint32_t register_ids;
    uint32_t sstarr_bytes; // a block
    // registers: the compiler's estimate for a real thread; shared_bytes: static shared memory,
    // padded so that dynamic shared memory starts there; local_bytes: a thread's frames and stack.
    cw_kernel_facts facts;
    uint32_t required_block[3]; // .reqntid, or zeros
    cw_sources source;          // what the lines of its instructions mean
    uint32_t stack_bytes;       // or 0 if it needs no stack
    uint32_t services;          // a bit for each cw_service that it may ask for
    cw_origin (*origin_of)(const struct cw_kernel *kernel, uint32_t inst);
    const void *maker; // for that function
} cw_kernel;

typedef struct cw_variable {
    const char *name;
    uint8_t space; // CW_SPACE_GLOBAL or CW_SPACE_CONST
    bool managed;
    uint64_t bytes, alignment;
    uint64_t const_offset; // its address in the const space
    uint64_t address;      // in device memory: the GPU sets this, before initialise and lower
} cw_variable;

// The values of sm.machine_code.
typedef enum cw_machine_code {
    CW_NO_MACHINE,
    CW_SM_70,
    CW_SM_75, // gained the uniform datapath
    CW_SM_80,
    CW_SM_86,
    CW_SM_90
} cw_machine_code;

// The head of a compiler's own structure.
typedef struct cw_module {
    cw_variable *variables;
    size_t variable_count;
    uint32_t const_bytes;
    uint32_t stack_bytes;    // for kernels lowered from now on; the least, until the GPU sets it
    cw_machine_code machine; // the GPU sets it before the first is lowered
} cw_module;

typedef struct cw_compiler {
    // Copies what it needs. The text need not end in a NUL. Returns NULL on failure.
    cw_module *(*load)(const char *name, const char *text, size_t bytes, cw_error *error);
    // Writes a variable's initial value over `to`, which holds zeros.
    void (*initialise)(const cw_module *module, size_t variable, uint8_t *to);
    // Gives CW_OK, CW_NOT_FOUND or CW_BAD_PTX. The kernel belongs to the module.
    cw_status (*lower)(cw_module *module, const char *kernel_name, bool simd,
                       const cw_kernel **kernel, cw_error *error);
    void (*unload)(cw_module *module);
} cw_compiler;

#endif
