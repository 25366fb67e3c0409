// Where the flat addresses of a memory's client lie. Chunks are dealt to the channels in rounds,
// and each round starts at a hashed channel, so that no stride keeps to one.
#ifndef CW_PEER_FLAT_MAP_H
#define CW_PEER_FLAT_MAP_H

#include "gpu_model/mem/index.h"
#include "gpu_model/memory_port.h"

typedef struct cw_flat_map {
    uint64_t channels;
    uint64_t chunk_bytes; // a multiple of a line
} cw_flat_map;

// The size of the flat space that so many bytes of each channel make.
static inline uint64_t cw_flat_bytes(cw_flat_map map, uint64_t channel_bytes)
{
    const uint64_t rounds = cw_min(channel_bytes, UINT64_MAX / map.channels) / map.chunk_bytes;
    return rounds * map.chunk_bytes * map.channels;
}

// Fills in the channel, the address and the sectors for some bytes of one line.
static inline cw_memory_request cw_flat_request(cw_flat_map map, uint64_t address, uint32_t bytes)
{
    const uint64_t chunk = address / map.chunk_bytes, round = chunk / map.channels;
    const uint64_t first = address - address % CW_SECTOR_BYTES;
    return (cw_memory_request){
        .channel = (uint32_t)((chunk + cw_scatter((uint32_t)round)) % map.channels),
        .address = round * map.chunk_bytes + first % map.chunk_bytes,
        .bytes = (uint32_t)cw_round_up(address - first + bytes, CW_SECTOR_BYTES)};
}

#endif
