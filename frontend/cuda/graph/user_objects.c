#include "frontend/cuda/graph/user_objects.h"

#include "frontend/cuda/graph/lanes.h"
#include "gpu_model/array.h"

#include <limits.h>

enum { NO_DESTRUCTOR_SYNC = 1, MOVE_REFERENCES = 1 };

typedef struct cw_user_object {
    cw_extent handle;
    cw_host_call destructor;
    uint64_t by_program, by_graphs; // references
    cw_handle stream;               // waits for the launches that it must outlast; or 0
} cw_user_object;

// NULL unless `count` is valid too.
static cw_user_object *find(const cw_context *context, cw_handle object, unsigned count)
{
    return count && count <= INT_MAX ? cw_index_find(&context->graph.user_objects, object) : NULL;
}

static cw_result end_if_unused(cw_context *context, cw_user_object *object)
{
    if (object->by_program || object->by_graphs)
        return CW_CUDA_SUCCESS;
    cw_host_call destructor = object->destructor;
    cw_handle stream = object->stream;
    cw_index_remove(&context->graph.user_objects, object);
    uint64_t number;
    cw_result result = CW_CUDA_SUCCESS;
    if (stream && !cw_stream_number(context, stream, &number) &&
        !cw_queue_is_idle(&context->queue, number))
        result = cw_stream_call_host(context, stream, destructor);
    else
        destructor.function(destructor.data);
    if (stream)
        cw_stream_destroy(context, stream);
    return result;
}

cw_result cw_user_object_create(cw_context *context, cw_handle *object, cw_host_call destructor,
                                unsigned count, unsigned flags)
{
    if (!object || !destructor.function || !count || count > INT_MAX || flags != NO_DESTRUCTOR_SYNC)
        return CW_CUDA_INVALID_VALUE;
    cw_user_object *made =
        cw_index_add(&context->graph.user_objects, cw_handle_new(context), sizeof *made);
    if (!made)
        return CW_CUDA_NO_MEMORY;
    made->destructor = destructor;
    made->by_program = count;
    *object = made->handle.start;
    return CW_CUDA_SUCCESS;
}

cw_result cw_user_object_retain(cw_context *context, cw_handle object, unsigned count)
{
    cw_user_object *found = find(context, object, count);
    if (!found)
        return CW_CUDA_INVALID_VALUE;
    found->by_program += count;
    return CW_CUDA_SUCCESS;
}

cw_result cw_user_object_release(cw_context *context, cw_handle object, unsigned count)
{
    cw_user_object *found = find(context, object, count);
    if (!found || count > found->by_program)
        return CW_CUDA_INVALID_VALUE;
    found->by_program -= count;
    return end_if_unused(context, found);
}

static cw_reference *reference_to(const cw_belongings *belongings, const cw_user_object *object)
{
    for (size_t i = 0; i < belongings->reference_count; i++)
        if (belongings->references[i].object == object)
            return &belongings->references[i];
    return NULL;
}

static bool append(cw_belongings *to, cw_reference reference)
{
    if (!cw_array_make_room(&to->references, &to->reference_capacity, to->reference_count,
                            sizeof reference))
        return false;
    to->references[to->reference_count++] = reference;
    reference.object->by_graphs += reference.count;
    return true;
}

cw_result cw_graph_retain_object(cw_context *context, cw_handle graph, cw_handle object,
                                 unsigned count, unsigned flags)
{
    cw_graph *holder = cw_graph_of(context, graph);
    cw_user_object *found = find(context, object, count);
    if (!holder || !found || flags > MOVE_REFERENCES || (flags && count > found->by_program))
        return CW_CUDA_INVALID_VALUE;
    cw_reference *reference = reference_to(&holder->belongings, found);
    if (reference) {
        reference->count += count;
        found->by_graphs += count;
    } else if (!append(&holder->belongings, (cw_reference){found, count})) {
        return CW_CUDA_NO_MEMORY;
    }
    found->by_program -= flags ? count : 0;
    return CW_CUDA_SUCCESS;
}

cw_result cw_graph_release_object(cw_context *context, cw_handle graph, cw_handle object,
                                  unsigned count)
{
    cw_graph *holder = cw_graph_of(context, graph);
    cw_user_object *found = find(context, object, count);
    cw_reference *reference = holder && found ? reference_to(&holder->belongings, found) : NULL;
    if (!reference || count > reference->count)
        return CW_CUDA_INVALID_VALUE;
    reference->count -= count;
    if (!reference->count)
        *reference = holder->belongings.references[--holder->belongings.reference_count];
    found->by_graphs -= count;
    return end_if_unused(context, found);
}

bool cw_references_copy(cw_belongings *to, const cw_belongings *from)
{
    for (size_t i = 0; i < from->reference_count; i++)
        if (!append(to, from->references[i]))
            return false;
    return true;
}

static void outlast(cw_context *context, cw_user_object *object, uint64_t launch)
{
    if (cw_queue_is_done(&context->queue, launch))
        return;
    if (object->stream || !cw_stream_create(context, &object->stream, CW_STREAM_NON_BLOCKING))
        cw_stream_follow(context, object->stream, launch);
    else
        cw_queue_wait(&context->queue, launch);
}

void cw_references_release(cw_context *context, cw_belongings *belongings, uint64_t launch)
{
    for (size_t i = 0; i < belongings->reference_count; i++) {
        cw_user_object *object = belongings->references[i].object;
        outlast(context, object, launch);
        object->by_graphs -= belongings->references[i].count;
        end_if_unused(context, object);
    }
    free(belongings->references);
}
