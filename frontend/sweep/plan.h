// Every point of a sweep, checked. Points that would do the same have one id, and so one folder.
#ifndef CW_SWEEP_PLAN_H
#define CW_SWEEP_PLAN_H

#include "frontend/sweep/sweep.h"

#include <jansson.h>

typedef struct cw_plan cw_plan;

// Writes nothing. Returns NULL if any point is at fault. `request` must outlive the plan.
cw_plan *cw_plan_create(const cw_sweep_request *request, const atomic_int *interrupt,
                        cw_error *error);
void cw_plan_destroy(cw_plan *plan);

// The content of sweep.json, which belongs to the plan. Its "points" are in the order of `index`.
json_t *cw_plan_json(const cw_plan *plan);

// Whether the point's folder has a result that still holds.
bool cw_plan_point_is_done(cw_plan *plan, size_t index, const char *point_folder);

// Makes the point's folder, whose path must be absolute, with all that its job needs.
bool cw_plan_write_point(cw_plan *plan, size_t index, const char *point_folder, cw_error *error);

#endif
