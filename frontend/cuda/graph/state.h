// What a context holds for graphs and stream capture. Zeroed, it is empty.
#ifndef CW_GRAPH_STATE_H
#define CW_GRAPH_STATE_H

#include "frontend/base/index.h"

typedef struct cw_graph_state {
    cw_index graphs, nodes, executables, user_objects; // by handle

    struct cw_capture *captures; // those that have not ended
    cw_index captured_events;    // by handle: events whose latest recording was captured
    uint64_t capture_count;      // ever begun

    cw_index blocks;                    // by address
    struct cw_graph_block *first_block; // the same, in a list
    uint64_t mapped_bytes, most_used_bytes, most_reserved_bytes;

    uint64_t walk_count; // gives each search of a graph a mark of its own
} cw_graph_state;

#endif
