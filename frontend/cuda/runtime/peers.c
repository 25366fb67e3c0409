// Entry points about several devices.
#include "frontend/cuda/attributes.h"
#include "frontend/cuda/copies.h"
#include "frontend/cuda/peer_access.h"
#include "frontend/cuda/runtime/entry.h"

// The addresses tell whose the memory is.
static cw_result copy(cw_context *context, void *to, int to_device, const void *from,
                      int from_device, size_t bytes, cw_handle stream)
{
    if (!cw_has_gpu(context, to_device) || !cw_has_gpu(context, from_device))
        return CW_CUDA_INVALID_DEVICE;
    const cw_api_transfer transfer = {.to = (uintptr_t)to,
                                      .from = (uintptr_t)from,
                                      .width = bytes,
                                      .height = 1,
                                      .stream = stream};
    return cw_copy(context, transfer, CW_DEVICE_TO_DEVICE);
}

// Every device can be used, so the first in the list is.
CW_EXPORT cw_result cudaSetValidDevices(const int *devices, int count)
{
    if (count < 0 || (count && !devices) || !cw_process_has_gpu(count - (count > 0)))
        return cw_runtime_note(CW_CUDA_INVALID_VALUE);
    for (int i = 0; i < count; i++)
        if (!cw_process_has_gpu(devices[i]))
            return cw_runtime_note(CW_CUDA_INVALID_DEVICE);
    if (count)
        cw_choose_gpu((uint32_t)devices[0]);
    return cw_runtime_note(CW_CUDA_SUCCESS);
}

CW_EXPORT cw_result cudaDeviceGetPCIBusId(char *text, int room, int device)
{
    return cw_runtime_note(cw_process_has_gpu(device)
                               ? cw_bus_id_print((uint32_t)device, text, room)
                               : CW_CUDA_INVALID_DEVICE);
}

CW_EXPORT cw_result cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    return cw_runtime_note(cw_bus_id_find(cw_process_gpu_count(), device, text));
}

// clang-format off
CW_ENTRY(cudaDeviceEnablePeerAccess, (int peer, unsigned flags),
    cw_peer_access_enable(context, peer, flags))

CW_ENTRY(cudaDeviceDisablePeerAccess, (int peer), cw_peer_access_disable(context, peer))

CW_ENTRY(cudaDeviceGetP2PAttribute, (int *value, unsigned attribute, int device, int peer),
    cw_peer_attribute(context, value, attribute, device, peer))

CW_ENTRY(cudaDeviceGetP2PAtomicCapabilities,
    (unsigned *capabilities, const unsigned *operations, unsigned count, int device, int peer),
    cw_peer_atomics(context, capabilities, operations, count, device, peer))

CW_ENTRY(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t bytes),
    copy(context, to, to_device, from, from_device, bytes, CW_STREAM_LEGACY))

CW_ENTRY(cudaMemcpyPeerAsync,
    (void *to, int to_device, const void *from, int from_device, size_t bytes, cw_handle stream),
    copy(context, to, to_device, from, from_device, bytes, stream))
// clang-format on
