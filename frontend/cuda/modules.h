// The device code that a program has registered. A module goes to the GPU only when one of its
// kernels or variables is first used.
#ifndef CW_MODULES_H
#define CW_MODULES_H

#include "frontend/cuda/context.h"

typedef struct cw_code cw_code; // one fat binary

// A kernel or a variable, known to the program by the address of a stand-in on the host.
typedef struct cw_code_entry {
    cw_span key;
    bool is_kernel;
    const char *name; // in the PTX; borrowed from the program
    cw_code *code;
    struct cw_code_entry *next; // of the same code
    uint64_t generation;        // the context's, if the rest is valid

    cw_span memory; // a variable's

    uint64_t handle; // a kernel's
    cw_kernel_facts facts;
    uint64_t dynamic_shared_limit;
    int preferred_carveout;
} cw_code_entry;

// `fatbin` is borrowed. It is NULL for relocatable code, which is refused when it is first used.
// These two fail only for want of memory. A key that is taken keeps its first meaning.
cw_code *cw_code_register(cw_context *context, const void *fatbin);
bool cw_code_add(cw_context *context, cw_code *code, const void *key, const char *name,
                 bool is_kernel);
void cw_code_unregister(cw_context *context, cw_code *code);

// These load what is needed. Code that cannot be run stops the simulation.
cw_result cw_kernel_find(cw_context *context, const void *key, cw_code_entry **kernel);
cw_result cw_variable_find(cw_context *context, const void *key, cw_span *memory);

#endif
