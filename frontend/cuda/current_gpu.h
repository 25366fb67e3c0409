// Which GPU a thread means. It chooses one by either API, at first number 0, and each call begins
// by acting on that one. A call whose arguments name another acts on that from then on.
#ifndef CW_CURRENT_GPU_H
#define CW_CURRENT_GPU_H

#include <stdbool.h>
#include <stdint.h>

uint32_t cw_chosen_gpu(void);
void cw_choose_gpu(uint32_t gpu); // and acts on it

uint32_t cw_acting_gpu(void);
void cw_act_on_gpu(uint32_t gpu);

// A stream's number has its GPU above its own, which is 0 for a legacy stream.
enum { CW_STREAM_GPU_SHIFT = 48 };

static inline uint64_t cw_legacy_stream_of(uint32_t gpu)
{
    return (uint64_t)gpu << CW_STREAM_GPU_SHIFT;
}

static inline uint32_t cw_gpu_of_stream(uint64_t stream)
{
    return (uint32_t)(stream >> CW_STREAM_GPU_SHIFT);
}

static inline uint64_t cw_own_stream_number(uint64_t stream)
{
    return stream - cw_legacy_stream_of(cw_gpu_of_stream(stream));
}

// A stream that does the work of another GPU's has that GPU above any number that a program can
// make.
enum { CW_DETOUR_SHIFT = 40 };

static inline bool cw_is_detour(uint64_t stream)
{
    return cw_own_stream_number(stream) >> CW_DETOUR_SHIFT;
}

#endif
