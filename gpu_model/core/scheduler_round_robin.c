#include "gpu_model/core/scheduler.h"

static unsigned choose(const cw_subcore *subcore, uint64_t candidates)
{
    const unsigned first = subcore->last + 1;
    return (first + cw_distance_to_bit(candidates, first)) % CW_SUBCORE_WARPS;
}

const cw_scheduler cw_loose_round_robin = {.choose = choose};
const cw_scheduler cw_two_level = {.choose = choose, .has_active_set = true};
