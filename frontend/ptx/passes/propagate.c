// Makes instructions read a value where it first arose, which leaves the copies dead. Moves,
// immediates, parameters, constants at fixed addresses and the sizes of the launch thus cost
// nothing, as they cost nothing after ptxas. Arithmetic on immediates, or that its block has
// already done, becomes such a copy.
#include "frontend/ptx/ir/walk.h"
#include "frontend/ptx/passes/passes.h"
#include "gpu_model/exec/handlers.h"

#include <stdalign.h>
#include <string.h>

enum { REGISTER_BYTES = 8 * CW_LANES, MOST_FOLDED_SOURCES = 4, MOST_COPIES_FOLLOWED = 8 };

static const ir_value none = {0};

// The constant that a load gives its result number `index`, if the load is fixed and in bounds.
static ir_value loaded_constant(const ir_kernel *kernel, const ir_inst *load, unsigned index)
{
    const cw_inst *core = &load->core;
    bool is_parameter = core->memory.space == CW_SPACE_PARAM;
    ir_value base = *ir_sources(load);
    if (base.kind != IR_IMMEDIATE || (!is_parameter && core->memory.space != CW_SPACE_CONST))
        return none;
    uint64_t limit = is_parameter ? kernel->facts.parameter_bytes : kernel->facts.constant_bytes;
    uint64_t address = base.bits + (uint64_t)core->memory.offset;
    uint64_t bytes = cw_types[core->memory.type].bytes, total = bytes * core->result_count;
    if (address > limit || total > limit - address || address % total)
        return none;
    return (ir_value){.kind = is_parameter ? IR_PARAMETER : IR_CONST,
                      .bytes = load->operands[index].bytes,
                      .type = core->memory.type,
                      .bits = address + index * bytes};
}

// The bits above a narrow type mean nothing, so cutting an integer short changes no register.
static bool is_truncation(const ir_inst *inst)
{
    if (!ir_is_plain(inst, CW_OP_CVT))
        return false;
    const cw_type_row *to = &cw_types[inst->core.form.type];
    const cw_type_row *from = &cw_types[inst->core.form.source_type];
    return to->kind != CW_KIND_FLOAT && from->kind != CW_KIND_FLOAT && to->bytes <= from->bytes &&
           inst->operands[0].bytes == inst->operands[1].bytes;
}

// The operand of which the instruction's result number `index` is a copy, if any.
static ir_value copied(const ir_kernel *kernel, const ir_inst *inst, unsigned index)
{
    if (inst->core.kind == CW_INST_LOAD)
        return loaded_constant(kernel, inst, index);
    if (inst->core.kind == CW_INST_SPECIAL &&
        cw_specials[inst->core.special].scope == CW_PER_LAUNCH)
        return (ir_value){.kind = IR_SPECIAL,
                          .bytes = inst->operands[0].bytes,
                          .type = inst->operands[0].bytes == 8 ? CW_U64 : CW_U32,
                          .bits = inst->core.special};
    if (ir_is_plain(inst, CW_OP_MOV) || is_truncation(inst))
        return inst->operands[1];
    if (!ir_is_plain(inst, CW_OP_NOT) || inst->core.form.type != CW_PRED)
        return none;
    ir_value opposite = inst->operands[1];
    opposite.negate = !opposite.negate;
    return opposite;
}

// A copy into a register that has other definitions stays, so reading around it would only keep
// two registers live.
static ir_value origin(const ir_walk *walk, ir_value value)
{
    const ir_inst *definition = cw_ir_definition(walk, value);
    if (!definition || definition->core.result_count == 0)
        return none;
    unsigned index = definition->core.result_count - 1;
    while (index > 0 && definition->operands[index].bits != value.bits)
        index--;
    ir_value source = copied(walk->kernel, definition, index);
    if (!cw_ir_still_holds(walk, value, source) ||
        (source.kind == IR_REGISTER && walk->usage[value.bits].definitions > 1))
        return none;
    source.negate ^= value.negate;
    return source;
}

static void read_origins(const ir_walk *walk, ir_inst *inst)
{
    IR_EACH_READ (value, inst) {
        for (unsigned i = 0; i < MOST_COPIES_FOLLOWED; i++) {
            ir_value source = origin(walk, *value);
            if (source.kind == IR_NONE || (value == &inst->guard && source.kind != IR_REGISTER))
                break;
            *value = source;
        }
    }
}

