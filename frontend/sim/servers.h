// The two listeners. Each serves its peers at options->listen_endpoint, and succeeds if they
// leave in order. Whatever the outcome, its peers have been told and its socket is gone.
#ifndef CW_SERVERS_H
#define CW_SERVERS_H

#include "frontend/config/options.h"

#include <stdatomic.h>

typedef bool cw_server(const cw_options *options, const atomic_int *interrupt, cw_error *error);

// Also fails if the run ended by the cycle limit or a deadlock. A kernel's fault is shown as it
// happens, but is the host's to deal with, and no failure.
cw_server cw_serve_gpu;

// No listener: it is its own GPU's host, and runs options->traces there.
cw_server cw_play_traces;

cw_server cw_serve_dram;

#endif
