// Commands and notices, as sub-messages: there are few of them.
#include "bridge/frame.h"

#include <inttypes.h>
#include <string.h>

// The numbers on the wire are those of the port.
#define SAME_NUMBER(ours, theirs) _Static_assert((int)(ours) == (int)(theirs), #ours)
SAME_NUMBER(CW_COMMAND_KIND_COUNT - 1, COWARP__COMMAND__KIND__NVLINK);
SAME_NUMBER(CW_NOTICE_KIND_COUNT - 1, COWARP__NOTICE__KIND__NVLINK);
#define X(name, text) SAME_NUMBER(CW_##name, COWARP__NOTICE__STATUS__##name);
CW_STATUSES(X)
#undef X
_Static_assert(sizeof(cw_parameter) == 2 * sizeof(uint32_t), "a parameter is two numbers");

// The fields that have the same name and meaning in the port and on the wire.
// clang-format off
#define COMMAND_FIELDS(X) \
    X(time_ps) X(kind) X(flags) X(id) X(stream) X(handle) X(address) X(source_address) \
    X(host_address) X(bytes) X(value) X(shared_bytes) X(priority) X(value_bytes)
#define LAYOUT_FIELDS(X) X(row_bytes) X(pitch) X(rows) X(slice_pitch)
#define NOTICE_FIELDS(X) X(time_ps) X(kind) X(status) X(id) X(value) X(address) X(bytes)
// clang-format on
#define COPY_FIELD(field) to->field = from->field;

enum {
    DIMENSIONS = 3,
    KNOWN_FLAGS = CW_COMMAND_NON_BLOCKING | CW_COMMAND_WALL_CLOCK | CW_COMMAND_COOPERATIVE |
                  CW_COMMAND_TENTATIVE
};

// protobuf-c has no const, and only reads what it is given to pack.
static ProtobufCBinaryData lend_bytes(const uint8_t *data, size_t bytes)
{
    return (ProtobufCBinaryData){.len = bytes, .data = (uint8_t *)data};
}

static const char *text_or_null(const char *text)
{
    return text[0] ? text : NULL;
}

// Returns `to`, or NULL for one run.
static Cowarp__Layout *put_layout(Cowarp__Layout *to, const cw_layout *from)
{
    cowarp__layout__init(to);
    LAYOUT_FIELDS(COPY_FIELD)
    return from->row_bytes ? to : NULL;
}

static void get_layout(cw_layout *to, const Cowarp__Layout *from)
{
    if (from) {
        LAYOUT_FIELDS(COPY_FIELD)
    }
}

static bool put_command(cw_outbox *outbox, const cw_message *message, cw_error *error)
{
    const cw_host_command *from = &message->command;
    Cowarp__Command command = COWARP__COMMAND__INIT;
    Cowarp__Command *to = &command;
    COMMAND_FIELDS(COPY_FIELD)
    to->n_grid = to->n_block = DIMENSIONS;
    to->grid = (uint32_t *)from->grid;
    to->block = (uint32_t *)from->block;
    to->name = (char *)from->name;
    to->data = lend_bytes(from->data, from->data_bytes);
    Cowarp__Layout layout, source_layout;
    to->layout = put_layout(&layout, &from->layout);
    to->source_layout = put_layout(&source_layout, &from->source_layout);

    cw_frame part = COWARP__FRAME__INIT;
    part.n_commands = 1;
    part.commands = &to;
    return cw_outbox_append(outbox, &part, error);
}

static size_t count_commands(const cw_frame *frame)
{
    return frame->n_commands;
}

static bool get_shape(uint32_t *to, const uint32_t *from, size_t count, cw_error *error)
{
    if (count == DIMENSIONS)
        memcpy(to, from, DIMENSIONS * sizeof *to);
    else if (count)
        return cw_fail(error, "a grid or block of %zu dimensions instead of 3", count);
    return true;
}

