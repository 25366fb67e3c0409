#include "gpu_model/dispatch/library.h"

#include "gpu_model/array.h"
#include "gpu_model/core/occupancy.h"

#include <inttypes.h>

enum { MOST_REGISTERS = 255, STACK_GRANULE_BYTES = 16 };

static void drop_code(const cw_library *library, const cw_function *function)
{
    cw_observe_costs(library->observation, function);
    free(function->steps);
    free(function->costs.first);
}

// Returns false, changing nothing, if the host has no memory.
static bool set_code(const cw_library *library, cw_function *function, const cw_kernel *kernel)
{
    cw_step *steps = cw_steps_decode(library->config, kernel);
    cw_inst_costs *costs =
        calloc((size_t)library->observation->workers * kernel->inst_count, sizeof *costs);
    if (!steps || !costs) {
        free(steps);
        free(costs);
        return false;
    }
    drop_code(library, function);
    function->kernel = kernel;
    function->steps = steps;
    function->costs = (cw_cost_sheets){costs, kernel->inst_count};
    return true;
}

void cw_library_unload_all(cw_library *library)
{
    for (size_t i = 0; i < library->function_count; i++) {
        cw_function *function = library->functions[i];
        drop_code(library, function);
        *function = (cw_function){.name = function->name};
    }
    for (size_t i = 0; i < library->module_count; i++) {
        if (library->modules[i].module)
            library->compiler->unload(library->modules[i].module);
        library->modules[i].module = NULL;
    }
    library->stack_bytes = 0;
}

void cw_library_release(cw_library *library)
{
    cw_library_unload_all(library);
    for (size_t i = 0; i < library->function_count; i++) {
        free(library->functions[i]->name);
        free(library->functions[i]);
    }
    free(library->functions);
    free(library->modules);
    free(library->managed_image);
}

static const char *name_in(const cw_host_command *command)
{
    return command->name ? command->name : "";
}

// Gives the .managed variables addresses in the host's memory, if the host provides for that, and
// returns the bytes that they take.
static uint64_t place_managed(cw_module *module, const cw_host_command *command)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < module->variable_count; i++) {
        cw_variable *variable = &module->variables[i];
        variable->managed &= command->value == CW_LOAD_MANAGED;
        if (!variable->managed)
            continue;
        bytes = cw_round_up(bytes, variable->alignment);
        variable->address = command->address + bytes;
        bytes += cw_max(variable->bytes, 1);
    }
    return bytes;
}

// Puts their initial values in the answer, without the zeros at the end.
static bool initialise_managed(cw_library *library, const cw_module *module, uint64_t address,
                               cw_host_notice *answer)
{
    free(library->managed_image);
    uint8_t *image = library->managed_image = calloc(answer->bytes + 1, 1);
    if (!image)
        return false;
    for (size_t i = 0; i < module->variable_count; i++)
        if (module->variables[i].managed)
            library->compiler->initialise(module, i,
                                          image + (module->variables[i].address - address));
    answer->data = image;
    for (answer->data_bytes = answer->bytes; answer->data_bytes && !image[answer->data_bytes - 1];)
        answer->data_bytes--;
    return true;
}

static bool place_variables(const cw_library *library, cw_loaded_module *loaded)
{
    cw_module *module = loaded->module;
    if (module->const_bytes &&
        !cw_heap_allocate(library->heap, module->const_bytes, 1, false, &loaded->const_address))
        return false;
    for (size_t i = 0; i < module->variable_count; i++) {
        cw_variable *variable = &module->variables[i];
        uint64_t address = loaded->const_address + variable->const_offset;
        if (variable->managed)
            continue;
        if (variable->space == CW_SPACE_GLOBAL &&
            !cw_heap_allocate(library->heap, variable->bytes, variable->alignment, false, &address))
            return false;
        variable->address = library->heap->base + address;
    }
    for (size_t i = 0; i < module->variable_count; i++)
        if (!module->variables[i].managed)
            library->compiler->initialise(module, i,
                                          library->heap->store.base +
                                              (module->variables[i].address - library->heap->base));
    return true;
}

cw_status cw_library_load_module(cw_library *library, const cw_host_command *command,
                                 cw_host_notice *answer, cw_error *error)
{
    const char *text = command->data ? (const char *)command->data : "";
    cw_loaded_module loaded = {
        .module = library->compiler->load(name_in(command), text, command->data_bytes, error)};
    if (!loaded.module)
        return CW_BAD_PTX;
    answer->bytes = place_managed(loaded.module, command);
    if (answer->bytes > command->bytes) {
        library->compiler->unload(loaded.module);
        return CW_NO_MEMORY;
    }
    if (!cw_array_make_room(&library->modules, &library->module_capacity, library->module_count,
                            sizeof loaded) ||
        !place_variables(library, &loaded) ||
        !initialise_managed(library, loaded.module, command->address, answer)) {
        library->compiler->unload(loaded.module);
        cw_fail(error, "%s: its variables do not fit in device memory", name_in(command));
        return CW_NO_MEMORY;
    }
    library->modules[library->module_count++] = loaded;
    answer->value = library->module_count;
    return CW_OK;
}

