#include "frontend/cuda/modules.h"

#include "frontend/cuda/elf_file.h"
#include "frontend/cuda/managed.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/peer_access.h"
#include "frontend/cuda/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cw_code *cw_code_register(cw_context *context, const void *fatbin)
{
    cw_code *code = malloc(sizeof *code);
    if (code)
        *code = (cw_code){.fatbin = fatbin, .number = ++context->module_count};
    return code;
}

bool cw_code_add(cw_context *context, cw_code *code, const void *key, const char *name,
                 bool is_kernel)
{
    cw_extent extent = {(uintptr_t)key, 1};
    size_t name_bytes = strlen(name) + 1;
    cw_code_entry *entry = cw_index_add(&context->code, extent, sizeof *entry + name_bytes);
    if (!entry)
        return cw_index_overlap(&context->code, extent);
    entry->is_kernel = is_kernel;
    entry->code = code;
    entry->next = code->entries;
    memcpy(entry->name, name, name_bytes);
    code->entries = entry;
    return true;
}

static void free_parameters(cw_code_entry *entry)
{
    free((void *)entry->facts.parameters);
    entry->facts = (cw_kernel_facts){0};
}

void cw_code_unregister(cw_context *context, cw_code *code)
{
    while (code->entries) {
        cw_code_entry *entry = code->entries;
        code->entries = entry->next;
        for (cw_code_entry *other; (other = entry->others); free(other)) {
            entry->others = other->others;
            free_parameters(other);
        }
        free_parameters(entry);
        cw_index_remove(&context->code, entry);
    }
    free(code->ptx.data);
    free(code->cubin.data);
    free(code);
}

bool cw_code_extract(const cw_context *context, cw_code *code, const void *fatbin, size_t bytes,
                     cw_error *error)
{
    unsigned target = cw_code_target(context);
    if (!cw_fatbin_extract(fatbin, bytes, CW_IMAGE_CUBIN, target, &code->cubin, error))
        return false;
    if (!code->parts)
        return cw_fatbin_extract(fatbin, bytes, CW_IMAGE_PTX, target, &code->ptx, error);
    cw_units units = {0};
    bool done = cw_units_extract(&units, code->parts, target, error);
    code->incomplete = units.incomplete;
    code->ptx = units.module;
    return done;
}

static cw_result stop_for(cw_context *context, const cw_code_entry *entry, const cw_error *fault)
{
    cw_error error;
    cw_fail(&error, "%s %s %s", entry->is_kernel ? "kernel" : "variable", entry->name, fault->text);
    return cw_queue_stop(&context->queue, CW_ENDED_FAILED, &error);
}

static cw_result stop_for_want_of_ptx(cw_context *context, const cw_code_entry *entry)
{
    unsigned target = entry->code->cubin.data ? entry->code->cubin.target : 75;
    cw_error fault;
    cw_fail(&fault,
            "has no PTX, and machine code cannot be run; rebuild %s with `nvcc -arch=sm_%u`, or "
            "add `-gencode arch=compute_%u,code=compute_%u`",
            program_invocation_short_name, target, target, target);
    return stop_for(context, entry, &fault);
}

static cw_result obtain_ptx(cw_context *context, const cw_code_entry *entry)
{
    cw_code *code = entry->code;
    cw_error damage, fault;
    if (!code->ptx.data && !cw_code_extract(context, code, code->fatbin, SIZE_MAX, &damage)) {
        cw_fail(&fault, "is in a fat binary that cannot be read: %s", damage.text);
        return stop_for(context, entry, &fault);
    }
    return code->ptx.data ? CW_CUDA_SUCCESS : stop_for_want_of_ptx(context, entry);
}

cw_code_name cw_code_name_of(const cw_context *context, const cw_code *code)
{
    const char *program = program_invocation_short_name;
    cw_code_name name;
    if (code->ptx.name[0])
        cw_name_ptx(code->ptx.name, name.text, sizeof name.text);
    else if (context->module_count == 1)
        (void)snprintf(name.text, sizeof name.text, "%s.ptx", program);
    else
        (void)snprintf(name.text, sizeof name.text, "%s.%" PRIu64 ".ptx", program, code->number);
    return name;
}

static cw_result ask_about(cw_context *context, const cw_code *code, cw_host_command command)
{
    command.flags = code->tentative ? CW_COMMAND_TENTATIVE : 0;
    return cw_queue_call(&context->queue, command);
}

static cw_result load(cw_context *context, const cw_code *code)
{
    const cw_code_name name = cw_code_name_of(context, code);
    return ask_about(context, code,
                     (cw_host_command){.kind = CW_COMMAND_LOAD_MODULE,
                                       .name = name.text,
                                       .value = CW_LOAD_MANAGED,
                                       .address = code->managed.start,
                                       .bytes = code->managed.bytes,
                                       .data = (const uint8_t *)code->ptx.data,
                                       .data_bytes = code->ptx.bytes});
}

// Only the GPU's refusal tells that a module has managed variables, and how large they are.
static cw_result load_with_managed(cw_context *context, cw_code *code)
{
    const cw_host_notice *answer = &context->queue.answer;
    cw_result result = load(context, code);
    if (code->managed.bytes)
        return result ? result : cw_managed_provide(context, &code->managed, 0);
    if (result != CW_CUDA_NO_MEMORY || !answer->bytes)
        return result;
    result = cw_managed_provide(context, &code->managed, answer->bytes);
    if (!result)
        result = load(context, code);
    if (!result && answer->data_bytes)
        memcpy(cw_pointer(code->managed.start), answer->data,
               cw_min(answer->data_bytes, code->managed.bytes));
    return result;
}

