// How an entry point of the driver API is written. Programs take the prototypes from cuda.h.
#ifndef CW_DRIVER_ENTRY_H
#define CW_DRIVER_ENTRY_H

#include "frontend/cuda/driver/types.h"
#include "frontend/cuda/streams.h"

#include <stdatomic.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define CW_EXPORT __attribute__((visibility("default")))

// What must be so for a call to go ahead. Each includes those before it.
typedef enum cw_cu_need {
    CW_NEEDS_INIT,     // cuInit has been called
    CW_NEEDS_NO_FAULT, // no kernel has failed since the last reset
    CW_NEEDS_CONTEXT,  // the thread has a current context
} cw_cu_need;

bool cw_cu_is_initialized(void);

// Takes the process's lock, unless it fails.
cw_result cw_cu_enter(const char *name, cw_cu_need need, cw_context **context);

// Gives the lock back, and returns what the driver API makes of the core's result.
cw_result cw_cu_leave(cw_result result);

// Returns CW_CUDA_NOT_SUPPORTED, and names the feature unless *said shows that this was done.
cw_result cw_cu_unsupported(const char *feature, atomic_bool *said);

// These store an answer where the program asked for it.
cw_result cw_cu_give(int *to, int value);
cw_result cw_cu_give_wide(uint64_t *to, uint64_t value);

static inline cw_result cw_cu_require(bool valid)
{
    return valid ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

// NOLINTBEGIN(bugprone-macro-parentheses)

// The body of an entry point: evaluates `call` under the lock, with `context` in scope.
#define CW_CU_RETURN_LOCKED(need, call)                        \
    cw_context *context;                                       \
    cw_result refusal = cw_cu_enter(__func__, need, &context); \
    return refusal ? refusal : cw_cu_leave(call)

#define CW_CU_ENTRY(name, need, parameters, call)   \
    CW_EXPORT cw_result name parameters             \
    {                                               \
        CW_CU_RETURN_LOCKED(CW_NEEDS_##need, call); \
    }

// A stream that the program made belongs to a context; a default stream is the current one's.
// The call acts on that context's GPU.
#define CW_CU_ENTRY_ON(name, null_means, parameters, stream, call)                          \
    CW_EXPORT cw_result name parameters                                                     \
    {                                                                                       \
        const cw_handle default_stream = (null_means);                                      \
        const cw_handle given = (stream), on = given ? given : default_stream;              \
        cw_cu_need need = on > CW_STREAM_PER_THREAD ? CW_NEEDS_NO_FAULT : CW_NEEDS_CONTEXT; \
        CW_CU_RETURN_LOCKED(need, (cw_act_on_stream(context, on), call));                   \
    }

// An entry point and its twin for the per-thread default stream. In `call`, `on` is the stream
// that `stream` means.
#define CW_CU_STREAM_ENTRY(name, twin_suffix, parameters, stream, call) \
    CW_CU_ENTRY_ON(name, CW_STREAM_LEGACY, parameters, stream, call)    \
    CW_CU_ENTRY_ON(name##twin_suffix, CW_STREAM_PER_THREAD, parameters, stream, call)

// Another symbol for an entry point above it in the same file.
#define CW_CU_ALIAS(name, of) CW_EXPORT __typeof__(of) name __attribute__((alias(#of)));

// NOLINTEND(bugprone-macro-parentheses)

#endif
