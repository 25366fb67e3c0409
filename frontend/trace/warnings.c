#include "frontend/trace/warnings.h"

#include "frontend/base/say.h"

#include <inttypes.h>

// A file that was cut off between two blocks looks just like one whose tracer left blocks out.
void cw_trace_warn_of_blocks(trace_warned *warned, const char *path, uint64_t blocks,
                             uint64_t grid_blocks)
{
    if (blocks == grid_blocks || warned->of_blocks)
        return;
    warned->of_blocks = true;
    cw_say("warning: %s has %" PRIu64 " of its grid's %" PRIu64
           " blocks, and only those run; it may be truncated",
           path, blocks, grid_blocks);
}

void cw_trace_warn_of_waits(trace_warned *warned, const char *path)
{
    if (warned->of_waits)
        return;
    warned->of_waits = true;
    cw_say("warning: %s waits on mbarriers or clusters. These are not modelled, so those waits "
           "take no time",
           path);
}

// Accel-Sim's configurations time every unit that their GPU has, so one that is left out is
// missing.
static const char *missing_unit(const cw_config *config, cw_trace_group group)
{
    if (!config->trace_int_latency || !config->trace_sp_latency || !config->trace_dp_latency ||
        !config->trace_sfu_latency)
        return NULL;
    switch (group) {
    case CW_GROUP_TENSOR: return config->trace_tensor_latency ? NULL : "tensor cores";
    case CW_GROUP_UNIFORM: return config->trace_uniform_latency ? NULL : "uniform datapath";
    case CW_GROUP_GMMA: return config->trace_gmma_latency ? NULL : "warpgroup MMA unit";
    default: return NULL;
    }
}

void cw_trace_warn_of_units(trace_warned *warned, const cw_config *config, const cw_kernel *kernel)
{
    for (const cw_inst *inst = kernel->insts; inst < kernel->insts + kernel->inst_count; inst++) {
        const unsigned group = inst->cost.op_class == CW_CLASS_MEMORY ? 0 : inst->traced.group;
        const char *unit = missing_unit(config, group);
        if (!unit || warned->of_units >> group & 1)
            continue;
        warned->of_units |= 1U << group;
        cw_say("warning: this GPU has no %s, which %s uses; those instructions get default timing",
               unit, kernel->module_name);
    }
}
