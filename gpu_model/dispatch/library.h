// The modules that the host has loaded, and the kernels that it has asked for.
#ifndef CW_LIBRARY_H
#define CW_LIBRARY_H

#include "gpu_model/dispatch/heap.h"
#include "gpu_model/dispatch/observation.h"

typedef struct cw_loaded_module {
    cw_module *module;      // NULL after a reset
    uint64_t const_address; // physical, of its const space
} cw_loaded_module;

struct cw_function {
    const cw_kernel *kernel; // NULL after a reset
    char *name;              // outlives that, for the statistics
    cw_kernel_facts facts;   // as this GPU will run it
    cw_step *steps;
    cw_cost_sheets costs;
    cw_module *module;
    uint64_t const_address;
};

// A handle is an index plus one, and is never reused.
typedef struct cw_library {
    const cw_config *config;
    const cw_compiler *compiler;
    cw_heap *heap;
    const cw_observation *observation;
    cw_loaded_module *modules;
    size_t module_count, module_capacity;
    cw_function **functions;
    size_t function_count, function_capacity;
    uint32_t stack_bytes;   // of a thread; 0 until the host asks for a size
    uint8_t *managed_image; // for the latest answer
} cw_library;

void cw_library_unload_all(cw_library *library);
void cw_library_release(cw_library *library);

// Each does the command of its name, and fills in the answer or else the error.
cw_status cw_library_load_module(cw_library *library, const cw_host_command *command,
                                 cw_host_notice *answer, cw_error *error);
cw_status cw_library_find_kernel(cw_library *library, const cw_host_command *command,
                                 cw_host_notice *answer, cw_error *error);
cw_status cw_library_find_symbol(const cw_library *library, const cw_host_command *command,
                                 cw_host_notice *answer, cw_error *error);

// Gives each thread at least this much stack. No launch may be unfinished.
cw_status cw_library_set_stack(cw_library *library, uint64_t bytes, cw_error *error);

// NULL, with the reason, if there is no such kernel.
const cw_function *cw_library_function(const cw_library *library, uint64_t handle, cw_error *error);

#endif
