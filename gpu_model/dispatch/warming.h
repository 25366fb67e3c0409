// What a kernel that is not timed leaves in L2 with --warm-caches: the device's sectors that it
// touches, clean, and with no traffic.
#ifndef CW_WARMING_H
#define CW_WARMING_H

#include "gpu_model/dispatch/dispatcher.h"
#include "gpu_model/exec/textures.h"

void cw_warm_by_access(const cw_dispatcher *dispatcher, uint32_t sm, const cw_access *access);
void cw_warm_by_fetch(const cw_dispatcher *dispatcher, uint32_t sm, const cw_fetch *fetch);

#endif
