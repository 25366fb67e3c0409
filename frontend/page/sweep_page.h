#ifndef CW_SWEEP_PAGE_H
#define CW_SWEEP_PAGE_H

#include "gpu_model/error.h"

#include <stdio.h>

// Each metric against each parameter, and a table of the points. See stored_sweep.h.
bool cw_sweep_page_print(const char *folder, const char *const *metrics, size_t metric_count,
                         FILE *to, cw_error *error);

#endif
