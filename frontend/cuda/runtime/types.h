// The structures of the CUDA 13 runtime's binary interface. Members that are filled in keep CUDA's
// names, so that a test can hold each against the toolkit's headers.
#ifndef CW_RUNTIME_TYPES_H
#define CW_RUNTIME_TYPES_H

#include "frontend/cuda/launch.h"
#include "frontend/cuda/texture_limits.h"

enum { CW_RUNTIME_MAJOR = 13, CW_RUNTIME_VERSION = 13000 };

// What nvcc's generated code registers for each translation unit.
typedef struct cw_fatbin_wrapper {
    uint32_t magic, version;
    const void *fatbin, *relocatable_parts;
} cw_fatbin_wrapper;

enum { CW_WRAPPER_MAGIC = 0x466243B1, CW_WRAPPER_WHOLE_PROGRAM = 1 };

// cudaDeviceProp. The unnamed stretches describe features that are absent, and stay 0.
typedef struct cw_device_properties {
    char name[256];
    char uuid[16], local_identifiers[16];
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int multiProcessorCount;
    int integrated, canMapHostMemory;
    int maxTexture1D, maxTexture1DMipmap, maxTexture2D[2], maxTexture2DMipmap[2];
    int maxTexture2DLinear[3], maxTexture2DGather[2], maxTexture3D[3], maxTexture3DAlt[3];
    int maxTextureCubemap, maxTexture1DLayered[2], maxTexture2DLayered[3];
    int maxTextureCubemapLayered[2];
    int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2];
    int maxSurface2DLayered[3], maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
    size_t surfaceAlignment;
    int concurrentKernels;
    int ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver;
    int asyncEngineCount, unifiedAddressing, memoryBusWidth, l2CacheSize;
    int persistingL2CacheMaxSize;
    int maxThreadsPerMultiProcessor;
    int streamPrioritiesSupported;
    int globalL1CacheSupported, localL1CacheSupported;
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor;
    int managedMemory;
    int board[2];
    int hostNativeAtomicSupported, pageableMemoryAccess, concurrentManagedAccess;
    int computePreemptionSupported, canUseHostPointerForRegisteredMem;
    int cooperativeLaunch;
    size_t sharedMemPerBlockOptin;
    int page_tables[2];
    int maxBlocksPerMultiProcessor;
    int accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported;
    int sparseCudaArraySupported, hostRegisterReadOnlySupported, timelineSemaphoreInteropSupported;
    int memoryPoolsSupported;
    int later_features[71];
} cw_device_properties;

// X(member, cw_attribute): the members that repeat an attribute.
#define CW_PROPERTIES(X)                                    \
    CW_TEXTURE_LIMITS(CW_LIMIT_AS_PROPERTY, X)              \
    X(sharedMemPerBlock, BLOCK_SHARED)                      \
    X(regsPerBlock, BLOCK_REGISTERS)                        \
    X(pciBusID, BUS)                                        \
    X(warpSize, WARP_SIZE)                                  \
    X(memPitch, PITCH)                                      \
    X(maxThreadsPerBlock, BLOCK_THREADS)                    \
    X(maxThreadsDim[0], BLOCK_X)                            \
    X(maxThreadsDim[1], BLOCK_Y)                            \
    X(maxThreadsDim[2], BLOCK_Z)                            \
    X(maxGridSize[0], GRID_X)                               \
    X(maxGridSize[1], GRID_Y)                               \
    X(maxGridSize[2], GRID_Z)                               \
    X(totalConstMem, CONSTANT_BYTES)                        \
    X(major, MAJOR)                                         \
    X(minor, MINOR)                                         \
    X(textureAlignment, TEXTURE_ALIGNMENT)                  \
    X(texturePitchAlignment, TEXTURE_PITCH_ALIGNMENT)       \
    X(multiProcessorCount, SM_COUNT)                        \
    X(surfaceAlignment, SURFACE_ALIGNMENT)                  \
    X(concurrentKernels, CONCURRENT_KERNELS)                \
    X(asyncEngineCount, COPY_ENGINES)                       \
    X(unifiedAddressing, UNIFIED_ADDRESSING)                \
    X(memoryBusWidth, MEMORY_BUS)                           \
    X(l2CacheSize, L2_BYTES)                                \
    X(maxThreadsPerMultiProcessor, SM_THREADS)              \
    X(globalL1CacheSupported, GLOBAL_L1)                    \
    X(localL1CacheSupported, LOCAL_L1)                      \
    X(sharedMemPerMultiprocessor, SM_SHARED)                \
    X(regsPerMultiprocessor, SM_REGISTERS)                  \
    X(sharedMemPerBlockOptin, BLOCK_SHARED_OPTIN)           \
    X(maxBlocksPerMultiProcessor, SM_BLOCKS)                \
    X(reservedSharedMemPerBlock, RESERVED_SHARED)           \
    X(persistingL2CacheMaxSize, PERSISTING_L2)              \
    X(accessPolicyMaxWindowSize, ACCESS_WINDOW)             \
    X(streamPrioritiesSupported, PRIORITIES)                \
    X(cooperativeLaunch, COOPERATIVE_LAUNCH)                \
    X(memoryPoolsSupported, POOLS)                          \
    X(canMapHostMemory, MAP_HOST)                           \
    X(managedMemory, MANAGED)                               \
    X(hostNativeAtomicSupported, HOST_ATOMICS)              \
    X(concurrentManagedAccess, CONCURRENT_MANAGED)          \
    X(canUseHostPointerForRegisteredMem, SAME_HOST_POINTER) \
    X(hostRegisterReadOnlySupported, REGISTER_READ_ONLY)    \
    X(hostRegisterSupported, HOST_REGISTER)

// cudaFuncAttributes
typedef struct cw_function_attributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA;
    int maxDynamicSharedSizeBytes, preferredShmemCarveout;
    int clusters_and_reserved[22];
} cw_function_attributes;

enum { CW_MEMORY_UNREGISTERED, CW_MEMORY_HOST, CW_MEMORY_DEVICE, CW_MEMORY_MANAGED };

// cudaPointerAttributes
typedef struct cw_pointer_attributes {
    int type, device;
    const void *devicePointer, *hostPointer;
    long reserved[8];
} cw_pointer_attributes;

// cudaLaunchConfig_t
typedef struct cw_launch_config {
    cw_launch_shape shape;
    const void *attrs;
    unsigned numAttrs;
} cw_launch_config;

// cudaChannelFormatDesc
typedef struct cw_channel_format {
    int x, y, z, w, f;
} cw_channel_format;

#endif
