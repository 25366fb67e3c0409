// The two listeners. Each serves one peer at options->listen_endpoint, and succeeds if that peer
// leaves in order. Whatever the outcome, its peers have been told and its socket is gone.
#ifndef CW_SERVERS_H
#define CW_SERVERS_H

#include "frontend/sim/options.h"

#include <stdatomic.h>

// Also fails if the run ended by the cycle limit or a deadlock. A kernel's fault is the host's to
// deal with, and no failure: `fault` gets the text of the first, or else an empty one.
bool cw_serve_gpu(const cw_options *options, const atomic_int *interrupt, cw_error *fault,
                  cw_error *error);

bool cw_serve_dram(const cw_options *options, const atomic_int *interrupt, cw_error *error);

#endif
