// A host's commands, and their results.
#include "frontend/port/port.h"

#include <inttypes.h>
#include <stdlib.h>

// clang-format off
#define KINDS(X) \
    X(PING) X(DESCRIBE) X(LOAD_MODULE) X(FIND_KERNEL) X(FIND_SYMBOL) X(OCCUPANCY) X(ALLOCATE) \
    X(FREE) X(RESET) X(SET_LIMIT) X(FIND_TRACE) X(MAP) X(UNMAP) X(RECLAIM) X(ADVISE) X(LAUNCH) \
    X(COPY_TO_DEVICE) X(COPY_TO_HOST) X(COPY_ON_DEVICE) X(FILL) X(MARK) X(WAIT) X(WAIT_VALUE) \
    X(LAUNCH_TRACE) X(COPY_TRACE) X(MIGRATE)
#define SAME_NUMBER(name) _Static_assert((int)CW_PORT_##name == (int)CW_COMMAND_##name, #name);
#define KIND_BIT(name) | 1ULL << CW_PORT_##name // NOLINT(bugprone-macro-parentheses)
KINDS(SAME_NUMBER)
static const uint64_t known_kinds = 0 KINDS(KIND_BIT);
// clang-format on

enum {
    KNOWN_FLAGS = CW_COMMAND_NON_BLOCKING | CW_COMMAND_WALL_CLOCK | CW_COMMAND_COOPERATIVE |
                  CW_COMMAND_TENTATIVE
};

typedef struct kept_letter {
    cw_extent id;
    cw_errand *letter;
} kept_letter;

// What a link could not carry is refused for a GPU that is linked in too.
static bool check_command(const cw_port *port, const cw_port_command *command, cw_error *error)
{
    if (port->has_guest)
        return cw_fail(error, "this port's commands are its guest's to send");
    if (command->kind >= CW_COMMAND_KIND_COUNT || !(known_kinds >> command->kind & 1))
        return cw_fail(error, "%" PRIu32 " is no cw_port_kind", command->kind);
    if (command->flags & ~KNOWN_FLAGS)
        return cw_fail(error, "a command has the unknown flags 0x%" PRIx32,
                       command->flags & ~KNOWN_FLAGS);
    if (command->data_bytes > CW_MAX_MODULE_BYTES ||
        (command->name && strlen(command->name) > CW_MAX_MAIL_TEXT_BYTES))
        return cw_fail(error, "a command has over 256 MiB of data, or a name of over 1 MiB");
    if (command->data_bytes && !command->data)
        return cw_fail(error, "a command has %zu bytes of data at NULL", command->data_bytes);
    return !command->host_address || command->bytes <= -command->host_address ||
           cw_fail(error, "a copy at 0x%" PRIx64 " goes past the end of the host's addresses",
                   command->host_address);
}

static cw_host_command translate(const cw_port_command *given)
{
    cw_host_command command = {.kind = given->kind,
                               .flags = given->flags,
                               .gpu = (uint32_t)cw_min(given->gpu, UINT32_MAX),
                               .stream = given->stream,
                               .handle = given->handle,
                               .address = given->address,
                               .source_address = given->source_address,
                               .bytes = given->bytes,
                               .value = given->value,
                               .shared_bytes = given->shared_bytes,
                               .priority = given->priority,
                               .value_bytes = given->value_bytes,
                               .name = given->name,
                               .data = given->data,
                               .data_bytes = given->data_bytes};
    for (size_t i = 0; i < CW_COUNT_OF(command.grid); i++) {
        command.grid[i] = given->grid[i] || !i ? given->grid[i] : 1;
        command.block[i] = given->block[i] || !i ? given->block[i] : 1;
    }
    return command;
}

uint64_t cw_port_send_sized(cw_port *port, const cw_port_command *command, size_t size)
{
    cw_port_command given;
    cw_error error;
    if (!cw_port_is_ready(port, "cw_port_send") ||
        !cw_port_copy_sized(port, &given, sizeof given, command, size) ||
        !cw_port_check(port, check_command(port, &given, &error), &error))
        return 0;
    cw_dma *dma = &port->card->dma;
    cw_host_command translated = translate(&given);
    if (given.kind == CW_PORT_RECLAIM) {
        cw_port_check(port, cw_device_send(dma->device, &translated, &error), &error);
        return 0;
    }
    translated.id = dma->work.last_id + 1;
    const cw_guest_rows rows = {.address = given.host_address};
    return cw_port_check(port, cw_dma_send(dma, &translated, &rows, &error), &error) ? translated.id
                                                                                     : 0;
}

static cw_port_outcome outcome_of(cw_errand *letter)
{
    const cw_host_notice *notice = &letter->notice;
    const char *plain_text = notice->status == CW_OK ? "" : cw_status_name(notice->status);
    const cw_port_result result = {.id = notice->id,
                                   .status = notice->status,
                                   .text =
                                       notice->text && *notice->text ? notice->text : plain_text,
                                   .value = notice->value,
                                   .address = notice->address,
                                   .bytes = notice->bytes,
                                   .data = notice->data,
                                   .data_bytes = notice->data_bytes,
                                   .parameters = (const uint32_t *)notice->kernel.parameters,
                                   .parameter_count = notice->kernel.parameter_count};
    return (cw_port_outcome){result, letter};
}

