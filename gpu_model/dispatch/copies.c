#include "gpu_model/dispatch/copies.h"

#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>

enum {
    MS_PER_SECOND = 1000,
    L2_TURNOVER = 4, // so many times its size leaves nothing in L2 of what came before
    VAST_BYTES = 64 << 20,
};

typedef struct copy_packet {
    cw_packet packet;
    cw_copy_engine *engine;
    uint8_t *to; // where a read's bytes go
    uint32_t first, bytes;
} copy_packet;

bool cw_copies_init(cw_dispatcher *dispatcher)
{
    const cw_config *config = dispatcher->config;
    cw_copies *copies = &dispatcher->copies;
    bool made = true;
    for (cw_copy_engine *engine = copies->engines; engine < copies->engines + CW_COPY_ENGINES;
         engine++) {
        engine->bytes_per_ms = config->host_bandwidth / MS_PER_SECOND;
        engine->next_cycle = CW_NEVER;
        engine->buffer = malloc(CW_HOST_PIECE_BYTES);
        made = made && engine->buffer;
    }
    copies->engines[CW_ON_DEVICE].bytes_per_ms = config->dram_channels * config->dram_bus_bytes *
                                                 config->dram_data_rate * config->dram_clock_khz;
    copies->tallies = cw_tallies_create(dispatcher->engine->threads);
    return made && copies->tallies &&
           cw_crossbar_init(&copies->port, config, &dispatcher->engine->arena, &dispatcher->process,
                            CW_ORIGIN_COPY, sizeof(copy_packet));
}

void cw_copies_release(cw_copies *copies)
{
    for (int i = 0; i < CW_COPY_ENGINES; i++) {
        free(copies->engines[i].buffer);
        free(copies->engines[i].data);
    }
    free(copies->tallies);
    cw_crossbar_release(&copies->port);
}

static uint32_t kind_of(const cw_copy_engine *engine)
{
    return engine->task->command.kind;
}

static bool reads_device(const cw_copy_engine *engine)
{
    return kind_of(engine) == CW_COMMAND_COPY_TO_HOST ||
           kind_of(engine) == CW_COMMAND_COPY_ON_DEVICE;
}

typedef struct side {
    uint64_t address; // physical, of the command's first byte
    const cw_layout *layout;
} side;

// The device memory that is read, or written.
static side side_of(const cw_dispatcher *dispatcher, const cw_copy_engine *engine,
                    cw_copy_phase phase)
{
    const cw_host_command *command = &engine->task->command;
    if (phase == CW_COPY_READING && command->kind == CW_COMMAND_COPY_ON_DEVICE)
        return (side){command->source_address - dispatcher->heap.base, &command->source_layout};
    return (side){command->address - dispatcher->heap.base, &command->layout};
}

static const uint8_t *piece_data(const cw_copy_engine *engine)
{
    return engine->data ? engine->data->command.data : engine->buffer;
}

// When the link will have carried so much of the piece.
static cw_time carried_ps(const cw_copy_engine *engine, uint64_t bytes)
{
    return engine->start_ps + bytes * CW_PS_PER_MS / engine->bytes_per_ms;
}

// A copy within the device both reads and writes its bytes.
static cw_time piece_end_ps(const cw_copy_engine *engine)
{
    unsigned passes = kind_of(engine) == CW_COMMAND_COPY_ON_DEVICE ? 2 : 1;
    return carried_ps(engine, passes * engine->piece_bytes);
}

void cw_copies_leave_in_l2(const cw_dispatcher *dispatcher, uint64_t address, uint64_t bytes)
{
    const uint64_t end = address + bytes;
    while (!dispatcher->functional && address < end) {
        uint64_t first = address % CW_LINE_BYTES;
        uint64_t count = cw_min(CW_LINE_BYTES - first, end - address);
        cw_home home =
            cw_home_of(&dispatcher->copies.port.map, (uint32_t)(address / CW_LINE_BYTES));
        cw_l2_preload(&dispatcher->partitions[home.partition]->slices[home.slice], home.slice_line,
                      cw_sectors_between(first, first + count));
        address += count;
    }
}