// A 64-bit argument is passed as two words and put together again.
static ir_value repacked(const ir_walk *walk, const ir_inst *inst)
{
    if (!ir_is_plain(inst, CW_OP_PACK) || inst->core.form.source_type != CW_B32)
        return none;
    const ir_value *halves = ir_sources(inst);
    const ir_inst *unpack = cw_ir_repeatable(walk, halves[0]);
    bool same = ir_is_plain(unpack, CW_OP_UNPACK) && unpack->core.form.source_type == CW_B32 &&
                unpack == cw_ir_definition(walk, halves[1]) && !ir_same(halves[0], halves[1]) &&
                ir_same(unpack->operands[0], halves[0]);
    return same ? *ir_sources(unpack) : none;
}

// Runs an integer operation on immediates in one lane, with the handler that the GPU would use.
static ir_value evaluated(const ir_kernel *kernel, const ir_inst *inst)
{
    const cw_inst *core = &inst->core;
    if (core->kind != CW_INST_COMPUTE || core->source_count > MOST_FOLDED_SOURCES ||
        cw_types[core->form.type].kind == CW_KIND_FLOAT ||
        (cw_types[core->form.source_type].kind == CW_KIND_FLOAT &&
         !(kernel->machine && core->form.op == CW_OP_CVT)))
        return none;
    for (unsigned i = 1; i <= core->source_count; i++)
        if (inst->operands[i].kind != IR_IMMEDIATE)
            return none;

    alignas(64) uint8_t storage[1 + MOST_FOLDED_SOURCES][REGISTER_BYTES] = {0};
    cw_operand operands[1 + MOST_FOLDED_SOURCES];
    for (unsigned i = 0; i <= core->source_count; i++) {
        const ir_value *value = &inst->operands[i];
        operands[i] = (cw_operand){
            .offset = i * REGISTER_BYTES, .bytes = value->bytes, .negate = value->negate};
        if (i > 0)
            memcpy(storage[i], &value->bits, sizeof value->bits);
    }
    cw_inst runnable = *core;
    runnable.operands = operands;
    cw_handler_for(&core->form, false)(&runnable, &(cw_banks){{storage[0]}}, 1);
    uint64_t bits;
    memcpy(&bits, storage[0], sizeof bits);
    return ir_immediate(bits, inst->operands[0].bytes);
}

static uint64_t operation_of(const ir_inst *inst)
{
    if (inst->core.kind == CW_INST_SPECIAL)
        return inst->core.special;
    return cw_ptx_hash_text((const char *)&inst->core.form, sizeof inst->core.form);
}

static bool same_work(const ir_inst *a, const ir_inst *b)
{
    bool same = a->core.kind == b->core.kind &&
                (a->core.kind == CW_INST_SPECIAL
                     ? a->core.special == b->core.special
                     : memcmp(&a->core.form, &b->core.form, sizeof a->core.form) == 0);
    for (unsigned i = 1; same && i <= a->core.source_count; i++)
        same = ir_same(a->operands[i], b->operands[i]);
    return same;
}

// The result of an earlier instruction of the block that did the same work, if any.
static ir_value already_computed(ir_walk *walk, ir_inst *inst)
{
    if (inst->core.kind != CW_INST_COMPUTE && inst->core.kind != CW_INST_SPECIAL)
        return none;
    uint64_t hash = ptx_hash_step(operation_of(inst), walk->block->index);
    for (unsigned i = 1; i <= inst->core.source_count; i++)
        hash = ptx_hash_step(ptx_hash_step(hash, inst->operands[i].kind), inst->operands[i].bits);
    void **slot = cw_ptx_map_slot(walk->kernel->scratch, walk->state, hash);
    const ir_inst *earlier = *slot;
    if (earlier && same_work(earlier, inst) &&
        cw_ir_repeatable(walk, earlier->operands[0]) == earlier)
        return earlier->operands[0];
    *slot = inst;
    return none;
}

static ir_value known_result(ir_walk *walk, ir_inst *inst)
{
    ir_value result = copied(walk->kernel, inst, 0);
    if (result.kind == IR_NONE)
        result = repacked(walk, inst);
    if (result.kind != IR_NONE || walk->kernel->reads_clock ||
        walk->usage[inst->operands[0].bits].definitions > 1)
        return result;
    result = evaluated(walk->kernel, inst);
    return result.kind != IR_NONE ? result : already_computed(walk, inst);
}

static void visit(ir_walk *walk, ir_inst *inst)
{
    read_origins(walk, inst);
    if (inst->core.result_count != 1 || ir_is_plain(inst, CW_OP_MOV))
        return;
    ir_value result = known_result(walk, inst);
    if (result.kind != IR_NONE)
        cw_ir_set_move(walk->kernel, inst, result);
}

void cw_pass_propagate(ir_kernel *kernel)
{
    ptx_map computed = {0};
    cw_ir_walk(kernel, visit, &computed);
    cw_pass_remove_dead(kernel);
}
