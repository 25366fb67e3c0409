#include "frontend/trace/encoder.h"

#include <string.h>

enum {
    // Before Volta an instruction is 8 bytes, and a control word may lie between two.
    LONGEST_STEP_BYTES = 16,
    BARRIERS = 16,
    UNKNOWN_BARRIER = BARRIERS - 1,
};

// The integer operands that follow the addresses.
typedef struct immediates {
    unsigned count;
    uint64_t values[2];
} immediates;

static void put_head(trace_encoder *encoder, cw_record_head head)
{
    cw_trace_store_put(&encoder->store, cw_record_word(head));
}

static void close_run(trace_encoder *encoder)
{
    if (!encoder->run_length)
        return;
    encoder->run.detail = encoder->run_length - 1;
    put_head(encoder, encoder->run);
    cw_trace_store_put(&encoder->store, encoder->run_lanes);
    encoder->run_length = encoder->run_lanes = 0;
}

static void add_to_run(trace_encoder *encoder, cw_record_head head, uint32_t lanes)
{
    if (head.jumped || head.inst != encoder->run.inst + encoder->run_length ||
        encoder->run_length == CW_TRACE_LONGEST_RUN)
        close_run(encoder);
    if (encoder->run_length++ == 0)
        encoder->run = head;
    encoder->run_lanes += cw_count_bits(lanes);
}

static void arrive(trace_encoder *encoder)
{
    const trace_arrival *arrival = &encoder->arrival;
    close_run(encoder);
    put_head(encoder, (cw_record_head){.kind = CW_RECORD_MEET,
                                       .inst = arrival->barrier,
                                       .detail = arrival->waits});
    cw_trace_store_put(&encoder->store, arrival->warps);
    encoder->arrival.lanes = 0;
}

// The first lane's value of the next register after "Val", or `otherwise` if there is none.
static uint64_t take_value(trace_cursor *values, uint64_t otherwise)
{
    uint64_t count, value;
    if (!cw_trace_decimal_of(trace_word(values), &count) ||
        !cw_trace_hex_of(trace_word(values), &value))
        return otherwise;
    for (uint64_t lane = 1; lane < cw_min(count, CW_LANES); lane++)
        (void)trace_word(values);
    return value;
}

// BAR's operands are its number and a count of threads. The number is unknown if it is in a
// register whose value was not recorded, or if there is a count and the tracer records only the
// last integer. Such barriers are not told apart.
static void reach_barrier(trace_encoder *encoder, const trace_decoded *decoded, uint32_t lanes,
                          immediates operands, trace_cursor *values)
{
    const bool only_count =
        decoded->number_in_register || (operands.count == 1 && operands.values[0] >= CW_LANES);
    uint64_t number = only_count ? UNKNOWN_BARRIER : operands.values[0];
    uint64_t threads = operands.values[!only_count];
    if (decoded->number_in_register)
        number = take_value(values, number);
    if (decoded->count_in_register)
        threads = take_value(values, 0);
    encoder->arrival = (trace_arrival){
        .lanes = encoder->arrival.lanes | lanes,
        .barrier = number % BARRIERS,
        .warps = threads <= CW_MAX_BLOCK_THREADS ? (uint32_t)threads / CW_LANES : 0,
        .waits = decoded->waits,
    };
}

static bool read_immediates(trace_cursor *line, immediates *operands, cw_error *error)
{
    *operands = (immediates){0};
    while (!trace_at_end(line)) {
        const cw_span word = trace_word(line);
        if (operands->count < 2 && cw_trace_decimal_of(word, &operands->values[operands->count]))
            operands->count++;
        else if (cw_span_is(word, "Val"))
            break;
        else if (!cw_span_is(word, "NoVal"))
            return cw_trace_unexpected(word, "the end of the line", error);
    }
    return true;
}

// Records the `lanes` that ran an access, of which some may have no address.
static bool put_access(trace_encoder *encoder, const trace_inst *inst, cw_record_head head,
                       uint32_t lanes, trace_addresses *addresses, cw_error *error)
{
    trace_store *store = &encoder->store;
    const trace_decoded *decoded = &inst->decoded;
    const cw_space space = decoded->inst.memory.space;
    addresses->lanes &= decoded->access_lanes;
    if (!cw_trace_store_make_room(store, error) ||
        !cw_trace_addresses_place(addresses, space, 1U << decoded->bytes_shift, encoder->header,
                                  encoder->map, error))
        return false;
    const bool apart = space == CW_SPACE_GENERIC || addresses->lanes != lanes;
    head.detail |= decoded->bytes_shift * CW_RECORD_BYTES_SHIFT |
                   (addresses->strided ? CW_RECORD_STRIDED : 0) | (apart ? CW_RECORD_APART : 0);
    put_head(encoder, head);
    cw_trace_store_put(store, lanes);
    if (apart) {
        const uint32_t shared =
            space == CW_SPACE_SHARED ? addresses->lanes : addresses->shared_lanes;
        cw_trace_store_put(store, addresses->lanes & ~shared & ~addresses->local_lanes);
        cw_trace_store_put(store, shared);
        cw_trace_store_put(store, addresses->local_lanes);
    }
    const unsigned count = addresses->strided ? 1 : cw_count_bits(addresses->lanes);
    memcpy(store->staged + store->staged_words, addresses->each, count * sizeof(uint64_t));
    store->staged_words += 2 * count;
    if (addresses->strided)
        cw_trace_store_put(store, (uint32_t)addresses->stride);
    return true;
}

