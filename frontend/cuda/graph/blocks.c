#include "frontend/cuda/graph/blocks.h"

#include "frontend/cuda/memory.h"
#include "frontend/cuda/pools.h"
#include "gpu_model/array.h"

enum { USED_NOW, USED_MOST, RESERVED_NOW, RESERVED_MOST };
enum { ASSIGN_DEFAULT = 1 };

static cw_graph_block *block_at(const cw_context *context, uint64_t address)
{
    cw_graph_block *block = cw_index_find(&context->graph.blocks, address);
    return block && block->extent.start == address ? block : NULL;
}

static void unmap(cw_graph_state *state, cw_graph_block *block)
{
    state->mapped_bytes -= block->mapped ? block->extent.bytes : 0;
    block->mapped = false;
}

// Gives the GPU back the blocks that nothing can reach. Any unfinished work might still use one.
static cw_result collect(cw_context *context)
{
    cw_queue *queue = &context->queue;
    cw_graph_block **link = &context->graph.first_block;
    while (*link && queue->retired_id == queue->last_id) {
        cw_graph_block *block = *link;
        if (block->holders || block->live) {
            link = &block->next;
            continue;
        }
        uint64_t address = block->extent.start;
        *link = block->next;
        unmap(&context->graph, block);
        cw_index_remove(&context->graph.blocks, block);
        cw_index_remove(&context->allocations, cw_index_find(&context->allocations, address));
        cw_result result =
            cw_queue_call(queue, (cw_host_command){.kind = CW_COMMAND_FREE, .address = address});
        if (result)
            return result;
    }
    return CW_CUDA_SUCCESS;
}

static cw_result allocate(cw_context *context, uint64_t bytes)
{
    const cw_host_command command = {.kind = CW_COMMAND_ALLOCATE, .bytes = bytes};
    cw_result result = collect(context);
    return result ? result : cw_queue_call(&context->queue, command);
}

static cw_result reserve(cw_context *context, uint64_t bytes, cw_graph_block **block)
{
    cw_result result = allocate(context, bytes);
    if (result == CW_CUDA_NO_MEMORY && !cw_queue_wait_all(&context->queue)) {
        cw_pools_give_all_back(context);
        result = allocate(context, bytes);
    }
    cw_extent extent = {context->queue.answer.address, bytes};
    if (!result)
        result = cw_allocation_add(context, extent, CW_ALLOCATION_GRAPH, 0);
    if (result)
        return result;
    *block = cw_index_add(&context->graph.blocks, extent, sizeof **block);
    if (!*block)
        return CW_CUDA_NO_MEMORY;
    (*block)->next = context->graph.first_block;
    context->graph.first_block = *block;
    return CW_CUDA_SUCCESS;
}

// Whether a node frees a block of its own graph that the allocation node may take over.
static bool makes_way(cw_node *node, void *allocation_node)
{
    if (node->work.type != CW_NODE_FREE)
        return false;
    const cw_graph_block *block = node->work.memory.block;
    return block->owner == node->graph->handle.start && block->freed_by == node->handle.start &&
           cw_gpu_at(block->extent.start) == cw_acting_gpu() &&
           block->extent.bytes >= ((const cw_node *)allocation_node)->work.memory.bytes;
}

static void hold(cw_node *node, cw_graph_block *block)
{
    block->holders++;
    node->work.memory.block = block;
    node->work.memory.address = block->extent.start;
}

cw_result cw_block_allocate_by(cw_context *context, cw_node *node)
{
    const cw_node *freeing = cw_search_ancestors(context, &node->handle.start, 1, makes_way, node);
    cw_graph_block *block = freeing ? freeing->work.memory.block : NULL;
    cw_result result = block ? CW_CUDA_SUCCESS : reserve(context, node->work.memory.bytes, &block);
    if (result)
        return result;
    block->owner = node->graph->handle.start;
    block->freed_in = block->freed_by = 0;
    hold(node, block);
    return CW_CUDA_SUCCESS;
}

cw_result cw_block_free_by(cw_context *context, cw_node *node)
{
    cw_graph_block *block = block_at(context, node->work.memory.address);
    cw_handle graph = node->graph->handle.start;
    if (!block || !block->owner)
        return CW_CUDA_INVALID_VALUE;
    // Either its own graph frees it, or others do; each of them once.
    if (block->freed_in &&
        (block->freed_in == graph || block->freed_in == block->owner || graph == block->owner))
        return CW_CUDA_INVALID_VALUE;
    block->freed_in = graph;
    block->freed_by = node->handle.start;
    hold(node, block);
    return CW_CUDA_SUCCESS;
}

typedef struct launch_check {
    uint64_t mark; // of the blocks that the launch allocates
    bool frees_first;
} launch_check;

static bool clashes(cw_node *node, void *data)
{
    const launch_check *check = data;
    if (node->work.type == CW_NODE_ALLOCATE) {
        node->work.memory.block->mark = check->mark;
        return node->work.memory.block->live && !check->frees_first;
    }
    return node->work.type == CW_NODE_FREE && !node->work.memory.block->live &&
           node->work.memory.block->mark != check->mark;
}