// Such a fill gives pages back to the host, so that clearing all of device memory costs none.
static bool clears_vast_span(const cw_host_command *command)
{
    return command->kind == CW_COMMAND_FILL && !command->value && !command->layout.row_bytes &&
           command->bytes >= VAST_BYTES;
}

static void move_at_once(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    const cw_host_command *command = &engine->task->command;
    const uint64_t first = engine->done_bytes, bytes = engine->piece_bytes,
                   later_bytes = command->bytes - first - bytes;
    const uint64_t lasting_bytes =
        later_bytes < L2_TURNOVER * dispatcher->config->l2_bytes ? bytes : 0;
    cw_region *memory = &dispatcher->heap.store;
    if (reads_device(engine)) {
        side from = side_of(dispatcher, engine, CW_COPY_READING);
        cw_layout_gather(engine->buffer, memory->base + from.address, from.layout, first, bytes);
        CW_FOR_RUNS (run, from.layout, first, lasting_bytes)
            cw_copies_leave_in_l2(dispatcher, from.address + run.offset, run.bytes);
    }
    if (command->kind == CW_COMMAND_COPY_TO_HOST)
        return;
    side to = side_of(dispatcher, engine, CW_COPY_WRITING);
    if (clears_vast_span(command))
        cw_region_clear(memory, to.address + first, bytes);
    else
        cw_layout_scatter(memory->base + to.address, to.layout, piece_data(engine), first, bytes);
    CW_FOR_RUNS (run, to.layout, first, lasting_bytes)
        cw_copies_leave_in_l2(dispatcher, to.address + run.offset, run.bytes);
}

// The end of the next part that goes to the host before the piece's last, or 0 if there is none.
static uint64_t early_part_end(const cw_dispatcher *dispatcher, const cw_copy_engine *engine)
{
    const uint64_t end = dispatcher->copies.written_bytes + dispatcher->config->host_write_bytes;
    return kind_of(engine) == CW_COMMAND_COPY_TO_HOST && end < engine->piece_bytes ? end : 0;
}

static void write_to_host(cw_dispatcher *dispatcher, const cw_copy_engine *engine, uint64_t end)
{
    const cw_host_command *command = &engine->task->command;
    const uint64_t first = dispatcher->copies.written_bytes;
    dispatcher->copies.written_bytes = end;
    cw_dispatcher_notify(
        dispatcher, (cw_host_notice){.kind = CW_NOTICE_WRITE,
                                     .id = command->id,
                                     .address = command->host_address + engine->done_bytes + first,
                                     .bytes = end - first,
                                     .data = engine->buffer + first,
                                     .data_bytes = end - first});
}

static uint32_t *packets_of_part(cw_dispatcher *dispatcher, uint64_t offset)
{
    return &dispatcher->copies.part_packets[offset / dispatcher->config->host_write_bytes];
}

static void write_parts_that_are_read(cw_dispatcher *dispatcher, const cw_copy_engine *engine)
{
    for (uint64_t end; (end = early_part_end(dispatcher, engine)) && end <= engine->sent_bytes &&
                       !*packets_of_part(dispatcher, end - 1) &&
                       carried_ps(engine, end) <= cw_clock_ps(dispatcher->clock, dispatcher->now);)
        write_to_host(dispatcher, engine, end);
}

static void enter(const cw_dispatcher *dispatcher, cw_copy_engine *engine, cw_copy_phase phase)
{
    engine->phase = phase;
    engine->sent_bytes = 0;
    engine->next_cycle = dispatcher->now;
    if (phase != CW_COPY_FINISHING)
        return;
    const uint64_t part_end = early_part_end(dispatcher, engine);
    const cw_time due_ps = part_end ? carried_ps(engine, part_end) : piece_end_ps(engine);
    engine->next_cycle = cw_max(dispatcher->now, cw_clock_cycle(dispatcher->clock, due_ps));
}

bool cw_copies_are_alone(const cw_dispatcher *dispatcher)
{
    return !dispatcher->kernels.timed_count && !dispatcher->copies.port.packets.used &&
           !dispatcher->nvlink.memory.port.packets.used;
}

