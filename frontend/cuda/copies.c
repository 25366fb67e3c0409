#include "frontend/cuda/copies.h"

#include "frontend/cuda/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS_A_ROUND_TRIP = 64 };

typedef enum place { PAGEABLE, PINNED, DEVICE } place;

// Finds what kind of memory one side of a transfer is in, and checks it as far as the host can.
static cw_result locate(cw_context *context, const cw_api_transfer *transfer, uint64_t address,
                        uint64_t pitch, place *found)
{
    uint64_t bytes;
    if (!address || __builtin_mul_overflow(pitch, transfer->height - 1, &bytes) ||
        __builtin_add_overflow(bytes, transfer->width, &bytes) || bytes > UINT64_MAX - address)
        return CW_CUDA_INVALID_VALUE;
    const cw_allocation *allocation = cw_allocation_at(context, address);
    *found = allocation ? PINNED : PAGEABLE;
    if (cw_is_device_address(address))
        *found = DEVICE;
    if (!allocation || cw_extent_holds(allocation->extent, address, bytes))
        return CW_CUDA_SUCCESS;
    cw_error error;
    cw_fail(&error,
            "a copy or memset of %" PRIu64 " bytes, at offset %" PRIu64
            ", runs past the end of a %s allocation of %" PRIu64 " bytes",
            bytes, address - allocation->extent.start, *found == DEVICE ? "device" : "pinned",
            allocation->extent.bytes);
    cw_queue_tell(&context->queue, error.text);
    return CW_CUDA_INVALID_VALUE;
}

// Rows that touch are one transfer for the copy engine. The sizes have passed `locate`.
static void join_rows(cw_api_transfer *transfer)
{
    if (transfer->to_pitch == transfer->width && transfer->from_pitch == transfer->width) {
        transfer->width *= transfer->height;
        transfer->height = 1;
    }
}

// Sends one row. With `stage`, the program may reuse its host memory as soon as this returns.
static cw_result post_row(cw_queue *queue, cw_host_command command, uint64_t to, uint64_t from,
                          bool stage)
{
    cw_attachment attachment = {0};
    command.address = to;
    if (command.kind == CW_COMMAND_COPY_ON_DEVICE) {
        command.source_address = from;
    } else if (command.kind == CW_COMMAND_COPY_TO_HOST) {
        command.address = from;
        attachment.host = cw_pointer(to);
    } else if (stage) {
        attachment = (cw_attachment){.host = malloc(command.bytes), .owns_host = true};
        if (!attachment.host)
            return CW_CUDA_NO_MEMORY;
        memcpy(attachment.host, cw_pointer(from), command.bytes);
    } else {
        attachment.host = cw_pointer(from);
    }
    cw_queue_post(queue, command, attachment);
    return CW_CUDA_SUCCESS;
}

typedef enum host_role { GOES_ON, STAGES, WAITS } host_role;

// Sends a command a row, and waits for their answers in batches.
static cw_result post_rows(cw_queue *queue, cw_host_command command,
                           const cw_api_transfer *transfer, host_role role)
{
    cw_result result = CW_CUDA_SUCCESS, refusal = CW_CUDA_SUCCESS;
    command.bytes = transfer->width;
    for (uint64_t row = 0; row < transfer->height && !result && !refusal; row++) {
        result = post_row(queue, command, transfer->to + row * transfer->to_pitch,
                          transfer->from + row * transfer->from_pitch, role == STAGES);
        if (result || row + 1 == transfer->height || queue->unanswered == ROWS_A_ROUND_TRIP)
            refusal = cw_queue_settle(queue);
        else if (queue->stopped)
            refusal = CW_CUDA_UNKNOWN;
    }
    // Even after a refusal, the rows that were accepted still use the program's memory.
    cw_result fault = role == WAITS ? cw_queue_wait_stream(queue, command.stream) : CW_CUDA_SUCCESS;
    if (result)
        return result;
    return refusal ? refusal : fault;
}

