// `cowarp dram`: the built-in DRAM alone, waiting for a GPU.
#include "frontend/cli/commands.h"
#include "frontend/cli/listener.h"
#include "frontend/sim/servers.h"

int cw_command_dram(const cw_options *options)
{
    cw_error error;
    bool served = cw_serve_dram(options, cw_listener_catch_signals(), &error);
    return cw_listener_conclude(served, &error);
}
