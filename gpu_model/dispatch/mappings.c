#include "gpu_model/dispatch/mappings.h"

#include "gpu_model/array.h"
#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>

enum {
    GRANULE_BYTES = 512,
    // Allocators promise so much alignment, so a pointer's remainder is the same in every run.
    KEPT_ALIGNMENT = 16,
};

static void destroy(cw_mapping *mapping)
{
    free(mapping->pages);
    free(mapping->copy);
    free(mapping);
}

static void forget_view(cw_mappings *mappings)
{
    cw_mappings_drop_view(mappings->view);
    mappings->view = NULL;
}

void cw_mappings_release(cw_mappings *mappings)
{
    for (size_t i = 0; i < mappings->aperture.count; i++)
        destroy(mappings->aperture.mappings[i]);
    free(mappings->aperture.mappings);
    free(mappings->by_address);
    forget_view(mappings);
}

// The index of the first mapping that ends after the address.
static size_t index_after(const cw_mappings *mappings, uint64_t address)
{
    size_t low = 0, high = mappings->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const cw_mapping *mapping = mappings->by_address[middle];
        if (mapping->address + mapping->bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

cw_mapping *cw_mappings_find(const cw_mappings *mappings, uint64_t address, uint64_t bytes)
{
    const size_t index = index_after(mappings, address);
    cw_mapping *mapping = index < mappings->count ? mappings->by_address[index] : NULL;
    const bool holds = mapping && mapping->address <= address &&
                       bytes <= mapping->bytes - (address - mapping->address);
    return holds ? mapping : NULL;
}

static bool check_map(const cw_dispatcher *dispatcher, const cw_host_command *command,
                      cw_error *error)
{
    const cw_mappings *mappings = &dispatcher->mappings;
    const uint64_t start = command->address, end = start + command->bytes;
    const size_t next = index_after(mappings, start);
    const bool is_peers = cw_nvlink_holds(&dispatcher->nvlink, start, command->bytes);
    const char *fault = NULL;
    if (command->value >= CW_MAP_KIND_COUNT)
        fault = "that kind of mapping is unknown";
    else if (!start || end <= start)
        fault = "that is no span of memory";
    else if (is_peers && (command->value == CW_MAP_MANAGED || start % CW_LINE_BYTES))
        fault = "another GPU's memory must start at a multiple of 128, and is not managed";
    else if (!is_peers && start < 2 * CW_DEVICE_BASE && end > CW_WINDOWS_BASE)
        fault = "those addresses are the GPU's own";
    else if (next < mappings->count && mappings->by_address[next]->address < end)
        fault = "some of them are mapped already";
    else if (command->value == CW_MAP_MANAGED && start % CW_LEAST_PAGE_BYTES)
        fault = "managed memory must start at a multiple of 4096";
    return !fault || cw_fail(error, "cannot map %" PRIu64 " bytes at 0x%" PRIx64 ": %s",
                             command->bytes, start, fault);
}

static uint64_t gap_start(const cw_aperture *aperture, size_t index)
{
    const cw_mapping *before = index ? aperture->mappings[index - 1] : NULL;
    return before ? cw_round_up(before->physical + before->bytes, GRANULE_BYTES) : CW_APERTURE_BASE;
}

// Finds the last gap that is large enough, and returns false if there is none.
static bool find_gap(const cw_aperture *aperture, uint64_t bytes, size_t *index)
{
    uint64_t end = CW_APERTURE_BASE + CW_APERTURE_BYTES;
    for (*index = aperture->count; bytes < CW_APERTURE_BYTES; --*index) {
        if (gap_start(aperture, *index) + KEPT_ALIGNMENT + bytes <= end)
            return true;
        if (*index == 0)
            break;
        end = aperture->mappings[*index - 1]->physical / GRANULE_BYTES * GRANULE_BYTES;
    }
    return false;
}

// NULL if the host has no memory.
static cw_mapping *create(const cw_aperture *aperture, const cw_host_command *command, size_t gap)
{
    cw_mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return NULL;
    *mapping = (cw_mapping){
        .address = command->address,
        .bytes = command->bytes,
        .physical = gap_start(aperture, gap) + command->address % KEPT_ALIGNMENT,
        .read_only = command->value == CW_MAP_READ_ONLY,
    };
    if (command->value != CW_MAP_MANAGED)
        return mapping;
    mapping->pages = calloc(((mapping->bytes - 1) >> aperture->page_shift) + 1, sizeof(cw_page));
    mapping->copy = calloc(cw_divide_up(mapping->bytes, CW_LINE_BYTES), CW_LINE_BYTES);
    if (mapping->pages && mapping->copy)
        return mapping;
    destroy(mapping);
    return NULL;
}

static void insert(cw_mapping **array, size_t *count, size_t index, cw_mapping *mapping)
{
    memmove(array + index + 1, array + index, ((*count)++ - index) * sizeof(cw_mapping *));
    array[index] = mapping;
}

cw_status cw_mappings_map(cw_dispatcher *dispatcher, const cw_host_command *command,
                          cw_error *error)
{
    cw_mappings *mappings = &dispatcher->mappings;
    cw_aperture *aperture = &mappings->aperture;
    if (!check_map(dispatcher, command, error))
        return CW_INVALID_VALUE;
    cw_engine_catch_up(dispatcher->engine, dispatcher->now);
    size_t gap;
    cw_mapping *mapping = NULL;
    if (find_gap(aperture, command->bytes, &gap) &&
        cw_array_make_room(&aperture->mappings, &aperture->capacity, aperture->count,
                           sizeof(cw_mapping *)) &&
        cw_array_make_room(&mappings->by_address, &mappings->capacity, mappings->count,
                           sizeof(cw_mapping *)))
        mapping = create(aperture, command, gap);
    if (!mapping) {
        cw_fail(error,
                "cannot map %" PRIu64
                " more bytes of host or peer memory: the limit is 255 GiB, if the "
                "host has the memory",
                command->bytes);
        return CW_NO_MEMORY;
    }
    insert(aperture->mappings, &aperture->count, gap, mapping);
    insert(mappings->by_address, &mappings->count, index_after(mappings, mapping->address),
           mapping);
    forget_view(mappings);
    return CW_OK;
}

cw_status cw_mappings_unmap(cw_dispatcher *dispatcher, uint64_t address, cw_error *error)
{
    cw_mappings *mappings = &dispatcher->mappings;
    const size_t index = index_after(mappings, address);
    if (index == mappings->count || mappings->by_address[index]->address != address) {
        cw_fail(error, "cannot unmap 0x%" PRIx64 ": no mapping starts there", address);
        return CW_INVALID_VALUE;
    }
    cw_mapping **at = mappings->by_address + index;
    (*at)->unmapped = true;
    memmove(at, at + 1, (--mappings->count - index) * sizeof(cw_mapping *));
    forget_view(mappings);
    if (!dispatcher->streams.count)
        cw_mappings_sweep(dispatcher);
    return CW_OK;
}

void cw_mappings_sweep(cw_dispatcher *dispatcher)
{
    cw_aperture *aperture = &dispatcher->mappings.aperture;
    if (aperture->count == dispatcher->mappings.count || dispatcher->sticky == CW_CYCLE_LIMIT)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < aperture->count; i++) {
        cw_mapping *mapping = aperture->mappings[i];
        if (mapping->unmapped) {
            cw_pages_forget(dispatcher, mapping);
            destroy(mapping);
        } else {
            aperture->mappings[kept++] = mapping;
        }
    }
    aperture->count = kept;
}

void cw_mappings_unmap_all(cw_dispatcher *dispatcher)
{
    cw_mappings *mappings = &dispatcher->mappings;
    while (mappings->count)
        mappings->by_address[--mappings->count]->unmapped = true;
    forget_view(mappings);
    cw_mappings_sweep(dispatcher);
}

cw_host_view *cw_mappings_hold_view(cw_mappings *mappings)
{
    if (!mappings->view) {
        mappings->view = malloc(sizeof(cw_host_view) + mappings->count * sizeof(cw_host_range));
        if (!mappings->view)
            return NULL;
        *mappings->view = (cw_host_view){.holders = 1, .count = mappings->count};
        for (size_t i = 0; i < mappings->count; i++) {
            const cw_mapping *mapping = mappings->by_address[i];
            mappings->view->ranges[i] =
                (cw_host_range){{mapping->address, mapping->address + mapping->bytes},
                                mapping->physical,
                                mapping->read_only};
        }
    }
    mappings->view->holders++;
    return mappings->view;
}

void cw_mappings_drop_view(cw_host_view *view)
{
    if (view && --view->holders == 0)
        free(view);
}
