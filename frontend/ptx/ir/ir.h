// A kernel on its way from text to cw_inst: basic blocks of instructions on unlimited registers.
//
// It is not in SSA form. A register may have many definitions, and a guarded one leaves the old
// value where the guard is false.
#ifndef CW_PTX_IR_H
#define CW_PTX_IR_H

#include "frontend/ptx/base/map.h"
#include "gpu_model/isa/module.h"

typedef struct ir_block ir_block;

typedef enum ir_value_kind {
    IR_NONE,
    IR_REGISTER,  // bits = its number
    IR_IMMEDIATE, // this and the next three are as in cw_constant
    IR_PARAMETER,
    IR_CONST,
    IR_SPECIAL,
    IR_LABEL // the index of a block's first instruction
} ir_value_kind;

typedef struct ir_value {
    uint8_t kind;
    uint8_t bytes; // stored a lane: 4 or 8, or 0 for a predicate
    uint8_t type;  // with which a parameter or a constant is read
    bool negate;
    union {
        uint64_t bits;
        ir_block *block;
    };
} ir_value;

#define IR_VALUES(...) ((const ir_value[]){__VA_ARGS__})

typedef struct ir_inst {
    cw_inst core;       // but for its handler, operands, guard, count and branch targets
    ir_value *operands; // results, then sources
    ir_value guard;     // a register, or IR_NONE
    uint32_t era;       // how many clock reads come before it
    bool writes_first;  // its results hold nothing before it
    bool pinned;        // it stays even if its results are dead
    bool ordered;       // an access that nothing may be moved across
    bool polls;         // a load that can see what another thread has just written
    bool read_only;     // a load of data that nothing writes
} ir_inst;

typedef PTX_LIST(ir_block *) ir_blocks;

// Only its last instruction may be a BRANCH, JUMP, EXIT or TRAP.
struct ir_block {
    PTX_LIST(ir_inst *) insts;
    ir_blocks targets; // of its BRANCH or JUMP; none for a call or a return
    ir_block *callee;  // makes its BRANCH a call, which comes back to the next block
    bool reenters;     // that call may lead back into this function, and overwrite its registers
    uint32_t written;  // unguarded PTX instructions that it stands for
    uint32_t line;
    bool is_entry;   // of the kernel, or of a function that is not inlined
    bool keeps_loop; // one that it is in may not be unrolled
    // Set by cw_ir_link. Each function is a graph of its own, in which a call falls through.
    uint32_t index;
    ir_blocks successors, predecessors;
    ir_block *join; // set by cw_pass_find_joins
    bool reunites;  // lanes that may really have parted meet here; set by cw_pass_find_uniform
    uint32_t start; // index of its first cw_inst
};

typedef struct ir_register {
    uint8_t bytes;
    // It carries an argument, a result, a return address or the stack pointer between functions, so
    // it always counts as live.
    bool crosses_calls;
    uint16_t id;    // in the scoreboard, once it is allocated
    uint16_t level; // of its function, which never calls one of the same level unless it reenters
} ir_register;

// The stack lies first in local memory and grows down to 0, in multiples of this.
enum { IR_STACK_UNIT = 8 };

typedef struct ir_kernel {
    ptx_site *site;
    ptx_arena *arena;   // lasts until the kernel is emitted
    ptx_arena *scratch; // emptied after each pass
    ir_blocks blocks;   // in the order in which they are laid out
    PTX_LIST(ir_register) registers;
    ir_value stack_pointer; // a 32-bit register, or IR_NONE if there is no stack
    ptx_map forms;
    uint32_t allocated[3]; // predicates, and registers of 32 and of 64 bits
    uint32_t inst_count;   // made so far
    uint32_t register_cap; // the most 32-bit registers that a real thread may have
    uint32_t sstarr_bytes; // a block
    cw_machine_code machine;
    bool reads_clock; // so it may be timing its own instructions
    cw_kernel_facts facts;
} ir_kernel;

typedef struct ir_form {
    const char *opcode;
    cw_form form;
    cw_signature signature;
    cw_cost cost;
} ir_form;

// Refuses an opcode that is no form.
const ir_form *cw_ir_form(ir_kernel *kernel, const char *opcode);
const char *cw_ir_move_opcode(unsigned bytes);

ir_value cw_ir_new_register(ir_kernel *kernel, unsigned bytes, unsigned level);
ir_inst *cw_ir_append(ir_kernel *kernel, ir_block *block);
void cw_ir_append_form(ir_kernel *kernel, ir_block *block, const char *opcode,
                       const ir_value *operands);

// These change what an instruction does, and keep its guard. They copy the operands.
void cw_ir_set(ir_kernel *kernel, ir_inst *inst, cw_inst_kind kind, unsigned results,
               unsigned sources, const ir_value *operands);
