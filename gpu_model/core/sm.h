// A streaming multiprocessor, as a logical process. It runs the blocks of one launch at a time.
#ifndef CW_SM_H
#define CW_SM_H

#include "gpu_model/config.h"
#include "gpu_model/engine/arena.h"
#include "gpu_model/engine/process.h"

// Returns NULL if the host has no memory. `config` must outlive it.
cw_process *cw_sm_create(const cw_config *config, cw_arena *arena, uint32_t index);
void cw_sm_destroy(cw_process *process);

#endif
