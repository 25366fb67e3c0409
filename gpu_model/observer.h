// What a GPU tells whoever wants to know where its time goes. Being observed changes no result.
#ifndef CW_OBSERVER_H
#define CW_OBSERVER_H

#include "gpu_model/counters.h"
#include "gpu_model/isa/module.h"

typedef struct cw_block_stay {
    size_t kernel;    // its index among the reports
    const char *name; // the kernel's
    uint32_t at[3];   // in the grid; for a trace, as if its blocks were in order
    uint32_t sm, slot;
    cw_time start_cycle, end_cycle;
} cw_block_stay;

typedef struct cw_sample {
    uint32_t gpu;
    cw_time start_cycle;     // of the period
    uint64_t resident_warps; // at its end, of the blocks that have been placed and are not back
    cw_counters totals;      // of the run so far
} cw_sample;

// Any function may be NULL. They are called on the thread that drives the GPU, each in an order
// that is the same on every run, and their arguments last for the call.
typedef struct cw_observer {
    void *context;
    // A command of the host's has arrived.
    void (*command)(void *context, const cw_host_command *command, cw_time cycle);
    // A stream command is done.
    void (*work)(void *context, const cw_host_command *command, cw_time start_cycle,
                 cw_time end_cycle);
    void (*block)(void *context, const cw_block_stay *stay);
    // For each instruction that has issued, when its code is unloaded or the GPU concludes.
    void (*inst)(void *context, const cw_kernel *kernel, uint32_t index,
                 const cw_inst_costs *costs);
    // At the end of each period of sample_cycles in which a timed kernel was in flight.
    void (*sample)(void *context, const cw_sample *sample);
    cw_time sample_cycles;
} cw_observer;

#endif
