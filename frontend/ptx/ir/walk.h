// A walk over the instructions in order, which knows where the value in a register came from.
//
// That is known for a register that was written earlier in the same block, and anywhere for a
// settled one: one that has a single unguarded definition, which every read comes after.
#ifndef CW_PTX_WALK_H
#define CW_PTX_WALK_H

#include "frontend/ptx/ir/ir.h"

typedef struct ir_usage {
    uint32_t definitions, reads; // in the whole kernel, when the walk began
    ir_inst *definition;         // the latest that the walk has passed, or the only one
    uint32_t position;           // of the latest that it has passed, or 0
    bool settled;
} ir_usage;

typedef struct ir_walk {
    ir_kernel *kernel;
    ir_usage *usage; // for each register
    ir_block *block;
    uint32_t position;    // of the instruction in hand, from 1
    uint32_t block_start; // the position of the block's first
    void *state;          // the visitor's own
} ir_walk;

// It may change the instruction, and what it appends to the block comes before that instruction.
// It may not add registers.
typedef void ir_visitor(ir_walk *walk, ir_inst *inst);

// For each register, in the scratch arena; `settled` and `position` are left zero.
ir_usage *cw_ir_usage(ir_kernel *kernel);

void cw_ir_walk(ir_kernel *kernel, ir_visitor *visit, void *state);

// The instruction that surely gave `value` what it holds now, or NULL.
ir_inst *cw_ir_definition(const ir_walk *walk, ir_value value);

// Whether `source`, an operand of the definition of `value`, still holds what was read there.
bool cw_ir_still_holds(const ir_walk *walk, ir_value value, ir_value source);

// The definition of `value`, if all of its sources still hold; otherwise NULL.
ir_inst *cw_ir_repeatable(const ir_walk *walk, ir_value value);

#endif
