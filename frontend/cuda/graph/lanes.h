// The streams that one launch of a graph runs in. The first is the program's own, so a chain of
// nodes is just the same calls in that stream; each further branch gets a lane to itself.
#ifndef CW_GRAPH_LANES_H
#define CW_GRAPH_LANES_H

#include "frontend/cuda/graph/graph.h"

typedef struct cw_lanes {
    cw_context *context;
    size_t count;
    cw_handle streams[CW_GRAPH_LANES];
    uint32_t gpus[CW_GRAPH_LANES];
    cw_moment ends[CW_GRAPH_LANES]; // when each will have done all that it has been given
} cw_lanes;

// Holds a stream until the command with this id is done.
cw_result cw_stream_follow(cw_context *context, cw_handle stream, uint64_t id);

// Makes `moment` the later of the two.
void cw_moment_join(cw_moment *moment, const cw_moment *other);

// The launch starts after the stream's earlier work and the command `after`, at *start.
cw_result cw_lanes_open(cw_lanes *lanes, cw_context *context, cw_handle stream, uint64_t after,
                        cw_moment *start);

// Puts work in a lane, to start at *moment, which becomes its end. Gives the id of a command that
// is done when the work is. Work waits for nothing else unless all the lanes are taken.
cw_result cw_lanes_run(cw_lanes *lanes, const cw_work *work, cw_moment *moment, uint64_t *id);

// Holds the program's stream until all lanes are done, and gives the id of the command that ends
// the launch.
cw_result cw_lanes_close(cw_lanes *lanes, uint64_t *id);

#endif
