#include "frontend/report/spool.h"

#include <string.h>

// A time in microseconds keeps its nanoseconds for ten days.
enum { REAL_DIGITS = 15 };

void cw_spool_release(cw_spool *spool)
{
    cw_spill_release(&spool->spill);
}

static int append(const char *text, size_t bytes, void *context)
{
    cw_spool *spool = context;
    while (bytes) {
        if (spool->used == sizeof spool->latest) {
            if (!cw_spill_append(&spool->spill, spool->latest, spool->used, &spool->failure))
                return -1;
            spool->used = 0;
        }
        const size_t part = cw_min(bytes, sizeof spool->latest - spool->used);
        memcpy(spool->latest + spool->used, text, part);
        spool->used += part;
        text += part;
        bytes -= part;
    }
    return 0;
}

void cw_spool_add(cw_spool *spool, json_t *item)
{
    const bool added =
        !spool->failure.text[0] && (!spool->used || append(",\n  ", 4, spool) == 0) &&
        json_dump_callback(item, append, spool, JSON_REAL_PRECISION(REAL_DIGITS)) == 0;
    if (!added && !spool->failure.text[0])
        cw_fail(&spool->failure, "out of memory");
    json_decref(item);
}

bool cw_spool_check(const cw_spool *spool, cw_error *error)
{
    return !spool->failure.text[0] || cw_fail(error, "%s", spool->failure.text);
}

bool cw_spool_emit(const cw_spool *spool, FILE *to, bool *is_first)
{
    if (!spool->used)
        return true;
    bool written = fputs(*is_first ? "\n  " : ",\n  ", to) >= 0;
    *is_first = false;
    char part[BUFSIZ];
    for (uint64_t done = 0; written && done < spool->spill.bytes; done += sizeof part) {
        const size_t bytes = cw_min(sizeof part, spool->spill.bytes - done);
        written = cw_spill_read(&spool->spill, done, part, bytes) && fwrite(part, bytes, 1, to);
    }
    return written && fwrite(spool->latest, spool->used, 1, to);
}
