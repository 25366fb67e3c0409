// Entry points that copy or fill memory.
#include "frontend/cuda/copies.h"

#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/memory.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCKING, ASYNC };

static cw_result copy(cw_context *context, uint64_t to, uint64_t from, size_t bytes,
                      cw_direction direction, cw_handle stream, bool async)
{
    return cw_copy(context, (cw_api_transfer){to, bytes, from, bytes, bytes, 1, stream, async},
                   direction);
}

// Finds where the rectangle starts.
static cw_result locate(const cw_cu_plane *plane, const cw_cu_copy_2d *whole, uint64_t *address)
{
    static atomic_bool said;
    if (plane->MemoryType < CW_CU_HOST || plane->MemoryType > CW_CU_UNIFIED)
        return CW_CUDA_INVALID_VALUE;
    if (plane->MemoryType == CW_CU_ARRAY)
        return cw_cu_unsupported("copying to or from a CUDA array", &said);
    uint64_t base = plane->MemoryType == CW_CU_HOST ? (uintptr_t)plane->Host : plane->Device;
    *address = base + plane->Y * plane->Pitch + plane->XInBytes;
    bool fits = whole->Height <= 1 || plane->XInBytes + whole->WidthInBytes <= plane->Pitch;
    return cw_cu_require(base && fits);
}

static cw_result copy_2d(cw_context *context, const cw_cu_copy_2d *whole, cw_handle stream,
                         bool async)
{
    if (!whole)
        return CW_CUDA_INVALID_VALUE;
    cw_api_transfer transfer = {.to_pitch = whole->dst.Pitch,
                                .from_pitch = whole->src.Pitch,
                                .width = whole->WidthInBytes,
                                .height = whole->Height,
                                .stream = stream,
                                .async = async};
    cw_result result = locate(&whole->dst, whole, &transfer.to);
    if (!result)
        result = locate(&whole->src, whole, &transfer.from);
    return result ? result : cw_copy(context, transfer, CW_ANY_DIRECTION);
}

// The GPU fills only with a byte, so a wider pattern is copied from the host.
static cw_result copy_pattern(cw_context *context, cw_api_transfer transfer, const void *element,
                              size_t element_bytes)
{
    size_t bytes;
    const cw_allocation *allocation = cw_allocation_at(context, transfer.to);
    if (!allocation || __builtin_mul_overflow(transfer.width, transfer.height, &bytes) ||
        bytes > allocation->extent.bytes)
        return CW_CUDA_INVALID_VALUE;
    char *pattern = malloc(bytes);
    if (!pattern)
        return CW_CUDA_NO_MEMORY;
    for (size_t at = 0; at < bytes; at += element_bytes)
        memcpy(pattern + at, element, element_bytes);
    transfer.from = (uintptr_t)pattern;
    transfer.from_pitch = transfer.width;
    cw_result result = cw_copy(context, transfer, CW_ANY_DIRECTION);
    free(pattern);
    return result;
}

// `width` counts elements. No fill of device memory makes the host wait.
static cw_result fill(cw_context *context, uint64_t to, size_t pitch, const void *element,
                      size_t element_bytes, size_t width, size_t height, cw_handle stream)
{
    cw_api_transfer transfer = {
        .to = to, .to_pitch = pitch, .height = height, .stream = stream, .async = true};
    if (to % element_bytes || (height > 1 && pitch % element_bytes) ||
        __builtin_mul_overflow(width, element_bytes, &transfer.width))
        return CW_CUDA_INVALID_VALUE;
    const uint8_t *bytes = element;
    if (!width || !height || memcmp(bytes, bytes + 1, element_bytes - 1) == 0)
        return cw_fill(context, transfer, bytes[0]);
    return copy_pattern(context, transfer, element, element_bytes);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define COPY_ENTRIES(name, async_name, direction) \
    CW_CU_STREAM_ENTRY(name, _ptds, (uint64_t to, uint64_t from, size_t bytes), 0, \
        copy(context, to, from, bytes, direction, on, BLOCKING)) \
    CW_CU_STREAM_ENTRY(async_name, _ptsz, \
        (uint64_t to, uint64_t from, size_t bytes, cw_handle stream), stream, \
        copy(context, to, from, bytes, direction, on, ASYNC))

COPY_ENTRIES(cuMemcpy, cuMemcpyAsync, CW_ANY_DIRECTION)
COPY_ENTRIES(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CW_HOST_TO_DEVICE)
COPY_ENTRIES(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, CW_DEVICE_TO_HOST)
COPY_ENTRIES(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CW_DEVICE_TO_DEVICE)

CW_CU_STREAM_ENTRY(cuMemcpy2D_v2, _ptds, (const cw_cu_copy_2d *whole), 0,
    copy_2d(context, whole, on, BLOCKING))

CW_CU_ALIAS(cuMemcpy2DUnaligned_v2, cuMemcpy2D_v2)
CW_CU_ALIAS(cuMemcpy2DUnaligned_v2_ptds, cuMemcpy2D_v2_ptds)

CW_CU_STREAM_ENTRY(cuMemcpy2DAsync_v2, _ptsz, (const cw_cu_copy_2d *whole, cw_handle stream), stream,
    copy_2d(context, whole, on, ASYNC))

#define FILL_ENTRIES(bits) \
    CW_CU_STREAM_ENTRY(cuMemsetD##bits##_v2, _ptds, \
        (uint64_t to, uint##bits##_t value, size_t count), 0, \
        fill(context, to, 0, &value, sizeof value, count, 1, on)) \
    CW_CU_STREAM_ENTRY(cuMemsetD##bits##Async, _ptsz, \
        (uint64_t to, uint##bits##_t value, size_t count, cw_handle stream), stream, \
        fill(context, to, 0, &value, sizeof value, count, 1, on)) \
    CW_CU_STREAM_ENTRY(cuMemsetD2D##bits##_v2, _ptds, \
        (uint64_t to, size_t pitch, uint##bits##_t value, size_t width, size_t height), 0, \
        fill(context, to, pitch, &value, sizeof value, width, height, on)) \
    CW_CU_STREAM_ENTRY(cuMemsetD2D##bits##Async, _ptsz, \
        (uint64_t to, size_t pitch, uint##bits##_t value, size_t width, size_t height, \
         cw_handle stream), stream, \
        fill(context, to, pitch, &value, sizeof value, width, height, on))

FILL_ENTRIES(8)
FILL_ENTRIES(16)
FILL_ENTRIES(32)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
