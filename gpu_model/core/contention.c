#include "gpu_model/core/contention.h"

#include "gpu_model/core/sm_state.h"

// Holds the issue port while no collector is free. Parts of a cycle carry over to the next step.
static void take_collector(cw_sm *sm, cw_subcore *subcore, const cw_step *step, cw_time now)
{
    const uint64_t parts_a_cycle = cw_collector_parts_a_cycle(sm->config);
    cw_time *free = &sm->contention.collectors_free[subcore - sm->subcores];
    *free = cw_max(*free, now * parts_a_cycle) + cw_collector_parts(sm->config, step->reads);
    const cw_time cycle = cw_max(*free / parts_a_cycle, subcore->issue_cycle);
    cw_charge(cw_sm_bill_for(sm, step), CW_STALL_REGISTER_BANK, cycle - subcore->issue_cycle);
    subcore->issue_cycle = cycle;
}

static cw_time *first_free(cw_time *units, uint64_t count)
{
    cw_time *first = units;
    for (cw_time *unit = units + 1; unit < units + count; unit++)
        first = *unit < *first ? unit : first;
    return first;
}

// To every sub-core, the unit is busy until one of those that they share is free.
static void take_shared_unit(cw_sm *sm, const cw_subcore *subcore, cw_unit unit, uint64_t count)
{
    cw_time *units = sm->contention.units_free[unit];
    *first_free(units, count) = subcore->unit_cycle[unit];
    const cw_time cycle = *first_free(units, count);
    for (uint32_t i = 0; i < sm->subcore_count; i++)
        sm->subcores[i].unit_cycle[unit] = cycle;
}

cw_time cw_contend(cw_sm *sm, cw_subcore *subcore, const cw_step *step, cw_time now)
{
    const uint64_t shared_units = cw_shared_units(sm->config, step->unit);
    cw_time ready = now + step->latency;
    if (sm->config->sm_operand_collectors)
        take_collector(sm, subcore, step, now);
    if (step->flags & CW_STEP_SHARED_RESULT) { // its unit stands still while it waits for the bus
        const cw_time wanted = ready;
        ready = cw_result_bus_book(&sm->contention.bus, (uint32_t)sm->config->sm_shared_result_bus,
                                   wanted);
        subcore->unit_cycle[step->unit] += ready - wanted;
    }
    if (shared_units) {
        take_shared_unit(sm, subcore, step->unit, shared_units);
        sm->first_subcore = (uint32_t)(subcore - sm->subcores) + 1;
    }
    return ready;
}
