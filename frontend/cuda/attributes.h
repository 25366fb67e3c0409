// Device attributes, in the numbering that the runtime and driver APIs share.
#ifndef CW_ATTRIBUTES_H
#define CW_ATTRIBUTES_H

#include "frontend/cuda/current_gpu.h"
#include "frontend/cuda/result.h"
#include "frontend/cuda/texture_limits.h"
#include "gpu_model/host_port.h"

enum { CW_PITCH_ALIGNMENT = 512, CW_MAX_PITCH = INT32_MAX };

#define CW_USES_HOST_MEMORY (gpu->managed_page_bytes != 0)

// X(NAME, number, name after "cudaDevAttr", value). `gpu` is the cw_device_facts. Any other
// attribute is 0: a feature that is not there.
// clang-format off
#define CW_ATTRIBUTES(X) \
    CW_TEXTURE_LIMITS(CW_LIMIT_AS_ATTRIBUTE, X) \
    X(BLOCK_THREADS, 1, MaxThreadsPerBlock, CW_MAX_BLOCK_THREADS) \
    X(BUS, 33, PciBusId, cw_acting_gpu()) \
    X(BLOCK_X, 2, MaxBlockDimX, CW_MAX_BLOCK_THREADS) \
    X(BLOCK_Y, 3, MaxBlockDimY, CW_MAX_BLOCK_THREADS) \
    X(BLOCK_Z, 4, MaxBlockDimZ, 64) \
    X(GRID_X, 5, MaxGridDimX, INT32_MAX) \
    X(GRID_Y, 6, MaxGridDimY, UINT16_MAX) \
    X(GRID_Z, 7, MaxGridDimZ, UINT16_MAX) \
    X(BLOCK_SHARED, 8, MaxSharedMemoryPerBlock, gpu->shared_per_block) \
    X(CONSTANT_BYTES, 9, TotalConstantMemory, 65536) \
    X(WARP_SIZE, 10, WarpSize, CW_LANES) \
    X(PITCH, 11, MaxPitch, CW_MAX_PITCH) \
    X(BLOCK_REGISTERS, 12, MaxRegistersPerBlock, gpu->registers_per_sm) \
    X(CLOCK, 13, ClockRate, gpu->sm_clock_khz) \
    X(TEXTURE_ALIGNMENT, 14, TextureAlignment, CW_PITCH_ALIGNMENT) \
    X(COPY_OVERLAP, 15, GpuOverlap, 1) \
    X(SM_COUNT, 16, MultiProcessorCount, gpu->sm_count) \
    X(MAP_HOST, 19, CanMapHostMemory, CW_USES_HOST_MEMORY) \
    X(SURFACE_ALIGNMENT, 30, SurfaceAlignment, CW_PITCH_ALIGNMENT) \
    X(CONCURRENT_KERNELS, 31, ConcurrentKernels, 1) \
    X(MEMORY_CLOCK, 36, MemoryClockRate, gpu->memory_clock_khz) \
    X(MEMORY_BUS, 37, GlobalMemoryBusWidth, gpu->memory_bus_bits) \
    X(L2_BYTES, 38, L2CacheSize, gpu->l2_bytes) \
    X(SM_THREADS, 39, MaxThreadsPerMultiProcessor, gpu->warps_per_sm * CW_LANES) \
    X(COPY_ENGINES, 40, AsyncEngineCount, 2) \
    X(UNIFIED_ADDRESSING, 41, UnifiedAddressing, 1) \
    X(TEXTURE_PITCH_ALIGNMENT, 51, TexturePitchAlignment, CW_TEXTURE_PITCH_ALIGNMENT) \
    X(LINEAR_TEXELS, 69, MaxTexture1DLinearWidth, CW_MAX_LINEAR_TEXELS) \
    X(MAJOR, 75, ComputeCapabilityMajor, gpu->major) \
    X(MINOR, 76, ComputeCapabilityMinor, gpu->minor) \
    X(PRIORITIES, 78, StreamPrioritiesSupported, 1) \
    X(GLOBAL_L1, 79, GlobalL1CacheSupported, 1) \
    X(LOCAL_L1, 80, LocalL1CacheSupported, 1) \
    X(SM_SHARED, 81, MaxSharedMemoryPerMultiprocessor, gpu->shared_per_sm) \
    X(SM_REGISTERS, 82, MaxRegistersPerMultiprocessor, gpu->registers_per_sm) \
    X(MANAGED, 83, ManagedMemory, CW_USES_HOST_MEMORY) \
    X(HOST_ATOMICS, 86, HostNativeAtomicSupported, CW_USES_HOST_MEMORY) \
    X(DOUBLE_RATIO, 87, SingleToDoublePrecisionPerfRatio, gpu->single_to_double_ratio) \
    X(CONCURRENT_MANAGED, 89, ConcurrentManagedAccess, CW_USES_HOST_MEMORY) \
    X(SAME_HOST_POINTER, 91, CanUseHostPointerForRegisteredMem, CW_USES_HOST_MEMORY) \
    X(COOPERATIVE_LAUNCH, 95, CooperativeLaunch, 1) \
    X(BLOCK_SHARED_OPTIN, 97, MaxSharedMemoryPerBlockOptin, gpu->shared_per_block_optin) \
    X(HOST_REGISTER, 99, HostRegisterSupported, 1) \
    X(SM_BLOCKS, 106, MaxBlocksPerMultiprocessor, gpu->blocks_per_sm) \
    X(PERSISTING_L2, 108, MaxPersistingL2CacheSize, gpu->major < 8 ? 0 : gpu->l2_bytes / 4 * 3) \
    X(ACCESS_WINDOW, 109, MaxAccessPolicyWindowSize, gpu->major < 8 ? 0 : 128 << 20) \
    X(RESERVED_SHARED, 111, ReservedSharedMemoryPerBlock, gpu->shared_reserved) \
    X(REGISTER_READ_ONLY, 113, HostRegisterReadOnlySupported, CW_USES_HOST_MEMORY) \
    X(POOLS, 115, MemoryPoolsSupported, 1)

// Those that only the driver API names, after "CU_DEVICE_ATTRIBUTE_".
#define CW_DRIVER_ATTRIBUTES(X) \
    X(VIRTUAL_MEMORY, 102, VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, 1) \
    X(COMPRESSION, 107, GENERIC_COMPRESSION_SUPPORTED, gpu->major >= 8) \
    X(WIDE_WORDS, 122, CAN_USE_64_BIT_STREAM_MEM_OPS, 1) \
    X(WAIT_FOR_NOR, 123, CAN_USE_STREAM_WAIT_VALUE_NOR, 1)
// clang-format on

typedef enum cw_attribute {
#define X(name, number, runtime_name, value) CW_ATTRIBUTE_##name = (number),
    CW_ATTRIBUTES(X) CW_DRIVER_ATTRIBUTES(X)
#undef X
        CW_ATTRIBUTE_END = 148
} cw_attribute;

int cw_attribute_value(const cw_device_facts *gpu, cw_attribute attribute);

// The same, for a number that a program chose.
cw_result cw_attribute_get(const cw_device_facts *gpu, int attribute, int *value);

// A GPU's number is that of its PCI bus, and the last byte of its UUID.
cw_result cw_bus_id_print(uint32_t gpu, char *text, int room);
cw_result cw_bus_id_find(uint32_t gpu_count, int *device, const char *text);
void cw_uuid_of(uint32_t gpu, char uuid[16]);

#endif
