// What a command line asks for: its options read, checked, and built into a configuration.
#ifndef CW_ARGUMENTS_H
#define CW_ARGUMENTS_H

#include "frontend/cli/command_line.h"
#include "frontend/config/builder.h"
#include "frontend/config/options.h"

typedef struct cw_arguments {
    bool wants_help, wants_version; // with either, nothing else is filled in
    bool names_config;              // there was a --config or a --set
    cw_options options;             // checked
    const cw_builder *builder;      // of options.config
    cw_command_line given;
    char **operands; // ends with NULL
} cw_arguments;

// argv[0] is the command's name. The result points into argv. Call it once, and free
// given.in_order even after a failure. For `config`, the operands after the first are loaded as if
// each followed --config.
bool cw_arguments_parse(cw_command_bit command, int argc, char **argv, cw_arguments *arguments,
                        cw_error *error);

#endif
