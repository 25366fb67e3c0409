#include "gpu_model/core/steps.h"

#include "gpu_model/isa/ops.h"

#include <stdlib.h>

enum { INSTRUCTION_BYTES = 16, MOST_BANKS = 32, MOST_GUARD_STEPS = 64 };

_Static_assert((int)CW_STEP_REGISTERS >= (int)CW_MAX_OPERANDS, "room for the operands and a guard");

static const uint8_t class_units[CW_CLASS_COUNT] = {
#define X(name, key, unit, help) CW_UNIT_##unit,
    CW_CLASSES(X)
#undef X
};

static bool add_register(cw_step *step, cw_operand operand)
{
    if (operand.bank != CW_BANK_REGISTERS)
        return false;
    for (unsigned i = 0; i < step->register_count; i++)
        if (step->registers[i] == operand.id)
            return false;
    step->registers[step->register_count++] = operand.id;
    return true;
}

static void list_registers(cw_step *step, const cw_inst *inst, uint16_t always_ready)
{
    for (unsigned i = 0; i < inst->result_count; i++)
        add_register(step, inst->operands[i]);
    step->result_count = step->register_count;
    for (int i = 0; i < inst->source_count + cw_has_policy(inst); i++)
        add_register(step, inst->operands[inst->result_count + i]);
    if (inst->flags & CW_INST_GUARDED)
        add_register(step, inst->guard);
    while (step->register_count == 0 || step->register_count % CW_STEP_GROUP != 0)
        step->registers[step->register_count++] = always_ready;
}

// A 64-bit register lies in two banks.
static uint64_t reads_of_busiest_bank(const cw_config *config, const cw_inst *inst)
{
    uint64_t reads[MOST_BANKS] = {0}, most = 0;
    cw_step seen = {0};
    for (unsigned i = 0; i < inst->source_count; i++) {
        cw_operand source = inst->operands[inst->result_count + i];
        if (!add_register(&seen, source))
            continue;
        for (unsigned word = 0; word < source.bytes / 4U; word++)
            most = cw_max(most, ++reads[(source.id + word) % config->sm_register_banks]);
    }
    return most;
}

static void take_timing(cw_step *step, const cw_class_config *timing, uint64_t repeat,
                        bool sequence)
{
    const uint64_t slots = cw_min(timing->slots * repeat, UINT16_MAX);
    const uint64_t latency =
        timing->latency + (repeat - 1) * (sequence ? timing->latency : timing->interval);
    step->slots = (uint16_t)slots;
    step->latency = (uint32_t)latency;
    step->interval = (uint32_t)(timing->interval * repeat);
    step->hold = (uint32_t)(sequence ? cw_max(latency, slots) : slots);
}

static void look_up_cost(cw_step *step, const cw_config *config, const cw_inst *inst)
{
    const uint64_t repeat =
        inst->kind >= CW_INST_LOAD ? cw_max(inst->cost.repeat, 1) : inst->cost.repeat;
    if (!repeat)
        return;
    step->unit = class_units[inst->cost.op_class];
    take_timing(step, &config->classes[inst->cost.op_class], repeat,
                cw_is_sequence(inst->cost.op_class));
}

// What is in the classes of add and of min and max, but is none of those.
static bool is_logic(const cw_inst *inst)
{
    const cw_class op_class = inst->cost.op_class;
    if (op_class != CW_CLASS_INT_ADD && op_class != CW_CLASS_INT_MAX &&
        op_class != CW_CLASS_FP32_MAX && op_class != CW_CLASS_FP64_MAX)
        return false;
    switch (inst->kind <= CW_INST_COLLECTIVE ? inst->form.op : CW_OP_MOV) {
    case CW_OP_ADD:
    case CW_OP_SUB:
    case CW_OP_ADDC:
    case CW_OP_SUBC:
    case CW_OP_ADD3:
    case CW_OP_LEA:
    case CW_OP_MIN:
    case CW_OP_MAX: return false;
    default: return true;
    }
}

// The class of one that sm.division = sfu makes a single instruction, or CW_CLASS_COUNT.
static cw_class class_on_sfu(const cw_inst *inst)
{
    const cw_class own = inst->cost.op_class;
    switch (inst->kind == CW_INST_COMPUTE ? inst->form.op : CW_OP_MOV) {
    case CW_OP_DIV: return own == CW_CLASS_SFU ? CW_CLASS_FP32_DIV : own;
    case CW_OP_REM:
    case CW_OP_SQRT: return own;
    case CW_OP_RCP:
    case CW_OP_RSQRT: return CW_CLASS_SFU;
    default: return CW_CLASS_COUNT;
    }
}

