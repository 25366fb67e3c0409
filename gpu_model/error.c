#include "gpu_model/error.h"

#include <stdio.h>
#include <string.h>

bool cw_vfail(cw_error *error, const char *format, va_list arguments)
{
    (void)vsnprintf(error->text, sizeof error->text, format, arguments);
    return false;
}

bool cw_fail(cw_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(error, format, arguments);
    va_end(arguments);
    return false;
}

bool cw_fail_more(cw_error *error, const char *format, ...)
{
    size_t used = strlen(error->text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->text + used, sizeof error->text - used, format, arguments);
    va_end(arguments);
    return false;
}
