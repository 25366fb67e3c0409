#include "integration/qemu/guest_time.h"

#include "frontend/base/say.h"

#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

#ifndef SYS_time
#define SYS_time (-1)
#endif

#define PS_PER_SECOND 1000000000000ULL
enum { PS_PER_US = 1000000, LONGEST_SLEEP_SECONDS = 1000000 };

// What every clock reads at the start. It is in the past of any real one, so no wait is too long.
enum { FIRST_SECOND = 1 };

bool cw_call_is_about_time(int64_t number)
{
    return number == SYS_clock_gettime || number == SYS_gettimeofday || number == SYS_time ||
           number == SYS_nanosleep || number == SYS_clock_nanosleep;
}

static void give(const cw_machine *machine, uint64_t address, const void *value, size_t bytes)
{
    if (cw_host_memory_has(&machine->memory, address, bytes, true))
        memcpy((void *)(uintptr_t)address, value, bytes);
}

static bool sleep_as_asked(cw_machine *machine, uint64_t address, bool absolute, cw_error *error)
{
    struct timespec asked;
    if (!cw_host_memory_has(&machine->memory, address, sizeof asked, false))
        return true;
    memcpy(&asked, (const void *)(uintptr_t)address, sizeof asked);
    if (asked.tv_sec > LONGEST_SLEEP_SECONDS) // a deadline from the real clock
        return true;
    const cw_time asked_ps =
        (uint64_t)asked.tv_sec * PS_PER_SECOND + (uint64_t)asked.tv_nsec * CW_PS_PER_NS;
    const cw_time from_ps =
        absolute ? FIRST_SECOND * PS_PER_SECOND + cw_machine_now_ps(machine) : 0;
    return cw_machine_sleep(machine, cw_max(asked_ps, from_ps) - from_ps, error);
}

bool cw_guest_time_follow(cw_machine *machine, const cw_system_call *call, cw_error *error)
{
    static bool real, read_simulated;
    const uint64_t *argument = call->arguments;
    if (!real && machine->threads > 1 && read_simulated)
        cw_say("warning: the program has started a thread, so its clocks change from simulated "
               "time to the wall's");
    real = real || machine->threads > 1;
    if (real || call->number == SYS_time) { // whose result is in a register, out of reach
        cw_machine_mark_unrepeatable(machine);
        return true;
    }
    if (call->number == SYS_nanosleep)
        return sleep_as_asked(machine, argument[0], false, error);
    if (call->number == SYS_clock_nanosleep)
        return sleep_as_asked(machine, argument[2], argument[1] & TIMER_ABSTIME, error);
    const cw_time now_ps = cw_machine_now_ps(machine), part_ps = now_ps % PS_PER_SECOND;
    const time_t seconds = (time_t)(FIRST_SECOND + now_ps / PS_PER_SECOND);
    const struct timespec fine = {seconds, (long)(part_ps / CW_PS_PER_NS)};
    const struct timeval coarse = {seconds, (suseconds_t)(part_ps / PS_PER_US)};
    if (call->number == SYS_clock_gettime)
        give(machine, argument[1], &fine, sizeof fine);
    else
        give(machine, argument[0], &coarse, sizeof coarse);
    read_simulated = true;
    return true;
}
