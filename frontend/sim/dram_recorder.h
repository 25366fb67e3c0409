// Records the traffic between a GPU and its built-in DRAM, as the memory link would have carried
// it.
//
// It watches the requests at the memory port, and puts them to channels of its own for the
// responses, which depend on nothing else. So a run that is not recorded pays nothing.
#ifndef CW_DRAM_RECORDER_H
#define CW_DRAM_RECORDER_H

#include "bridge/link.h"
#include "frontend/config/options.h"
#include "gpu_model/gpu.h"

typedef struct cw_dram_recorder cw_dram_recorder;

// Writes to options->memory_record_path.
cw_dram_recorder *cw_dram_recorder_open(const cw_options *options, cw_error *error);
void cw_dram_recorder_close(cw_dram_recorder *recorder); // may be NULL

// Call after each window, with what cw_gpu_next_ps was before it.
bool cw_dram_recorder_follow(cw_dram_recorder *recorder, cw_gpu *gpu, cw_time start_ps,
                             cw_error *error);

bool cw_dram_recorder_leave(cw_dram_recorder *recorder, const cw_goodbye *goodbye, cw_error *error);

#endif
