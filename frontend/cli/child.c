#include "frontend/cli/child.h"

#include <errno.h>
#include <signal.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int awaited_signals[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};

static noreturn void become(cw_run *run, const char *path, char **arguments, const sigset_t *mask)
{
    run->record->program = getpid();
    prctl(PR_SET_PDEATHSIG, SIGKILL); // killing cowarp must not leave the simulation running
    sigprocmask(SIG_SETMASK, mask, NULL);
    execv(path, arguments);
    // The file was just seen, so what is missing is the interpreter that it names.
    const char *why = errno == ENOENT ? "its interpreter does not exist" : strerror(errno);
    cw_error error;
    cw_fail(&error, "cannot run %s: %s", arguments[0], why);
    cw_run_fail(run, CW_ENDED_FAILED, &error);
    _exit(CW_EXIT_FAILURE);
}

// A script does not pass a signal on, so the process under it that uses CUDA gets one too.
static void pass_on(const cw_run *run, pid_t child, const siginfo_t *signal_info)
{
    // The terminal signals the whole process group by itself.
    if (signal_info->si_signo == SIGCHLD || signal_info->si_code == SI_KERNEL)
        return;
    pid_t user = cw_run_user(run);
    if (child)
        kill(child, signal_info->si_signo);
    if (user > 0 && user != child)
        kill(user, signal_info->si_signo);
}

static int await(const cw_run *run, pid_t child, const sigset_t *awaited)
{
    // The end of a grandchild sends no signal here.
    static const struct timespec poll_interval = {.tv_nsec = 10000000};
    int status = 0;
    while (child || cw_run_user(run)) {
        siginfo_t signal_info;
        if (sigtimedwait(awaited, &signal_info, child ? NULL : &poll_interval) > 0)
            pass_on(run, child, &signal_info);
        if (child && waitpid(child, &status, WNOHANG) == child)
            child = 0;
    }
    return status;
}

bool cw_child_run(cw_run *run, const char *path, char **arguments, int *status, cw_error *error)
{
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < CW_COUNT_OF(awaited_signals); i++)
        sigaddset(&awaited, awaited_signals[i]);
    (void)signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to collect
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t child = fork();
    if (child == 0)
        become(run, path, arguments, &before);
    if (child > 0)
        *status = await(run, child, &awaited);
    else
        cw_fail(error, "cannot start %s: %s", arguments[0], strerror(errno));
    sigprocmask(SIG_SETMASK, &before, NULL);
    return child > 0;
}
