// The list of --timed-kernels: numbers from 1, ranges such as 5-8 or 5-, and names, with commas
// between. A name may have the wildcards of the shell, and is that of the function or the mangled
// one.
#ifndef CW_TIMED_KERNELS_H
#define CW_TIMED_KERNELS_H

#include "gpu_model/error.h"

#include <stdint.h>

bool cw_timed_kernels_check(const char *list, cw_error *error);

// For cw_gpu_setup.is_timed. The list has been checked.
bool cw_timed_kernels_has(const void *list, uint64_t number, const char *name);

#endif
