// How many passes through the banks of shared memory a warp's access takes.
#ifndef CW_BANK_CONFLICTS_H
#define CW_BANK_CONFLICTS_H

#include "gpu_model/exec/access.h"

typedef struct cw_passes {
    uint32_t needed;    // even without conflicts, because a pass carries four bytes a lane
    uint32_t conflicts; // further passes
} cw_passes;

// Lanes that name one word share a pass, unless the access is atomic.
cw_passes cw_count_passes(const cw_access *access, uint32_t lanes, uint32_t banks);

#endif
