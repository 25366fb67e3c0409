// A simulated CPU's clock, and the card in step with it: all that a simulator which only sees
// instructions and system calls go by has to add. One thread at a time.
#ifndef CW_CPU_MACHINE_H
#define CW_CPU_MACHINE_H

#include "frontend/cpu/uncore.h"

typedef struct cw_machine {
    cw_options options;
    cw_host_memory memory;
    cw_card *card; // NULL once the run is over
    cw_uncore uncore;
    cw_cpu_report report;
    cw_clock clock;
    uint64_t threads; // that the guest has; its simulator keeps this up
    bool broken;      // the guest has been told of a failure, so the GPU stands still
} cw_machine;

// The machine must stay where it is.
bool cw_machine_open(cw_machine *machine, const cw_card_setup *setup, cw_error *error);

static inline cw_time cw_machine_now_ps(const cw_machine *machine)
{
    return cw_clock_ps(machine->clock, machine->report.counters.cycles);
}

// Serves a core's requests, adds its time to the clock, and brings the GPU up to it.
bool cw_machine_catch_up(cw_machine *machine, cw_cpu_core *core, cw_error *error);

// The cycles that a core may run before it must catch up again.
uint64_t cw_machine_lead(const cw_machine *machine);

// Moves the clock on, for a guest that sleeps.
bool cw_machine_sleep(cw_machine *machine, cw_time span_ps, cw_error *error);

// Answers the mailbox at this address, once the machine has caught up. Fails only if the guest
// cannot be told of the failure.
bool cw_machine_ring(cw_machine *machine, uint64_t address, cw_error *error);

void cw_machine_mark_unrepeatable(cw_machine *machine);

// Ends the run and writes the statistics, unless it is over.
bool cw_machine_close(cw_machine *machine, cw_ending ending, const char *message, cw_error *error);

// The same for a guest that has exited without a CLOSE.
bool cw_machine_close_at_exit(cw_machine *machine, cw_error *error);

#endif
