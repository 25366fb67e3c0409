#include "frontend/config/config_file.h"

#include "bridge/text_file.h"
#include "frontend/config/keys.h"
#include "frontend/config/shipped.h"

#include <errno.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>

typedef struct reader {
    const char *rest; // the text that inih has not had yet
    int line;         // the last that it has had
    bool failed;
    cw_error cause;
    cw_config config;
    cw_keys keys;
    int line_of_key[CW_KEY_COUNT]; // where each was set, or 0
} reader;

static const char syntax_advice[] = "expected 'KEY = VALUE' or '[SECTION]', alone on the line";

// Hands inih a line without its comment and indentation. Left to itself, inih would join an
// indented line to the one before, split a long comment, and ignore what follows a "]".
static char *next_line(char *buffer, int size, void *context)
{
    reader *from = context;
    if (from->failed || !*from->rest)
        return NULL;
    cw_span line = cw_span_trim((cw_span){from->rest, strcspn(from->rest, ";#\r\n")});
    from->line++;
    from->rest += strcspn(from->rest, "\r\n");
    from->rest += *from->rest == '\r';
    from->rest += *from->rest == '\n';

    int longest = size - 3; // inih keeps room for "\r\n"
    if (line.length > (size_t)longest)
        from->failed = !cw_fail(&from->cause, "a setting can have at most %d characters", longest);
    else if (line.length && line.start[0] == '[' &&
             memchr(line.start, ']', line.length) != &line.start[line.length - 1])
        from->failed = !cw_fail(&from->cause, "%s", syntax_advice);
    (void)snprintf(buffer, (size_t)size, "%.*s", (int)line.length, line.start);
    return from->failed ? NULL : buffer;
}

static bool apply_line(reader *from, const char *section, const char *name, const char *value)
{
    // A key with a dot is complete, wherever it stands.
    cw_span prefix = cw_span_trim(cw_span_of(strchr(name, '.') ? "" : section));
    char full_name[256];
    (void)snprintf(full_name, sizeof full_name, "%.*s%s%s", CW_SPAN_ARGS(prefix),
                   prefix.length ? "." : "", name);
    const cw_key *key =
        cw_keys_find(&from->keys, cw_span_trim(cw_span_of(full_name)), &from->cause);
    if (!key)
        return false;

    int *line = &from->line_of_key[key - from->keys.at];
    if (*line)
        return cw_fail(&from->cause, "%s was already set on line %d; keep one", key->name, *line);
    *line = from->line;
    return cw_key_parse(key, cw_span_of(value), &from->config, &from->cause);
}

static int on_setting(void *context, const char *section, const char *name, const char *value)
{
    reader *from = context;
    from->failed = !apply_line(from, section, name, value);
    return 1; // so that what inih reports is always its own finding
}

static bool is_a_number(const cw_key *key)
{
    return key->form == CW_KEY_NUMBER || key->form == CW_KEY_CHOICE;
}

// Whether it has as many keys as any `cowarp config show` writes, and none of those that
// cw_config_make_former sets.
static bool is_former_whole_gpu(const reader *from)
{
    enum { LEAST_KEY_COUNT = 167 };
    cw_config marked;
    memset(&marked, UINT8_MAX, sizeof marked);
    cw_config_make_former(&marked);
    size_t count = 0;
    for (size_t i = 0; i < CW_KEY_COUNT; i++) {
        const cw_key *key = &from->keys.at[i];
        if (from->line_of_key[i] && is_a_number(key) && cw_key_number(key, &marked) != UINT64_MAX)
            return false;
        count += from->line_of_key[i] != 0;
    }
    return count >= LEAST_KEY_COUNT;
}

// Such a file was stored without the mechanisms that it does not name, so they stay off.
static void keep_former_meaning(reader *from)
{
    if (!is_former_whole_gpu(from))
        return;
    cw_config former = from->config;
    cw_config_make_former(&former);
    for (size_t i = 0; i < CW_KEY_COUNT; i++) {
        const cw_key *key = &from->keys.at[i];
        if (!from->line_of_key[i] && is_a_number(key))
            *(uint64_t *)((char *)&from->config + key->offset) = cw_key_number(key, &former);
    }
}

