#include "frontend/cuda/graph/sequence.h"

#include "frontend/cuda/graph/graph.h"
#include "gpu_model/array.h"

static bool has(const cw_frontier *frontier, size_t among_first, cw_handle node)
{
    for (size_t i = 0; i < among_first; i++)
        if (frontier->nodes[i] == node)
            return true;
    return false;
}

cw_result cw_frontier_add(cw_frontier *frontier, cw_dependencies more)
{
    const size_t before = frontier->count;
    for (size_t i = 0; i < more.count; i++) {
        size_t end = frontier->count;
        if (has(frontier, before, more.nodes[i]))
            continue;
        if (!cw_array_make_room(&frontier->nodes, &frontier->node_capacity, end,
                                sizeof(cw_handle)) ||
            !cw_array_make_room(&frontier->data, &frontier->data_capacity, end,
                                sizeof(cw_edge_data)))
            return CW_CUDA_NO_MEMORY;
        frontier->nodes[end] = more.nodes[i];
        frontier->data[end] = cw_edge_data_at(more.data, i);
        frontier->count++;
    }
    return CW_CUDA_SUCCESS;
}

void cw_frontier_release(cw_frontier *frontier)
{
    free(frontier->nodes);
    free(frontier->data);
    *frontier = (cw_frontier){0};
}

cw_strand *cw_strand_numbered(const cw_context *context, uint64_t stream_number)
{
    for (const cw_capture *capture = context->graph.captures; capture; capture = capture->next)
        for (cw_strand *strand = capture->strands; strand; strand = strand->next)
            if (strand->stream_number == stream_number)
                return strand;
    return NULL;
}

cw_strand *cw_strand_of(cw_context *context, cw_handle stream)
{
    cw_host_command place = {0};
    if (!context->graph.captures || cw_stream_identify(context, stream, &place))
        return NULL;
    return cw_strand_numbered(context, place.stream);
}

cw_result cw_strand_add(cw_context *context, cw_capture *capture, cw_handle stream,
                        cw_dependencies after)
{
    cw_host_command place = {0};
    cw_result result = cw_stream_identify(context, stream, &place);
    if (result)
        return result;
    cw_strand *strand = malloc(sizeof *strand);
    if (!strand)
        return CW_CUDA_NO_MEMORY;
    *strand = (cw_strand){.stream_number = place.stream,
                          .blocking = !(place.flags & CW_COMMAND_NON_BLOCKING),
                          .capture = capture,
                          .next = capture->strands};
    capture->strands = strand;
    return cw_frontier_add(&strand->frontier, after);
}

bool cw_capture_blocks_legacy(const cw_capture *capture)
{
    for (const cw_strand *strand = capture->strands; strand; strand = strand->next)
        if (strand->blocking)
            return true;
    return false;
}

void cw_capture_free(cw_context *context, cw_capture *capture)
{
    cw_capture **link = &context->graph.captures;
    while (*link != capture)
        link = &(*link)->next;
    *link = capture->next;
    while (capture->strands) {
        cw_strand *strand = capture->strands;
        capture->strands = strand->next;
        cw_frontier_release(&strand->frontier);
        free(strand);
    }
    cw_graph *graph = capture->owns_graph ? cw_graph_of(context, capture->graph) : NULL;
    if (graph && !graph->owner)
        cw_graph_free(context, graph, 0);
    cw_frontier_release(&capture->dropped);
    free(capture);
}

cw_result cw_capture_note(cw_capture *capture, cw_result result)
{
    capture->invalidated |= result != CW_CUDA_SUCCESS;
    return result;
}
