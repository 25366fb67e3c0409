// The descriptions of nodes that the two APIs share, turned into requests and back. Members keep
// the runtime's names.
#ifndef CW_GRAPH_PARAMETERS_H
#define CW_GRAPH_PARAMETERS_H

#include "frontend/cuda/graph/work.h"
#include "frontend/cuda/pools.h"

// cudaKernelNodeParams
typedef struct cw_kernel_parameters {
    const void *func;
    cw_dim3 gridDim, blockDim;
    unsigned sharedMemBytes;
    void **kernelParams, **extra;
} cw_kernel_parameters;

// cudaMemsetParams
typedef struct cw_fill_parameters {
    uint64_t dst;
    size_t pitch;
    unsigned value, elementSize;
    size_t width, height;
} cw_fill_parameters;

// cudaHostNodeParams
typedef struct cw_host_parameters {
    void (*fn)(void *data);
    void *userData;
} cw_host_parameters;

// cudaMemAllocNodeParams
typedef struct cw_allocation_parameters {
    cw_pool_properties poolProps;
    const cw_access_rule *accessDescs;
    size_t accessDescCount, bytesize;
    uint64_t dptr;
} cw_allocation_parameters;

// cudaChildGraphNodeParams
typedef struct cw_child_parameters {
    cw_handle graph;
    unsigned ownership;
} cw_child_parameters;

// cudaConditionalNodeParams
typedef struct cw_conditional_parameters {
    uint64_t handle;
    cw_branching type;
    unsigned size;
    const cw_handle *phGraph_out;
} cw_conditional_parameters;

// cudaGraphNodeParams. Each API reads kernels and copies in its own way.
typedef struct cw_node_parameters {
    int type, reserved0[3];
    union {
        long long reserved1[29];
        cw_kernel_parameters kernel;
        struct {
            int flags, reserved[3];
            uint64_t copyParams[CW_COPY_WORDING_BYTES / sizeof(uint64_t)];
        } copy;
        cw_fill_parameters fill;
        cw_host_parameters host;
        cw_child_parameters child;
        cw_handle event;
        cw_allocation_parameters allocation;
        uint64_t freed;
        cw_conditional_parameters conditional;
    };
    long long reserved2;
} cw_node_parameters;

// Any pointer may be NULL, which gives a request that is refused.
cw_request cw_request_kernel(const cw_kernel_parameters *parameters);
cw_request cw_request_fill(const cw_fill_parameters *parameters);
cw_request cw_request_host(const cw_host_parameters *parameters);
cw_request cw_request_allocation(const cw_context *context, cw_allocation_parameters *parameters);
cw_request cw_request_free(uint64_t address);
cw_request cw_request_child(cw_handle graph);
cw_request cw_request_event(cw_node_type type, cw_handle event);

// `wording` is the program's own description of the copy, or NULL.
cw_request cw_request_copy(cw_api_transfer transfer, cw_direction direction, const void *wording,
                           size_t wording_bytes);

// For any type but a kernel or a copy.
cw_request cw_request_other(const cw_context *context, cw_node_parameters *parameters);

cw_result cw_node_get_kernel(cw_context *context, cw_handle node, cw_kernel_parameters *parameters);
cw_result cw_node_get_fill(cw_context *context, cw_handle node, cw_fill_parameters *parameters);
cw_result cw_node_get_host(cw_context *context, cw_handle node, cw_host_parameters *parameters);
cw_result cw_node_get_allocation(cw_context *context, cw_handle node,
                                 cw_allocation_parameters *parameters);
cw_result cw_node_get_freed(cw_context *context, cw_handle node, uint64_t *address);
cw_result cw_node_get_event(cw_context *context, cw_handle node, cw_node_type type,
                            cw_handle *event);

// The rows in a slice of one side of a copy.
static inline uint64_t cw_slice_rows(const cw_api_transfer *transfer, uint64_t pitch,
                                     uint64_t slice_pitch)
{
    return pitch && slice_pitch ? slice_pitch / pitch : transfer->height;
}

#endif
