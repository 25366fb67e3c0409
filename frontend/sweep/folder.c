#include "frontend/sweep/folder.h"

#include "frontend/base/output_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_OPEN_FOLDERS = 16, SECONDS_DIGITS = 9 };

static bool refuse(const char *verb, const char *path, cw_error *error)
{
    return cw_fail(error, "cannot %s %.1500s: %s", verb, path, strerror(errno));
}

cw_path cw_point_folder(const char *sweep_folder, const char *id)
{
    return cw_path_in(cw_path_in(sweep_folder, CW_POINTS_FOLDER).text, id);
}

bool cw_folder_make(const char *path, cw_error *error)
{
    cw_path above = cw_path_in("", path);
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return true;
    for (char *slash = above.text; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        (void)mkdir(above.text, 0777);
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST || refuse("make the folder", path, error);
}

int cw_folder_lock(const char *folder, bool waits, cw_error *error)
{
    const cw_path path = cw_path_in(folder, CW_LOCK_FILE);
    const int file = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0 && flock(file, waits ? LOCK_EX : LOCK_EX | LOCK_NB) == 0)
        return file;
    if (errno == EWOULDBLOCK)
        cw_fail(error, "another sweep is at work in %.1500s; wait for it, or give another --out",
                folder);
    else
        refuse("lock", path.text, error);
    if (file >= 0)
        (void)close(file);
    return -1;
}

static bool is_furniture(const char *name)
{
    return !strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, CW_LOCK_FILE);
}

bool cw_folder_is_unused(const char *folder)
{
    DIR *entries = opendir(folder);
    bool unused = entries;
    for (const struct dirent *entry; unused && (entry = readdir(entries));)
        unused = is_furniture(entry->d_name) || !strcmp(entry->d_name, "lost+found") ||
                 !strncmp(entry->d_name, ".cowarp-", strlen(".cowarp-"));
    if (entries)
        (void)closedir(entries);
    return unused;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static bool is_planned(const char *name)
{
    return !strcmp(name, CW_POINT_FILE) || !strcmp(name, CW_CONFIG_FILE) ||
           !strcmp(name, CW_COMMAND_FILE);
}

bool cw_folder_clear_point(const char *point_folder, cw_error *error)
{
    // First, since it says that the rest is whole.
    (void)unlink(cw_path_in(point_folder, CW_RESULT_FILE).text);
    DIR *entries = opendir(point_folder);
    if (!entries)
        return refuse("read", point_folder, error);
    bool cleared = true;
    for (const struct dirent *entry; cleared && (entry = readdir(entries));) {
        const cw_path path = cw_path_in(point_folder, entry->d_name);
        // NFS keeps a replaced file that is still open under such a name.
        if (!is_furniture(entry->d_name) && !is_planned(entry->d_name) &&
            strncmp(entry->d_name, ".nfs", strlen(".nfs")) != 0)
            cleared = nftw(path.text, remove_entry, MOST_OPEN_FOLDERS,
                           FTW_DEPTH | FTW_PHYS | FTW_MOUNT) == 0 ||
                      errno == ENOENT || refuse("remove", path.text, error);
    }
    (void)closedir(entries);
    return cleared;
}

static bool finish(cw_output_file *file, bool written, bool lasting)
{
    return cw_output_close(file, written && fflush(file->stream) == 0 &&
                                     (!lasting || fsync(fileno(file->stream)) == 0));
}

bool cw_folder_write(const char *folder, const char *name, const char *text, bool lasting,
                     cw_error *error)
{
    const cw_path path = cw_path_in(folder, name);
    cw_output_file file;
    return (cw_output_open(&file, path.text) &&
            finish(&file, text && fputs(text, file.stream) >= 0, lasting)) ||
           refuse("write", path.text, error);
}

bool cw_folder_write_json(const char *folder, const char *name, const json_t *value, bool lasting,
                          cw_error *error)
{
    const size_t flags = JSON_INDENT(1) | JSON_REAL_PRECISION(SECONDS_DIGITS);
    const cw_path path = cw_path_in(folder, name);
    cw_output_file file;
    return (cw_output_open(&file, path.text) &&
            finish(&file,
                   json_dumpf(value, file.stream, flags) == 0 && fputc('\n', file.stream) > 0,
                   lasting)) ||
           refuse("write", path.text, error);
}

bool cw_folder_sync(const char *folder, const char *name, cw_error *error)
{
    const cw_path path = cw_path_in(folder, name);
    const int file = open(path.text, O_RDONLY | O_CLOEXEC);
    const bool synced =
        (file < 0 ? errno == ENOENT : fsync(file) == 0) || refuse("write", path.text, error);
    if (file >= 0)
        (void)close(file);
    return synced;
}

json_t *cw_folder_read_json(const char *folder, const char *name, cw_error *error)
{
    // NFS goes on believing that a file is absent until its folder is opened.
    const int opened = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (opened >= 0)
        (void)close(opened);
    const cw_path path = cw_path_in(folder, name);
    FILE *file = fopen(path.text, "re");
    if (!file) {
        refuse("read", path.text, error);
        return NULL;
    }
    json_error_t problem;
    json_t *value = json_loadf(file, 0, &problem);
    (void)fclose(file);
    const json_int_t format = json_integer_value(json_object_get(value, "format"));
    if (format == CW_SWEEP_FORMAT)
        return value;
    if (!value)
        cw_fail(error, "%.1500s:%d: %s", path.text, problem.line, problem.text);
    else if (format > CW_SWEEP_FORMAT)
        cw_fail(error, "%.1500s has format %lld, which needs a newer cowarp", path.text, format);
    else
        cw_fail(error, "%.1500s is not a sweep's file", path.text);
    json_decref(value);
    return NULL;
}

const char *cw_json_field(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
