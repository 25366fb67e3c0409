// The subcommands that simulate. Each gets checked options and returns the exit status.
#ifndef CW_COMMANDS_H
#define CW_COMMANDS_H

#include "frontend/config/options.h"

#include <stdatomic.h>

int cw_command_run(const cw_options *options, char **program_and_arguments);
int cw_command_trace(const cw_options *options);
int cw_command_serve(const cw_options *options);
int cw_command_dram(const cw_options *options);

// For a command with a link in this process: from now on a signal to stop only sets the flag.
const atomic_int *cw_listen_for_requests(void);

#endif
