// Entry points for streams and events.
#include "frontend/cuda/runtime/entry.h"
#include "frontend/cuda/stream_entries.h"

CW_EXPORT cw_result cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    cw_priority_range(least, greatest);
    return CW_CUDA_SUCCESS;
}

// clang-format off
CW_ENTRY(cudaStreamCreate, (cw_handle *stream),
    cw_stream_create(context, stream, 0))

CW_ENTRY(cudaStreamCreateWithFlags, (cw_handle *stream, unsigned flags),
    cw_stream_create(context, stream, flags))

CW_ENTRY(cudaStreamCreateWithPriority,
    (cw_handle *stream, unsigned flags, int priority),
    cw_stream_create_with_priority(context, stream, flags, priority))

CW_ENTRY(cudaStreamDestroy, (cw_handle stream),
    cw_stream_destroy(context, stream))

CW_STREAM_ENTRY(cudaStreamSynchronize, _ptsz, (cw_handle stream),
    cw_stream_wait(context, ON(stream)))

CW_STREAM_ENTRY(cudaStreamQuery, _ptsz, (cw_handle stream),
    cw_stream_query(context, ON(stream)))

CW_STREAM_ENTRY(cudaStreamWaitEvent, _ptsz, (cw_handle stream, cw_handle event, unsigned flags),
    cw_stream_wait_event(context, ON(stream), event, flags))

CW_STREAM_ENTRY(cudaStreamGetFlags, _ptsz, (cw_handle stream, unsigned *flags),
    cw_stream_flags(context, ON(stream), flags))

#define X(name, parameters, call) CW_STREAM_ENTRY(cuda##name, _ptsz, parameters, call)
CW_STREAM_ENTRIES(X, ON(stream))

CW_STREAM_ENTRY(cudaStreamGetDevice, _ptsz, (cw_handle stream, int *device),
    cw_stream_device(context, ON(stream), device))

CW_ENTRY(cudaEventCreate, (cw_handle *event),
    cw_event_create(context, event, 0))

CW_ENTRY(cudaEventCreateWithFlags, (cw_handle *event, unsigned flags),
    cw_event_create(context, event, flags))

CW_ENTRY(cudaEventDestroy, (cw_handle event),
    cw_event_destroy(context, event))

CW_STREAM_ENTRY(cudaEventRecord, _ptsz, (cw_handle event, cw_handle stream),
    cw_event_record(context, event, ON(stream), 0))

CW_STREAM_ENTRY(cudaEventRecordWithFlags, _ptsz, (cw_handle event, cw_handle stream, unsigned flags),
    cw_event_record(context, event, ON(stream), flags))

CW_ENTRY(cudaEventSynchronize, (cw_handle event),
    cw_event_wait(context, event))

CW_ENTRY(cudaEventQuery, (cw_handle event),
    cw_event_query(context, event))

CW_ENTRY(cudaEventElapsedTime, (float *milliseconds, cw_handle start, cw_handle end),
    cw_event_elapsed(context, milliseconds, start, end))
// clang-format on
