#include "frontend/sweep/model.h"

#include "frontend/base/say.h"
#include "frontend/config/config_file.h"
#include "frontend/sim/configure.h"
#include "frontend/sweep/digest.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WARNINGS = 32 };

__attribute__((format(printf, 1, 2))) static void say_once(const char *format, ...)
{
    static uint64_t said[MOST_WARNINGS]; // the builder's callback has no context
    cw_error line;
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(&line, format, arguments);
    va_end(arguments);
    const uint64_t digest = cw_digest(0, line.text, strlen(line.text));
    size_t place = 0;
    while (place < MOST_WARNINGS && said[place] && said[place] != digest)
        place++;
    if (place < MOST_WARNINGS && !said[place]) {
        said[place] = digest;
        cw_say("%s", line.text);
    }
}

static bool load_configs(const cw_sweep_request *request, const cw_axis *axis, cw_builder *builder,
                         cw_error *error)
{
    const char *previous = NULL;
    for (size_t i = 0; i < request->setting_count; i++) {
        const cw_sweep_setting *setting = &request->settings[i];
        const cw_axis *varied = setting->kind == CW_SWEEP_VARY ? axis++ : NULL;
        if (varied ? varied->role != CW_AXIS_CONFIG : setting->kind != CW_SWEEP_CONFIG)
            continue;
        const char *name = varied ? varied->value : setting->text;
        if (previous && cw_config_is_shipped(name))
            return cw_fail(error, "'%s' sets every key, so '%s' before it does nothing", name,
                           previous);
        if (!cw_builder_load(builder, name, error))
            return false;
        previous = name;
    }
    return previous || cw_builder_load_working(builder, error);
}

static bool set_varied(const cw_axis *axis, cw_builder *builder, cw_error *error)
{
    char *setting;
    cw_error cause;
    if (asprintf(&setting, "%s=%s", axis->name, axis->value) < 0)
        return cw_fail(error, "out of memory");
    const bool set = cw_builder_set(builder, setting, &cause);
    free(setting);
    if (set)
        return true;
    const size_t skipped = strncmp(cause.text, "--set", strlen("--set")) ? 0 : strlen("--set");
    cw_fail(error, "%s%s", skipped ? "--vary" : "", cause.text + skipped);
    return !strchr(axis->name, '.') &&
           cw_fail_more(error, "; to vary an argument, write {%s} in its place", axis->name);
}

static bool set_keys(const cw_sweep_request *request, const cw_axis *axis, cw_builder *builder,
                     cw_error *error)
{
    for (size_t i = 0; i < request->setting_count; i++) {
        const cw_sweep_setting *setting = &request->settings[i];
        const cw_axis *varied = setting->kind == CW_SWEEP_VARY ? axis++ : NULL;
        if (varied
                ? varied->role == CW_AXIS_KEY && !set_varied(varied, builder, error)
                : setting->kind == CW_SWEEP_SET && !cw_builder_set(builder, setting->text, error))
            return false;
    }
    return true;
}

static char *text_of(const cw_config *config, cw_error *error)
{
    char *text = NULL;
    size_t bytes;
    FILE *to = open_memstream(&text, &bytes);
    if (to)
        cw_config_write(config, to);
    if (to && fclose(to) == 0)
        return text;
    free(text);
    cw_fail(error, "out of memory");
    return NULL;
}

char *cw_point_configure(const cw_sweep_request *request, const cw_axes *axes, cw_options *options,
                         cw_error *error)
{
    cw_builder *builder = calloc(1, sizeof *builder);
    bool built = builder ? cw_builder_start(builder, say_once, error) &&
                               load_configs(request, axes->at, builder, error) &&
                               set_keys(request, axes->at, builder, error) &&
                               cw_builder_finish(builder, error)
                         : cw_fail(error, "out of memory");
    if (built)
        cw_options_configure(options, builder);
    free(builder);
    if (built && options->functional && options->sample_cycles)
        built = cw_fail(error, "--sample does nothing in a functional run, which has no time");
    return built ? text_of(&options->config, error) : NULL;
}

static bool has(const cw_sweep_request *request, unsigned kind, const cw_axes *axes, unsigned role)
{
    for (size_t i = 0; i < request->setting_count; i++)
        if (request->settings[i].kind == kind)
            return true;
    for (size_t i = 0; i < axes->count; i++)
        if (axes->at[i].role == role)
            return true;
    return false;
}

bool cw_sweep_names_gpu(const cw_sweep_request *request, const cw_axes *axes)
{
    return has(request, CW_SWEEP_CONFIG, axes, CW_AXIS_CONFIG);
}

bool cw_sweep_sets_keys(const cw_sweep_request *request, const cw_axes *axes)
{
    return has(request, CW_SWEEP_SET, axes, CW_AXIS_KEY);
}
