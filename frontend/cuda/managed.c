#include "frontend/cuda/managed.h"

#include "frontend/cuda/detours.h"
#include "frontend/cuda/graph/capture.h"
#include "frontend/cuda/memory.h"

#include <string.h>

enum { BLOCK = CW_SHARE_BLOCK_BYTES };

// In CUDA's numbering.
enum { ATTACH_GLOBAL = 1, ATTACH_HOST = 2, ATTACH_SINGLE = 4 };
enum { NOWHERE, ON_DEVICE, ON_HOST, ON_NODE, ON_CURRENT_NODE };
enum { CPU_DEVICE = -1, NO_DEVICE = -2 };
enum { SET_READ_MOSTLY = 1, SET_PREFERRED = 3, SET_ACCESSED_BY = 5, ADVICE_END = 7 };
enum {
    IS_READ_MOSTLY = 1,
    PREFERRED_DEVICE,
    ACCESSED_BY,
    PREFETCH_DEVICE,
    PREFERRED_TYPE,
    PREFERRED_ID,
    PREFETCH_TYPE,
    PREFETCH_ID
};

// The fields of a block's hints, as masks. The last has a bit for each GPU, and the two before it
// hold a place: a type of location, and above that the number of a GPU.
enum {
    READ_MOSTLY = 1,
    BY_HOST = 2,
    PREFERRED = 63 << 2,
    PREFETCHED = 63 << 8,
    BY_GPUS = 0xffff << 14
};
enum { PLACE_TYPES = 4 };

// The blocks that a span touches.
typedef struct blocks {
    const cw_share *share;
    uint32_t *first, *end; // their hints
} blocks;

cw_managed_location cw_managed_location_of(int device)
{
    return (cw_managed_location){device == CPU_DEVICE ? ON_HOST : ON_DEVICE, device};
}

cw_result cw_managed_allocate(cw_context *context, void **pointer, size_t bytes, unsigned flags)
{
    if (!pointer || (flags != ATTACH_GLOBAL && flags != ATTACH_HOST))
        return CW_CUDA_INVALID_VALUE;
    *pointer = NULL;
    cw_result result = cw_capture_check_unsafe(context);
    return result || !bytes ? result
                            : cw_host_create(context, pointer, bytes, CW_ALLOCATION_MANAGED, 0);
}

cw_result cw_managed_provide(cw_context *context, cw_extent *memory, uint64_t bytes)
{
    if (memory->bytes)
        return cw_allocation_at(context, memory->start)
                   ? CW_CUDA_SUCCESS
                   : cw_allocation_add(context, *memory, CW_ALLOCATION_MANAGED_VARIABLES, 0);
    void *made;
    cw_result result = cw_host_create(context, &made, bytes, CW_ALLOCATION_MANAGED_VARIABLES, 0);
    if (!result)
        *memory = (cw_extent){(uintptr_t)made, bytes};
    return result;
}

static cw_result find_blocks(const cw_context *context, cw_extent span, blocks *found)
{
    const cw_share *share = cw_share_at(&context->queue.sharing, span.start);
    if (!share || share->kind != CW_MAP_MANAGED || !span.bytes ||
        !cw_extent_holds(share->extent, span.start, span.bytes))
        return CW_CUDA_INVALID_VALUE;
    const uint64_t offset = span.start - share->extent.start;
    *found = (blocks){share, share->hints + offset / BLOCK,
                      share->hints + cw_divide_up(offset + span.bytes, BLOCK)};
    return CW_CUDA_SUCCESS;
}

// The host is one NUMA node, number 0.
static cw_result find_place(const cw_context *context, cw_managed_location location,
                            unsigned *place)
{
    const unsigned type = location.type == ON_CURRENT_NODE ? ON_NODE : (unsigned)location.type;
    *place = type + (type == ON_DEVICE ? PLACE_TYPES * (unsigned)location.id : 0);
    if (type == ON_DEVICE && !cw_has_gpu(context, location.id))
        return CW_CUDA_INVALID_DEVICE;
    const bool known = type >= ON_DEVICE && type <= ON_NODE;
    return known && !(location.type == ON_NODE && location.id) ? CW_CUDA_SUCCESS
                                                               : CW_CUDA_INVALID_VALUE;
}

static bool is_gpu(unsigned place)
{
    return place % PLACE_TYPES == ON_DEVICE;
}

static unsigned by_gpu(unsigned gpu)
{
    return (BY_GPUS & -BY_GPUS) << gpu;
}

