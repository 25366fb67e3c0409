// A sweep's folder, read back, with some metrics of each point.
#ifndef CW_STORED_SWEEP_H
#define CW_STORED_SWEEP_H

#include "gpu_model/basics.h"
#include "gpu_model/error.h"

#include <jansson.h>

enum { CW_MOST_METRICS = 24 };

typedef struct cw_stored_point {
    const json_t *planned;           // its entry in sweep.json
    json_t *trouble;                 // its status and reason as one text, or NULL if it is ok
    double metrics[CW_MOST_METRICS]; // NAN unless it is ok
} cw_stored_point;

typedef struct cw_stored_sweep {
    json_t *plan;
    const json_t *varied; // the names of its parameters
    cw_stored_point *points;
    size_t point_count, troubled_count;
    const char *const *metric_names;
    size_t metric_count;
} cw_stored_sweep;

// A metric is a column of results.csv, or one that follows from some. With none, it takes the usual
// ones. `sweep` must be zeros; release it even after a failure.
bool cw_stored_sweep_read(cw_stored_sweep *sweep, const char *folder, const char *const *metrics,
                          size_t metric_count, cw_error *error);
void cw_stored_sweep_release(cw_stored_sweep *sweep);

// The parameter after the last is the workload.
const char *cw_parameter_name(const cw_stored_sweep *sweep, size_t parameter);
const char *cw_parameter_value(const cw_stored_sweep *sweep, size_t point, size_t parameter);

#endif
