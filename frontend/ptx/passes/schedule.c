// Reorders each run of instructions so that loads start early and independent work fills the wait.
//
// A run ends at whatever nothing may cross: a branch, barrier, fence, clock read, sleep or ordered
// access. It is a list scheduler on rough latencies, which are the same for every configuration
// just as a compiler's are.
#include "frontend/ptx/ir/walk.h"
#include "frontend/ptx/passes/passes.h"

enum {
    SET_WORDS = 4,
    MOST_NODES = 64 * SET_WORDS,
    // How many more 32-bit registers may be live than at the start of the run, for the sake of a
    // load and for the sake of anything else.
    LOAD_HEADROOM = 32,
    WORK_HEADROOM = 12,
    FAR_CYCLES = 400,
    NEAR_CYCLES = 24,
    SLOW_CYCLES = 16,
    FAST_CYCLES = 4,
};

typedef struct node_set {
    uint64_t words[SET_WORDS];
} node_set;

typedef struct node {
    ir_inst *inst;
    node_set after;   // those that must come first
    uint32_t urgency; // the latency of the slowest load that it is, or that waits for it
    uint32_t ready;   // when its sources will be; worked out once it is free
    bool is_free, is_placed;
} node;

// What the run in hand does with a register.
typedef struct history {
    uint32_t run;
    node_set writer, readers; // the latest write, and the reads since
    uint32_t ready;
} history;

typedef struct scheduler {
    ir_kernel *kernel;
    ir_usage *usage; // `reads` counts down as they are placed
    history **histories;
    uint32_t run;
    node nodes[MOST_NODES];
    unsigned count;
    node_set placed;
    uint32_t now;
    int growth;
} scheduler;

static void set_add(node_set *set, unsigned index)
{
    set->words[index / 64] |= 1ULL << index % 64;
}

static void set_merge(node_set *set, const node_set *other)
{
    for (unsigned i = 0; i < SET_WORDS; i++)
        set->words[i] |= other->words[i];
}

static bool set_within(const node_set *set, const node_set *other)
{
    uint64_t outside = 0;
    for (unsigned i = 0; i < SET_WORDS; i++)
        outside |= set->words[i] & ~other->words[i];
    return !outside;
}

static bool is_movable(const ir_kernel *kernel, const ir_inst *inst)
{
    cw_inst_kind kind = inst->core.kind;
    if (kernel->machine && ir_has_slow_path(inst))
        return false;
    return kind == CW_INST_COMPUTE || kind == CW_INST_COLLECTIVE || kind == CW_INST_NOTHING ||
           kind == CW_INST_SPECIAL || kind == CW_INST_TEXTURE ||
           (ir_is_access(inst) && !inst->ordered);
}

static bool is_fetch(const ir_inst *inst)
{
    return inst->core.kind == CW_INST_TEXTURE && cw_texture_fetches(inst->core.texture);
}

static uint32_t latency_of(const ir_inst *inst)
{
    if (is_fetch(inst))
        return FAR_CYCLES;
    if (ir_is_access(inst)) {
        cw_space space = inst->core.memory.space;
        return space == CW_SPACE_GLOBAL || space == CW_SPACE_GENERIC ? FAR_CYCLES : NEAR_CYCLES;
    }
    if (inst->core.cost.repeat == 0)
        return 0;
    switch (inst->core.cost.op_class) {
    case CW_CLASS_INT_ADD:
    case CW_CLASS_INT_MAX:
    case CW_CLASS_INT_MUL:
    case CW_CLASS_INT_MAD:
    case CW_CLASS_FP32_ADD:
    case CW_CLASS_FP32_MAX:
    case CW_CLASS_FP32_MUL:
    case CW_CLASS_FP32_MAD: return FAST_CYCLES;
    default: return SLOW_CYCLES;
    }
}

// Programs signal through atomics and shuffles, so those keep their place among all accesses. So
// does a copy, which is in two spaces.
static bool signals(const ir_inst *inst)
{
    if (inst->core.kind == CW_INST_COLLECTIVE)
        return inst->core.form.op != CW_OP_MMA && inst->core.form.op != CW_OP_MOVMATRIX;
    return inst->core.kind == CW_INST_ATOMIC || inst->core.kind == CW_INST_COPY;
}

static bool has_memory_order(const ir_inst *inst)
{
    return signals(inst) || is_fetch(inst) || (ir_is_access(inst) && !inst->read_only);
}

// Whether two accesses have one base, and lie apart. A write to its register between them orders
// them by itself.
static bool lie_apart(const ir_inst *a, const ir_inst *b)
{
    const ir_inst *lower = a->core.memory.offset < b->core.memory.offset ? a : b;
    const ir_inst *upper = lower == a ? b : a;
    const uint64_t elements = lower->core.result_count + lower->core.source_count - 1;
    const uint64_t gap = (uint64_t)upper->core.memory.offset - (uint64_t)lower->core.memory.offset;
    return ir_same(*ir_sources(a), *ir_sources(b)) && !a->core.memory.matrix &&
           !b->core.memory.matrix && a->core.memory.space == b->core.memory.space &&
           gap <= INT32_MAX && gap >= elements * cw_types[lower->core.memory.type].bytes;
}

