// The device code that a program has registered. A module goes to the GPU only when one of its
// kernels or variables is first used.
#ifndef CW_MODULES_H
#define CW_MODULES_H

#include "frontend/cuda/context.h"
#include "frontend/cuda/fatbin.h"

// One module: a translation unit, all that were linked with -rdc=true, or a loaded library.
typedef struct cw_code {
    const void *fatbin;       // borrowed; the source of the images, unless `ptx` is there already
    const void *const *parts; // borrowed; with -rdc=true, the fat binaries that hold the PTX
    bool incomplete;          // one of those has no PTX
    bool tentative;           // bad PTX gives CW_CUDA_INVALID_PTX, and does not stop the run
    cw_image ptx;
    cw_image cubin;    // only for register counts, and may stay empty
    uint64_t number;   // in order of registration, from 1
    cw_handle library; // or 0 if the program was built with it
    struct cw_code_entry *entries;
    struct {
        uint64_t generation; // that GPU's, if `handle` is valid
        uint64_t handle;
    } on[CW_MAX_GPUS];
    cw_extent managed; // the memory of its __managed__ variables
} cw_code;

// A kernel or a variable, known to the program by the address of a stand-in on the host.
typedef struct cw_code_entry {
    cw_extent key;
    bool is_kernel;
    bool is_managed; // a variable whose key is the address of the program's pointer to it
    cw_code *code;
    struct cw_code_entry *next;   // of the same code
    uint32_t gpu;                 // the entry in the index is for GPU 0,
    struct cw_code_entry *others; // and leads to those for the others that have used it
    uint64_t generation;          // its GPU's, if the rest is valid

    cw_extent memory; // a variable's

    uint64_t handle; // a kernel's
    cw_kernel_facts facts;
    uint64_t dynamic_shared_limit;
    int preferred_carveout;

    char name[]; // in the PTX
} cw_code_entry;

// These two fail only for want of memory. A key that is taken keeps its first meaning.
cw_code *cw_code_register(cw_context *context, const void *fatbin);
bool cw_code_add(cw_context *context, cw_code *code, const void *key, const char *name,
                 bool is_kernel);
void cw_code_unregister(cw_context *context, cw_code *code);

// 80 for a GPU of compute capability 8.0.
static inline unsigned cw_code_target(const cw_context *context)
{
    return (unsigned)(10 * cw_facts(context)->major + cw_facts(context)->minor);
}

// Takes the images out of a fat binary now. code->ptx stays empty if there is none.
bool cw_code_extract(const cw_context *context, cw_code *code, const void *fatbin, size_t bytes,
                     cw_error *error);

// What messages call it.
typedef struct cw_code_name {
    char text[2 * sizeof((cw_image *)0)->name];
} cw_code_name;
cw_code_name cw_code_name_of(const cw_context *context, const cw_code *code);

// Gives the GPU code->ptx, unless it has it already.
cw_result cw_code_send(cw_context *context, cw_code *code);

// These load what is needed on the acting GPU. Code that cannot be run stops the simulation, unless
// tentative.
cw_result cw_kernel_find(cw_context *context, const void *key, cw_code_entry **kernel);
cw_result cw_variable_find(cw_context *context, const void *key, cw_extent *memory);

// Sets the program's pointers to the module's __managed__ variables.
cw_result cw_code_bind_managed(cw_context *context, cw_code *code);

#endif
