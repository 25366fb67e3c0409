#include "gpu_model/core/scheduler.h"

static unsigned choose(const cw_subcore *subcore, uint64_t candidates)
{
    if (candidates >> subcore->last & 1)
        return subcore->last;
    uint64_t oldest = UINT64_MAX;
    CW_FOR_BITS (position, candidates)
        oldest = cw_min(oldest, subcore->ages[position] * CW_SUBCORE_WARPS + position);
    return oldest % CW_SUBCORE_WARPS;
}

const cw_scheduler cw_greedy_then_oldest = {.choose = choose};
