// The memory link as the model sees it. It carries timing only: the GPU keeps the data.
//
// A stamp is the time at which a message arrives, so at least dram.link_latency after its cause.
// Requests on one channel have ids 0, 1, 2, ... and stamps that never decrease. Each is answered
// once, in any order. At most dram.outstanding are unanswered on a channel.
#ifndef CW_MEMORY_PORT_H
#define CW_MEMORY_PORT_H

#include "gpu_model/basics.h"

typedef enum cw_memory_kind { CW_MEMORY_READ, CW_MEMORY_WRITE } cw_memory_kind;

// The origin of a request that no SM caused.
#define CW_ORIGIN_COPY UINT32_MAX

typedef struct cw_memory_request {
    cw_time time_ps;
    uint64_t id;
    uint64_t address; // within the channel, a multiple of 32
    uint32_t channel;
    uint32_t bytes;  // 32, 64, 96 or 128, within one 128-byte line
    uint32_t kind;   // a cw_memory_kind
    uint32_t origin; // the SM whose access caused it, or CW_ORIGIN_COPY
} cw_memory_request;

typedef struct cw_memory_response {
    cw_time time_ps;
    uint64_t id;
    uint32_t channel;
} cw_memory_response;

// Of one of the simulators that share a memory.
enum { CW_CLIENT_NAME_BYTES = 32 };

#endif
