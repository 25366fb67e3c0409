#include "frontend/cuda/copies.h"

#include "frontend/cuda/callbacks.h"
#include "frontend/cuda/detours.h"
#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/managed.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/unsupported.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum place { PAGEABLE, PINNED, MANAGED, DEVICE } place;

// One side of a transfer.
typedef struct side {
    uint64_t address;
    cw_layout layout;
    place place;
} side;

// UINT64_MAX if there are too many to count.
static uint64_t packed_bytes(const cw_api_transfer *transfer)
{
    uint64_t bytes;
    bool too_many = __builtin_mul_overflow(transfer->width, transfer->height, &bytes) ||
                    __builtin_mul_overflow(bytes, cw_max(transfer->depth, 1), &bytes);
    return too_many ? UINT64_MAX : bytes;
}

// Rows that touch are one row, and so are slices.
static side side_of(const cw_api_transfer *transfer, uint64_t address, uint64_t pitch,
                    uint64_t slice_pitch)
{
    cw_layout layout = {transfer->width, pitch, transfer->height, slice_pitch};
    const bool sliced = transfer->depth > 1;
    if (layout.rows == 1 || pitch == layout.row_bytes)
        layout = (cw_layout){.row_bytes = layout.row_bytes * layout.rows,
                             .pitch = sliced ? slice_pitch : layout.row_bytes * layout.rows};
    else if (!sliced)
        layout.rows = layout.slice_pitch = 0;
    return (side){.address = address,
                  .layout = layout.pitch == layout.row_bytes ? (cw_layout){0} : layout};
}

// Finds what kind of memory a side is in, and checks it as far as the host can.
static cw_result locate(cw_context *context, side *memory, uint64_t packed)
{
    const uint64_t address = memory->address, bytes = cw_layout_span(&memory->layout, packed);
    place *found = &memory->place;
    if (!address || bytes > UINT64_MAX - address)
        return CW_CUDA_INVALID_VALUE;
    const cw_allocation *allocation = cw_allocation_at(context, address);
    *found = cw_is_managed(allocation) ? MANAGED : allocation ? PINNED : PAGEABLE;
    if (cw_is_device_address(address))
        *found = DEVICE;
    if (*found == DEVICE && cw_gpu_at(address) >= context->gpu_count)
        return CW_CUDA_INVALID_VALUE;
    if (!allocation || cw_extent_holds(allocation->extent, address, bytes))
        return CW_CUDA_SUCCESS;
    cw_error error;
    cw_fail(&error,
            "a copy or memset of %" PRIu64 " bytes, at offset %" PRIu64
            ", runs past the end of a %s allocation of %" PRIu64 " bytes",
            bytes, address - allocation->extent.start,
            *found == DEVICE    ? "device"
            : *found == MANAGED ? "managed"
                                : "pinned",
            allocation->extent.bytes);
    cw_queue_tell(&context->queue, error.text);
    return CW_CUDA_INVALID_VALUE;
}

// Waits for the command's answer and, if `waits`, for its stream.
static cw_result post(cw_queue *queue, cw_host_command command, cw_attachment attachment,
                      bool waits)
{
    cw_detour_post(queue, command, cw_gpu_at(command.address), attachment);
    if (command.kind == CW_COMMAND_COPY_TO_HOST)
        cw_managed_refresh(queue, &command,
                           (cw_extent){(uintptr_t)attachment.host,
                                       cw_layout_span(&attachment.layout, command.bytes)});
    cw_result refusal = cw_queue_settle(queue);
    return refusal || !waits ? refusal : cw_queue_wait_stream(queue, command.stream);
}

// Unless it is `deferred` until the stream gets there, the host waits for that and does it itself.
static cw_result transfer_on_host(cw_context *context, const cw_host_command *command,
                                  cw_host_transfer work, bool deferred, bool waits)
{
    cw_queue *queue = &context->queue;
    deferred &= !cw_has_older_gpu(context);
    const cw_host_command turn = {.stream = command->stream, .flags = command->flags};
    cw_result result = deferred ? cw_hold_post(queue, turn, (cw_hold){.transfer = work})
                                : cw_queue_wait_turn(queue, &turn);
    if (result)
        return result;
    if (!deferred)
        cw_host_transfer_perform(&work, &queue->sharing);
    if (!cw_managed_refresh(queue, &turn, cw_host_transfer_target(&work)) && !deferred)
        return CW_CUDA_SUCCESS;
    result = cw_queue_settle(queue);
    return result || !waits ? result : cw_queue_wait_stream(queue, turn.stream);
}

