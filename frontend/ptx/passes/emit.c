// Lays an allocated kernel out as the array of cw_inst and the constant bank that the GPU runs.
#include "frontend/ptx/passes/passes.h"
#include "gpu_model/exec/handlers.h"

enum { ROW_BYTES = 4 * CW_LANES, PREDICATE_BYTES = 4 };

typedef struct emitter {
    ir_kernel *kernel;
    cw_kernel *out;
    bool simd;
    cw_operand *next_operand;
    PTX_LIST(cw_constant) constants;
    ptx_map constant_offsets;
} emitter;

typedef struct placed_constant {
    ir_value value;
    uint32_t offset;
} placed_constant;

// Ids run through the 32-bit registers, the 64-bit ones and the predicates, and so does storage.
static uint32_t register_offset(const ir_kernel *kernel, uint32_t id)
{
    uint32_t narrow = cw_min(id, kernel->allocated[1]);
    uint32_t wide = cw_min(id - narrow, kernel->allocated[2]);
    return (narrow + 2 * wide) * ROW_BYTES + (id - narrow - wide) * PREDICATE_BYTES;
}

static cw_constant_kind constant_kind(ir_value_kind kind)
{
    switch (kind) {
    case IR_PARAMETER: return CW_CONSTANT_PARAMETER;
    case IR_CONST: return CW_CONSTANT_CONST;
    case IR_SPECIAL: return CW_CONSTANT_SPECIAL;
    default: return CW_CONSTANT_IMMEDIATE;
    }
}

static uint32_t constant_offset(emitter *e, ir_value value)
{
    if (value.kind == IR_LABEL)
        value = ir_word(value.block->start);
    value.bytes = cw_max(value.bytes, 4);
    value.negate = false;
    uint64_t hash = ptx_hash_step(value.kind << 16 | value.type << 8 | value.bytes, 0);
    ptx_arena *scratch = e->kernel->scratch;
    void **slot = cw_ptx_map_slot(scratch, &e->constant_offsets, ptx_hash_step(hash, value.bits));
    placed_constant *placed = *slot;
    if (placed && ir_same(placed->value, value))
        return placed->offset;

    placed = *slot = PTX_NEW(scratch, placed_constant, 1);
    *placed = (placed_constant){value, e->out->constant_bank_bytes};
    e->out->constant_bank_bytes += value.bytes * CW_LANES;
    cw_type type = value.type ? value.type : value.bytes == 8 ? CW_B64 : CW_B32;
    PTX_APPEND(
        scratch, e->constants,
        (cw_constant){value.bits, placed->offset, constant_kind(value.kind), type, value.bytes});
    return placed->offset;
}

static cw_operand emit_operand(emitter *e, cw_inst *inst, ir_value value)
{
    cw_operand operand = {.bytes = value.bytes, .negate = value.negate};
    if (value.kind == IR_REGISTER) {
        operand.id = value.bits;
        operand.offset = register_offset(e->kernel, operand.id);
        inst->touches |= 1ULL << operand.id % 64;
    } else {
        operand.bank = CW_BANK_CONSTANTS;
        operand.offset = constant_offset(e, value);
    }
    return operand;
}

static cw_inst emit_inst(emitter *e, const ir_block *block, const ir_inst *from)
{
    cw_inst inst = from->core;
    inst.operands = e->next_operand;
    for (unsigned i = 0; i < inst.result_count + inst.source_count; i++)
        *e->next_operand++ = emit_operand(e, &inst, from->operands[i]);
    inst.source_count -= cw_has_policy(&inst);
    if (ir_is_guarded(from)) {
        inst.flags |= CW_INST_GUARDED;
        inst.guard = emit_operand(e, &inst, from->guard);
    }
    if (inst.kind == CW_INST_COMPUTE || inst.kind == CW_INST_COLLECTIVE) {
        inst.handler = cw_handler_for(&inst.form, e->simd);
        inst.flops = cw_form_flops(&inst.form);
    }
    if (inst.kind == CW_INST_SERVICE)
        e->out->services |= 1U << inst.service;
    if (inst.kind == CW_INST_BRANCH)
        inst.branch.target = (block->callee ? block->callee : block->targets.items[0])->start;
    if (inst.kind == CW_INST_BRANCH || inst.kind == CW_INST_JUMP)
        inst.branch.join = block->join ? block->join->start : CW_NO_JOIN;
    return inst;
}

// Numbers the instructions, and returns how many operands they have. A block that has lost all its
// instructions gets one to carry its count.
static size_t lay_out(ir_kernel *kernel, cw_kernel *out)
{
    size_t operands = 0;
    IR_EACH_BLOCK (block, kernel->blocks) {
        if (block->insts.count == 0 && block->written) {
            ir_inst *carrier = cw_ir_append(kernel, block);
            cw_ir_set(kernel, carrier, CW_INST_NOTHING, 0, 0, NULL);
            carrier->core.line = block->line;
        }
        block->start = out->inst_count;
        out->inst_count += block->insts.count;
        IR_EACH_INST (inst, block)
            operands += inst->core.result_count + inst->core.source_count;
    }
    return operands;
}

cw_kernel *cw_ptx_emit(ir_kernel *kernel, ptx_arena *arena, bool simd)
{
    cw_kernel *out = PTX_NEW(arena, cw_kernel, 1);
    emitter e = {.kernel = kernel, .out = out, .simd = simd};
    e.next_operand = PTX_NEW(arena, cw_operand, lay_out(kernel, out));
    cw_inst *insts = PTX_NEW(arena, cw_inst, out->inst_count);
    IR_EACH_BLOCK (block, kernel->blocks) {
        for (uint32_t i = 0; i < block->insts.count; i++)
            insts[block->start + i] = emit_inst(&e, block, block->insts.items[i]);
        if (block->written)
            insts[block->start].written = block->written;
    }
    out->insts = insts;
    out->constants = cw_ptx_copy(arena, e.constants.items, e.constants.count * sizeof(cw_constant));
    out->constant_count = e.constants.count;
    out->register_ids = kernel->allocated[0] + kernel->allocated[1] + kernel->allocated[2];
    out->register_bank_bytes = cw_round_up(register_offset(kernel, out->register_ids), 64);
    out->sstarr_bytes = kernel->sstarr_bytes;
    out->facts = kernel->facts;
    out->facts.parameters = cw_ptx_copy(arena, kernel->facts.parameters,
                                        kernel->facts.parameter_count * sizeof(cw_parameter));
    return out;
}
