// Launching kernels, and what a program may ask or set about one. A kernel is named by its key.
#ifndef CW_LAUNCH_H
#define CW_LAUNCH_H

#include "frontend/cuda/streams.h"

typedef struct cw_dim3 {
    unsigned x, y, z;
} cw_dim3;

typedef struct cw_launch_shape {
    cw_dim3 grid, block;
    size_t shared_bytes; // dynamic
    cw_handle stream;
} cw_launch_shape;

// CUaccessPolicyWindow
typedef struct cw_access_policy {
    const void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    unsigned hitProp, missProp;
} cw_access_policy;

// Zeros make a plain launch.
typedef struct cw_launch_manner {
    bool cooperative;
    bool has_urgency; // in place of its stream's
    uint32_t urgency;
    bool has_window; // likewise
    cw_access_policy window;
} cw_launch_manner;

// In CUDA's numbering. Those between the carveout and the end are about clusters.
enum {
    CW_KERNEL_DYNAMIC_SHARED_LIMIT = 8,
    CW_KERNEL_PREFERRED_CARVEOUT = 9,
    CW_KERNEL_ATTRIBUTE_END = 16
};

// arguments[i] points to the value of parameter i.
cw_result cw_kernel_launch(cw_context *context, const void *key, cw_launch_shape shape,
                           void *const *arguments, cw_launch_manner manner);

cw_result cw_kernel_name(cw_context *context, const char **name, const void *key);

// `bytes` may be NULL.
cw_result cw_kernel_parameter(cw_context *context, const void *key, size_t index, size_t *offset,
                              size_t *bytes);

cw_result cw_kernel_set_attribute(cw_context *context, const void *key, int attribute, int value);

// How many blocks fit on an SM at once.
cw_result cw_kernel_occupancy(cw_context *context, const void *key, int block_threads,
                              size_t shared_bytes, int *blocks);

// The most dynamic shared memory with which so many blocks still fit.
cw_result cw_kernel_spare_shared(cw_context *context, const void *key, int block_threads,
                                 int blocks, size_t *shared_bytes);

#endif
