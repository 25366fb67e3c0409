// Texture and surface objects. Each is a descriptor in device memory, and its handle leads there.
#ifndef CW_TEXTURES_H
#define CW_TEXTURES_H

#include "frontend/cuda/arrays.h"

// In the numbering that the two APIs share.
enum { CW_RESOURCE_ARRAY, CW_RESOURCE_MIPMAP, CW_RESOURCE_LINEAR, CW_RESOURCE_PITCHED };

typedef struct cw_resource {
    unsigned type;
    uint64_t place;         // an array's handle, or an address
    cw_texel_format format; // the rest is for an address
    size_t sizes[3];        // linear: its bytes; pitched: width, height and pitch
} cw_resource;

// cudaTextureDesc
typedef struct cw_sampling {
    unsigned addressMode[3], filterMode, readMode;
    int sRGB;
    float borderColor[CW_CHANNELS];
    int normalizedCoords;
    unsigned maxAnisotropy, mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization, seamlessCubemap;
} cw_sampling;

// cudaResourceViewDesc and CUDA_RESOURCE_VIEW_DESC
typedef struct cw_resource_view {
    unsigned format;
    cw_size3 size;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer;
    unsigned reserved[16];
} cw_resource_view;

typedef struct cw_texture {
    cw_extent handle;
    bool is_surface, has_view;
    cw_resource resource;
    cw_sampling sampling;
    cw_resource_view view;
} cw_texture;

// NULL unless the handle is that of an object of this kind.
const cw_texture *cw_texture_find(const cw_context *context, uint64_t handle, bool surface);

// `view` may be NULL.
cw_result cw_texture_create(cw_context *context, uint64_t *handle, cw_resource resource,
                            cw_sampling sampling, const cw_resource_view *view);
cw_result cw_surface_create(cw_context *context, uint64_t *handle, cw_resource resource);
// Waits for the whole device. A handle of 0 is no object, and no error.
cw_result cw_texture_destroy(cw_context *context, uint64_t handle, bool surface);

cw_result cw_texture_view(const cw_context *context, cw_resource_view *view, uint64_t handle);

// Forgets those of the acting GPU, which has been reset.
void cw_textures_clear(cw_context *context);

#endif
