// results.csv: a row for each point of a sweep.
#ifndef CW_SWEEP_RESULTS_H
#define CW_SWEEP_RESULTS_H

#include "gpu_model/error.h"

#include <jansson.h>

typedef struct cw_point_tally {
    size_t ok, failed, missing;
} cw_point_tally;

// `sweep` is the content of sweep.json. The tally is filled in even if the file cannot be written.
bool cw_results_write(const char *folder, const json_t *sweep, cw_point_tally *tally,
                      cw_error *error);

// Whether every sweep has a column of this name, in any letter case.
bool cw_results_have_column(const char *name);

#endif
