// Whether a launch has a legal shape and fits an SM.
#ifndef CW_LAUNCH_CHECK_H
#define CW_LAUNCH_CHECK_H

#include "gpu_model/core/occupancy.h"
#include "gpu_model/dispatch/library.h"

cw_block_needs cw_launch_needs(const cw_function *function, const cw_host_command *command);

// Also sets device memory aside for the kernel's local memory.
cw_status cw_launch_check(const cw_library *library, const cw_host_command *command,
                          cw_error *error);

cw_status cw_launch_occupancy(const cw_library *library, const cw_host_command *command,
                              cw_host_notice *answer, cw_error *error);

#endif
