// Entry points for 3D memory, for copies that reach an array, and for batches of copies.
#include "frontend/cuda/runtime/boxes.h"

#include "frontend/cuda/memory.h"
#include "frontend/cuda/runtime/entry.h"

enum { BLOCKING, ASYNC };

static cw_result allocate_3d(cw_context *context, cw_pitched_pointer *made, cw_size3 size)
{
    size_t rows;
    if (!made)
        return CW_CUDA_INVALID_VALUE;
    if (__builtin_mul_overflow(size.y, size.z, &rows))
        return CW_CUDA_NO_MEMORY;
    *made = (cw_pitched_pointer){.xsize = size.x, .ysize = size.y};
    return cw_device_allocate_rows(context, &made->ptr, &made->pitch, size.x, rows);
}

static cw_box_side side_of(const cw_copy_3d_side *side)
{
    return (cw_box_side){side->Array, (uintptr_t)side->Ptr.ptr, side->Ptr.pitch, side->Ptr.ysize,
                         side->Pos};
}

static cw_result fill_3d(cw_context *context, cw_pitched_pointer to, int value, cw_size3 size,
                         cw_handle stream, bool async)
{
    const cw_box_side side = side_of(&(cw_copy_3d_side){.Ptr = to});
    cw_api_transfer transfer;
    if (cw_box_resolve(context, &(cw_box_copy){side, side, size}, &transfer))
        return CW_CUDA_INVALID_VALUE;
    transfer.stream = stream;
    transfer.async = async;
    return cw_fill(context, transfer, (uint8_t)value);
}

cw_result cw_copy_3d_resolve(const cw_context *context, const cw_copy_3d *copy,
                             cw_api_transfer *transfer, cw_direction *direction)
{
    if (!copy || !copy->src.Array == !copy->src.Ptr.ptr || !copy->dst.Array == !copy->dst.Ptr.ptr)
        return CW_CUDA_INVALID_VALUE;
    if ((unsigned)copy->kind > CW_ANY_DIRECTION)
        return CW_CUDA_INVALID_DIRECTION;
    // CUDA corrects a kind that puts an array on the host.
    *direction = copy->src.Array || copy->dst.Array ? CW_ANY_DIRECTION : copy->kind;
    cw_box_copy box = {side_of(&copy->dst), side_of(&copy->src), copy->extent};
    cw_result result = cw_box_scale(context, &box);
    return result ? result : cw_box_resolve(context, &box, transfer);
}

static cw_result copy_3d(cw_context *context, const cw_copy_3d *copy, cw_handle stream, bool async)
{
    cw_api_transfer transfer;
    cw_direction direction;
    cw_result result = cw_copy_3d_resolve(context, copy, &transfer, &direction);
    if (result)
        return result;
    transfer.stream = stream;
    transfer.async = async;
    return cw_copy(context, transfer, direction);
}

static cw_result copy_3d_peer(cw_context *context, const cw_peer_copy_3d *copy, cw_handle stream,
                              bool async)
{
    if (!copy)
        return CW_CUDA_INVALID_VALUE;
    if (!cw_has_gpu(context, copy->srcDevice) || !cw_has_gpu(context, copy->dstDevice))
        return CW_CUDA_INVALID_DEVICE;
    return copy_3d(context, &(cw_copy_3d){copy->src, copy->dst, copy->extent, CW_DEVICE_TO_DEVICE},
                   stream, async);
}

// A null handle must not pass for memory, so it becomes another that names no array.
static cw_box_side in_array(cw_handle array, size_t x, size_t y)
{
    return (cw_box_side){.array = array ? array : UINTPTR_MAX, .at = {x, y, 0}};
}

static cw_box_side in_memory(const void *pointer, size_t pitch)
{
    return (cw_box_side){.address = (uintptr_t)pointer, .pitch = pitch};
}

static bool direction_fits(cw_direction direction, cw_box_side to, cw_box_side from)
{
    return direction == CW_ANY_DIRECTION || direction == CW_DEVICE_TO_DEVICE ||
           (direction == CW_HOST_TO_DEVICE && !from.array) ||
           (direction == CW_DEVICE_TO_HOST && !to.array);
}