bool cw_config_read_text(cw_config *config, const char *origin, const char *text, cw_error *error)
{
    reader from = {.rest = cw_after_byte_order_mark(text), .config = *config};
    cw_keys_list(&from.keys);
    int bad_line = ini_parse_stream(next_line, &from, on_setting, &from);
    if (bad_line)
        return cw_fail(error, "%s:%d: %s", origin, bad_line, syntax_advice);
    if (from.failed)
        return cw_fail(error, "%s:%d: %s", origin, from.line, from.cause.text);
    keep_former_meaning(&from);
    *config = from.config;
    return true;
}

static const cw_shipped_config *find_shipped(const char *name)
{
    for (size_t i = 0; i < cw_shipped_config_count; i++)
        if (cw_span_is(cw_span_of(name), cw_shipped_configs[i].name))
            return &cw_shipped_configs[i];
    return NULL;
}

const char *cw_config_preset_text(const char *name)
{
    const cw_shipped_config *shipped = find_shipped(name);
    return shipped && !strstr(shipped->text, "\n[gpu]") ? shipped->text : NULL;
}

bool cw_config_is_shipped(const char *name)
{
    return find_shipped(name) && !cw_config_preset_text(name);
}

// A card such as h100-pcie starts from the GPU before its hyphen, and every GPU from the base.
static bool load_shipped(cw_config *config, const cw_shipped_config *shipped, cw_error *error)
{
    char family[CW_MAX_GPU_NAME];
    (void)snprintf(family, sizeof family, "%.*s", (int)strcspn(shipped->name, "-"), shipped->name);
    const cw_shipped_config *layers[] = {find_shipped(CW_BASE_CONFIG), find_shipped(family),
                                         shipped};
    cw_config loaded = {0};
    for (size_t i = 0; i < CW_COUNT_OF(layers); i++)
        if (layers[i] && (i == 0 || layers[i] != layers[i - 1]) &&
            !cw_config_read_text(&loaded, layers[i]->name, layers[i]->text, error))
            return false;
    *config = loaded;
    return true;
}

char *cw_config_read_file(const char *path, cw_error *error)
{
    char *text = cw_text_file_read(path, "configuration", error);
    const bool absent = !text && errno == ENOENT;
    for (size_t i = 0; absent && i < cw_shipped_config_count; i++)
        cw_fail_more(error, "%s%s", i ? ", " : "; the shipped ones are ",
                     cw_shipped_configs[i].name);
    return text;
}

bool cw_config_load(cw_config *config, const char *name_or_path, cw_error *error)
{
    const cw_shipped_config *shipped = find_shipped(name_or_path);
    if (cw_config_preset_text(name_or_path))
        return cw_config_read_text(config, shipped->name, shipped->text, error);
    if (shipped)
        return load_shipped(config, shipped, error);

    char *text = cw_config_read_file(name_or_path, error);
    bool loaded = text && cw_config_read_text(config, name_or_path, text, error);
    free(text);
    return loaded;
}

bool cw_config_set(cw_config *config, const char *key_equals_value, cw_error *error)
{
    cw_span value = cw_span_of(key_equals_value);
    cw_span name = cw_span_trim(cw_span_cut(&value, '='));
    if (!value.start)
        return cw_fail(error, "'%.*s' is not KEY=VALUE, such as sm.count=40", CW_SPAN_ARGS(name));
    cw_keys keys;
    cw_keys_list(&keys);
    const cw_key *key = cw_keys_find(&keys, name, error);
    return key && cw_key_parse(key, value, config, error);
}

void cw_config_write(const cw_config *config, FILE *to)
{
    cw_keys keys;
    cw_keys_list(&keys);
    for (size_t i = 0; i < CW_KEY_COUNT; i++) {
        const cw_key *key = &keys.at[i];
        cw_span section = cw_key_section(key);
        if (cw_key_starts_section(&keys, i))
            (void)fprintf(to, "%s[%.*s]\n", i ? "\n" : "", CW_SPAN_ARGS(section));
        (void)fprintf(to, "%s = %s\n", key->name + section.length + 1,
                      cw_key_format(key, config).text);
    }
}
