// Contexts, each thread's stack of them, and their entry points.
#include "frontend/cuda/driver/contexts.h"

#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/driver/modules.h"
#include "frontend/cuda/runtime_use.h"

enum { MAX_DEPTH = 256, CONTEXT_FLAGS = 0xff, API_VERSION = 3020 };

typedef struct created_context {
    cw_extent handle;
    uint32_t gpu;
    unsigned flags;
} created_context;

typedef struct gpu_contexts {
    cw_handle primary;
    uint64_t primary_retains, created;
} gpu_contexts;

static cw_index created;
static gpu_contexts gpus[CW_MAX_GPUS];

static _Thread_local cw_handle stack[MAX_DEPTH];
static _Thread_local unsigned depth;

cw_handle cw_cu_context_current(void)
{
    return depth ? stack[depth - 1] : 0;
}

uint32_t cw_cu_context_gpu(cw_handle handle)
{
    for (uint32_t gpu = 0; gpu < CW_MAX_GPUS; gpu++)
        if (gpus[gpu].primary == handle && handle)
            return gpu;
    const created_context *found = cw_index_find(&created, handle);
    return found ? found->gpu : 0;
}

cw_handle cw_cu_context_on(uint32_t gpu)
{
    const cw_handle current = cw_cu_context_current();
    return current && cw_cu_context_gpu(current) == gpu ? current : gpus[gpu].primary;
}

// The thread's chosen GPU is that of its current context, so only cudaSetDevice can part the two.
void cw_cu_contexts_update(cw_context *context)
{
    for (uint32_t gpu = 0; gpu < context->gpu_count && !gpus[gpu].primary; gpu++)
        gpus[gpu].primary = cw_handle_new(context).start;
    if (!cw_runtime_use_take())
        return;
    const cw_handle current = cw_cu_context_on(cw_chosen_gpu());
    depth += depth == 0;
    stack[depth - 1] = current;
}

static void choose_current(void)
{
    cw_choose_gpu(cw_cu_context_gpu(cw_cu_context_current()));
}

static bool is_primary(cw_handle handle)
{
    return handle == gpus[cw_cu_context_gpu(handle)].primary;
}

static bool primary_is_active(uint32_t gpu)
{
    return gpus[gpu].primary_retains || cw_runtime_is_used();
}

cw_result cw_cu_context_check(cw_handle handle)
{
    if (is_primary(handle) ? primary_is_active(cw_cu_context_gpu(handle))
                           : cw_index_find(&created, handle) != NULL)
        return CW_CUDA_SUCCESS;
    bool outlived = handle && (is_primary(handle) || handle == cw_cu_context_current());
    return outlived ? CW_CUDA_CONTEXT_DESTROYED : CW_CUDA_INVALID_CONTEXT;
}

// Acts on that context's GPU.
static cw_result check_or_current(cw_handle handle)
{
    handle = handle ? handle : cw_cu_context_current();
    cw_act_on_gpu(cw_cu_context_gpu(handle));
    return cw_cu_context_check(handle);
}

static cw_result push(cw_handle handle)
{
    cw_result result = is_primary(handle) ? CW_CUDA_SUCCESS : cw_cu_context_check(handle);
    if (result)
        return result;
    if (depth == MAX_DEPTH)
        return CW_CUDA_NO_MEMORY;
    stack[depth++] = handle;
    choose_current();
    return CW_CUDA_SUCCESS;
}

static cw_result pop(cw_handle *handle)
{
    if (handle)
        *handle = cw_cu_context_current();
    if (depth == 0)
        return CW_CUDA_INVALID_CONTEXT;
    depth--;
    choose_current();
    return CW_CUDA_SUCCESS;
}

static cw_result set_current(cw_handle handle)
{
    unsigned before = depth;
    depth -= depth > 0;
    cw_result result = handle ? push(handle) : CW_CUDA_SUCCESS;
    if (result)
        depth = before;
    choose_current();
    return result;
}

static bool others_have_contexts(const cw_context *context)
{
    for (uint32_t gpu = 0; gpu < context->gpu_count; gpu++)
        if (gpu != cw_acting_gpu() && (gpus[gpu].created || primary_is_active(gpu)))
            return true;
    return false;
}

