// What each line of each kernel has cost, summed over its launches and over the GPUs.
#ifndef CW_PROFILE_H
#define CW_PROFILE_H

#include "gpu_model/observer.h"

#include <stdio.h>

// X(name, meaning)
// clang-format off
#define CW_PROFILE_FIELDS(X) \
    X("file", "the PTX module; in `source_lines`, the source file, or null for the code that has none") \
    X("line", "the line there") \
    X("pc", "for a trace, in place of those two") \
    X("text", "in `lines`, the instruction as it is written") \
    X("source", "in `lines`, with `-lineinfo`: the `file` and `line` that it came from") \
    X("inlined_at", "the `file` and `line` of the outermost call, if that code was inlined") \
    X("executions", "times that a warp issued one of the instructions that it was lowered to") \
    X("issued", "the issue slots that those took") \
    X("stalls", "the slots that were lost before they could issue, by reason; a reason with none is left out") \
    X("sectors", "the sectors that they asked of L1") \
    X("bank_conflicts", "the extra passes that they took in shared or sstarr memory")
// clang-format on

// Zeroed, it is empty.
typedef struct cw_profile {
    struct cw_profile_row *rows;
    size_t count, capacity;
    void *texts; // a tree, in which each is once
    bool out_of_memory;
} cw_profile;

void cw_profile_release(cw_profile *profile);

void cw_profile_add(cw_profile *profile, const cw_kernel *kernel, uint32_t inst,
                    const cw_inst_costs *costs);

// Prints a JSON array.
bool cw_profile_emit(cw_profile *profile, FILE *to);

#endif
