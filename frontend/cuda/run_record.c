#include "frontend/cuda/run_record.h"

#include "frontend/base/say.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// A path, unlike an inherited descriptor, survives the programs that close all of those.
void cw_shared_file_path(int file, char path[PATH_MAX])
{
    (void)snprintf(path, PATH_MAX, "/proc/%d/fd/%d", (int)getpid(), file);
}

static bool map_record(cw_run *run, cw_error *error)
{
    void *record =
        mmap(NULL, sizeof *run->record, PROT_READ | PROT_WRITE, MAP_SHARED, run->file, 0);
    if (record == MAP_FAILED)
        return cw_fail(error, "cannot share the options with the program: %s", strerror(errno));
    run->record = record;
    return true;
}

static bool store_text(char to[PATH_MAX], const char *text, cw_error *error)
{
    return !text || snprintf(to, PATH_MAX, "%s", text) < PATH_MAX ||
           cw_fail(error, "'%.40s...' is too long for a path", text);
}

bool cw_run_create(cw_run *run, const cw_options *options, cw_error *error)
{
    char path[PATH_MAX];
    run->file = memfd_create("cowarp-run", MFD_CLOEXEC);
    cw_shared_file_path(run->file, path);
    if (run->file < 0 || ftruncate(run->file, sizeof *run->record) != 0 ||
        setenv(CW_RUN_VARIABLE, path, true) != 0)
        return cw_fail(error, "cannot share the options with the program: %s", strerror(errno));
    if (!map_record(run, error))
        return false;
    cw_run_record *record = run->record;
    record->options = *options;
    if (!getcwd(record->directory, sizeof record->directory))
        return cw_fail(error, "cannot name the working directory: %s", strerror(errno));
    for (unsigned i = 0; i < options->memory_count; i++)
        if (!store_text(record->memory_endpoints[i], options->memory_endpoints[i], error))
            return false;
    for (unsigned i = 0; i < CW_MAX_GPUS; i++)
        if (!store_text(record->gpu_endpoints[i], options->gpu_endpoints[i], error))
            return false;
#define X(field) store_text(record->texts.field, options->field, error) &&
    return CW_OPTION_TEXTS(X) true;
#undef X
}

// Each user holds a read lock on the file, which the system drops however the process ends.
pid_t cw_run_user(const cw_run *run)
{
    struct flock lock = {.l_type = F_WRLCK};
    return fcntl(run->file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK ? lock.l_pid : 0;
}

bool cw_run_attach(cw_run *run, cw_error *error)
{
    if (run->record)
        return true;
    const char *path = getenv(CW_RUN_VARIABLE);
    if (!path)
        return cw_fail(error,
                       "%s uses cowarp's CUDA library, but " CW_RUN_VARIABLE
                       " is not set: start it with `cowarp run`, and keep its environment, or "
                       "put a gpgpusim.config in the working directory",
                       program_invocation_short_name);
    struct stat status;
    run->file = open(path, O_RDWR | O_CLOEXEC);
    if (run->file < 0 || fstat(run->file, &status) != 0)
        return cw_fail(error, "%s cannot reach the `cowarp run` that started it: %s: %s",
                       program_invocation_short_name, path, strerror(errno));
    if (status.st_size != sizeof *run->record)
        return cw_fail(error, "`cowarp run` and its CUDA library are from different builds");
    return map_record(run, error);
}

// If `text` is `scheme` and a relative path, makes the path start at `directory`.
static bool anchor(char text[PATH_MAX], const char *scheme, const char *directory, cw_error *error)
{
    size_t skip = strlen(scheme);
    if (strncmp(text, scheme, skip) != 0 || text[skip] == '\0' || text[skip] == '/' ||
        (skip && text[skip] == '@'))
        return true;
    char whole[3 * PATH_MAX];
    (void)snprintf(whole, sizeof whole, "%s%s/%s", scheme, directory, text + skip);
    return store_text(text, whole, error);
}

// The program may change directory at any time. Endpoints are used at once, and an ipc path has to
// be short, so they stay as they are if they can.
// Only the first user has peers, so it may change their endpoints where they lie.
static bool anchor_paths(cw_run *run, cw_error *error)
{
    cw_option_texts *texts = &run->texts;
    const char *directory = run->record->directory;
    char here[PATH_MAX];
#define X(field) !anchor(texts->field, "", directory, error) ||
    if (CW_OPTION_PATHS(X) false)
        return false;
#undef X
    if (getcwd(here, sizeof here) && strcmp(here, directory) == 0)
        return true;
    for (unsigned i = 0; run->turn == 1 && i < run->options.memory_count; i++)
        if (!anchor(run->record->memory_endpoints[i], "ipc://", directory, error))
            return false;
    for (unsigned i = 0; run->turn == 1 && i < CW_MAX_GPUS; i++)
        if (!anchor(run->record->gpu_endpoints[i], "ipc://", directory, error))
            return false;
    return anchor(texts->cpu_memory_endpoint, "ipc://", directory, error);
}

static bool number_path(const cw_run *run, char path[PATH_MAX], const char *what, cw_error *error)
{
    if (!path[0])
        return true;
    char numbered[PATH_MAX + 16];
    (void)snprintf(numbered, sizeof numbered, "%s.%u", path, run->turn);
    cw_say("%s is not the first process of this run to use CUDA, so its %s to %s",
           program_invocation_short_name, what, numbered);
    return store_text(path, numbered, error);
}

// A later user has a GPU of its own, and so files of its own.
static bool take_later_turn(cw_run *run, cw_error *error)
{
    if (cw_options_have_peer(&run->options))
        return cw_fail(error,
                       "%s is not the first process of this run to use CUDA, but --gpu and "
                       "--memory serve only one; give each its own `cowarp run`",
                       program_invocation_short_name);
    return number_path(run, run->texts.stats_path, "statistics go", error) &&
           number_path(run, run->texts.timeline_path, "timeline goes", error) &&
           number_path(run, run->texts.memory_record_path, "recording goes", error);
}

bool cw_run_join(cw_run *run, cw_error *error)
{
    if (!cw_run_attach(run, error))
        return false;
    if (fcntl(run->file, F_SETLK, &(struct flock){.l_type = F_RDLCK}) != 0)
        return cw_fail(error, "cannot join the run: %s", strerror(errno));
    run->turn = ++run->record->users;
    run->options = run->record->options;
    run->texts = run->record->texts;
#define X(field) run->options.field = run->texts.field[0] ? run->texts.field : NULL;
    CW_OPTION_TEXTS(X)
#undef X
    for (unsigned i = 0; i < run->options.memory_count; i++)
        run->options.memory_endpoints[i] = run->record->memory_endpoints[i];
    for (unsigned i = 0; i < CW_MAX_GPUS && run->options.gpu_endpoints[i]; i++)
        run->options.gpu_endpoints[i] = run->record->gpu_endpoints[i];
    return anchor_paths(run, error) && (run->turn == 1 || take_later_turn(run, error));
}

void cw_run_fail(cw_run *run, cw_ending ending, const cw_error *error)
{
    cw_say("%s", error->text);
    if (run->record && !atomic_exchange(&run->record->failed, true)) {
        run->record->ending = ending;
        run->record->failure = *error;
    }
}
