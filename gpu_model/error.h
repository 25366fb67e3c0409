// The text of a failure, filled in by the function that fails and shown by whoever owns the user.
#ifndef CW_ERROR_H
#define CW_ERROR_H

#include <stdarg.h>
#include <stdbool.h>

typedef struct cw_error {
    char text[2048]; // no "cowarp:" prefix and no final newline; cut short if too long
} cw_error;

// Both return false, so that a failing function can end with `return cw_fail(...)`.
bool cw_fail(cw_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool cw_fail_more(cw_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool cw_vfail(cw_error *error, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

#endif
