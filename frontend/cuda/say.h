// Lines for the user, on standard error.
#ifndef CW_SAY_H
#define CW_SAY_H

#include "frontend/cuda/result.h"

#include <stdatomic.h>
#include <stdbool.h>

// Writes "cowarp: ", the text and a newline, all in one piece.
void cw_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Returns CW_CUDA_NOT_SUPPORTED, and names the feature unless *said shows that this was done.
cw_result cw_unsupported(const char *feature, atomic_bool *said);

#endif
