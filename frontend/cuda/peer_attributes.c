// What two GPUs can do with each other's memory.
#include "frontend/cuda/peer_access.h"

// CUdevice_P2PAttribute
enum { PERFORMANCE_RANK = 1, ACCESS_SUPPORTED, NATIVE_ATOMICS, ARRAY_ACCESS, PARTIAL_ATOMICS };

static bool are_two_gpus(const cw_context *context, int device, int peer)
{
    return cw_has_gpu(context, device) && cw_has_gpu(context, peer) && device != peer;
}

// NVLink carries every atomic that PTX has for global memory.
cw_result cw_peer_atomics(const cw_context *context, unsigned *capabilities,
                          const unsigned *operations, unsigned count, int device, int peer)
{
    enum { SIGNED = 1, UNSIGNED = 2, REDUCTION = 4, B32 = 8, B64 = 16, B128 = 32, VECTOR = 64 };
    enum { WORDS = SIGNED | UNSIGNED | B32 | B64, USUAL = WORDS | REDUCTION, SWAPS = WORDS | B128 };
    enum {
        COUNTERS = UNSIGNED | B32 | REDUCTION,
        FLOATS = SIGNED | B32 | B64 | VECTOR | REDUCTION
    };
    // Add, min, max, inc, dec, and, or, xor, exchange, cas; then the add, min and max of floats.
    static const unsigned native[] = {USUAL, USUAL, USUAL, COUNTERS, COUNTERS, USUAL, USUAL,
                                      USUAL, SWAPS, SWAPS, FLOATS,   0,        0};
    if (!are_two_gpus(context, device, peer))
        return CW_CUDA_INVALID_DEVICE;
    bool valid = capabilities && operations && count;
    for (unsigned i = 0; valid && i < count; i++)
        if ((valid = operations[i] < CW_COUNT_OF(native)))
            capabilities[i] = native[operations[i]];
    return valid ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

cw_result cw_peer_attribute(const cw_context *context, int *value, unsigned attribute, int device,
                            int peer)
{
    if (!are_two_gpus(context, device, peer))
        return CW_CUDA_INVALID_DEVICE;
    if (!value || attribute < PERFORMANCE_RANK || attribute > PARTIAL_ATOMICS)
        return CW_CUDA_INVALID_VALUE;
    *value = attribute == ACCESS_SUPPORTED || attribute == NATIVE_ATOMICS;
    return CW_CUDA_SUCCESS;
}
