#include "frontend/cuda/say.h"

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
    // Not through `stderr`, whose lock an interrupted thread of the program may hold.
    (void)dprintf(STDERR_FILENO, "cowarp: %s\n", line);
}

cw_result cw_unsupported(const char *feature, atomic_bool *said)
{
    if (!atomic_exchange(said, true))
        cw_say("%s is not supported: the call returns cudaErrorNotSupported", feature);
    return CW_CUDA_NOT_SUPPORTED;
}
