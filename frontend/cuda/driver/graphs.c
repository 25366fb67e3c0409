// Entry points for graphs and stream capture. Their handles are the runtime's too. There is one
// GPU, so a context that comes after the other parameters is left unread.
#include "frontend/cuda/driver/boxes.h"
#include "frontend/cuda/driver/contexts.h"
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/graph/entries.h"
#include "frontend/cuda/memory.h"

// CUDA_KERNEL_NODE_PARAMS_v2
typedef struct kernel_parameters {
    cw_kernel_parameters first;
    const void *kern; // is meant if `func` is NULL
    cw_handle ctx;
} kernel_parameters;

static cw_request request_kernel(const kernel_parameters *kernel)
{
    cw_request request = cw_request_kernel(kernel ? &kernel->first : NULL);
    if (kernel && !kernel->first.func)
        request.work.kernel.key = kernel->kern;
    return request;
}

static cw_result get_kernel(cw_context *context, cw_handle node, kernel_parameters *kernel)
{
    cw_result result = cw_node_get_kernel(context, node, kernel ? &kernel->first : NULL);
    if (kernel && !result) {
        kernel->kern = kernel->first.func;
        kernel->ctx = cw_cu_context_on(cw_node_work(context, node, CW_NODE_KERNEL)->kernel.gpu);
    }
    return result;
}

static cw_request request_box(cw_context *context, const cw_cu_copy_3d *copy)
{
    cw_api_transfer transfer;
    cw_result refusal = cw_cu_copy_3d_resolve(context, copy, &transfer);
    return refusal ? (cw_request){.refusal = refusal}
                   : cw_request_copy(transfer, CW_ANY_DIRECTION, copy, sizeof *copy);
}

static cw_request request_any(cw_context *context, cw_node_parameters *any)
{
    if (any && any->type == CW_NODE_KERNEL)
        return request_kernel((const kernel_parameters *)&any->kernel);
    if (any && any->type == CW_NODE_COPY)
        return request_box(context, any->copy.flags ? NULL : (const void *)any->copy.copyParams);
    return cw_request_other(context, any);
}

static cw_cu_volume volume_of(const cw_api_transfer *transfer, uint64_t address, uint64_t pitch,
                              uint64_t slice_pitch)
{
    const bool on_device = cw_is_device_address(address);
    return (cw_cu_volume){.MemoryType = on_device ? CW_CU_DEVICE : CW_CU_HOST,
                          .Host = on_device ? NULL : cw_pointer(address),
                          .Device = on_device ? address : 0,
                          .Pitch = pitch,
                          .Height = cw_slice_rows(transfer, pitch, slice_pitch)};
}

static cw_result get_copy(cw_context *context, cw_handle node, cw_cu_copy_3d *copy)
{
    const cw_work *work = cw_node_work(context, node, CW_NODE_COPY);
    if (!work || !copy)
        return CW_CUDA_INVALID_VALUE;
    const cw_api_transfer *box = &work->copy.transfer;
    if (work->copy.wording_bytes == sizeof *copy)
        memcpy(copy, work->copy.wording, sizeof *copy);
    else
        *copy = (cw_cu_copy_3d){volume_of(box, box->from, box->from_pitch, box->from_slice_pitch),
                                volume_of(box, box->to, box->to_pitch, box->to_slice_pitch),
                                box->width, box->height, cw_max(box->depth, 1)};
    return CW_CUDA_SUCCESS;
}

static cw_result instantiate_logging(cw_context *context, cw_handle *made, cw_handle graph,
                                     cw_handle *culprit, char *log, size_t log_bytes)
{
    if (log && log_bytes)
        log[0] = '\0';
    return cw_graph_instantiate(context, made, graph, 0, culprit);
}

static cw_result update_by_parts(cw_context *context, cw_handle executable, cw_handle graph,
                                 cw_handle *culprit, int *verdict)
{
    cw_update_outcome outcome;
    cw_result result = cw_executable_update(context, executable, graph, &outcome);
    if (culprit)
        *culprit = outcome.errorNode;
    if (verdict)
        *verdict = outcome.result;
    return result;
}

#define GRAPH_ENTRY(name, parameters, call) CW_CU_ENTRY(cu##name, NO_FAULT, parameters, call)
#define GRAPH_STREAM_ENTRY(name, parameters, call) \
    CW_CU_STREAM_ENTRY(cu##name, _ptsz, parameters, stream, call)
#define MEANT on

// clang-format off
CW_GRAPH_ENTRIES(_v2)
CW_EDGE_ENTRIES(, _v2, NULL, CW_WITHOUT_EDGE_DATA)
CW_EDGE_ENTRIES(_v2, _v3, data, CW_WITH_EDGE_DATA)

CW_NODE_ENTRIES(Kernel, _v2, request_kernel(kernel), const kernel_parameters *kernel)
GRAPH_ENTRY(GraphKernelNodeGetParams_v2, (cw_handle node, kernel_parameters *kernel),
    get_kernel(context, node, kernel))

CW_NODE_ENTRIES(Memcpy, , request_box(context, copy), const cw_cu_copy_3d *copy)
GRAPH_ENTRY(GraphMemcpyNodeGetParams, (cw_handle node, cw_cu_copy_3d *copy),
    get_copy(context, node, copy))

GRAPH_ENTRY(GraphConditionalHandleCreate,
    (uint64_t *handle, cw_handle graph, __attribute__((unused)) cw_handle owner,
     unsigned first_value, unsigned flags),
    cw_condition_create(context, handle, graph, first_value, flags))

GRAPH_ENTRY(GraphInstantiate_v2,
    (cw_handle *made, cw_handle graph, cw_handle *culprit, char *log, size_t log_bytes),
    instantiate_logging(context, made, graph, culprit, log, log_bytes))
CW_CU_ALIAS(cuGraphInstantiate, cuGraphInstantiate_v2)

CW_CU_STREAM_ENTRY(cuGraphInstantiateWithParams, _ptsz,
    (cw_handle *made, cw_handle graph, cw_instantiation *how), how ? how->uploadStream : 0,
    cw_graph_instantiate_with(context, made, graph, how, on))

GRAPH_ENTRY(GraphExecUpdate,
    (cw_handle executable, cw_handle graph, cw_handle *culprit, int *verdict),
    update_by_parts(context, executable, graph, culprit, verdict))

GRAPH_STREAM_ENTRY(StreamBeginCapture, (cw_handle stream),
    cw_capture_begin(context, on, CW_CAPTURE_GLOBAL))

GRAPH_STREAM_ENTRY(StreamGetCaptureInfo, (cw_handle stream, int *status, uint64_t *id),
    cw_capture_describe(context, on, (cw_capture_answers){.status = status, .id = id}))
// clang-format on
