// A module is a library that ends with the contexts.
#ifndef CW_DRIVER_MODULES_H
#define CW_DRIVER_MODULES_H

#include "frontend/cuda/context.h"

// Unloads every module, and leaves the libraries.
void cw_cu_modules_unload(cw_context *context);

#endif
