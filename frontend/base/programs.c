#include "frontend/base/programs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@"

cw_path cw_path_in(const char *folder, const char *name)
{
    cw_path path;
    const bool joins = *folder && *name != '/';
    if (snprintf(path.text, sizeof path.text, "%s%s%s", joins ? folder : "", joins ? "/" : "",
                 name) < 0)
        path.text[0] = '\0';
    return path;
}

cw_path cw_own_path(void)
{
    cw_path path;
    return realpath("/proc/self/exe", path.text) ? path : (cw_path){"cowarp"};
}

// Sets errno if it is not.
static bool is_executable(const char *folder, const char *name)
{
    const cw_path path = cw_path_in(folder, name);
    struct stat status;
    if (stat(path.text, &status) != 0)
        return false;
    errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
    return S_ISREG(status.st_mode) && access(path.text, X_OK) == 0;
}

bool cw_find_program(const char *folder, const char *name, cw_path *found, cw_error *error)
{
    if (strchr(name, '/')) {
        *found = cw_path_in("", name);
        return is_executable(folder, name) ||
               cw_fail(error, "cannot run %s: %s", name, strerror(errno));
    }
    const char *places = getenv("PATH");
    for (const char *place = places ? places : "/usr/bin:/bin";; place++) {
        const int length = (int)strcspn(place, ":");
        (void)snprintf(found->text, sizeof found->text, "%.*s%s%s", length, place,
                       length ? "/" : "./", name);
        if (is_executable(folder, found->text))
            return true;
        place += length;
        if (!*place)
            break;
    }
    cw_fail(error, "cannot run %s: there is no such program in PATH", name);
    return is_executable(folder, name) && cw_fail_more(error, "; did you mean ./%s?", name);
}

void cw_shell_put_word(FILE *to, const char *word)
{
    if (*word && !word[strspn(word, PLAIN_CHARACTERS)]) {
        (void)fprintf(to, " %s", word);
        return;
    }
    (void)fputs(" '", to);
    for (; *word; word++)
        (void)(*word == '\'' ? fputs("'\\''", to) : fputc(*word, to));
    (void)fputc('\'', to);
}
