// `cowarp run`. The simulation happens inside the program, in the preloaded CUDA library. This
// process outlives it, so that statistics are written and peers are let go however it ends.
#include "frontend/base/programs.h"
#include "frontend/base/signals.h"
#include "frontend/cli/child.h"
#include "frontend/cli/commands.h"
#include "frontend/cli/preload.h"
#include "frontend/cli/qemu.h"
#include "frontend/sim/device.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// How long a run that has gone wrong waits for a peer, only to tell it so.
enum { FAREWELL_TIMEOUT_MS = 1000 };

static bool run_under_qemu(cw_run *run, const char *path, char **arguments, int *status,
                           cw_error *error)
{
    cw_path qemu;
    if (!cw_find_program("", cw_qemu_name(), &qemu, error))
        return cw_fail(error, "--cpu qemu needs %s in PATH; it is in Debian's package qemu-user",
                       cw_qemu_name());
    char **command = cw_qemu_command(path, arguments, error);
    if (!command || !cw_child_run(run, qemu.text, command, status, error))
        return false;
    return run->record->users || run->record->failed || WIFSIGNALED(*status) ||
           cw_fail(error, "%s did not load cowarp's plugin, which is for QEMU 7.2", qemu.text);
}

static bool run_program(cw_run *run, char **arguments, int *status, cw_error *error)
{
    cw_path found;
    if (!cw_find_program("", arguments[0], &found, error))
        return false;
    const char *path = found.text;
    bool redirects = run->record->options.redirect_static;
    cw_linkage linkage = cw_linkage_read(path);
    if (!cw_linkage_check(&linkage, redirects, arguments[0], error) ||
        !cw_preload_set(&linkage, redirects, error))
        return false;
    if (!run->record->options.under_qemu)
        return cw_child_run(run, path, arguments, status, error);
    return cw_qemu_check_program(path, linkage.sanitizer, error) &&
           run_under_qemu(run, path, arguments, status, error);
}

// How the run ended, given that the program did not close a device.
static cw_ending find_ending(const cw_run_record *record, int status, cw_error *message)
{
    cw_ending ending = CW_ENDED_FAILED;
    if (record->failed) {
        *message = record->failure;
        return record->ending;
    }
    if (WIFSIGNALED(status))
        ending = cw_signal_ending(WTERMSIG(status), message);
    else if (record->users)
        cw_fail(message, "the program ended abruptly");
    else
        return CW_ENDED_COMPLETED;
    if (record->users)
        cw_fail_more(message, ", and what the GPU had counted was lost with it");
    return ending;
}

static bool open_and_close(const cw_options *options, const atomic_int *interrupt, cw_ending ending,
                           const cw_error *message, cw_error *error)
{
    cw_device *device = cw_device_open(options, interrupt, error);
    return device && cw_device_close(device, ending, message->text, error);
}

// Does what the program's library left undone, with a GPU that has run nothing.
static void conclude(cw_run *run, cw_options options, int status, const atomic_int *interrupt)
{
    cw_error message = {""}, error;
    options.gpgpusim_log = false; // it would be the log of an empty run
    cw_ending ending = find_ending(run->record, status, &message);
    const bool had_peer = cw_options_have_peer(&options);
    if (had_peer && !run->record->users) {
        if (ending != CW_ENDED_COMPLETED)
            options.connect_timeout_ms = cw_min(options.connect_timeout_ms, FAREWELL_TIMEOUT_MS);
        if (open_and_close(&options, interrupt, ending, &message, &error))
            return;
        if (*interrupt) {
            ending = cw_signal_ending(*interrupt, &message);
        } else if (ending == CW_ENDED_COMPLETED) {
            ending = CW_ENDED_PEER_FAILED;
            message = error;
            cw_run_fail(run, ending, &error);
        }
    }
    memset(options.gpu_endpoints, 0, sizeof options.gpu_endpoints);
    options.memory_count = 0;
    if (run->record->users || had_peer) // what has been recorded stays
        options.record_path = options.memory_record_path = NULL;
    if ((options.stats_path || options.timeline_path || options.memory_record_path) &&
        !open_and_close(&options, interrupt, ending, &message, &error))
        cw_run_fail(run, CW_ENDED_FAILED, &error);
}

int cw_command_run(const cw_options *options, char **program_and_arguments)
{
    static cw_run run;
    cw_error error;
    int status = 0;
    if (!cw_run_create(&run, options, &error)) {
        cw_run_fail(&run, CW_ENDED_FAILED, &error);
        return CW_EXIT_FAILURE;
    }
    if (!run_program(&run, program_and_arguments, &status, &error))
        cw_run_fail(&run, CW_ENDED_FAILED, &error);
    const atomic_int *interrupt = cw_signals_note_requests();
    if (!run.record->closed)
        conclude(&run, *options, status, interrupt);

    if (WIFSIGNALED(status) || *interrupt) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); // the program's core is the one to keep
        cw_die_by(WIFSIGNALED(status) ? WTERMSIG(status) : *interrupt);
    }
    return run.record->failed ? CW_EXIT_FAILURE : WEXITSTATUS(status);
}
