// Makes the model's instruction of a statement.
//
// A trace names only the first register of a wide operand. The others are worked out from the
// opcode, so that an instruction which reads the upper half of a load's result waits for it.
#ifndef CW_TRACE_DECODE_H
#define CW_TRACE_DECODE_H

#include "frontend/trace/statement.h"

typedef struct trace_decoded {
    cw_inst inst; // without its operands and its line
    cw_operand operands[CW_MAX_OPERANDS];
    uint8_t role;          // a trace_role
    uint8_t bytes_shift;   // a lane's access has 1 << this bytes
    uint32_t access_lanes; // those whose addresses count
    cw_flops flops;
    // The rest is of a barrier.
    bool waits; // the warp stays there
    bool number_in_register, count_in_register;
} trace_decoded;

void cw_trace_decode(const trace_statement *statement, trace_decoded *decoded);

#endif
