// What held some work up, in a few sentences, by rules of thumb that docs/profiling.md gives.
#ifndef CW_VERDICT_H
#define CW_VERDICT_H

#include "frontend/page/stored_run.h"

// Whether its cycles are so much others' too that they say little about it.
bool cw_shared_its_gpu(const cw_stored_kernel *kernel);

cw_error cw_verdict(const cw_stored_run *run, const cw_stored_kernel *kernel);

// On all kernels together.
cw_error cw_run_verdict(const cw_stored_run *run);

#endif