static bool add_bulk(trace_encoder *encoder, const trace_inst *inst, cw_record_head head,
                     uint32_t lanes, trace_cursor *line, cw_error *error)
{
    trace_bulk bulk;
    if (!cw_trace_bulk_start(line, &bulk, error))
        return false;
    do {
        trace_addresses addresses;
        cw_trace_bulk_next(line, &bulk, &addresses);
        if (!put_access(encoder, inst, head, lanes, &addresses, error))
            return false;
        head.jumped = false;
        head.detail = CW_RECORD_SEQUEL;
    } while (bulk.left);
    immediates unused;
    return read_immediates(line, &unused, error);
}

static bool add_inst(trace_encoder *encoder, const trace_inst *inst, cw_record_head head,
                     uint32_t lanes, trace_cursor *line, cw_error *error)
{
    const trace_role role = inst->decoded.role;
    if (role >= TRACE_FENCE) {
        close_run(encoder);
        head.kind = role >= TRACE_LOAD ? CW_RECORD_ACCESS : CW_RECORD_TIMED;
    }
    if (role >= TRACE_BULK_LOAD)
        return add_bulk(encoder, inst, head, lanes, line, error);
    trace_addresses addresses;
    immediates operands;
    if ((inst->has_addresses && !cw_trace_addresses_read(line, lanes, &addresses, error)) ||
        !read_immediates(line, &operands, error))
        return false;
    if (role >= TRACE_LOAD)
        return put_access(encoder, inst, head, lanes, &addresses, error);
    if (role >= TRACE_FENCE) {
        put_head(encoder, head);
        cw_trace_store_put(&encoder->store, lanes);
        cw_trace_store_put(&encoder->store, (uint32_t)operands.values[0]);
        return true;
    }
    add_to_run(encoder, head, lanes);
    encoder->flops[inst->decoded.flops.kind] +=
        (uint64_t)inst->decoded.flops.a_lane * cw_count_bits(lanes);
    if (role == TRACE_EXIT)
        encoder->live_lanes &= ~lanes;
    else if (role == TRACE_BARRIER && lanes)
        reach_barrier(encoder, &inst->decoded, lanes, operands, line);
    else if (role == TRACE_UNSEEN_WAIT)
        encoder->has_unseen_waits = true;
    return true;
}

void cw_trace_encoder_start(trace_encoder *encoder, uint32_t lanes)
{
    encoder->last_run = encoder->previous = NULL;
    encoder->live_lanes = lanes;
    encoder->arrival.lanes = 0;
}

bool cw_trace_encoder_add(trace_encoder *encoder, trace_cursor line, cw_error *error)
{
    uint64_t pc, mask;
    if (!cw_trace_hex(&line, "the PC", &pc, error))
        return false;
    const cw_span digits = trace_word(&line);
    if (!cw_trace_hex_of(digits, &mask) || mask > CW_ALL_LANES)
        return cw_trace_unexpected(digits, "a mask of 32 lanes in hexadecimal", error);
    const trace_inst *inst = encoder->previous =
        cw_trace_program_find(&encoder->program, encoder->previous, pc, &line, error);
    if (!inst || !cw_trace_store_make_room(&encoder->store, error))
        return false;
    cw_record_head head = {.inst = inst->index};
    // A marker's PC and mask are made up.
    if (inst->decoded.role != TRACE_MARKER) {
        head.jumped = encoder->last_run && pc - encoder->last_run->pc > LONGEST_STEP_BYTES;
        encoder->last_run = inst;
        // Lanes that go on from a barrier have passed it, whichever others did not come.
        if (encoder->arrival.lanes & mask)
            arrive(encoder);
    }
    if (!add_inst(encoder, inst, head, (uint32_t)mask, &line, error))
        return false;
    if (encoder->arrival.lanes && !(encoder->live_lanes & ~encoder->arrival.lanes))
        arrive(encoder);
    return true;
}

cw_records *cw_trace_encoder_finish(trace_encoder *encoder, cw_error *error)
{
    close_run(encoder);
    return cw_trace_store_seal(&encoder->store, error);
}
