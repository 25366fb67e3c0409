#include "frontend/cli/config.h"

#include "frontend/cli/reference.h"
#include "frontend/config/config_file.h"
#include "frontend/config/gpgpusim/verdicts.h"
#include "frontend/config/shipped.h"
#include "frontend/config/units.h"

#include <inttypes.h>
#include <string.h>

static void describe(const cw_config *config)
{
    printf("%s: %" PRIu64 " SMs at %s, %s of L2, %s of DRAM\n", config->gpu_name, config->sm_count,
           cw_quantity_format(CW_QUANTITY_FREQUENCY, config->sm_clock_khz).text,
           cw_quantity_format(CW_QUANTITY_BYTES, config->l2_bytes).text,
           cw_quantity_format(CW_QUANTITY_BYTES, config->dram_bytes).text);
}

static void describe_dram(const cw_config *config)
{
    const uint64_t bytes_per_s =
        config->dram_clock_khz * 1000 * config->dram_data_rate * config->dram_bus_bytes;
    printf("DRAM for any GPU: %s a channel, %" PRIu64 " banks\n",
           cw_quantity_format(CW_QUANTITY_BANDWIDTH, bytes_per_s).text, config->dram_banks);
}

static void describe_link(const cw_config *config)
{
    printf("host link for any GPU: %s and %s, each way\n",
           cw_quantity_format(CW_QUANTITY_BANDWIDTH, config->host_bandwidth).text,
           cw_quantity_format(CW_QUANTITY_TIME, config->host_latency_ps).text);
}

static bool list(cw_config *config, cw_error *error)
{
    for (size_t i = 0; i < cw_shipped_config_count; i++) {
        if (!cw_config_load(config, cw_shipped_configs[i].name, error))
            return false;
        printf("%-10s ", cw_shipped_configs[i].name);
        if (cw_config_is_shipped(cw_shipped_configs[i].name))
            describe(config);
        else if (strstr(cw_shipped_configs[i].text, "\n[dram]"))
            describe_dram(config);
        else
            describe_link(config);
    }
    return true;
}

// X(NAME, name, whether it takes a configuration, help)
#define ACTIONS(X)                                                                              \
    X(LIST, "list", false, "name the shipped GPUs, DRAMs and host links")                       \
    X(SHOW, "show", true, "print every key, as a file that --config reads")                     \
    X(CHECK, "check", true, "say whether it is valid, and what becomes of GPGPU-Sim's options") \
    X(KEYS, "keys", false, "print the reference of keys, in Markdown")                          \
    X(STATISTICS, "statistics", false, "print the reference of statistics, in Markdown")        \
    X(GPGPUSIM, "gpgpusim", false, "print the reference of GPGPU-Sim's options, in Markdown")   \
    X(PTX, "ptx", false, "print the reference of PTX instructions, in Markdown")

#define ACTION_ID(id, ...) ACTION_##id,
#define ACTION_ROW(id, ...) {__VA_ARGS__},

typedef enum action_id { ACTIONS(ACTION_ID) } action_id;

static const struct {
    const char *name;
    bool takes_config;
    const char *help;
} actions[] = {ACTIONS(ACTION_ROW)};

static action_id nearest_action(const char *word)
{
    size_t nearest = 0;
    for (size_t i = 1; i < CW_COUNT_OF(actions); i++)
        if (cw_edit_distance(cw_span_of(word), actions[i].name) <
            cw_edit_distance(cw_span_of(word), actions[nearest].name))
            nearest = i;
    return (action_id)nearest;
}

bool cw_config_action_takes_config(const char *word)
{
    return word && actions[nearest_action(word)].takes_config;
}

bool cw_command_config(const cw_arguments *arguments, cw_error *error)
{
    const char *word = arguments->operands[0];
    if (!word) {
        cw_fail(error, "'cowarp config' needs an action:");
        for (size_t i = 0; i < CW_COUNT_OF(actions); i++)
            cw_fail_more(error, "%s %s", i ? "," : "", actions[i].name);
        return false;
    }
    action_id action = nearest_action(word);
    if (strcmp(word, actions[action].name) != 0)
        return cw_fail(error, "unknown action '%.100s'; the nearest is 'cowarp config %s'", word,
                       actions[action].name);
    if (arguments->names_config && !actions[action].takes_config)
        return cw_fail(error,
                       "a configuration does nothing in 'cowarp config %s'; it belongs to "
                       "'cowarp config show' or 'cowarp config check'",
                       word);

    cw_config config = arguments->options.config;
    const cw_gpgpusim *gpgpusim = &arguments->builder->gpgpusim;
    switch (action) {
    case ACTION_LIST: return list(&config, error);
    case ACTION_SHOW:
        cw_gpgpusim_warn(gpgpusim, &arguments->builder->io);
        cw_config_write(&config, stdout);
        break;
    case ACTION_CHECK:
        cw_gpgpusim_print_verdicts(gpgpusim, stdout);
        printf("ok: ");
        describe(&config);
        break;
    case ACTION_KEYS: cw_print_key_reference(&config); break;
    case ACTION_STATISTICS: cw_print_statistics_reference(); break;
    case ACTION_GPGPUSIM: cw_gpgpusim_print_reference(stdout); break;
    case ACTION_PTX: cw_print_instruction_reference(); break;
    }
    return true;
}

void cw_config_print_actions(FILE *to)
{
    for (size_t i = 0; i < CW_COUNT_OF(actions); i++)
        (void)fprintf(to, "  %-10s  %s\n", actions[i].name, actions[i].help);
}
