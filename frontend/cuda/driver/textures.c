// Entry points for arrays, and for texture and surface objects.
#include "frontend/cuda/driver/textures.h"

#include "frontend/cuda/driver/entry.h"
#include "frontend/cuda/process.h"
#include "frontend/cuda/texture_limits.h"

#include <string.h>

enum { PLAIN, MIPMAPPED };
enum { TEXTURE, SURFACE };
enum {
    AS_INTEGER = 1,
    NORMALISED = 2,
    SRGB = 0x10,
    FULL_TRILINEAR = 0x20,
    SEAMLESS = 0x40,
    KNOWN_FLAGS = AS_INTEGER | NORMALISED | SRGB | FULL_TRILINEAR | SEAMLESS,
};
enum { FORMAT_10_BITS = 0x50, FIRST_CODED_FORMAT = 0x91, LAST_CODED_FORMAT = 0xb5 };

// CUarray_format. A normalised one has a number for each of 1, 2 and 4 channels.
static const struct {
    uint8_t number, kind, channel_bytes;
} formats[] = {
    {0x01, CW_TEXEL_UNSIGNED, 1}, {0x02, CW_TEXEL_UNSIGNED, 2}, {0x03, CW_TEXEL_UNSIGNED, 4},
    {0x08, CW_TEXEL_SIGNED, 1},   {0x09, CW_TEXEL_SIGNED, 2},   {0x0a, CW_TEXEL_SIGNED, 4},
    {0x10, CW_TEXEL_FLOAT, 2},    {0x20, CW_TEXEL_FLOAT, 4},    {0xc0, CW_TEXEL_UNORM, 1},
    {0xc3, CW_TEXEL_UNORM, 2},    {0xc6, CW_TEXEL_SNORM, 1},    {0xc9, CW_TEXEL_SNORM, 2}};

static cw_cu_format format_of(cw_texel_format format)
{
    for (size_t i = 0; i < CW_COUNT_OF(formats); i++)
        if (formats[i].kind == format.kind && formats[i].channel_bytes == format.channel_bytes)
            return (cw_cu_format){formats[i].number +
                                      (format.kind > CW_TEXEL_FLOAT ? format.channels / 2U : 0),
                                  format.channels};
    return (cw_cu_format){0};
}

static cw_result read_format(cw_cu_format given, cw_texel_format *format)
{
    if (given.Format == FORMAT_10_BITS ||
        (given.Format >= FIRST_CODED_FORMAT && given.Format <= LAST_CODED_FORMAT))
        return cw_refuse_texel_format();
    for (size_t i = 0; i < CW_COUNT_OF(formats) && given.NumChannels <= CW_CHANNELS; i++) {
        *format = (cw_texel_format){formats[i].kind, (uint8_t)given.NumChannels,
                                    formats[i].channel_bytes};
        if (cw_texel_format_is_valid(*format) && format_of(*format).Format == given.Format)
            return CW_CUDA_SUCCESS;
    }
    return CW_CUDA_INVALID_VALUE;
}

static cw_result read_shape(const cw_cu_array_3d *given, cw_array_shape *shape)
{
    if (!given)
        return CW_CUDA_INVALID_VALUE;
    *shape = (cw_array_shape){.size = given->size, .flags = given->Flags};
    return read_format(given->format, &shape->format);
}

static cw_result create_3d(cw_context *context, cw_handle *array, const cw_cu_array_3d *given)
{
    cw_array_shape shape;
    cw_result result = read_shape(given, &shape);
    return result ? result : cw_array_create(context, array, shape);
}

static cw_result create_2d(cw_context *context, cw_handle *array, const cw_cu_array_2d *given)
{
    if (!given)
        return CW_CUDA_INVALID_VALUE;
    return create_3d(context, array,
                     &(cw_cu_array_3d){{given->Width, given->Height, 0}, given->format, 0});
}

static cw_result create_mipmap(cw_context *context, cw_handle *mipmap, const cw_cu_array_3d *given,
                               unsigned levels)
{
    cw_array_shape shape;
    cw_result result = read_shape(given, &shape);
    return result ? result : cw_mipmap_create(context, mipmap, shape, levels);
}

