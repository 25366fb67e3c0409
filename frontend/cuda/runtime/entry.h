// How an entry point of the runtime is written. Programs take the prototypes from CUDA's headers.
// These are CUDA 13's; runtime12/ adapts those that CUDA 12 has in another form.
#ifndef CW_RUNTIME_ENTRY_H
#define CW_RUNTIME_ENTRY_H

#include "frontend/cuda/process.h"
#include "frontend/cuda/runtime/types.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define CW_EXPORT __attribute__((visibility("default")))

// Ends a call: notes it for the driver API, and makes a failure the thread's last error.
// Returns its argument.
CW_EXPORT cw_result cw_runtime_note(cw_result result);

// NOLINTBEGIN(bugprone-macro-parentheses)

// The body of an entry point: evaluates `call` under the lock, with `context` in scope.
#define CW_RETURN_LOCKED(call)                               \
    cw_context *context;                                     \
    cw_result result = cw_process_enter(__func__, &context); \
    if (!result) {                                           \
        result = (call);                                     \
        cw_process_leave();                                  \
    }                                                        \
    return cw_runtime_note(result)

// After a kernel's fault, most calls return it until the device is reset.
#define CW_UNLESS_FAULTED(call) (context->queue.fault ? context->queue.fault : (call))

#define CW_ENTRY(name, parameters, call)           \
    CW_EXPORT cw_result name parameters            \
    {                                              \
        CW_RETURN_LOCKED(CW_UNLESS_FAULTED(call)); \
    }

// An entry point and its twin, which `nvcc -default-stream per-thread` calls instead. In `call`,
// ON(stream) is the stream that is meant.
#define CW_STREAM_ENTRY(name, twin_suffix, parameters, call)   \
    CW_EXPORT cw_result name parameters                        \
    {                                                          \
        const cw_handle default_stream = CW_STREAM_LEGACY;     \
        CW_RETURN_LOCKED(CW_UNLESS_FAULTED(call));             \
    }                                                          \
    CW_EXPORT cw_result name##twin_suffix parameters           \
    {                                                          \
        const cw_handle default_stream = CW_STREAM_PER_THREAD; \
        CW_RETURN_LOCKED(CW_UNLESS_FAULTED(call));             \
    }
#define ON(stream) ((stream) ? (stream) : default_stream)

// NOLINTEND(bugprone-macro-parentheses)

#endif
