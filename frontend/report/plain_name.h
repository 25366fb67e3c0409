// A kernel's name as its author wrote it.
#ifndef CW_PLAIN_NAME_H
#define CW_PLAIN_NAME_H

#include <stddef.h>

// The function's own name within a mangled one: the last of its leading <length><name> parts. Any
// other is returned whole.
const char *cw_plain_name(const char *name, size_t *length);

#endif
