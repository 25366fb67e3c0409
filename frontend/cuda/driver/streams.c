// Entry points for streams and events. Their handles are the runtime's too.
#include "frontend/cuda/driver/contexts.h"
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/stream_entries.h"

static cw_result give_owner(cw_context *context, cw_handle stream, cw_handle *owner,
                            cw_handle *green_context)
{
    cw_result result = cw_act_on_stream(context, stream);
    if (green_context)
        *green_context = 0;
    return result ? result : cw_cu_give_wide(owner, cw_cu_context_on(cw_acting_gpu()));
}

static cw_result give_priority_range(int *least, int *greatest)
{
    cw_priority_range(least, greatest);
    return CW_CUDA_SUCCESS;
}

// clang-format off
CW_CU_ENTRY(cuCtxGetStreamPriorityRange, CONTEXT, (int *least, int *greatest),
    give_priority_range(least, greatest))

CW_CU_ENTRY(cuStreamCreate, CONTEXT, (cw_handle *stream, unsigned flags),
    cw_stream_create(context, stream, flags))

CW_CU_ENTRY(cuStreamCreateWithPriority, CONTEXT,
    (cw_handle *stream, unsigned flags, int priority),
    cw_stream_create_with_priority(context, stream, flags, priority))

CW_CU_ENTRY(cuStreamDestroy_v2, NO_FAULT, (cw_handle stream),
    cw_stream_destroy(context, stream))

CW_CU_STREAM_ENTRY(cuStreamSynchronize, _ptsz, (cw_handle stream), stream,
    cw_stream_wait(context, on))

CW_CU_STREAM_ENTRY(cuStreamQuery, _ptsz, (cw_handle stream), stream,
    cw_stream_query(context, on))

CW_CU_STREAM_ENTRY(cuStreamWaitEvent, _ptsz,
    (cw_handle stream, cw_handle event, unsigned flags), stream,
    cw_stream_wait_event(context, on, event, flags))

CW_CU_STREAM_ENTRY(cuStreamGetFlags, _ptsz, (cw_handle stream, unsigned *flags), stream,
    cw_stream_flags(context, on, flags))

#define X(name, parameters, call) CW_CU_STREAM_ENTRY(cu##name, _ptsz, parameters, stream, call)
CW_STREAM_ENTRIES(X, on)

CW_CU_STREAM_ENTRY(cuStreamGetDevice, _ptsz, (cw_handle stream, int *device), stream,
    cw_stream_device(context, on, device))

CW_CU_STREAM_ENTRY(cuStreamGetCtx, _ptsz, (cw_handle stream, cw_handle *owner), stream,
    give_owner(context, on, owner, NULL))

CW_CU_STREAM_ENTRY(cuStreamGetCtx_v2, _ptsz,
    (cw_handle stream, cw_handle *owner, cw_handle *green_context), stream,
    give_owner(context, on, owner, green_context))

CW_CU_ENTRY(cuEventCreate, CONTEXT, (cw_handle *event, unsigned flags),
    cw_event_create(context, event, flags))

CW_CU_ENTRY(cuEventDestroy_v2, NO_FAULT, (cw_handle event),
    cw_event_destroy(context, event))

CW_CU_STREAM_ENTRY(cuEventRecord, _ptsz, (cw_handle event, cw_handle stream), stream,
    cw_event_record(context, event, on, 0))

CW_CU_STREAM_ENTRY(cuEventRecordWithFlags, _ptsz,
    (cw_handle event, cw_handle stream, unsigned flags), stream,
    cw_event_record(context, event, on, flags))

CW_CU_ENTRY(cuEventSynchronize, NO_FAULT, (cw_handle event),
    cw_event_wait(context, event))

CW_CU_ENTRY(cuEventQuery, NO_FAULT, (cw_handle event),
    cw_event_query(context, event))

CW_CU_ENTRY(cuEventElapsedTime_v2, NO_FAULT, (float *milliseconds, cw_handle start, cw_handle end),
    cw_event_elapsed(context, milliseconds, start, end))

// No line is ever persisting.
CW_CU_ENTRY(cuCtxResetPersistingL2Cache, CONTEXT, (void), cw_context_reset_persisting(context))

CW_CU_ALIAS(cuStreamDestroy, cuStreamDestroy_v2)
CW_CU_ALIAS(cuEventDestroy, cuEventDestroy_v2)
CW_CU_ALIAS(cuEventElapsedTime, cuEventElapsedTime_v2)
// clang-format on
