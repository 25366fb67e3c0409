// A warp scheduler's policy. Each is defined in a file of its own, and has a row in policies.h.
#ifndef CW_SCHEDULER_H
#define CW_SCHEDULER_H

#include "gpu_model/core/subcore.h"

struct cw_scheduler {
    // Returns the position of one of the candidates, of which there are at least two. If that warp
    // turns out to be held up, it is asked again without it, so it must change nothing. It may look
    // at the sub-core's `last` and `ages`, and at any of its warps.
    unsigned (*choose)(const cw_subcore *subcore, uint64_t candidates);
    // Once sm.active_warps warps have issued, no other is a candidate until one of them has a long
    // wait.
    bool has_active_set;
};

#define X(id, name, definition, meaning) extern const cw_scheduler definition;
CW_SCHEDULERS(X)
#undef X

#endif