static cw_result copy_rows(cw_context *context, cw_box_side to, cw_box_side from, size_t width,
                           size_t height, cw_direction direction, cw_handle stream, bool async)
{
    if (!direction_fits(direction, to, from))
        return CW_CUDA_INVALID_DIRECTION;
    return cw_box_start(context, &(cw_box_copy){to, from, {width, height, 1}}, direction, stream,
                        async);
}

static cw_result copy_run(cw_context *context, cw_box_side to, cw_box_side from, size_t bytes,
                          cw_direction direction, cw_handle stream, bool async)
{
    if (!direction_fits(direction, to, from))
        return CW_CUDA_INVALID_DIRECTION;
    return cw_box_start_run(context, (cw_box_copy){to, from, {.x = bytes}}, direction, stream,
                            async);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off

// An entry point and its Async form. The arguments after `function` lack the last two.
#define UNPACK(...) __VA_ARGS__
#define BOTH_FORMS(name, parameters, function, ...) \
    CW_STREAM_ENTRY(name, _ptds, parameters, \
        function(context, __VA_ARGS__, default_stream, BLOCKING)) \
    CW_STREAM_ENTRY(name##Async, _ptsz, (UNPACK parameters, cw_handle stream), \
        function(context, __VA_ARGS__, ON(stream), ASYNC))

CW_ENTRY(cudaMalloc3D, (cw_pitched_pointer *made, cw_size3 size),
    allocate_3d(context, made, size))

BOTH_FORMS(cudaMemset3D, (cw_pitched_pointer to, int value, cw_size3 size),
    fill_3d, to, value, size)

BOTH_FORMS(cudaMemcpy3D, (const cw_copy_3d *copy), copy_3d, copy)

BOTH_FORMS(cudaMemcpy3DPeer, (const cw_peer_copy_3d *copy), copy_3d_peer, copy)

BOTH_FORMS(cudaMemcpy2DToArray,
    (cw_handle to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height,
     cw_direction direction),
    copy_rows, in_array(to, x, y), in_memory(from, pitch), width, height, direction)

BOTH_FORMS(cudaMemcpy2DFromArray,
    (void *to, size_t pitch, cw_handle from, size_t x, size_t y, size_t width, size_t height,
     cw_direction direction),
    copy_rows, in_memory(to, pitch), in_array(from, x, y), width, height, direction)

CW_STREAM_ENTRY(cudaMemcpy2DArrayToArray, _ptds,
    (cw_handle to, size_t to_x, size_t to_y, cw_handle from, size_t x, size_t y, size_t width,
     size_t height, cw_direction direction),
    copy_rows(context, in_array(to, to_x, to_y), in_array(from, x, y), width, height, direction,
              default_stream, BLOCKING))

BOTH_FORMS(cudaMemcpyToArray,
    (cw_handle to, size_t x, size_t y, const void *from, size_t bytes, cw_direction direction),
    copy_run, in_array(to, x, y), in_memory(from, 0), bytes, direction)

BOTH_FORMS(cudaMemcpyFromArray,
    (void *to, cw_handle from, size_t x, size_t y, size_t bytes, cw_direction direction),
    copy_run, in_memory(to, 0), in_array(from, x, y), bytes, direction)

CW_STREAM_ENTRY(cudaMemcpyArrayToArray, _ptds,
    (cw_handle to, size_t to_x, size_t to_y, cw_handle from, size_t x, size_t y, size_t bytes,
     cw_direction direction),
    copy_run(context, in_array(to, to_x, to_y), in_array(from, x, y), bytes, direction,
             default_stream, BLOCKING))

CW_STREAM_ENTRY(cudaMemcpyBatchAsync, _ptsz,
    (const uint64_t *to, const uint64_t *from, const size_t *bytes, size_t count,
     const cw_copy_attributes *attributes, const size_t *firsts, size_t attribute_count,
     cw_handle stream),
    cw_copy_batch(context, (cw_batch){to, from, bytes, count, attributes, firsts, attribute_count},
                  NULL, ON(stream)))

CW_STREAM_ENTRY(cudaMemcpy3DBatchAsync, _ptsz,
    (size_t count, const cw_batch_box *boxes, uint64_t flags, cw_handle stream),
    cw_copy_box_batch(context, boxes, count, flags, NULL, ON(stream)))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)
