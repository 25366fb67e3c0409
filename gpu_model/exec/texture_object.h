// From a lane's handle to its texture or surface, and what can go wrong on the way.
#ifndef CW_TEXTURE_OBJECT_H
#define CW_TEXTURE_OBJECT_H

#include "gpu_model/exec/fault.h"

// Start with `is_open` false. Descriptors never change, so they are read without any timing.
typedef struct cw_texture_object {
    bool is_open;
    uint64_t handle;
    cw_range memory; // the allocation that its texels start in; empty if that has been freed
    uint64_t base;   // the grid has the same
    cw_texture_descriptor is;
} cw_texture_object;

typedef enum cw_texture_problem {
    CW_TEXTURE_NO_OBJECT,
    CW_TEXTURE_NO_MEMORY,
    CW_TEXTURE_OUTSIDE_SURFACE
} cw_texture_problem;

// Opens the object that a lane of the warp's current instruction names, unless it is open already.
// Returns false if there is none of the right kind.
bool cw_texture_open(cw_texture_object *object, const cw_warp *warp, uint64_t lane);

// Stops the warp, and returns false.
bool cw_texture_fail(cw_warp *warp, uint64_t lane, cw_texture_problem problem);
cw_status cw_texture_fault_describe(const cw_warp *warp, const cw_fault *fault, cw_error *message);

// The global address of a row's first texel. Layers and slices are counted alike.
static inline uint64_t cw_texture_row(const cw_texture_descriptor *texture, unsigned level,
                                      uint64_t y, uint64_t slice)
{
    const cw_texture_level *memory = &texture->levels[level];
    return memory->address + (slice * cw_level_size(texture->size[1], level) + y) * memory->pitch;
}

#endif
