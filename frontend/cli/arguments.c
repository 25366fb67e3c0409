#include "frontend/cli/arguments.h"

#include "frontend/base/say.h"
#include "frontend/cli/config.h"
#include "frontend/config/config_file.h"
#include "frontend/config/units.h"
#include "frontend/peer/peer.h"
#include "frontend/sim/configure.h"

#include <string.h>

static bool load_configs(const cw_command_line *given, cw_builder *builder, cw_error *error)
{
    const char *previous = NULL;
    for (size_t i = 0; i < given->count; i++) {
        const char *name = given->in_order[i].value;
        if (given->in_order[i].id != CW_OPTION_CONFIG)
            continue;
        if (!cw_builder_load(builder, name, error))
            return false;
        if (previous && cw_config_is_shipped(name))
            cw_say("warning: '%s' sets every key, so '%s' before it is ignored", name, previous);
        previous = name;
    }
    return true;
}

static bool build_config(cw_command_bit command, const cw_command_line *given,
                         cw_arguments *arguments, cw_error *error)
{
    static cw_builder builder;
    const bool needs_one = command == CW_FOR_CONFIG
                               ? cw_config_action_takes_config(arguments->operands[0])
                               : command & CW_FOR_CONFIGURED && !given->last[CW_OPTION_GPU];
    if (!cw_builder_start(&builder, cw_say, error) || !load_configs(given, &builder, error) ||
        (needs_one && !given->last[CW_OPTION_CONFIG] && !cw_builder_load_working(&builder, error)))
        return false;
    const cw_given_option *first = given->in_order, *end = first + given->count;
    for (const cw_given_option *option = first; option < end; option++)
        if (option->id == CW_OPTION_SET && !cw_builder_set(&builder, option->value, error))
            return false;
    if (!cw_builder_finish(&builder, error))
        return false;
    arguments->builder = &builder;
    if (command == CW_FOR_CONFIG)
        arguments->options.config = builder.config;
    else
        cw_options_configure(&arguments->options, &builder);
    return true;
}

static bool read_seconds(cw_option_id option, const char *text, uint64_t *milliseconds,
                         cw_error *error)
{
    cw_error cause;
    return !text || cw_timeout_parse(text, milliseconds, &cause) ||
           cw_fail(error, "--%s: %s", cw_option_rows[option].name, cause.text);
}

static bool list_peers(const cw_command_line *given, cw_options *options, cw_error *error)
{
    for (const cw_given_option *option = given->in_order; option < given->in_order + given->count;
         option++)
        if ((option->id == CW_OPTION_MEMORY &&
             !cw_options_add_memory(options, option->value, error)) ||
            (option->id == CW_OPTION_GPU && !cw_options_add_gpu(options, option->value, error)))
            return false;
    return cw_options_check_gpus(options, error);
}

static bool read_count(const cw_command_line *given, cw_option_id id, cw_quantity_range range,
                       uint32_t *count, cw_error *error)
{
    uint64_t value = *count;
    const bool read = cw_command_line_quantity(given, id, range, &value, error);
    *count = (uint32_t)value;
    return read;
}

static bool read_counts(const cw_command_line *given, cw_options *options, cw_error *error)
{
    return read_count(given, CW_OPTION_THREADS, CW_THREADS_RANGE, &options->threads, error) &&
           read_count(given, CW_OPTION_GPUS, CW_GPUS_RANGE, &options->gpu_count, error) &&
           read_count(given, CW_OPTION_CLIENTS, CW_CLIENTS_RANGE, &options->clients, error) &&
           read_count(given, CW_OPTION_CLIENT, CW_CLIENT_RANGE, &options->client, error) &&
           read_count(given, CW_OPTION_CPU_CLIENT, CW_CLIENT_RANGE, &options->cpu_client, error) &&
           cw_command_line_quantity(given, CW_OPTION_SAMPLE, CW_SAMPLE_RANGE,
                                    &options->sample_cycles, error) &&
           cw_command_line_quantity(given, CW_OPTION_MAX_CYCLES, CW_MAX_CYCLES_RANGE,
                                    &options->max_cycles, error);
}

static const char *output_path(const char *given)
{
    return given && strcmp(given, "-") == 0 ? "/dev/stdout" : given;
}

static bool build_options(cw_command_bit command, const cw_command_line *given,
                          cw_arguments *arguments, cw_error *error)
{
    cw_options *options = &arguments->options;
    const char *const *value = given->last;
    const char *timeout = value[CW_OPTION_CONNECT_TIMEOUT];
    const bool only_memory = !value[CW_OPTION_GPU] && !value[CW_OPTION_LISTEN];
    *options = (cw_options){
        .gpu_endpoints = {value[CW_OPTION_CONNECT]},
        .key_path = value[CW_OPTION_KEY],
        .allow_path = value[CW_OPTION_ALLOW],
        .server_key_path = value[CW_OPTION_SERVER_KEY],
        .insecure = value[CW_OPTION_INSECURE] != NULL,
        .record_path = value[CW_OPTION_RECORD],
        .memory_record_path = value[only_memory ? CW_OPTION_RECORD : CW_OPTION_RECORD_MEMORY],
        .listen_endpoint = value[CW_OPTION_LISTEN],
        .stats_path = output_path(value[CW_OPTION_STATS]),
        .timeline_path = output_path(value[CW_OPTION_TIMELINE]),
        .traces_path = value[CW_OPTION_TRACES],
        .functional = value[CW_OPTION_FUNCTIONAL] != NULL,
        .timed_kernels = value[CW_OPTION_TIMED_KERNELS],
        .warms_caches = value[CW_OPTION_WARM_CACHES] != NULL,
        .gpgpusim_log = value[CW_OPTION_GPGPUSIM_LOG] != NULL,
        .redirect_static = value[CW_OPTION_REDIRECT_STATIC] != NULL,
        .under_qemu = value[CW_OPTION_CPU] != NULL,
        .limits_listening = timeout != NULL,
        .cpu_memory_endpoint = value[CW_OPTION_CPU_MEMORY],
        .cpu_client = 1,
        .threads = 1,
    };
    return read_counts(given, options, error) &&
           read_seconds(CW_OPTION_PROGRESS, value[CW_OPTION_PROGRESS], &options->progress_ms,
                        error) &&
           read_seconds(CW_OPTION_CONNECT_TIMEOUT, timeout ? timeout : CW_DEFAULT_CONNECT_SECONDS,
                        &options->connect_timeout_ms, error) &&
           (!(command & CW_FOR_CONFIGURED) || build_config(command, given, arguments, error)) &&
           list_peers(given, options, error) && cw_options_check_timed(options, error) &&
           (command == CW_FOR_SWEEP || cw_options_check_outputs(options, error));
}

bool cw_arguments_parse(cw_command_bit command, int argc, char **argv, cw_arguments *arguments,
                        cw_error *error)
{
    const cw_command_line *given = &arguments->given;
    if (!cw_command_line_read(command, argc, argv, &arguments->given, error))
        return false;
    arguments->operands = given->operands;
    arguments->wants_help = given->last[CW_OPTION_HELP] != NULL;
    arguments->wants_version = given->last[CW_OPTION_VERSION] != NULL;
    arguments->names_config = given->last[CW_OPTION_CONFIG] || given->last[CW_OPTION_SET];
    if (arguments->wants_help || arguments->wants_version || command == CW_FOR_REPORT)
        return true;
    return cw_command_line_check(command, argv[0], given, error) &&
           build_options(command, given, arguments, error);
}
