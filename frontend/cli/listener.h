// What `serve` and `dram` share as processes: SIGINT and SIGTERM, and the exit status.
#ifndef CW_LISTENER_H
#define CW_LISTENER_H

#include "gpu_model/error.h"

#include <stdatomic.h>

// From now on, either signal only stores its number in the flag that is returned.
const atomic_int *cw_listener_catch_signals(void);

// Dies by the signal if one was caught. Otherwise shows the error, if there was a failure, and
// returns the exit status.
int cw_listener_conclude(bool succeeded, const cw_error *error);

#endif
