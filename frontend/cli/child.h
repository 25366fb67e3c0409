// The process that `cowarp run` starts and waits for.
#ifndef CW_CHILD_H
#define CW_CHILD_H

#include "frontend/cuda/run_record.h"

// Runs the program, passing signals on to it, until it and every process under it that uses CUDA
// have ended. Stores its status as `wait` gives it.
bool cw_child_run(cw_run *run, const char *path, char **arguments, int *status, cw_error *error);

#endif
