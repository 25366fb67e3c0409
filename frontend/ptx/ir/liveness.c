// Each register is followed back from its reads, so the work is in proportion to the answer.
#include "frontend/ptx/ir/liveness.h"

#include "frontend/ptx/base/limits.h"

typedef struct mention {
    ir_block *block;
    struct mention *next;
} mention;

// The blocks that read a register before they write it, and those that surely write it.
typedef struct mentions {
    mention *reads, *writes;
} mentions;

// Each field holds the latest register of which it was true, plus one.
typedef struct block_marks {
    uint32_t writes, live_in, live_out;
} block_marks;

typedef struct analysis {
    ir_kernel *kernel;
    ir_liveness result;
    block_marks *marks;
    ir_blocks pending;
    uint64_t total;
} analysis;

static void add_mention(ptx_arena *arena, mention **list, ir_block *block)
{
    if (*list && (*list)->block == block)
        return;
    mention *added = PTX_NEW(arena, mention, 1);
    *added = (mention){block, *list};
    *list = added;
}

static mentions *find_mentions(ir_kernel *kernel)
{
    mentions *all = PTX_NEW(kernel->scratch, mentions, kernel->registers.count);
    IR_EACH_BLOCK (block, kernel->blocks) {
        IR_EACH_INST (inst, block) {
            IR_EACH_READ (value, inst) {
                const mention *write = all[value->bits].writes;
                if (!write || write->block != block)
                    add_mention(kernel->scratch, &all[value->bits].reads, block);
            }
            IR_EACH_RESULT (value, inst)
                if (ir_overwrites(inst))
                    add_mention(kernel->scratch, &all[value->bits].writes, block);
        }
    }
    return all;
}

static void mark_live_in(analysis *a, ir_block *block, uint32_t number)
{
    if (a->marks[block->index].live_in == number + 1)
        return;
    a->marks[block->index].live_in = number + 1;
    a->result.live_at_entry[number] |= block->is_entry;
    if (++a->total > PTX_MAX_LIVE)
        cw_ptx_refuse(a->kernel->site, "too many registers are live across too many blocks");
    PTX_APPEND(a->kernel->scratch, a->pending, block);
}

static void follow(analysis *a, uint32_t number, const mentions *where)
{
    for (const mention *write = where->writes; write; write = write->next)
        a->marks[write->block->index].writes = number + 1;
    for (const mention *read = where->reads; read; read = read->next)
        mark_live_in(a, read->block, number);
    while (a->pending.count) {
        const ir_block *block = a->pending.items[--a->pending.count];
        IR_EACH_BLOCK (before, block->predecessors) {
            block_marks *marks = &a->marks[before->index];
            if (marks->live_out == number + 1)
                continue;
            marks->live_out = number + 1;
            PTX_APPEND(a->kernel->scratch, a->result.live_out[before->index], number);
            if (marks->writes != number + 1)
                mark_live_in(a, before, number);
        }
    }
}

ir_liveness cw_ir_liveness(ir_kernel *kernel)
{
    ptx_arena *scratch = kernel->scratch;
    analysis a = {.kernel = kernel,
                  .result = {PTX_NEW(scratch, ir_numbers, kernel->blocks.count),
                             PTX_NEW(scratch, bool, kernel->registers.count)},
                  .marks = PTX_NEW(scratch, block_marks, kernel->blocks.count)};
    const mentions *all = find_mentions(kernel);
    for (uint32_t number = 0; number < kernel->registers.count; number++)
        if (all[number].reads && !kernel->registers.items[number].crosses_calls)
            follow(&a, number, &all[number]);
    return a.result;
}

// Ranges are found from the end of the kernel backwards, so a new one goes at the front.
static void add_range(ptx_arena *arena, ir_range **list, uint32_t from, uint32_t to)
{
    if (*list && (*list)->from <= to) {
        (*list)->from = from;
        return;
    }
    ir_range *added = PTX_NEW(arena, ir_range, 1);
    *added = (ir_range){from, to, *list};
    *list = added;
}

// A register whose first range starts with the block is live at the point that has been reached.
static void add_block_ranges(ir_kernel *kernel, const ir_block *block, ir_range **ranges,
                             uint32_t start, uint32_t end)
{
    for (uint32_t i = block->insts.count; i-- > 0;) {
        ir_inst *inst = block->insts.items[i];
        uint32_t write = start + 2 * i + 1;
        IR_EACH_RESULT (value, inst) {
            ir_range **list = &ranges[value->bits];
            // Reusing the dead result of a load at once would mean waiting for the load.
            bool lingers = inst->core.kind == CW_INST_LOAD && !*list;
            if (!*list || (*list)->from != start)
                add_range(kernel->scratch, list, write, lingers ? end : write + 1);
            else if (ir_overwrites(inst))
                (*list)->from = write;
        }
        IR_EACH_READ (value, inst)
            add_range(kernel->scratch, &ranges[value->bits], start, write);
    }
}

ir_range **cw_ir_ranges(ir_kernel *kernel, uint32_t *end)
{
    ir_liveness liveness = cw_ir_liveness(kernel);
    ir_range **ranges = PTX_NEW(kernel->scratch, ir_range *, kernel->registers.count);
    *end = 0;
    IR_EACH_BLOCK (block, kernel->blocks)
        *end += 2 * (block->insts.count + 1);

    uint32_t to = *end;
    for (uint32_t index = kernel->blocks.count; index-- > 0;) {
        const ir_block *block = kernel->blocks.items[index];
        const ir_numbers *live = &liveness.live_out[index];
        uint32_t from = to - 2 * (block->insts.count + 1);
        for (uint32_t i = 0; i < live->count; i++)
            add_range(kernel->scratch, &ranges[live->items[i]], from, to);
        add_block_ranges(kernel, block, ranges, from, to);
        to = from;
    }
    return ranges;
}

bool cw_ir_ranges_overlap(const ir_range *a, const ir_range *b)
{
    while (a && b) {
        if (a->to <= b->from)
            a = a->next;
        else if (b->to <= a->from)
            b = b->next;
        else
            return true;
    }
    return false;
}

ir_range *cw_ir_join_ranges(ir_range *a, ir_range *b)
{
    ir_range *joined = NULL, **tail = &joined;
    while (a && b) {
        ir_range **earlier = a->from < b->from ? &a : &b;
        *tail = *earlier;
        tail = &(*earlier)->next;
        *earlier = *tail;
    }
    *tail = a ? a : b;
    return joined;
}
