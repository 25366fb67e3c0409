// The memory controller: it queues requests by bank and picks one command at a time.
#include "gpu_model/mem/dram.h"

#include "gpu_model/engine/clock.h"
#include "gpu_model/engine/list.h"
#include "gpu_model/engine/pool.h"
#include "gpu_model/mem/dram_banks.h"

#include <stdlib.h>

enum { WAIT_SHIFT = 32 + 6 }; // of a rank, above an order and a bank

typedef struct request {
    cw_event event; // cycle: its arrival, and in the end its data's; order: its age
    uint64_t id;
    uint32_t channel, row;
    uint16_t bank;
    uint8_t client, kind, bursts;
    uint8_t queue; // its kind, unless both share one
    bool begun;
} request;

// The requests of one kind for one bank.
typedef struct bank_queue {
    request *oldest;
    request *next;      // the one to serve: the oldest for the open row, or else the oldest
    uint64_t seniority; // its order, with the bank in the low bits
} bank_queue;

typedef struct command {
    cw_time cycle;
    request *request;
} command;

struct cw_dram {
    cw_config config;
    cw_clock clock;
    cw_arena arena;
    cw_pool requests;
    cw_list arriving, answered;
    bank_queue queues[2][CW_MAX_BANKS];   // these by cw_memory_kind
    uint64_t busy_banks[2], hit_banks[2]; // those with a `next`, and with its row open
    uint64_t queued[2];
    uint32_t serving; // the kind of the current batch
    uint64_t served;  // in that batch
    uint64_t submitted, bursts;
    cw_time now, next_cycle;
    cw_dram_counters counters;
    cw_dram_client_counters *clients; // or NULL
    cw_dram_banks device;
};

// The flat model is one bank whose only row is always open, with nothing to wait for but the bus.
static void flatten(cw_config *config)
{
    config->dram_banks = config->dram_bank_groups = config->dram_ccd_s = config->dram_ccd_l = 1;
    config->dram_scheduler = CW_DRAM_FCFS;
    config->dram_refresh = CW_REFRESH_OFF;
    config->dram_turnaround = false;
}

cw_dram *cw_dram_create(const cw_config *config)
{
    cw_dram *dram = calloc(1, sizeof *dram);
    if (!dram)
        return NULL;
    cw_pool_init(&dram->requests, &dram->arena, sizeof(request), config->dram_outstanding);
    if (!cw_arena_open(&dram->arena)) {
        free(dram);
        return NULL;
    }
    dram->config = *config;
    if (config->dram_model == CW_DRAM_FLAT)
        flatten(&dram->config);
    dram->clock = (cw_clock){config->dram_clock_khz};
    dram->next_cycle = CW_NEVER;
    cw_dram_banks_init(&dram->device, &dram->config);
    return dram;
}

void cw_dram_destroy(cw_dram *dram)
{
    if (dram)
        cw_arena_release(&dram->arena);
    free(dram);
}

void cw_dram_count_clients(cw_dram *dram, cw_dram_client_counters *each)
{
    dram->clients = each;
}

bool cw_dram_submit(cw_dram *dram, const cw_memory_request *asked)
{
    return cw_dram_submit_for(dram, asked, 0);
}

bool cw_dram_submit_for(cw_dram *dram, const cw_memory_request *asked, uint8_t client)
{
    if (!cw_pool_room(&dram->requests))
        return false;
    uint32_t burst_bytes = (uint32_t)(dram->config.dram_bus_bytes * dram->config.dram_burst_length);
    uint32_t offset = (uint32_t)(asked->address % CW_LINE_BYTES);
    request *made = cw_pool_take(&dram->requests);
    *made = (request){
        .event = {.cycle = cw_clock_cycle(dram->clock, asked->time_ps), .order = dram->submitted++},
        .id = asked->id,
        .channel = asked->channel,
        .client = client,
        .kind = (uint8_t)asked->kind,
        .queue = dram->config.dram_scheduler == CW_DRAM_FR_FCFS_MIXED ? 0 : (uint8_t)asked->kind,
        .bursts = (uint8_t)((offset + asked->bytes - 1) / burst_bytes - offset / burst_bytes + 1),
    };
    if (dram->config.dram_model != CW_DRAM_FLAT)
        made->bank = (uint16_t)cw_dram_locate(&dram->config, asked->address, &made->row);
    if (made->event.order == 0)
        dram->counters.first_cycle = made->event.cycle;
    dram->counters.requests[made->kind]++;
    dram->counters.bytes[made->kind] += asked->bytes;
    dram->bursts += made->bursts;
    cw_list_append(&dram->arriving, &made->event);
    dram->next_cycle = cw_min(dram->next_cycle, made->event.cycle);
    return true;
}

static request *younger(const request *older)
{
    return (request *)older->event.next;
}

static bool hits_open_row(const cw_dram *dram, const request *asked)
{
    return dram->device.banks[asked->bank].open_row == asked->row;
}

