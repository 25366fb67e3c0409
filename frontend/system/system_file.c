// What the settings of a system file mean.
#include "frontend/config/units.h"
#include "frontend/system/placement.h"
#include "gpu_model/basics.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VARIABLES = 256, DEFAULT_LINGER_MS = 10000 };

typedef struct variable {
    cw_span name;
    cw_word_list words;
    bool given, used; // the first, on the command line
} variable;

typedef struct loader {
    cw_system *system;
    variable variables[MOST_VARIABLES];
    size_t variable_count;
} loader;

static bool in_section(const cw_system_setting *setting, const char *name)
{
    return cw_span_is(cw_span_of(setting->section), name);
}

static bool has_key(const cw_system_setting *setting, const char *name)
{
    return cw_span_is(cw_span_of(setting->key), name);
}

static cw_component *find_component(cw_system *system, cw_span name)
{
    for (size_t i = 0; i < system->count; i++)
        if (cw_span_is(name, system->components[i].name))
            return &system->components[i];
    return NULL;
}

static variable *find_variable(loader *from, cw_span name)
{
    for (variable *one = from->variables; one < from->variables + from->variable_count; one++)
        if (one->name.length == name.length &&
            !strncasecmp(one->name.start, name.start, name.length))
            return one;
    return NULL;
}

static variable *add_variable(loader *from, cw_span name, cw_error *error)
{
    if (find_variable(from, name) || find_component(from->system, name))
        cw_fail(error, "'%.*s' already names something else", CW_SPAN_ARGS(name));
    else if (from->variable_count == MOST_VARIABLES)
        cw_fail(error, "a system has at most %d variables", MOST_VARIABLES);
    else {
        from->variables[from->variable_count].name = name;
        return &from->variables[from->variable_count++];
    }
    return NULL;
}

static const cw_word_list *look_up(void *context, cw_span name, cw_error *error)
{
    loader *from = context;
    cw_component *listener = find_component(from->system, name);
    if (listener)
        return cw_system_pick_endpoint(from->system, listener, error) ? &listener->endpoint : NULL;
    variable *found = find_variable(from, name);
    if (found) {
        found->used = true;
        return &found->words;
    }
    cw_system *system = from->system;
    if (cw_span_is(name, "key") || cw_span_is(name, "public_key"))
        return !cw_system_make_keys(system, error) ? NULL
               : cw_span_is(name, "key")           ? &system->key
                                                   : &system->public_key;
    if (cw_span_is(name, "program"))
        cw_fail(error, "{program} is missing: end the command line with -- PROGRAM [ARGS]");
    else
        cw_fail(error, "{%.*s} is no section and no variable; add %.*s=VALUE to the command line",
                CW_SPAN_ARGS(name), CW_SPAN_ARGS(name));
    return NULL;
}

static bool take_operands(loader *from, const char *path, char **operands, cw_error *error)
{
    char whole[PATH_MAX];
    variable *added = add_variable(from, cw_span_of("here"), error);
    if (!added ||
        !cw_word_list_add(&added->words, cw_span_of(realpath(path, whole) ? dirname(whole) : "."),
                          error))
        return false;
    for (; *operands && strcmp(*operands, "--") != 0; operands++) {
        cw_span value = cw_span_of(*operands), name = cw_span_cut(&value, '=');
        if (!value.start || !name.length || name.start[0] == '-')
            return cw_fail(error, "'%.100s' is not NAME=VALUE; a program goes after --", *operands);
        if (!(added = add_variable(from, name, error)) ||
            !cw_word_list_add(&added->words, value, error))
            return false;
        added->given = true;
    }
    if (!*operands || !*++operands)
        return true;
    if (!(added = add_variable(from, cw_span_of("program"), error)))
        return false;
    added->given = true;
    for (; *operands; operands++)
        if (!cw_word_list_add(&added->words, cw_span_of(*operands), error))
            return false;
    return true;
}

// The passes over the settings. Each may use what those before it have found.