static cw_result copy_on_host(cw_queue *queue, uint64_t stream, const cw_api_transfer *transfer)
{
    cw_result result = cw_queue_wait_stream(queue, stream);
    for (uint64_t row = 0; row < transfer->height && !result; row++)
        memmove(cw_pointer(transfer->to + row * transfer->to_pitch),
                cw_pointer(transfer->from + row * transfer->from_pitch), transfer->width);
    return result;
}

static cw_result start_copy(cw_queue *queue, cw_host_command command,
                            const cw_api_transfer *transfer, place to, place from)
{
    if (to != DEVICE && from != DEVICE)
        return copy_on_host(queue, command.stream, transfer);
    host_role role = transfer->async && to != PAGEABLE ? GOES_ON : WAITS;
    if (to != DEVICE) {
        command.kind = CW_COMMAND_COPY_TO_HOST;
    } else if (from != DEVICE) {
        command.kind = CW_COMMAND_COPY_TO_DEVICE;
        if (transfer->async && from == PAGEABLE)
            role = STAGES;
    } else {
        command.kind = CW_COMMAND_COPY_ON_DEVICE;
        role = GOES_ON;
    }
    return post_rows(queue, command, transfer, role);
}

// Addresses are unified, so they decide the direction. The stated one only has to be possible.
static bool direction_fits(cw_direction direction, place to, place from)
{
    bool to_device = direction == CW_HOST_TO_DEVICE || direction == CW_DEVICE_TO_DEVICE;
    bool from_device = direction == CW_DEVICE_TO_HOST || direction == CW_DEVICE_TO_DEVICE;
    return !(to_device && to == PAGEABLE) && !(from_device && from == PAGEABLE);
}

cw_result cw_copy(cw_context *context, cw_api_transfer transfer, cw_direction direction)
{
    if ((unsigned)direction > CW_ANY_DIRECTION)
        return CW_CUDA_INVALID_DIRECTION;
    cw_host_command command = {0};
    cw_result result = cw_stream_address(context, transfer.stream, &command);
    if (result || transfer.width == 0 || transfer.height == 0)
        return result;
    if (transfer.height > 1 && transfer.width > cw_min(transfer.to_pitch, transfer.from_pitch))
        return CW_CUDA_INVALID_PITCH;

    place to, from;
    result = locate(context, &transfer, transfer.to, transfer.to_pitch, &to);
    if (!result)
        result = locate(context, &transfer, transfer.from, transfer.from_pitch, &from);
    if (result)
        return result;
    if (!direction_fits(direction, to, from)) {
        cw_queue_tell(&context->queue, "a copy was given host memory where its kind says device");
        return CW_CUDA_INVALID_VALUE;
    }
    join_rows(&transfer);
    return start_copy(&context->queue, command, &transfer, to, from);
}

cw_result cw_fill(cw_context *context, cw_api_transfer transfer, uint8_t value)
{
    cw_host_command command = {.kind = CW_COMMAND_FILL, .value = value};
    cw_result result = cw_stream_address(context, transfer.stream, &command);
    if (result || transfer.width == 0 || transfer.height == 0)
        return result;
    place to;
    result = locate(context, &transfer, transfer.to, transfer.to_pitch, &to);
    if (result || to == PAGEABLE || (transfer.height > 1 && transfer.width > transfer.to_pitch))
        return CW_CUDA_INVALID_VALUE;
    transfer.from_pitch = transfer.width;
    join_rows(&transfer);
    if (to == DEVICE)
        return post_rows(&context->queue, command, &transfer, GOES_ON);

    result = cw_queue_wait_stream(&context->queue, command.stream);
    for (uint64_t row = 0; row < transfer.height && !result; row++)
        memset(cw_pointer(transfer.to + row * transfer.to_pitch), value, transfer.width);
    return result;
}
