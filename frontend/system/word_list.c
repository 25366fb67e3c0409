#include "frontend/system/word_list.h"

#include "gpu_model/array.h"

#define BLANKS " \t\n"
#define NO_BREAK_SPACE "\xc2\xa0"
#define SHELL_CHARACTERS "|&;<>$`*?\\()"

// The longest word is the most that Linux passes to a program.
enum { LONGEST_WORD = 128 << 10, MOST_LIST_BYTES = 1 << 20 };

bool cw_word_list_add(cw_word_list *list, cw_span word, cw_error *error)
{
    list->bytes += word.length + sizeof(char *);
    if (list->bytes > MOST_LIST_BYTES)
        return cw_fail(error, "a value can have at most 1 MiB");
    if (!cw_array_make_room(&list->at, &list->capacity, list->count + 1, sizeof(char *)))
        return cw_fail(error, "out of memory");
    list->at[list->count] = strndup(word.start, word.length);
    if (!list->at[list->count])
        return cw_fail(error, "out of memory");
    list->at[++list->count] = NULL;
    return true;
}

void cw_word_list_destroy(cw_word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i]);
    free(list->at);
    *list = (cw_word_list){0};
}

typedef struct expansion {
    const char *rest;
    cw_word_source *source;
    void *context;
    char *word; // has room for LONGEST_WORD
    size_t length;
} expansion;

static bool append(expansion *in, cw_span piece, cw_error *error)
{
    if (piece.length > LONGEST_WORD - in->length)
        return cw_fail(error, "a word can have at most 128 KiB");
    memcpy(in->word + in->length, piece.start, piece.length);
    in->length += piece.length;
    return true;
}

// `rest` is at a "{", and is left after its "}".
static const cw_word_list *look_up(expansion *in, cw_span *name, cw_error *error)
{
    *name = (cw_span){in->rest + 1, strcspn(in->rest + 1, "}")};
    if (!name->start[name->length]) {
        cw_fail(error, "a '{' has no '}'; to pass it on, put it in single quotes");
        return NULL;
    }
    in->rest += name->length + 2;
    *name = cw_span_trim(*name);
    return in->source(in->context, *name, error);
}

static bool append_replacement(expansion *in, cw_error *error)
{
    cw_span name;
    const cw_word_list *words = look_up(in, &name, error);
    if (words && words->count > 1)
        return cw_fail(error, "{%.*s} is %zu words, so it cannot be part of one",
                       CW_SPAN_ARGS(name), words->count);
    return words && (!words->count || append(in, cw_span_of(words->at[0]), error));
}

static bool read_word(expansion *in, cw_error *error)
{
    char quote = '\0';
    in->length = 0;
    while (*in->rest && (quote || !strchr(BLANKS, *in->rest))) {
        const char c = *in->rest;
        if (c == '{' && quote != '\'') {
            if (!append_replacement(in, error))
                return false;
            continue;
        }
        if (!quote && (strchr(SHELL_CHARACTERS, c) || (c == '~' && !in->length)))
            return cw_fail(error,
                           "'%c' means nothing here, as no shell runs this: quote it, or use "
                           "sh -c '...'%s",
                           c, c == ';' ? "; a comment after a command starts with '#'" : "");
        if (!quote && strncmp(in->rest, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
            return cw_fail(error, "a no-break space, as from a web page: type a plain one");
        if (quote ? c == quote : c == '"' || c == '\'')
            quote = (char)(quote ? '\0' : c);
        else if (!append(in, (cw_span){c == '\n' ? " " : in->rest, 1}, error))
            return false;
        in->rest++;
    }
    return !quote || cw_fail(error, "a %c is not closed", quote);
}

static bool stands_alone(const char *text)
{
    const char *end = text + strcspn(text, "}");
    return *text == '{' && *end && (!end[1] || strchr(BLANKS, end[1]));
}

static bool add_next(cw_word_list *list, expansion *in, cw_error *error)
{
    if (!stands_alone(in->rest))
        return read_word(in, error) &&
               cw_word_list_add(list, (cw_span){in->word, in->length}, error);
    cw_span name;
    const cw_word_list *words = look_up(in, &name, error);
    for (size_t i = 0; words && i < words->count; i++)
        if (!cw_word_list_add(list, cw_span_of(words->at[i]), error))
            return false;
    return words != NULL;
}

bool cw_word_list_expand(cw_word_list *list, const char *text, bool is_command,
                         cw_word_source *source, void *context, cw_error *error)
{
    expansion in = {text, source, context, malloc(LONGEST_WORD), 0};
    if (!in.word)
        return cw_fail(error, "out of memory");
    bool ok = true;
    while (ok && *(in.rest += strspn(in.rest, BLANKS)) &&
           !strchr(is_command ? "#" : "#;", *in.rest))
        ok = add_next(list, &in, error);
    free(in.word);
    return ok && (!strchr(in.rest, '\n') ||
                  cw_fail(error, "a comment ends in a backslash, and would swallow the next line"));
}
