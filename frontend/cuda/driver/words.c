// Entry points of the stream memory operations: a stream waits for a word of device memory or of
// pinned host memory, or writes one.
#include "frontend/cuda/driver/words.h"

#include "frontend/cuda/callbacks.h"
#include "frontend/cuda/copies.h"
#include "frontend/cuda/detours.h"
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/memory.h"

enum { NO_MEMORY_BARRIER = 1, WAIT_FLUSH = 1 << 30, MOST_OPERATIONS = 255 };

static cw_result prepare(cw_context *context, cw_handle stream, cw_word_test word,
                         cw_host_command *place)
{
    const cw_allocation *allocation = cw_allocation_at(context, word.address);
    const bool is_memory =
        allocation
            ? cw_extent_holds(allocation->extent, word.address, word.bytes)
            : cw_is_device_address(word.address) && cw_gpu_at(word.address) < context->gpu_count;
    if (!is_memory || word.address % word.bytes)
        return CW_CUDA_INVALID_VALUE;
    return cw_stream_address(context, stream, place);
}

static cw_result do_on_host(cw_queue *queue, cw_host_command place, cw_hold hold)
{
    cw_result result = cw_hold_post(queue, place, hold);
    return result ? result : cw_queue_settle(queue);
}

static cw_result wait_word(cw_context *context, cw_handle stream, cw_word_test word)
{
    cw_host_command command = {0};
    cw_result result = prepare(context, stream, word, &command);
    if (result)
        return result;
    if (!cw_is_device_address(word.address))
        return do_on_host(&context->queue, command, (cw_hold){.word = word});
    command.kind = CW_COMMAND_WAIT_VALUE;
    command.address = word.address;
    command.bytes = word.bytes;
    command.handle = word.comparison;
    command.value = word.value;
    cw_detour_post(&context->queue, command, cw_gpu_at(word.address), (cw_attachment){0});
    return cw_queue_settle(&context->queue);
}

static cw_result write_word(cw_context *context, cw_handle stream, cw_word_test word)
{
    cw_host_command place = {0};
    cw_result result = prepare(context, stream, word, &place);
    if (result)
        return result;
    if (!cw_is_device_address(word.address))
        return do_on_host(&context->queue, place, (cw_hold){.word = word, .writes = true});
    const cw_api_transfer transfer = {.to = word.address,
                                      .from = (uintptr_t)&word.value,
                                      .width = word.bytes,
                                      .height = 1,
                                      .stream = stream,
                                      .async = true};
    return cw_copy(context, transfer, CW_HOST_TO_DEVICE);
}

static cw_result refuse_flush(void)
{
    static atomic_bool said;
    return cw_cu_unsupported("flushing remote writes", &said);
}

static cw_result perform(cw_context *context, cw_handle stream, cw_cu_word_operation what)
{
    const bool wide = what.operation == CW_CU_WAIT_64 || what.operation == CW_CU_WRITE_64;
    cw_word_test word = {.address = what.address,
                         .bytes = wide ? sizeof(uint64_t) : sizeof(uint32_t),
                         .comparison = (cw_comparison)what.flags,
                         .value = wide ? what.value : (uint32_t)what.value};
    switch (what.operation) {
    case CW_CU_WAIT_32:
    case CW_CU_WAIT_64:
        if (what.flags & WAIT_FLUSH)
            return refuse_flush();
        return what.flags < CW_COMPARISON_COUNT ? wait_word(context, stream, word)
                                                : CW_CUDA_INVALID_VALUE;
    case CW_CU_WRITE_32:
    case CW_CU_WRITE_64:
        return what.flags <= NO_MEMORY_BARRIER ? write_word(context, stream, word)
                                               : CW_CUDA_INVALID_VALUE;
    case CW_CU_FLUSH: return refuse_flush();
    case CW_CU_BARRIER: return CW_CUDA_SUCCESS; // each command's writes are done before the next
    default: return CW_CUDA_INVALID_VALUE;
    }
}

static cw_result perform_all(cw_context *context, cw_handle stream,
                             const cw_cu_word_operation *batch, unsigned count, unsigned flags)
{
    cw_result result = cw_cu_require((batch || !count) && count <= MOST_OPERATIONS && !flags);
    for (unsigned i = 0; i < count && !result; i++)
        result = perform(context, stream, batch[i]);
    return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define BOTH_VERSIONS(name, parameters, call) \
    CW_CU_STREAM_ENTRY(name, _ptsz, parameters, stream, call) \
    CW_CU_ALIAS(name##_v2, name) CW_CU_ALIAS(name##_v2_ptsz, name##_ptsz)

#define WORD_ENTRIES(name, bits, kind) \
    BOTH_VERSIONS(name##bits, \
        (cw_handle stream, uint64_t address, uint##bits##_t value, unsigned flags), \
        perform(context, on, (cw_cu_word_operation){kind##bits, address, value, .flags = flags}))

WORD_ENTRIES(cuStreamWaitValue, 32, CW_CU_WAIT_)
WORD_ENTRIES(cuStreamWaitValue, 64, CW_CU_WAIT_)
WORD_ENTRIES(cuStreamWriteValue, 32, CW_CU_WRITE_)
WORD_ENTRIES(cuStreamWriteValue, 64, CW_CU_WRITE_)

BOTH_VERSIONS(cuStreamBatchMemOp,
    (cw_handle stream, unsigned count, const cw_cu_word_operation *batch, unsigned flags),
    perform_all(context, on, batch, count, flags))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
