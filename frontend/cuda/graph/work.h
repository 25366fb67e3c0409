// What a node does, apart from its place in a graph.
#ifndef CW_GRAPH_WORK_H
#define CW_GRAPH_WORK_H

#include "frontend/cuda/callbacks.h"
#include "frontend/cuda/copies.h"
#include "frontend/cuda/settings.h"

#include <string.h>

// X(NAME, number in CUDA, name in a drawing)
#define CW_NODE_TYPES(X)         \
    X(KERNEL, 0, "KERNEL")       \
    X(COPY, 1, "MEMCPY")         \
    X(FILL, 2, "MEMSET")         \
    X(HOST, 3, "HOST")           \
    X(CHILD, 4, "GRAPH")         \
    X(EMPTY, 5, "EMPTY")         \
    X(WAIT, 6, "EVENT_WAIT")     \
    X(RECORD, 7, "EVENT_RECORD") \
    X(ALLOCATE, 10, "MEM_ALLOC") \
    X(FREE, 11, "MEM_FREE")      \
    X(CONDITIONAL, 13, "CONDITIONAL")

typedef enum cw_node_type {
#define X(name, number, text) CW_NODE_##name = (number),
    CW_NODE_TYPES(X)
#undef X
} cw_node_type;

// cudaGraphEdgeData. Every edge makes its target wait for all of its source, which each kind of
// edge allows.
typedef struct cw_edge_data {
    uint8_t from_port, to_port, type, reserved[5];
} cw_edge_data;

static inline bool cw_edge_data_equal(cw_edge_data a, cw_edge_data b)
{
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline cw_edge_data cw_edge_data_at(const cw_edge_data *list, size_t i)
{
    return list ? list[i] : (cw_edge_data){0};
}

// The nodes that another is to follow.
typedef struct cw_dependencies {
    const cw_handle *nodes;
    const cw_edge_data *data; // NULL if all edges are plain
    size_t count;
} cw_dependencies;

// Each member has the layout of its part of cudaKernelNodeAttrValue.
typedef struct cw_node_attributes {
    cw_access_policy access_policy;
    cw_dim3 cluster, preferred_cluster;
    int cooperative, cluster_scheduling, priority, sync_domain, device_updatable, carveout;
    uint8_t sync_domain_map[2];
} cw_node_attributes;

typedef struct cw_kernel_work {
    const void *key;
    cw_launch_shape shape;
    void **arguments; // one allocation: `argument_count` pointers, then the values
    size_t argument_count, allocated_bytes;
    cw_node_attributes attributes;
    bool uses_priority; // its own, and not its stream's
    uint32_t gpu;
} cw_kernel_work;

enum { CW_COPY_WORDING_BYTES = 200 };

typedef struct cw_copy_work {
    cw_api_transfer transfer;
    cw_direction direction;
    // The structure that the program gave, if any, to be given back. Its size tells its API.
    size_t wording_bytes;
    uint8_t wording[CW_COPY_WORDING_BYTES];
} cw_copy_work;

typedef struct cw_fill_work {
    cw_api_transfer transfer; // its width counts elements
    uint32_t value;
    unsigned element_bytes;
} cw_fill_work;

typedef struct cw_memory_work {
    struct cw_graph_block *block; // held
    uint64_t address, bytes;
} cw_memory_work;

// In CUDA's numbering.
typedef enum cw_branching { CW_BRANCH_IF, CW_BRANCH_WHILE, CW_BRANCH_SWITCH } cw_branching;

typedef struct cw_conditional_work {
    uint64_t condition; // the address of its word
    cw_branching branching;
} cw_conditional_work;

// The streams in it mean nothing.
typedef struct cw_work {
    cw_node_type type;
    union {
        cw_kernel_work kernel;
        cw_copy_work copy;
        cw_fill_work fill;
        cw_host_call host;
        cw_handle event;
        cw_memory_work memory;
        cw_conditional_work conditional;
    };
} cw_work;

// Work as a program asks for it. Its pointers are the program's.
typedef struct cw_request {
    cw_result refusal;                     // if it could not even be read
    cw_work work;                          // owns nothing
    void *const *arguments, *const *extra; // a kernel's, as for cuLaunchKernel
    cw_handle child;
    bool moves_child;
    unsigned branch_count;
    uint64_t *address_out;        // may be NULL; receives an allocation's address
    const cw_handle **bodies_out; // receives a conditional node's graphs
} cw_request;

// Checks a request, and takes a copy of what it points to. Bodies and blocks are left to the
// caller. On failure there is nothing to release.
cw_result cw_work_make(cw_context *context, cw_work *work, const cw_request *request);

// False, with nothing to release, if there is no memory.
bool cw_work_copy(cw_work *to, const cw_work *from);
void cw_work_release(cw_work *work);

// The GPU in whose stream it has to be; for work that any will do for, `otherwise`.
uint32_t cw_work_gpu(const cw_context *context, const cw_work *work, uint32_t otherwise);

// Puts a kernel, copy, fill, host function or event operation in a stream.
cw_result cw_work_start(cw_context *context, const cw_work *work, cw_handle stream);

#endif