// CUDA makes the host wait for a copy within its memory, but managed memory counts as the device's.
static cw_result copy_on_host(cw_context *context, const cw_host_command *command, side to,
                              side from, const cw_api_transfer *transfer)
{
    const bool is_async = transfer->async && to.place != PAGEABLE && from.place != PAGEABLE &&
                          (to.place == MANAGED || from.place == MANAGED);
    const cw_host_transfer work = {.to = to.address,
                                   .from = from.address,
                                   .to_layout = to.layout,
                                   .from_layout = from.layout,
                                   .bytes = command->bytes};
    return transfer_on_host(context, command, work, is_async || transfer->in_graph,
                            !transfer->async);
}

// Packs the data aside, so that the program may reuse its memory at once.
static bool stage(cw_attachment *attachment, uint64_t bytes)
{
    cw_staging *packed = cw_staging_create(bytes);
    if (packed) {
        cw_layout_gather(packed->bytes, attachment->host, &attachment->layout, 0, bytes);
        *attachment = (cw_attachment){.host = packed->bytes, .staging = packed};
    }
    return packed;
}

// Only the host can check the target before the bytes are on their way.
static cw_result copy_between_gpus(cw_context *context, cw_host_command copy)
{
    if (!cw_allocation_at(context, copy.address) || !cw_allocation_at(context, copy.source_address))
        return CW_CUDA_INVALID_VALUE;
    const cw_result result = cw_detour_post_between(context, copy);
    const cw_result refusal = cw_queue_settle(&context->queue);
    return result ? result : refusal;
}

static cw_result start_copy(cw_context *context, cw_host_command command, side to, side from,
                            const cw_api_transfer *transfer)
{
    cw_queue *queue = &context->queue;
    const side device = to.place == DEVICE ? to : from, other = to.place == DEVICE ? from : to;
    command.address = device.address;
    command.layout = device.layout;
    if (other.place == DEVICE) {
        command.kind = CW_COMMAND_COPY_ON_DEVICE;
        command.source_address = from.address;
        command.source_layout = from.layout;
        return cw_gpu_at(from.address) == cw_gpu_at(to.address)
                   ? post(queue, command, (cw_attachment){0}, false)
                   : copy_between_gpus(context, command);
    }
    command.kind = to.place == DEVICE ? CW_COMMAND_COPY_TO_DEVICE : CW_COMMAND_COPY_TO_HOST;
    cw_attachment attachment = {.host = cw_pointer(other.address), .layout = other.layout};
    if (transfer->in_graph)
        return post(queue, command, attachment, false);
    if (transfer->async && from.place == PAGEABLE && !stage(&attachment, command.bytes))
        return CW_CUDA_NO_MEMORY;
    return post(queue, command, attachment, !transfer->async || to.place == PAGEABLE);
}

// Addresses are unified, so they decide the direction. The stated one only has to be possible.
static bool direction_fits(cw_direction direction, place to, place from)
{
    bool to_device = direction == CW_HOST_TO_DEVICE || direction == CW_DEVICE_TO_DEVICE;
    bool from_device = direction == CW_DEVICE_TO_HOST || direction == CW_DEVICE_TO_DEVICE;
    return !(to_device && to == PAGEABLE) && !(from_device && from == PAGEABLE);
}

static bool is_empty(const cw_api_transfer *transfer)
{
    return transfer->width == 0 || transfer->height == 0;
}

// An older GPU would take no notice of the gaps, so it gets a command for each row.
static bool goes_by_rows(const cw_context *context, side memory)
{
    return cw_has_older_gpu(context) && memory.place == DEVICE && memory.layout.row_bytes;
}

static cw_api_transfer row_at(cw_api_transfer transfer, side to, side from, uint64_t packed_offset)
{
    transfer.to += cw_layout_run_at(&to.layout, packed_offset, UINT64_MAX).offset;
    transfer.from += cw_layout_run_at(&from.layout, packed_offset, UINT64_MAX).offset;
    transfer.height = transfer.depth = 1;
    return transfer;
}

static cw_result plan_copy(cw_context *context, const cw_api_transfer *transfer,
                           cw_direction direction, side *to, side *from)
{
    if ((unsigned)direction > CW_ANY_DIRECTION)
        return CW_CUDA_INVALID_DIRECTION;
    if (is_empty(transfer))
        return CW_CUDA_SUCCESS;
    if (transfer->height > 1 && transfer->width > cw_min(transfer->to_pitch, transfer->from_pitch))
        return CW_CUDA_INVALID_PITCH;
    *to = side_of(transfer, transfer->to, transfer->to_pitch, transfer->to_slice_pitch);
    *from = side_of(transfer, transfer->from, transfer->from_pitch, transfer->from_slice_pitch);
    cw_result result = locate(context, to, packed_bytes(transfer));
    if (!result)
        result = locate(context, from, packed_bytes(transfer));
    if (result || direction_fits(direction, to->place, from->place))
        return result;
    cw_queue_tell(&context->queue, "a copy was given host memory where its kind says device");
    return CW_CUDA_INVALID_VALUE;
}

