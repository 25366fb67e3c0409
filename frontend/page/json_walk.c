#include "frontend/page/json_walk.h"

#include "gpu_model/basics.h"

#include <limits.h>
#include <stdarg.h>
#include <string.h>

bool cw_json_walk_fail(const cw_json_walk *walk, const char *format, ...)
{
    size_t line = 1;
    for (const char *at = walk->text; at < walk->at; at++)
        line += *at == '\n';
    cw_error cause;
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(&cause, format, arguments);
    va_end(arguments);
    return cw_fail(walk->error, "%.1000s:%zu: %.1000s", walk->path, line, cause.text);
}

json_t *cw_json_walk_value(cw_json_walk *walk)
{
    json_error_t outcome;
    json_t *value = json_loadb(walk->at, cw_min((size_t)(walk->end - walk->at), INT_MAX),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &outcome);
    walk->at += outcome.position;
    if (!value)
        cw_json_walk_fail(walk, "%s", outcome.text);
    return value;
}

static bool skip(cw_json_walk *walk, char mark)
{
    walk->at += strspn(walk->at, " \t\r\n");
    const bool is_there = *walk->at == mark;
    walk->at += is_there && mark;
    return is_there;
}

static bool expect(cw_json_walk *walk, char mark)
{
    return skip(walk, mark) ||
           cw_json_walk_fail(walk, *walk->at ? "'%c' expected" : "the file ends before a '%c'",
                             mark);
}

bool cw_json_walk_array(cw_json_walk *walk, bool (*take)(void *context, json_t *item),
                        void *context)
{
    if (!expect(walk, '['))
        return false;
    if (skip(walk, ']'))
        return true;
    bool taken;
    do {
        json_t *item = cw_json_walk_value(walk);
        taken = item && take(context, item);
        json_decref(item);
    } while (taken && skip(walk, ','));
    return taken && expect(walk, ']');
}

bool cw_json_walk_object(cw_json_walk *walk, bool (*take)(void *context, const char *key),
                         void *context)
{
    bool taken = skip(walk, '{') || cw_json_walk_fail(walk, "this is not a JSON object");
    for (bool more = taken && !skip(walk, '}'); more;) {
        json_t *key = cw_json_walk_value(walk);
        taken = key && (json_is_string(key) || cw_json_walk_fail(walk, "a key expected")) &&
                expect(walk, ':') && take(context, json_string_value(key));
        json_decref(key);
        more = taken && skip(walk, ',');
        taken = taken && (more || expect(walk, '}'));
    }
    return taken && (skip(walk, '\0') || cw_json_walk_fail(walk, "more follows the object"));
}

json_t *cw_json_find(const json_t *root, const char *dotted_name)
{
    for (const char *dot; (dot = strchr(dotted_name, '.')); dotted_name = dot + 1)
        root = json_object_getn(root, dotted_name, (size_t)(dot - dotted_name));
    return json_object_get(root, dotted_name);
}
