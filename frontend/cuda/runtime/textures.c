// Entry points for arrays, and for texture and surface objects.
#include "frontend/cuda/runtime/textures.h"

#include "frontend/cuda/runtime/entry.h"
#include "frontend/cuda/texture_limits.h"

#include <string.h>

// cudaChannelFormatKind starts as cw_texel_kind does. The normalised kinds run through 1, 2 and 4
// channels, of 8 and then 16 bits, unsigned and then signed.
enum { KIND_NONE = 3, FIRST_NORMALISED = 5, LAST_NORMALISED = 16, LAST_KIND = 31 };
enum { PLAIN, MIPMAPPED };
enum { TEXTURE, SURFACE };

static cw_channel_format channels_of(cw_texel_format format)
{
    const int bits = 8 * format.channel_bytes, count = format.channels;
    int kind = format.kind;
    if (format.kind > CW_TEXEL_FLOAT)
        kind = FIRST_NORMALISED + 6 * (format.kind == CW_TEXEL_SNORM) + 3 * (bits / 16) + count / 2;
    return (cw_channel_format){bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                               count > 2 ? bits : 0, kind};
}

static cw_result read_format(const cw_channel_format *given, cw_texel_format *format)
{
    if (!given)
        return CW_CUDA_INVALID_VALUE;
    const int kind = given->f;
    *format = (cw_texel_format){(uint8_t)kind,
                                given->z   ? 4
                                : given->y ? 2
                                           : 1,
                                (uint8_t)(given->x / 8)};
    if (kind >= FIRST_NORMALISED && kind <= LAST_NORMALISED)
        format->kind = kind < FIRST_NORMALISED + 6 ? CW_TEXEL_UNORM : CW_TEXEL_SNORM;
    else if (kind > KIND_NONE && kind <= LAST_KIND)
        return cw_refuse_texel_format();
    const cw_channel_format meant = channels_of(*format);
    return cw_texel_format_is_valid(*format) && memcmp(&meant, given, sizeof meant) == 0
               ? CW_CUDA_SUCCESS
               : CW_CUDA_INVALID_CHANNELS;
}

static cw_result create_array(cw_context *context, cw_handle *array,
                              const cw_channel_format *channels, cw_size3 size, unsigned flags)
{
    cw_array_shape shape = {.size = size, .flags = flags};
    cw_result result = read_format(channels, &shape.format);
    return result ? result : cw_array_create(context, array, shape);
}

static cw_result create_mipmap(cw_context *context, cw_handle *mipmap,
                               const cw_channel_format *channels, cw_size3 size, unsigned levels,
                               unsigned flags)
{
    cw_array_shape shape = {.size = size, .flags = flags};
    cw_result result = read_format(channels, &shape.format);
    return result ? result : cw_mipmap_create(context, mipmap, shape, levels);
}

static cw_result describe_array(const cw_context *context, cw_channel_format *channels,
                                cw_size3 *size, unsigned *flags, cw_handle handle)
{
    const cw_array *array = cw_array_find(context, handle, PLAIN);
    if (!array)
        return CW_CUDA_INVALID_HANDLE;
    if (channels)
        *channels = channels_of(array->shape.format);
    if (size)
        *size = array->shape.size;
    if (flags)
        *flags = array->shape.flags;
    return CW_CUDA_SUCCESS;
}

static cw_result read_resource(const cw_resource_description *given, cw_resource *resource)
{
    if (!given || given->flags)
        return CW_CUDA_INVALID_VALUE;
    *resource = (cw_resource){.type = given->resType, .place = given->res.devPtr};
    if (given->resType != CW_RESOURCE_LINEAR && given->resType != CW_RESOURCE_PITCHED)
        return CW_CUDA_SUCCESS;
    memcpy(resource->sizes, given->res.sizes, sizeof resource->sizes);
    return read_format(&given->res.desc, &resource->format);
}

static cw_result create_texture(cw_context *context, uint64_t *handle,
                                const cw_resource_description *given, const cw_sampling *sampling,
                                const cw_resource_view *view)
{
    cw_resource resource;
    cw_result result = sampling ? read_resource(given, &resource) : CW_CUDA_INVALID_VALUE;
    return result ? result : cw_texture_create(context, handle, resource, *sampling, view);
}

static cw_result create_surface(cw_context *context, uint64_t *handle,
                                const cw_resource_description *given)
{
    cw_resource resource;
    cw_result result = read_resource(given, &resource);
    return result ? result : cw_surface_create(context, handle, resource);
}

