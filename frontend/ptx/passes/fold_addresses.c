// Moves the constant part of an address into the access's own offset.
#include "frontend/ptx/ir/walk.h"
#include "frontend/ptx/passes/passes.h"

enum { MOST_ADDS_FOLLOWED = 8 };

// The sum wraps in the width of the base, as the add did.
static void add_offset(ir_inst *access, uint64_t amount, unsigned bytes)
{
    uint64_t sum = (uint64_t)access->core.memory.offset + amount;
    access->core.memory.offset = bytes == 8 ? (int64_t)sum : (int32_t)sum;
}

static bool fold_add(const ir_walk *walk, ir_inst *access)
{
    ir_value *base = ir_sources(access);
    const ir_inst *add = cw_ir_repeatable(walk, *base);
    if (!ir_is_integer(add, CW_OP_ADD))
        return false;
    const ir_value *terms = ir_sources(add);
    unsigned constant = terms[1].kind == IR_IMMEDIATE;
    if (terms[constant].kind != IR_IMMEDIATE)
        return false;
    add_offset(access, terms[constant].bits, base->bytes);
    *base = terms[!constant];
    return true;
}

static void visit(ir_walk *walk, ir_inst *inst)
{
    if (!ir_is_access(inst))
        return;
    unsigned followed = 0;
    while (followed < MOST_ADDS_FOLLOWED && fold_add(walk, inst))
        followed++;
    // All fixed addresses then share one entry of the constant bank.
    ir_value *base = ir_sources(inst);
    if (base->kind == IR_IMMEDIATE) {
        add_offset(inst, base->bits, base->bytes);
        base->bits = 0;
    }
}

void cw_pass_fold_addresses(ir_kernel *kernel)
{
    cw_ir_walk(kernel, visit, NULL);
    cw_pass_remove_dead(kernel);
}
