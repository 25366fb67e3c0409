// The options that a sweep passes on to the command of each point, besides its configuration.
#ifndef CW_PASSED_OPTIONS_H
#define CW_PASSED_OPTIONS_H

#include "frontend/config/options.h"

typedef struct cw_passed_option {
    const char *name;
    const char *text; // its value, or NULL
    uint64_t number;  // likewise, or 0
    enum {
        CW_PASSED_TO_TRACES = 1,
        CW_IDLE_IN_TRACES = 2, // so it may be left out, for a list that has both kinds
        CW_CHANGES_NO_RESULT = 4
    } flags;
} cw_passed_option;

// Gives the next one that is set, and returns false after the last. *place starts as 0.
bool cw_passed_options_next(const cw_options *options, size_t *place, cw_passed_option *option);

#endif
