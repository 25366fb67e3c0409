#include "frontend/sweep/results.h"

#include "frontend/base/output_file.h"
#include "frontend/config/words.h"
#include "frontend/sweep/folder.h"
#include "frontend/sweep/outcome.h"
#include "gpu_model/counters.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char *const own_columns[] = {"point", "workload", "status", "reason"};

#define X(field, name, meaning) name,
static const char *const counters[] = {CW_COUNTERS(X) CW_COPY_COUNTERS(X)};
#undef X

bool cw_results_have_column(const char *name)
{
    for (size_t i = 0; i < CW_COUNT_OF(own_columns); i++)
        if (cw_span_is(cw_span_of(name), own_columns[i]))
            return true;
    for (size_t i = 0; i < CW_COUNT_OF(counters); i++)
        if (cw_span_is(cw_span_of(name), counters[i]))
            return true;
    return false;
}

// A spreadsheet would run it, quoted or not.
static bool looks_like_formula(const char *text)
{
    text += strspn(text, " ");
    const bool is_number =
        (*text == '-' || *text == '+') && text[1] && !text[1 + strspn(text + 1, "0123456789.")];
    return *text && strchr("=+-@\t\r", *text) && !is_number;
}

static void put_cell(FILE *to, const char *before, const char *text)
{
    const bool formula = looks_like_formula(text), quoted = formula || strpbrk(text, "\",;\t\r\n");
    (void)fprintf(to, "%s%s%s", before, quoted ? "\"" : "", formula ? "'" : "");
    for (; *text; text++)
        (void)(*text == '"' ? fputs("\"\"", to) : fputc(*text, to));
    (void)fputs(quoted ? "\"" : "", to);
}

// Stores each number under its dotted name.
static void flatten(json_t *nested, const char *prefix, json_t *flat)
{
    const char *key;
    json_t *value;
    json_object_foreach(nested, key, value)
    {
        char name[256];
        (void)snprintf(name, sizeof name, "%s%s%s", prefix, *prefix ? "." : "", key);
        if (json_is_number(value))
            json_object_set(flat, name, value);
        else
            flatten(value, name, flat);
    }
}

static json_t *read_outcome(const char *folder, const json_t *point)
{
    return cw_outcome_read(cw_point_folder(folder, cw_json_field(point, "id")).text);
}

static void put_number(FILE *to, const json_t *value)
{
    if (json_is_integer(value))
        (void)fprintf(to, ",%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (value)
        (void)fprintf(to, ",%.9g", json_real_value(value));
    else
        (void)fputc(',', to);
}

static void put_row(FILE *to, const char *folder, const json_t *point, const json_t *varied,
                    json_t *columns)
{
    json_t *outcome = read_outcome(folder, point), *totals = json_object(), *each;
    const char *column;
    size_t index;
    flatten(json_object_get(outcome, "totals"), "", totals);
    put_cell(to, "", cw_json_field(point, "workload"));
    json_array_foreach(varied, index, each)
        put_cell(to, ",", cw_json_field(json_object_get(point, "values"), json_string_value(each)));
    put_cell(to, ",", cw_json_field(outcome, "status"));
    put_cell(to, ",", cw_json_field(outcome, "reason"));
    put_cell(to, ",", cw_point_folder("", cw_json_field(point, "id")).text);
    json_object_foreach(columns, column, each) put_number(to, json_object_get(totals, column));
    (void)fputc('\n', to);
    json_decref(totals);
    json_decref(outcome);
}

static void put_heading(FILE *to, const json_t *varied, json_t *columns)
{
    json_t *each;
    const char *column;
    size_t index;
    put_cell(to, "", "workload");
    json_array_foreach(varied, index, each)
        put_cell(to, ",", json_is_string(each) ? json_string_value(each) : "");
    (void)fputs(",status,reason,point", to);
    json_object_foreach(columns, column, each) put_cell(to, ",", column);
    (void)fputc('\n', to);
}

// The columns are the keys of an object: this version's counters, and any more that a point has.
static json_t *survey(const char *folder, const json_t *points, cw_point_tally *tally)
{
    json_t *columns = json_object(), *point;
    size_t index;
    for (size_t i = 0; i < CW_COUNT_OF(counters); i++)
        json_object_set_new(columns, counters[i], json_null());
    *tally = (cw_point_tally){0};
    json_array_foreach(points, index, point)
    {
        json_t *outcome = read_outcome(folder, point);
        flatten(json_object_get(outcome, "totals"), "", columns);
        if (cw_outcome_is(outcome, CW_POINT_OK))
            tally->ok++;
        else if (cw_outcome_is(outcome, CW_POINT_FAILED))
            tally->failed++;
        else
            tally->missing++;
        json_decref(outcome);
    }
    return columns;
}

bool cw_results_write(const char *folder, const json_t *sweep, cw_point_tally *tally,
                      cw_error *error)
{
    const json_t *points = json_object_get(sweep, "points");
    const json_t *varied = json_object_get(sweep, "varied");
    const cw_path path = cw_path_in(folder, CW_RESULTS_FILE);
    json_t *columns = survey(folder, points, tally);
    cw_output_file file;
    bool written = cw_output_open(&file, path.text);
    if (written) {
        put_heading(file.stream, varied, columns);
        for (size_t i = 0; i < json_array_size(points); i++)
            put_row(file.stream, folder, json_array_get(points, i), varied, columns);
        written =
            cw_output_close(&file, fflush(file.stream) == 0 && fsync(fileno(file.stream)) == 0);
    }
    written = written || cw_fail(error, "cannot write %.1500s: %s", path.text, strerror(errno));
    json_decref(columns);
    return written;
}
