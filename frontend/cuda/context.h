// Everything that one process has on its GPU. This and the files that work on it are the core of
// a CUDA library: they know no API version, take no lock and never exit.
#ifndef CW_CONTEXT_H
#define CW_CONTEXT_H

#include "frontend/cuda/graph/state.h"
#include "frontend/cuda/queue.h"
#include "frontend/sim/index.h"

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
    uintptr_t fallback, current; // the default pool, and the one chosen over it; 0 until needed
} cw_pools;

// Code can be registered with a zeroed context; all else needs cw_context_start.
typedef struct cw_context {
    cw_queue queue;
    char name[CW_MAX_GPU_NAME];
    cw_device_facts facts;
    uint64_t generation; // rises at each start and reset, which outdates what was loaded before
    uint64_t limits[CW_LIMIT_COUNT];
    unsigned device_flags, cache_preference; // kept only to be read back

    cw_index code;        // cw_code_entry, by its host address
    cw_index allocations; // cw_allocation
    cw_index arrays, textures;
    cw_index streams, events, libraries;
    cw_index stream_settings;       // by the stream's number
    cw_index physicals, placements; // of the virtual memory API
    cw_pools pools;
    cw_graph_state graph;
    uint64_t module_count, stream_count; // ever made
    uint64_t handle_count;
} cw_context;

// Whether it is the GPU of a `cowarp serve` from before host memory, layouts, holds and limits.
static inline bool cw_has_older_gpu(const cw_context *context)
{
    return context->facts.managed_page_bytes == 0;
}

// What a program holds for a stream, an event or the like. It is checked on each use.
typedef uintptr_t cw_handle;

// A handle that has never been used, for an object of any kind.
cw_extent cw_handle_new(cw_context *context);

cw_result cw_context_start(cw_context *context, cw_device *device);

cw_result cw_context_synchronize(cw_context *context);

// Waits for the GPU, then drops all memory, streams, events, loaded code and a sticky fault.
cw_result cw_context_reset(cw_context *context);

// Brings `facts` up to date.
cw_result cw_context_describe(cw_context *context);

cw_result cw_limit_get(const cw_context *context, cw_limit limit, size_t *value);
cw_result cw_limit_set(cw_context *context, cw_limit limit, size_t value);

cw_result cw_context_prefer_cache(cw_context *context, unsigned preference);

// Waits for the GPU, and makes every line of L2 an ordinary one.
cw_result cw_context_reset_persisting(cw_context *context);

#endif
