// The life of a CUDA library inside a program: its one context and the lock on it, when the device
// is opened, and every way in which the process can end.
#ifndef CW_PROCESS_H
#define CW_PROCESS_H

#include "frontend/cuda/context.h"

#include <stdnoreturn.h>

// Takes the lock for a CUDA call, and opens the device if need be. Fails, without the lock, in a
// host function, in a forked child and after the exit has closed the device. The call's `name` is
// for the timeline.
cw_result cw_process_enter(const char *name, cw_context **context);

// Takes the lock only to register or unregister code. NULL, without the lock, in a forked child.
cw_context *cw_process_enter_registry(void);

// Gives the lock back; but if the simulation has stopped or a signal has come, writes the
// statistics and ends the process.
void cw_process_leave(void);

// The caller does not hold the lock.
uint32_t cw_process_gpu_count(void);

static inline bool cw_process_has_gpu(int device)
{
    return device == 0 || (unsigned)device < cw_process_gpu_count();
}

// The sticky fault as of the last call. Takes no lock.
cw_result cw_process_fault(void);

// For a failure that no result can report. The caller does not hold the lock.
noreturn void cw_process_refuse(const cw_error *error);

#endif
