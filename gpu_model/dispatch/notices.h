// The GPU's messages to the host, from their making until the one after them is taken.
#ifndef CW_NOTICES_H
#define CW_NOTICES_H

#include "gpu_model/engine/list.h"
#include "gpu_model/host_port.h"

typedef struct cw_notices {
    cw_list queued;
    void *taken;
} cw_notices;

// Copies all that the notice points to. Returns false if the host has no memory.
bool cw_notices_add(cw_notices *notices, const cw_host_notice *notice);
bool cw_notices_take(cw_notices *notices, cw_host_notice *notice);
cw_time cw_notices_next_ps(const cw_notices *notices); // the first one's stamp, or CW_NEVER
void cw_notices_release(cw_notices *notices);

#endif
