// The driver API's contexts. Each is only a name for the process's one cw_context, which is reset
// when the last of them ends. The caller holds the process's lock.
#ifndef CW_DRIVER_CONTEXTS_H
#define CW_DRIVER_CONTEXTS_H

#include "frontend/cuda/context.h"

// Begins each call. It catches up with what the thread has done through the runtime API.
void cw_cu_contexts_update(cw_context *context);

// The thread's current context, or 0.
cw_handle cw_cu_context_current(void);

// The context to name as the owner of memory or a stream: the current one, or else the primary.
cw_handle cw_cu_context_owner(void);

// Fails for 0, and for a context that has ended.
cw_result cw_cu_context_check(cw_handle handle);

#endif
