#include "bridge/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

const char *cw_after_byte_order_mark(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) == 0 ? text + strlen(mark) : text;
}

static bool check_content(const char *path, const char *what, const char *text, size_t length,
                          unsigned most_mib, cw_error *error)
{
    if (memchr(text, '\0', length))
        return cw_fail(error, "%s: this is UTF-16 or not text at all; save it as UTF-8", path);
    if (length > (size_t)most_mib * MIB)
        return cw_fail(error, "%s: a %s can have at most %u MiB", path, what, most_mib);
    // What a failed script leaves. It would quietly stand for the defaults.
    return length || cw_fail(error, "%s: the file is empty", path);
}

// Stops after a NUL, or soon after the limit. Leaves room for a NUL more.
static char *read_on(FILE *file, unsigned most_mib, size_t *length)
{
    char *text = NULL;
    for (size_t mib = 1; mib <= most_mib + 1ULL; mib++) {
        char *larger = realloc(text, mib * MIB + 1);
        if (!larger) {
            free(text);
            return NULL;
        }
        text = larger;
        const size_t part = fread(text + *length, 1, MIB, file);
        *length += part;
        if (part < MIB || memchr(text + *length - part, '\0', part))
            break;
    }
    return text;
}

char *cw_text_file_read(const char *path, const char *what, cw_error *error)
{
    return cw_long_text_file_read(path, what, 1, error);
}

char *cw_long_text_file_read(const char *path, const char *what, unsigned most_mib, cw_error *error)
{
    FILE *file = fopen(path, "re");
    size_t length = 0;
    char *text = file ? read_on(file, most_mib, &length) : NULL;
    const bool was_read = text && !ferror(file);
    const int cause = was_read ? 0 : errno;
    if (file)
        (void)fclose(file);
    if (!was_read) {
        cw_fail(error, "cannot read the %s '%s': %s", what, path, strerror(cause));
    } else if (check_content(path, what, text, length, most_mib, error)) {
        text[length] = '\0';
        const char *start = cw_after_byte_order_mark(text);
        return memmove(text, start, strlen(start) + 1);
    }
    free(text);
    errno = cause;
    return NULL;
}
