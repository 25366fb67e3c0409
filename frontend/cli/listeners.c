// `cowarp serve`, `dram` and `trace`: the commands that simulate in cowarp's own process.
#include "frontend/base/say.h"
#include "frontend/base/signals.h"
#include "frontend/cli/commands.h"
#include "frontend/sim/servers.h"
#include "frontend/trace/traces.h"

#include <signal.h>

const atomic_int *cw_listen_for_requests(void)
{
    (void)signal(SIGINT, SIG_DFL);  // a script's `&`, which starts most listeners, ignores it
    (void)signal(SIGPIPE, SIG_IGN); // a message that nobody reads must not end the run
    return cw_signals_note_requests();
}

static int simulate_with(cw_server *serve, const cw_options *options)
{
    const atomic_int *request = cw_listen_for_requests();
    cw_error error;
    bool served = serve(options, request, &error);
    if (!served)
        cw_say("%s", error.text);
    if (*request)
        cw_die_by(*request);
    return served ? 0 : CW_EXIT_FAILURE;
}

static int simulate_gpu_with(cw_server *serve, cw_options options)
{
    cw_error error;
    if (options.traces_path &&
        !(options.traces = cw_traces_open(options.traces_path, &options.config, &error))) {
        cw_say("%s", error.text);
        return CW_EXIT_FAILURE;
    }
    const int status = simulate_with(serve, &options);
    cw_traces_close(options.traces);
    return status;
}

int cw_command_trace(const cw_options *options)
{
    return simulate_gpu_with(cw_play_traces, *options);
}

int cw_command_serve(const cw_options *options)
{
    return simulate_gpu_with(cw_serve_gpu, *options);
}

int cw_command_dram(const cw_options *options)
{
    return simulate_with(cw_serve_dram, options);
}