static bool get_command(const cw_frame *frame, size_t index, cw_message *message, cw_error *error)
{
    const Cowarp__Command *from = frame->commands[index];
    cw_host_command *to = &message->command;
    *to = (cw_host_command){
        .name = text_or_null(from->name), .data = from->data.data, .data_bytes = from->data.len};
    COMMAND_FIELDS(COPY_FIELD)
    get_layout(&to->layout, from->layout);
    get_layout(&to->source_layout, from->source_layout);
    if (to->kind >= CW_COMMAND_KIND_COUNT)
        return cw_fail(error, "a command of unknown kind %" PRIu32, to->kind);
    if (to->flags & ~(uint32_t)KNOWN_FLAGS)
        return cw_fail(error, "a command with unknown flags 0x%" PRIx32, to->flags);
    return get_shape(to->grid, from->grid, from->n_grid, error) &&
           get_shape(to->block, from->block, from->n_block, error);
}

const cw_codec cw_command_codec = {"commands", put_command, NULL, count_commands, get_command};

static void put_device_facts(Cowarp__DeviceFacts *to, const cw_device_facts *from)
{
    cowarp__device_facts__init(to);
    CW_DEVICE_FACTS(COPY_FIELD)
}

static void put_kernel_facts(Cowarp__KernelFacts *to, const cw_kernel_facts *from)
{
    cowarp__kernel_facts__init(to);
    CW_KERNEL_FACTS(COPY_FIELD)
    to->n_parameters = 2 * from->parameter_count;
    to->parameters = (uint32_t *)from->parameters;
}

static bool put_notice(cw_outbox *outbox, const cw_message *message, cw_error *error)
{
    const cw_host_notice *from = &message->notice;
    Cowarp__Notice notice = COWARP__NOTICE__INIT;
    Cowarp__Notice *to = &notice;
    NOTICE_FIELDS(COPY_FIELD)
    to->text = (char *)from->text;
    to->data = lend_bytes(from->data, from->data_bytes);

    Cowarp__DeviceFacts device;
    Cowarp__KernelFacts kernel;
    put_device_facts(&device, &from->device);
    put_kernel_facts(&kernel, &from->kernel);
    to->device = protobuf_c_message_get_packed_size(&device.base) ? &device : NULL;
    to->kernel = protobuf_c_message_get_packed_size(&kernel.base) ? &kernel : NULL;

    cw_frame part = COWARP__FRAME__INIT;
    part.n_notices = 1;
    part.notices = &to;
    return cw_outbox_append(outbox, &part, error);
}

static size_t count_notices(const cw_frame *frame)
{
    return frame->n_notices;
}

static void get_device_facts(cw_device_facts *to, const Cowarp__DeviceFacts *from)
{
    CW_DEVICE_FACTS(COPY_FIELD)
}

static bool get_kernel_facts(cw_kernel_facts *to, const Cowarp__KernelFacts *from, cw_error *error)
{
    CW_KERNEL_FACTS(COPY_FIELD)
    to->parameter_count = from->n_parameters / 2;
    to->parameters = (const cw_parameter *)from->parameters;
    if (from->n_parameters % 2)
        return cw_fail(error, "a kernel parameter with an offset and no size");
    if (to->parameter_bytes > CW_MAX_PARAMETER_BYTES)
        return cw_fail(error, "a kernel with %" PRIu64 " bytes of parameters", to->parameter_bytes);
    for (size_t i = 0; i < to->parameter_count; i++)
        if ((uint64_t)to->parameters[i].offset + to->parameters[i].bytes > to->parameter_bytes)
            return cw_fail(error, "kernel parameter %zu lies outside the parameters", i);
    return true;
}

static bool get_notice(const cw_frame *frame, size_t index, cw_message *message, cw_error *error)
{
    const Cowarp__Notice *from = frame->notices[index];
    cw_host_notice *to = &message->notice;
    *to = (cw_host_notice){
        .text = text_or_null(from->text), .data = from->data.data, .data_bytes = from->data.len};
    NOTICE_FIELDS(COPY_FIELD)
    if (to->kind >= CW_NOTICE_KIND_COUNT)
        return cw_fail(error, "a notice of unknown kind %" PRIu32, to->kind);
    if (to->status >= CW_STATUS_COUNT)
        return cw_fail(error, "a notice with unknown status %" PRIu32, to->status);
    if (from->device)
        get_device_facts(&to->device, from->device);
    return !from->kernel || get_kernel_facts(&to->kernel, from->kernel, error);
}

const cw_codec cw_notice_codec = {"notices", put_notice, NULL, count_notices, get_notice};