bool cw_copies_move_at_once(const cw_dispatcher *dispatcher)
{
    return dispatcher->functional ||
           (cw_copies_are_alone(dispatcher) && !dispatcher->config->copy_detailed);
}

// Call once the piece's data, if it comes from the host, is here.
static void move_piece(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    // A later piece starts when the one before it ends, as if it had been asked for in time. The
    // first starts when the host's first byte could be here, so the time that a host takes to read
    // its memory overlaps the link's.
    if (engine->done_bytes == 0) {
        const cw_time cycle = kind_of(engine) == CW_COMMAND_COPY_TO_DEVICE
                                  ? cw_min(dispatcher->now, dispatcher->copies.prompt_cycle)
                                  : dispatcher->now;
        engine->start_ps = cw_clock_ps(dispatcher->clock, cycle);
    }
    if (cw_copies_move_at_once(dispatcher)) {
        move_at_once(dispatcher, engine);
        enter(dispatcher, engine, CW_COPY_FINISHING);
    } else {
        enter(dispatcher, engine, reads_device(engine) ? CW_COPY_READING : CW_COPY_WRITING);
    }
}

// A traced copy has no data, so beside a kernel it only takes its time.
static void begin_traced_piece(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    const cw_host_command *command = &engine->task->command;
    cw_trace_reader *traces = dispatcher->traces;
    uint64_t address, bytes;
    cw_error message;
    if (!traces->find_copy(traces, command->handle, engine->done_bytes, &address, &bytes,
                           &message)) {
        cw_dispatcher_fail(dispatcher, CW_BAD_TRACE, &message);
        bytes = command->bytes - engine->done_bytes;
    } else if (cw_copies_are_alone(dispatcher) && command->bytes - engine->done_bytes - bytes <
                                                      L2_TURNOVER * dispatcher->config->l2_bytes) {
        cw_copies_leave_in_l2(dispatcher, address, bytes);
    }
    engine->piece_bytes = bytes;
    engine->start_ps = cw_clock_ps(dispatcher->clock, dispatcher->now);
    enter(dispatcher, engine, CW_COPY_FINISHING);
}

static void begin_piece(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    const cw_host_command *command = &engine->task->command;
    if (command->kind == CW_COMMAND_COPY_TRACE) {
        begin_traced_piece(dispatcher, engine);
        return;
    }
    engine->piece_bytes = cw_min(command->bytes - engine->done_bytes, CW_HOST_PIECE_BYTES);
    if (command->kind == CW_COMMAND_FILL && engine->done_bytes == 0)
        cw_repeat_value(engine->buffer, engine->piece_bytes, command->value,
                        command->value_bytes ? command->value_bytes : 1);
    if (command->kind == CW_COMMAND_COPY_TO_HOST)
        dispatcher->copies.written_bytes = 0;
    if (command->kind != CW_COMMAND_COPY_TO_DEVICE) {
        move_piece(dispatcher, engine);
        return;
    }
    cw_copies *copies = &dispatcher->copies;
    copies->asked_id = command->id;
    copies->asked_address = command->host_address + engine->done_bytes;
    copies->asked_bytes = engine->piece_bytes;
    copies->prompt_cycle =
        cw_clock_cycle(dispatcher->clock, cw_clock_ps(dispatcher->clock, dispatcher->now) +
                                              2 * dispatcher->config->host_latency_ps);
    cw_dispatcher_notify(dispatcher, (cw_host_notice){.kind = CW_NOTICE_READ,
                                                      .id = copies->asked_id,
                                                      .address = copies->asked_address,
                                                      .bytes = copies->asked_bytes});
    engine->phase = CW_COPY_AWAITING_HOST;
    engine->next_cycle = CW_NEVER;
}

static void take_next_task(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    engine->phase = CW_COPY_IDLE;
    engine->next_cycle = CW_NEVER;
    engine->done_bytes = 0;
    while ((engine->task = cw_list_take(&engine->queued))) {
        if (engine->task->command.bytes && dispatcher->sticky == CW_OK) {
            dispatcher->copies.counters.count++;
            begin_piece(dispatcher, engine);
            return;
        }
        cw_dispatcher_finish(dispatcher, engine->task, dispatcher->sticky);
    }
}

