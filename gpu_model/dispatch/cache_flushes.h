// What l1.flush and l2.flush do at a kernel's start and end.
#ifndef CW_CACHE_FLUSHES_H
#define CW_CACHE_FLUSHES_H

#include "gpu_model/dispatch/dispatcher.h"

void cw_caches_at_start(cw_dispatcher *dispatcher, uint64_t launch_number);
void cw_caches_at_end(cw_dispatcher *dispatcher);

#endif