static const cw_loaded_module *module_of(const cw_library *library, uint64_t handle,
                                         cw_error *error)
{
    if (handle - 1 < library->module_count && library->modules[handle - 1].module)
        return &library->modules[handle - 1];
    cw_fail(error, "there is no module %" PRIu64, handle);
    return NULL;
}

static cw_function *add_function(cw_library *library, const cw_kernel *kernel)
{
    cw_function made = {.name = strdup(kernel->name), .facts = kernel->facts};
    cw_function *function = malloc(sizeof made);
    if (function && made.name &&
        cw_array_make_room(&library->functions, &library->function_capacity,
                           library->function_count, sizeof(cw_function *)) &&
        set_code(library, &made, kernel)) {
        *function = made;
        library->functions[library->function_count++] = function;
        return function;
    }
    free(function);
    free(made.name);
    return NULL;
}

static cw_status lower(const cw_library *library, cw_module *module, const char *name,
                       const cw_kernel **kernel, cw_error *error)
{
    module->stack_bytes = (uint32_t)cw_max(library->stack_bytes, CW_LEAST_STACK_BYTES);
    module->machine = (cw_machine_code)library->config->sm_machine_code;
    return library->compiler->lower(module, name, library->config->engine_simd, kernel, error);
}

cw_status cw_library_find_kernel(cw_library *library, const cw_host_command *command,
                                 cw_host_notice *answer, cw_error *error)
{
    const cw_loaded_module *loaded = module_of(library, command->handle, error);
    if (!loaded)
        return CW_INVALID_VALUE;
    const cw_kernel *kernel = NULL;
    cw_status status = lower(library, loaded->module, name_in(command), &kernel, error);
    if (status != CW_OK)
        return status;
    cw_function *function = add_function(library, kernel);
    if (!function) {
        cw_fail(error, "kernel %s: the host has no memory for it", kernel->name);
        return CW_NO_MEMORY;
    }
    cw_kernel_facts *facts = &function->facts;
    if (command->value)
        facts->registers = cw_min(command->value, MOST_REGISTERS);
    facts->max_threads =
        cw_min(facts->max_threads, cw_most_block_threads(library->config, facts->registers));
    facts->constant_bytes = loaded->module->const_bytes;
    function->module = loaded->module;
    function->const_address = loaded->const_address;
    answer->value = library->function_count;
    answer->kernel = *facts;
    return CW_OK;
}

cw_status cw_library_find_symbol(const cw_library *library, const cw_host_command *command,
                                 cw_host_notice *answer, cw_error *error)
{
    const cw_loaded_module *loaded = module_of(library, command->handle, error);
    if (!loaded)
        return CW_INVALID_VALUE;
    for (size_t i = 0; i < loaded->module->variable_count; i++) {
        const cw_variable *variable = &loaded->module->variables[i];
        if (strcmp(variable->name, name_in(command)) == 0) {
            answer->address = variable->address;
            answer->bytes = variable->bytes;
            return CW_OK;
        }
    }
    cw_fail(error, "the module has no variable %s", name_in(command));
    return CW_NOT_FOUND;
}

// The stack's size is part of a kernel's code.
static bool lower_again(const cw_library *library, cw_function *function, cw_error *error)
{
    const cw_kernel *kernel = NULL;
    if (lower(library, function->module, function->name, &kernel, error) != CW_OK)
        return false;
    if (!set_code(library, function, kernel))
        return cw_fail(error, "kernel %.600s: the host has no memory for it", kernel->name);
    function->facts.local_bytes = kernel->facts.local_bytes;
    return true;
}

cw_status cw_library_set_stack(cw_library *library, uint64_t bytes, cw_error *error)
{
    const cw_config *config = library->config;
    if (bytes > CW_MOST_STACK_BYTES) {
        cw_fail(error, "a thread's stack can have at most %d bytes", CW_MOST_STACK_BYTES);
        return CW_INVALID_VALUE;
    }
    const uint64_t threads = config->sm_count * config->sm_max_warps * CW_LANES;
    if (bytes * threads > config->dram_bytes - library->heap->used_bytes) {
        cw_fail(error,
                "stacks of %" PRIu64 " bytes for %" PRIu64 " threads do not fit in device memory",
                bytes, threads);
        return CW_NO_MEMORY;
    }
    library->stack_bytes = (uint32_t)cw_round_up(bytes, STACK_GRANULE_BYTES);
    for (size_t i = 0; i < library->function_count; i++) {
        cw_function *function = library->functions[i];
        if (function->kernel && function->kernel->stack_bytes &&
            !lower_again(library, function, error))
            return CW_NO_MEMORY;
    }
    return CW_OK;
}

const cw_function *cw_library_function(const cw_library *library, uint64_t handle, cw_error *error)
{
    if (handle - 1 < library->function_count && library->functions[handle - 1]->kernel)
        return library->functions[handle - 1];
    cw_fail(error, "there is no kernel %" PRIu64, handle);
    return NULL;
}
