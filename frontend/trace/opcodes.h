// What each SASS mnemonic is to the timing model. One table serves every generation.
#ifndef CW_TRACE_OPCODES_H
#define CW_TRACE_OPCODES_H

#include "frontend/config/words.h"
#include "gpu_model/isa/trace.h"

typedef enum trace_role {
    TRACE_COMPUTE,
    TRACE_MATRIX, // computes for as long as its shape takes
    TRACE_MARKER, // written by the tracer, and free
    TRACE_EXIT,
    TRACE_BARRIER,
    TRACE_UNSEEN_WAIT, // computes here, since what it waited for is not followed
    // These depend on time.
    TRACE_FENCE,
    TRACE_SLEEP,
    TRACE_COMMIT, // closes a group of asynchronous copies
    TRACE_AWAIT,  // waits for such groups
    // These have addresses.
    TRACE_LOAD,
    TRACE_STORE,
    TRACE_ATOMIC,
    TRACE_COPY, // from global to shared memory
    TRACE_BULK_LOAD,
    TRACE_BULK_STORE,
} trace_role;

enum {
    TRACE_DOUBLE = 1,       // its registers are pairs
    TRACE_RESULT_FIRST = 2, // its first operand is a predicate, so its result is listed as a source
    TRACE_CONVERTS = 4,
    TRACE_MATRICES = 8,    // moves 8x8 matrices
    TRACE_TWO_HALVES = 16, // the half-precision adds and multiplies that a lane does
    TRACE_FOUR_HALVES = 32,
};

typedef struct trace_opcode {
    const char *mnemonics; // with a space before and after each
    uint8_t role;          // a trace_role
    uint8_t op_class;      // a cw_class
    uint8_t group;         // a cw_trace_group
    uint8_t space;         // a cw_space
    uint8_t flags;
} trace_opcode;

// NULL if it is unknown.
const trace_opcode *cw_trace_opcode(cw_span mnemonic);

#endif
