// Removes a move by giving its two registers one name, where their lives do not overlap.
#include "frontend/ptx/ir/liveness.h"
#include "frontend/ptx/passes/passes.h"

// Lives in more pieces than this are left alone, which keeps the pass linear.
enum { MOST_RANGES = 512 };

typedef struct coalescer {
    const ir_kernel *kernel;
    ir_range **ranges;
    uint32_t *name; // for each register: one that it has been joined to, or itself
} coalescer;

static uint32_t name_of(const coalescer *c, uint32_t number)
{
    while (c->name[number] != number)
        number = c->name[number] = c->name[c->name[number]];
    return number;
}

static bool may_be_joined(const coalescer *c, uint32_t number)
{
    unsigned count = 0;
    for (const ir_range *range = c->ranges[number]; range && count <= MOST_RANGES;
         range = range->next)
        count++;
    return count <= MOST_RANGES && !c->kernel->registers.items[number].crosses_calls;
}

static void try_move(const coalescer *c, ir_inst *move)
{
    ir_value source = move->operands[1];
    if (source.kind != IR_REGISTER || source.negate)
        return;
    uint32_t to = name_of(c, move->operands[0].bits), from = name_of(c, source.bits);
    if (to != from) {
        if (!may_be_joined(c, to) || !may_be_joined(c, from) ||
            cw_ir_ranges_overlap(c->ranges[to], c->ranges[from]))
            return;
        c->ranges[to] = cw_ir_join_ranges(c->ranges[to], c->ranges[from]);
        c->name[from] = to;
    }
    cw_ir_erase(move);
}

static void rename_registers(const coalescer *c, ir_inst *inst)
{
    IR_EACH_READ (value, inst)
        value->bits = name_of(c, value->bits);
    IR_EACH_RESULT (value, inst)
        value->bits = name_of(c, value->bits);
}

void cw_pass_coalesce(ir_kernel *kernel)
{
    uint32_t end;
    coalescer c = {kernel, cw_ir_ranges(kernel, &end),
                   PTX_NEW(kernel->scratch, uint32_t, kernel->registers.count)};
    for (uint32_t i = 0; i < kernel->registers.count; i++)
        c.name[i] = i;
    IR_EACH_BLOCK (block, kernel->blocks)
        IR_EACH_INST (inst, block)
            if (ir_is_plain(inst, CW_OP_MOV) && !ir_is_guarded(inst))
                try_move(&c, inst);
    IR_EACH_BLOCK (block, kernel->blocks)
        IR_EACH_INST (inst, block)
            rename_registers(&c, inst);
    cw_ir_sweep(kernel);
}
