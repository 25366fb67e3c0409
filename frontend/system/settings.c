#include "frontend/system/settings.h"

#include "bridge/text_file.h"
#include "frontend/config/words.h"
#include "gpu_model/array.h"

#include <ini.h>
#include <stdio.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { MOST_SETTINGS = 4096 };

typedef struct reader {
    cw_system_settings *settings;
    char *rest;
    int lines_read, line; // the second is where the current setting starts
    const char *value;    // of that setting; NULL for a heading
    bool failed;
    cw_error cause;
} reader;

static const char syntax_advice[] = "expected 'KEY = VALUE' or '[SECTION]'";

// Cuts off the next line, with those that a final backslash joins to it.
static char *cut_line(reader *from)
{
    char *start = from->rest;
    from->line = from->lines_read + 1;
    for (bool joins = true; joins && *from->rest;) {
        cw_span part = cw_span_trim((cw_span){from->rest, strcspn(from->rest, "\r\n")});
        char *end = from->rest + (part.start + part.length - from->rest);
        from->rest += strcspn(from->rest, "\r\n");
        from->rest += *from->rest == '\r';
        from->rest += *from->rest == '\n';
        from->lines_read++;
        joins = part.length && end[-1] == '\\' && !strchr("#;", part.start[0]);
        if (joins) {
            end[-1] = '\n';
            memset(end, ' ', (size_t)(from->rest - end));
        } else {
            *end = '\0';
        }
    }
    return start + strspn(start, " \t\n");
}

// Hands inih each line up to its "=". A command is too long for inih, and may hold a quoted ";".
// A heading becomes two lines' worth, since inih would not report a section with no keys.
static char *next_line(char *buffer, int size, void *context)
{
    reader *from = context;
    if (!from->value && from->line) {
        from->value = "";
        (void)snprintf(buffer, (size_t)size, "=");
        return buffer;
    }
    if (from->failed || !*from->rest)
        return NULL;
    const char *line = cut_line(from);
    cw_span head = cw_span_trim((cw_span){line, strcspn(line, "=;#")});
    const char *mark = line + strcspn(line, "=;#");
    const bool is_heading = *line == '[';
    from->value = is_heading ? NULL : mark + (*mark == '=');
    bool well_formed = is_heading ? strchr(line, ']') == line + head.length - 1 && *mark != '='
                                  : (*mark == '=') == (head.length > 0);
    if (!well_formed || head.length + sizeof "=\r\n" > (size_t)size ||
        memchr(line, ':', head.length))
        from->failed = !cw_fail(&from->cause, "%s", syntax_advice);
    (void)snprintf(buffer, (size_t)size, "%.*s%s", (int)head.length, line, *mark == '=' ? "=" : "");
    return from->failed ? NULL : buffer;
}

static bool store_name(char *to, const char *text, cw_error *error)
{
    cw_span name = cw_span_trim(cw_span_of(text));
    if (name.length > CW_LONGEST_SYSTEM_NAME || strspn(name.start, NAME_CHARACTERS) < name.length)
        return cw_fail(error, "'%.*s' is no name: use up to %d letters, digits, '_' and '-'",
                       CW_SPAN_ARGS(name), CW_LONGEST_SYSTEM_NAME);
    memcpy(to, name.start, name.length);
    return true;
}

static bool add_setting(reader *from, const char *section, const char *key, cw_error *error)
{
    cw_system_settings *all = from->settings;
    cw_system_setting setting = {.value = from->value, .line = from->line};
    if (!store_name(setting.section, section, error) || !store_name(setting.key, key, error))
        return false;
    if (!setting.section[0])
        return cw_fail(error, "expected a section first, such as [gpu]");
    for (size_t i = 0; i < all->count; i++) {
        const cw_system_setting *old = &all->at[i];
        if (!strcasecmp(old->section, setting.section) && !strcasecmp(old->key, setting.key))
            return cw_fail(error, "'%s' is already on line %d; keep one",
                           *key ? setting.key : setting.section, old->line);
    }
    if (all->count == MOST_SETTINGS)
        return cw_fail(error, "a system has at most %d sections and settings", MOST_SETTINGS);
    if (!cw_array_make_room(&all->at, &all->capacity, all->count, sizeof *all->at))
        return cw_fail(error, "out of memory");
    all->at[all->count++] = setting;
    return true;
}

static int on_setting(void *context, const char *section, const char *key, const char *nothing)
{
    (void)nothing;
    reader *from = context;
    from->failed = !add_setting(from, section, key, &from->cause);
    return 1;
}

bool cw_system_settings_read(cw_system_settings *settings, const char *path, cw_error *error)
{
    *settings = (cw_system_settings){.text = cw_text_file_read(path, "system file", error)};
    if (!settings->text)
        return false;
    reader from = {.settings = settings, .rest = settings->text};
    if (ini_parse_stream(next_line, &from, on_setting, &from) && !from.failed)
        return cw_fail(error, "%s: %s", path, syntax_advice);
    return !from.failed || cw_fail(error, "%s:%d: %s", path, from.line, from.cause.text);
}

void cw_system_settings_destroy(cw_system_settings *settings)
{
    free(settings->text);
    free(settings->at);
}
