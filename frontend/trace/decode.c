#include "frontend/trace/decode.h"

#include "frontend/trace/matrix_shapes.h"

enum { MOST_RESULTS = 8, MATRIX_ROW_SHIFT = 4 };

static const uint8_t role_kinds[] = {
    [TRACE_COMPUTE] = CW_INST_NOTHING,    [TRACE_MATRIX] = CW_INST_NOTHING,
    [TRACE_MARKER] = CW_INST_NOTHING,     [TRACE_EXIT] = CW_INST_NOTHING,
    [TRACE_BARRIER] = CW_INST_NOTHING,    [TRACE_UNSEEN_WAIT] = CW_INST_NOTHING,
    [TRACE_FENCE] = CW_INST_FENCE,        [TRACE_SLEEP] = CW_INST_SLEEP,
    [TRACE_COMMIT] = CW_INST_COPY_COMMIT, [TRACE_AWAIT] = CW_INST_COPY_WAIT,
    [TRACE_LOAD] = CW_INST_LOAD,          [TRACE_STORE] = CW_INST_STORE,
    [TRACE_ATOMIC] = CW_INST_ATOMIC,      [TRACE_COPY] = CW_INST_COPY,
    [TRACE_BULK_LOAD] = CW_INST_COPY,     [TRACE_BULK_STORE] = CW_INST_STORE,
};

static void add_operand(trace_decoded *decoded, uint8_t *count, uint16_t id)
{
    const unsigned used = decoded->inst.result_count + decoded->inst.source_count;
    if (used == CW_MAX_OPERANDS)
        return;
    // Only ordinary registers lie in the banks.
    decoded->operands[used] =
        (cw_operand){.id = id, .bank = CW_BANK_REGISTERS, .bytes = id <= TRACE_ZERO ? 4 : 0};
    ++*count;
}

static void add_registers(trace_decoded *decoded, uint8_t *count, uint16_t first, uint64_t width)
{
    const uint16_t constant = cw_trace_constant_register(first);
    if (first >= TRACE_FIRST_PREDICATE)
        width = 1;
    for (uint16_t id = first; id < first + width && id < constant; id++)
        add_operand(decoded, count, id);
}

// Moves a result that is listed as a source to where it belongs.
static void find_result(trace_statement *statement)
{
    trace_registers *results = &statement->results, *sources = &statement->sources;
    if (!(statement->opcode->flags & TRACE_RESULT_FIRST) || !sources->count ||
        (results->count && results->ids[0] <= TRACE_ZERO) || results->count == TRACE_MOST_LISTED)
        return;
    results->ids[results->count++] = sources->ids[0];
    sources->count--;
    for (uint64_t i = 0; i < sources->count; i++)
        sources->ids[i] = sources->ids[i + 1];
}

// The bytes that a modifier such as 64, U8 or F64 stands for, or 0.
static uint64_t bytes_named(cw_span modifier)
{
    const bool typed = modifier.length && (unsigned)modifier.start[0] - '0' > 9;
    uint64_t bits;
    if (!cw_trace_decimal_of((cw_span){modifier.start + typed, modifier.length - typed}, &bits))
        return 0;
    return bits >= 8 && bits <= 256 && !(bits & (bits - 1)) ? bits / 8 : 0;
}

// The tracer records a signed byte, a signed half and a double-precision atomic as four bytes wide.
static uint8_t access_shift(const trace_statement *statement)
{
    uint64_t bytes = 0;
    for (cw_span rest = statement->modifiers; rest.start && !bytes;)
        bytes = bytes_named(cw_span_cut(&rest, '.'));
    bytes = cw_min(cw_max(bytes ? bytes : statement->width, 1), CW_SECTOR_BYTES);
    return (uint8_t)(63 - __builtin_clzll(bytes));
}

static cw_cache_policy policy_of(const trace_statement *statement)
{
    const bool beyond_sm =
        cw_trace_has_modifier(statement, "GPU") || cw_trace_has_modifier(statement, "SYS");
    if (cw_trace_has_modifier(statement, "CV"))
        return CW_CACHE_REFETCH;
    if (cw_trace_has_modifier(statement, "WT"))
        return CW_CACHE_THROUGH;
    if (statement->opcode->role >= TRACE_BULK_LOAD || cw_trace_has_modifier(statement, "CG") ||
        cw_trace_has_modifier(statement, "BYPASS") ||
        (cw_trace_has_modifier(statement, "STRONG") && beyond_sm))
        return CW_CACHE_L2_ONLY;
    const bool streams = cw_trace_has_modifier(statement, "EF") ||
                         cw_trace_has_modifier(statement, "CS") ||
                         cw_trace_has_modifier(statement, "LU");
    return streams ? CW_CACHE_STREAM : CW_CACHE_ALL;
}

