#include "frontend/cuda/driver/entry.h"

#include "frontend/base/say.h"
#include "frontend/cuda/driver/contexts.h"
#include "frontend/cuda/process.h"
#include "frontend/cuda/runtime_use.h"

static atomic_bool initialized;

// The GPU is opened only by a call that needs it, since compilers such as NVRTC call this too.
CW_EXPORT cw_result cuInit(unsigned flags)
{
    if (flags)
        return CW_CUDA_INVALID_VALUE;
    initialized = true;
    return CW_CUDA_SUCCESS;
}

bool cw_cu_is_initialized(void)
{
    return initialized || cw_runtime_is_used();
}

cw_result cw_cu_enter(const char *name, cw_cu_need need, cw_context **context)
{
    cw_result result =
        cw_cu_is_initialized() ? cw_process_enter(name, context) : CW_CUDA_NOT_INITIALIZED;
    if (result)
        return result;
    cw_cu_contexts_update(*context);
    if (need >= CW_NEEDS_CONTEXT)
        result = cw_cu_context_check(cw_cu_context_current());
    if (need >= CW_NEEDS_NO_FAULT && !result)
        result = (*context)->queue.fault;
    if (result)
        cw_process_leave();
    return result;
}

// The two APIs number their results alike, but the runtime has some finer ones.
cw_result cw_cu_leave(cw_result result)
{
    cw_process_leave();
    switch (result) {
    case CW_CUDA_INVALID_CONFIGURATION:
    case CW_CUDA_INVALID_FILTER:
    case CW_CUDA_INVALID_PITCH: return CW_CUDA_INVALID_VALUE;
    case CW_CUDA_INVALID_FUNCTION: return CW_CUDA_INVALID_HANDLE;
    default: return result;
    }
}

cw_result cw_cu_unsupported(const char *feature, atomic_bool *said)
{
    if (!atomic_exchange(said, true))
        cw_say("%s is not supported: the call returns CUDA_ERROR_NOT_SUPPORTED", feature);
    return CW_CUDA_NOT_SUPPORTED;
}

cw_result cw_cu_give(int *to, int value)
{
    if (to)
        *to = value;
    return cw_cu_require(to);
}

cw_result cw_cu_give_wide(uint64_t *to, uint64_t value)
{
    if (to)
        *to = value;
    return cw_cu_require(to);
}
