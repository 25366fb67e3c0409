// The passes that take a translated kernel to the point where it can be emitted.
#ifndef CW_PTX_PASSES_H
#define CW_PTX_PASSES_H

#include "frontend/ptx/ir/ir.h"

// When a pass runs. All but the first kind only do what ptxas would, and leave each thread's count
// of instructions as written the same.
typedef enum ptx_pass_kind { PTX_ALWAYS, PTX_TO_OPTIMISE, PTX_FOR_A_MACHINE } ptx_pass_kind;

// In the order in which they run. X(name, kind)
#define PTX_PASSES(X)                 \
    X(tidy_blocks, ALWAYS)            \
    X(find_first_writes, TO_OPTIMISE) \
    X(protect_timing, TO_OPTIMISE)    \
    X(remove_dead, TO_OPTIMISE)       \
    X(propagate, TO_OPTIMISE)         \
    X(fold_addresses, TO_OPTIMISE)    \
    X(contract, TO_OPTIMISE)          \
    X(unroll, FOR_A_MACHINE)          \
    X(fuse, TO_OPTIMISE)              \
    X(merge_loads, TO_OPTIMISE)       \
    X(coalesce, TO_OPTIMISE)          \
    X(predicate, FOR_A_MACHINE)       \
    X(save_live, ALWAYS)              \
    X(schedule, TO_OPTIMISE)          \
    X(find_joins, ALWAYS)             \
    X(find_uniform, FOR_A_MACHINE)    \
    X(allocate, ALWAYS)               \
    X(add_helpers, FOR_A_MACHINE)     \
    X(mark_spins, ALWAYS)

#define X(name, kind) void cw_pass_##name(ir_kernel *kernel);
PTX_PASSES(X)
#undef X

// Builds the finished kernel, but for its names, in an arena that outlasts the kernel's own.
cw_kernel *cw_ptx_emit(ir_kernel *kernel, ptx_arena *arena, bool simd);

#endif
