// `cowarp serve`: the GPU alone, waiting for a host.
#include "frontend/cli/commands.h"
#include "frontend/cli/listener.h"
#include "frontend/sim/servers.h"

#include <stdio.h>
#include <string.h>

int cw_command_serve(const cw_options *options)
{
    cw_error fault, error;
    bool served = cw_serve_gpu(options, cw_listener_catch_signals(), &fault, &error);
    // A host that gives up over the fault may already be quoting it.
    if (fault.text[0] && (served || !strstr(error.text, fault.text)))
        (void)fprintf(stderr, "cowarp: %s\n", fault.text);
    return cw_listener_conclude(served, &error);
}
