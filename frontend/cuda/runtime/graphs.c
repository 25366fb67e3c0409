// Entry points for graphs and stream capture.
#include "frontend/cuda/graph/entries.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/runtime/boxes.h"
#include "frontend/cuda/runtime/copies.h"
#include "frontend/cuda/runtime/entry.h"

static cw_request request_box(cw_context *context, const cw_copy_3d *copy)
{
    cw_api_transfer transfer;
    cw_direction direction;
    cw_result refusal = cw_copy_3d_resolve(context, copy, &transfer, &direction);
    return refusal ? (cw_request){.refusal = refusal}
                   : cw_request_copy(transfer, direction, copy, sizeof *copy);
}

static cw_request request_line(uint64_t to, uint64_t from, size_t bytes, cw_direction direction)
{
    return cw_request_copy((cw_api_transfer){.to = to, .from = from, .width = bytes, .height = 1},
                           direction, NULL, 0);
}

static cw_request request_symbol(cw_context *context, cw_symbol_use use, uint64_t other,
                                 size_t bytes, cw_direction direction)
{
    cw_request request = request_line(other, other, bytes, direction);
    request.refusal = cw_symbol_place(context, use, direction, &request.work.copy.transfer);
    return request;
}

static cw_request request_any(cw_context *context, cw_node_parameters *any)
{
    if (any && any->type == CW_NODE_KERNEL)
        return cw_request_kernel(&any->kernel);
    if (any && any->type == CW_NODE_COPY)
        return request_box(context, any->copy.flags ? NULL : (const void *)any->copy.copyParams);
    return cw_request_other(context, any);
}

static cw_copy_3d_side side_of(const cw_api_transfer *transfer, uint64_t address, uint64_t pitch,
                               uint64_t slice_pitch)
{
    return (cw_copy_3d_side){.Ptr = {cw_pointer(address), pitch, transfer->width,
                                     cw_slice_rows(transfer, pitch, slice_pitch)}};
}

static cw_result get_copy(cw_context *context, cw_handle node, cw_copy_3d *copy)
{
    const cw_work *work = cw_node_work(context, node, CW_NODE_COPY);
    if (!work || !copy)
        return CW_CUDA_INVALID_VALUE;
    const cw_api_transfer *box = &work->copy.transfer;
    if (work->copy.wording_bytes == sizeof *copy)
        memcpy(copy, work->copy.wording, sizeof *copy);
    else
        *copy = (cw_copy_3d){.src = side_of(box, box->from, box->from_pitch, box->from_slice_pitch),
                             .dst = side_of(box, box->to, box->to_pitch, box->to_slice_pitch),
                             .extent = {box->width, box->height, cw_max(box->depth, 1)},
                             .kind = work->copy.direction};
    return CW_CUDA_SUCCESS;
}

#define GRAPH_ENTRY(name, parameters, call) CW_ENTRY(cuda##name, parameters, call)
#define GRAPH_STREAM_ENTRY(name, parameters, call) \
    CW_STREAM_ENTRY(cuda##name, _ptsz, parameters, call)
#define MEANT ON(stream)

// clang-format off
CW_GRAPH_ENTRIES()
CW_EDGE_ENTRIES(, , data, CW_WITH_EDGE_DATA)

CW_NODE_ENTRIES(Memcpy, , request_box(context, copy), const cw_copy_3d *copy)

CW_NODE_ENTRIES(Memcpy, 1D, request_line(to, from, bytes, direction),
    uint64_t to, uint64_t from, size_t bytes, cw_direction direction)

CW_NODE_ENTRIES(Memcpy, ToSymbol,
    request_symbol(context, (cw_symbol_use){symbol, offset, true}, from, bytes, direction),
    const void *symbol, uint64_t from, size_t bytes, size_t offset, cw_direction direction)

CW_NODE_ENTRIES(Memcpy, FromSymbol,
    request_symbol(context, (cw_symbol_use){symbol, offset, false}, to, bytes, direction),
    uint64_t to, const void *symbol, size_t bytes, size_t offset, cw_direction direction)

CW_ENTRY(cudaGraphMemcpyNodeGetParams, (cw_handle node, cw_copy_3d *copy),
    get_copy(context, node, copy))

CW_ENTRY(cudaGraphConditionalHandleCreate,
    (uint64_t *handle, cw_handle graph, unsigned first_value, unsigned flags),
    cw_condition_create(context, handle, graph, first_value, flags))

CW_ENTRY(cudaGraphInstantiate, (cw_handle *made, cw_handle graph, uint64_t flags),
    cw_graph_instantiate(context, made, graph, flags, NULL))

CW_STREAM_ENTRY(cudaGraphInstantiateWithParams, _ptsz,
    (cw_handle *made, cw_handle graph, cw_instantiation *how),
    cw_graph_instantiate_with(context, made, graph, how, default_stream))
// clang-format on
