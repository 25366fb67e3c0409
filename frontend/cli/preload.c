#include "frontend/cli/preload.h"

#include "frontend/cuda/run_record.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// From the folder above the one that holds the cowarp executable.
#define LIBRARY "lib/cowarp/libcudart.so.13"

static bool find_library(char path[PATH_MAX], cw_error *error)
{
    char self[PATH_MAX];
    if (!realpath("/proc/self/exe", self))
        return cw_fail(error, "cannot find cowarp's own executable: %s", strerror(errno));
    (void)snprintf(path, PATH_MAX, "%s/" LIBRARY, dirname(dirname(self)));
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return cw_fail(error, "cannot open cowarp's CUDA library %s: %s", path, strerror(errno));
    if (strpbrk(path, " :")) // LD_PRELOAD has no way to quote these
        cw_shared_file_path(file, path);
    else
        close(file);
    return true;
}

// Puts an item at the front of a list that is separated by colons.
static bool prepend(const char *variable, const char *item, cw_error *error)
{
    const char *before = getenv(variable);
    char *list;
    if (asprintf(&list, "%s%s%s", item, before ? ":" : "", before ? before : "") < 0)
        return cw_fail(error, "no memory to set %s", variable);
    bool set = setenv(variable, list, true) == 0;
    free(list);
    return set || cw_fail(error, "no memory to set %s", variable);
}

// AddressSanitizer's library must be loaded first, whether the program or cowarp is built with it.
static bool preload_sanitizer(const cw_linkage *linkage, cw_error *error)
{
    if (linkage->sanitizer[0])
        return prepend("LD_PRELOAD", linkage->sanitizer, error);
    Dl_info own;
    void *symbol = dlsym(RTLD_DEFAULT, "__asan_init");
    if (!symbol || !dladdr(symbol, &own))
        return true;
    // Shells and interpreters leak by design, which would change their exit status.
    return prepend("LD_PRELOAD", own.dli_fname, error) &&
           (linkage->runtime_major || prepend("LSAN_OPTIONS", "detect_leaks=0", error));
}

bool cw_preload_set(const cw_linkage *linkage, cw_error *error)
{
    char library[PATH_MAX];
    return find_library(library, error) && prepend("LD_PRELOAD", library, error) &&
           preload_sanitizer(linkage, error);
}
