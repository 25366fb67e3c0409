#include "frontend/sim/timed_kernels.h"

#include "frontend/report/plain_name.h"

#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct item {
    char text[PATH_MAX];
    uint64_t first, last; // unless it is a name
} item;

// Moves *rest past the item and its comma, or to NULL after the last. False if it is malformed.
static bool take_item(const char **rest, item *taken)
{
    const char *start = *rest + strspn(*rest, " \t");
    size_t length = strcspn(start, ",");
    *rest = start[length] ? start + length + 1 : NULL;
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    (void)snprintf(taken->text, sizeof taken->text, "%.*s", (int)length, start);
    taken->first = taken->last = 0;
    if (!isdigit((unsigned char)*start))
        return length && *start != '-' && !strpbrk(taken->text, " \t");
    char *end;
    taken->first = taken->last = strtoull(taken->text, &end, 10);
    if (*end == '-')
        taken->last = isdigit((unsigned char)*++end) ? strtoull(end, &end, 10) : UINT64_MAX;
    return !*end && taken->first && taken->first <= taken->last;
}

bool cw_timed_kernels_check(const char *list, cw_error *error)
{
    if (strlen(list) >= PATH_MAX)
        return cw_fail(error, "--timed-kernels: the list may have %d characters", PATH_MAX - 1);
    for (item next; list;)
        if (!take_item(&list, &next))
            return cw_fail(
                error,
                "--timed-kernels: '%.200s' is no number from 1, range such as 5-8 or 5-, or name",
                next.text);
    return true;
}

static bool is_named(const char *pattern, const char *name)
{
    size_t length;
    const char *own = cw_plain_name(name, &length);
    char plain[PATH_MAX];
    (void)snprintf(plain, sizeof plain, "%.*s", (int)length, own);
    return fnmatch(pattern, plain, 0) == 0 || fnmatch(pattern, name, 0) == 0;
}

bool cw_timed_kernels_has(const void *list, uint64_t number, const char *name)
{
    item next;
    for (const char *rest = list; rest && take_item(&rest, &next);)
        if (next.first ? next.first <= number && number <= next.last : is_named(next.text, name))
            return true;
    return false;
}
