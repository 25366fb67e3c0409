#include "frontend/cuda/arrays.h"

#include "frontend/cuda/memory.h"
#include "frontend/cuda/texture_limits.h"
#include "frontend/cuda/unsupported.h"

enum {
    COLOR_ATTACHMENT = 0x20, // matters only to graphics
    SERVED_FLAGS =
        CW_ARRAY_LAYERED | CW_ARRAY_SURFACE | CW_ARRAY_CUBEMAP | CW_ARRAY_GATHER | COLOR_ATTACHMENT,
    KNOWN_FLAGS = 0x1ff,
};

cw_result cw_refuse_texel_format(void)
{
    static atomic_bool said;
    return cw_unsupported("a block-compressed, video or 10-bit texel format", &said);
}

const cw_array *cw_array_find(const cw_context *context, cw_handle array, bool mipmapped)
{
    const cw_array *found = cw_index_find(&context->arrays, array);
    return found && (found->level_count > 0) == mipmapped ? found : NULL;
}

static bool is_within(cw_size3 size, size_t x, size_t y, size_t z)
{
    return size.x <= x && size.y <= y && size.z <= z;
}

static bool is_possible(const cw_array_shape *shape, bool mipmapped)
{
    const cw_size3 size = shape->size;
    const size_t side = CW_MAX_TEXTURE_SIDE, volume = CW_MAX_VOLUME_SIDE;
    if (!size.x || ((shape->flags & CW_ARRAY_GATHER) && (!size.y || size.z)))
        return false;
    if (shape->flags & CW_ARRAY_CUBEMAP)
        return size.x == size.y && size.z && size.z % CW_CUBE_FACES == 0 &&
               is_within(size, side, side,
                         shape->flags & CW_ARRAY_LAYERED ? CW_MAX_CUBE_LAYERS : CW_CUBE_FACES);
    if (shape->flags & CW_ARRAY_LAYERED)
        return size.z && is_within(size, side, side, CW_MAX_TEXTURE_LAYERS);
    if (size.z)
        return size.y && (is_within(size, volume, volume, volume) ||
                          is_within(size, CW_MAX_DEEP_VOLUME_SIDE, CW_MAX_DEEP_VOLUME_SIDE, side));
    if (mipmapped || (shape->flags & CW_ARRAY_GATHER) ||
        ((shape->flags & CW_ARRAY_SURFACE) && !size.y))
        return is_within(size, side, side, 0);
    return is_within(size, CW_MAX_TEXTURE_WIDTH, CW_MAX_TEXTURE_HEIGHT, 0);
}

static cw_result check_shape(const cw_array_shape *shape, bool mipmapped)
{
    static atomic_bool said;
    if ((shape->flags & ~KNOWN_FLAGS) || !is_possible(shape, mipmapped))
        return CW_CUDA_INVALID_VALUE;
    if (shape->flags & ~SERVED_FLAGS)
        return cw_unsupported("a sparse, deferred, depth or video array", &said);
    return CW_CUDA_SUCCESS;
}

static cw_array_shape shape_of_level(cw_array_shape shape, unsigned level)
{
    cw_size3 *size = &shape.size;
    size->x = cw_level_size((uint32_t)size->x, level);
    if (size->y)
        size->y = cw_level_size((uint32_t)size->y, level);
    if (size->z && !cw_array_has_layers(&shape))
        size->z = cw_level_size((uint32_t)size->z, level);
    return shape;
}

static uint64_t pitch_of(cw_array_shape shape)
{
    return cw_round_up(shape.size.x * cw_texel_bytes(shape.format), CW_TEXTURE_PITCH_ALIGNMENT);
}

static uint64_t bytes_of(cw_array_shape shape)
{
    return pitch_of(shape) * cw_max(shape.size.y, 1) * cw_max(shape.size.z, 1);
}

// NULL if the host has no memory.
static cw_array *add(cw_context *context, cw_array_shape shape, uint64_t address)
{
    cw_array *array = cw_index_add(&context->arrays, cw_handle_new(context), sizeof *array);
    if (array) {
        array->shape = shape;
        array->gpu = cw_gpu_at(address);
        array->memory = (cw_texture_level){address, pitch_of(shape)};
    }
    return array;
}

// The levels follow each other in one allocation.
static cw_result create(cw_context *context, cw_handle *handle, cw_array_shape shape,
                        unsigned levels)
{
    uint64_t bytes = 0;
    for (unsigned level = 0; level < cw_max(levels, 1); level++)
        bytes += bytes_of(shape_of_level(shape, level));
    void *memory;
    cw_result result = cw_device_allocate(context, &memory, bytes);
    if (result)
        return result;
    uint64_t address = (uintptr_t)memory;
    cw_array *whole = add(context, shape, address);
    if (!whole)
        return CW_CUDA_NO_MEMORY;
    while (whole->level_count < levels) {
        cw_array *level = add(context, shape_of_level(shape, whole->level_count), address);
        if (!level)
            return CW_CUDA_NO_MEMORY;
        level->is_level = true;
        whole->levels[whole->level_count++] = level->handle.start;
        address += bytes_of(level->shape);
    }
    *handle = whole->handle.start;
    return CW_CUDA_SUCCESS;
}

cw_result cw_array_create(cw_context *context, cw_handle *array, cw_array_shape shape)
{
    cw_result result = array ? check_shape(&shape, false) : CW_CUDA_INVALID_VALUE;
    return result ? result : create(context, array, shape, 0);
}

cw_result cw_mipmap_create(cw_context *context, cw_handle *mipmap, cw_array_shape shape,
                           unsigned levels)
{
    cw_result result = mipmap ? check_shape(&shape, true) : CW_CUDA_INVALID_VALUE;
    if (result)
        return result;
    const uint64_t longest =
        cw_max(cw_max(shape.size.x, shape.size.y), cw_array_has_layers(&shape) ? 0 : shape.size.z);
    unsigned count = 1;
    while (count < levels && longest >> count)
        count++;
    return create(context, mipmap, shape, count);
}

cw_result cw_mipmap_level(const cw_context *context, cw_handle *array, cw_handle mipmap,
                          unsigned level)
{
    const cw_array *whole = cw_array_find(context, mipmap, true);
    if (!whole)
        return CW_CUDA_INVALID_HANDLE;
    if (!array || level >= whole->level_count)
        return CW_CUDA_INVALID_VALUE;
    *array = whole->levels[level];
    return CW_CUDA_SUCCESS;
}

static void forget(cw_context *context, cw_handle array)
{
    cw_index_remove(&context->arrays, cw_index_find(&context->arrays, array));
}

cw_result cw_array_destroy(cw_context *context, cw_handle array, bool mipmapped)
{
    const cw_array *found = cw_array_find(context, array, mipmapped);
    if (!found)
        return CW_CUDA_INVALID_HANDLE;
    if (found->is_level) // it lasts as long as the mipmapped array
        return CW_CUDA_SUCCESS;
    const cw_array gone = *found;
    for (unsigned level = 0; level < gone.level_count; level++)
        forget(context, gone.levels[level]);
    forget(context, array);
    return cw_device_free(context, cw_pointer(gone.memory.address));
}

void cw_arrays_clear(cw_context *context)
{
    CW_FOR_INDEXED (cw_array, array, &context->arrays, CW_EVERYTHING)
        if (array->gpu == cw_acting_gpu())
            cw_index_remove(&context->arrays, array);
}