static cw_result give_3d(cw_cu_array_3d *to, const cw_array *array)
{
    if (!array)
        return CW_CUDA_INVALID_HANDLE;
    const cw_array_shape *shape = &array->shape;
    if (to)
        *to = (cw_cu_array_3d){shape->size, format_of(shape->format), shape->flags};
    return cw_cu_require(to);
}

static cw_result give_2d(cw_cu_array_2d *to, const cw_array *array)
{
    if (!array)
        return CW_CUDA_INVALID_HANDLE;
    const cw_array_shape *shape = &array->shape;
    if (!to || shape->size.z)
        return CW_CUDA_INVALID_VALUE;
    *to = (cw_cu_array_2d){shape->size.x, shape->size.y, format_of(shape->format)};
    return CW_CUDA_SUCCESS;
}

static cw_result read_resource(const cw_cu_resource *given, cw_resource *resource)
{
    if (!given || given->flags)
        return CW_CUDA_INVALID_VALUE;
    *resource = (cw_resource){.type = given->resType, .place = given->res.devPtr};
    if (given->resType < CW_RESOURCE_LINEAR)
        return CW_CUDA_SUCCESS;
    memcpy(resource->sizes, given->res.sizes, sizeof resource->sizes);
    return read_format(given->res.format, &resource->format);
}

static cw_result give_resource(cw_cu_resource *to, const cw_texture *texture)
{
    if (!to || !texture)
        return CW_CUDA_INVALID_VALUE;
    memset(to, 0, sizeof *to);
    to->resType = texture->resource.type;
    to->res.devPtr = texture->resource.place;
    to->res.format = format_of(texture->resource.format);
    memcpy(to->res.sizes, texture->resource.sizes, sizeof to->res.sizes);
    return CW_CUDA_SUCCESS;
}

// The members that the two APIs' descriptions of sampling share.
// clang-format off
#define SHARED_MEMBERS(X) \
    X(addressMode) X(filterMode) X(maxAnisotropy) X(mipmapFilterMode) X(mipmapLevelBias) \
    X(minMipmapLevelClamp) X(maxMipmapLevelClamp) X(borderColor)
// clang-format on
#define COPY_MEMBER(member) memcpy(&to->member, &from->member, sizeof to->member);

static void read_sampling(cw_sampling *to, const cw_cu_sampling *from)
{
    *to = (cw_sampling){.readMode = !(from->flags & AS_INTEGER),
                        .normalizedCoords = (from->flags & NORMALISED) != 0,
                        .sRGB = (from->flags & SRGB) != 0,
                        .disableTrilinearOptimization = (from->flags & FULL_TRILINEAR) != 0,
                        .seamlessCubemap = (from->flags & SEAMLESS) != 0};
    SHARED_MEMBERS(COPY_MEMBER)
}

static cw_result give_sampling(cw_cu_sampling *to, const cw_texture *texture)
{
    if (!to || !texture)
        return CW_CUDA_INVALID_VALUE;
    const cw_sampling *from = &texture->sampling;
    *to = (cw_cu_sampling){.flags = (from->readMode ? 0 : AS_INTEGER) |
                                    (from->normalizedCoords ? NORMALISED : 0) |
                                    (from->sRGB ? SRGB : 0) |
                                    (from->disableTrilinearOptimization ? FULL_TRILINEAR : 0) |
                                    (from->seamlessCubemap ? SEAMLESS : 0)};
    SHARED_MEMBERS(COPY_MEMBER)
    return CW_CUDA_SUCCESS;
}

static cw_result create_texture(cw_context *context, uint64_t *handle, const cw_cu_resource *given,
                                const cw_cu_sampling *wanted, const cw_resource_view *view)
{
    if (!wanted || (wanted->flags & ~KNOWN_FLAGS))
        return CW_CUDA_INVALID_VALUE;
    cw_sampling sampling;
    read_sampling(&sampling, wanted);
    cw_resource resource;
    cw_result result = read_resource(given, &resource);
    return result ? result : cw_texture_create(context, handle, resource, sampling, view);
}