static unsigned field_of(uint32_t hints, unsigned field)
{
    return (hints & field) / (field & -field);
}

static void set_field(blocks span, unsigned field, unsigned value)
{
    for (uint32_t *hints = span.first; hints < span.end; hints++)
        *hints = (*hints & ~field) | value * (field & -field);
}

// 0 unless the blocks agree.
static int common_field(blocks span, unsigned field)
{
    for (const uint32_t *hints = span.first; hints < span.end; hints++)
        if ((*hints ^ *span.first) & field)
            return 0;
    return (int)field_of(*span.first, field);
}

cw_result cw_managed_prefetch(cw_context *context, cw_extent span, cw_managed_location to,
                              unsigned flags, cw_handle stream)
{
    cw_host_command command = {
        .kind = CW_COMMAND_MIGRATE, .address = span.start, .bytes = span.bytes};
    blocks found;
    unsigned place;
    cw_result result = flags ? CW_CUDA_INVALID_VALUE : find_place(context, to, &place);
    if (!result)
        result = find_blocks(context, span, &found);
    if (!result)
        result = cw_stream_address(context, stream, &command);
    if (result)
        return result;
    set_field(found, PREFETCHED, place);
    command.value = is_gpu(place) ? CW_MIGRATE_TO_DEVICE : CW_MIGRATE_TO_HOST;
    cw_detour_post(&context->queue, command,
                   is_gpu(place) ? place / PLACE_TYPES : cw_gpu_of_stream(command.stream),
                   (cw_attachment){0});
    return cw_queue_settle(&context->queue);
}

static bool is_sound(const cw_managed_batch *batch)
{
    if (!batch->starts || !batch->sizes || !batch->locations || !batch->first_spans ||
        !batch->location_count || batch->first_spans[0] || batch->flags)
        return false;
    for (size_t i = 1; i < batch->location_count; i++)
        if (batch->first_spans[i] <= batch->first_spans[i - 1])
            return false;
    return batch->first_spans[batch->location_count - 1] < batch->count;
}

cw_result cw_managed_prefetch_batch(cw_context *context, cw_managed_batch batch, cw_handle stream)
{
    if (!is_sound(&batch) || stream == CW_STREAM_LEGACY)
        return CW_CUDA_INVALID_VALUE;
    cw_result result = CW_CUDA_SUCCESS;
    cw_queue_begin_batch(&context->queue);
    for (size_t i = 0, place = 0; i < batch.count && !result; i++) {
        place += place + 1 < batch.location_count && batch.first_spans[place + 1] == i;
        result = cw_managed_prefetch(context, (cw_extent){batch.starts[i], batch.sizes[i]},
                                     batch.locations[place], 0, stream);
    }
    const cw_result refusal = cw_queue_end_batch(&context->queue);
    return result ? result : refusal;
}

static cw_page_advice advice_from(uint32_t hints)
{
    if (hints & READ_MOSTLY)
        return CW_ADVICE_READ_MOSTLY;
    const unsigned preferred = field_of(hints, PREFERRED);
    const bool stays = preferred ? !is_gpu(preferred) : hints & BY_GPUS;
    return stays ? CW_ADVICE_STAY_ON_HOST : CW_ADVICE_NONE;
}

static cw_result tell_gpu(cw_queue *queue, blocks span)
{
    const cw_share *share = span.share;
    for (const uint32_t *first = span.first, *end; first < span.end; first = end) {
        for (end = first + 1; end < span.end && advice_from(*end) == advice_from(*first);)
            end++;
        const uint64_t from = (uint64_t)(first - share->hints) * BLOCK;
        const uint64_t to = cw_min((uint64_t)(end - share->hints) * BLOCK, share->extent.bytes);
        cw_queue_post(queue,
                      (cw_host_command){.kind = CW_COMMAND_ADVISE,
                                        .address = share->extent.start + from,
                                        .bytes = to - from,
                                        .value = advice_from(*first)},
                      (cw_attachment){0});
    }
    return cw_queue_settle(queue);
}

