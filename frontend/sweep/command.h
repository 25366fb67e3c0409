// The command of one point.
#ifndef CW_SWEEP_COMMAND_H
#define CW_SWEEP_COMMAND_H

#include "frontend/sweep/axes.h"

typedef struct cw_point_command {
    const cw_workload *workload;
    const cw_axes *axes;
    const cw_options *options;
    bool configured; // the sweep sets its GPU, which a system may otherwise do itself
    const char *point_folder;
    bool uses_out; // found on the way: it writes to {out}
} cw_point_command;

// Adds `text` as one word, with the {NAME}s that the sweep knows filled in. Others stay text.
bool cw_command_fill_word(cw_point_command *command, const char *text, cw_word_list *to,
                          cw_error *error);

// The program and its arguments, the trace's list, or the system's file and its operands.
bool cw_command_operands(cw_point_command *command, cw_word_list *to, cw_error *error);

// A shell script that runs those operands in `directory`, for the caller to free, or NULL. Any
// `program` replaces the first, since a job on another host has another PATH.
char *cw_command_script(const cw_point_command *command, char **operands, const char *program,
                        const char *directory);

#endif