static void choose_next(cw_dram *dram, uint32_t kind, uint64_t bank)
{
    bank_queue *queue = &dram->queues[kind][bank];
    request *hit = dram->config.dram_scheduler == CW_DRAM_FCFS ? NULL : queue->oldest;
    while (hit && !hits_open_row(dram, hit))
        hit = younger(hit);
    queue->next = hit ? hit : queue->oldest;
    dram->hit_banks[kind] &= ~(1ULL << bank);
    if (queue->next) {
        queue->seniority = queue->next->event.order * CW_MAX_BANKS + bank;
        dram->hit_banks[kind] |= (uint64_t)hits_open_row(dram, queue->next) << bank;
    }
}

static void choose_next_in_banks(cw_dram *dram, uint64_t banks)
{
    for (uint32_t kind = CW_MEMORY_READ; kind <= CW_MEMORY_WRITE; kind++)
        CW_FOR_BITS (bank, banks & dram->busy_banks[kind])
            choose_next(dram, kind, bank);
}

// Turning the bus round is dear, so writes wait until there are many, or no reads. Neither kind
// keeps the bus for more than a few queues' worth.
static void choose_batch(cw_dram *dram)
{
    uint64_t reads = dram->queued[CW_MEMORY_READ], writes = dram->queued[CW_MEMORY_WRITE];
    uint64_t half = cw_divide_up(dram->config.dram_queue, 2);
    bool turn;
    if (dram->serving == CW_MEMORY_READ)
        turn = writes && (!reads || dram->served >= (writes >= half ? half : 4 * half));
    else
        turn = reads && (!writes || dram->served >= (writes > half / 4 ? half : 1));
    if (turn) {
        dram->serving ^= 1;
        dram->served = 0;
    }
}

static void admit(cw_dram *dram)
{
    request *asked = cw_list_take(&dram->arriving);
    asked->event.next = NULL;
    bank_queue *queue = &dram->queues[asked->queue][asked->bank];
    if (queue->oldest) {
        request *last = queue->next;
        while (younger(last))
            last = younger(last);
        last->event.next = &asked->event;
    } else {
        queue->oldest = asked;
    }
    dram->busy_banks[asked->queue] |= 1ULL << asked->bank;
    dram->queued[asked->queue]++;
    choose_next(dram, asked->queue, asked->bank);
    choose_batch(dram);
}

static void retire(cw_dram *dram, request *done, cw_time data_end)
{
    bank_queue *queue = &dram->queues[done->queue][done->bank];
    if (queue->oldest == done) {
        queue->oldest = younger(done);
    } else {
        request *before = queue->oldest;
        while (younger(before) != done)
            before = younger(before);
        before->event.next = done->event.next;
    }
    if (!queue->oldest)
        dram->busy_banks[done->queue] &= ~(1ULL << done->bank);
    dram->queued[done->queue]--;
    dram->served++;
    dram->counters.latency_cycles[done->kind] += data_end - done->event.cycle;
    dram->counters.last_cycle = done->event.cycle = data_end;
    cw_list_append(&dram->answered, &done->event);
    choose_next(dram, done->queue, done->bank);
    choose_batch(dram);
}

static command command_for(const cw_dram *dram, request *asked)
{
    cw_time allowed = hits_open_row(dram, asked)
                          ? cw_dram_column_at(&dram->device, asked->bank, asked->kind)
                          : cw_dram_row_command_at(&dram->device, asked->bank);
    return (command){cw_max(allowed, dram->now), asked};
}

// Among the banks of the current batch, the command that can go first; of those, the oldest. A rank
// holds the wait from now, the request's order among the last 2^32, and the bank. `mixed` is a
// constant in each caller.
static inline __attribute__((always_inline)) command first_ready(const cw_dram *dram, bool mixed)
{
    const uint32_t kind = dram->serving;
    if (!dram->busy_banks[kind])
        return (command){CW_NEVER, NULL};
    const cw_dram_banks *device = &dram->device;
    const bank_queue *queues = dram->queues[kind];
    const cw_time now = dram->now;
    const uint64_t origin = ((now - 1) << WAIT_SHIFT) + dram->submitted * CW_MAX_BANKS;
    uint64_t best = UINT64_MAX;
    const cw_time bus_at = mixed ? now : cw_max(now, device->column_at[kind]);
    CW_FOR_BITS (bank, dram->hit_banks[kind]) {
        const cw_time allowed = mixed ? cw_dram_column_at(device, bank, queues[bank].next->kind)
                                      : cw_dram_bank_column_at(device, bank, kind);
        best =
            cw_min(best, (cw_max(allowed, bus_at) << WAIT_SHIFT) + queues[bank].seniority - origin);
    }
    const cw_time row_bus_at = cw_max(now, device->row_bus_at);
    CW_FOR_BITS (bank, dram->busy_banks[kind] ^ dram->hit_banks[kind]) {
        const cw_time allowed = cw_max(cw_dram_bank_row_command_at(device, bank), row_bus_at);
        best = cw_min(best, (allowed << WAIT_SHIFT) + queues[bank].seniority - origin);
    }
    return (command){now + (best >> WAIT_SHIFT), queues[best % CW_MAX_BANKS].next};
}