static cw_result give_resource(cw_resource_description *to, const cw_texture *texture)
{
    if (!to || !texture)
        return CW_CUDA_INVALID_VALUE;
    const cw_resource *resource = &texture->resource;
    memset(to, 0, sizeof *to);
    to->resType = resource->type;
    to->res.devPtr = resource->place;
    to->res.desc = channels_of(resource->format);
    memcpy(to->res.sizes, resource->sizes, sizeof resource->sizes);
    return CW_CUDA_SUCCESS;
}

static cw_result give_sampling(cw_sampling *to, const cw_texture *texture)
{
    if (!to || !texture)
        return CW_CUDA_INVALID_VALUE;
    *to = texture->sampling;
    return CW_CUDA_SUCCESS;
}

static cw_result give_linear_limit(size_t *texels, const cw_channel_format *channels, int device)
{
    cw_texel_format format;
    if (!cw_process_has_gpu(device))
        return CW_CUDA_INVALID_DEVICE;
    cw_result result = texels ? read_format(channels, &format) : CW_CUDA_INVALID_VALUE;
    if (!result)
        *texels = CW_MAX_LINEAR_TEXELS;
    return result;
}

CW_EXPORT cw_channel_format cudaCreateChannelDesc(int x, int y, int z, int w, int kind)
{
    return (cw_channel_format){x, y, z, w, kind};
}

// clang-format off
CW_ENTRY(cudaMallocArray,
    (cw_handle *array, const cw_channel_format *channels, size_t width, size_t height,
     unsigned flags),
    create_array(context, array, channels, (cw_size3){width, height, 0}, flags))

CW_ENTRY(cudaMalloc3DArray,
    (cw_handle *array, const cw_channel_format *channels, cw_size3 size, unsigned flags),
    create_array(context, array, channels, size, flags))

CW_ENTRY(cudaMallocMipmappedArray,
    (cw_handle *mipmap, const cw_channel_format *channels, cw_size3 size, unsigned levels,
     unsigned flags),
    create_mipmap(context, mipmap, channels, size, levels, flags))

CW_ENTRY(cudaGetMipmappedArrayLevel, (cw_handle *array, cw_handle mipmap, unsigned level),
    cw_mipmap_level(context, array, mipmap, level))

CW_ENTRY(cudaFreeArray, (cw_handle array),
    array ? cw_array_destroy(context, array, PLAIN) : CW_CUDA_SUCCESS)

CW_ENTRY(cudaFreeMipmappedArray, (cw_handle mipmap),
    mipmap ? cw_array_destroy(context, mipmap, MIPMAPPED) : CW_CUDA_SUCCESS)

CW_ENTRY(cudaArrayGetInfo,
    (cw_channel_format *channels, cw_size3 *size, unsigned *flags, cw_handle array),
    describe_array(context, channels, size, flags, array))

CW_ENTRY(cudaGetChannelDesc, (cw_channel_format *channels, cw_handle array),
    channels ? describe_array(context, channels, NULL, NULL, array) : CW_CUDA_INVALID_VALUE)

CW_ENTRY(cudaDeviceGetTexture1DLinearMaxWidth,
    (size_t *texels, const cw_channel_format *channels, int device),
    give_linear_limit(texels, channels, device))

CW_ENTRY(cudaCreateTextureObject,
    (uint64_t *handle, const cw_resource_description *resource, const cw_sampling *sampling,
     const cw_resource_view *view),
    create_texture(context, handle, resource, sampling, view))

CW_ENTRY(cudaDestroyTextureObject, (uint64_t handle),
    cw_texture_destroy(context, handle, TEXTURE))

CW_ENTRY(cudaGetTextureObjectResourceDesc, (cw_resource_description *resource, uint64_t handle),
    give_resource(resource, cw_texture_find(context, handle, TEXTURE)))

CW_ENTRY(cudaGetTextureObjectTextureDesc, (cw_sampling *sampling, uint64_t handle),
    give_sampling(sampling, cw_texture_find(context, handle, TEXTURE)))

CW_ENTRY(cudaGetTextureObjectResourceViewDesc, (cw_resource_view *view, uint64_t handle),
    cw_texture_view(context, view, handle))

CW_ENTRY(cudaCreateSurfaceObject, (uint64_t *handle, const cw_resource_description *resource),
    create_surface(context, handle, resource))

CW_ENTRY(cudaDestroySurfaceObject, (uint64_t handle),
    cw_texture_destroy(context, handle, SURFACE))

CW_ENTRY(cudaGetSurfaceObjectResourceDesc, (cw_resource_description *resource, uint64_t handle),
    give_resource(resource, cw_texture_find(context, handle, SURFACE)))
// clang-format on