cw_result cw_code_send(cw_context *context, cw_code *code)
{
    if (code->on[cw_acting_gpu()].generation == cw_gpu_of(context)->generation)
        return CW_CUDA_SUCCESS;
    cw_result result = load_with_managed(context, code);
    if (result)
        return result;
    code->on[cw_acting_gpu()].handle = context->queue.answer.value;
    code->on[cw_acting_gpu()].generation = cw_gpu_of(context)->generation;
    cw_gpu_of(context)->has_code = true;
    return CW_CUDA_SUCCESS;
}

static cw_result keep_kernel(cw_context *context, cw_code_entry *kernel)
{
    const cw_host_notice *answer = &context->queue.answer;
    cw_parameter *parameters = calloc(answer->kernel.parameter_count + 1, sizeof *parameters);
    if (!parameters)
        return CW_CUDA_NO_MEMORY;
    for (size_t i = 0; i < answer->kernel.parameter_count; i++)
        parameters[i] = answer->kernel.parameters[i];
    free_parameters(kernel);
    kernel->handle = answer->value;
    kernel->facts = answer->kernel;
    kernel->facts.parameters = parameters;
    uint64_t shared = cw_facts(context)->shared_per_block;
    kernel->dynamic_shared_limit = shared - cw_min(shared, kernel->facts.shared_bytes);
    kernel->preferred_carveout = -1;
    return CW_CUDA_SUCCESS;
}

static cw_result keep_variable(cw_context *context, cw_code_entry *variable)
{
    variable->memory = (cw_extent){context->queue.answer.address, context->queue.answer.bytes};
    if (variable->memory.bytes == 0 || !cw_is_device_address(variable->memory.start))
        return CW_CUDA_SUCCESS;
    const cw_result result =
        cw_allocation_add(context, variable->memory, CW_ALLOCATION_VARIABLE, 0);
    return result ? result : cw_memory_share_as_enabled(context, variable->memory);
}

// NULL if there is no memory.
static cw_code_entry *for_acting_gpu(cw_code_entry *first)
{
    cw_code_entry *entry = first;
    while (entry && entry->gpu != cw_acting_gpu())
        entry = entry->others;
    const size_t name_bytes = entry ? 0 : strlen(first->name) + 1;
    if (entry || !(entry = malloc(sizeof *entry + name_bytes)))
        return entry;
    *entry = (cw_code_entry){.key = first->key,
                             .is_kernel = first->is_kernel,
                             .code = first->code,
                             .gpu = cw_acting_gpu(),
                             .others = first->others};
    memcpy(entry->name, first->name, name_bytes);
    return first->others = entry;
}

// Replaces the entry with the acting GPU's.
static cw_result resolve(cw_context *context, cw_code_entry **found)
{
    cw_code_entry *entry = *found = for_acting_gpu(*found);
    if (!entry)
        return CW_CUDA_NO_MEMORY;
    if (entry->generation == cw_gpu_of(context)->generation)
        return CW_CUDA_SUCCESS;
    cw_result result = obtain_ptx(context, entry);
    if (!result)
        result = cw_code_send(context, entry->code);
    if (result)
        return result;
    cw_host_command command = {.kind = CW_COMMAND_FIND_SYMBOL,
                               .handle = entry->code->on[entry->gpu].handle,
                               .name = entry->name};
    if (entry->is_kernel) {
        command.kind = CW_COMMAND_FIND_KERNEL;
        command.value = cw_cubin_registers(&entry->code->cubin, entry->name);
    }
    result = ask_about(context, entry->code, command);
    if (result == CW_CUDA_NOT_FOUND && entry->code->incomplete)
        return stop_for_want_of_ptx(context, entry);
    if (!result)
        result = entry->is_kernel ? keep_kernel(context, entry) : keep_variable(context, entry);
    if (!result)
        entry->generation = cw_gpu_of(context)->generation;
    return result;
}

cw_result cw_kernel_find(cw_context *context, const void *key, cw_code_entry **kernel)
{
    *kernel = cw_index_find(&context->code, (uintptr_t)key);
    if (!*kernel || !(*kernel)->is_kernel)
        return CW_CUDA_INVALID_FUNCTION;
    return resolve(context, kernel);
}

cw_result cw_variable_find(cw_context *context, const void *key, cw_extent *memory)
{
    cw_code_entry *variable = cw_index_find(&context->code, (uintptr_t)key);
    if (!variable || variable->is_kernel)
        return CW_CUDA_INVALID_SYMBOL;
    cw_result result = resolve(context, &variable);
    *memory = variable ? variable->memory : (cw_extent){0};
    return result == CW_CUDA_NOT_FOUND ? CW_CUDA_INVALID_SYMBOL : result;
}

// From then on the program names such a variable by its own address, so that is a key too.
cw_result cw_code_bind_managed(cw_context *context, cw_code *code)
{
    for (cw_code_entry *entry = code->entries; entry; entry = entry->next) {
        if (!entry->is_managed)
            continue;
        cw_code_entry *variable = entry;
        cw_result result = resolve(context, &variable);
        if (result)
            return result;
        void *address = cw_pointer(variable->memory.start);
        if (cw_is_device_address(variable->memory.start))
            return CW_CUDA_NOT_SUPPORTED;
        if (!cw_code_add(context, code, address, entry->name, false))
            return CW_CUDA_NO_MEMORY;
        *(void **)cw_pointer(entry->key.start) = address;
    }
    return CW_CUDA_SUCCESS;
}