// The keys that time a PTX instruction otherwise than its class.
static void apply_exceptions(cw_step *step, const cw_config *config, const cw_inst *inst)
{
    if (config->sm_division == CW_DIVISION_SFU && class_on_sfu(inst) != CW_CLASS_COUNT) {
        cw_class_config timing = config->classes[class_on_sfu(inst)];
        timing.slots = 1;
        step->unit = CW_UNIT_SFU;
        take_timing(step, &timing, 1, false);
    } else if (inst->kind < CW_INST_LOAD && is_logic(inst)) {
        cw_class_config timing = config->classes[inst->cost.op_class];
        timing.latency = config->int_logic_latency ? config->int_logic_latency : timing.latency;
        timing.interval = config->int_logic_interval ? config->int_logic_interval : timing.interval;
        take_timing(step, &timing, inst->cost.repeat, false);
    }
}

uint64_t cw_shared_units(const cw_config *config, cw_unit unit)
{
    switch (unit) {
    case CW_UNIT_INT: return config->int_shared_units;
    case CW_UNIT_FP32: return config->fp32_shared_units;
    case CW_UNIT_FP64: return config->fp64_shared_units;
    case CW_UNIT_SFU: return config->sfu_shared_units;
    case CW_UNIT_TENSOR: return config->tensor_shared_units;
    default: return 0;
    }
}

static void read_operands(cw_step *step, const cw_config *config, const cw_inst *inst)
{
    // The load/store unit reads its operands later, in cycles that arithmetic leaves free.
    const uint64_t reads = step->unit == CW_UNIT_MEMORY ? 0 : reads_of_busiest_bank(config, inst);
    step->reads = (uint8_t)reads;
    if (!config->sm_operand_collectors)
        step->bank_cycles =
            (uint8_t)(cw_max(cw_divide_up(reads, config->sm_register_ports), step->slots) -
                      step->slots);
    else if (cw_collector_parts(config, reads) > step->slots * cw_collector_parts_a_cycle(config))
        step->flags |= CW_STEP_CONTENDS;
}

// Settles what a step needs besides its issue slots: a unit, register reads and a result bus.
static void assign_resources(cw_step *step, const cw_config *config, const cw_inst *inst)
{
    static const uint8_t multipliers[] = {CW_UNIT_INT, CW_UNIT_FP32, CW_UNIT_FP16};
    const cw_class op_class = inst->cost.op_class;
    if (step->unit == CW_UNIT_INT && (op_class == CW_CLASS_INT_MUL || op_class == CW_CLASS_INT_MAD))
        step->unit = multipliers[config->int_multiply_unit];
    if (op_class == CW_CLASS_BRANCH)
        step->hold = (uint32_t)cw_max(step->hold, config->control_branch_hold);
    if (step->unit == CW_UNIT_INT && config->int_runs_on == CW_RUNS_ON_OTHER)
        step->unit = CW_UNIT_FP32;
    if (step->unit == CW_UNIT_FP64 && config->fp64_runs_on == CW_RUNS_ON_OTHER)
        step->unit = CW_UNIT_SFU;
    if (cw_shared_units(config, step->unit))
        step->flags |= CW_STEP_CONTENDS;
    read_operands(step, config, inst);
    if (step->unit != CW_UNIT_MEMORY && inst->result_count)
        step->flags |= config->sm_shared_result_bus ? CW_STEP_SHARED_RESULT | CW_STEP_CONTENDS
                                                    : CW_STEP_FIXED_RESULT;
}

static void add_helpers(cw_step *step, const cw_config *config, const cw_inst *inst)
{
    const uint32_t chain = inst->chained * (uint32_t)config->classes[CW_CLASS_FP32_MUL].latency;
    const int slots = step->slots + inst->helpers;
    step->slots = (uint16_t)(slots < 1 ? 1 : cw_min(slots, UINT16_MAX));
    step->hold = (uint32_t)cw_max(step->hold, step->slots);
    step->latency += chain;
    if (inst->uniform)
        step->unit = CW_UNIT_UNIFORM;
}

// A guard is read early in the pipeline, before any result is forwarded, so the instruction that
// sets it seems to take longer. One that is further back than that latency has had the time.
static void delay_guard(cw_step *steps, uint32_t guarded, uint16_t guard, uint64_t latency)
{
    uint64_t slots = 0;
    for (uint32_t i = guarded; i-- > 0 && guarded - i <= MOST_GUARD_STEPS && slots < latency;) {
        for (unsigned result = 0; result < steps[i].result_count; result++) {
            if (steps[i].registers[result] == guard) {
                steps[i].latency = (uint32_t)cw_max(steps[i].latency, latency);
                return;
            }
        }
        slots += steps[i].slots;
    }
}

