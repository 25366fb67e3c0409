// Checks that a point's command can run, and finds the files that its result depends on.
#ifndef CW_SWEEP_INSPECT_H
#define CW_SWEEP_INSPECT_H

#include "frontend/sweep/command.h"

#include <jansson.h>

// Returns an object, or NULL. Its "inputs" are an object of digests by path, its "arguments" the
// other words that may name a file, and "program" is where PATH has led, if there is a program.
json_t *cw_inspect(cw_point_command *command, char **operands, const char *directory,
                   json_t *digests, cw_error *error);

#endif
