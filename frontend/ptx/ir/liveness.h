// Which registers hold a value that a thread may still read, and where.
//
// A guarded write does not end a life, unless it is the first. Registers that cross calls are left
// out. Everything that these functions return is in the scratch arena.
#ifndef CW_PTX_LIVENESS_H
#define CW_PTX_LIVENESS_H

#include "frontend/ptx/ir/ir.h"

typedef PTX_LIST(uint32_t) ir_numbers;

typedef struct ir_liveness {
    ir_numbers *live_out; // for each block
    bool *live_at_entry;  // for each register: it may be read before it is written
} ir_liveness;

ir_liveness cw_ir_liveness(ir_kernel *kernel);

// A stretch of the laid-out kernel, without `to`. An instruction reads at an even position and
// writes at the next. A register's ranges are in order and do not overlap.
typedef struct ir_range {
    uint32_t from, to;
    struct ir_range *next;
} ir_range;

// The ranges of each register; NULL for one that is not used. `end` is past them all.
ir_range **cw_ir_ranges(ir_kernel *kernel, uint32_t *end);
bool cw_ir_ranges_overlap(const ir_range *a, const ir_range *b);
// Links two lists that do not overlap into one.
ir_range *cw_ir_join_ranges(ir_range *a, ir_range *b);

#endif
