// Whether a program has called the runtime API. That initialises the driver API too, keeps the
// primary context alive, and makes it current to a thread that has no other.
#ifndef CW_RUNTIME_USE_H
#define CW_RUNTIME_USE_H

#include <stdbool.h>

void cw_runtime_use_note(void);

// By any thread, ever.
bool cw_runtime_is_used(void);

// By this thread, since it last asked.
bool cw_runtime_use_take(void);

#endif
