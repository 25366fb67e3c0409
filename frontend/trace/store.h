// Keeps warps' records until the GPU has run them. A long warp's go to a temporary file and come
// back a buffer at a time, so memory follows the number of resident warps and not their length.
#ifndef CW_TRACE_STORE_H
#define CW_TRACE_STORE_H

#include "frontend/base/spill.h"
#include "gpu_model/isa/trace.h"

enum { TRACE_KEPT_WORDS = 2048, TRACE_STAGED_WORDS = 16 * TRACE_KEPT_WORDS };

// Zeroed, it is ready for a first warp.
typedef struct trace_store {
    cw_spill spill;
    uint64_t spilled_words; // of the warp in hand
    size_t staged_words;
    uint32_t staged[TRACE_STAGED_WORDS];
} trace_store;

void cw_trace_store_release(trace_store *store);

bool cw_trace_store_spill(trace_store *store, cw_error *error);

// Sees that there is room for the records of one instruction.
static inline bool cw_trace_store_make_room(trace_store *store, cw_error *error)
{
    return store->staged_words + 2 * CW_RECORD_MOST_WORDS <= TRACE_STAGED_WORDS ||
           cw_trace_store_spill(store, error);
}

static inline void cw_trace_store_put(trace_store *store, uint32_t word)
{
    store->staged[store->staged_words++] = word;
}

// Ends the warp in hand. Returns NULL on failure.
cw_records *cw_trace_store_seal(trace_store *store, cw_error *error);
void cw_trace_store_drop(cw_records *records);

#endif
