// The options that a program gives the driver's compiler and linker.
#ifndef CW_DRIVER_JIT_OPTIONS_H
#define CW_DRIVER_JIT_OPTIONS_H

#include "frontend/cuda/result.h"

// Reports empty logs through `values`, and refuses an option that would change the code.
cw_result cw_cu_jit_options(unsigned count, const unsigned *names, void **values);

#endif
