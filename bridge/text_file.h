// A file that a user has written.
#ifndef CW_TEXT_FILE_H
#define CW_TEXT_FILE_H

#include "gpu_model/error.h"

// Returns its text, without a byte order mark, for the caller to free. `what` is the kind of file,
// for messages. On failure errno is the system's reason, or 0 if the content is at fault.
char *cw_text_file_read(const char *path, const char *what, cw_error *error);

// The same, with another limit than 1 MiB.
char *cw_long_text_file_read(const char *path, const char *what, unsigned most_mib,
                             cw_error *error);

const char *cw_after_byte_order_mark(const char *text);

#endif
