#include "frontend/cuda/textures.h"

#include "frontend/cuda/attributes.h"
#include "frontend/cuda/memory.h"
#include "frontend/cuda/unsupported.h"

#include <string.h>

enum { LAST_PLAIN_VIEW_FORMAT = 0x18, LAST_VIEW_FORMAT = 0x22 };

const cw_texture *cw_texture_find(const cw_context *context, uint64_t handle, bool surface)
{
    const cw_texture *found = cw_index_find(&context->textures, handle);
    return found && found->is_surface == surface ? found : NULL;
}

static void describe_array(const cw_context *context, const cw_array *array,
                           cw_texture_descriptor *made)
{
    const cw_size3 size = array->shape.size;
    const bool has_layers = cw_array_has_layers(&array->shape);
    made->format = array->shape.format;
    made->axes = size.z && !has_layers ? 3 : size.y ? 2 : 1;
    made->size[0] = (uint32_t)size.x;
    made->size[1] = (uint32_t)cw_max(size.y, 1);
    made->size[2] = made->axes == 3 ? (uint32_t)size.z : 1;
    made->layers = has_layers ? (uint32_t)size.z : 1;
    made->level_count = (uint8_t)cw_max(array->level_count, 1);
    made->levels[0] = array->memory;
    for (unsigned level = 1; level < array->level_count; level++)
        made->levels[level] = cw_array_find(context, array->levels[level], false)->memory;
}

static cw_result describe_memory(const cw_context *context, const cw_resource *resource,
                                 cw_texture_descriptor *made)
{
    static atomic_bool said;
    const bool linear = resource->type == CW_RESOURCE_LINEAR;
    const uint64_t texel_bytes = cw_texel_bytes(resource->format);
    const uint64_t width = linear ? resource->sizes[0] / texel_bytes : resource->sizes[0];
    const uint64_t height = linear ? 1 : resource->sizes[1];
    const uint64_t pitch = linear ? 0 : resource->sizes[2];
    bool fits = linear ? width <= CW_MAX_LINEAR_TEXELS
                       : width <= CW_MAX_TEXTURE_WIDTH && height <= CW_MAX_PITCHED_HEIGHT &&
                             pitch <= CW_MAX_TEXTURE_PITCH && width * texel_bytes <= pitch &&
                             pitch % CW_TEXTURE_PITCH_ALIGNMENT == 0;
    if (!fits || !width || !height || resource->place % CW_PITCH_ALIGNMENT)
        return CW_CUDA_INVALID_VALUE;
    if (!cw_is_device_address(resource->place))
        return cw_allocation_at(context, resource->place)
                   ? cw_unsupported("a texture in host memory", &said)
                   : CW_CUDA_INVALID_VALUE;
    *made = (cw_texture_descriptor){.size = {(uint32_t)width, (uint32_t)height, 1},
                                    .layers = 1,
                                    .format = resource->format,
                                    .axes = linear ? 1 : 2,
                                    .level_count = 1,
                                    .levels = {{resource->place, pitch}}};
    return CW_CUDA_SUCCESS;
}

// The formats of views run through 1, 2 and 4 channels of each of these.
static cw_texel_format view_format(unsigned number)
{
    static const cw_texel_format formats[] = {{CW_TEXEL_UNSIGNED, 1, 1}, {CW_TEXEL_SIGNED, 1, 1},
                                              {CW_TEXEL_UNSIGNED, 1, 2}, {CW_TEXEL_SIGNED, 1, 2},
                                              {CW_TEXEL_UNSIGNED, 1, 4}, {CW_TEXEL_SIGNED, 1, 4},
                                              {CW_TEXEL_FLOAT, 1, 2},    {CW_TEXEL_FLOAT, 1, 4}};
    cw_texel_format format = formats[(number - 1) / 3];
    format.channels = (uint8_t)(1U << (number - 1) % 3);
    return format;
}

