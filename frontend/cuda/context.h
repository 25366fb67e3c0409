// Everything that one process has on its GPUs. This and the files that work on it are the core of
// a CUDA library: they know no API version, take no lock and never exit.
#ifndef CW_CONTEXT_H
#define CW_CONTEXT_H

#include "frontend/base/index.h"
#include "frontend/cuda/graph/state.h"
#include "frontend/cuda/queue.h"

// In CUDA's numbering.
typedef enum cw_limit {
    CW_LIMIT_STACK,
    CW_LIMIT_PRINTF_BUFFER,
    CW_LIMIT_HEAP,
    CW_LIMIT_SYNC_DEPTH,
    CW_LIMIT_PENDING_LAUNCHES,
    CW_LIMIT_L2_FETCH,
    CW_LIMIT_PERSISTING_L2,
    CW_LIMIT_COUNT
} cw_limit;

enum { CW_CACHE_PREFERENCES = 4 };

// The state of stream-ordered allocation; see pools.h.
typedef struct cw_pools {
    struct cw_pool *first;
    cw_index blocks;
} cw_pools;

typedef struct cw_gpu_state {
    char name[CW_MAX_GPU_NAME];
    cw_device_facts facts;
    uint64_t generation; // rises at each start and reset, which outdates what was loaded before
    uint64_t limits[CW_LIMIT_COUNT];
    unsigned device_flags, cache_preference; // kept only to be read back
    uintptr_t default_pool, current_pool;    // the second is chosen over the first; 0 until needed
    uint32_t accessors;                      // a bit for each GPU that has enabled access to it
    bool has_code;                           // some has been loaded since the reset
} cw_gpu_state;

// Code can be registered with a zeroed context; all else needs cw_context_start.
typedef struct cw_context {
    cw_queue queue;
    cw_gpu_state gpus[CW_MAX_GPUS];
    uint32_t gpu_count;

    cw_index code;         // cw_code_entry, by its host address
    cw_index allocations;  // cw_allocation
    cw_index shared_spans; // of device memory that other GPUs may use
    cw_index arrays, textures;
    cw_index streams, events, libraries;
    cw_index stream_settings;       // by the stream's number
    cw_index physicals, placements; // of the virtual memory API
    cw_pools pools;
    cw_graph_state graph;
    uint64_t module_count, stream_count; // ever made
    uint64_t handle_count;
} cw_context;

// The acting GPU's; see current_gpu.h.
static inline cw_gpu_state *cw_gpu_of(const cw_context *context)
{
    return (cw_gpu_state *)&context->gpus[cw_acting_gpu()];
}

static inline const cw_device_facts *cw_facts(const cw_context *context)
{
    return &cw_gpu_of(context)->facts;
}

static inline bool cw_has_gpu(const cw_context *context, int device)
{
    return (unsigned)device < context->gpu_count;
}

// Acts on the GPU that a program has named, if there is one.
cw_result cw_name_gpu(const cw_context *context, int device);

// All the addresses of a GPU's memory.
static inline cw_extent cw_gpu_span(uint32_t gpu)
{
    return (cw_extent){cw_gpu_base(gpu), cw_gpu_base(gpu + 1) - cw_gpu_base(gpu)};
}

// Whether it is the GPU of a `cowarp serve` from before host memory, layouts, holds and limits.
static inline bool cw_has_older_gpu(const cw_context *context)
{
    return cw_facts(context)->managed_page_bytes == 0;
}

// What a program holds for a stream, an event or the like. It is checked on each use.
typedef uintptr_t cw_handle;

// A handle that has never been used, for an object of any kind.
cw_extent cw_handle_new(cw_context *context);

cw_result cw_context_start(cw_context *context, cw_device *device);

// The rest is about the acting GPU.

cw_result cw_context_synchronize(cw_context *context);

// Waits for the GPU, then drops its memory, streams, events, loaded code and sticky fault.
cw_result cw_context_reset(cw_context *context);

// Brings `facts` up to date.
cw_result cw_context_describe(cw_context *context);

cw_result cw_limit_get(const cw_context *context, cw_limit limit, size_t *value);
cw_result cw_limit_set(cw_context *context, cw_limit limit, size_t value);

cw_result cw_context_prefer_cache(cw_context *context, unsigned preference);

// Waits for the GPU, and makes every line of L2 an ordinary one.
cw_result cw_context_reset_persisting(cw_context *context);

#endif
