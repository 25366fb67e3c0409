#include "frontend/report/plain_name.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

const char *cw_plain_name(const char *name, size_t *length)
{
    *length = strlen(name);
    if (strncmp(name, "_Z", 2) != 0)
        return name;
    const bool nested = name[2] == 'N';
    const char *rest = name + 2 + strspn(name + 2, "NL");
    for (bool more = true; more && *rest >= '1' && *rest <= '9'; more = nested) {
        char *part;
        const size_t stated_length = strtoul(rest, &part, 10);
        name = part;
        *length = strnlen(part, stated_length);
        rest = name + *length;
    }
    return name;
}
