// Gives registers whose lives do not overlap the same storage, by first fit in order of birth.
// Each width has its own pool, and so has each level of function that is not inlined.
#include "frontend/ptx/base/limits.h"
#include "frontend/ptx/ir/liveness.h"
#include "frontend/ptx/passes/passes.h"

#include <stdlib.h>

enum {
    WIDTHS = 3,
    BANKS = 2,
    // What ptxas uses beyond the values that are live here: the stack pointer, two that it
    // reserves, and its expansions' temporaries.
    EXTRA_REGISTERS = 6,
};

typedef struct slot {
    ir_range *taken; // from the present position on
    uint16_t id;
} slot;

typedef PTX_LIST(slot) pool;

// An instruction that reads three 32-bit registers, which should not all be in one bank.
typedef struct triple {
    const ir_value *sources;
    struct triple *next;
} triple;

typedef struct allocator {
    ir_kernel *kernel;
    ir_range **ranges;
    uint32_t end;
    triple **triples; // for each register: those that it is in
    bool *allocated;
    pool (*pools)[WIDTHS]; // for each level
} allocator;

static bool is_triple(const ir_inst *inst)
{
    bool is = inst->core.kind == CW_INST_COMPUTE && inst->core.source_count == 3;
    for (unsigned i = 0; is && i < 3; i++)
        is = ir_sources(inst)[i].kind == IR_REGISTER && ir_sources(inst)[i].bytes == 4;
    return is;
}

static void find_triples(allocator *a)
{
    IR_EACH_BLOCK (block, a->kernel->blocks) {
        IR_EACH_INST (inst, block) {
            for (unsigned i = 0; i < 3 && is_triple(inst); i++) {
                triple **list = &a->triples[ir_sources(inst)[i].bits];
                triple *added = PTX_NEW(a->kernel->scratch, triple, 1);
                *added = (triple){ir_sources(inst), *list};
                *list = added;
            }
        }
    }
}

// The bank in which the register would meet the most of its fellow sources, or BANKS for neither.
static unsigned crowded_bank(const allocator *a, uint32_t number)
{
    unsigned clashes[BANKS] = {0};
    for (const triple *t = a->triples[number]; t; t = t->next) {
        unsigned in_bank[BANKS] = {0};
        for (unsigned i = 0; i < 3; i++)
            if (a->allocated[t->sources[i].bits])
                in_bank[a->kernel->registers.items[t->sources[i].bits].id % BANKS]++;
        for (unsigned bank = 0; bank < BANKS; bank++)
            clashes[bank] += in_bank[bank] == 2;
    }
    return clashes[0] == clashes[1] ? BANKS : clashes[1] > clashes[0];
}

static uint16_t new_id(ir_kernel *kernel, unsigned width)
{
    uint32_t *counts = kernel->allocated;
    if (counts[0] + counts[1] + counts[2] == PTX_MAX_REGISTERS)
        cw_ptx_refuse(kernel->site, "more than %d registers are live at once", PTX_MAX_REGISTERS);
    return counts[width]++;
}

static bool fits(slot *s, const ir_range *ranges)
{
    while (s->taken && s->taken->to <= ranges->from)
        s->taken = s->taken->next;
    return !cw_ir_ranges_overlap(s->taken, ranges);
}

static void allocate_one(allocator *a, uint32_t number)
{
    ir_register *reg = &a->kernel->registers.items[number];
    unsigned width = reg->bytes / 4, avoided = crowded_bank(a, number);
    a->allocated[number] = true;
    if (reg->crosses_calls) {
        reg->id = new_id(a->kernel, width);
        return;
    }
    pool *p = &a->pools[reg->level][width];
    for (uint32_t i = 0;; i++) {
        if (i == p->count)
            PTX_APPEND(a->kernel->scratch, *p, (slot){.id = new_id(a->kernel, width)});
        slot *s = &p->items[i];
        if (s->id % BANKS != avoided && fits(s, a->ranges[number])) {
            s->taken = cw_ir_join_ranges(s->taken, a->ranges[number]);
            reg->id = s->id;
            return;
        }
    }
}

static void estimate_registers(const allocator *a)
{
    ir_kernel *kernel = a->kernel;
    int32_t *changes = PTX_NEW(kernel->scratch, int32_t, a->end + 1);
    for (uint32_t i = 0; i < kernel->registers.count; i++) {
        for (const ir_range *range = a->ranges[i]; range; range = range->next) {
            changes[range->from] += kernel->registers.items[i].bytes / 4;
            changes[range->to] -= kernel->registers.items[i].bytes / 4;
        }
    }
    uint64_t peak = 0;
    for (int64_t position = 0, live = 0; position < a->end; position++) {
        live += changes[position];
        peak = cw_max(peak, live);
    }
    kernel->facts.registers = cw_min(peak + EXTRA_REGISTERS, kernel->register_cap);
}

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

// Ids run through the 32-bit registers, the 64-bit ones, and then the predicates.
static void renumber(const ir_kernel *kernel, ir_value *value)
{
    const uint32_t *counts = kernel->allocated;
    uint32_t before = value->bytes == 4 ? 0 : counts[1] + (value->bytes == 0 ? counts[2] : 0);
    value->bits = before + kernel->registers.items[value->bits].id;
}

void cw_pass_allocate(ir_kernel *kernel)
{
    ptx_arena *scratch = kernel->scratch;
    uint32_t count = kernel->registers.count, used = 0;
    allocator a = {.kernel = kernel,
                   .triples = PTX_NEW(scratch, triple *, count),
                   .allocated = PTX_NEW(scratch, bool, count),
                   .pools = cw_ptx_allocate(scratch, (PTX_MAX_CALL_DEPTH + 1) * sizeof *a.pools)};
    a.ranges = cw_ir_ranges(kernel, &a.end);
    estimate_registers(&a);
    find_triples(&a);

    uint64_t *births = PTX_NEW(scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        if (a.ranges[i])
            births[used++] = (uint64_t)a.ranges[i]->from << 32 | i;
    qsort(births, used, sizeof *births, compare_keys);
    for (uint32_t i = 0; i < used; i++)
        allocate_one(&a, (uint32_t)births[i]);

    IR_EACH_BLOCK (block, kernel->blocks) {
        IR_EACH_INST (inst, block) {
            IR_EACH_READ (value, inst)
                renumber(kernel, value);
            IR_EACH_RESULT (value, inst)
                renumber(kernel, value);
        }
    }
}
