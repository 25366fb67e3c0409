#include "frontend/cuda/graph/lanes.h"

static cw_result send(cw_context *context, cw_handle stream, cw_host_command command)
{
    cw_result result = cw_stream_address(context, stream, &command);
    return result ? result : cw_queue_call(&context->queue, command);
}

cw_result cw_stream_follow(cw_context *context, cw_handle stream, uint64_t id)
{
    if (cw_queue_is_done(&context->queue, id))
        return CW_CUDA_SUCCESS;
    return send(context, stream, (cw_host_command){.kind = CW_COMMAND_WAIT, .handle = id});
}

void cw_moment_join(cw_moment *moment, const cw_moment *other)
{
    for (size_t i = 0; i < CW_GRAPH_LANES; i++)
        moment->after[i] = cw_max(moment->after[i], other->after[i]);
}

static uint64_t last_in(const cw_lanes *lanes, size_t lane)
{
    return lanes->ends[lane].after[lane];
}

// Gives the end of a lane an id that others can wait for.
static cw_result mark(cw_lanes *lanes, size_t lane)
{
    cw_result result =
        send(lanes->context, lanes->streams[lane], (cw_host_command){.kind = CW_COMMAND_MARK});
    if (!result)
        lanes->ends[lane].after[lane] = lanes->context->queue.last_id;
    return result;
}

static cw_result catch_up(cw_lanes *lanes, size_t lane, const cw_moment *moment)
{
    cw_result result = CW_CUDA_SUCCESS;
    for (size_t i = 0; i < lanes->count && !result; i++)
        if (moment->after[i] > lanes->ends[lane].after[i])
            result = cw_stream_follow(lanes->context, lanes->streams[lane], moment->after[i]);
    cw_moment_join(&lanes->ends[lane], moment);
    return result;
}

// Gives a lane a new stream on the acting GPU, which follows the one that it had, if any.
static cw_result renew(cw_lanes *lanes, size_t lane)
{
    cw_context *context = lanes->context;
    int priority;
    cw_handle stream;
    cw_result result = cw_stream_priority(context, lanes->streams[0], &priority);
    if (!result)
        result = cw_stream_create_with_priority(context, &stream, CW_STREAM_NON_BLOCKING, priority);
    if (result)
        return result;
    if (lane < lanes->count)
        cw_stream_destroy(context, lanes->streams[lane]);
    lanes->count += lane == lanes->count;
    lanes->streams[lane] = stream;
    lanes->gpus[lane] = cw_acting_gpu();
    return cw_stream_follow(context, stream, last_in(lanes, lane));
}

// A lane of the acting GPU that will be idle at the moment, or else a new one, or else the one
// longest unused.
static cw_result choose(cw_lanes *lanes, const cw_moment *moment, size_t *lane)
{
    const uint32_t gpu = cw_acting_gpu();
    size_t oldest = lanes->gpus[0] != gpu; // the program's own stream cannot move
    for (*lane = oldest; *lane < lanes->count; ++*lane) {
        uint64_t last = last_in(lanes, *lane);
        if (lanes->gpus[*lane] == gpu &&
            (moment->after[*lane] == last || cw_queue_is_done(&lanes->context->queue, last)))
            return CW_CUDA_SUCCESS;
        if (last < last_in(lanes, oldest))
            oldest = *lane;
    }
    if (lanes->count < CW_GRAPH_LANES)
        return renew(lanes, *lane);
    *lane = oldest;
    return lanes->gpus[oldest] == gpu ? CW_CUDA_SUCCESS : renew(lanes, oldest);
}

cw_result cw_lanes_open(cw_lanes *lanes, cw_context *context, cw_handle stream, uint64_t after,
                        cw_moment *start)
{
    *lanes = (cw_lanes){.context = context, .count = 1, .streams = {stream}};
    cw_result result = cw_act_on_stream(context, stream);
    lanes->gpus[0] = cw_acting_gpu();
    if (!result)
        result = cw_stream_follow(context, stream, after);
    if (!result)
        result = mark(lanes, 0);
    *start = lanes->ends[0];
    return result;
}

cw_result cw_lanes_run(cw_lanes *lanes, const cw_work *work, cw_moment *moment, uint64_t *id)
{
    size_t lane;
    cw_act_on_gpu(cw_work_gpu(lanes->context, work, lanes->gpus[0]));
    cw_result result = choose(lanes, moment, &lane);
    if (!result)
        result = catch_up(lanes, lane, moment);
    if (!result)
        result = cw_work_start(lanes->context, work, lanes->streams[lane]);
    if (!result)
        result = mark(lanes, lane);
    if (result)
        return result;
    *moment = lanes->ends[lane];
    *id = last_in(lanes, lane);
    return CW_CUDA_SUCCESS;
}

cw_result cw_lanes_close(cw_lanes *lanes, uint64_t *id)
{
    cw_moment end = {0};
    cw_act_on_gpu(lanes->gpus[0]);
    for (size_t i = 1; i < lanes->count; i++) {
        cw_moment_join(&end, &lanes->ends[i]);
        cw_stream_destroy(lanes->context, lanes->streams[i]);
    }
    cw_result result = catch_up(lanes, 0, &end);
    if (!result && lanes->count > 1)
        result = mark(lanes, 0);
    *id = cw_max(*id, last_in(lanes, 0));
    return result;
}