static bool find_components(loader *from, const cw_system_setting *setting, cw_error *error)
{
    cw_system *system = from->system;
    if (setting->key[0] || in_section(setting, "system") || in_section(setting, "variables"))
        return true;
    if (find_variable(from, cw_span_of(setting->section)))
        return cw_fail(error, "'%s' already names a variable", setting->section);
    if (system->count == CW_MOST_COMPONENTS)
        return cw_fail(error, "a system has at most %d components", CW_MOST_COMPONENTS);
    cw_component *added = &system->components[system->count++];
    memcpy(added->name, setting->section, sizeof added->name);
    added->line = setting->line;
    return true;
}

// Variables and the keys of [system] come before any endpoint is picked, so they cannot name one.
static const cw_word_list *look_up_variable(void *context, cw_span name, cw_error *error)
{
    loader *from = context;
    if (!find_component(from->system, name))
        return look_up(context, name, error);
    cw_fail(error, "the endpoint {%.*s} can stand only in a command or an environment",
            CW_SPAN_ARGS(name));
    return NULL;
}

static bool define_variables(loader *from, const cw_system_setting *setting, cw_error *error)
{
    if (!setting->key[0] || !in_section(setting, "variables"))
        return true;
    const variable *known = find_variable(from, cw_span_of(setting->key));
    if (known && known->given)
        return true;
    cw_word_list words = {0};
    variable *added = NULL;
    if (cw_word_list_expand(&words, setting->value, false, look_up_variable, from, error))
        added = add_variable(from, cw_span_of(setting->key), error);
    if (added)
        added->words = words;
    else
        cw_word_list_destroy(&words);
    return added != NULL;
}

static bool apply_system_key(cw_system *system, const cw_system_setting *setting, const char *value,
                             cw_error *error)
{
    if (has_key(setting, "linger"))
        return cw_timeout_parse(value, &system->linger_ms, error);
    if (!has_key(setting, "transport"))
        return cw_fail(error, "[system] has the keys transport, linger and launcher, but no '%s'",
                       setting->key);
    system->over_tcp = cw_span_is(cw_span_of(value), "tcp");
    return system->over_tcp || cw_span_is(cw_span_of(value), "ipc") ||
           cw_fail(error, "transport is ipc or tcp, not '%.100s'", value);
}

// NULL for a key that is not one of those that take one word.
static cw_word_list *place_of(cw_component *owner, const cw_system_setting *setting)
{
    return !owner                          ? NULL
           : has_key(setting, "endpoint")  ? &owner->endpoint
           : has_key(setting, "directory") ? &owner->directory
           : has_key(setting, "host")      ? &owner->host
           : has_key(setting, "address")   ? &owner->address
                                           : NULL;
}

static bool settle_endpoints(loader *from, const cw_system_setting *setting, cw_error *error)
{
    cw_component *owner = find_component(from->system, cw_span_of(setting->section));
    const bool of_system = setting->key[0] && in_section(setting, "system");
    if (of_system && has_key(setting, "launcher"))
        return cw_word_list_expand(&from->system->launcher, setting->value, true, look_up_variable,
                                   from, error);
    cw_word_list scratch = {0}, *words = of_system ? &scratch : place_of(owner, setting);
    if (!words)
        return true;
    bool ok = cw_word_list_expand(words, setting->value, false, look_up_variable, from, error) &&
              ((words->count == 1 && words->at[0][0]) ||
               cw_fail(error, "%s takes one word; quote one that has spaces", setting->key)) &&
              (!has_key(setting, "host") || words->at[0][0] != '-' ||
               cw_fail(error, "a host's name cannot start with '-'")) &&
              (!of_system || apply_system_key(from->system, setting, words->at[0], error));
    cw_word_list_destroy(&scratch);
    return ok;
}

