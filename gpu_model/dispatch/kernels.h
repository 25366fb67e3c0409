// The life of a launch: its start, its end and its statistics.
#ifndef CW_KERNELS_H
#define CW_KERNELS_H

#include "gpu_model/core/launch.h"
#include "gpu_model/core/occupancy.h"
#include "gpu_model/dispatch/functional.h"
#include "gpu_model/dispatch/library.h"
#include "gpu_model/dispatch/mappings.h"
#include "gpu_model/dispatch/report_store.h"
#include "gpu_model/dispatch/task.h"
#include "gpu_model/dispatch/traced.h"
#include "gpu_model/dispatch/workspaces.h"
#include "gpu_model/exec/strays.h"
#include "gpu_model/gpu.h"

typedef struct cw_dispatcher cw_dispatcher;

// A kernel in flight.
typedef struct cw_kernel_run {
    cw_launch launch; // grid.number is the index of its report
    struct cw_kernel_run *younger;
    cw_task *task;
    const cw_function *function;
    cw_traced_run *traced; // or NULL
    cw_heap_view *view;
    cw_host_view *host_view;
    cw_time ready_cycle;       // when its launch latency, or its functional slice, is over
    cw_footprint footprint;    // of a block
    uint64_t carveout_bytes;   // for as many as an SM holds
    uint64_t placed, resident; // blocks
    uint32_t next_sm;
    uint32_t held_sms;
    bool is_functional;
    cw_functional functional;
    cw_strays strays;
} cw_kernel_run;

static inline bool cw_kernel_run_all_placed(const cw_kernel_run *run)
{
    return run->traced ? !run->traced->kernel->has_more_blocks
                       : run->placed == cw_grid_block_count(&run->launch.grid);
}

typedef struct cw_kernels {
    cw_kernel_run *running;   // oldest first
    cw_kernel_run *abandoned; // at the cycle limit, when SMs may still point to them
    cw_workspaces workspaces;
    cw_report_store reports;
    uint32_t timed_count, functional_count; // in flight
    cw_counters ended;   // the sum over those that have and that count, but for `cycles`
    cw_time busy_cycles; // with a timed kernel in flight, before busy_since
    cw_time busy_since;
    bool told_of_strays;
} cw_kernels;

void cw_kernels_release(cw_kernels *kernels);

// Checks a LAUNCH, and sets aside the memory that it will need.
cw_status cw_kernels_accept(cw_dispatcher *dispatcher, const cw_host_command *command,
                            cw_error *error);

void cw_kernels_start(cw_dispatcher *dispatcher, cw_task *task);

// Ends each kernel that holds no SM and has no block left to run, or is not allowed to run it.
void cw_kernels_end_finished(cw_dispatcher *dispatcher);

// Ends every kernel where it stands.
void cw_kernels_abandon(cw_dispatcher *dispatcher);

// Gives a slice to each kernel that is due one, and returns when the next is.
cw_time cw_kernels_run_functionally(cw_dispatcher *dispatcher);

// The figures so far. `now` is the first cycle that has not been run.
cw_counters cw_kernel_run_counters(const cw_dispatcher *dispatcher, const cw_kernel_run *run);
void cw_kernels_report(const cw_dispatcher *dispatcher, size_t index, cw_time now,
                       cw_kernel_report *report);
cw_counters cw_kernels_totals(const cw_dispatcher *dispatcher, cw_time now);

#endif