// Each piece of advice is followed by the one that takes it back.
cw_result cw_managed_advise(cw_context *context, cw_extent span, unsigned advice,
                            cw_managed_location location)
{
    const bool sets = advice % 2;
    const unsigned subject = advice - !sets;
    blocks found;
    unsigned place = NOWHERE;
    cw_result result =
        advice && advice < ADVICE_END ? find_blocks(context, span, &found) : CW_CUDA_INVALID_VALUE;
    if (!result && (advice == SET_PREFERRED || subject == SET_ACCESSED_BY))
        result = find_place(context, location, &place);
    if (result)
        return result;
    if (subject == SET_READ_MOSTLY)
        set_field(found, READ_MOSTLY, sets);
    else if (subject == SET_PREFERRED)
        set_field(found, PREFERRED, place);
    else if (place == ON_NODE)
        return CW_CUDA_INVALID_VALUE;
    else
        set_field(found, is_gpu(place) ? by_gpu(place / PLACE_TYPES) : BY_HOST, sets);
    return tell_gpu(&context->queue, found);
}

// The host and all streams may use the memory at any time, so a promise not to changes nothing.
cw_result cw_managed_attach(cw_context *context, cw_handle stream, cw_extent span, unsigned flags)
{
    blocks found;
    cw_result result = cw_stream_address(context, stream, &(cw_host_command){0});
    if (!result)
        result = find_blocks(context, (cw_extent){span.start, cw_max(span.bytes, 1)}, &found);
    if (result)
        return result;
    const bool is_variable =
        cw_allocation_at(context, span.start)->kind == CW_ALLOCATION_MANAGED_VARIABLES;
    const bool whole = span.start == found.share->extent.start &&
                       (!span.bytes || span.bytes == found.share->extent.bytes);
    const bool possible = flags == ATTACH_GLOBAL || flags == ATTACH_HOST ||
                          (flags == ATTACH_SINGLE && stream != CW_STREAM_LEGACY);
    return (whole || is_variable) && possible ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

static int device_of(int place)
{
    return place == NOWHERE          ? NO_DEVICE
           : is_gpu((unsigned)place) ? place / PLACE_TYPES
                                     : CPU_DEVICE;
}

static int id_of(int place)
{
    return place == ON_NODE ? 0 : device_of(place);
}

static void list_users(blocks span, int *devices, size_t room)
{
    size_t count = 0;
    for (unsigned gpu = 0; gpu < CW_MAX_GPUS && count < room; gpu++)
        if (common_field(span, by_gpu(gpu)))
            devices[count++] = (int)gpu;
    if (common_field(span, BY_HOST) && count < room)
        devices[count++] = CPU_DEVICE;
    while (count < room)
        devices[count++] = NO_DEVICE;
}

static bool describe(blocks span, unsigned attribute, int *answer, size_t bytes)
{
    if (!answer || !bytes || bytes % sizeof *answer ||
        (bytes > sizeof *answer && attribute != ACCESSED_BY))
        return false;
    switch (attribute) {
    case IS_READ_MOSTLY: *answer = common_field(span, READ_MOSTLY); break;
    case ACCESSED_BY: list_users(span, answer, bytes / sizeof *answer); break;
    case PREFERRED_DEVICE: *answer = device_of(common_field(span, PREFERRED)); break;
    case PREFETCH_DEVICE: *answer = device_of(common_field(span, PREFETCHED)); break;
    case PREFERRED_TYPE: *answer = common_field(span, PREFERRED) % PLACE_TYPES; break;
    case PREFETCH_TYPE: *answer = common_field(span, PREFETCHED) % PLACE_TYPES; break;
    case PREFERRED_ID: *answer = id_of(common_field(span, PREFERRED)); break;
    case PREFETCH_ID: *answer = id_of(common_field(span, PREFETCHED)); break;
    default: return false;
    }
    return true;
}

cw_result cw_managed_describe(const cw_context *context, void *const *answers, const size_t *sizes,
                              const unsigned *attributes, size_t count, cw_extent span)
{
    blocks found;
    bool valid = answers && sizes && attributes && count && !find_blocks(context, span, &found);
    for (size_t i = 0; i < count && valid; i++)
        valid = describe(found, attributes[i], answers[i], sizes[i]);
    return valid ? CW_CUDA_SUCCESS : CW_CUDA_INVALID_VALUE;
}

bool cw_managed_refresh(cw_queue *queue, const cw_host_command *after, cw_extent span)
{
    const cw_share *share = cw_share_at(&queue->sharing, span.start);
    if (!share || share->kind != CW_MAP_MANAGED)
        return false;
    cw_queue_post(queue,
                  (cw_host_command){.kind = CW_COMMAND_MIGRATE,
                                    .flags = after->flags,
                                    .stream = after->stream,
                                    .address = span.start,
                                    .bytes = span.bytes,
                                    .value = CW_MIGRATE_REFRESH},
                  (cw_attachment){0});
    return true;
}
