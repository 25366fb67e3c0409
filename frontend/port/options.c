// A port's options, which are some of those of `cowarp run`.
#include "frontend/port/port.h"

#include "frontend/config/config_file.h"
#include "frontend/config/units.h"
#include "frontend/sim/configure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPEATABLE = 1, OF_THE_MODEL = 2, OF_A_LINK = 4, SWITCH = 8 };

// X(NAME, name, flags)
#define OPTIONS(X)                                       \
    X(CONFIG, "config", OF_THE_MODEL | REPEATABLE)       \
    X(SET, "set", OF_THE_MODEL | REPEATABLE)             \
    X(STATS, "stats", OF_THE_MODEL)                      \
    X(SAMPLE, "sample", OF_THE_MODEL)                    \
    X(TIMELINE, "timeline", OF_THE_MODEL)                \
    X(FUNCTIONAL, "functional", OF_THE_MODEL | SWITCH)   \
    X(TIMED_KERNELS, "timed-kernels", OF_THE_MODEL)      \
    X(WARM_CACHES, "warm-caches", OF_THE_MODEL | SWITCH) \
    X(MAX_CYCLES, "max-cycles", OF_THE_MODEL)            \
    X(THREADS, "threads", OF_THE_MODEL)                  \
    X(MEMORY, "memory", OF_THE_MODEL | REPEATABLE)       \
    X(CLIENT, "client", OF_THE_MODEL)                    \
    X(GPUS, "gpus", OF_THE_MODEL)                        \
    X(GPU, "gpu", REPEATABLE)                            \
    X(CONNECT_TIMEOUT, "connect-timeout", OF_A_LINK)     \
    X(KEY, "key", OF_A_LINK)                             \
    X(SERVER_KEY, "server-key", OF_A_LINK)               \
    X(RECORD, "record", 0)

#define OPTION_ID(id, ...) OPTION_##id,
#define OPTION_ROW(id, ...) {__VA_ARGS__},

enum { OPTIONS(OPTION_ID) OPTION_COUNT };

static const struct {
    const char *name;
    unsigned flags;
} rows[] = {OPTIONS(OPTION_ROW)};

static const char *value_of(const cw_port *port, unsigned option)
{
    const cw_port_setting *setting;
    STAILQ_FOREACH(setting, &port->settings, link)
    if (setting->option == option)
        return setting->value;
    return NULL;
}

bool cw_port_set(cw_port *port, const char *option, const char *value)
{
    unsigned id = 0;
    while (id < OPTION_COUNT && strcmp(rows[id].name, option) != 0)
        id++;
    if (id == OPTION_COUNT) {
        cw_error names = {""};
        for (id = 0; id < OPTION_COUNT; id++)
            cw_fail_more(&names, "%s %s", id ? "," : "", rows[id].name);
        return cw_port_fail(port, "unknown option '%.100s'; a port has%s", option, names.text);
    }
    if (port->phase != CW_PORT_NEW)
        return cw_port_fail(port, "'%s' must be set before the port is opened", option);
    if (rows[id].flags & SWITCH ? value != NULL : !value || !*value)
        return cw_port_fail(port, "'%s' %s value", option,
                            rows[id].flags & SWITCH ? "takes no" : "needs a");
    if (!(rows[id].flags & REPEATABLE) && value_of(port, id))
        return cw_port_fail(port, "'%s' is given twice", option);
    const size_t length = value ? strlen(value) : 0;
    cw_port_setting *setting = calloc(1, sizeof *setting + length + 1);
    if (!setting)
        return cw_port_fail(port, "out of memory");
    setting->option = id;
    memcpy(setting->value, value ? value : "", length);
    STAILQ_INSERT_TAIL(&port->settings, setting, link);
    return !port->failed;
}

static bool check_combination(const cw_port *port, cw_error *error)
{
    const bool is_remote = value_of(port, OPTION_GPU);
    const bool has_link = is_remote || value_of(port, OPTION_MEMORY);
    for (unsigned id = 0; id < OPTION_COUNT; id++) {
        const unsigned flags = value_of(port, id) ? rows[id].flags : 0;
        if (flags & OF_THE_MODEL && is_remote)
            return cw_fail(error,
                           "'%s' does nothing with 'gpu'; give it to the 'cowarp serve' that "
                           "listens there",
                           rows[id].name);
        if (flags & OF_A_LINK && !has_link)
            return cw_fail(error, "'%s' does nothing without 'gpu' or 'memory'", rows[id].name);
    }
    if (value_of(port, OPTION_CLIENT) && !value_of(port, OPTION_MEMORY))
        return cw_fail(error, "'client' does nothing without 'memory'");
    return !value_of(port, OPTION_KEY) || value_of(port, OPTION_SERVER_KEY) ||
           cw_fail(error, "'key' does nothing without 'server-key'");
}

