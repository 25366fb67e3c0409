// Entry points about several devices.
#include "frontend/cuda/attributes.h"
#include "frontend/cuda/copies.h"
#include "frontend/cuda/driver/contexts.h"
#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/peer_access.h"

static cw_result copy(cw_context *context, uint64_t to, cw_handle to_owner, uint64_t from,
                      cw_handle from_owner, size_t bytes, cw_handle stream)
{
    const cw_api_transfer transfer = {
        .to = to, .from = from, .width = bytes, .height = 1, .stream = stream};
    cw_result result = cw_cu_context_check(to_owner);
    if (!result)
        result = cw_cu_context_check(from_owner);
    return result ? result : cw_copy(context, transfer, CW_DEVICE_TO_DEVICE);
}

// Contexts on one GPU are no peers.
static cw_result set_access(cw_context *context, cw_handle peer, bool enables, unsigned flags)
{
    const cw_result result = cw_cu_context_check(peer);
    const int gpu = (int)cw_cu_context_gpu(peer);
    if (result || gpu == (int)cw_acting_gpu())
        return result ? result : enables ? CW_CUDA_PEER_UNSUPPORTED : CW_CUDA_PEER_NOT_ENABLED;
    return enables ? cw_peer_access_enable(context, gpu, flags)
                   : cw_peer_access_disable(context, gpu);
}

// clang-format off
CW_CU_STREAM_ENTRY(cuMemcpyPeer, _ptds,
    (uint64_t to, cw_handle to_owner, uint64_t from, cw_handle from_owner, size_t bytes), 0,
    copy(context, to, to_owner, from, from_owner, bytes, on))

CW_CU_STREAM_ENTRY(cuMemcpyPeerAsync, _ptsz,
    (uint64_t to, cw_handle to_owner, uint64_t from, cw_handle from_owner, size_t bytes,
     cw_handle stream), stream,
    copy(context, to, to_owner, from, from_owner, bytes, on))

CW_CU_ENTRY(cuDeviceGetPCIBusId, INIT, (char *text, int room, int device),
    cw_has_gpu(context, device) ? cw_bus_id_print((uint32_t)device, text, room)
                                : CW_CUDA_INVALID_DEVICE)

CW_CU_ENTRY(cuDeviceGetByPCIBusId, INIT, (int *device, const char *text),
    cw_bus_id_find(context->gpu_count, device, text))

CW_CU_ENTRY(cuDeviceGetP2PAttribute, INIT, (int *value, unsigned attribute, int device, int peer),
    cw_peer_attribute(context, value, attribute, device, peer))

CW_CU_ENTRY(cuDeviceGetP2PAtomicCapabilities, INIT,
    (unsigned *capabilities, const unsigned *operations, unsigned count, int device, int peer),
    cw_peer_atomics(context, capabilities, operations, count, device, peer))

CW_CU_ENTRY(cuCtxEnablePeerAccess, CONTEXT, (cw_handle peer, unsigned flags),
    set_access(context, peer, true, flags))

CW_CU_ENTRY(cuCtxDisablePeerAccess, CONTEXT, (cw_handle peer), set_access(context, peer, false, 0))
// clang-format on
