#include "frontend/base/say.h"

#include "gpu_model/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

void cw_say(const char *format, ...)
{
    char line[2 * sizeof(cw_error)];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (char *c = line; *c; c++)
        if ((unsigned char)*c < ' ')
            *c = *c == '\t' ? ' ' : '?';
    // Not through `stderr`, whose lock an interrupted thread of a CUDA program may hold.
    (void)dprintf(STDERR_FILENO, "cowarp: %s\n", line);
}
