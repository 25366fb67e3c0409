#include "frontend/sweep/runners.h"

#include "frontend/base/say.h"
#include "frontend/sweep/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_MS = 20,
    PARALLEL_MOST_FAILURES = 101, // its exit status counts failed jobs up to this
    LONGEST_OPTION = 64,
};

// Another program, with files in memory for its standard input and output.
typedef struct tool {
    FILE *input, *output;
    pid_t process;
    int status;
} tool;

static FILE *open_in_memory(void)
{
    const int file = memfd_create("cowarp-sweep", MFD_CLOEXEC);
    return file < 0 ? NULL : fdopen(file, "w+");
}

static bool tool_open(tool *self, cw_error *error)
{
    *self = (tool){open_in_memory(), open_in_memory(), 0, 0};
    return (self->input && self->output) ||
           cw_fail(error, "cannot make a file: %s", strerror(errno));
}

static void tool_close(tool *self)
{
    if (self->input)
        (void)fclose(self->input);
    if (self->output)
        (void)fclose(self->output);
}

// It has a process group of its own, and so hears of any end of the sweep in one way: by SIGTERM.
static bool tool_start(tool *self, char **words, cw_error *error)
{
    const pid_t parent = getpid();
    if (fseek(self->input, 0, SEEK_SET) != 0 || (self->process = fork()) < 0)
        return cw_fail(error, "cannot start %s: %s", words[0], strerror(errno));
    if (self->process)
        return true;
    (void)setpgid(0, 0);
    (void)signal(SIGTERM, SIG_DFL);
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent && dup2(fileno(self->input), STDIN_FILENO) >= 0 &&
        dup2(fileno(self->output), STDOUT_FILENO) >= 0)
        execvp(words[0], words);
    cw_say("cannot run %s: %s", words[0], strerror(errno));
    _exit(CW_EXIT_FAILURE);
}

// Waits a moment, and says whether it has ended.
static bool tool_ended(tool *self)
{
    if (self->process && waitpid(self->process, &self->status, WNOHANG) != 0)
        self->process = 0;
    if (self->process)
        (void)poll(NULL, 0, LOOK_MS);
    return !self->process;
}

static void tool_wait(tool *self, const atomic_int *interrupt)
{
    for (bool told = false; !tool_ended(self);)
        if (interrupt && *interrupt && !told)
            told = kill(self->process, SIGTERM) == 0;
}

// The first number after `mark` in what it has written so far, or 0.
static unsigned long tool_number(const tool *self, const char *mark)
{
    char text[1 << 16];
    const ssize_t bytes = pread(fileno(self->output), text, sizeof text - 1, 0);
    text[bytes > 0 ? bytes : 0] = '\0';
    const char *found = strstr(text, mark);
    return found ? strtoul(found + strcspn(found, "0123456789"), NULL, 10) : 0;
}

static unsigned long ask(char **words, const char *mark, cw_error *error)
{
    tool asked;
    unsigned long answer = 0;
    if (tool_open(&asked, error) && tool_start(&asked, words, error)) {
        tool_wait(&asked, NULL);
        answer = tool_number(&asked, mark);
    }
    tool_close(&asked);
    return answer;
}

bool cw_runner_check(const cw_sweep_request *request, cw_error *error)
{
    cw_path found;
    if (request->slurm)
        return cw_find_program("", "sbatch", &found, error) ||
               cw_fail_more(error, "; --slurm needs a machine that can submit to Slurm");
    return cw_find_program("", "parallel", &found, error) ||
           cw_fail_more(error, "; a sweep needs GNU parallel (on Debian: apt install parallel)");
}

static bool add_words(cw_word_list *to, const char *const *words, cw_error *error)
{
    for (; *words; words++)
        if (!cw_word_list_add(to, cw_span_of(*words), error))
            return false;
    return true;
}

#define ADD_WORDS(to, error, ...) add_words(to, (const char *[]){__VA_ARGS__, NULL}, error)

// Paths reach parallel only as arguments, which it quotes, and never in its template.
static bool build_parallel(const cw_sweep_request *request, cw_word_list *words, cw_error *error)
{
    char jobs[LONGEST_OPTION], retries[LONGEST_OPTION];
    if (request->jobs)
        (void)snprintf(jobs, sizeof jobs, "--jobs=%" PRIu64, request->jobs);
    else
        (void)snprintf(jobs, sizeof jobs, "--jobs=%.3f%%", 100.001 / request->options->threads);
    bool built = ADD_WORDS(words, error, "parallel", "--ungroup", "--null", "--max-replace-args=2");
    if (request->jobs || request->options->threads > 1)
        built = built && ADD_WORDS(words, error, jobs);
    for (size_t i = 0; i < request->hosts.count; i++)
        built = built && ADD_WORDS(words, error, "--sshlogin", request->hosts.at[i]);
    // A host that is down would otherwise use up the jobs. parallel tries each on another.
    (void)snprintf(retries, sizeof retries, "--retries=%zu", request->hosts.count);
    if (request->hosts.count > 1)
        built = built && ADD_WORDS(words, error, retries);
    return built && ADD_WORDS(words, error, "exec", "{1}", "sweep", "--point", "{2}");
}

