// Finds where the lanes that part at a branch meet again: its immediate post-dominator, by the
// iteration of Cooper, Harvey and Kennedy on the reversed graph.
//
// Paths that never end, or that end only in a trap, are ignored. So are the lanes that take a
// guarded exit, unless there is no other way out.
#include "frontend/ptx/passes/passes.h"

// Blocks are numbered from 1 in post-order of the reversed graph; 0 is for one that never ends.
// A last number stands for the end itself.
typedef struct graph {
    ptx_arena *arena;
    uint32_t *number; // for each block
    bool *seen, *ends;
    ir_block **block; // for each number
    uint32_t *post_dominator;
    uint32_t count;
} graph;

typedef struct step {
    ir_block *block;
    uint32_t next; // of its predecessors
} step;

static void number_from(graph *g, ir_block *last, step *stack)
{
    uint32_t depth = 0;
    stack[depth++] = (step){last, 0};
    g->seen[last->index] = g->ends[last->index] = true;
    while (depth) {
        step *top = &stack[depth - 1];
        if (top->next == top->block->predecessors.count) {
            g->number[top->block->index] = ++g->count;
            g->block[g->count] = top->block;
            depth--;
            continue;
        }
        ir_block *before = top->block->predecessors.items[top->next++];
        if (!g->seen[before->index]) {
            g->seen[before->index] = true;
            stack[depth++] = (step){before, 0};
        }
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

static void number_blocks(graph *g, const ir_kernel *kernel)
{
    step *stack = PTX_NEW(g->arena, step, kernel->blocks.count);
    for (unsigned guarded = 0; guarded < 2; guarded++)
        for (uint32_t i = kernel->blocks.count; i-- > 0;)
            if (!g->seen[i] && is_way_out(kernel->blocks.items[i], guarded))
                number_from(g, kernel->blocks.items[i], stack);
}

static uint32_t meet(const graph *g, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a < b)
            a = g->post_dominator[a];
        else
            b = g->post_dominator[b];
    }
    return a;
}

static bool refine(graph *g)
{
    bool changed = false;
    for (uint32_t n = g->count; n > 0; n--) {
        const ir_block *block = g->block[n];
        uint32_t found = g->ends[block->index] ? g->count + 1 : 0;
        IR_EACH_BLOCK (next, block->successors) {
            uint32_t successor = g->number[next->index];
            if (g->post_dominator[successor])
                found = found ? meet(g, found, successor) : successor;
        }
        changed |= found != g->post_dominator[n];
        g->post_dominator[n] = found;
    }
    return changed;
}

void cw_pass_find_joins(ir_kernel *kernel)
{
    ptx_arena *arena = kernel->scratch;
    uint32_t count = kernel->blocks.count;
    graph g = {.arena = arena,
               .number = PTX_NEW(arena, uint32_t, count),
               .seen = PTX_NEW(arena, bool, count),
               .ends = PTX_NEW(arena, bool, count),
               .block = PTX_NEW(arena, ir_block *, count + 2),
               .post_dominator = PTX_NEW(arena, uint32_t, count + 2)};
    number_blocks(&g, kernel);
    bool changed = true;
    while (changed)
        changed = refine(&g);
    IR_EACH_BLOCK (block, kernel->blocks)
        if (block->targets.count && block->successors.count > 1)
            block->join = g.block[g.post_dominator[g.number[block->index]]];
}
