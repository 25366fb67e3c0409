// The calls that nvcc's generated code makes when a program or library is loaded and unloaded.
#include "frontend/cuda/clean_heap.h"
#include "frontend/cuda/linkage.h"
#include "frontend/cuda/modules.h"
#include "frontend/cuda/runtime/entry.h"
#include "frontend/sim/guest.h"

#include <errno.h>

// A script may start a program whose CUDA calls would never come here. A guest is started by no
// script, and under gem5 it would read the simulator's file for its own.
__attribute__((constructor)) static void check_linkage(void)
{
    cw_error error;
    int saved_errno = errno;
    cw_linkage linkage = cw_guest_doorbell() ? (cw_linkage){0} : cw_linkage_read("/proc/self/exe");
    if (!cw_linkage_check(&linkage, &cw_redirects_static_runtime != NULL,
                          program_invocation_short_name, &error))
        cw_process_refuse(&error);
    cw_clean_heap();
    errno = saved_errno;
}

static void leave(cw_context *context, bool registered)
{
    if (!registered)
        cw_queue_stop(&context->queue, CW_ENDED_FAILED,
                      &(cw_error){"no memory to register the program's kernels"});
    cw_process_leave();
}

static void add(cw_code *code, const void *key, const char *name, bool is_kernel)
{
    cw_context *context = cw_process_enter_registry();
    if (context)
        leave(context, cw_code_add(context, code, key, name, is_kernel));
}

// NOLINTBEGIN(bugprone-reserved-identifier)

CW_EXPORT cw_code *__cudaRegisterFatBinary(const cw_fatbin_wrapper *wrapper)
{
    if (wrapper->magic != CW_WRAPPER_MAGIC)
        cw_process_refuse(&(cw_error){"the program registers a fat binary of an unknown format"});
    cw_context *context = cw_process_enter_registry();
    if (!context)
        return NULL;
    cw_code *code = cw_code_register(context, wrapper->fatbin);
    if (code && wrapper->version != CW_WRAPPER_WHOLE_PROGRAM)
        code->parts = wrapper->relocatable_parts;
    leave(context, code);
    return code;
}

CW_EXPORT void __cudaRegisterFatBinaryEnd(cw_code *code)
{
    (void)code; // nothing is loaded until it is used
}

CW_EXPORT void __cudaUnregisterFatBinary(cw_code *code)
{
    cw_context *context = cw_process_enter_registry();
    if (context) {
        cw_code_unregister(context, code);
        cw_process_leave();
    }
}

// The registering calls have further arguments, which the PTX repeats.
CW_EXPORT void __cudaRegisterFunction(cw_code *code, const void *host_function, const char *name)
{
    add(code, host_function, name, true);
}

CW_EXPORT void __cudaRegisterVar(cw_code *code, const void *host_variable, const char *name)
{
    add(code, host_variable, name, false);
}

CW_EXPORT void __cudaRegisterManagedVar(cw_code *code, const void *host_pointer, const char *name)
{
    cw_context *context = cw_process_enter_registry();
    if (!context)
        return;
    const bool added = cw_code_add(context, code, host_pointer, name, false);
    if (added)
        ((cw_code_entry *)cw_index_find(&context->code, (uintptr_t)host_pointer))->is_managed =
            true;
    leave(context, added);
}

// Called before the host first touches a __managed__ variable, with no way to report a failure.
CW_EXPORT char __cudaInitModule(cw_code *code)
{
    cw_context *context;
    cw_result result = cw_process_enter(__func__, &context);
    if (!result) {
        result = cw_code_bind_managed(context, code);
        cw_process_leave();
    }
    if (result) {
        cw_error error;
        cw_fail(&error,
                "the program's first use of a __managed__ variable fails with CUDA error %d",
                result);
        cw_process_refuse(&error);
    }
    return true;
}

// NOLINTEND(bugprone-reserved-identifier)
