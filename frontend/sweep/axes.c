#include "frontend/sweep/axes.h"

#include "frontend/sweep/results.h"

#include <stdlib.h>
#include <string.h>

static bool add_value(cw_axis *axis, json_t *seen, cw_span text, cw_error *error)
{
    const cw_span value = cw_span_trim(text);
    if (!value.length)
        return cw_fail(error, "--vary %s has an empty value", axis->name);
    if (json_object_getn(seen, value.start, value.length))
        return cw_fail(error, "--vary %s has '%.*s' twice", axis->name, CW_SPAN_ARGS(value));
    if (json_object_setn_new(seen, value.start, value.length, json_true()) != 0)
        return cw_fail(error, "--vary %s has a value that is not UTF-8", axis->name);
    return cw_word_list_add(&axis->values, value, error);
}

// A comma parts them, unless a backslash stands before it.
static bool add_values(cw_axis *axis, const char *rest, cw_error *error)
{
    char *value = malloc(strlen(rest) + 1);
    json_t *seen = json_object();
    bool added = (value && seen) || cw_fail(error, "out of memory");
    for (bool more = value; added && more; more = *rest++) {
        size_t length = 0;
        for (; *rest && *rest != ','; rest++) {
            rest += rest[0] == '\\' && rest[1] == ',';
            value[length++] = *rest;
        }
        added = add_value(axis, seen, (cw_span){value, length}, error);
    }
    json_decref(seen);
    free(value);
    return added;
}

static cw_span name_in(const char *setting)
{
    cw_span rest = cw_span_of(setting);
    return cw_span_trim(cw_span_cut(&rest, '='));
}

static bool check_name(const cw_sweep_request *request, const cw_sweep_setting *own,
                       const char *name, cw_error *error)
{
    if (cw_results_have_column(name) || cw_span_is(cw_span_of(name), CW_STATS_VARIABLE) ||
        cw_span_is(cw_span_of(name), CW_OUT_VARIABLE) || cw_span_is(cw_span_of(name), "here"))
        return cw_fail(error, "--vary %s: the sweep uses that name itself", name);
    for (size_t i = 0; i < request->setting_count; i++) {
        const cw_sweep_setting *other = &request->settings[i];
        if (other != own && other->kind != CW_SWEEP_CONFIG &&
            cw_span_is(name_in(other->text), name))
            return cw_fail(error, "%s is both varied and %s; keep one", name,
                           other->kind == CW_SWEEP_SET ? "set" : "varied again");
    }
    return true;
}

static bool add_axis(cw_axes *axes, const cw_sweep_request *request, const cw_sweep_setting *vary,
                     const cw_workloads *workloads, cw_error *error)
{
    const cw_span name = name_in(vary->text);
    const char *equals = strchr(vary->text, '=');
    if (axes->count == CW_MOST_AXES)
        return cw_fail(error, "--vary may be given at most %d times", CW_MOST_AXES);
    cw_axis *axis = &axes->at[axes->count++];
    if (!equals || !name.length || name.length >= sizeof axis->name ||
        strspn(name.start, CW_VARIABLE_CHARACTERS) < name.length)
        return cw_fail(error, "--vary takes KEY=A,B,C, but was given '%.100s'", vary->text);
    memcpy(axis->name, name.start, name.length);
    const size_t mentions = cw_workloads_that_mention(workloads, axis->name);
    if (cw_span_is(name, "config") && mentions && mentions < workloads->count)
        return cw_fail(error, "--vary config is ambiguous, since some workloads have a {config}; "
                              "to vary the GPU, write --vary model");
    if (!cw_span_is(name, CW_MODEL_VARIABLE) && !strchr(axis->name, '.') && mentions)
        axis->role = CW_AXIS_VARIABLE;
    else if (cw_span_is(name, CW_MODEL_VARIABLE) || cw_span_is(name, "config"))
        axis->role = CW_AXIS_CONFIG;
    if (!check_name(request, vary, axis->name, error) || !add_values(axis, equals + 1, error))
        return false;
    axes->combinations *= axis->values.count;
    return axes->combinations * workloads->count <= CW_MOST_POINTS ||
           cw_fail(error, "a sweep has at most %d points, and --vary %s makes %zu", CW_MOST_POINTS,
                   axis->name, axes->combinations * workloads->count);
}

bool cw_axes_read(cw_axes *axes, const cw_sweep_request *request, const cw_workloads *workloads,
                  cw_error *error)
{
    axes->combinations = 1;
    for (size_t i = 0; i < request->setting_count; i++)
        if (request->settings[i].kind == CW_SWEEP_VARY &&
            !add_axis(axes, request, &request->settings[i], workloads, error))
            return false;
    return true;
}

void cw_axes_destroy(cw_axes *axes)
{
    for (size_t i = 0; i < axes->count; i++)
        cw_word_list_destroy(&axes->at[i].values);
}

void cw_axes_turn_to(cw_axes *axes, size_t combination)
{
    for (cw_axis *axis = axes->at + axes->count; axis-- > axes->at;) {
        axis->value = axis->values.at[combination % axis->values.count];
        combination /= axis->values.count;
    }
}