static cw_result create_surface(cw_context *context, uint64_t *handle, const cw_cu_resource *given)
{
    cw_resource resource;
    cw_result result = read_resource(given, &resource);
    return result ? result : cw_surface_create(context, handle, resource);
}

static cw_result give_linear_limit(uint64_t *texels, cw_cu_format given, int device)
{
    cw_texel_format format;
    cw_result result =
        cw_process_has_gpu(device) ? read_format(given, &format) : CW_CUDA_INVALID_DEVICE;
    return result ? result : cw_cu_give_wide(texels, CW_MAX_LINEAR_TEXELS);
}

// clang-format off
CW_CU_ENTRY(cuArrayCreate_v2, CONTEXT, (cw_handle *array, const cw_cu_array_2d *shape),
    create_2d(context, array, shape))

CW_CU_ENTRY(cuArray3DCreate_v2, CONTEXT, (cw_handle *array, const cw_cu_array_3d *shape),
    create_3d(context, array, shape))

CW_CU_ENTRY(cuArrayGetDescriptor_v2, CONTEXT, (cw_cu_array_2d *shape, cw_handle array),
    give_2d(shape, cw_array_find(context, array, PLAIN)))

CW_CU_ENTRY(cuArray3DGetDescriptor_v2, CONTEXT, (cw_cu_array_3d *shape, cw_handle array),
    give_3d(shape, cw_array_find(context, array, PLAIN)))

CW_CU_ENTRY(cuArrayDestroy, CONTEXT, (cw_handle array),
    cw_array_destroy(context, array, PLAIN))

CW_CU_ENTRY(cuMipmappedArrayCreate, CONTEXT,
    (cw_handle *mipmap, const cw_cu_array_3d *shape, unsigned levels),
    create_mipmap(context, mipmap, shape, levels))

CW_CU_ENTRY(cuMipmappedArrayGetLevel, CONTEXT, (cw_handle *array, cw_handle mipmap, unsigned level),
    cw_mipmap_level(context, array, mipmap, level))

CW_CU_ENTRY(cuMipmappedArrayDestroy, CONTEXT, (cw_handle mipmap),
    cw_array_destroy(context, mipmap, MIPMAPPED))

CW_CU_ENTRY(cuDeviceGetTexture1DLinearMaxWidth, INIT,
    (uint64_t *texels, unsigned format, unsigned channels, int device),
    give_linear_limit(texels, (cw_cu_format){format, channels}, device))

CW_CU_ENTRY(cuTexObjectCreate, CONTEXT,
    (uint64_t *handle, const cw_cu_resource *resource, const cw_cu_sampling *sampling,
     const cw_resource_view *view),
    create_texture(context, handle, resource, sampling, view))

CW_CU_ENTRY(cuTexObjectDestroy, CONTEXT, (uint64_t handle),
    cw_texture_destroy(context, handle, TEXTURE))

CW_CU_ENTRY(cuTexObjectGetResourceDesc, CONTEXT, (cw_cu_resource *resource, uint64_t handle),
    give_resource(resource, cw_texture_find(context, handle, TEXTURE)))

CW_CU_ENTRY(cuTexObjectGetTextureDesc, CONTEXT, (cw_cu_sampling *sampling, uint64_t handle),
    give_sampling(sampling, cw_texture_find(context, handle, TEXTURE)))

CW_CU_ENTRY(cuTexObjectGetResourceViewDesc, CONTEXT, (cw_resource_view *view, uint64_t handle),
    cw_texture_view(context, view, handle))

CW_CU_ENTRY(cuSurfObjectCreate, CONTEXT, (uint64_t *handle, const cw_cu_resource *resource),
    create_surface(context, handle, resource))

CW_CU_ENTRY(cuSurfObjectDestroy, CONTEXT, (uint64_t handle),
    cw_texture_destroy(context, handle, SURFACE))

CW_CU_ENTRY(cuSurfObjectGetResourceDesc, CONTEXT, (cw_cu_resource *resource, uint64_t handle),
    give_resource(resource, cw_texture_find(context, handle, SURFACE)))
// clang-format on