// Leaves *letter NULL if it has kept it.
static bool deliver(cw_port *port, cw_errand **letter, cw_error *error)
{
    const cw_host_notice *notice = &(*letter)->notice;
    const cw_port_host *host = &port->host;
    if (notice->kind == CW_NOTICE_TEXT) {
        if (host->print)
            host->print(port, host->state, (int)notice->value, (const char *)notice->data,
                        notice->data_bytes);
        return true;
    }
    if (!(*letter)->is_last)
        return true;
    const cw_port_outcome outcome = outcome_of(*letter);
    if (host->finished)
        host->finished(port, host->state, &outcome.result);
    if (notice->id == port->awaited_id) {
        port->awaited = outcome;
    } else if (host->finished) {
        return true;
    } else {
        kept_letter *kept = cw_index_add(&port->kept, (cw_extent){notice->id, 1}, sizeof *kept);
        if (!kept)
            return cw_fail(error, "out of memory");
        kept->letter = *letter;
    }
    *letter = NULL;
    return true;
}

static bool deliver_letters(cw_port *port, cw_error *error)
{
    port->now_ps = port->card->now_ps;
    bool sound = true;
    for (cw_errand *letter;
         sound && !port->failed && (letter = cw_errands_take(&port->card->dma.letters));
         cw_errand_destroy(letter))
        sound = deliver(port, &letter, error);
    return sound;
}

bool cw_port_advance_host(cw_port *port, cw_time until_ps, cw_error *error)
{
    while (!port->failed) {
        if (!cw_card_run(port->card, until_ps, true, error))
            return false;
        if (STAILQ_EMPTY(&port->card->dma.letters))
            break;
        if (!deliver_letters(port, error))
            return false;
    }
    return true;
}

static bool fail_with_deadlock(const cw_port *port, cw_error *error)
{
    cw_fail(error, "deadlock: the host waits for command %" PRIu64 ", and ", port->awaited_id);
    if (cw_dma_is_busy(&port->card->dma))
        return cw_fail_more(error, "the GPU for a request that the host has not completed");
    cw_fail_more(error, "the GPU can do nothing about ");
    cw_guest_work_describe(&port->card->dma.work, error);
    return false;
}

static bool await_result(cw_port *port, cw_error *error)
{
    kept_letter *kept = cw_index_find(&port->kept, port->awaited_id);
    if (kept) {
        port->awaited = outcome_of(kept->letter);
        cw_index_remove(&port->kept, kept);
        return true;
    }
    if (port->has_guest || !cw_guest_work_find(&port->card->dma.work, port->awaited_id))
        return cw_fail(error, "no command %" PRIu64 " is left to wait for", port->awaited_id);
    while (!port->awaited.letter && cw_port_is_ready(port, "cw_port_wait")) {
        if (cw_card_next_ps(port->card) == CW_NEVER)
            return fail_with_deadlock(port, error);
        if (!cw_card_stride(port->card, error) || !deliver_letters(port, error))
            return false;
    }
    return true;
}

const cw_port_result *cw_port_wait(cw_port *port, uint64_t id)
{
    cw_errand_destroy(port->awaited.letter);
    port->awaited.letter = NULL;
    if (cw_port_is_at_top(port, "cw_port_wait") && cw_port_is_ready(port, "cw_port_wait")) {
        cw_error error;
        const cw_thread_settings saved = cw_thread_settings_take();
        port->is_running = true;
        port->awaited_id = id;
        const bool found = await_result(port, &error);
        port->awaited_id = 0;
        port->is_running = false;
        cw_thread_settings_restore(&saved);
        port->now_ps = port->card->now_ps;
        cw_port_check(port, found, &error);
    }
    if (port->failed) {
        cw_errand_destroy(port->awaited.letter);
        port->awaited =
            (cw_port_outcome){.result = {.id = id, .status = UINT32_MAX, .text = port->error.text}};
    }
    return &port->awaited.result;
}

uint64_t cw_port_fact(cw_port *port, const cw_port_result *result, const char *name)
{
    const cw_errand *letter = ((const cw_port_outcome *)result)->letter;
    if (!letter)
        return 0;
#define FACT(of, field) {#field, letter->notice.of.field},
#define DEVICE_FACT(field) FACT(device, field)
#define KERNEL_FACT(field) FACT(kernel, field)
    const struct {
        const char *name;
        uint64_t value;
    } facts[] = {CW_DEVICE_FACTS(DEVICE_FACT) CW_KERNEL_FACTS(KERNEL_FACT)};
    for (size_t i = 0; i < CW_COUNT_OF(facts); i++)
        if (strcmp(facts[i].name, name) == 0)
            return facts[i].value;
    return cw_port_fail(port, "'%.100s' is no fact of a device or a kernel", name);
}

static void drop_kept(void *kept)
{
    cw_errand_destroy(((kept_letter *)kept)->letter);
    free(kept);
}

void cw_port_drop_results(cw_port *port)
{
    cw_index_clear(&port->kept, drop_kept);
    cw_errand_destroy(port->awaited.letter);
}
