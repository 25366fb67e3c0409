// Drops the blocks that cannot be reached and branches to the next block, and joins each block to
// the one before it if that is the only way in.
#include "frontend/ptx/passes/passes.h"

typedef struct search {
    ptx_arena *arena;
    bool *reached;
    ir_blocks pending;
} search;

static void reach(search *s, ir_block *block)
{
    if (!block || s->reached[block->index])
        return;
    s->reached[block->index] = true;
    PTX_APPEND(s->arena, s->pending, block);
}

static void drop_unreachable(ir_kernel *kernel)
{
    search s = {kernel->scratch, PTX_NEW(kernel->scratch, bool, kernel->blocks.count), {0}};
    reach(&s, kernel->blocks.items[0]);
    while (s.pending.count) {
        const ir_block *block = s.pending.items[--s.pending.count];
        reach(&s, block->callee);
        IR_EACH_BLOCK (next, block->successors)
            reach(&s, next);
    }
    uint32_t kept = 0;
    IR_EACH_BLOCK (block, kernel->blocks)
        if (s.reached[block->index])
            kernel->blocks.items[kept++] = block;
    kernel->blocks.count = kept;
}

static void drop_idle_branches(ir_kernel *kernel)
{
    for (uint32_t i = 0; i + 1 < kernel->blocks.count; i++) {
        ir_block *block = kernel->blocks.items[i];
        if (block->targets.count == 1 && block->targets.items[0] == kernel->blocks.items[i + 1] &&
            !ir_is_guarded(cw_ir_terminator(block))) {
            block->insts.count--;
            block->targets.count = 0;
        }
    }
}

static void absorb(ir_kernel *kernel, ir_block *into, const ir_block *block)
{
    IR_EACH_INST (inst, block)
        PTX_APPEND(kernel->arena, into->insts, inst);
    into->written += block->written;
    into->keeps_loop |= block->keeps_loop;
    into->targets = block->targets;
    into->callee = block->callee;
    into->reenters = block->reenters;
}

static void join_neighbours(ir_kernel *kernel)
{
    uint32_t kept = 0;
    IR_EACH_BLOCK (block, kernel->blocks) {
        ir_block *before = block->is_entry ? NULL : kernel->blocks.items[kept - 1];
        if (before && !cw_ir_terminator(before) && block->predecessors.count == 1)
            absorb(kernel, before, block);
        else
            kernel->blocks.items[kept++] = block;
    }
    kernel->blocks.count = kept;
}

void cw_pass_tidy_blocks(ir_kernel *kernel)
{
    drop_unreachable(kernel);
    drop_idle_branches(kernel);
    cw_ir_link(kernel);
    join_neighbours(kernel);
    cw_ir_link(kernel);
}