static void finish_piece(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    const cw_host_command *command = &engine->task->command;
    cw_copy_counters *counters = &dispatcher->copies.counters;
    uint64_t *const moved[CW_COPY_ENGINES] = {&counters->to_device_bytes, &counters->to_host_bytes,
                                              &counters->on_device_bytes};
    *moved[engine - dispatcher->copies.engines] += engine->piece_bytes;
    if (command->kind == CW_COMMAND_COPY_TO_HOST)
        write_to_host(dispatcher, engine, engine->piece_bytes);
    free(engine->data);
    engine->data = NULL;
    engine->start_ps = cw_clock_ps(dispatcher->clock, dispatcher->now);
    engine->done_bytes += engine->piece_bytes;
    if (engine->done_bytes < command->bytes) {
        begin_piece(dispatcher, engine);
        return;
    }
    cw_dispatcher_finish(dispatcher, engine->task, dispatcher->sticky);
    take_next_task(dispatcher, engine);
}

static void finish_part(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    const uint64_t end = early_part_end(dispatcher, engine);
    if (!end) {
        finish_piece(dispatcher, engine);
        return;
    }
    write_to_host(dispatcher, engine, end);
    enter(dispatcher, engine, CW_COPY_FINISHING);
}

static bool send_packet(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    cw_copies *copies = &dispatcher->copies;
    const side memory = side_of(dispatcher, engine, engine->phase);
    const cw_layout_run run =
        cw_layout_run_at(memory.layout, engine->done_bytes + engine->sent_bytes,
                         engine->done_bytes + engine->piece_bytes);
    const uint64_t address = memory.address + run.offset;
    copy_packet *made =
        (copy_packet *)cw_crossbar_take(&copies->port, (uint32_t)(address / CW_LINE_BYTES));
    if (!made)
        return false;
    made->engine = engine;
    made->to = engine->buffer + engine->sent_bytes;
    made->first = address % CW_LINE_BYTES;
    made->bytes = (uint32_t)cw_min(CW_LINE_BYTES - made->first, run.bytes);
    cw_packet *packet = &made->packet;
    packet->tallies = copies->tallies;
    packet->flags = 0;
    cw_packet_cover(packet, made->first, made->bytes,
                    engine->phase == CW_COPY_READING ? NULL
                                                     : piece_data(engine) + engine->sent_bytes);
    cw_crossbar_send(&copies->port, packet, dispatcher->now);
    engine->packets++;
    if (engine == &copies->engines[CW_TO_HOST])
        ++*packets_of_part(dispatcher, engine->sent_bytes);
    engine->sent_bytes += made->bytes;
    return true;
}

static void send_packets(cw_dispatcher *dispatcher, cw_copy_engine *engine)
{
    write_parts_that_are_read(dispatcher, engine);
    while (engine->sent_bytes < engine->piece_bytes) {
        engine->next_cycle =
            cw_clock_cycle(dispatcher->clock, carried_ps(engine, engine->sent_bytes));
        if (engine->next_cycle > dispatcher->now)
            return;
        if (!send_packet(dispatcher, engine))
            break;
    }
    engine->next_cycle = CW_NEVER; // until a reply
    if (engine->packets || engine->sent_bytes < engine->piece_bytes)
        return;
    bool writes_next =
        engine->phase == CW_COPY_READING && kind_of(engine) == CW_COMMAND_COPY_ON_DEVICE;
    enter(dispatcher, engine, writes_next ? CW_COPY_WRITING : CW_COPY_FINISHING);
}

void cw_copies_start(cw_dispatcher *dispatcher, cw_task *task)
{
    uint32_t kind = task->command.kind;
    const bool traced = kind == CW_COMMAND_COPY_TRACE;
    cw_copy_engine *engine =
        &dispatcher->copies.engines[kind == CW_COMMAND_COPY_TO_DEVICE || traced ? CW_TO_DEVICE
                                    : kind == CW_COMMAND_COPY_TO_HOST           ? CW_TO_HOST
                                                                                : CW_ON_DEVICE];
    if (kind != CW_COMMAND_COPY_TO_HOST && !traced && !task->command.layout.row_bytes &&
        !clears_vast_span(&task->command))
        cw_region_expect_writes(&dispatcher->heap.store,
                                task->command.address - dispatcher->heap.base, task->command.bytes);
    cw_list_append(&engine->queued, &task->event);
    if (engine->phase == CW_COPY_IDLE)
        take_next_task(dispatcher, engine);
}