// Returns the registers that hold a lane's data.
static uint64_t describe_access(const trace_statement *statement, trace_decoded *decoded)
{
    cw_inst *inst = &decoded->inst;
    decoded->bytes_shift = decoded->role >= TRACE_BULK_LOAD ? 5 : access_shift(statement);
    inst->memory.space = statement->opcode->space;
    inst->memory.type = decoded->bytes_shift > 2 ? CW_B64 : CW_B32;
    inst->memory.policy = policy_of(statement);
    inst->memory.merged = 1;
    if (!(statement->opcode->flags & TRACE_MATRICES))
        return cw_divide_up(1U << decoded->bytes_shift, 4);
    const unsigned matrices = cw_trace_has_modifier(statement, "4")   ? 4
                              : cw_trace_has_modifier(statement, "2") ? 2
                                                                      : 1;
    inst->memory.matrix = CW_MATRIX_BY_ROWS;
    decoded->bytes_shift = MATRIX_ROW_SHIFT;
    decoded->access_lanes = CW_ALL_LANES >> (CW_LANES - 8 * matrices);
    return matrices;
}

static void decode_access(const trace_statement *statement, trace_decoded *decoded)
{
    cw_inst *inst = &decoded->inst;
    const trace_registers *results = &statement->results, *sources = &statement->sources;
    const uint64_t data = describe_access(statement, decoded);
    const bool loads = decoded->role == TRACE_LOAD, updates = decoded->role == TRACE_ATOMIC;
    for (uint64_t i = 0; (loads || updates) && i < results->count; i++)
        add_registers(decoded, &inst->result_count, results->ids[i], data);
    if (loads && !inst->result_count)
        add_operand(decoded, &inst->result_count, TRACE_ZERO);
    // The number of an atomic's sources sets the size of its packets.
    if (updates) {
        const uint64_t count = cw_trace_has_modifier(statement, "CAS") ? 3 : 2;
        for (uint64_t i = 0; i < count; i++)
            add_operand(decoded, &inst->source_count,
                        i < sources->count ? sources->ids[i] : TRACE_ZERO);
        return;
    }
    const uint64_t address =
        cw_trace_has_modifier(statement, "E") && decoded->role != TRACE_COPY ? 2 : 1;
    for (uint64_t i = 0; i < sources->count; i++) {
        const bool is_data = decoded->role == TRACE_STORE && i + 1 == sources->count;
        add_registers(decoded, &inst->source_count, sources->ids[i],
                      is_data ? data
                      : i     ? 1
                              : address);
    }
}

// F2F names its result's type first. In the others, the letter tells which side a type is of.
static bool converts_to_pair(const trace_statement *statement)
{
    if (cw_span_is(statement->mnemonic, "F2I"))
        return cw_trace_has_modifier(statement, "S64") || cw_trace_has_modifier(statement, "U64");
    for (cw_span rest = statement->modifiers; rest.start;) {
        const cw_span modifier = cw_span_cut(&rest, '.');
        if (bytes_named(modifier) && (modifier.start[0] | ' ') == 'f')
            return bytes_named(modifier) == 8;
    }
    return false;
}

static uint64_t result_width(const trace_statement *statement)
{
    const cw_span mnemonic = statement->mnemonic;
    if (statement->opcode->flags & TRACE_CONVERTS)
        return converts_to_pair(statement) ? 2 : 1;
    if (cw_span_is(mnemonic, "CS2R"))
        return cw_trace_has_modifier(statement, "32") ? 1 : 2;
    if (cw_trace_has_modifier(statement, "128"))
        return 4;
    const bool pair = (statement->opcode->flags & TRACE_DOUBLE && !cw_span_is(mnemonic, "DSET")) ||
                      cw_trace_has_modifier(statement, "64") ||
                      cw_trace_has_modifier(statement, "WIDE");
    return pair ? 2 : 1;
}

