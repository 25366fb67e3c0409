#ifndef CW_CLI_REPORT_H
#define CW_CLI_REPORT_H

#include "frontend/cli/arguments.h"

bool cw_command_report(const cw_arguments *arguments, cw_error *error);

#endif