cw_result cw_copy_check(cw_context *context, cw_api_transfer transfer, cw_direction direction)
{
    return plan_copy(context, &transfer, direction, &(side){0}, &(side){0});
}

cw_result cw_copy(cw_context *context, cw_api_transfer transfer, cw_direction direction)
{
    if (transfer.async && cw_is_capturing(context, transfer.stream))
        return cw_capture_add(
            context, transfer.stream,
            (cw_request){
                .work = {CW_NODE_COPY, .copy = {.transfer = transfer, .direction = direction}}});
    cw_host_command command = {.bytes = packed_bytes(&transfer)};
    side to = {0}, from = {0};
    cw_result result = cw_stream_address(context, transfer.stream, &command);
    if (!result)
        result = plan_copy(context, &transfer, direction, &to, &from);
    if (result || is_empty(&transfer))
        return result;
    if (to.place != DEVICE && from.place != DEVICE)
        return copy_on_host(context, &command, to, from, &transfer);
    if (!goes_by_rows(context, to) && !goes_by_rows(context, from))
        return start_copy(context, command, to, from, &transfer);
    for (uint64_t at = 0; at < command.bytes && !result; at += transfer.width)
        result = cw_copy(context, row_at(transfer, to, from, at), direction);
    return result;
}

// Makes the width a count of bytes.
static cw_result plan_fill(cw_context *context, cw_api_transfer *transfer, unsigned element_bytes,
                           side *to)
{
    if (transfer->to % element_bytes ||
        (transfer->height > 1 && transfer->to_pitch % element_bytes) ||
        __builtin_mul_overflow(transfer->width, element_bytes, &transfer->width))
        return CW_CUDA_INVALID_VALUE;
    if (is_empty(transfer))
        return CW_CUDA_SUCCESS;
    if (transfer->height > 1 && transfer->width > transfer->to_pitch)
        return CW_CUDA_INVALID_VALUE;
    *to = side_of(transfer, transfer->to, transfer->to_pitch, transfer->to_slice_pitch);
    bool fits = !locate(context, to, packed_bytes(transfer)) && to->place != PAGEABLE;
    return fits ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

cw_result cw_fill_check(cw_context *context, cw_api_transfer transfer, unsigned element_bytes)
{
    return plan_fill(context, &transfer, element_bytes, &(side){0});
}

static cw_result fill_on_device(cw_context *context, cw_host_command command, side to,
                                const cw_api_transfer *transfer)
{
    static atomic_bool said;
    if (command.value_bytes > 1 && cw_has_older_gpu(context))
        return cw_unsupported("a fill of 2 or 4 bytes, with the older GPU behind --gpu,", &said);
    if (!goes_by_rows(context, to))
        return post(&context->queue, command, (cw_attachment){0}, false);
    cw_result result = CW_CUDA_SUCCESS;
    for (uint64_t at = 0; at < command.bytes && !result; at += transfer->width)
        result = cw_fill(context, row_at(*transfer, to, to, at), (uint8_t)command.value);
    return result;
}

cw_result cw_fill_elements(cw_context *context, cw_api_transfer transfer, uint32_t value,
                           unsigned element_bytes)
{
    if (cw_is_capturing(context, transfer.stream))
        return cw_capture_add(
            context, transfer.stream,
            (cw_request){.work = {CW_NODE_FILL, .fill = {transfer, value, element_bytes}}});
    cw_host_command command = {
        .kind = CW_COMMAND_FILL, .value = value, .value_bytes = element_bytes};
    side to = {0};
    cw_result result = cw_stream_address(context, transfer.stream, &command);
    if (!result)
        result = plan_fill(context, &transfer, element_bytes, &to);
    if (result || is_empty(&transfer))
        return result;
    command.address = to.address;
    command.layout = to.layout;
    command.bytes = packed_bytes(&transfer);
    if (to.place == DEVICE)
        return fill_on_device(context, command, to, &transfer);
    const cw_host_transfer work = {.to = to.address,
                                   .to_layout = to.layout,
                                   .bytes = command.bytes,
                                   .value = value,
                                   .value_bytes = element_bytes};
    return transfer_on_host(context, &command, work, transfer.async, false);
}

cw_result cw_fill(cw_context *context, cw_api_transfer transfer, uint8_t value)
{
    return cw_fill_elements(context, transfer, value, 1);
}