cw_result cw_blocks_check(cw_context *context, const cw_graph *graph, bool frees_first)
{
    const cw_node *node =
        cw_graph_search(graph, clashes, &(launch_check){++context->graph.walk_count, frees_first});
    if (!node)
        return CW_CUDA_SUCCESS;
    cw_queue_tell(&context->queue,
                  node->work.type == CW_NODE_FREE
                      ? "a graph cannot be launched: it frees memory that is not allocated"
                      : "a graph cannot be launched again before the memory that it allocated is "
                        "freed, except with cudaGraphInstantiateFlagAutoFreeOnLaunch");
    return CW_CUDA_INVALID_VALUE;
}

typedef struct mapping {
    cw_graph_state *state;
    uint64_t launch;
} mapping;

static bool map(cw_node *node, void *data)
{
    const mapping *use = data;
    if (node->work.type != CW_NODE_ALLOCATE && node->work.type != CW_NODE_FREE)
        return false;
    cw_graph_block *block = node->work.memory.block;
    use->state->mapped_bytes += block->mapped ? 0 : block->extent.bytes;
    block->mapped = true;
    block->launch = cw_max(block->launch, use->launch);
    return false;
}

void cw_blocks_map(cw_context *context, const cw_graph *graph, uint64_t launch)
{
    cw_graph_state *state = &context->graph;
    cw_graph_search(graph, map, &(mapping){state, launch});
    state->most_used_bytes = cw_max(state->most_used_bytes, state->mapped_bytes);
    state->most_reserved_bytes = cw_max(state->most_reserved_bytes, state->mapped_bytes);
}

bool cw_block_take_back(cw_context *context, uint64_t address)
{
    cw_graph_block *block = block_at(context, address);
    if (!block || !block->live)
        return false;
    block->live = false;
    return true;
}

void cw_blocks_clear(cw_context *context)
{
    cw_graph_state *state = &context->graph;
    cw_index_clear(&state->blocks, free);
    state->first_block = NULL;
    state->mapped_bytes = state->most_used_bytes = state->most_reserved_bytes = 0;
}

// NULL unless the attribute is a high-water mark.
static uint64_t *high_mark(cw_graph_state *state, int attribute)
{
    if (attribute == USED_MOST)
        return &state->most_used_bytes;
    return attribute == RESERVED_MOST ? &state->most_reserved_bytes : NULL;
}

cw_result cw_graph_memory_get(cw_context *context, int device, int attribute, uint64_t *value)
{
    if (!cw_has_gpu(context, device))
        return CW_CUDA_INVALID_DEVICE;
    if (!value || attribute < USED_NOW || attribute > RESERVED_MOST)
        return CW_CUDA_INVALID_VALUE;
    const uint64_t now = context->graph.mapped_bytes, *most = high_mark(&context->graph, attribute);
    *value = most ? *most : now;
    return CW_CUDA_SUCCESS;
}

cw_result cw_graph_memory_set(cw_context *context, int device, int attribute, const uint64_t *value)
{
    if (!cw_has_gpu(context, device))
        return CW_CUDA_INVALID_DEVICE;
    uint64_t *most = high_mark(&context->graph, attribute);
    if (!most || !value || *value)
        return CW_CUDA_INVALID_VALUE;
    *most = 0;
    return CW_CUDA_SUCCESS;
}

cw_result cw_graph_memory_trim(cw_context *context, int device)
{
    if (!cw_has_gpu(context, device))
        return CW_CUDA_INVALID_DEVICE;
    for (cw_graph_block *block = context->graph.first_block; block; block = block->next)
        if (!block->live && cw_queue_is_done(&context->queue, block->launch))
            unmap(&context->graph, block);
    return collect(context);
}

static bool append(cw_belongings *to, cw_condition condition)
{
    if (!cw_array_make_room(&to->conditions, &to->condition_capacity, to->condition_count,
                            sizeof condition))
        return false;
    to->conditions[to->condition_count++] = condition;
    condition.block->holders++;
    return true;
}

cw_result cw_condition_create(cw_context *context, uint64_t *handle, cw_handle graph,
                              unsigned first_value, unsigned flags)
{
    cw_graph *holder = cw_graph_of(context, graph);
    if (!handle || !holder || flags > ASSIGN_DEFAULT)
        return CW_CUDA_INVALID_VALUE;
    cw_condition condition = {.first_value = first_value, .resets = flags};
    cw_result result = reserve(context, sizeof condition.first_value, &condition.block);
    if (result)
        return result;
    *handle = condition.block->extent.start;
    return append(&holder->belongings, condition) ? CW_CUDA_SUCCESS : CW_CUDA_NO_MEMORY;
}

bool cw_conditions_copy(cw_belongings *to, const cw_belongings *from)
{
    for (size_t i = 0; i < from->condition_count; i++)
        if (!append(to, from->conditions[i]))
            return false;
    return true;
}

void cw_conditions_release(cw_belongings *belongings)
{
    for (size_t i = 0; i < belongings->condition_count; i++)
        belongings->conditions[i].block->holders--;
    free(belongings->conditions);
}