bool cw_run_with_parallel(const cw_jobs *jobs, cw_error *error)
{
    const cw_path self = cw_own_path();
    cw_word_list words = {0};
    tool parallel;
    bool ran = tool_open(&parallel, error) && build_parallel(jobs->request, &words, error);
    for (size_t i = 0; ran && i < jobs->count; i++)
        (void)fprintf(parallel.input, "%s%c%s%c", self.text, '\0',
                      cw_point_folder(jobs->folder, jobs->ids[i]).text, '\0');
    ran = ran && tool_start(&parallel, words.at, error);
    if (ran)
        tool_wait(&parallel, jobs->interrupt);
    tool_close(&parallel);
    cw_word_list_destroy(&words);
    return ran && (*jobs->interrupt ||
                   (WIFEXITED(parallel.status) &&
                    WEXITSTATUS(parallel.status) <= PARALLEL_MOST_FAILURES) ||
                   cw_fail(error, "GNU parallel gave up"));
}

// The script names its points itself, so a later sweep cannot change what a waiting task does.
static void write_array_script(const cw_jobs *jobs, size_t tasks, FILE *to)
{
    (void)fputs("#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n", to);
    for (size_t task = 0; task < tasks; task++) {
        (void)fprintf(to, "%zu) set --", task);
        for (size_t i = task; i < jobs->count; i += tasks)
            cw_shell_put_word(to, jobs->ids[i]);
        (void)fputs(" ;;\n", to);
    }
    (void)fputs("esac\nfor id; do\n   ", to);
    cw_shell_put_word(to, cw_own_path().text);
    (void)fputs(" sweep --point", to);
    cw_shell_put_word(to, cw_path_in(jobs->folder, CW_POINTS_FOLDER).text);
    (void)fputs("/\"$id\"\ndone\n", to);
}

// In the pattern of sbatch's --output, "%" is special.
static cw_path output_pattern(const char *folder)
{
    cw_path escaped = {""};
    for (size_t length = 0; *folder && length + 2 < sizeof escaped.text; folder++) {
        if (*folder == '%')
            escaped.text[length++] = '%';
        escaped.text[length++] = *folder;
    }
    return cw_path_in(escaped.text, "%A_%a.log");
}

static bool submit(const cw_jobs *jobs, size_t tasks, tool *sbatch, cw_error *error)
{
    const cw_sweep_request *request = jobs->request;
    const cw_path logs = cw_path_in(jobs->folder, CW_SLURM_FOLDER);
    cw_path pattern = output_pattern(logs.text);
    char array[LONGEST_OPTION], cores[LONGEST_OPTION];
    const int length = snprintf(array, sizeof array, "--array=0-%zu", tasks - 1);
    if (request->jobs)
        (void)snprintf(array + length, sizeof array - (size_t)length, "%%%" PRIu64, request->jobs);
    (void)snprintf(cores, sizeof cores, "--cpus-per-task=%u", request->options->threads);
    char *words[] = {"sbatch", "--wait", "--parsable", "--job-name=cowarp-sweep",
                     array,    cores,    "--output",   pattern.text,
                     NULL};
    write_array_script(jobs, tasks, sbatch->input);
    return cw_folder_make(logs.text, error) && tool_start(sbatch, words, error);
}

static bool await_array(const cw_jobs *jobs, tool *sbatch, cw_error *error)
{
    unsigned long number = 0;
    for (bool ended = false; !ended && !number; number = tool_number(sbatch, ""))
        ended = tool_ended(sbatch);
    if (!number)
        return cw_fail(error, "Slurm has not taken the jobs");
    char name[LONGEST_OPTION];
    (void)snprintf(name, sizeof name, "%lu", number);
    cw_say("waiting for Slurm's job array %s", name);
    tool_wait(sbatch, jobs->interrupt);
    // After a hang-up the array goes on, as Slurm's users expect.
    if (*jobs->interrupt && *jobs->interrupt != SIGHUP)
        (void)ask((char *[]){"scancel", name, NULL}, "", error);
    return true;
}

bool cw_run_with_slurm(const cw_jobs *jobs, cw_error *error)
{
    const size_t most_tasks =
        ask((char *[]){"scontrol", "show", "config", NULL}, "\nMaxArraySize", error);
    if (!most_tasks)
        return cw_fail(error, "Slurm does not answer, or allows no job arrays");
    tool sbatch;
    const bool ran = tool_open(&sbatch, error) &&
                     submit(jobs, cw_min(jobs->count, most_tasks), &sbatch, error) &&
                     await_array(jobs, &sbatch, error);
    tool_close(&sbatch);
    return ran;
}
