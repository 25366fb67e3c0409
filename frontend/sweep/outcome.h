// What came of a point: the content of result.json.
#ifndef CW_SWEEP_OUTCOME_H
#define CW_SWEEP_OUTCOME_H

#include "gpu_model/error.h"

#include <jansson.h>

#define CW_POINT_OK "ok"
#define CW_POINT_FAILED "failed"
#define CW_POINT_MISSING "missing"

// These three return NULL only if there is no memory.

// Of a command that has ended with this status, as `wait` gives it.
json_t *cw_outcome_judge(const char *point_folder, int wait_status);

// Of a point that has not come to its end.
json_t *cw_outcome_missing(const char *reason);

// One that is absent, damaged or without its statistics is CW_POINT_MISSING.
json_t *cw_outcome_read(const char *point_folder);

bool cw_outcome_is(const json_t *outcome, const char *status);

// Whether running the point again would give the same. `planned` is its point.json, and `digests`
// the cache of digest.h.
bool cw_outcome_holds(const json_t *planned, const char *point_folder, json_t *digests,
                      bool retries_failed);

#endif
