#include "gpu_model/dispatch/traced.h"

#include "gpu_model/dispatch/launch_check.h"

#include <inttypes.h>

static cw_status check_index(const char *what, uint64_t index, uint64_t count, cw_error *error)
{
    if (index < count)
        return CW_OK;
    cw_fail(error, "there is no %s %" PRIu64 " in a trace that has %" PRIu64 "; they count from 0",
            what, index, count);
    return CW_NOT_FOUND;
}

cw_status cw_traced_accept(cw_trace_reader *reader, cw_host_command *command,
                           cw_host_notice *answer, cw_error *error)
{
    const uint64_t index = command->handle;
    if (!reader) {
        cw_fail(error, "this GPU has no traces; start it as 'cowarp serve --traces LIST'");
        return CW_INVALID_VALUE;
    }
    if (command->kind == CW_COMMAND_COPY_TRACE) {
        command->bytes = index < reader->copy_count ? reader->copy_bytes(reader, index) : 0;
        return check_index("copy", index, reader->copy_count, error);
    }
    const cw_status status = check_index("kernel", index, reader->kernel_count, error);
    if (command->kind == CW_COMMAND_LAUNCH_TRACE)
        return status;
    answer->bytes = status == CW_OK ? reader->copies_before(reader, index) : reader->copy_count;
    if (status == CW_OK && !reader->find_stream(reader, index, &answer->value, error))
        return CW_BAD_TRACE;
    return status;
}

static bool prepare(cw_traced_run *run, const cw_config *config, unsigned workers,
                    cw_host_command *command, cw_error *error)
{
    cw_kernel *kernel = &run->kernel->kernel;
    *command = (cw_host_command){.kind = command->kind,
                                 .flags = command->flags & ~(uint32_t)CW_COMMAND_COOPERATIVE,
                                 .id = command->id,
                                 .stream = command->stream,
                                 .priority = command->priority};
    memcpy(command->grid, run->kernel->grid, sizeof command->grid);
    memcpy(command->block, run->kernel->block, sizeof command->block);
    if (!cw_region_reserve(&run->steps, CW_TRACE_MOST_INSTS * sizeof(cw_step)) ||
        !cw_region_reserve(&run->costs, sizeof(cw_inst_costs) * CW_TRACE_MOST_INSTS * workers))
        return cw_fail(error, "%.1000s: the host has no memory for it", kernel->module_name);
    run->function = (cw_function){.kernel = kernel,
                                  .name = (char *)kernel->name,
                                  .facts = kernel->facts,
                                  .steps = (cw_step *)run->steps.base,
                                  .costs = {(cw_inst_costs *)run->costs.base, CW_TRACE_MOST_INSTS}};
    cw_error why;
    return cw_blocks_per_sm(config, cw_launch_needs(&run->function, command), &why) ||
           cw_fail(error, "%.1000s: its blocks fit no SM of %s: %.600s", kernel->module_name,
                   config->gpu_name, why.text);
}

cw_traced_run *cw_traced_open(cw_trace_reader *reader, const cw_config *config, unsigned workers,
                              cw_host_command *command, cw_error *error)
{
    cw_traced_run *run = calloc(1, sizeof *run);
    if (!run) {
        cw_fail(error, "the host has no memory for a traced kernel");
        return NULL;
    }
    run->reader = reader;
    run->kernel = reader->open(reader, command->handle, error);
    if (run->kernel && prepare(run, config, workers, command, error))
        return run;
    cw_traced_close(run);
    return NULL;
}

void cw_traced_close(cw_traced_run *run)
{
    if (!run)
        return;
    if (run->kernel)
        run->reader->close(run->kernel);
    cw_region_release(&run->steps);
    cw_region_release(&run->costs);
    free(run);
}

bool cw_traced_fill_order(cw_traced_run *run, const cw_config *config, cw_block_order *order,
                          cw_error *error)
{
    const cw_kernel *kernel = &run->kernel->kernel;
    order->traced = run->reader->read_block(run->kernel, error);
    for (; run->step_count < kernel->inst_count; run->step_count++) {
        cw_step *step = &run->function.steps[run->step_count];
        *step = cw_step_decode_traced(config, kernel, &kernel->insts[run->step_count]);
        run->last_code_line = (uint32_t)cw_max(run->last_code_line, step->code_line);
    }
    order->last_code_line = run->last_code_line;
    return order->traced != NULL;
}
