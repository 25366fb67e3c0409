#include "frontend/base/output_file.h"

#include "frontend/base/say.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_TEMPORARY_NAMES = 1000 };

static bool fail_with(int cause)
{
    errno = cause;
    return false;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

// Standard output or error if `path` is another name for it, or else -1.
static int standard_descriptor(const char *path)
{
    struct stat named, open_file;
    if (stat(path, &named) != 0)
        return -1;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &open_file) == 0 && same_file(&named, &open_file))
            return descriptor;
    return -1;
}

// Turns `path` into the path of `name` as seen from the folder that it lies in.
static bool replace_last_part(char path[PATH_MAX], const char *name)
{
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    size_t kept = slash ? (size_t)(slash - path) + 1 : 0;
    if (kept + strlen(name) >= PATH_MAX)
        return fail_with(ENAMETOOLONG);
    memcpy(path + kept, name, strlen(name) + 1);
    return true;
}

// Unlike realpath, this follows a link to a file that does not exist yet.
static bool follow_links(const char *path, char target[PATH_MAX])
{
    target[0] = '\0';
    if (!replace_last_part(target, path))
        return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        link[length] = '\0';
        if (!replace_last_part(target, link))
            return false;
    }
    return fail_with(ELOOP);
}

// Finds the target, and whether renaming can replace it.
static bool locate(cw_output_file *file, const char *path, bool *in_place)
{
    struct stat named, target;
    *file = (cw_output_file){0};
    *in_place = standard_descriptor(path) >= 0;
    if (*in_place)
        return true;
    if (!follow_links(path, file->target))
        return false;
    if (stat(path, &named) != 0)
        return errno == ENOENT;
    if (S_ISDIR(named.st_mode))
        return fail_with(EISDIR);
    // A link under /dev/fd may lead to a file that has no name.
    *in_place =
        !S_ISREG(named.st_mode) || stat(file->target, &target) != 0 || !same_file(&named, &target);
    return access(path, W_OK) == 0;
}

// Finds the folder that the file would lie in, and returns its name there.
static const char *find_entry(const char *path, char target[PATH_MAX], struct stat *folder)
{
    char parent[PATH_MAX];
    if (!follow_links(path, target))
        return NULL;
    memcpy(parent, target, sizeof parent);
    return replace_last_part(parent, ".") && stat(parent, folder) == 0 ? basename(target) : NULL;
}

bool cw_output_is_same(const char *a, const char *b)
{
    char targets[2][PATH_MAX];
    struct stat folders[2];
    const char *first = find_entry(a, targets[0], &folders[0]);
    const char *second = find_entry(b, targets[1], &folders[1]);
    return first && second && strcmp(first, second) == 0 && same_file(&folders[0], &folders[1]);
}

static int open_in_place(const char *path)
{
    int standard = standard_descriptor(path);
    if (standard >= 0) {
        // Sharing the descriptor's offset keeps the order of what the program itself has printed.
        (void)fflush(standard == STDOUT_FILENO ? stdout : stderr);
        return fcntl(standard, F_DUPFD_CLOEXEC, 0);
    }
    int descriptor = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC | O_NONBLOCK);
    if (descriptor >= 0) {
        (void)fcntl(descriptor, F_SETFL, 0);
    } else if (errno == ENXIO) {
        cw_say("waiting for a reader of %s", path);
        descriptor = open(path, O_WRONLY | O_CLOEXEC);
    }
    return descriptor;
}

// Not mkstemp, whose file ignores the umask and stays private to its owner.
static int open_temporary(cw_output_file *file)
{
    for (int attempt = 0; attempt < MOST_TEMPORARY_NAMES; attempt++) {
        char name[64];
        (void)snprintf(name, sizeof name, ".cowarp-%ld-%d.tmp", (long)getpid(), attempt);
        memcpy(file->temporary, file->target, sizeof file->target);
        if (!replace_last_part(file->temporary, name))
            return -1;
        int descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        struct stat old;
        if (descriptor >= 0 && stat(file->target, &old) == 0)
            (void)fchmod(descriptor, old.st_mode & 0777);
        if (descriptor >= 0 || errno != EEXIST)
            return descriptor;
    }
    return -1;
}

static bool abandon(const cw_output_file *file, int cause)
{
    if (file->temporary[0])
        (void)unlink(file->temporary);
    return fail_with(cause);
}

bool cw_output_check(const char *path)
{
    cw_output_file file;
    bool in_place;
    if (!locate(&file, path, &in_place))
        return false;
    if (in_place)
        return true;
    int descriptor = open_temporary(&file);
    return descriptor >= 0 && close(descriptor) == 0 && unlink(file.temporary) == 0;
}

bool cw_output_open(cw_output_file *file, const char *path)
{
    bool in_place;
    if (!locate(file, path, &in_place))
        return false;
    int descriptor = in_place ? open_in_place(path) : open_temporary(file);
    if (descriptor < 0)
        return false;
    file->stream = fdopen(descriptor, "w");
    if (file->stream)
        return true;
    int cause = errno;
    (void)close(descriptor);
    return abandon(file, cause);
}

bool cw_output_close(cw_output_file *file, bool complete)
{
    int earlier_cause = errno;
    complete = complete && !ferror(file->stream);
    if (fclose(file->stream) != 0)
        return abandon(file, errno);
    if (!complete)
        return abandon(file, earlier_cause);
    return !file->temporary[0] || rename(file->temporary, file->target) == 0 ||
           abandon(file, errno);
}
