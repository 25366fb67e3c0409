#include "frontend/ptx/base/site.h"

#include <stdarg.h>
#include <stdio.h>

bool cw_ptx_attempt(ptx_site *site, void (*work)(void *), void *argument)
{
    if (setjmp(site->way_out))
        return false;
    work(argument);
    return true;
}

// Names are cut short, so that a long one cannot push the cause out of the message.
static void report(ptx_site *site, const char *lead, const char *format, va_list arguments)
{
    cw_error cause;
    cw_vfail(&cause, format, arguments);
    cw_source_line place = cw_source_locate(site->source, site->line);
    cw_fail(site->error, "%.400s:%u: ", place.file, place.line);
    if (site->kernel)
        cw_fail_more(site->error, "kernel %.800s: ", site->kernel);
    if (site->opcode)
        cw_fail_more(site->error, "%s \"%.200s\": ", lead, site->opcode);
    cw_fail_more(site->error, "%s", cause.text);
}

void cw_ptx_refuse(ptx_site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(site, "in", format, arguments);
    va_end(arguments);
    longjmp(site->way_out, 1);
}

void cw_ptx_unsupported(ptx_site *site, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report(site, "unsupported instruction", format, arguments);
    va_end(arguments);
    longjmp(site->way_out, 1);
}
