#include "frontend/cuda/graph/parameters.h"

#include "frontend/cuda/graph/nodes.h"
#include "frontend/cuda/unsupported.h"

enum { MOVE_CHILD = 1 };
enum { PINNED_ALLOCATION = 1 };

// The types of node that CUDA has besides.
enum { SIGNAL_SEMAPHORES = 8, WAIT_FOR_SEMAPHORES = 9, MEMORY_OPERATIONS = 12 };

static const cw_request invalid = {.refusal = CW_CUDA_INVALID_VALUE};

cw_request cw_request_kernel(const cw_kernel_parameters *parameters)
{
    if (!parameters)
        return invalid;
    cw_launch_shape shape = {.grid = parameters->gridDim,
                             .block = parameters->blockDim,
                             .shared_bytes = parameters->sharedMemBytes};
    return (cw_request){
        .work = {CW_NODE_KERNEL, .kernel = {.key = parameters->func, .shape = shape}},
        .arguments = parameters->kernelParams,
        .extra = parameters->extra};
}

cw_request cw_request_fill(const cw_fill_parameters *parameters)
{
    if (!parameters || !parameters->width || !parameters->height)
        return invalid;
    cw_api_transfer transfer = {.to = parameters->dst,
                                .to_pitch = parameters->pitch,
                                .width = parameters->width,
                                .height = parameters->height};
    return (cw_request){
        .work = {CW_NODE_FILL, .fill = {transfer, parameters->value, parameters->elementSize}}};
}

cw_request cw_request_host(const cw_host_parameters *parameters)
{
    if (!parameters)
        return invalid;
    cw_host_call call = {.function = parameters->fn, .data = parameters->userData};
    return (cw_request){.work = {CW_NODE_HOST, .host = call}};
}

cw_request cw_request_allocation(const cw_context *context, cw_allocation_parameters *parameters)
{
    static atomic_bool said;
    if (!parameters || (parameters->accessDescCount && !parameters->accessDescs))
        return invalid;
    cw_result refusal = cw_memory_class_check(context, &parameters->poolProps.class_of);
    for (size_t i = 0; i < parameters->accessDescCount && !refusal; i++) {
        const uint32_t owner = cw_acting_gpu();
        refusal = cw_location_check(context, &parameters->accessDescs[i].location);
        if (!refusal && cw_acting_gpu() != owner)
            refusal = cw_unsupported("access by another GPU to a graph's allocation", &said);
    }
    return (cw_request){.refusal = refusal,
                        .work = {CW_NODE_ALLOCATE, .memory.bytes = parameters->bytesize},
                        .address_out = &parameters->dptr};
}

cw_request cw_request_free(uint64_t address)
{
    return (cw_request){.work = {CW_NODE_FREE, .memory.address = address}};
}

cw_request cw_request_child(cw_handle graph)
{
    return (cw_request){.work.type = CW_NODE_CHILD, .child = graph};
}

cw_request cw_request_event(cw_node_type type, cw_handle event)
{
    return (cw_request){.work = {type, .event = event}};
}

cw_request cw_request_copy(cw_api_transfer transfer, cw_direction direction, const void *wording,
                           size_t wording_bytes)
{
    cw_request request = {.work = {CW_NODE_COPY, .copy = {.transfer = transfer,
                                                          .direction = direction,
                                                          .wording_bytes = wording_bytes}}};
    if (wording)
        memcpy(request.work.copy.wording, wording, wording_bytes);
    return request;
}

static cw_request request_owned_child(const cw_child_parameters *parameters)
{
    cw_request request = cw_request_child(parameters->graph);
    request.moves_child = parameters->ownership == MOVE_CHILD;
    return parameters->ownership > MOVE_CHILD ? invalid : request;
}

static cw_request request_conditional(cw_conditional_parameters *parameters)
{
    return (cw_request){
        .work = {CW_NODE_CONDITIONAL, .conditional = {parameters->handle, parameters->type}},
        .branch_count = parameters->size,
        .bodies_out = &parameters->phGraph_out};
}

