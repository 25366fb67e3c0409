#include "frontend/cuda/modules.h"

#include "frontend/cuda/elf_file.h"
#include "frontend/cuda/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct cw_code {
    const void *fatbin;
    uint64_t number; // in order of registration, from 1
    cw_code_entry *entries;
    uint64_t generation; // the context's, if the rest is valid
    uint64_t handle;
    cw_image cubin; // for register counts; may be empty
};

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
    cw_span span = {(uintptr_t)key, 1};
    cw_code_entry *entry = cw_index_add(&context->code, span, sizeof *entry);
    if (!entry)
        return cw_index_overlap(&context->code, span);
    *entry = (cw_code_entry){
        .key = span, .is_kernel = is_kernel, .name = name, .code = code, .next = code->entries};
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
        free_parameters(entry);
        cw_index_remove(&context->code, entry);
    }
    free(code->cubin.data);
    free(code);
}

// Takes the PTX out of the entry's fat binary, and keeps the cubin.
static bool extract(const cw_context *context, const cw_code_entry *entry, cw_image *ptx,
                    cw_error *error)
{
    cw_code *code = entry->code;
    unsigned target = (unsigned)(10 * context->facts.major + context->facts.minor);
    cw_fail(error, "%s %s ", entry->is_kernel ? "kernel" : "variable", entry->name);
    if (!code->fatbin)
        return cw_fail_more(error,
                            "is in relocatable device code (-rdc=true or -dc), which is not "
                            "supported; rebuild %s without it",
                            program_invocation_short_name);
    cw_error damage;
    if ((!code->cubin.data && !cw_fatbin_extract(code->fatbin, SIZE_MAX, CW_IMAGE_CUBIN, target,
                                                 &code->cubin, &damage)) ||
        !cw_fatbin_extract(code->fatbin, SIZE_MAX, CW_IMAGE_PTX, target, ptx, &damage))
        return cw_fail_more(error, "is in a fat binary that cannot be read: %s", damage.text);
    unsigned built_for = code->cubin.data ? code->cubin.target : 75;
    return ptx->data ||
           cw_fail_more(error,
                        "has no PTX, and machine code cannot be run; rebuild %s with `nvcc "
                        "-arch=sm_%u`, or add `-gencode arch=compute_%u,code=compute_%u`",
                        program_invocation_short_name, built_for, built_for, built_for);
}

// Line numbers in messages are those of the PTX, so the name must not pass for the source file's.
static void name_module(const cw_context *context, const cw_code *code, const cw_image *ptx,
                        char *name, size_t room)
{
    if (ptx->name[0])
        (void)snprintf(name, room, "%s.ptx", ptx->name);
    else if (context->module_count == 1)
        (void)snprintf(name, room, "%s.ptx", program_invocation_short_name);
    else
        (void)snprintf(name, room, "%s.%" PRIu64 ".ptx", program_invocation_short_name,
                       code->number);
}

static cw_result load_module(cw_context *context, const cw_code_entry *entry)
{
    cw_code *code = entry->code;
    if (code->generation == context->generation)
        return CW_CUDA_SUCCESS;
    cw_image ptx = {0};
    cw_error error;
    if (!extract(context, entry, &ptx, &error))
        return cw_queue_stop(&context->queue, CW_ENDED_FAILED, &error);
    char name[256];
    name_module(context, code, &ptx, name, sizeof name);
    cw_result result =
        cw_queue_call(&context->queue, (cw_host_command){.kind = CW_COMMAND_LOAD_MODULE,
                                                         .name = name,
                                                         .data = (const uint8_t *)ptx.data,
                                                         .data_bytes = ptx.bytes});
    free(ptx.data);
    if (result)
        return result;
    code->handle = context->queue.answer.value;
    code->generation = context->generation;
    return CW_CUDA_SUCCESS;
}

// A launch trusts these figures when it packs the arguments, and they may come from a peer.
static bool parameters_fit(const cw_kernel_facts *facts)
{
    for (size_t i = 0; i < facts->parameter_count; i++)
        if ((uint64_t)facts->parameters[i].offset + facts->parameters[i].bytes >
            facts->parameter_bytes)
            return false;
    return facts->parameter_bytes <= CW_MAX_PARAMETER_BYTES;
}

static cw_result keep_kernel(cw_context *context, cw_code_entry *kernel)
{
    const cw_host_notice *answer = &context->queue.answer;
    if (!parameters_fit(&answer->kernel)) {
        cw_error error;
        cw_fail(&error, "the GPU describes impossible parameters for kernel %s", kernel->name);
        return cw_queue_stop(&context->queue, CW_ENDED_PEER_FAILED, &error);
    }
    cw_parameter *parameters = calloc(answer->kernel.parameter_count + 1, sizeof *parameters);
    if (!parameters)
        return CW_CUDA_NO_MEMORY;
    for (size_t i = 0; i < answer->kernel.parameter_count; i++)
        parameters[i] = answer->kernel.parameters[i];
    free_parameters(kernel);
    kernel->handle = answer->value;
    kernel->facts = answer->kernel;
    kernel->facts.parameters = parameters;
    uint64_t shared = context->facts.shared_per_block;
    kernel->dynamic_shared_limit = shared - cw_min(shared, kernel->facts.shared_bytes);
    kernel->preferred_carveout = -1;
    return CW_CUDA_SUCCESS;
}

static cw_result keep_variable(cw_context *context, cw_code_entry *variable)
{
    variable->memory = (cw_span){context->queue.answer.address, context->queue.answer.bytes};
    if (variable->memory.bytes == 0)
        return CW_CUDA_SUCCESS;
    return cw_allocation_add(context, variable->memory, CW_ALLOCATION_VARIABLE, 0);
}

static cw_result resolve(cw_context *context, cw_code_entry *entry)
{
    if (entry->generation == context->generation)
        return CW_CUDA_SUCCESS;
    cw_result result = load_module(context, entry);
    if (result)
        return result;
    cw_host_command command = {
        .kind = CW_COMMAND_FIND_SYMBOL, .handle = entry->code->handle, .name = entry->name};
    if (entry->is_kernel) {
        command.kind = CW_COMMAND_FIND_KERNEL;
        command.value = cw_cubin_registers(&entry->code->cubin, entry->name);
    }
    result = cw_queue_call(&context->queue, command);
    if (!result)
        result = entry->is_kernel ? keep_kernel(context, entry) : keep_variable(context, entry);
    if (!result)
        entry->generation = context->generation;
    return result;
}

cw_result cw_kernel_find(cw_context *context, const void *key, cw_code_entry **kernel)
{
    *kernel = cw_index_find(&context->code, (uintptr_t)key);
    if (!*kernel || !(*kernel)->is_kernel)
        return CW_CUDA_INVALID_FUNCTION;
    return resolve(context, *kernel);
}

cw_result cw_variable_find(cw_context *context, const void *key, cw_span *memory)
{
    cw_code_entry *variable = cw_index_find(&context->code, (uintptr_t)key);
    if (!variable || variable->is_kernel)
        return CW_CUDA_INVALID_SYMBOL;
    cw_result result = resolve(context, variable);
    *memory = variable->memory;
    return result == CW_CUDA_NOT_FOUND ? CW_CUDA_INVALID_SYMBOL : result;
}
