#include "frontend/cuda/graph/drawing.h"

#include "frontend/base/output_file.h"
#include "frontend/cuda/graph/graph.h"
#include "frontend/cuda/modules.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>

enum { VERBOSE = 1, KERNEL_ATTRIBUTES = 1 << 9, HANDLES = 1 << 10 };

// The flag that asks for the parameters of a type's nodes.
static const unsigned detail_flags[] = {
    [CW_NODE_KERNEL] = 1 << 2,    [CW_NODE_COPY] = 1 << 3,  [CW_NODE_FILL] = 1 << 4,
    [CW_NODE_HOST] = 1 << 5,      [CW_NODE_WAIT] = 1 << 6,  [CW_NODE_RECORD] = 1 << 6,
    [CW_NODE_ALLOCATE] = 1 << 11, [CW_NODE_FREE] = 1 << 12, [CW_NODE_CONDITIONAL] = 1 << 15,
};

static const char *const type_names[] = {
#define X(name, number, text) [number] = (text),
    CW_NODE_TYPES(X)
#undef X
};

typedef struct drawing {
    const cw_context *context;
    FILE *file;
    unsigned flags;
    unsigned graph_count; // begun so far
} drawing;

// A failure stays in the stream, and shows when that is closed.
__attribute__((format(printf, 2, 3))) static void put(const drawing *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vfprintf(page->file, format, arguments);
    va_end(arguments);
}

// As a line of a quoted label.
static void put_name(const drawing *page, const char *name)
{
    put(page, "\\n");
    for (; *name; name++)
        put(page, strchr("\"\\", *name) ? "\\%c" : "%c", *name);
}

static void put_details(const drawing *page, const cw_work *work)
{
    static const char *const branchings[] = {"IF", "WHILE", "SWITCH"};
    const cw_launch_shape *shape = &work->kernel.shape;
    const cw_api_transfer *copy = &work->copy.transfer, *fill = &work->fill.transfer;
    switch (work->type) {
    case CW_NODE_KERNEL:
        put(page, "\\n<<<(%u,%u,%u),(%u,%u,%u),%zu>>>", shape->grid.x, shape->grid.y, shape->grid.z,
            shape->block.x, shape->block.y, shape->block.z, shape->shared_bytes);
        break;
    case CW_NODE_COPY:
        put(page, "\\n%" PRIu64 " x %" PRIu64 " x %" PRIu64 " bytes\\n0x%" PRIx64 " to 0x%" PRIx64,
            copy->width, copy->height, cw_max(copy->depth, 1), copy->from, copy->to);
        break;
    case CW_NODE_FILL:
        put(page, "\\n%" PRIu64 " x %" PRIu64 " x %u bytes of 0x%x\\nat 0x%" PRIx64, fill->width,
            fill->height, work->fill.element_bytes, work->fill.value, fill->to);
        break;
    case CW_NODE_HOST: put(page, "\\ndata %p", work->host.data); break;
    case CW_NODE_WAIT:
    case CW_NODE_RECORD: put(page, "\\nevent 0x%" PRIxPTR, work->event); break;
    case CW_NODE_ALLOCATE:
        put(page, "\\n%" PRIu64 " bytes at 0x%" PRIx64, work->memory.bytes, work->memory.address);
        break;
    case CW_NODE_FREE: put(page, "\\nat 0x%" PRIx64, work->memory.address); break;
    case CW_NODE_CONDITIONAL: put(page, "\\n%s", branchings[work->conditional.branching]); break;
    default: break;
    }
}

static void put_node(const drawing *page, unsigned graph_number, const cw_node *node)
{
    const cw_work *work = &node->work;
    const bool is_kernel = work->type == CW_NODE_KERNEL;
    put(page, "g%un%zu [label=\"%zu %s", graph_number, node->position, node->position,
        type_names[work->type]);
    const cw_code_entry *kernel =
        is_kernel ? cw_index_find(&page->context->code, (uintptr_t)work->kernel.key) : NULL;
    if (kernel)
        put_name(page, kernel->name);
    if (page->flags & detail_flags[work->type])
        put_details(page, work);
    if (is_kernel && page->flags & KERNEL_ATTRIBUTES)
        put(page, "\\ncooperative %d, priority %d", work->kernel.attributes.cooperative,
            work->kernel.attributes.priority);
    if (page->flags & HANDLES)
        put(page, "\\nnode 0x%" PRIx64, node->handle.start);
    put(page, "\"];\n");
    for (size_t i = 0; i < node->in.count; i++)
        put(page, "g%un%zu -> g%un%zu;\n", graph_number, node->in.items[i].node->position,
            graph_number, node->position);
}

// A body is drawn inside the graph that holds it, and labelled with its node.
static void put_graph(drawing *page, const cw_graph *graph, size_t branch)
{
    const unsigned number = page->graph_count++;
    put(page, "subgraph cluster_%u {\n", number);
    if (number)
        put(page, "label=\"body %zu of node %zu\";\n", branch, graph->owner->position);
    for (size_t i = 0; i < graph->count; i++) {
        const cw_node *node = graph->nodes[i];
        put_node(page, number, node);
        for (size_t j = 0; j < node->body_count; j++)
            put_graph(page, node->bodies[j], j);
    }
    put(page, "}\n");
}

cw_result cw_graph_draw(cw_context *context, cw_handle graph, const char *path, unsigned flags)
{
    const cw_graph *found = cw_graph_of(context, graph);
    if (!found || !path)
        return CW_CUDA_INVALID_VALUE;
    cw_output_file file;
    if (cw_output_open(&file, path)) {
        drawing page = {context, file.stream, flags & VERBOSE ? UINT_MAX : flags, 0};
        put(&page, "digraph dot {\nnode [shape=box];\n");
        put_graph(&page, found, 0);
        put(&page, "}\n");
        if (cw_output_close(&file, !ferror(file.stream)))
            return CW_CUDA_SUCCESS;
    }
    cw_error error;
    cw_fail(&error, "cannot write a graph to %s: %s", path, strerror(errno));
    cw_queue_tell(&context->queue, error.text);
    return CW_CUDA_OPERATING_SYSTEM;
}
