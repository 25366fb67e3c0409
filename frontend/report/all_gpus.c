#include "frontend/report/all_gpus.h"

bool cw_kernel_walk_next(cw_kernel_walk *walk, cw_kernel_report *kernel)
{
    size_t *from = NULL;
    for (size_t gpu = 0; gpu < walk->gpus.count; gpu++) {
        if (walk->taken[gpu] == cw_gpu_started_kernels(walk->gpus.each[gpu]))
            continue;
        cw_kernel_report next;
        cw_gpu_report_kernel(walk->gpus.each[gpu], walk->taken[gpu], &next);
        if (!from || next.start_cycle < kernel->start_cycle) {
            *kernel = next;
            from = &walk->taken[gpu];
        }
    }
    return from && ++*from;
}

static uint64_t busy_cycles(cw_all_gpus gpus)
{
    uint64_t cycles = 0, busy_until = 0;
    cw_kernel_walk walk = {.gpus = gpus};
    for (cw_kernel_report kernel; cw_kernel_walk_next(&walk, &kernel);) {
        const uint64_t end = cw_max(kernel.start_cycle + kernel.counters.cycles, busy_until);
        cycles += end - cw_max(kernel.start_cycle, busy_until);
        busy_until = end;
    }
    return cycles;
}

static void add(cw_gpu_report *sum, const cw_gpu_report *part)
{
    cw_counters_add(&sum->totals, &part->totals);
#define X(field, ...) sum->copies.field += part->copies.field;
    CW_COPY_COUNTERS(X)
#undef X
    sum->kernel_count += part->kernel_count;
    sum->windows += part->windows;
    sum->work += part->work;
    sum->serial_work += part->serial_work;
    sum->repeatable &= part->repeatable;
    if (cw_status_outranks(part->status, sum->status)) {
        sum->status = part->status;
        sum->message = part->message;
    }
}

cw_gpu_report cw_all_gpus_report(cw_all_gpus gpus)
{
    cw_gpu_report sum, part;
    cw_gpu_report_run(gpus.each[0], &sum);
    for (size_t gpu = 1; gpu < gpus.count; gpu++) {
        cw_gpu_report_run(gpus.each[gpu], &part);
        add(&sum, &part);
    }
    if (gpus.count > 1)
        sum.totals.cycles = busy_cycles(gpus);
    return sum;
}