void cw_ir_set_form(ir_kernel *kernel, ir_inst *inst, const char *opcode, const ir_value *operands);
void cw_ir_set_move(ir_kernel *kernel, ir_inst *inst, ir_value source);
void cw_ir_set_trap(ir_kernel *kernel, ir_inst *inst, cw_trap_cause cause);
// Makes it a NOTHING, which keeps the guard only if that is needed for counting.
void cw_ir_erase(ir_inst *inst);
// Drops the instructions that neither do nor count anything.
void cw_ir_sweep(ir_kernel *kernel);

// Ends the block by moving the stack pointer down to a multiple of `alignment`, a power of two, at
// least `bytes` away. Lanes that have no room for that trap. `bytes` is below 2^31.
void cw_ir_grow_stack(ir_kernel *kernel, ir_block *block, ir_value bytes, uint32_t alignment);

// The instruction that ends the block by sending lanes elsewhere, or NULL.
ir_inst *cw_ir_terminator(const ir_block *block);
void cw_ir_link(ir_kernel *kernel);

// The kernel as text, an instruction a line, in the scratch arena.
const char *cw_ir_print(ir_kernel *kernel);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define IR_EACH(type, item, list)                \
    for (type **item##_at = (list).items, *item; \
         ir_within(item##_at, (list).items, (list).count) && (item = *item##_at); item##_at++)
#define IR_EACH_BLOCK(block, list) IR_EACH (ir_block, block, list)
#define IR_EACH_INST(inst, block) IR_EACH (ir_inst, inst, (block)->insts)
// The registers that an instruction writes, and those that it reads, its guard first.
#define IR_EACH_RESULT(value, inst) \
    for (ir_value *value = (inst)->operands; value != ir_sources(inst); value++)
#define IR_EACH_READ(value, inst) \
    for (ir_value *value = ir_next_read(inst, NULL); value; value = ir_next_read(inst, value))
// NOLINTEND(bugprone-macro-parentheses)

static inline bool ir_within(const void *at, const void *items, uint32_t count)
{
    return (uintptr_t)at - (uintptr_t)items < count * sizeof(void *);
}

static inline ir_value *ir_sources(const ir_inst *inst)
{
    return inst->operands + inst->core.result_count;
}

static inline bool ir_is_guarded(const ir_inst *inst)
{
    return inst->guard.kind != IR_NONE;
}

// Whether what its results held before it is of no more use.
static inline bool ir_overwrites(const ir_inst *inst)
{
    return !ir_is_guarded(inst) || inst->writes_first;
}

static inline ir_value *ir_next_read(ir_inst *inst, ir_value *last)
{
    if (!last && ir_is_guarded(inst))
        return &inst->guard;
    ir_value *end = ir_sources(inst) + inst->core.source_count;
    ir_value *next = !last || last == &inst->guard ? ir_sources(inst) : last + 1;
    while (next != end && next->kind != IR_REGISTER)
        next++;
    return next == end ? NULL : next;
}

static inline unsigned ir_storage(cw_type type)
{
    return type == CW_PRED ? 0 : cw_max(cw_types[type].bytes, 4);
}

static inline ir_value ir_immediate(uint64_t bits, unsigned bytes)
{
    if (bytes == 0)
        bits = bits ? UINT32_MAX : 0;
    return (ir_value){
        .kind = IR_IMMEDIATE, .bytes = bytes, .bits = bytes < 8 ? (uint32_t)bits : bits};
}

static inline ir_value ir_word(uint32_t bits)
{
    return ir_immediate(bits, 4);
}

static inline ir_value ir_label(ir_block *block)
{
    return (ir_value){.kind = IR_LABEL, .bytes = 4, .block = block};
}

static inline bool ir_same(ir_value a, ir_value b)
{
    return a.kind == b.kind && a.bits == b.bits && a.bytes == b.bytes && a.type == b.type &&
           a.negate == b.negate;
}

// Whether it computes `op`, with no flag such as .sat or .cc.
static inline bool ir_is_plain(const ir_inst *inst, cw_op op)
{
    return inst && inst->core.kind == CW_INST_COMPUTE && inst->core.form.op == op &&
           !inst->core.form.flags;
}

// Whether it is a plain `op` on integers of 32 or 64 bits.
static inline bool ir_is_integer(const ir_inst *inst, cw_op op)
{
    return ir_is_plain(inst, op) && cw_types[inst->core.form.type].bytes >= 4 &&
           cw_types[inst->core.form.type].kind != CW_KIND_FLOAT &&
           cw_types[inst->core.form.type].kind != CW_KIND_INTEGER_PAIR;
}

// Whether its machine code has a branch for rare operands, which ends a basic block there.
static inline bool ir_has_slow_path(const ir_inst *inst)
{
    const cw_class op_class = inst->core.cost.op_class;
    return cw_is_sequence(op_class) &&
           (op_class != CW_CLASS_INT_DIV || inst->operands[0].bytes == 8);
}

static inline bool ir_is_access(const ir_inst *inst)
{
    return cw_is_access(&inst->core);
}

#endif
