// Copies and fills, with CUDA's rules on which of them make the host wait.
#ifndef CW_COPIES_H
#define CW_COPIES_H

#include "frontend/cuda/streams.h"

// In CUDA's numbering.
typedef enum cw_direction {
    CW_HOST_TO_HOST,
    CW_HOST_TO_DEVICE,
    CW_DEVICE_TO_HOST,
    CW_DEVICE_TO_DEVICE,
    CW_ANY_DIRECTION
} cw_direction;

// `height` rows of `width` bytes. Pitches mean nothing for a single row.
typedef struct cw_api_transfer {
    uint64_t to, to_pitch;
    uint64_t from, from_pitch; // not for a fill
    uint64_t width, height;
    cw_handle stream;
    bool async;
} cw_api_transfer;

cw_result cw_copy(cw_context *context, cw_api_transfer transfer, cw_direction direction);
cw_result cw_fill(cw_context *context, cw_api_transfer transfer, uint8_t value);

#endif
