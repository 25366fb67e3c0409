// Device code that a program loads by itself, as PTX text or as a fat binary.
#ifndef CW_LIBRARIES_H
#define CW_LIBRARIES_H

#include "frontend/cuda/context.h"

cw_result cw_library_from_memory(cw_context *context, cw_handle *library, const void *image);
cw_result cw_library_from_file(cw_context *context, cw_handle *library, const char *path);
cw_result cw_library_unload(cw_context *context, cw_handle library);

// Stores a key that names the kernel in a launch.
cw_result cw_library_kernel(cw_context *context, cw_handle library, const char *name,
                            const void **key);

// `address` and `bytes` may be NULL.
cw_result cw_library_variable(cw_context *context, cw_handle library, const char *name,
                              void **address, size_t *bytes);

#endif
