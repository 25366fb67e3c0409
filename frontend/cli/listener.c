#include "frontend/cli/listener.h"

#include "frontend/sim/options.h"

#include <signal.h>
#include <stdio.h>

static atomic_int caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

const atomic_int *cw_listener_catch_signals(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    (void)sigaction(SIGINT, &action, NULL);
    (void)sigaction(SIGTERM, &action, NULL);
    return &caught_signal;
}

int cw_listener_conclude(bool succeeded, const cw_error *error)
{
    if (!succeeded)
        (void)fprintf(stderr, "cowarp: %s\n", error->text);
    int number = caught_signal;
    if (number) {
        (void)signal(number, SIG_DFL);
        (void)raise(number);
    }
    return succeeded ? 0 : CW_EXIT_FAILURE;
}
