// Requests and responses, as parallel arrays.
#include "bridge/frame.h"

#include <inttypes.h>

static bool put_request(cw_outbox *outbox, const cw_message *message, cw_error *error)
{
    (void)error;
    const cw_memory_request *request = &message->request;
    cw_columns *columns = &outbox->columns;
    size_t row = columns->count++;
    columns->time_ps[row] = request->time_ps;
    columns->id[row] = request->id;
    columns->channel[row] = request->channel;
    columns->address[row] = request->address;
    columns->bytes[row] = request->bytes;
    columns->kind[row] = request->kind;
    columns->origin[row] = request->origin;
    return true;
}

#define LEND_COLUMN(to, columns, name) ((to).n_##name = (columns).count, (to).name = (columns).name)

static bool seal_requests(cw_outbox *outbox, cw_error *error)
{
    Cowarp__Requests requests = COWARP__REQUESTS__INIT;
    LEND_COLUMN(requests, outbox->columns, time_ps);
    LEND_COLUMN(requests, outbox->columns, id);
    LEND_COLUMN(requests, outbox->columns, channel);
    LEND_COLUMN(requests, outbox->columns, address);
    LEND_COLUMN(requests, outbox->columns, bytes);
    LEND_COLUMN(requests, outbox->columns, kind);
    LEND_COLUMN(requests, outbox->columns, origin);
    cw_frame part = COWARP__FRAME__INIT;
    part.requests = &requests;
    return cw_outbox_append(outbox, &part, error);
}

static size_t count_requests(const cw_frame *frame)
{
    return frame->requests ? frame->requests->n_time_ps : 0;
}

static bool get_request(const cw_frame *frame, size_t row, cw_message *message, cw_error *error)
{
    const Cowarp__Requests *from = frame->requests;
    cw_memory_request *request = &message->request;
    *request = (cw_memory_request){.time_ps = from->time_ps[row],
                                   .id = from->id[row],
                                   .address = from->address[row],
                                   .channel = from->channel[row],
                                   .bytes = from->bytes[row],
                                   .kind = from->kind[row],
                                   .origin = from->origin[row]};
    if (request->kind > CW_MEMORY_WRITE)
        return cw_fail(error, "a request of unknown kind %" PRIu32, request->kind);
    if (!request->bytes || request->bytes % CW_SECTOR_BYTES || request->address % CW_SECTOR_BYTES ||
        request->address % CW_LINE_BYTES + request->bytes > CW_LINE_BYTES)
        return cw_fail(error,
                       "a request for %" PRIu32 " bytes at 0x%" PRIx64
                       ", which are not whole sectors of one line",
                       request->bytes, request->address);
    return true;
}

const cw_codec cw_request_codec = {"requests", put_request, seal_requests, count_requests,
                                   get_request};

static bool put_response(cw_outbox *outbox, const cw_message *message, cw_error *error)
{
    (void)error;
    cw_columns *columns = &outbox->columns;
    size_t row = columns->count++;
    columns->time_ps[row] = message->response.time_ps;
    columns->id[row] = message->response.id;
    columns->channel[row] = message->response.channel;
    return true;
}

static bool seal_responses(cw_outbox *outbox, cw_error *error)
{
    Cowarp__Responses responses = COWARP__RESPONSES__INIT;
    LEND_COLUMN(responses, outbox->columns, time_ps);
    LEND_COLUMN(responses, outbox->columns, id);
    LEND_COLUMN(responses, outbox->columns, channel);
    cw_frame part = COWARP__FRAME__INIT;
    part.responses = &responses;
    return cw_outbox_append(outbox, &part, error);
}

static size_t count_responses(const cw_frame *frame)
{
    return frame->responses ? frame->responses->n_time_ps : 0;
}

static bool get_response(const cw_frame *frame, size_t row, cw_message *message, cw_error *error)
{
    (void)error;
    const Cowarp__Responses *from = frame->responses;
    message->response = (cw_memory_response){
        .time_ps = from->time_ps[row], .id = from->id[row], .channel = from->channel[row]};
    return true;
}

const cw_codec cw_response_codec = {"responses", put_response, seal_responses, count_responses,
                                    get_response};