// Nothing records which context made what, so all is kept while any could be using it.
static cw_result end_context(cw_context *context, bool primary_lives_on)
{
    if (gpus[cw_acting_gpu()].created || primary_lives_on) {
        cw_queue_wait_gpus(&context->queue, 1U << cw_acting_gpu());
        return CW_CUDA_SUCCESS;
    }
    if (!others_have_contexts(context))
        cw_cu_modules_unload(context);
    return cw_context_reset(context);
}

static cw_result create(cw_context *context, cw_handle *handle, cw_cu_context_parameters parameters,
                        unsigned flags, int device)
{
    static atomic_bool said;
    if (!cw_has_gpu(context, device))
        return CW_CUDA_INVALID_DEVICE;
    if (!handle || flags > CONTEXT_FLAGS)
        return CW_CUDA_INVALID_VALUE;
    if (parameters.numExecAffinityParams || parameters.cigParams)
        return cw_cu_unsupported("cuCtxCreate with execution affinity or graphics", &said);
    created_context *made =
        depth < MAX_DEPTH ? cw_index_add(&created, cw_handle_new(context), sizeof *made) : NULL;
    if (!made)
        return CW_CUDA_NO_MEMORY;
    made->gpu = (uint32_t)device;
    made->flags = flags;
    gpus[device].created++;
    *handle = made->handle.start;
    return push(*handle);
}

static cw_result destroy(cw_context *context, cw_handle handle)
{
    created_context *doomed = cw_index_find(&created, handle);
    if (!doomed)
        return handle ? CW_CUDA_INVALID_CONTEXT : CW_CUDA_INVALID_VALUE;
    const uint32_t gpu = doomed->gpu;
    cw_index_remove(&created, doomed);
    gpus[gpu].created--;
    if (cw_cu_context_current() == handle)
        pop(NULL);
    cw_act_on_gpu(gpu);
    return end_context(context, primary_is_active(gpu));
}

static cw_result retain_primary(cw_handle *handle)
{
    gpus[cw_acting_gpu()].primary_retains += handle != NULL;
    return cw_cu_give_wide(handle, gpus[cw_acting_gpu()].primary);
}

static cw_result release_primary(cw_context *context)
{
    if (gpus[cw_acting_gpu()].primary_retains == 0)
        return CW_CUDA_INVALID_CONTEXT;
    gpus[cw_acting_gpu()].primary_retains--;
    return primary_is_active(cw_acting_gpu()) ? CW_CUDA_SUCCESS : end_context(context, false);
}

static cw_result primary_state(const cw_context *context, int *flags, int *active)
{
    cw_result result = cw_cu_give(flags, (int)cw_gpu_of(context)->device_flags);
    return result ? result : cw_cu_give(active, primary_is_active(cw_acting_gpu()));
}

// The flags choose how a host thread waits, which takes no simulated time.
static unsigned *flags_of(cw_context *context, cw_handle handle)
{
    created_context *found = cw_index_find(&created, handle);
    return found ? &found->flags : &cw_gpu_of(context)->device_flags;
}

static cw_result set_flags(cw_context *context, cw_handle handle, unsigned flags)
{
    if (flags > CONTEXT_FLAGS)
        return CW_CUDA_INVALID_VALUE;
    *flags_of(context, handle) = flags;
    return CW_CUDA_SUCCESS;
}

static cw_result tell(cw_handle handle, int *to, int value)
{
    cw_result result = check_or_current(handle);
    return result ? result : cw_cu_give(to, value);
}

static cw_result tell_device(cw_handle handle, int *device)
{
    cw_result result = check_or_current(handle);
    return result ? result : cw_cu_give(device, (int)cw_acting_gpu());
}

static cw_result tell_id(cw_handle handle, uint64_t *id)
{
    cw_result result = check_or_current(handle);
    return result ? result : cw_cu_give_wide(id, handle ? handle : cw_cu_context_current());
}

static cw_result synchronize(cw_context *context, cw_handle handle)
{
    cw_result result = check_or_current(handle);
    return result ? result : cw_context_synchronize(context);
}

