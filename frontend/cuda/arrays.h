// CUDA arrays and mipmapped arrays: device memory that only copies, textures and surfaces reach.
#ifndef CW_ARRAYS_H
#define CW_ARRAYS_H

#include "frontend/cuda/context.h"
#include "gpu_model/isa/texture.h"

// In the numbering that the two APIs share.
enum { CW_ARRAY_LAYERED = 1, CW_ARRAY_SURFACE = 2, CW_ARRAY_CUBEMAP = 4, CW_ARRAY_GATHER = 8 };

// cudaExtent, cudaPos and their like
typedef struct cw_size3 {
    size_t x, y, z;
} cw_size3;

typedef struct cw_array_shape {
    cw_texel_format format;
    cw_size3 size; // in texels, and 0 on an axis that it lacks; z may count layers and faces
    unsigned flags;
} cw_array_shape;

typedef struct cw_array {
    cw_extent handle;
    uint32_t gpu;
    cw_array_shape shape;
    cw_texture_level memory;
    bool is_level;        // so its memory is a mipmapped array's
    unsigned level_count; // 0 unless it is mipmapped
    cw_handle levels[CW_MAX_LEVELS];
} cw_array;

static inline bool cw_array_has_layers(const cw_array_shape *shape)
{
    return shape->flags & (CW_ARRAY_LAYERED | CW_ARRAY_CUBEMAP);
}

// NULL unless the handle is that of an array of this kind.
const cw_array *cw_array_find(const cw_context *context, cw_handle array, bool mipmapped);

cw_result cw_array_create(cw_context *context, cw_handle *array, cw_array_shape shape);
cw_result cw_mipmap_create(cw_context *context, cw_handle *mipmap, cw_array_shape shape,
                           unsigned levels);
cw_result cw_mipmap_level(const cw_context *context, cw_handle *array, cw_handle mipmap,
                          unsigned level);
// Waits for the whole device.
cw_result cw_array_destroy(cw_context *context, cw_handle array, bool mipmapped);

// The formats that need decoding or have planes.
cw_result cw_refuse_texel_format(void);

// Forgets those of the acting GPU, which has been reset.
void cw_arrays_clear(cw_context *context);

#endif
