// Counts the machine instructions that ptxas would add, and that have nothing to compute here. The
// counts are those of ptxas 13.0; `make lowering` compares them.
#include "frontend/ptx/passes/passes.h"

enum { REMEMBERED_CONSTANTS = 16, MOST_HELPERS = 64 };
enum { DIVISOR_HELPERS = 8 }; // of a division's, that are about the sign of its divisor, and 0

typedef struct counter {
    cw_machine_code machine;
    ir_value loaded[REMEMBERED_CONSTANTS]; // those that this block has put in registers
    unsigned loaded_count;
    int owed; // to the next instruction that costs anything
} counter;

typedef struct expansion {
    cw_op op;
    cw_type type;
    cw_mode mode;
    int8_t helpers, chained;
    int8_t flushing_helpers; // with .ftz, when there are no subnormals to scale; all are chained
} expansion;

// clang-format off
static const expansion expansions[] = {
    {CW_OP_RCP,   CW_F32, CW_MODE_APPROX, 7, 5, 0},
    {CW_OP_SQRT,  CW_F32, CW_MODE_APPROX, 3, 5, 0},
    {CW_OP_RSQRT, CW_F32, CW_MODE_APPROX, 3, 5, 0},
    {CW_OP_EX2,   CW_F32, CW_MODE_APPROX, 3, 5, 0},
    {CW_OP_LG2,   CW_F32, CW_MODE_APPROX, 3, 5, 0},
    {CW_OP_SIN,   CW_F32, CW_MODE_APPROX, 1, 1, 1},
    {CW_OP_COS,   CW_F32, CW_MODE_APPROX, 1, 1, 1},
    {CW_OP_DIV,   CW_F32, CW_MODE_APPROX, 5, 5, 1},
    {CW_OP_DIV,   CW_F32, CW_MODE_FULL,   8, 5, 5},
    {CW_OP_RSQRT, CW_F64, CW_MODE_APPROX, 6, 0, 0},
    {CW_OP_RCP,   CW_F64, CW_MODE_NONE,  -5, 0, 0},
    {CW_OP_MIN,   CW_F64, CW_MODE_NONE,   5, 4, 0},
    {CW_OP_MAX,   CW_F64, CW_MODE_NONE,   5, 4, 0},
    {CW_OP_DIV,   CW_S32, CW_MODE_NONE,   6, 3, 0},
    {CW_OP_REM,   CW_S32, CW_MODE_NONE,   4, 3, 0},
    {CW_OP_ABS,   CW_S64, CW_MODE_NONE,   3, 1, 0},
    {CW_OP_CLZ,   CW_B32, CW_MODE_NONE,   1, 1, 0},
};
// clang-format on

static void expand(counter *c, ir_inst *inst)
{
    cw_inst *core = &inst->core;
    const cw_form *form = &core->form;
    const bool flushes = form->flags & CW_FLAG_FTZ;
    for (const expansion *row = expansions; row < expansions + CW_COUNT_OF(expansions); row++) {
        if (row->op == form->op && row->type == form->type && row->mode == form->mode) {
            c->owed += flushes ? row->flushing_helpers : row->helpers;
            core->chained = flushes ? row->flushing_helpers : row->chained;
        }
    }
    if (core->cost.op_class == CW_CLASS_INT_DIV && ir_sources(inst)[1].kind == IR_IMMEDIATE)
        c->owed -= DIVISOR_HELPERS;
    // I2FP is an instruction of the integer unit.
    if (c->machine >= CW_SM_86 && form->op == CW_OP_CVT && form->type == CW_F32 &&
        (form->source_type == CW_S32 || form->source_type == CW_U32))
        core->cost.op_class = CW_CLASS_INT_ADD;
}

static void load_constant(counter *c, ir_value value)
{
    for (unsigned i = 0; i < cw_min(c->loaded_count, REMEMBERED_CONSTANTS); i++)
        if (ir_same(c->loaded[i], value))
            return;
    c->loaded[c->loaded_count++ % REMEMBERED_CONSTANTS] = value;
    c->owed++;
}

// Whether any number of its sources may be immediates, each of which has a field of its own.
static bool has_fields(const ir_inst *inst)
{
    const cw_op op = inst->core.form.op;
    return inst->core.kind == CW_INST_COLLECTIVE || op == CW_OP_LEA || op == CW_OP_LOP3 ||
           op == CW_OP_BFE || op == CW_OP_BFI || op == CW_OP_VIDEO;
}

// Arithmetic takes one source that is no register, and an access takes none but its offset. On
// sm_90 that one is an immediate or a uniform register, which a loop finds loaded.
static void load_constants(counter *c, const ir_inst *inst, bool is_loop)
{
    const bool is_access = ir_is_access(inst);
    unsigned room = !is_access;
    for (unsigned i = inst->core.source_count; i-- > 0;) {
        const ir_value source = ir_sources(inst)[i];
        const bool is_immediate = source.kind == IR_IMMEDIATE;
        if (source.kind == IR_REGISTER || !source.bytes ||
            (is_immediate && (!source.bits || (is_access ? i == 0 : has_fields(inst)))))
            continue;
        if (!is_immediate && c->machine >= CW_SM_90) {
            if (!is_loop && !ir_is_plain(inst, CW_OP_MOV))
                load_constant(c, source);
        } else if (room) {
            room--;
        } else {
            load_constant(c, source);
        }
    }
}

static void visit(counter *c, ir_inst *inst, bool is_loop)
{
    cw_inst *core = &inst->core;
    if (!core->cost.repeat)
        return;
    if (core->kind == CW_INST_COMPUTE)
        expand(c, inst);
    if (core->kind == CW_INST_COMPUTE || core->kind == CW_INST_COLLECTIVE || ir_is_access(inst))
        load_constants(c, inst, is_loop);
    core->helpers = (int8_t)(c->owed > MOST_HELPERS ? MOST_HELPERS : c->owed);
    c->owed = 0;
}

void cw_pass_add_helpers(ir_kernel *kernel)
{
    // The stack pointer, and from sm_80 on the descriptor of global memory.
    counter c = {.machine = kernel->machine, .owed = 1 + (kernel->machine >= CW_SM_80)};
    uint32_t loops_end = 0; // the first block that no backward branch so far spans
    IR_EACH_BLOCK (block, kernel->blocks) {
        IR_EACH_BLOCK (before, block->predecessors)
            if (before->index >= block->index)
                loops_end = cw_max(loops_end, before->index + 1);
        const bool is_loop = block->index < loops_end;
        c.loaded_count = 0;
        if (block->reunites) // BSSY and BSYNC, and before sm_80 a BMOV
            c.owed += 2 + (kernel->machine < CW_SM_80);
        IR_EACH_INST (inst, block)
            visit(&c, inst, is_loop);
    }
}
