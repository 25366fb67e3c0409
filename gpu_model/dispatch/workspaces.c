#include "gpu_model/dispatch/workspaces.h"

#include "gpu_model/array.h"

// A grid barrier leaves its counter as it found it but for a bit that it ignores, so a workspace
// needs no clearing between kernels.
enum { WORKSPACE_BYTES = 256 };

void cw_workspaces_release(cw_workspaces *workspaces)
{
    free(workspaces->all);
    *workspaces = (cw_workspaces){0};
}

uint64_t cw_workspaces_find(const cw_workspaces *workspaces, uint64_t stream)
{
    for (size_t i = 0; i < workspaces->count; i++)
        if (workspaces->all[i].stream == stream)
            return workspaces->all[i].address;
    return 0;
}

bool cw_workspaces_provide(cw_workspaces *workspaces, cw_heap *heap, const cw_streams *streams,
                           uint64_t stream)
{
    if (cw_workspaces_find(workspaces, stream))
        return true;
    for (size_t i = 0; i < workspaces->count; i++) {
        if (!cw_streams_has_work(streams, workspaces->all[i].stream)) {
            workspaces->all[i].stream = stream;
            return true;
        }
    }
    cw_workspace made = {.stream = stream};
    if (!cw_array_make_room(&workspaces->all, &workspaces->capacity, workspaces->count,
                            sizeof made) ||
        !cw_heap_allocate(heap, WORKSPACE_BYTES, 1, false, &made.address))
        return false;
    made.address += heap->base;
    workspaces->all[workspaces->count++] = made;
    return true;
}
