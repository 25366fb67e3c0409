// The configuration of one point.
#ifndef CW_SWEEP_MODEL_H
#define CW_SWEEP_MODEL_H

#include "frontend/sweep/axes.h"

// Applies the request's settings in their order, each --vary as a --config or a --set of its value.
// Completes `options`, and returns the configuration as a file's text, for the caller to free, or
// NULL. A warning is said once, however many points have it.
char *cw_point_configure(const cw_sweep_request *request, const cw_axes *axes, cw_options *options,
                         cw_error *error);

// Whether the command line chooses a GPU, and whether it changes any key.
bool cw_sweep_names_gpu(const cw_sweep_request *request, const cw_axes *axes);
bool cw_sweep_sets_keys(const cw_sweep_request *request, const cw_axes *axes);

#endif
