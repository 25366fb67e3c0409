// Runs a system. The user's process only waits for a second one, the supervisor, which starts the
// components. Whichever of the two is killed, the other cleans up.
#include "bridge/blame.h"
#include "bridge/wall_clock.h"
#include "frontend/base/say.h"
#include "frontend/config/options.h"
#include "frontend/system/processes.h"
#include "frontend/system/relay.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

// After a failure the others get a moment to end by themselves, which tells their users more. It is
// longer while the only failures are those that a peer passed on.
enum { GRACE_MS = 1000, GRACE_FOR_THE_CAUSE_MS = 3000, TIME_TO_STOP_MS = 5000, LOOK_MS = 100 };
enum { STREAMS = 2 };

typedef struct member {
    const cw_component *component;
    pid_t process;       // 0 once it has ended
    int status;          // as `wait` gives it
    size_t failure_rank; // 1 for the first to fail, or 0
    uint64_t lonely_ms;  // when the last user of its endpoint ended, or 0
    int blame_file;
    cw_blame blame; // once it has ended
    cw_relay relays[STREAMS];
} member;

typedef struct supervisor {
    const cw_system *system;
    member *members;
    size_t running, failures;
    uint64_t failed_ms, stopped_ms; // 0 until it happens
    int interrupt;
    cw_error trouble; // a failure that is no component's exit
} supervisor;

#define EACH_MEMBER(one, in) \
    for (member *one = (in)->members; one < (in)->members + (in)->system->count; one++) // NOLINT

static sigset_t awaited_signals(void)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    struct sigaction before;
    if (sigaction(SIGHUP, NULL, &before) == 0 && before.sa_handler != SIG_IGN) // not under nohup
        sigaddset(&awaited, SIGHUP);
    return awaited;
}

static void signal_all(const supervisor *self, int signal_number)
{
    EACH_MEMBER (one, self)
        if (one->process)
            (void)kill(-one->process, signal_number);
}

// They stand still meanwhile, so that none hears of it from a peer first.
static void stop_all(supervisor *self, int signal_number)
{
    if (self->stopped_ms)
        return;
    self->stopped_ms = cw_wall_ms();
    signal_all(self, SIGSTOP);
    signal_all(self, signal_number);
    signal_all(self, SIGCONT);
}

static void start_all(supervisor *self)
{
    EACH_MEMBER (one, self) {
        int outputs[STREAMS] = {-1, -1};
        one->component = &self->system->components[one - self->members];
        one->blame_file = memfd_create("cowarp-blame", MFD_CLOEXEC);
        pid_t process = self->trouble.text[0] ? -1
                                              : cw_component_start(one->component, one->blame_file,
                                                                   outputs, &self->trouble);
        one->process = process < 0 ? 0 : process;
        self->running += process > 0;
        for (int i = 0; i < STREAMS; i++) {
            one->relays[i].label = one->component->name;
            one->relays[i].from = outputs[i];
            one->relays[i].to = STDOUT_FILENO + i;
        }
    }
}

static bool has_outlived_its_users(const supervisor *self, const member *listener)
{
    bool had_users = false;
    EACH_MEMBER (one, self) {
        if (one == listener || !cw_component_names_endpoint(one->component, listener->component))
            continue;
        if (one->process)
            return false;
        had_users = true;
    }
    return had_users;
}

static void note_end(supervisor *self, member *ended, int status)
{
    ended->process = 0;
    ended->status = status;
    self->running--;
    ended->blame = cw_blame_read(ended->blame_file);
    if (status && !self->stopped_ms) {
        ended->failure_rank = ++self->failures;
        self->failed_ms = self->failed_ms ? self->failed_ms : cw_wall_ms();
    }
    EACH_MEMBER (one, self)
        if (one->process && !one->lonely_ms && has_outlived_its_users(self, one))
            one->lonely_ms = cw_wall_ms();
}

static void take_signals(supervisor *self, int signals)
{
    struct signalfd_siginfo info;
    while (read(signals, &info, sizeof info) > 0) {
        if (info.ssi_signo != SIGCHLD && !self->interrupt) {
            self->interrupt = (int)info.ssi_signo;
            stop_all(self, self->interrupt);
        }
    }
    int status;
    for (pid_t process; (process = waitpid(-1, &status, WNOHANG)) > 0;)
        EACH_MEMBER (one, self)
            if (one->process == process)
                note_end(self, one, status);
}

// A client may repeat a listener's failure as its own, as a host does the GPU's cycle limit.
static int suspicion(const member *one)
{
    return 2 * (int)one->blame + (one->component->endpoint.count > 0);
}

// The first of the most suspect to fail, or NULL if none has.
static const member *find_culprit(const supervisor *self)
{
    const member *culprit = NULL;
    EACH_MEMBER (one, self) {
        if (!one->failure_rank)
            continue;
        const int lead = culprit ? suspicion(one) - suspicion(culprit) : 1;
        if (lead > 0 || (lead == 0 && one->failure_rank < culprit->failure_rank))
            culprit = one;
    }
    return culprit;
}

