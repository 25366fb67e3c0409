// What links carry, as the plain structs of the GPU's ports.
#ifndef CW_MESSAGE_H
#define CW_MESSAGE_H

#include "gpu_model/host_port.h"
#include "gpu_model/memory_port.h"

enum { CW_PROTOCOL_VERSION = 1, CW_MAX_CLIENTS = 64 };

// Stamps are below this, about 13 days, so that sums of times cannot overflow.
#define CW_STAMP_LIMIT (1ULL << 60)

// The end that a link is opened as decides which member it sends and which it receives.
typedef enum cw_link_end {
    CW_HOST_TO_GPU,   // connects; sends commands and receives notices
    CW_GPU_TO_HOST,   // listens
    CW_GPU_TO_MEMORY, // connects; sends requests and receives responses
    CW_MEMORY_TO_GPU, // listens
} cw_link_end;

typedef union cw_message {
    cw_time time_ps; // the first member of each of the others
    cw_host_command command;
    cw_host_notice notice;
    cw_memory_request request;
    cw_memory_response response;
} cw_message;

// X(field, what the user of a memory link knows it as). Each is a uint64_t.
#define CW_LINK_TERMS(X)                             \
    X(latency_ps, "dram.link_latency in ps")         \
    X(channels, "dram.channels")                     \
    X(channel_bytes, "dram.size in bytes a channel") \
    X(outstanding, "dram.outstanding")

// What both ends must agree on. A host link has only a latency, which the host may leave 0. A
// memory or its client may leave any of them 0, and then takes the other's.
typedef struct cw_link_terms {
#define X(field, keys) uint64_t field;
    CW_LINK_TERMS(X)
#undef X
    // Where this link's channels lie among the GPU's, if it has several memories; otherwise 0. A
    // memory that states `all_channels` is ready to serve any share of so many.
    uint64_t first_channel, all_channels;
    bool adaptable; // at a GPU: these give way to whatever figures the memory has
    // Who the client of a memory is. The name is empty for a GPU.
    uint32_t client;
    char client_name[CW_CLIENT_NAME_BYTES];
    uint32_t clients; // of a shared memory; otherwise 0
    // A host with several GPUs states the first two, and the GPU then takes hop_ps for its latency.
    uint32_t gpu, gpus;
    uint64_t host_latency_ps, hop_ps;
    bool eager; // this end asks for every promise, in both directions
} cw_link_terms;

#endif
