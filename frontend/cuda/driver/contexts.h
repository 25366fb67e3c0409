// The driver API's contexts. Each is only a name for one of the GPUs, which is reset when the last
// of its contexts ends. The caller holds the process's lock.
#ifndef CW_DRIVER_CONTEXTS_H
#define CW_DRIVER_CONTEXTS_H

#include "frontend/cuda/context.h"

// Begins each call. It catches up with what the thread has done through the runtime API.
void cw_cu_contexts_update(cw_context *context);

// The thread's current context, or 0.
cw_handle cw_cu_context_current(void);

// The one to name as the owner of a GPU's memory or stream: the current one if that is on the GPU,
// or else the primary.
cw_handle cw_cu_context_on(uint32_t gpu);

// 0 for what is no context.
uint32_t cw_cu_context_gpu(cw_handle handle);

// Fails for 0, and for a context that has ended.
cw_result cw_cu_context_check(cw_handle handle);

#endif
