// Turns the lines of one warp after another into records.
#ifndef CW_TRACE_ENCODER_H
#define CW_TRACE_ENCODER_H

#include "frontend/trace/addresses.h"
#include "frontend/trace/program.h"
#include "frontend/trace/store.h"

// A warp's arrival at a barrier. Its divergent paths each run BAR, and arrive together.
typedef struct trace_arrival {
    uint32_t lanes; // so far
    uint32_t barrier, warps;
    bool waits;
} trace_arrival;

typedef struct trace_encoder {
    const trace_header *header;
    trace_memory_map *map;
    trace_program program;
    bool has_unseen_waits;
    uint64_t *flops; // of the block in hand, by cw_flop_kind

    // The rest is of the warp in hand.
    trace_inst *previous;
    const trace_inst *last_run; // the same, but never a marker
    uint32_t live_lanes;
    trace_arrival arrival;
    cw_record_head run;
    uint32_t run_length, run_lanes;
    trace_store store;
} trace_encoder;

void cw_trace_encoder_start(trace_encoder *encoder, uint32_t lanes);
bool cw_trace_encoder_add(trace_encoder *encoder, trace_cursor line, cw_error *error);

// Returns NULL on failure.
cw_records *cw_trace_encoder_finish(trace_encoder *encoder, cw_error *error);

#endif
