#include "frontend/base/signals.h"

#include "gpu_model/basics.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int endings[] = {SIGINT,  SIGTERM, SIGHUP, SIGPIPE, SIGABRT,
                              SIGSEGV, SIGBUS,  SIGFPE, SIGILL};

bool cw_signal_is_request(int signal_number)
{
    return signal_number == SIGINT || signal_number == SIGTERM || signal_number == SIGHUP;
}

// QEMU 7.2 starts an x86-64 handler with its stack 8 bytes off, which makes vector stores fault.
#ifdef __x86_64__
#define ALIGNS_ITS_STACK __attribute__((force_align_arg_pointer))
#else
#define ALIGNS_ITS_STACK
#endif

static void (*chosen_handler)(int signal_number);

static ALIGNS_ITS_STACK void enter_handler(int signal_number)
{
    chosen_handler(signal_number);
    __asm__ volatile(""); // a tail call would undo the alignment
}

void cw_signals_catch(void (*handler)(int signal_number))
{
    chosen_handler = handler;
    struct sigaction action = {.sa_handler = enter_handler, .sa_flags = SA_RESTART}, before;
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < CW_COUNT_OF(endings); i++)
        if (sigaction(endings[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(endings[i], &action, NULL);
}

static atomic_int request;

static void note_request(int signal_number)
{
    if (!cw_signal_is_request(signal_number))
        cw_die_by(signal_number);
    request = signal_number;
}

const atomic_int *cw_signals_note_requests(void)
{
    cw_signals_catch(note_request);
    return &request;
}

cw_ending cw_signal_ending(int signal_number, cw_error *message)
{
    cw_fail(message, "the program was ended by signal %d (%s)", signal_number,
            strsignal(signal_number));
    return cw_signal_is_request(signal_number) ? CW_ENDED_INTERRUPTED : CW_ENDED_FAILED;
}

noreturn void cw_die_by(int signal_number)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    (void)signal(signal_number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(signal_number);
    _exit(128 + signal_number); // the first process of a container is immune
}
