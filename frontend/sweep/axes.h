// What a sweep varies: each --vary, with its values.
#ifndef CW_SWEEP_AXES_H
#define CW_SWEEP_AXES_H

#include "frontend/sweep/sweep.h"
#include "frontend/sweep/workloads.h"

enum { CW_MOST_AXES = 32, CW_MOST_POINTS = 100000 };

typedef struct cw_axis {
    char name[64];
    enum { CW_AXIS_KEY, CW_AXIS_CONFIG, CW_AXIS_VARIABLE } role;
    cw_word_list values;
    const char *value; // at the point in hand
} cw_axis;

typedef struct cw_axes {
    cw_axis at[CW_MOST_AXES]; // in the order given
    size_t count;
    size_t combinations;
} cw_axes;

// `axes` must be zeros, and be destroyed even after a failure.
bool cw_axes_read(cw_axes *axes, const cw_sweep_request *request, const cw_workloads *workloads,
                  cw_error *error);
void cw_axes_destroy(cw_axes *axes);

// Sets each `value`. The last axis turns fastest.
void cw_axes_turn_to(cw_axes *axes, size_t combination);

#endif
