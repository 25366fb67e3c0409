// A file that its readers see either whole or not at all.
//
// A regular file is written beside its place and renamed, through any symbolic links, which stay.
// A pipe, a device, or the process's own standard output or error is written where it is.
#ifndef CW_OUTPUT_FILE_H
#define CW_OUTPUT_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct cw_output_file {
    FILE *stream;
    char target[PATH_MAX];
    char temporary[PATH_MAX]; // empty when written in place
} cw_output_file;

// Whether writing one would replace the other, neither of which need exist yet.
bool cw_output_is_same(const char *a, const char *b);

// All three fail with errno set. The check leaves nothing behind, and does not open a pipe.
bool cw_output_check(const char *path);
bool cw_output_open(cw_output_file *file, const char *path);
// Unless `complete`, fails and leaves the old file. The stream is closed either way.
bool cw_output_close(cw_output_file *file, bool complete);

#endif