static cw_result apply_view(const cw_resource_view *view, const cw_array *array,
                            cw_texture_descriptor *made)
{
    if (view->format > LAST_PLAIN_VIEW_FORMAT)
        return view->format > LAST_VIEW_FORMAT ? CW_CUDA_INVALID_VALUE : cw_refuse_texel_format();
    const cw_texel_format format = view->format ? view_format(view->format) : made->format;
    const uint32_t faces = array->shape.flags & CW_ARRAY_CUBEMAP ? CW_CUBE_FACES : 1;
    if (cw_texel_bytes(format) != cw_texel_bytes(made->format) ||
        memcmp(&view->size, &array->shape.size, sizeof view->size) != 0 ||
        view->firstMipmapLevel > view->lastMipmapLevel ||
        view->lastMipmapLevel >= made->level_count || view->firstLayer > view->lastLayer ||
        view->lastLayer >= made->layers / faces)
        return CW_CUDA_INVALID_VALUE;
    made->format = format;
    made->layers = (view->lastLayer - view->firstLayer + 1) * faces;
    made->level_count = (uint8_t)(view->lastMipmapLevel - view->firstMipmapLevel + 1);
    for (unsigned axis = 0; axis < 3; axis++)
        made->size[axis] = cw_level_size(made->size[axis], view->firstMipmapLevel);
    for (unsigned i = 0; i < made->level_count; i++) {
        cw_texture_level level = made->levels[view->firstMipmapLevel + i];
        level.address += level.pitch * cw_level_size(made->size[1], i) * view->firstLayer * faces;
        made->levels[i] = level;
    }
    return CW_CUDA_SUCCESS;
}

static cw_result describe_resource(const cw_context *context, const cw_texture *texture,
                                   cw_texture_descriptor *made)
{
    const cw_resource *resource = &texture->resource;
    const bool seamless = texture->sampling.seamlessCubemap;
    if (resource->type == CW_RESOURCE_LINEAR || resource->type == CW_RESOURCE_PITCHED)
        return texture->has_view || seamless ? CW_CUDA_INVALID_VALUE
                                             : describe_memory(context, resource, made);
    if (resource->type > CW_RESOURCE_PITCHED)
        return CW_CUDA_INVALID_VALUE;
    const bool mipmapped = resource->type == CW_RESOURCE_MIPMAP;
    const cw_array *array = cw_array_find(context, resource->place, mipmapped);
    if (!array)
        return CW_CUDA_INVALID_HANDLE;
    if ((mipmapped && !texture->sampling.normalizedCoords) ||
        (seamless && !(array->shape.flags & CW_ARRAY_CUBEMAP)))
        return CW_CUDA_INVALID_VALUE;
    describe_array(context, array, made);
    return texture->has_view ? apply_view(&texture->view, array, made) : CW_CUDA_SUCCESS;
}

static cw_result set_address_modes(const cw_sampling *sampling, cw_texture_descriptor *made)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        unsigned mode = sampling->addressMode[axis];
        if (mode > CW_ADDRESS_BORDER)
            return CW_CUDA_INVALID_VALUE;
        bool clamps =
            sampling->seamlessCubemap || (!sampling->normalizedCoords && mode != CW_ADDRESS_BORDER);
        made->address_modes[axis] = clamps ? CW_ADDRESS_CLAMP : (uint8_t)mode;
    }
    memcpy(made->border, sampling->borderColor, sizeof made->border);
    return CW_CUDA_SUCCESS;
}

static cw_result describe_sampling(const cw_texture *texture, cw_texture_descriptor *made)
{
    const cw_sampling *sampling = &texture->sampling;
    cw_texel_format *format = &made->format;
    if (sampling->filterMode > 1 || sampling->mipmapFilterMode > 1 || sampling->readMode > 1)
        return CW_CUDA_INVALID_VALUE;
    if (sampling->readMode && format->kind < CW_TEXEL_FLOAT && format->channel_bytes < 4)
        format->kind = format->kind == CW_TEXEL_SIGNED ? CW_TEXEL_SNORM : CW_TEXEL_UNORM;
    made->flags = sampling->sRGB ? CW_SAMPLE_SRGB : 0;
    if (texture->resource.type == CW_RESOURCE_LINEAR) { // zeros lie around it
        made->address_modes[0] = CW_ADDRESS_BORDER;
        return CW_CUDA_SUCCESS;
    }
    const bool blends_levels = sampling->mipmapFilterMode && made->level_count > 1;
    if (format->kind < CW_TEXEL_FLOAT && (sampling->filterMode || blends_levels))
        return CW_CUDA_INVALID_FILTER;
    made->flags |= (sampling->normalizedCoords ? CW_SAMPLE_NORMALISED : 0) |
                   (sampling->filterMode ? CW_SAMPLE_LINEAR : 0) |
                   (blends_levels ? CW_SAMPLE_LINEAR_LEVELS : 0) |
                   (sampling->seamlessCubemap ? CW_SAMPLE_SEAMLESS : 0);
    made->level_bias = sampling->mipmapLevelBias;
    made->least_level = sampling->minMipmapLevelClamp;
    made->most_level = sampling->maxMipmapLevelClamp;
    return set_address_modes(sampling, made);
}