#define PLAIN ((cw_cu_context_parameters){0})

// clang-format off
CW_CU_ENTRY(cuCtxCreate_v2, INIT, (cw_handle *handle, unsigned flags, int device),
    create(context, handle, PLAIN, flags, device))

CW_CU_ENTRY(cuCtxCreate_v3, INIT,
    (cw_handle *handle, const void *affinities, int count, unsigned flags, int device),
    create(context, handle, (cw_cu_context_parameters){affinities, count, NULL}, flags, device))

CW_CU_ENTRY(cuCtxCreate_v4, INIT,
    (cw_handle *handle, const cw_cu_context_parameters *parameters, unsigned flags, int device),
    create(context, handle, parameters ? *parameters : PLAIN, flags, device))

CW_CU_ENTRY(cuCtxDestroy_v2, INIT, (cw_handle handle), destroy(context, handle))
CW_CU_ENTRY(cuCtxPushCurrent_v2, INIT, (cw_handle handle), push(handle))
CW_CU_ENTRY(cuCtxPopCurrent_v2, INIT, (cw_handle *handle), pop(handle))
CW_CU_ENTRY(cuCtxSetCurrent, INIT, (cw_handle handle), set_current(handle))

CW_CU_ENTRY(cuCtxGetCurrent, INIT, (cw_handle *handle),
    cw_cu_give_wide(handle, cw_cu_context_current()))

CW_CU_ENTRY(cuCtxGetDevice, INIT, (int *device), tell_device(0, device))
CW_CU_ENTRY(cuCtxGetDevice_v2, INIT, (int *device, cw_handle handle), tell_device(handle, device))
CW_CU_ENTRY(cuCtxGetId, INIT, (cw_handle handle, uint64_t *id), tell_id(handle, id))

CW_CU_ENTRY(cuCtxGetApiVersion, INIT, (cw_handle handle, int *version),
    tell(handle, version, API_VERSION))

CW_CU_ENTRY(cuCtxGetFlags, CONTEXT, (int *flags),
    cw_cu_give(flags, (int)*flags_of(context, cw_cu_context_current())))

CW_CU_ENTRY(cuCtxSetFlags, CONTEXT, (unsigned flags),
    set_flags(context, cw_cu_context_current(), flags))

CW_CU_ENTRY(cuCtxSynchronize, INIT, (void), synchronize(context, 0))
CW_CU_ENTRY(cuCtxSynchronize_v2, INIT, (cw_handle handle), synchronize(context, handle))

CW_CU_ENTRY(cuDevicePrimaryCtxRetain, INIT, (cw_handle *handle, int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : retain_primary(handle))

CW_CU_ENTRY(cuDevicePrimaryCtxRelease_v2, INIT, (int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : release_primary(context))

CW_CU_ENTRY(cuDevicePrimaryCtxReset_v2, INIT, (int device),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : end_context(context, false))

CW_CU_ENTRY(cuDevicePrimaryCtxSetFlags_v2, INIT, (int device, unsigned flags),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : set_flags(context, 0, flags))

CW_CU_ENTRY(cuDevicePrimaryCtxGetState, INIT, (int device, int *flags, int *active),
    cw_name_gpu(context, device) ? CW_CUDA_INVALID_DEVICE : primary_state(context, flags, active))

CW_CU_ALIAS(cuCtxCreate, cuCtxCreate_v2)
CW_CU_ALIAS(cuCtxDestroy, cuCtxDestroy_v2)
CW_CU_ALIAS(cuCtxPushCurrent, cuCtxPushCurrent_v2)
CW_CU_ALIAS(cuCtxPopCurrent, cuCtxPopCurrent_v2)
CW_CU_ALIAS(cuDevicePrimaryCtxRelease, cuDevicePrimaryCtxRelease_v2)
CW_CU_ALIAS(cuDevicePrimaryCtxReset, cuDevicePrimaryCtxReset_v2)
CW_CU_ALIAS(cuDevicePrimaryCtxSetFlags, cuDevicePrimaryCtxSetFlags_v2)
// clang-format on
