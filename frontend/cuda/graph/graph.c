// Makes, copies and frees the parts of a graph.
#include "frontend/cuda/graph/graph.h"

#include "frontend/cuda/graph/blocks.h"
#include "frontend/cuda/graph/user_objects.h"
#include "gpu_model/array.h"

cw_node *cw_node_in(const cw_context *context, const cw_graph *graph, cw_handle node)
{
    cw_node *found = cw_node_of(context, node);
    return found && found->graph == graph ? found : NULL;
}

cw_graph *cw_graph_new(cw_context *context)
{
    return cw_index_add(&context->graph.graphs, cw_handle_new(context), sizeof(cw_graph));
}

cw_node *cw_node_new(cw_context *context, cw_graph *graph)
{
    if (!cw_array_make_room((void *)&graph->nodes, &graph->capacity, graph->count,
                            sizeof(cw_node *)))
        return NULL;
    cw_node *node = cw_index_add(&context->graph.nodes, cw_handle_new(context), sizeof *node);
    if (!node)
        return NULL;
    node->origin = node->handle.start;
    node->graph = graph;
    node->position = graph->count;
    node->work.type = CW_NODE_EMPTY;
    graph->nodes[graph->count++] = node;
    return node;
}

bool cw_node_reserve_bodies(cw_node *node, size_t count)
{
    node->bodies = (cw_graph **)calloc(count, sizeof(cw_graph *));
    node->body_handles = calloc(count, sizeof *node->body_handles);
    return node->bodies && node->body_handles;
}

void cw_node_add_body(cw_node *node, cw_graph *body)
{
    body->owner = node;
    node->body_handles[node->body_count] = body->handle.start;
    node->bodies[node->body_count++] = body;
}

static cw_edge *edge_to(const cw_edges *edges, const cw_node *node)
{
    for (size_t i = 0; i < edges->count; i++)
        if (edges->items[i].node == node)
            return &edges->items[i];
    return NULL;
}

const cw_edge *cw_edge_between(const cw_node *from, const cw_node *to)
{
    return from->out.count < to->in.count ? edge_to(&from->out, to) : edge_to(&to->in, from);
}

static bool make_room(cw_edges *edges)
{
    return cw_array_make_room(&edges->items, &edges->capacity, edges->count, sizeof(cw_edge));
}

bool cw_edge_add(cw_node *from, cw_node *to, cw_edge_data data)
{
    if (!make_room(&from->out) || !make_room(&to->in))
        return false;
    from->out.items[from->out.count++] = (cw_edge){to, data};
    to->in.items[to->in.count++] = (cw_edge){from, data};
    return true;
}

static void drop_end(cw_edges *edges, const cw_node *node)
{
    cw_edge *edge = edge_to(edges, node);
    edges->count--;
    memmove(edge, edge + 1, (size_t)(edges->items + edges->count - edge) * sizeof *edge);
}

void cw_edge_remove(cw_node *from, cw_node *to)
{
    drop_end(&from->out, to);
    drop_end(&to->in, from);
}

// Leaves the graph and the node's neighbours as they are.
static void discard(cw_context *context, cw_node *node, uint64_t launch)
{
    for (size_t i = 0; i < node->body_count; i++)
        cw_graph_free(context, node->bodies[i], launch);
    cw_work_release(&node->work);
    free((void *)node->bodies);
    free(node->body_handles);
    free(node->in.items);
    free(node->out.items);
    cw_index_remove(&context->graph.nodes, node);
}

void cw_node_free(cw_context *context, cw_node *node)
{
    while (node->in.count)
        cw_edge_remove(node->in.items[0].node, node);
    while (node->out.count)
        cw_edge_remove(node, node->out.items[0].node);
    cw_graph *graph = node->graph;
    graph->count--;
    for (size_t i = node->position; i < graph->count; i++) {
        graph->nodes[i] = graph->nodes[i + 1];
        graph->nodes[i]->position = i;
    }
    discard(context, node, 0);
}

void cw_graph_free(cw_context *context, cw_graph *graph, uint64_t launch)
{
    for (size_t i = 0; i < graph->count; i++)
        discard(context, graph->nodes[i], launch);
    cw_conditions_release(&graph->belongings);
    cw_references_release(context, &graph->belongings, launch);
    free((void *)graph->nodes);
    cw_index_remove(&context->graph.graphs, graph);
}

static bool copy_node(cw_context *context, cw_graph *graph, const cw_node *original)
{
    cw_node *node = cw_node_new(context, graph);
    if (!node || !cw_work_copy(&node->work, &original->work) ||
        (original->body_count && !cw_node_reserve_bodies(node, original->body_count)))
        return false;
    node->origin = original->handle.start;
    node->disabled = original->disabled;
    for (size_t i = 0; i < original->body_count; i++) {
        cw_graph *body = cw_graph_copy(context, original->bodies[i]);
        if (!body)
            return false;
        cw_node_add_body(node, body);
    }
    return true;
}

static bool copy_contents(cw_context *context, cw_graph *graph, const cw_graph *original)
{
    for (size_t i = 0; i < original->count; i++)
        if (!copy_node(context, graph, original->nodes[i]))
            return false;
    for (size_t i = 0; i < original->count; i++) {
        const cw_edges *in = &original->nodes[i]->in;
        for (size_t j = 0; j < in->count; j++)
            if (!cw_edge_add(graph->nodes[in->items[j].node->position], graph->nodes[i],
                             in->items[j].data))
                return false;
    }
    return cw_conditions_copy(&graph->belongings, &original->belongings) &&
           cw_references_copy(&graph->belongings, &original->belongings);
}

cw_graph *cw_graph_copy(cw_context *context, const cw_graph *original)
{
    cw_graph *graph = cw_graph_new(context);
    if (!graph)
        return NULL;
    if (copy_contents(context, graph, original))
        return graph;
    cw_graph_free(context, graph, 0);
    return NULL;
}
