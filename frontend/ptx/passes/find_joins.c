// Finds where the lanes that part at a branch meet again: its immediate post-dominator, by the
// algorithm of Lengauer and Tarjan on the reversed graph.
//
// Paths that never end, or that end only in a trap, are ignored. So are the lanes that take a
// guarded exit, unless there is no other way out.
#include "frontend/ptx/passes/passes.h"

// Vertices are numbered in the order of a depth-first search. 0 is for a block that never ends.
enum { END = 1 };

typedef struct vertex {
    ir_block *block; // NULL for the end
    uint32_t parent, next_predecessor;
    uint32_t semi, dominator;
    uint32_t ancestor, best; // in the forest of those that are done, with compressed paths
    uint32_t bucket, next_in_bucket;
} vertex;

typedef struct graph {
    vertex *vertices;
    uint32_t count;
    uint32_t *number; // for each block
    uint32_t *path;
} graph;

static uint32_t add_vertex(graph *g, ir_block *block, uint32_t parent)
{
    uint32_t n = g->number[block->index] = ++g->count;
    g->vertices[n] = (vertex){.block = block, .parent = parent, .semi = parent, .best = n};
    return n;
}

static void search_from(graph *g, ir_block *last)
{
    for (uint32_t n = add_vertex(g, last, END); n != END;) {
        vertex *v = &g->vertices[n];
        if (v->next_predecessor == v->block->predecessors.count) {
            n = v->parent;
            continue;
        }
        ir_block *before = v->block->predecessors.items[v->next_predecessor++];
        if (!g->number[before->index])
            n = add_vertex(g, before, n);
    }
}

static bool is_way_out(const ir_block *block, bool guarded)
{
    const ir_inst *last = cw_ir_terminator(block);
    if (!last || ir_is_guarded(last) != guarded)
        return false;
    bool returns = last->core.kind == CW_INST_JUMP && block->targets.count == 0;
    return returns || last->core.kind == CW_INST_EXIT;
}

// The vertex of least semi-dominator on the way from `n` up its tree of the forest.
static uint32_t best_above(const graph *g, uint32_t n)
{
    vertex *v = g->vertices;
    uint32_t length = 0;
    for (uint32_t at = n; v[v[at].ancestor].ancestor; at = v[at].ancestor)
        g->path[length++] = at;
    while (length--) {
        vertex *below = &v[g->path[length]], *above = &v[below->ancestor];
        if (v[above->best].semi < v[below->best].semi)
            below->best = above->best;
        below->ancestor = above->ancestor;
    }
    return v[n].best;
}

static void find_semi_dominator(const graph *g, uint32_t n)
{
    vertex *v = g->vertices;
    IR_EACH_BLOCK (next, v[n].block->successors) {
        uint32_t from = g->number[next->index];
        if (from && from != n)
            v[n].semi = cw_min(v[n].semi, from < n ? from : v[best_above(g, from)].semi);
    }
    v[n].next_in_bucket = v[v[n].semi].bucket;
    v[v[n].semi].bucket = n;
}

static void find_dominators(const graph *g)
{
    vertex *v = g->vertices;
    for (uint32_t n = g->count; n > END; n--) {
        find_semi_dominator(g, n);
        uint32_t parent = v[n].ancestor = v[n].parent;
        for (uint32_t waiting = v[parent].bucket; waiting; waiting = v[waiting].next_in_bucket) {
            uint32_t best = best_above(g, waiting);
            v[waiting].dominator = v[best].semi < v[waiting].semi ? best : parent;
        }
        v[parent].bucket = 0;
    }
    for (uint32_t n = END + 1; n <= g->count; n++)
        if (v[n].dominator != v[n].semi)
            v[n].dominator = v[v[n].dominator].dominator;
}

void cw_pass_find_joins(ir_kernel *kernel)
{
    uint32_t count = kernel->blocks.count;
    graph g = {.vertices = PTX_NEW(kernel->scratch, vertex, END + 1 + count),
               .count = END,
               .number = PTX_NEW(kernel->scratch, uint32_t, count),
               .path = PTX_NEW(kernel->scratch, uint32_t, count)};
    for (unsigned guarded = 0; guarded < 2; guarded++)
        for (uint32_t i = count; i-- > 0;)
            if (!g.number[i] && is_way_out(kernel->blocks.items[i], guarded))
                search_from(&g, kernel->blocks.items[i]);
    find_dominators(&g);
    IR_EACH_BLOCK (block, kernel->blocks)
        if (block->targets.count && block->successors.count > 1)
            block->join = g.vertices[g.vertices[g.number[block->index]].dominator].block;
}