// `a` comes first. A texture need not see a thread's earlier writes, but must not see later ones.
static bool must_keep_order(const ir_kernel *kernel, const ir_inst *a, const ir_inst *b)
{
    if (is_fetch(a) || is_fetch(b))
        return b->core.kind == CW_INST_STORE || b->core.kind == CW_INST_ATOMIC;
    if (signals(a) || signals(b))
        return true;
    cw_space first = a->core.memory.space, second = b->core.memory.space;
    return (a->core.kind == CW_INST_STORE || b->core.kind == CW_INST_STORE) &&
           (first == second || first == CW_SPACE_GENERIC || second == CW_SPACE_GENERIC) &&
           !(kernel->machine && b->core.kind == CW_INST_LOAD && lie_apart(a, b));
}

static history *history_of(scheduler *s, const ir_value *value)
{
    history **h = &s->histories[value->bits];
    if (!*h)
        *h = PTX_NEW(s->kernel->scratch, history, 1);
    if ((*h)->run != s->run)
        **h = (history){.run = s->run};
    return *h;
}

static void add_node(scheduler *s, ir_inst *inst)
{
    unsigned index = s->count++;
    node *added = &s->nodes[index];
    const bool loads = inst->core.kind == CW_INST_LOAD || is_fetch(inst);
    *added = (node){.inst = inst, .urgency = loads ? latency_of(inst) : 0};
    IR_EACH_READ (value, inst)
        set_merge(&added->after, &history_of(s, value)->writer);
    IR_EACH_RESULT (value, inst) {
        set_merge(&added->after, &history_of(s, value)->writer);
        set_merge(&added->after, &history_of(s, value)->readers);
    }
    IR_EACH_READ (value, inst)
        set_add(&history_of(s, value)->readers, index);
    IR_EACH_RESULT (value, inst) {
        history *h = history_of(s, value);
        *h = (history){.run = s->run};
        set_add(&h->writer, index);
    }
    for (unsigned i = 0; has_memory_order(inst) && i < index; i++)
        if (has_memory_order(s->nodes[i].inst) &&
            must_keep_order(s->kernel, s->nodes[i].inst, inst))
            set_add(&added->after, i);
}

static void spread_urgency(scheduler *s)
{
    for (unsigned i = s->count; i-- > 0;) {
        const node *later = &s->nodes[i];
        for (unsigned word = 0; later->urgency && word < SET_WORDS; word++) {
            CW_FOR_BITS (bit, later->after.words[word]) {
                node *earlier = &s->nodes[64 * word + bit];
                earlier->urgency = cw_max(earlier->urgency, later->urgency);
            }
        }
    }
}

static bool is_free(scheduler *s, node *n)
{
    if (!n->is_free && set_within(&n->after, &s->placed)) {
        n->is_free = true;
        IR_EACH_READ (value, n->inst)
            n->ready = cw_max(n->ready, history_of(s, value)->ready);
    }
    return n->is_free;
}

static bool is_better(const scheduler *s, const node *a, const node *b)
{
    uint32_t a_starts = cw_max(a->ready, s->now), b_starts = cw_max(b->ready, s->now);
    return a_starts != b_starts ? a_starts < b_starts : a->urgency > b->urgency;
}

// The first that is left is always free, and is what remains when registers run short.
static node *choose(scheduler *s, node *first)
{
    int most = (int)cw_min(LOAD_HEADROOM, s->kernel->register_cap / 2);
    node *best = first;
    is_free(s, first);
    for (node *n = first + 1; s->growth < most && n < s->nodes + s->count; n++)
        if (!n->is_placed && (n->urgency || s->growth < WORK_HEADROOM) && is_free(s, n) &&
            is_better(s, n, best))
            best = n;
    return best;
}

// A register with several definitions is taken to be live throughout.
static void place(scheduler *s, node *n)
{
    n->is_placed = true;
    set_add(&s->placed, n - s->nodes);
    s->now = cw_max(s->now, n->ready);
    IR_EACH_READ (value, n->inst) {
        ir_usage *usage = &s->usage[value->bits];
        if (--usage->reads == 0 && usage->definitions == 1)
            s->growth -= value->bytes / 4;
    }
    IR_EACH_RESULT (value, n->inst) {
        const ir_usage *usage = &s->usage[value->bits];
        history_of(s, value)->ready = s->now + latency_of(n->inst);
        if (usage->reads && usage->definitions == 1)
            s->growth += value->bytes / 4;
    }
    s->now += n->inst->core.cost.repeat;
}

static void schedule_run(scheduler *s, ir_inst **insts, unsigned count)
{
    s->run++;
    s->count = s->now = s->growth = 0;
    s->placed = (node_set){0};
    for (unsigned i = 0; i < count; i++)
        add_node(s, insts[i]);
    spread_urgency(s);
    node *first = s->nodes;
    for (unsigned i = 0; i < count; i++) {
        while (first->is_placed)
            first++;
        node *chosen = choose(s, first);
        place(s, chosen);
        insts[i] = chosen->inst;
    }
}

void cw_pass_schedule(ir_kernel *kernel)
{
    scheduler *s = PTX_NEW(kernel->scratch, scheduler, 1);
    s->kernel = kernel;
    s->usage = cw_ir_usage(kernel);
    s->histories = PTX_NEW(kernel->scratch, history *, kernel->registers.count);
    IR_EACH_BLOCK (block, kernel->blocks) {
        ir_inst **insts = block->insts.items;
        for (uint32_t start = 0, count; start < block->insts.count; start += cw_max(count, 1)) {
            uint32_t most = cw_min(block->insts.count - start, MOST_NODES);
            for (count = 0; count < most && is_movable(kernel, insts[start + count]);)
                count++;
            schedule_run(s, &insts[start], count);
        }
    }
}
