// Finding programs and files, and naming them to a shell.
#ifndef CW_PROGRAMS_H
#define CW_PROGRAMS_H

#include "gpu_model/error.h"

#include <limits.h>
#include <stdio.h>

// One byte longer than the system takes, so that a path which was cut short is refused.
typedef struct cw_path {
    char text[PATH_MAX + 1];
} cw_path;

// `name` itself if it is absolute, or if `folder` is empty.
cw_path cw_path_in(const char *folder, const char *name);

// Of the running cowarp.
cw_path cw_own_path(void);

// Looks where a shell would that runs in `folder`, which may be empty. The result may be relative
// to that folder.
bool cw_find_program(const char *folder, const char *name, cw_path *found, cw_error *error);

// Writes a blank, and then the word so that a shell takes it as it is.
void cw_shell_put_word(FILE *to, const char *word);

#endif
