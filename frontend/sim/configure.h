// Gives a run its configuration.
#ifndef CW_CONFIGURE_H
#define CW_CONFIGURE_H

#include "bridge/message.h"
#include "frontend/config/builder.h"
#include "frontend/config/options.h"
#include "frontend/config/units.h"
#include "gpu_model/gpu.h"

#define CW_DEFAULT_CONNECT_SECONDS "60"
#define CW_THREADS_RANGE ((cw_quantity_range){CW_QUANTITY_COUNT, 1, CW_MAX_THREADS})
#define CW_GPUS_RANGE ((cw_quantity_range){CW_QUANTITY_COUNT, 1, CW_MAX_GPUS})
#define CW_CLIENT_RANGE ((cw_quantity_range){CW_QUANTITY_COUNT, 0, CW_MAX_CLIENTS - 1})
#define CW_SAMPLE_RANGE ((cw_quantity_range){CW_QUANTITY_CYCLES, 10, 1ULL << 48})
#define CW_MAX_CYCLES_RANGE ((cw_quantity_range){CW_QUANTITY_CYCLES, 1, INT64_MAX})

// Takes a finished configuration, with the GPGPU-Sim options that are no keys but say how to run,
// and warns of those that are ignored.
void cw_options_configure(cw_options *options, const cw_builder *builder);

// For options that have been configured. `endpoint` must outlive them.
bool cw_options_add_memory(cw_options *options, const char *endpoint, cw_error *error);
bool cw_options_add_gpu(cw_options *options, const char *endpoint, cw_error *error);

// Checks the list of timed kernels, and what goes with it.
bool cw_options_check_timed(const cw_options *options, cw_error *error);

// Checks the files of results, and what is to go in them.
bool cw_options_check_outputs(const cw_options *options, cw_error *error);

// Refuses what several GPUs in one process cannot share.
bool cw_options_check_gpus(const cw_options *options, cw_error *error);

#endif
