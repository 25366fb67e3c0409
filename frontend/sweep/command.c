#include "frontend/sweep/command.h"

#include "frontend/sweep/folder.h"
#include "frontend/sweep/passed_options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool put_value(cw_point_command *command, cw_span name, FILE *to)
{
    for (size_t i = 0; i < command->axes->count; i++)
        if (cw_span_is(name, command->axes->at[i].name))
            return fputs(command->axes->at[i].value, to) >= 0;
    if (!cw_span_is(name, CW_OUT_VARIABLE))
        return false;
    command->uses_out = true;
    return fputs(cw_path_in(command->point_folder, CW_OUT_FOLDER).text, to) >= 0;
}

bool cw_command_fill_word(cw_point_command *command, const char *text, cw_word_list *to,
                          cw_error *error)
{
    char *word = NULL;
    size_t bytes;
    FILE *filled = open_memstream(&word, &bytes);
    if (!filled)
        return cw_fail(error, "out of memory");
    for (; *text; text++) {
        const cw_span name = {text + 1, *text == '{' ? strcspn(text + 1, "{}") : 0};
        if (name.length && name.start[name.length] == '}' &&
            put_value(command, cw_span_trim(name), filled))
            text += name.length + 1;
        else
            (void)fputc(*text, filled);
    }
    const bool added = fclose(filled) == 0 ? cw_word_list_add(to, (cw_span){word, bytes}, error)
                                           : cw_fail(error, "out of memory");
    free(word);
    return added;
}

static bool add_variable(cw_word_list *to, const char *name, const char *value, cw_error *error)
{
    char *word;
    if (asprintf(&word, "%s=%s", name, value) < 0)
        return cw_fail(error, "out of memory");
    const bool added = cw_word_list_add(to, cw_span_of(word), error);
    free(word);
    return added;
}

static bool add_file(const cw_point_command *command, const char *variable, const char *name,
                     cw_word_list *to, cw_error *error)
{
    if (!cw_system_mentions(command->workload, variable))
        return cw_fail(error, "%s must give its GPU %s {%s}, for the sweep to fill in",
                       command->workload->words.at[0],
                       strcmp(name, CW_STATS_FILE) == 0 ? "--stats" : "--config", variable);
    return add_variable(to, variable, cw_path_in(command->point_folder, name).text, error);
}

static bool add_system_variables(cw_point_command *command, cw_word_list *to, cw_error *error)
{
    const cw_workload *workload = command->workload;
    for (size_t i = 0; i < command->axes->count; i++) {
        const cw_axis *axis = &command->axes->at[i];
        if (axis->role == CW_AXIS_VARIABLE && cw_system_mentions(workload, axis->name) &&
            !add_variable(to, axis->name, axis->value, error))
            return false;
    }
    const bool has_out = cw_system_mentions(workload, CW_OUT_VARIABLE);
    command->uses_out |= has_out;
    return (!has_out || add_file(command, CW_OUT_VARIABLE, CW_OUT_FOLDER, to, error)) &&
           (!command->configured ||
            add_file(command, CW_MODEL_VARIABLE, CW_CONFIG_FILE, to, error)) &&
           add_file(command, CW_STATS_VARIABLE, CW_STATS_FILE, to, error);
}

bool cw_command_operands(cw_point_command *command, cw_word_list *to, cw_error *error)
{
    const cw_workload *workload = command->workload;
    for (size_t i = 0; i < workload->words.count; i++)
        if (!cw_command_fill_word(command, workload->words.at[i], to, error) ||
            (i == 0 && workload->kind == CW_SYSTEM && !add_system_variables(command, to, error)))
            return false;
    return true;
}

static void put_model_options(const cw_point_command *command, FILE *to)
{
    (void)fputs(" \\\n    --config", to);
    cw_shell_put_word(to, cw_path_in(command->point_folder, CW_CONFIG_FILE).text);
    (void)fputs(" \\\n    --stats", to);
    cw_shell_put_word(to, cw_path_in(command->point_folder, CW_STATS_FILE).text);
    cw_passed_option option;
    for (size_t place = 0; cw_passed_options_next(command->options, &place, &option);) {
        if (command->workload->kind == CW_TRACE && option.flags & CW_IDLE_IN_TRACES)
            continue;
        (void)fprintf(to, " %s", option.name);
        if (option.text)
            cw_shell_put_word(to, option.text);
        if (option.number)
            (void)fprintf(to, " %" PRIu64, option.number);
    }
    (void)fputs(" \\\n   ", to);
}

char *cw_command_script(const cw_point_command *command, char **operands, const char *program,
                        const char *directory)
{
    static const char *const names[] = {
        [CW_PROGRAM] = " run", [CW_TRACE] = " trace", [CW_SYSTEM] = " system"};
    char *script = NULL;
    size_t bytes;
    FILE *to = open_memstream(&script, &bytes);
    if (!to)
        return NULL;
    if (command->uses_out) {
        (void)fputs("mkdir -p", to);
        cw_shell_put_word(to, cw_path_in(command->point_folder, CW_OUT_FOLDER).text);
        (void)fputs(" &&\n", to);
    }
    (void)fputs("cd", to);
    cw_shell_put_word(to, directory);
    (void)fputs(" &&\nexec", to);
    cw_shell_put_word(to, cw_own_path().text);
    (void)fputs(names[command->workload->kind], to);
    if (command->workload->kind != CW_SYSTEM)
        put_model_options(command, to);
    (void)fputs(" --", to);
    cw_shell_put_word(to, program ? program : *operands);
    while (*++operands)
        cw_shell_put_word(to, *operands);
    (void)fputc('\n', to);
    if (fclose(to) == 0)
        return script;
    free(script);
    return NULL;
}
