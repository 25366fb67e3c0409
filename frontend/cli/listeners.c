// `cowarp serve` and `cowarp dram`: the GPU or the built-in DRAM alone, waiting for a peer.
#include "frontend/cli/commands.h"
#include "frontend/cuda/signals.h"
#include "frontend/report/say.h"
#include "frontend/sim/servers.h"

#include <signal.h>

static int listen_with(cw_server *serve, const cw_options *options)
{
    (void)signal(SIGINT, SIG_DFL);  // a script's `&`, which starts most listeners, ignores it
    (void)signal(SIGPIPE, SIG_IGN); // a message that nobody reads must not end the run
    const atomic_int *request = cw_signals_note_requests();
    cw_error error;
    bool served = serve(options, request, &error);
    if (!served)
        cw_say("%s", error.text);
    if (*request)
        cw_die_by(*request);
    return served ? 0 : CW_EXIT_FAILURE;
}

int cw_command_serve(const cw_options *options)
{
    return listen_with(cw_serve_gpu, options);
}

int cw_command_dram(const cw_options *options)
{
    return listen_with(cw_serve_dram, options);
}
