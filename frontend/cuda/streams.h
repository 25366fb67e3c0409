// Streams and events. To the GPU a stream is only a number, and an event is a MARK command.
#ifndef CW_STREAMS_H
#define CW_STREAMS_H

#include "frontend/cuda/context.h"

// The two default streams. A null handle also means the first.
enum { CW_STREAM_LEGACY = 1, CW_STREAM_PER_THREAD = 2 };
enum { CW_STREAM_NON_BLOCKING = 1 };

// See current_gpu.h. A default stream is the acting GPU's.
cw_result cw_stream_number(cw_context *context, cw_handle stream, uint64_t *number);

// Sets the command's stream, flags and priority.
cw_result cw_stream_identify(cw_context *context, cw_handle stream, cw_host_command *command);

// The same for a stream that is about to be used, which a capture may forbid.
cw_result cw_stream_address(cw_context *context, cw_handle stream, cw_host_command *command);

cw_result cw_act_on_stream(cw_context *context, cw_handle stream);
cw_result cw_stream_device(cw_context *context, cw_handle stream, int *device); // and acts on it

cw_result cw_stream_create(cw_context *context, cw_handle *stream, unsigned flags);
cw_result cw_stream_destroy(cw_context *context, cw_handle stream); // its work goes on
cw_result cw_stream_flags(cw_context *context, cw_handle stream, unsigned *flags);
cw_result cw_stream_wait(cw_context *context, cw_handle stream);
cw_result cw_stream_query(cw_context *context, cw_handle stream);
cw_result cw_stream_wait_event(cw_context *context, cw_handle stream, cw_handle event,
                               unsigned flags);

cw_result cw_event_create(cw_context *context, cw_handle *event, unsigned flags);
cw_result cw_event_destroy(cw_context *context, cw_handle event);
cw_result cw_event_record(cw_context *context, cw_handle event, cw_handle stream, unsigned flags);
bool cw_event_was_recorded(const cw_context *context, cw_handle event);
cw_result cw_event_wait(cw_context *context, cw_handle event);
cw_result cw_event_query(cw_context *context, cw_handle event);
cw_result cw_event_elapsed(cw_context *context, float *milliseconds, cw_handle start,
                           cw_handle end);

uint32_t cw_event_gpu(const cw_context *context, cw_handle event);

// Forgets the streams and events of the acting GPU, which has been reset.
void cw_streams_clear(cw_context *context);

#endif
