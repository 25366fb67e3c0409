#include "frontend/base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void cw_spill_release(cw_spill *spill)
{
    if (spill->is_open)
        (void)close(spill->file);
}

static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : P_tmpdir;
}

static bool create(cw_spill *spill)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/cowarp-XXXXXX", folder());
    spill->file = mkostemp(path, O_CLOEXEC);
    spill->is_open = spill->file >= 0;
    return spill->is_open && unlink(path) == 0;
}

bool cw_spill_append(cw_spill *spill, const void *data, size_t bytes, cw_error *error)
{
    bool writing = spill->is_open || create(spill);
    for (size_t done = 0; writing && done < bytes;) {
        const ssize_t written = write(spill->file, (const char *)data + done, bytes - done);
        writing = written > 0;
        done += writing ? (size_t)written : 0;
    }
    spill->bytes += bytes;
    return writing ||
           cw_fail(
               error,
               "cannot write a temporary file in %.500s (set TMPDIR to choose another folder): %s",
               folder(), strerror(errno));
}

bool cw_spill_read(const cw_spill *spill, uint64_t offset, void *to, size_t bytes)
{
    errno = EIO;
    return pread(spill->file, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

void cw_spill_forget(const cw_spill *spill, uint64_t offset, uint64_t bytes)
{
    (void)fallocate(spill->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)bytes);
}
