#include "frontend/report/json_file.h"

#include "frontend/base/output_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { REAL_DIGITS = 9 };

json_t *cw_json_number(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_real((double)value);
}

json_t *cw_json_ratio(double part, uint64_t whole, double scale)
{
    return whole ? json_real(scale * part / (double)whole) : json_null();
}

json_t *cw_json_if(bool is_known, json_t *value)
{
    if (is_known)
        return value;
    json_decref(value);
    return json_null();
}

// JSON holds only Unicode, so in text that is not UTF-8 each byte past ASCII is spelled \xNN.
json_t *cw_json_text(const char *value)
{
    if (!value)
        return json_null();
    json_t *result = json_string(value);
    char *spelled = result ? NULL : calloc(strlen(value) + 1, sizeof "\\xNN");
    if (spelled) {
        char *end = spelled;
        for (const unsigned char *byte = (const unsigned char *)value; *byte; byte++)
            end += *byte < 0x80 ? sprintf(end, "%c", *byte) : sprintf(end, "\\x%02x", *byte);
        result = json_string(spelled);
        free(spelled);
    }
    return result;
}

void cw_json_put(json_t **root, const char *dotted_name, json_t *value)
{
    const char *name = dotted_name;
    json_t *parent = *root;
    for (const char *dot; parent && (dot = strchr(name, '.')); name = dot + 1) {
        size_t length = (size_t)(dot - name);
        if (!json_object_getn(parent, name, length))
            json_object_setn_new_nocheck(parent, name, length, json_object());
        parent = json_object_getn(parent, name, length);
    }
    if (json_object_set_new_nocheck(parent, name, value) != 0) {
        json_decref(*root);
        *root = NULL;
    }
}

void cw_json_append(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

void cw_json_put_counters(json_t **root, const cw_counters *counters)
{
#define X(field, name, meaning) cw_json_put(root, name, cw_json_number(counters->field));
    CW_COUNTERS(X)
#undef X
}

bool cw_json_emit(FILE *to, const char *before, json_t *object, int indent)
{
    size_t flags = JSON_INDENT(indent) | JSON_REAL_PRECISION(REAL_DIGITS) | JSON_ENCODE_ANY;
    bool written = object && fputs(before, to) >= 0 && json_dumpf(object, to, flags) == 0;
    json_decref(object);
    return written;
}

static bool refuse_path(const char *path, cw_error *error)
{
    return cw_fail(error, "cannot write statistics to '%s': %s", path, strerror(errno));
}

bool cw_json_check_path(const char *path, cw_error *error)
{
    return cw_output_check(path) || refuse_path(path, error);
}

bool cw_json_write_with(const char *path, bool (*emit)(FILE *to, const void *data),
                        const void *data, cw_error *error)
{
    cw_output_file file;
    return (cw_output_open(&file, path) && cw_output_close(&file, emit(file.stream, data))) ||
           refuse_path(path, error);
}

static bool emit_object(FILE *to, const void *object)
{
    return cw_json_emit(to, "", json_incref((json_t *)object), 2) && fputs("\n", to) >= 0;
}

bool cw_json_write(const char *path, json_t *object, cw_error *error)
{
    const bool written = cw_json_write_with(path, emit_object, object, error);
    json_decref(object);
    return written;
}