static bool read_quantity(const cw_port *port, unsigned option, cw_quantity_range range,
                          uint64_t *value, cw_error *error)
{
    const char *text = value_of(port, option);
    cw_error cause;
    return !text || cw_quantity_parse(cw_span_of(text), range, value, &cause) ||
           cw_fail(error, "%s: %s", rows[option].name, cause.text);
}

static bool read_timeout(const cw_port *port, uint64_t *timeout_ms, cw_error *error)
{
    const char *text = value_of(port, OPTION_CONNECT_TIMEOUT);
    cw_error cause;
    return cw_timeout_parse(text ? text : CW_DEFAULT_CONNECT_SECONDS, timeout_ms, &cause) ||
           cw_fail(error, "connect-timeout: %s", cause.text);
}

// A builder's way to warn has no state of its own.
static _Thread_local cw_port *configured;

__attribute__((format(printf, 1, 2))) static void warn(const char *format, ...)
{
    cw_error warning;
    va_list arguments;
    va_start(arguments, format);
    cw_vfail(&warning, format, arguments);
    va_end(arguments);
    cw_port_say(configured, warning.text);
}

static bool build_config(cw_port *port, cw_builder *builder, cw_error *error)
{
    configured = port;
    if (!cw_builder_start(builder, warn, error))
        return false;
    const cw_port_setting *setting;
    STAILQ_FOREACH(setting, &port->settings, link)
    if (setting->option == OPTION_CONFIG && !cw_builder_load(builder, setting->value, error))
        return false;
    STAILQ_FOREACH(setting, &port->settings, link)
    if (setting->option == OPTION_SET && !cw_builder_set(builder, setting->value, error))
        return false;
    if (!cw_builder_finish(builder, error))
        return false;
    cw_options_configure(&port->options, builder);
    return true;
}

bool cw_port_configure(cw_port *port, cw_error *error)
{
    cw_options *options = &port->options;
    const char *gpu = value_of(port, OPTION_GPU), *record = value_of(port, OPTION_RECORD);
    *options = (cw_options){.stats_path = value_of(port, OPTION_STATS),
                            .timeline_path = value_of(port, OPTION_TIMELINE),
                            .key_path = value_of(port, OPTION_KEY),
                            .server_key_path = value_of(port, OPTION_SERVER_KEY),
                            .record_path = record,
                            .memory_record_path = gpu ? NULL : record,
                            .functional = value_of(port, OPTION_FUNCTIONAL),
                            .timed_kernels = value_of(port, OPTION_TIMED_KERNELS),
                            .warms_caches = value_of(port, OPTION_WARM_CACHES),
                            .silent = true};
    uint64_t threads = 1, gpus = 0, client = 0;
    if (!check_combination(port, error) ||
        !read_quantity(port, OPTION_THREADS, CW_THREADS_RANGE, &threads, error) ||
        !read_quantity(port, OPTION_MAX_CYCLES, CW_MAX_CYCLES_RANGE, &options->max_cycles, error) ||
        !read_quantity(port, OPTION_SAMPLE, CW_SAMPLE_RANGE, &options->sample_cycles, error) ||
        !read_quantity(port, OPTION_GPUS, CW_GPUS_RANGE, &gpus, error) ||
        !read_quantity(port, OPTION_CLIENT, CW_CLIENT_RANGE, &client, error) ||
        !read_timeout(port, &options->connect_timeout_ms, error))
        return false;
    options->threads = (unsigned)threads;
    options->gpu_count = (uint32_t)gpus;
    options->client = (uint32_t)client;
    cw_builder *builder = calloc(1, sizeof *builder);
    bool built = builder ? build_config(port, builder, error) : cw_fail(error, "out of memory");
    free(builder);
    const cw_port_setting *setting;
    STAILQ_FOREACH(setting, &port->settings, link)
    if (built && setting->option == OPTION_MEMORY)
        built = cw_options_add_memory(options, setting->value, error);
    else if (built && setting->option == OPTION_GPU)
        built = cw_options_add_gpu(options, setting->value, error);
    return built && cw_options_check_gpus(options, error) &&
           cw_options_check_timed(options, error) && cw_options_check_outputs(options, error);
}
