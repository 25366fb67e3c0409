#include "gpu_model/exec/texture_object.h"

#include "gpu_model/exec/block.h"
#include "gpu_model/exec/lanes.h"

#include <inttypes.h>
#include <string.h>

// Empty if no allocation holds the physical address.
static cw_range range_around(const cw_grid *grid, uint64_t address)
{
    const cw_range *range = cw_grid_range_after(grid, address);
    return range && range->start <= address ? *range : (cw_range){0};
}

// Any host may have written it, and any number may be taken for a handle.
static bool is_sound(const cw_texture_descriptor *texture)
{
    bool sound = cw_texel_format_is_valid(texture->format) && texture->axes >= 1 &&
                 texture->axes <= 3 && texture->level_count >= 1 &&
                 texture->level_count <= CW_MAX_LEVELS && texture->layers && texture->size[0] &&
                 texture->size[1] && texture->size[2];
    for (unsigned i = 0; sound && i < texture->level_count; i++)
        sound = (texture->levels[i].address | texture->levels[i].pitch) % CW_SECTOR_BYTES == 0;
    return sound;
}

bool cw_texture_open(cw_texture_object *object, const cw_warp *warp, uint64_t lane)
{
    const cw_inst *inst = warp->insts + warp->pc;
    const uint64_t handle = cw_lane_read(&warp->banks, cw_source(inst, 0), lane);
    if (object->is_open && handle == object->handle)
        return true;
    const cw_grid *grid = warp->block->grid;
    const uint64_t number = handle - 1 - (grid->base - CW_DEVICE_BASE) / CW_HANDLE_BYTES;
    const uint64_t address = number * CW_HANDLE_BYTES;
    object->is_open = false;
    if (number > UINT32_MAX || range_around(grid, address).end < address + sizeof object->is)
        return false;
    memcpy(&object->is, grid->memory + address, sizeof object->is);
    const bool surface = inst->texture.flags & CW_TEXTURE_SURFACE;
    object->handle = handle;
    object->base = grid->base;
    object->memory = range_around(grid, object->is.levels[0].address - grid->base);
    object->is_open = object->is.magic == (surface ? CW_SURFACE_MAGIC : CW_TEXTURE_MAGIC) &&
                      is_sound(&object->is);
    return object->is_open;
}

bool cw_texture_fail(cw_warp *warp, uint64_t lane, cw_texture_problem problem)
{
    const cw_operand handle = cw_source(warp->insts + warp->pc, 0);
    cw_fault_raise(warp, (cw_fault){.kind = CW_FAULT_TEXTURE,
                                    .problem = problem,
                                    .lane = (uint32_t)lane,
                                    .address = cw_lane_read(&warp->banks, handle, lane)});
    return false;
}

cw_status cw_texture_fault_describe(const cw_warp *warp, const cw_fault *fault, cw_error *message)
{
    static const char *const problems[] = {
        [CW_TEXTURE_NO_OBJECT] = "does not exist: it was never created, or has been destroyed",
        [CW_TEXTURE_NO_MEMORY] = "reaches memory that has been freed or was never allocated",
        [CW_TEXTURE_OUTSIDE_SURFACE] = "is accessed out of bounds, in the mode that traps"};
    const bool surface = warp->insts[warp->pc].texture.flags & CW_TEXTURE_SURFACE;
    cw_fail_more(message, "%s object 0x%" PRIx64 " %s", surface ? "surface" : "texture",
                 fault->address, problems[fault->problem]);
    return CW_ILLEGAL_ADDRESS;
}
