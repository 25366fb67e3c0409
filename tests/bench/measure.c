// measure FILE COMMAND...: runs the command, and writes its CPU microseconds and peak KiB to FILE.
//
// Linux starts a child's peak memory at its parent's size, so the parent has to be this small.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 127, EXIT_SIGNAL_BASE = 128 };

static long long microseconds(struct timeval time)
{
    return time.tv_sec * 1000000LL + time.tv_usec;
}

static int fail(const char *subject)
{
    perror(subject);
    return EXIT_CANNOT_RUN;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: measure FILE COMMAND...\n", stderr);
        return EXIT_CANNOT_RUN;
    }
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        _exit(fail(argv[2]));
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        return fail(argv[2]);

    FILE *file = fopen(argv[1], "w");
    if (!file)
        return fail(argv[1]);
    fprintf(file, "%lld %ld\n", microseconds(usage.ru_utime) + microseconds(usage.ru_stime),
            usage.ru_maxrss);
    if (fclose(file) != 0)
        return fail(argv[1]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_SIGNAL_BASE + WTERMSIG(status);
}
