// The files of configs/, which the build embeds so that the program runs from any folder.
#ifndef CW_SHIPPED_H
#define CW_SHIPPED_H

#include <stddef.h>

typedef struct cw_shipped_config {
    const char *name; // the file's, without ".ini"
    const char *text;
} cw_shipped_config;

extern const cw_shipped_config cw_shipped_configs[]; // in order of name
extern const size_t cw_shipped_config_count;

#endif