static cw_result create(cw_context *context, uint64_t *handle, cw_texture texture)
{
    static atomic_bool said;
    cw_texture_descriptor made = {0};
    cw_result result = handle ? describe_resource(context, &texture, &made) : CW_CUDA_INVALID_VALUE;
    if (!result)
        result = describe_sampling(&texture, &made);
    if (result)
        return result;
    if (cw_is_device_address(made.levels[0].address) &&
        cw_gpu_at(made.levels[0].address) != cw_acting_gpu())
        return cw_unsupported("a texture or surface in another GPU's memory", &said);
    made.magic = texture.is_surface ? CW_SURFACE_MAGIC : CW_TEXTURE_MAGIC;
    result = cw_queue_call(&context->queue, (cw_host_command){.kind = CW_COMMAND_ALLOCATE,
                                                              .bytes = sizeof made,
                                                              .value = CW_HANDLE_BYTES,
                                                              .data = (const uint8_t *)&made,
                                                              .data_bytes = sizeof made});
    if (result)
        return result;
    *handle = (context->queue.answer.address - CW_DEVICE_BASE) / CW_HANDLE_BYTES + 1;
    texture.handle = (cw_extent){*handle, 1};
    cw_texture *kept = cw_index_add(&context->textures, texture.handle, sizeof *kept);
    if (!kept)
        return CW_CUDA_NO_MEMORY;
    *kept = texture;
    return CW_CUDA_SUCCESS;
}

cw_result cw_texture_create(cw_context *context, uint64_t *handle, cw_resource resource,
                            cw_sampling sampling, const cw_resource_view *view)
{
    cw_texture texture = {.resource = resource, .sampling = sampling, .has_view = view};
    if (view)
        texture.view = *view;
    return create(context, handle, texture);
}

cw_result cw_surface_create(cw_context *context, uint64_t *handle, cw_resource resource)
{
    if (resource.type != CW_RESOURCE_ARRAY)
        return CW_CUDA_INVALID_VALUE;
    return create(context, handle, (cw_texture){.is_surface = true, .resource = resource});
}

static uint64_t address_of(uint64_t handle)
{
    return CW_DEVICE_BASE + (handle - 1) * CW_HANDLE_BYTES;
}

void cw_textures_clear(cw_context *context)
{
    CW_FOR_INDEXED (cw_texture, texture, &context->textures, CW_EVERYTHING)
        if (cw_gpu_at(address_of(texture->handle.start)) == cw_acting_gpu())
            cw_index_remove(&context->textures, texture);
}

cw_result cw_texture_destroy(cw_context *context, uint64_t handle, bool surface)
{
    if (!cw_texture_find(context, handle, surface))
        return handle ? CW_CUDA_INVALID_VALUE : CW_CUDA_SUCCESS;
    cw_index_remove(&context->textures, cw_index_find(&context->textures, handle));
    const uint64_t address = address_of(handle);
    cw_result result = cw_queue_wait_streams_of(&context->queue, cw_gpu_at(address));
    if (result)
        return result;
    return cw_queue_call(&context->queue,
                         (cw_host_command){.kind = CW_COMMAND_FREE, .address = address});
}

cw_result cw_texture_view(const cw_context *context, cw_resource_view *view, uint64_t handle)
{
    const cw_texture *texture = cw_texture_find(context, handle, false);
    if (!view || !texture || !texture->has_view)
        return CW_CUDA_INVALID_VALUE;
    *view = texture->view;
    return CW_CUDA_SUCCESS;
}