static void look_for_trouble(supervisor *self)
{
    const uint64_t now_ms = cw_wall_ms();
    const member *culprit = find_culprit(self);
    EACH_MEMBER (one, self) {
        if (one->relays[0].lost_output)
            cw_fail(&self->trouble, "cannot write to standard output");
        else if (!culprit && one->process && one->lonely_ms &&
                 now_ms - one->lonely_ms > self->system->linger_ms)
            cw_fail(&self->trouble,
                    "%s still runs %g s after its clients have ended; they may never have "
                    "connected (raise linger in [system] if it needs longer)",
                    one->component->name, (double)self->system->linger_ms / 1000);
    }
    if (self->trouble.text[0] ||
        (culprit && now_ms - self->failed_ms >
                        (culprit->blame < CW_BLAME_UNKNOWN ? GRACE_FOR_THE_CAUSE_MS : GRACE_MS)))
        stop_all(self, SIGTERM);
}

static bool has_children(void)
{
    siginfo_t info;
    return waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
}

// A script dies of a signal at once, but the simulator under it needs time to write its results.
static void watch(supervisor *self, int signals)
{
    struct pollfd files[1 + STREAMS * CW_MOST_COMPONENTS] = {{.fd = signals, .events = POLLIN}};
    const size_t count = STREAMS * self->system->count;
    while (self->running || (self->stopped_ms && has_children())) {
        if (!self->stopped_ms)
            look_for_trouble(self);
        else if (cw_wall_ms() - self->stopped_ms > TIME_TO_STOP_MS)
            return;
        for (size_t i = 0; i < count; i++)
            files[1 + i] = (struct pollfd){
                .fd = self->members[i / STREAMS].relays[i % STREAMS].from, .events = POLLIN};
        (void)poll(files, 1 + count, LOOK_MS);
        for (size_t i = 0; i < count; i++)
            if (files[1 + i].revents)
                (void)cw_relay_pump(&self->members[i / STREAMS].relays[i % STREAMS]);
        take_signals(self, signals);
    }
}

static int conclude(const supervisor *self)
{
    EACH_MEMBER (one, self)
        if (one->process)
            cw_say("%s did not stop within %d s, and was killed", one->component->name,
                   TIME_TO_STOP_MS / 1000);
    const member *culprit = find_culprit(self);
    if (culprit && WIFEXITED(culprit->status)) {
        cw_say("%s failed with exit status %d", culprit->component->name,
               WEXITSTATUS(culprit->status));
        return WEXITSTATUS(culprit->status);
    }
    if (culprit)
        cw_say("%s was ended by signal %d (%s)", culprit->component->name,
               WTERMSIG(culprit->status), strsignal(WTERMSIG(culprit->status)));
    else if (self->trouble.text[0])
        cw_say("%s", self->trouble.text);
    return culprit || self->trouble.text[0] ? CW_EXIT_FAILURE : 0;
}

static int supervise(const cw_system *system, pid_t parent, int *signal_number)
{
    // Out of reach of a signal to the user's process group, yet free to write to the terminal.
    (void)setpgid(0, 0);
    (void)signal(SIGTTOU, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    const sigset_t awaited = awaited_signals();
    const int signals = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC);
    supervisor self = {.system = system, .members = calloc(system->count, sizeof(member))};
    if (signals < 0 || !self.members || getppid() != parent) {
        cw_say("cannot supervise the components: %s", strerror(errno));
        free(self.members);
        return CW_EXIT_FAILURE;
    }
    start_all(&self);
    watch(&self, signals);
    cw_kill_descendants();
    EACH_MEMBER (one, &self) {
        for (int i = 0; i < STREAMS; i++)
            cw_relay_close(&one->relays[i]);
        if (one->relays[0].lost_output)
            cw_fail(&self.trouble, "cannot write to standard output");
    }
    *signal_number = self.interrupt;
    const int status = conclude(&self);
    free(self.members);
    return status;
}

static int await_supervisor(pid_t child, int *signal_number)
{
    const sigset_t awaited = awaited_signals();
    int status;
    while (waitpid(child, &status, WNOHANG) != child) {
        const int caught = sigwaitinfo(&awaited, NULL);
        if (caught > 0 && caught != SIGCHLD) {
            *signal_number = caught;
            (void)kill(child, caught);
        }
    }
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    if (!*signal_number) {
        cw_kill_descendants();
        cw_say("the supervisor of the components was ended by signal %d", WTERMSIG(status));
    }
    return CW_EXIT_FAILURE;
}

int cw_system_run(cw_system *system, int *signal_number)
{
    const sigset_t awaited = awaited_signals();
    const pid_t parent = getpid();
    *signal_number = 0;
    (void)signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to collect
    (void)signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = fork();
    if (child < 0) {
        cw_say("cannot start the components: %s", strerror(errno));
        return CW_EXIT_FAILURE;
    }
    return child ? await_supervisor(child, signal_number)
                 : supervise(system, parent, signal_number);
}
