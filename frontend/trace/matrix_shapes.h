// How much work a tensor instruction is, from the shape and types in its opcode.
#ifndef CW_TRACE_MATRIX_SHAPES_H
#define CW_TRACE_MATRIX_SHAPES_H

#include "frontend/trace/statement.h"

typedef struct trace_matrix_work {
    uint16_t quarters; // of what tensor.mma stands for
    uint16_t result_registers;
    uint16_t flops_a_lane;
} trace_matrix_work;

// With no shape that it knows, the work is tensor.mma's.
trace_matrix_work cw_trace_matrix_work(const trace_statement *statement);

#endif