cw_time cw_copies_run(cw_dispatcher *dispatcher)
{
    cw_time next = CW_NEVER;
    for (int i = 0; i < CW_COPY_ENGINES; i++) {
        cw_copy_engine *engine = &dispatcher->copies.engines[i];
        while (engine->next_cycle <= dispatcher->now) {
            if (engine->phase == CW_COPY_FINISHING)
                finish_part(dispatcher, engine);
            else
                send_packets(dispatcher, engine);
        }
        next = cw_min(next, engine->next_cycle);
    }
    return next;
}

bool cw_copies_expect_data(cw_copies *copies, const cw_host_command *command, cw_error *error)
{
    if (!copies->asked_bytes || command->id != copies->asked_id ||
        command->host_address != copies->asked_address ||
        command->data_bytes != copies->asked_bytes)
        return cw_fail(error,
                       "the host sent %zu bytes of data for command %" PRIu64
                       ", which the GPU did not ask for",
                       command->data_bytes, command->id);
    copies->asked_bytes = 0;
    return true;
}

void cw_copies_take_data(cw_dispatcher *dispatcher, cw_task *data)
{
    cw_copy_engine *engine = &dispatcher->copies.engines[CW_TO_DEVICE];
    engine->data = data;
    if (engine->phase == CW_COPY_AWAITING_HOST)
        move_piece(dispatcher, engine);
}

void cw_copies_take_reply(cw_dispatcher *dispatcher, cw_packet *reply)
{
    copy_packet *answered = (copy_packet *)reply;
    if (reply->kind == CW_PACKET_READ)
        memcpy(answered->to, reply->data + answered->first, answered->bytes);
    answered->engine->packets--;
    if (answered->engine == &dispatcher->copies.engines[CW_TO_HOST])
        --*packets_of_part(dispatcher, (uint64_t)(answered->to - answered->engine->buffer));
    cw_crossbar_retire(&dispatcher->copies.port, reply);
    for (int i = 0; i < CW_COPY_ENGINES; i++) {
        cw_copy_engine *engine = &dispatcher->copies.engines[i];
        if (engine->phase == CW_COPY_READING || engine->phase == CW_COPY_WRITING)
            engine->next_cycle = dispatcher->now;
    }
}

bool cw_copies_yield(cw_dispatcher *dispatcher, int direction, cw_time span_ps)
{
    cw_copy_engine *engine = &dispatcher->copies.engines[direction];
    if (engine->phase == CW_COPY_IDLE)
        return false;
    engine->start_ps += span_ps;
    if (engine->phase == CW_COPY_FINISHING)
        enter(dispatcher, engine, CW_COPY_FINISHING);
    return true;
}

void cw_copies_abandon(cw_dispatcher *dispatcher)
{
    for (int i = 0; i < CW_COPY_ENGINES; i++) {
        cw_copy_engine *engine = &dispatcher->copies.engines[i];
        if (engine->task)
            cw_dispatcher_finish(dispatcher, engine->task, dispatcher->sticky);
        take_next_task(dispatcher, engine);
    }
}

cw_copy_counters cw_copies_totals(const cw_dispatcher *dispatcher)
{
    cw_counters traffic = cw_tallies_sum(dispatcher->copies.tallies, dispatcher->engine->threads);
    cw_copy_counters totals = dispatcher->copies.counters;
    totals.managed_to_device_bytes = dispatcher->pages.to_device_bytes;
    totals.managed_to_host_bytes = dispatcher->pages.to_host_bytes;
    totals.l2_accesses = traffic.l2_accesses;
    totals.dram_reads = traffic.dram_reads;
    totals.dram_writes = traffic.dram_writes;
    cw_nvlink_add_totals(dispatcher, &totals);
    return totals;
}
