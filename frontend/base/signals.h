// The signals that end a process, for those who must write the statistics first.
#ifndef CW_SIGNALS_H
#define CW_SIGNALS_H

#include "frontend/base/ending.h"
#include "gpu_model/error.h"

#include <stdatomic.h>
#include <stdnoreturn.h>

// Whether the signal is someone's request to stop, rather than the process's own failure.
bool cw_signal_is_request(int signal_number);

// Handles each request and crash that would otherwise end the process at once.
void cw_signals_catch(void (*handler)(int signal_number));

// For cowarp's own processes: from now on a request only stores its number in the returned flag.
const atomic_int *cw_signals_note_requests(void);

// How a run ends that this signal ends.
cw_ending cw_signal_ending(int signal_number, cw_error *message);

// Ends the process as if the signal had never been caught. Safe in a handler.
noreturn void cw_die_by(int signal_number);

#endif
