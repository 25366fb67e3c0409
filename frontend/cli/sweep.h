// `cowarp sweep`.
#ifndef CW_CLI_SWEEP_H
#define CW_CLI_SWEEP_H

#include "frontend/cli/arguments.h"

int cw_command_sweep(const cw_arguments *arguments);

#endif
