// One job: runs a point's command, and stores what came of it.
#include "bridge/wall_clock.h"
#include "frontend/base/say.h"
#include "frontend/sweep/digest.h"
#include "frontend/sweep/folder.h"
#include "frontend/sweep/outcome.h"
#include "frontend/sweep/sweep.h"
#include "frontend/system/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_MS = 100, LAST_LOOK_MS = 2, TIME_TO_STOP_MS = 7000 };

typedef struct job {
    const char *folder, *directory;
    const atomic_int *interrupt;
    json_t *planned, *digests;
    json_t *stamps; // of its arguments before the run, by path
    int output, log;
    int log_failure; // an errno, or 0
} job;

// Through the job, since a program would not say that the disk is full.
static bool copy_output(job *self)
{
    char piece[1 << 16];
    const ssize_t got = self->output < 0 ? 0 : read(self->output, piece, sizeof piece);
    if (got == 0 && self->output >= 0) {
        (void)close(self->output);
        self->output = -1;
    }
    for (ssize_t done = 0, written; done < got && !self->log_failure; done += written)
        if ((written = write(self->log, piece + done, (size_t)(got - done))) < 0)
            self->log_failure = errno;
    return got > 0;
}

static int watch(job *self, pid_t child)
{
    int status = 0;
    uint64_t stopped_ms = 0;
    while (waitpid(child, &status, WNOHANG) == 0 &&
           !(stopped_ms && cw_wall_ms() - stopped_ms > TIME_TO_STOP_MS)) {
        if (!stopped_ms && (*self->interrupt || self->log_failure)) {
            stopped_ms = cw_wall_ms();
            (void)kill(-child, SIGTERM);
        }
        struct pollfd output = {.fd = self->output, .events = POLLIN};
        if (poll(&output, 1, self->output < 0 ? LAST_LOOK_MS : LOOK_MS) > 0)
            (void)copy_output(self);
    }
    cw_kill_descendants();
    while (copy_output(self))
        continue;
    return status;
}

