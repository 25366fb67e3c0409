// Where a line of device memory lives: its partition, its L2 slice and its place in the channel.
// A line is a physical address divided by 128.
#ifndef CW_ADDRESS_MAP_H
#define CW_ADDRESS_MAP_H

#include "gpu_model/config.h"
#include "gpu_model/mem/tags.h"

typedef struct cw_address_map {
    uint32_t partitions, slices_per_partition;
    uint32_t chunk_shift; // log2 of the consecutive lines that go to one slice
} cw_address_map;

typedef struct cw_home {
    uint16_t partition;
    uint16_t slice;      // within the partition
    uint32_t slice_line; // the slice's lines are numbered densely
} cw_home;

static inline cw_address_map cw_address_map_of(const cw_config *config)
{
    return (cw_address_map){
        .partitions = (uint32_t)config->dram_channels,
        .slices_per_partition = (uint32_t)config->l2_slices_per_channel,
        .chunk_shift = (uint32_t)__builtin_ctzll(config->l2_interleave_bytes / CW_LINE_BYTES),
    };
}

// Chunks are dealt to all the slices in rounds. Each round starts at a hashed slice, so that no
// stride keeps to one.
static inline cw_home cw_home_of(const cw_address_map *map, uint32_t line)
{
    uint32_t slices = map->partitions * map->slices_per_partition;
    uint32_t chunk = line >> map->chunk_shift, round = chunk / slices;
    uint32_t slice = (chunk + cw_scatter(round)) % slices;
    return (cw_home){
        .partition = (uint16_t)(slice % map->partitions),
        .slice = (uint16_t)(slice / map->partitions),
        .slice_line = (round << map->chunk_shift) + (line - (chunk << map->chunk_shift)),
    };
}

static inline uint64_t cw_channel_address(const cw_address_map *map, uint32_t slice,
                                          uint32_t slice_line)
{
    uint64_t round = slice_line >> map->chunk_shift;
    uint64_t chunk = round * map->slices_per_partition + slice;
    return ((chunk << map->chunk_shift) + (slice_line - (round << map->chunk_shift))) *
           CW_LINE_BYTES;
}

#endif
