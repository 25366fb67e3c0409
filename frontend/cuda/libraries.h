// Device code that a program loads by itself: PTX text, or a fat binary or cubin that holds PTX.
#ifndef CW_LIBRARIES_H
#define CW_LIBRARIES_H

#include "frontend/cuda/context.h"

cw_result cw_library_from_memory(cw_context *context, cw_handle *library, const void *image);
cw_result cw_library_from_file(cw_context *context, cw_handle *library, const char *path);
cw_result cw_library_unload(cw_context *context, cw_handle library);

// Stops the simulation, as loading would, if the image is damaged or has no PTX.
cw_result cw_library_check(cw_context *context, const void *image, size_t bytes);

// Gives it to the GPU now, and not at its first use.
cw_result cw_library_send(cw_context *context, cw_handle library);

// Stores a key that names the kernel in a launch.
cw_result cw_library_kernel(cw_context *context, cw_handle library, const char *name,
                            const void **key);

// `address` and `bytes` may be NULL.
cw_result cw_library_variable(cw_context *context, cw_handle library, const char *name,
                              void **address, size_t *bytes);

#endif