static bool build_commands(loader *from, const cw_system_setting *setting, cw_error *error)
{
    cw_component *owner = find_component(from->system, cw_span_of(setting->section));
    if (!owner || !setting->key[0] || place_of(owner, setting))
        return true;
    if (has_key(setting, "command"))
        return cw_word_list_expand(&owner->command, setting->value, true, look_up, from, error);
    if (!has_key(setting, "environment"))
        return cw_fail(error,
                       "a component has the keys command, directory, environment, endpoint, host "
                       "and address, but no '%s'; to continue a line, end it with a backslash",
                       setting->key);
    if (!cw_word_list_expand(&owner->environment, setting->value, false, look_up, from, error))
        return false;
    for (size_t i = 0; i < owner->environment.count; i++)
        if (!strchr(owner->environment.at[i], '=') || owner->environment.at[i][0] == '=')
            return cw_fail(error, "'%.100s' is not NAME=VALUE", owner->environment.at[i]);
    return true;
}

static bool check_component(const cw_system *system, const cw_component *one, cw_error *error)
{
    if (!one->command.count)
        return cw_fail(error, "[%s] has no command", one->name);
    if (one->address.count && !(one->picked && cw_system_is_spread(system)))
        return cw_fail(error,
                       "the address of [%s] does nothing unless cowarp picks its endpoint, and "
                       "some component has a host",
                       one->name);
    if (!one->picked)
        return true;
    if (!cw_component_names_endpoint(one, one))
        return cw_fail(error, "[%s] is not told its endpoint; give it --listen {%s}", one->name,
                       one->name);
    for (size_t i = 0; i < system->count; i++)
        if (&system->components[i] != one &&
            cw_component_names_endpoint(&system->components[i], one))
            return true;
    return cw_fail(error, "no other component uses {%s}, so [%s] would wait for ever", one->name,
                   one->name);
}

static bool interpret(loader *from, const char *path, const cw_system_settings *settings,
                      cw_error *error)
{
    static bool (*const passes[])(loader *, const cw_system_setting *, cw_error *) = {
        find_components, define_variables, settle_endpoints, build_commands};
    const cw_system *system = from->system;
    cw_error cause;
    for (size_t pass = 0; pass < CW_COUNT_OF(passes); pass++)
        for (size_t i = 0; i < settings->count; i++)
            if (!passes[pass](from, &settings->at[i], &cause))
                return cw_fail(error, "%s:%d: %s", path, settings->at[i].line, cause.text);
    for (size_t i = 0; i < system->count; i++)
        if (!check_component(system, &system->components[i], &cause))
            return cw_fail(error, "%s:%d: %s", path, system->components[i].line, cause.text);
    for (const variable *one = from->variables; one < from->variables + from->variable_count; one++)
        if (one->given && !one->used)
            return cw_fail(error, "%s never uses {%.*s}", path, CW_SPAN_ARGS(one->name));
    if (system->launcher.count && !cw_system_is_spread(system))
        return cw_fail(error, "%s has a launcher, but no component with a host", path);
    return system->count || cw_fail(error, "%s names no component", path);
}

bool cw_system_load(cw_system *system, const char *path, char **operands, cw_error *error)
{
    loader from = {.system = system};
    cw_system_settings settings;
    system->linger_ms = DEFAULT_LINGER_MS;
    bool loaded = cw_system_settings_read(&settings, path, error) &&
                  take_operands(&from, path, operands, error) &&
                  interpret(&from, path, &settings, error) &&
                  (!cw_system_is_spread(system) || cw_system_place(system, error));
    for (size_t i = 0; i < from.variable_count; i++)
        cw_word_list_destroy(&from.variables[i].words);
    cw_system_settings_destroy(&settings);
    return loaded;
}

void cw_system_destroy(cw_system *system)
{
    cw_system_release_endpoints(system);
    cw_system_remove_keys(system);
    cw_word_list_destroy(&system->launcher);
    cw_word_list_destroy(&system->key);
    cw_word_list_destroy(&system->public_key);
    for (cw_component *one = system->components; one < system->components + system->count; one++) {
        cw_word_list_destroy(&one->command);
        cw_word_list_destroy(&one->environment);
        cw_word_list_destroy(&one->directory);
        cw_word_list_destroy(&one->host);
        cw_word_list_destroy(&one->address);
        cw_word_list_destroy(&one->launch);
        free(one->script);
        cw_word_list_destroy(&one->endpoint);
    }
}
