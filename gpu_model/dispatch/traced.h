// Kernels and copies that come from a trace: the commands that name them, and a kernel's blocks.
#ifndef CW_TRACED_H
#define CW_TRACED_H

#include "gpu_model/core/launch.h"
#include "gpu_model/dispatch/library.h"
#include "gpu_model/engine/region.h"
#include "gpu_model/isa/trace.h"

// A traced kernel in flight. Its steps grow with its instructions, and never move.
typedef struct cw_traced_run {
    cw_trace_reader *reader;
    cw_traced_kernel *kernel;
    cw_function function;
    cw_region steps, costs;
    uint32_t step_count, last_code_line;
} cw_traced_run;

// Answers a FIND_TRACE, or checks a LAUNCH_TRACE or COPY_TRACE. `reader` may be NULL.
cw_status cw_traced_accept(cw_trace_reader *reader, cw_host_command *command,
                           cw_host_notice *answer, cw_error *error);

// Opens the kernel of a LAUNCH_TRACE, and gives the command its shape. Returns NULL on failure.
cw_traced_run *cw_traced_open(cw_trace_reader *reader, const cw_config *config, unsigned workers,
                              cw_host_command *command, cw_error *error);
void cw_traced_close(cw_traced_run *run);

// Reads the next block into an order. On failure the order has no block, and so nothing to run.
bool cw_traced_fill_order(cw_traced_run *run, const cw_config *config, cw_block_order *order,
                          cw_error *error);

#endif
