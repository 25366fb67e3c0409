#include "frontend/cli/tools.h"

#include "frontend/base/say.h"
#include "frontend/base/signals.h"
#include "frontend/cli/commands.h"
#include "frontend/config/units.h"
#include "frontend/sim/links.h"
#include "frontend/system/system.h"
#include "frontend/tools/export.h"
#include "frontend/tools/probe.h"
#include "frontend/tools/replay.h"

enum { EXIT_DIFFERENT = 1 };

static int conclude(bool ok, const cw_error *error)
{
    if (ok)
        return 0;
    (void)fflush(stdout);
    cw_say("%s", error->text);
    return CW_EXIT_FAILURE;
}

int cw_command_system(const cw_arguments *arguments)
{
    static cw_system system;
    cw_error error;
    int signal_number = 0;
    const int status =
        cw_system_load(&system, arguments->operands[0], arguments->operands + 1, &error)
            ? cw_system_run(&system, &signal_number)
            : conclude(false, &error);
    cw_system_destroy(&system);
    if (signal_number)
        cw_die_by(signal_number);
    return status;
}

int cw_command_probe(const cw_arguments *arguments)
{
    const cw_command_line *given = &arguments->given;
    cw_probe_options options = {.requests = 2048, .patience_ms = 5000};
    cw_error error, cause;
    if (!cw_command_line_quantity(given, CW_OPTION_REQUESTS,
                                  (cw_quantity_range){CW_QUANTITY_COUNT, 1, 1 << 20},
                                  &options.requests, &error))
        return conclude(false, &error);
    if (given->last[CW_OPTION_PATIENCE] &&
        !cw_timeout_parse(given->last[CW_OPTION_PATIENCE], &options.patience_ms, &cause))
        return conclude(cw_fail(&error, "--patience: %s", cause.text), &error);
    const atomic_int *request = cw_listen_for_requests();
    cw_link_setup setup = cw_link_setup_for(CW_GPU_TO_MEMORY, &arguments->options, request);
    setup.terms.adaptable = !arguments->names_config;
    const int status = conclude(cw_probe(setup, &options, stdout, &error), &error);
    if (*request)
        cw_die_by(*request);
    return status;
}

static bool export(const char *path, const cw_command_line *given, cw_error *error)
{
    const cw_quantity_range size = {CW_QUANTITY_BYTES, 1, 1 << 30};
    cw_export_options options = {.format = given->last[CW_OPTION_EXPORT],
                                 .one_channel = given->last[CW_OPTION_CHANNEL] != NULL};
    return cw_command_line_quantity(given, CW_OPTION_TRANSACTION, size, &options.transaction_bytes,
                                    error) &&
           cw_command_line_quantity(given, CW_OPTION_INTERLEAVE, size, &options.interleave_bytes,
                                    error) &&
           cw_command_line_quantity(given, CW_OPTION_TCK,
                                    (cw_quantity_range){CW_QUANTITY_TIME, 1, UINT32_MAX},
                                    &options.tck_ps, error) &&
           cw_command_line_quantity(given, CW_OPTION_CHANNEL,
                                    (cw_quantity_range){CW_QUANTITY_COUNT, 0, UINT32_MAX},
                                    &options.channel, error) &&
           cw_export_requests(path, &options, stdout, error);
}

static int play(const char *path, const cw_options *options, cw_error *error)
{
    const atomic_int *request = cw_listen_for_requests();
    const bool listens = options->listen_endpoint;
    // Any end that listens, or any that connects, will do: the recording says which it is.
    const cw_link_setup setup =
        cw_link_setup_for(listens ? CW_GPU_TO_HOST : CW_HOST_TO_GPU, options, request);
    const cw_replay_result result =
        cw_replay(path, listens ? CW_LISTENER : CW_CONNECTOR, setup, stdout, error);
    const int status =
        result == CW_REPLAY_DIFFERENT ? EXIT_DIFFERENT : conclude(result == CW_REPLAY_SAME, error);
    if (*request)
        cw_die_by(*request);
    return status;
}

int cw_command_replay(const cw_arguments *arguments)
{
    const cw_options *options = &arguments->options;
    const cw_command_line *given = &arguments->given;
    const char *path = arguments->operands[0];
    const bool plays = options->listen_endpoint || options->gpu_endpoints[0];
    cw_error error;
    if (plays)
        return play(path, options, &error);
    return conclude(given->last[CW_OPTION_EXPORT] ? export(path, given, &error)
                                                  : cw_print_recording(path, stdout, &error),
                    &error);
}

int cw_command_keygen(const cw_arguments *arguments)
{
    const char *name = arguments->operands[0] ? arguments->operands[0] : "cowarp";
    cw_error error;
    const bool written = cw_key_pair_write(name, &error);
    if (written)
        cw_say("wrote %s.key, which is secret, and %s.pub, for the other end", name, name);
    return conclude(written, &error);
}