// ptxas also uses the half-precision unit to load a constant, from zeros, and to convert.
static bool only_moves(const trace_statement *statement)
{
    for (uint64_t i = 0; i < statement->sources.count; i++)
        if (statement->sources.ids[i] != TRACE_ZERO)
            return cw_trace_has_modifier(statement, "F32");
    return true;
}

static cw_flops flops_of(const trace_statement *statement)
{
    const uint8_t flags = statement->opcode->flags;
    if (flags & (TRACE_TWO_HALVES | TRACE_FOUR_HALVES) && !only_moves(statement))
        return (cw_flops){flags & TRACE_TWO_HALVES ? 2 : 4, CW_FLOPS_FP16};
    switch (statement->opcode->op_class) {
    case CW_CLASS_FP32_ADD:
        return (cw_flops){!cw_span_is(statement->mnemonic, "RRO"), CW_FLOPS_FP32};
    case CW_CLASS_FP32_MUL: return (cw_flops){1, CW_FLOPS_FP32};
    case CW_CLASS_FP32_MAD: return (cw_flops){2, CW_FLOPS_FP32};
    case CW_CLASS_FP64_ADD:
    case CW_CLASS_FP64_MUL: return (cw_flops){1, CW_FLOPS_FP64};
    case CW_CLASS_FP64_MAD: return (cw_flops){2, CW_FLOPS_FP64};
    default: return (cw_flops){0};
    }
}

static void decode_other(const trace_statement *statement, trace_decoded *decoded)
{
    cw_inst *inst = &decoded->inst;
    uint64_t width = result_width(statement);
    inst->traced.group = statement->opcode->group;
    decoded->flops = flops_of(statement);
    if (decoded->role == TRACE_MATRIX) {
        const trace_matrix_work work = cw_trace_matrix_work(statement);
        inst->traced.quarters = work.quarters;
        decoded->flops = (cw_flops){work.flops_a_lane, CW_FLOPS_TENSOR};
        width = cw_min(work.result_registers, MOST_RESULTS);
    }
    if (decoded->role == TRACE_FENCE) {
        if (!cw_trace_has_modifier(statement, "GPU") && !cw_trace_has_modifier(statement, "GL") &&
            !cw_trace_has_modifier(statement, "SYS"))
            inst->flags |= CW_INST_BLOCK_FENCE;
        return;
    }
    for (uint64_t i = 0; i < statement->results.count; i++)
        add_registers(decoded, &inst->result_count, statement->results.ids[i], width);
    for (uint64_t i = 0; i < statement->sources.count; i++)
        add_registers(decoded, &inst->source_count, statement->sources.ids[i],
                      statement->opcode->flags & TRACE_DOUBLE ? 2 : 1);
}

// The tracer takes any first operand for a result, but a barrier's is its number.
static void decode_barrier(const trace_statement *statement, trace_decoded *decoded)
{
    const trace_registers *number = &statement->results, *count = &statement->sources;
    decoded->waits = !cw_trace_has_modifier(statement, "ARV");
    decoded->number_in_register = number->count != 0;
    decoded->count_in_register = count->count != 0;
    if (number->count)
        add_registers(decoded, &decoded->inst.source_count, number->ids[0], 1);
    if (count->count)
        add_registers(decoded, &decoded->inst.source_count, count->ids[0], 1);
}

void cw_trace_decode(const trace_statement *statement, trace_decoded *decoded)
{
    trace_statement tidy = *statement;
    find_result(&tidy);
    const trace_opcode *opcode = tidy.opcode;
    // UBLKCP names where it copies to, and then from.
    const bool stores_bulk =
        opcode->role == TRACE_BULK_LOAD && tidy.modifiers.start &&
        cw_span_is((cw_span){tidy.modifiers.start, cw_min(tidy.modifiers.length, 3)}, "G.S");
    const trace_role role = stores_bulk ? TRACE_BULK_STORE : opcode->role;
    *decoded = (trace_decoded){
        .inst = {.kind = role_kinds[role], .cost = {opcode->op_class, role != TRACE_MARKER}},
        .role = role,
        .access_lanes = CW_ALL_LANES,
    };
    if (role >= TRACE_LOAD)
        decode_access(&tidy, decoded);
    else if (role == TRACE_BARRIER)
        decode_barrier(&tidy, decoded);
    else
        decode_other(&tidy, decoded);
}
