// Work that has its turn in a stream of one GPU, but that another must do, such as a copy from that
// one's memory. It runs in a stream there, and the two streams wait for each other.
//
// A place is a command's `stream` and `flags`. The caller settles the queue.
#ifndef CW_DETOURS_H
#define CW_DETOURS_H

#include "frontend/cuda/context.h"

// Posts a command at its place, or by a detour to that GPU.
void cw_detour_post(cw_queue *queue, cw_host_command command, uint32_t gpu,
                    cw_attachment attachment);

// Posts a COPY_ON_DEVICE from one GPU's memory to another's. It uses NVLink if either may use the
// other's memory, and otherwise goes by way of the host's. From a legacy stream, it also parts the
// work of those two GPUs' legacy streams.
cw_result cw_detour_post_between(cw_context *context, cw_host_command copy);

#endif
