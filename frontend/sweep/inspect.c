#include "frontend/sweep/inspect.h"

#include "frontend/cuda/linkage.h"
#include "frontend/sweep/digest.h"
#include "frontend/sweep/folder.h"
#include "frontend/sweep/passed_options.h"
#include "frontend/system/system.h"
#include "frontend/trace/list.h"

#include <stdlib.h>
#include <string.h>

typedef struct inspection {
    cw_point_command *command;
    const char *directory;
    json_t *digests, *found, *inputs, *arguments;
} inspection;

static bool add_input(inspection *in, const char *path, cw_error *error)
{
    const cw_digest_text digest = cw_file_digest(in->digests, in->directory, path);
    if (strcmp(digest.text, CW_NO_FILE) == 0)
        return cw_fail(error, "%.1000s is missing, or is no plain file",
                       cw_path_in(in->directory, path).text);
    return json_object_set_new(in->inputs, path, json_string(digest.text)) == 0 ||
           cw_fail(error, "'%.100s' is not UTF-8", path);
}

// The word, and what follows its "=". `folder` is that of a system's component, or empty.
static void add_argument(inspection *in, const char *folder, const char *word)
{
    if (strstr(word, in->command->point_folder) || strstr(word, "://") || strlen(word) >= PATH_MAX)
        return;
    const char *equals = strchr(word, '=');
    if (*word && *word != '-')
        json_array_append_new(in->arguments, json_string(cw_path_in(folder, word).text));
    if (equals && equals[1])
        json_array_append_new(in->arguments, json_string(cw_path_in(folder, equals + 1).text));
}

static bool inspect_program(inspection *in, char **words, cw_error *error)
{
    cw_path found;
    if (!cw_find_program(in->directory, words[0], &found, error))
        return false;
    const cw_linkage linkage = cw_linkage_read(cw_path_in(in->directory, found.text).text);
    if (!cw_linkage_check(&linkage, in->command->options->redirect_static, words[0], error))
        return false;
    json_object_set_new(in->found, "program", json_string(found.text));
    while (*++words)
        add_argument(in, "", *words);
    return add_input(in, found.text, error);
}

static bool inspect_trace(inspection *in, char **words, cw_error *error)
{
    cw_passed_option option;
    for (size_t place = 0; cw_passed_options_next(in->command->options, &place, &option);)
        if (!(option.flags & (CW_PASSED_TO_TRACES | CW_IDLE_IN_TRACES)))
            return cw_fail(error, "%s does nothing with a trace", option.name);
    const cw_path path = cw_path_in(in->directory, words[0]);
    trace_list list;
    const bool loaded = cw_trace_list_load(&list, path.text, error);
    cw_trace_list_release(&list);
    return loaded && add_input(in, words[0], error);
}

static bool add_component_program(inspection *in, const char *folder, const char *name,
                                  cw_error *error)
{
    cw_path found;
    return cw_find_program(cw_path_in(in->directory, folder).text, name, &found, error) &&
           add_input(in, cw_path_in(folder, found.text).text, error);
}

// Whatever else changed a GPU's configuration would make the rows' labels wrong.
static bool check_model(const cw_component *component, const char *model, cw_error *error)
{
    char **word = component->command.at + 1;
    if (!*word ||
        (strcmp(*word, "run") != 0 && strcmp(*word, "serve") != 0 && strcmp(*word, "trace") != 0))
        return true;
    bool has_model = false, changes_it = false;
    for (; *word && strcmp(*word, "--") != 0; word++) {
        const cw_span option = {*word, strcspn(*word, "=")};
        if (cw_span_is(option, "--gpu"))
            return true;
        changes_it = changes_it || cw_span_is(option, "--set") ||
                     (has_model && cw_span_is(option, "--config"));
        has_model = has_model || strcmp(*word, model) == 0;
    }
    return (has_model && !changes_it) || cw_fail(error,
                                                 "[%s] needs --config {model}, with no --set and "
                                                 "no later --config; give those to the sweep",
                                                 component->name);
}

static bool inspect_component(inspection *in, const cw_component *component, cw_error *error)
{
    const cw_path model = cw_path_in(in->command->point_folder, CW_CONFIG_FILE);
    const char *folder = component->directory.count ? component->directory.at[0] : "";
    char **words = component->command.at;
    const bool is_cowarp = strcmp(words[0], "cowarp") == 0;
    const bool is_here = !component->host.count; // another host may have other programs
    if (!is_cowarp && is_here && !add_component_program(in, folder, words[0], error))
        return false;
    if (is_cowarp && in->command->configured && !check_model(component, model.text, error))
        return false;
    if (!is_here)
        add_argument(in, folder, words[0]);
    bool awaits_program = is_cowarp && is_here && words[1] && strcmp(words[1], "run") == 0;
    for (words++; *words; words++) {
        if (is_cowarp && strcmp(*words, model.text) == 0 && strcmp(words[-1], "--config") != 0)
            return cw_fail(error, "a sweep makes {model} a file, so [%s] needs --config {model}",
                           component->name);
        if (awaits_program && strcmp(words[-1], "--") == 0) {
            awaits_program = false;
            if (!add_component_program(in, folder, *words, error))
                return false;
        } else {
            add_argument(in, folder, *words);
        }
    }
    return true;
}

static bool inspect_system(inspection *in, char **words, cw_error *error)
{
    cw_passed_option option;
    if (cw_passed_options_next(in->command->options, &(size_t){0}, &option))
        return cw_fail(error,
                       "of the model's options, only --config and --set reach a system; "
                       "write %s in its file",
                       option.name);
    cw_system *system = calloc(1, sizeof *system);
    if (!system)
        return cw_fail(error, "out of memory");
    const char *folder = in->command->workload->directory ? in->directory : "";
    bool sound = cw_system_load(system, cw_path_in(folder, words[0]).text, words + 1, error);
    for (size_t i = 0; sound && i < system->count; i++)
        sound = inspect_component(in, &system->components[i], error);
    cw_system_destroy(system);
    free(system);
    return sound && add_input(in, words[0], error);
}

static bool add_named_inputs(inspection *in, cw_error *error)
{
    const cw_word_list *named = &in->command->workload->inputs;
    cw_word_list filled = {0};
    bool added = true;
    for (size_t i = 0; added && i < named->count; i++)
        added = cw_command_fill_word(in->command, named->at[i], &filled, error) &&
                add_input(in, filled.at[i], error);
    cw_word_list_destroy(&filled);
    return added;
}

json_t *cw_inspect(cw_point_command *command, char **operands, const char *directory,
                   json_t *digests, cw_error *error)
{
    static bool (*const by_kind[])(inspection *, char **, cw_error *) = {
        [CW_PROGRAM] = inspect_program, [CW_TRACE] = inspect_trace, [CW_SYSTEM] = inspect_system};
    inspection in = {command, directory, digests, NULL, json_object(), json_array()};
    in.found = json_pack("{soso}", "inputs", in.inputs, "arguments", in.arguments);
    if ((in.found || cw_fail(error, "out of memory")) &&
        by_kind[command->workload->kind](&in, operands, error) && add_named_inputs(&in, error))
        return in.found;
    json_decref(in.found);
    return NULL;
}
