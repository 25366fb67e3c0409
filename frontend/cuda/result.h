// What a CUDA call returns. The numbers, names and texts are those that programs expect.
#ifndef CW_RESULT_H
#define CW_RESULT_H

// X(NAME, number, name in the runtime API, text)
// clang-format off
#define CW_RESULTS(X) \
    X(SUCCESS, 0, cudaSuccess, "no error") \
    X(INVALID_VALUE, 1, cudaErrorInvalidValue, "invalid argument") \
    X(NO_MEMORY, 2, cudaErrorMemoryAllocation, "out of memory") \
    X(NOT_INITIALIZED, 3, cudaErrorInitializationError, "initialization error") \
    X(UNLOADING, 4, cudaErrorCudartUnloading, "driver shutting down") \
    X(INVALID_CONFIGURATION, 9, cudaErrorInvalidConfiguration, "invalid configuration argument") \
    X(INVALID_PITCH, 12, cudaErrorInvalidPitchValue, "invalid pitch argument") \
    X(INVALID_SYMBOL, 13, cudaErrorInvalidSymbol, "invalid device symbol") \
    X(INVALID_DEVICE_POINTER, 17, cudaErrorInvalidDevicePointer, "invalid device pointer") \
    X(INVALID_CHANNELS, 20, cudaErrorInvalidChannelDescriptor, "invalid channel descriptor") \
    X(INVALID_DIRECTION, 21, cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy") \
    X(INVALID_FILTER, 26, cudaErrorInvalidFilterSetting, "linear filtering not supported for non-float type") \
    X(MISSING_CONFIGURATION, 52, cudaErrorMissingConfiguration, "__global__ function call is not configured") \
    X(INVALID_FUNCTION, 98, cudaErrorInvalidDeviceFunction, "invalid device function") \
    X(NO_DEVICE, 100, cudaErrorNoDevice, "no CUDA-capable device is detected") \
    X(INVALID_DEVICE, 101, cudaErrorInvalidDevice, "invalid device ordinal") \
    X(INVALID_IMAGE, 200, cudaErrorInvalidKernelImage, "device kernel image is invalid") \
    X(INVALID_CONTEXT, 201, cudaErrorDeviceUninitialized, "invalid device context") \
    X(NO_KERNEL_IMAGE, 209, cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device") \
    X(UNSUPPORTED_LIMIT, 215, cudaErrorUnsupportedLimit, "limit is not supported on this architecture") \
    X(PEER_UNSUPPORTED, 217, cudaErrorPeerAccessUnsupported, "peer access is not supported between these two devices") \
    X(INVALID_PTX, 218, cudaErrorInvalidPtx, "a PTX JIT compilation failed") \
    X(FILE_NOT_FOUND, 301, cudaErrorFileNotFound, "file not found") \
    X(OPERATING_SYSTEM, 304, cudaErrorOperatingSystem, "OS call failed or operation not supported on this OS") \
    X(INVALID_HANDLE, 400, cudaErrorInvalidResourceHandle, "invalid resource handle") \
    X(ILLEGAL_STATE, 401, cudaErrorIllegalState, "the operation cannot be performed in the present state") \
    X(LOSSY_QUERY, 402, cudaErrorLossyQuery, "attempted introspection would be semantically lossy") \
    X(NOT_FOUND, 500, cudaErrorSymbolNotFound, "named symbol not found") \
    X(NOT_READY, 600, cudaErrorNotReady, "device not ready") \
    X(ILLEGAL_ADDRESS, 700, cudaErrorIllegalAddress, "an illegal memory access was encountered") \
    X(NO_RESOURCES, 701, cudaErrorLaunchOutOfResources, "too many resources requested for launch") \
    X(PEER_ENABLED, 704, cudaErrorPeerAccessAlreadyEnabled, "peer access is already enabled") \
    X(PEER_NOT_ENABLED, 705, cudaErrorPeerAccessNotEnabled, "peer access has not been enabled") \
    X(CONTEXT_DESTROYED, 709, cudaErrorContextIsDestroyed, "context is destroyed") \
    X(ASSERT, 710, cudaErrorAssert, "device-side assert triggered") \
    X(ALREADY_PINNED, 712, cudaErrorHostMemoryAlreadyRegistered, "part or all of the requested memory range is already mapped") \
    X(NOT_PINNED, 713, cudaErrorHostMemoryNotRegistered, "pointer does not correspond to a registered memory region") \
    X(MISALIGNED, 716, cudaErrorMisalignedAddress, "misaligned address") \
    X(LAUNCH_FAILURE, 719, cudaErrorLaunchFailure, "unspecified launch failure") \
    X(GRID_TOO_LARGE, 720, cudaErrorCooperativeLaunchTooLarge, "too many blocks in cooperative launch") \
    X(NOT_PERMITTED, 800, cudaErrorNotPermitted, "operation not permitted") \
    X(NOT_SUPPORTED, 801, cudaErrorNotSupported, "operation not supported") \
    X(CAPTURE_UNSUPPORTED, 900, cudaErrorStreamCaptureUnsupported, "operation not permitted when stream is capturing") \
    X(CAPTURE_INVALIDATED, 901, cudaErrorStreamCaptureInvalidated, "operation failed due to a previous error during capture") \
    X(CAPTURE_MERGE, 902, cudaErrorStreamCaptureMerge, "operation would result in a merge of separate capture sequences") \
    X(CAPTURE_UNMATCHED, 903, cudaErrorStreamCaptureUnmatched, "capture was not ended in the same stream as it began") \
    X(CAPTURE_UNJOINED, 904, cudaErrorStreamCaptureUnjoined, "capturing stream has unjoined work") \
    X(CAPTURE_ISOLATION, 905, cudaErrorStreamCaptureIsolation, "dependency created on uncaptured work in another stream") \
    X(CAPTURE_IMPLICIT, 906, cudaErrorStreamCaptureImplicit, "operation would make the legacy stream depend on a capturing blocking stream") \
    X(CAPTURED_EVENT, 907, cudaErrorCapturedEvent, "operation not permitted on an event last recorded in a capturing stream") \
    X(CAPTURE_WRONG_THREAD, 908, cudaErrorStreamCaptureWrongThread, "attempt to terminate a thread-local capture sequence from another thread") \
    X(GRAPH_UPDATE_FAILURE, 910, cudaErrorGraphExecUpdateFailure, "the graph update was not performed because it included changes which violated constraints specific to instantiated graph update") \
    X(UNKNOWN, 999, cudaErrorUnknown, "unknown error")
// clang-format on

// Zero is success, so `if (result) return result;` passes a failure on.
typedef enum cw_result {
#define X(name, number, runtime_name, text) CW_CUDA_##name = (number),
    CW_RESULTS(X)
#undef X
} cw_result;

#endif