cw_step *cw_steps_decode(const cw_config *config, const cw_kernel *kernel)
{
    cw_step *steps = aligned_alloc(64, cw_round_up(kernel->inst_count * sizeof *steps, 64));
    uint64_t code_bytes = 0;
    for (uint32_t i = 0; steps && i < kernel->inst_count; i++) {
        const cw_inst *inst = &kernel->insts[i];
        steps[i] = (cw_step){.code_line = (uint32_t)(code_bytes / CW_LINE_BYTES),
                             .flags = (inst->flags & CW_INST_MAY_SPIN ? CW_STEP_MAY_SPIN : 0) |
                                      (inst->kind >= CW_INST_LOAD ? CW_STEP_AT_ISSUE : 0)};
        list_registers(&steps[i], inst, (uint16_t)kernel->register_ids);
        look_up_cost(&steps[i], config, inst);
        if (steps[i].slots) {
            apply_exceptions(&steps[i], config, inst);
            add_helpers(&steps[i], config, inst);
            assign_resources(&steps[i], config, inst);
        }
        if (inst->flags & CW_INST_GUARDED)
            delay_guard(steps, i, inst->guard.id, config->control_guard_latency);
        code_bytes += (uint64_t)steps[i].slots * INSTRUCTION_BYTES;
    }
    return steps;
}

// The unit of a group, and the timing that the configuration gives it, if any.
typedef struct group_timing {
    cw_unit unit;
    uint64_t latency, interval;
} group_timing;

static group_timing timing_of_group(const cw_config *config, cw_trace_group group)
{
    const group_timing all[] = {
#define X(context, NAME, name, unit, covers) \
    [CW_GROUP_##                             \
        NAME] = {CW_UNIT_##unit, config->trace_##name##_latency, config->trace_##name##_interval},
        CW_TRACE_GROUPS(X, )
#undef X
    };
    return all[group];
}

// Volta does a part of tensor.mma in each instruction, and later GPUs several in one.
static void scale_to_shape(cw_step *step, uint64_t quarters)
{
    const uint32_t interval = (uint32_t)cw_divide_up(step->interval * quarters, 4);
    step->latency = quarters < 4 ? (uint32_t)cw_divide_up(step->latency * quarters, 4)
                                 : step->latency + interval - step->interval;
    step->interval = interval;
}

// The keys time a warpgroup's largest MMA, such as 64x256x16, and a narrower one takes its share.
static void scale_to_width(group_timing *group, uint64_t quarters)
{
    enum { LARGEST_QUARTERS = 256 };
    group->latency = cw_divide_up(group->latency * quarters, LARGEST_QUARTERS);
    group->interval = cw_divide_up(group->interval * quarters, LARGEST_QUARTERS);
}

static void time_by_group(cw_step *step, const cw_config *config, const cw_inst *inst)
{
    group_timing group = timing_of_group(config, inst->traced.group);
    if (inst->traced.group == CW_GROUP_GMMA)
        scale_to_width(&group, inst->traced.quarters);
    if (inst->traced.quarters)
        scale_to_shape(step, inst->traced.quarters);
    if (group.unit == CW_UNIT_TEXTURE) { // as if it hit, in a unit that the sub-cores share evenly
        const uint64_t passes = cw_divide_up(CW_LANES, config->texture_lanes);
        step->latency = (uint32_t)(passes + config->l1_latency + config->texture_latency);
        step->interval = (uint32_t)(passes * config->sm_schedulers);
    }
    if (group.latency || group.interval || group.unit >= CW_UNIT_UNIFORM)
        step->unit = (uint8_t)group.unit;
    if (group.latency)
        step->latency = (uint32_t)group.latency;
    if (group.interval) // as in Accel-Sim, half precision goes at twice the rate
        step->interval =
            (uint32_t)cw_divide_up(group.interval, inst->cost.op_class == CW_CLASS_FP16 ? 2 : 1);
}

cw_step cw_step_decode_traced(const cw_config *config, const cw_kernel *kernel, const cw_inst *inst)
{
    cw_step step = {.code_line = inst->line / (CW_LINE_BYTES / INSTRUCTION_BYTES),
                    .flags = CW_STEP_TRACED | (inst->kind >= CW_INST_LOAD ? CW_STEP_AT_ISSUE : 0)};
    list_registers(&step, inst, (uint16_t)kernel->register_ids);
    look_up_cost(&step, config, inst);
    if (step.slots && step.unit != CW_UNIT_MEMORY) {
        step.hold = step.slots = 1; // one machine instruction, whatever PTX of its class becomes
        if (inst->traced.group != CW_GROUP_NONE)
            time_by_group(&step, config, inst);
    }
    if (step.slots)
        assign_resources(&step, config, inst);
    return step;
}