cw_request cw_request_other(const cw_context *context, cw_node_parameters *parameters)
{
    static atomic_bool said;
    switch (parameters ? parameters->type : -1) {
    case CW_NODE_FILL: return cw_request_fill(&parameters->fill);
    case CW_NODE_HOST: return cw_request_host(&parameters->host);
    case CW_NODE_CHILD: return request_owned_child(&parameters->child);
    case CW_NODE_EMPTY: return (cw_request){.work.type = CW_NODE_EMPTY};
    case CW_NODE_WAIT: return cw_request_event(CW_NODE_WAIT, parameters->event);
    case CW_NODE_RECORD: return cw_request_event(CW_NODE_RECORD, parameters->event);
    case CW_NODE_ALLOCATE: return cw_request_allocation(context, &parameters->allocation);
    case CW_NODE_FREE: return cw_request_free(parameters->freed);
    case CW_NODE_CONDITIONAL: return request_conditional(&parameters->conditional);
    case SIGNAL_SEMAPHORES:
    case WAIT_FOR_SEMAPHORES:
    case MEMORY_OPERATIONS:
        return (cw_request){.refusal = cw_unsupported(
                                "a graph node for semaphores or stream memory operations", &said)};
    default: return invalid;
    }
}

// NULL unless there is a place for the answer too.
static const cw_work *work_for(const cw_context *context, cw_handle node, cw_node_type type,
                               const void *answer)
{
    return answer ? cw_node_work(context, node, type) : NULL;
}

static cw_result invalid_unless(const cw_work *found)
{
    return found ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

cw_result cw_node_get_kernel(cw_context *context, cw_handle node, cw_kernel_parameters *parameters)
{
    const cw_work *work = work_for(context, node, CW_NODE_KERNEL, parameters);
    if (work) {
        const cw_launch_shape *shape = &work->kernel.shape;
        *parameters = (cw_kernel_parameters){.func = work->kernel.key,
                                             .gridDim = shape->grid,
                                             .blockDim = shape->block,
                                             .sharedMemBytes = (unsigned)shape->shared_bytes,
                                             .kernelParams = work->kernel.arguments};
    }
    return invalid_unless(work);
}

cw_result cw_node_get_fill(cw_context *context, cw_handle node, cw_fill_parameters *parameters)
{
    const cw_work *work = work_for(context, node, CW_NODE_FILL, parameters);
    if (work) {
        const cw_api_transfer *rows = &work->fill.transfer;
        *parameters = (cw_fill_parameters){rows->to,         rows->to_pitch,
                                           work->fill.value, work->fill.element_bytes,
                                           rows->width,      rows->height};
    }
    return invalid_unless(work);
}

cw_result cw_node_get_host(cw_context *context, cw_handle node, cw_host_parameters *parameters)
{
    const cw_work *work = work_for(context, node, CW_NODE_HOST, parameters);
    if (work)
        *parameters = (cw_host_parameters){work->host.function, work->host.data};
    return invalid_unless(work);
}

cw_result cw_node_get_allocation(cw_context *context, cw_handle node,
                                 cw_allocation_parameters *parameters)
{
    const cw_work *work = work_for(context, node, CW_NODE_ALLOCATE, parameters);
    if (work)
        *parameters = (cw_allocation_parameters){
            .poolProps.class_of = {.type = PINNED_ALLOCATION, .location.type = CW_LOCATION_DEVICE},
            .bytesize = work->memory.bytes,
            .dptr = work->memory.address};
    return invalid_unless(work);
}

cw_result cw_node_get_freed(cw_context *context, cw_handle node, uint64_t *address)
{
    const cw_work *work = work_for(context, node, CW_NODE_FREE, address);
    if (work)
        *address = work->memory.address;
    return invalid_unless(work);
}

cw_result cw_node_get_event(cw_context *context, cw_handle node, cw_node_type type,
                            cw_handle *event)
{
    const cw_work *work = work_for(context, node, type, event);
    if (work)
        *event = work->event;
    return invalid_unless(work);
}
