#include "frontend/system/processes.h"

#include "bridge/blame.h"
#include "frontend/base/programs.h"
#include "frontend/base/say.h"
#include "frontend/config/options.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdnoreturn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void restore_signals(void)
{
    static const int changed[] = {SIGINT, SIGTERM, SIGPIPE, SIGTTOU};
    for (size_t i = 0; i < CW_COUNT_OF(changed); i++)
        (void)signal(changed[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

// A script's pipe stays open for as long as this process lives. Returns -1 on failure.
static int open_input(const cw_component *component)
{
    if (!component->script)
        return open("/dev/null", O_RDONLY | O_CLOEXEC);
    const size_t bytes = strlen(component->script);
    int ends[2];
    return pipe2(ends, O_CLOEXEC) == 0 && fcntl(ends[1], F_SETPIPE_SZ, (int)bytes) > 0 &&
                   write(ends[1], component->script, bytes) == (ssize_t)bytes
               ? ends[0]
               : -1;
}

static noreturn void execute(const char *program, char **words)
{
    execvp(program, words);
    cw_say("cannot run %s: %s", words[0], strerror(errno));
    _exit(CW_EXIT_FAILURE);
}

static noreturn void become(const cw_component *component, pid_t parent, int blame, int input,
                            int output, int errors)
{
    (void)setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || dup2(input, STDIN_FILENO) < 0 || dup2(output, STDOUT_FILENO) < 0 ||
        dup2(errors, STDERR_FILENO) < 0)
        _exit(CW_EXIT_FAILURE);
    restore_signals();
    if (component->script)
        execute(component->launch.at[0], component->launch.at);
    char blame_path[64]; // unlike a descriptor, it survives the programs that close all of those
    (void)snprintf(blame_path, sizeof blame_path, "/proc/%d/fd/%d", (int)parent, blame);
    (void)setenv(CW_BLAME_VARIABLE, blame_path, true);
    for (size_t i = 0; i < component->environment.count; i++)
        (void)putenv(component->environment.at[i]);
    char **words = component->command.at;
    if (component->directory.count && chdir(component->directory.at[0]) != 0) {
        cw_say("cannot enter %s: %s", component->directory.at[0], strerror(errno));
        _exit(CW_EXIT_FAILURE);
    }
    const cw_path self = cw_own_path();
    execute(strcmp(words[0], "cowarp") == 0 ? self.text : words[0], words);
}

pid_t cw_component_start(const cw_component *component, int blame, int outputs[2], cw_error *error)
{
    int pipes[2][2] = {{-1, -1}, {-1, -1}};
    const pid_t parent = getpid();
    const int input = open_input(component);
    pid_t child =
        input < 0 || pipe2(pipes[0], O_CLOEXEC) || pipe2(pipes[1], O_CLOEXEC) ? -1 : fork();
    if (child == 0)
        become(component, parent, blame, input, pipes[0][1], pipes[1][1]);
    if (child < 0)
        cw_fail(error, "cannot start %s: %s", component->name, strerror(errno));
    else
        (void)setpgid(child, child); // here too, so that the group exists before it is signalled
    if (input >= 0)
        (void)close(input);
    for (size_t i = 0; i < 2; i++) {
        outputs[i] = pipes[i][0];
        if (outputs[i] >= 0) {
            (void)fcntl(outputs[i], F_SETFL, O_NONBLOCK);
            (void)close(pipes[i][1]);
        }
    }
    return child;
}

// In /proc/PID/stat, the parent follows the name, which ends at the last ")", and the state.
static pid_t parent_of(pid_t process)
{
    char text[256];
    (void)snprintf(text, sizeof text, "/proc/%d/stat", (int)process);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text);
    (void)close(file);
    const char *name_end = length > 0 ? memrchr(text, ')', (size_t)length) : NULL;
    return name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

// A child's number cannot pass to another process before it has been collected.
static size_t kill_children(void)
{
    size_t killed = 0;
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process > 0 && parent_of(process) == getpid() && kill(process, SIGKILL) == 0) {
            (void)waitpid(process, NULL, 0);
            killed++;
        }
    }
    if (processes)
        (void)closedir(processes);
    return killed;
}

void cw_kill_descendants(void)
{
    while (kill_children())
        continue;
}
