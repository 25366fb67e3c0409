#include "frontend/sweep/workloads.h"

#include "bridge/text_file.h"
#include "gpu_model/array.h"

#include <jansson.h>
#include <libgen.h>
#include <strings.h>

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcasecmp(text + strlen(text) - strlen(end), end);
}

cw_workload_kind cw_workload_kind_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    if (ends_with(name, ".ini"))
        return CW_SYSTEM;
    return ends_with(name, ".g") || !strncasecmp(name, "kernelslist", strlen("kernelslist"))
               ? CW_TRACE
               : CW_PROGRAM;
}

static bool set_once(char **field, cw_span key, const char *value, cw_error *error)
{
    if (*field)
        return cw_fail(error, "%.*s= is given twice", CW_SPAN_ARGS(key));
    return (*field = strdup(value)) || cw_fail(error, "out of memory");
}

static bool is_attribute(const char *word)
{
    return word[strspn(word, CW_VARIABLE_CHARACTERS)] == '=';
}

static bool take_attribute(cw_workload *workload, const char *word, cw_error *error)
{
    cw_span value = cw_span_of(word);
    const cw_span key = cw_span_cut(&value, '=');
    if (!value.length)
        return cw_fail(error, "%.*s= needs a value, with no blank before it", CW_SPAN_ARGS(key));
    if (cw_span_is(key, "name"))
        return set_once(&workload->name, key, value.start, error);
    if (cw_span_is(key, "directory"))
        return set_once(&workload->directory, key, value.start, error);
    if (cw_span_is(key, "input"))
        return cw_word_list_add(&workload->inputs, value, error);
    return cw_fail(error,
                   "name=, directory= and input= may stand before a workload, but not '%.100s'; "
                   "to set a variable, begin with: env %.100s",
                   word, word);
}

static bool name_by_words(cw_workload *workload, cw_error *error)
{
    size_t bytes;
    FILE *name = open_memstream(&workload->name, &bytes);
    if (!name)
        return cw_fail(error, "out of memory");
    if (workload->directory)
        (void)fprintf(name, "%s: ", workload->directory);
    for (size_t i = 0; i < workload->words.count; i++)
        (void)fprintf(name, "%s%s", i ? " " : "", workload->words.at[i]);
    return fclose(name) == 0 || cw_fail(error, "out of memory");
}

static bool check_text(char **words, cw_error *error)
{
    for (; *words; words++) {
        json_t *text = json_string(*words);
        if (!text)
            return cw_fail(error, "'%.100s' is not UTF-8", *words);
        json_decref(text);
    }
    return true;
}

static bool describe(cw_workload *workload, char **words, cw_error *error)
{
    for (; *words && is_attribute(*words); words++)
        if (!take_attribute(workload, *words, error))
            return false;
    if (!*words)
        return cw_fail(error, "the program, trace or system file is missing");
    workload->kind = cw_workload_kind_of(*words);
    if (workload->kind == CW_TRACE && words[1])
        return cw_fail(error, "a trace takes no arguments, but has '%.100s'", words[1]);
    for (; *words; words++)
        if (!cw_word_list_add(&workload->words, cw_span_of(*words), error))
            return false;
    const cw_path file =
        cw_path_in(workload->directory ? workload->directory : "", workload->words.at[0]);
    return (workload->name || name_by_words(workload, error)) &&
           (workload->kind != CW_SYSTEM ||
            cw_system_settings_read(&workload->system, file.text, error));
}

static bool add_workload(cw_workloads *all, char **words, cw_error *error)
{
    if (!cw_array_make_room(&all->at, &all->capacity, all->count, sizeof *all->at))
        return cw_fail(error, "out of memory");
    cw_workload *added = &all->at[all->count++];
    *added = (cw_workload){0};
    return check_text(words, error) && describe(added, words, error);
}

typedef struct list_reader {
    const char *here;
    cw_word_list replacement;
    json_t *names; // so far
} list_reader;

// Any name but {here} stays as it is, for each point to fill in.
static const cw_word_list *look_up(void *context, cw_span name, cw_error *error)
{
    list_reader *reader = context;
    cw_span whole = name;
    while (*whole.start != '{')
        whole.start--;
    whole.length = (size_t)(strchr(name.start, '}') + 1 - whole.start);
    cw_word_list_destroy(&reader->replacement);
    return cw_word_list_add(&reader->replacement,
                            cw_span_is(name, "here") ? cw_span_of(reader->here) : whole, error)
               ? &reader->replacement
               : NULL;
}

static bool add_line(cw_workloads *all, list_reader *reader, const char *line, cw_error *error)
{
    cw_word_list words = {0};
    bool added = cw_word_list_expand(&words, line, true, look_up, reader, error);
    if (added && words.count && (added = add_workload(all, words.at, error))) {
        const char *name = all->at[all->count - 1].name;
        added = !json_object_get(reader->names, name) ||
                cw_fail(error, "'%.200s' is in the list already", name);
        json_object_set_new_nocheck(reader->names, name, json_true());
    }
    cw_word_list_destroy(&words);
    return added;
}

static bool read_list(cw_workloads *all, const char *path, cw_error *error)
{
    char whole[PATH_MAX];
    char *text = cw_text_file_read(path, "list", error), *rest = text;
    list_reader reader = {.here = realpath(path, whole) ? dirname(whole) : ".",
                          .names = json_object()};
    bool read = text;
    for (int number = 1; read && *rest; number++) {
        char *line = rest, *end = line + strcspn(line, "\r\n");
        rest = end + (*end == '\r');
        rest += *rest == '\n';
        *end = '\0';
        cw_error cause;
        read = add_line(all, &reader, line, &cause) ||
               cw_fail(error, "%s:%d: %s", path, number, cause.text);
    }
    cw_word_list_destroy(&reader.replacement);
    json_decref(reader.names);
    free(text);
    return read && (all->count || cw_fail(error, "%s names nothing to run", path));
}

bool cw_workloads_read(cw_workloads *workloads, const cw_sweep_request *request, cw_error *error)
{
    return request->list ? read_list(workloads, request->list, error)
                         : add_workload(workloads, request->command, error);
}

void cw_workloads_destroy(cw_workloads *workloads)
{
    for (size_t i = 0; i < workloads->count; i++) {
        cw_workload *one = &workloads->at[i];
        free(one->name);
        free(one->directory);
        cw_word_list_destroy(&one->words);
        cw_word_list_destroy(&one->inputs);
        cw_system_settings_destroy(&one->system);
    }
    free(workloads->at);
}

static bool mentions(const char *text, const char *name)
{
    for (; text && (text = strchr(text, '{')); text++)
        if (cw_span_is(cw_span_trim((cw_span){text + 1, strcspn(text + 1, "{}")}), name))
            return true;
    return false;
}

bool cw_system_mentions(const cw_workload *workload, const char *name)
{
    for (size_t i = 0; i < workload->system.count; i++)
        if (mentions(workload->system.at[i].value, name))
            return true;
    return false;
}

size_t cw_workloads_that_mention(const cw_workloads *workloads, const char *name)
{
    size_t count = 0;
    for (const cw_workload *one = workloads->at; one < workloads->at + workloads->count; one++) {
        bool found = cw_system_mentions(one, name);
        for (size_t i = 0; i < one->words.count; i++)
            found = found || mentions(one->words.at[i], name);
        count += found;
    }
    return count;
}