static bool run_command(job *self, int *status, cw_error *error)
{
    cw_path script = cw_path_in(self->folder, CW_COMMAND_FILE);
    char *words[] = {"/bin/sh", "-c", "exec 2>&1; . \"$0\"", script.text, NULL};
    const cw_component command = {.name = "the point", .command.at = words};
    const cw_path log = cw_path_in(self->folder, CW_LOG_FILE);
    self->log = open(log.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (self->log < 0)
        return cw_fail(error, "cannot write %.1500s: %s", log.text, strerror(errno));
    int outputs[2];
    const pid_t child = cw_component_start(&command, -1, outputs, error);
    self->output = outputs[0];
    if (child > 0)
        *status = watch(self, child);
    if (close(self->log) != 0)
        self->log_failure = errno;
    return child > 0 && (!self->log_failure || cw_fail(error, "cannot write %.1500s: %s", log.text,
                                                       strerror(self->log_failure)));
}

// A sweep must not mix the results of two builds.
static bool is_as_planned(job *self, cw_error *error)
{
    const char *path, *changed = NULL;
    json_t *inputs = json_object_get(self->planned, "inputs"), *digest;
    json_object_foreach(
        inputs, path,
        digest) if (strcmp(cw_json_field(inputs, path),
                           cw_file_digest(self->digests, self->directory, path).text) != 0)
        changed = path;
    if (strcmp(cw_json_field(self->planned, "build"), cw_build_digest(self->digests).text) != 0)
        changed = "cowarp";
    return !changed || cw_fail(error, "%s is not what it was when the sweep began", changed);
}

static void note_arguments(job *self)
{
    size_t index;
    json_t *argument;
    json_array_foreach(json_object_get(self->planned, "arguments"), index, argument)
    {
        const char *path = json_is_string(argument) ? json_string_value(argument) : "";
        json_object_set_new(self->stamps, path,
                            json_integer((json_int_t)cw_file_stamp(self->directory, path)));
        (void)cw_file_digest(self->digests, self->directory, path);
    }
}

// A file that has changed during the run is taken for an output. One that does not exist matters
// only to a point that failed, perhaps for want of it.
static json_t *find_inputs(job *self, bool failed)
{
    json_t *inputs = json_copy(json_object_get(self->planned, "inputs")), *stamp;
    const char *path;
    json_object_foreach(self->stamps, path, stamp)
    {
        const uint64_t before = (uint64_t)json_integer_value(stamp);
        if ((before || failed) && before == cw_file_stamp(self->directory, path))
            json_object_set_new(
                inputs, path,
                json_string(cw_file_digest(self->digests, self->directory, path).text));
    }
    return inputs;
}

static json_t *run(job *self)
{
    cw_error error;
    int status = 0;
    note_arguments(self);
    const bool ran =
        cw_folder_clear_point(self->folder, &error) && is_as_planned(self, &error) &&
        run_command(self, &status, &error) &&
        (!*self->interrupt || cw_fail(&error, "it was stopped by signal %d (%s)", *self->interrupt,
                                      strsignal(*self->interrupt))) &&
        cw_folder_sync(self->folder, CW_STATS_FILE, &error);
    if (ran)
        return cw_outcome_judge(self->folder, status);
    (void)unlink(cw_path_in(self->folder, CW_STATS_FILE).text);
    return cw_outcome_missing(error.text);
}

static bool run_and_store(job *self, cw_error *error)
{
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    const double start_seconds = cw_wall_seconds();
    json_t *outcome = run(self);
    const bool ok = cw_outcome_is(outcome, CW_POINT_OK);
    json_object_update_new(outcome, json_pack("{sssssosfso}", "version", CW_VERSION, "build",
                                              cw_build_digest(self->digests).text, "host",
                                              cw_json_text(host), "seconds",
                                              cw_wall_seconds() - start_seconds, "inputs",
                                              find_inputs(self, !ok)));
    const bool stored = cw_folder_write_json(self->folder, CW_RESULT_FILE, outcome, true, error);
    if (stored && !*self->interrupt)
        cw_say("%s: %s%s%s", cw_json_field(self->planned, "label"),
               cw_json_field(outcome, "status"), ok ? "" : ": ",
               ok ? "" : cw_json_field(outcome, "reason"));
    json_decref(outcome);
    return stored;
}

// The plan is read under the lock, since a later sweep may renew it while this job waits.
static bool do_point(job *self, cw_error *error)
{
    self->planned = cw_folder_read_json(self->folder, CW_POINT_FILE, error);
    self->directory = cw_json_field(self->planned, "directory");
    return self->planned && (cw_outcome_holds(self->planned, self->folder, self->digests, false) ||
                             run_and_store(self, error));
}

static bool is_point(const char *path, cw_path *whole, cw_error *error)
{
    return (realpath(path, whole->text) &&
            access(cw_path_in(path, CW_POINT_FILE).text, R_OK) == 0) ||
           cw_fail(error, "%.1500s is no point of a sweep, or this host does not share it: %s",
                   path, strerror(errno));
}

int cw_sweep_run_point(const char *point_folder, const atomic_int *interrupt)
{
    cw_path folder;
    cw_error error;
    job self = {folder.text, .interrupt = interrupt, .digests = json_object(),
                .stamps = json_object()};
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    (void)signal(SIGCHLD, SIG_DFL);
    const int lock =
        is_point(point_folder, &folder, &error) ? cw_folder_lock(folder.text, true, &error) : -1;
    // The command inherits the lock. If this job is killed, what is left of it keeps the next out.
    const bool done =
        lock >= 0 && fcntl(lock, F_SETFD, 0) == 0 && (*interrupt || do_point(&self, &error));
    if (!done)
        cw_say("%s", error.text);
    json_decref(self.planned);
    json_decref(self.digests);
    json_decref(self.stamps);
    return done ? 0 : CW_EXIT_FAILURE;
}