static command first_come(const cw_dram *dram)
{
    request *oldest = NULL;
    for (uint32_t kind = CW_MEMORY_READ; kind <= CW_MEMORY_WRITE; kind++) {
        CW_FOR_BITS (bank, dram->busy_banks[kind]) {
            request *other = dram->queues[kind][bank].oldest;
            if (!oldest || other->event.order < oldest->event.order)
                oldest = other;
        }
    }
    return oldest ? command_for(dram, oldest) : (command){CW_NEVER, NULL};
}

static command next_command(const cw_dram *dram)
{
    if (dram->config.dram_scheduler == CW_DRAM_FR_FCFS)
        return first_ready(dram, false);
    return dram->config.dram_scheduler == CW_DRAM_FCFS ? first_come(dram) : first_ready(dram, true);
}

static void begin(cw_dram *dram, request *asked)
{
    const uint32_t open_row = dram->device.banks[asked->bank].open_row;
    const cw_row_outcome outcome = open_row == asked->row  ? CW_ROW_HIT
                                   : open_row == CW_NO_ROW ? CW_ROW_MISS
                                                           : CW_ROW_CONFLICT;
    const cw_time waited = dram->now - asked->event.cycle;
    asked->begun = true;
    dram->counters.queue_cycles += waited;
    dram->counters.rows[outcome]++;
    if (dram->clients) {
        dram->clients[asked->client].queue_cycles += waited;
        dram->clients[asked->client].rows[outcome]++;
    }
}

static void issue(cw_dram *dram, request *asked)
{
    if (!asked->begun)
        begin(dram, asked);
    if (hits_open_row(dram, asked)) {
        cw_time data_end = cw_dram_column(&dram->device, asked->bank, asked->kind, dram->now);
        if (--asked->bursts == 0)
            retire(dram, asked, data_end);
    } else {
        cw_dram_row_command(&dram->device, asked->bank, asked->row, dram->now);
        choose_next_in_banks(dram, 1ULL << asked->bank);
    }
}

static cw_time next_arrival(const cw_dram *dram)
{
    uint64_t queued = dram->queued[CW_MEMORY_READ] + dram->queued[CW_MEMORY_WRITE];
    if (!dram->arriving.first || queued == dram->config.dram_queue)
        return CW_NEVER;
    return cw_max(dram->arriving.first->cycle, dram->now);
}

void cw_dram_run(cw_dram *dram, cw_time bound_ps)
{
    const cw_time bound = cw_clock_cycle(dram->clock, bound_ps);
    if (dram->next_cycle < bound && 4 * dram->requests.used * sizeof(request) > dram->arena.taken)
        cw_prefetch(dram->arena.region.base, dram->arena.taken); // most of it is about to be walked
    while (dram->next_cycle < bound) {
        cw_time arrival = next_arrival(dram);
        command best = {CW_NEVER, NULL};
        if (arrival > dram->now)
            best = next_command(dram);
        cw_time cycle = cw_min(arrival, best.cycle);
        // Refreshes of an idle channel are caught up with when the next request comes.
        if (!(dram->busy_banks[CW_MEMORY_READ] | dram->busy_banks[CW_MEMORY_WRITE])) {
            if (cycle >= bound) {
                dram->next_cycle = cycle;
                break;
            }
            cw_dram_skip_refreshes(&dram->device, cycle);
        }
        dram->next_cycle = cw_min(cycle, dram->device.refresh_at);
        if (dram->next_cycle >= bound)
            break;
        dram->now = cw_max(dram->now, dram->next_cycle);
        if (dram->device.refresh_at <= cycle)
            choose_next_in_banks(dram, cw_dram_refresh(&dram->device));
        else if (!best.request || arrival <= best.cycle)
            admit(dram);
        else
            issue(dram, best.request);
    }
}

cw_time cw_dram_next_ps(const cw_dram *dram)
{
    return cw_clock_ps(dram->clock, dram->next_cycle);
}

bool cw_dram_take(cw_dram *dram, cw_memory_response *response)
{
    request *done = cw_list_take(&dram->answered);
    if (!done)
        return false;
    *response = (cw_memory_response){
        .time_ps = cw_clock_ps(dram->clock, done->event.cycle) + dram->config.dram_link_latency_ps,
        .id = done->id,
        .channel = done->channel,
    };
    cw_pool_give(&dram->requests, done);
    return true;
}

cw_dram_counters cw_dram_conclude(cw_dram *dram)
{
    cw_dram_run(dram, CW_NEVER);
    dram->counters.bus_cycles = dram->bursts * dram->device.burst_cycles;
    return dram->counters;
}
