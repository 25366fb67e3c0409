#include "frontend/cli/sweep.h"

#include "frontend/base/say.h"
#include "frontend/base/signals.h"
#include "frontend/cli/commands.h"
#include "frontend/sweep/sweep.h"

#include <stdlib.h>
#include <string.h>

static bool check_combination(const cw_command_line *given, cw_error *error)
{
    const char *const *has = given->last;
    const char *program = given->operands[0];
    if (has[CW_OPTION_POINT] || has[CW_OPTION_COLLECT])
        return (given->count == 1 && !program) ||
               cw_fail(error, "--%s stands alone", has[CW_OPTION_POINT] ? "point" : "collect");
    if (!has[CW_OPTION_OUT])
        return cw_fail(error, "--out is missing; give the folder that is to keep the results");
    if (!program && !has[CW_OPTION_LIST])
        return cw_fail(error, "there is nothing to run; give --list FILE, or end with -- PROGRAM");
    if (program && has[CW_OPTION_LIST])
        return cw_fail(error, "give --list or '%.100s', but not both", program);
    return !has[CW_OPTION_SSH] || !has[CW_OPTION_SLURM] ||
           cw_fail(error, "--ssh does nothing with --slurm; keep one");
}

// One by one, so that they can be counted.
static bool add_hosts(cw_word_list *hosts, const char *names, cw_error *error)
{
    for (cw_span rest = cw_span_of(names); rest.start;) {
        const cw_span host = cw_span_trim(cw_span_cut(&rest, ','));
        if (!host.length || host.start[0] == '-')
            return cw_fail(error, "--ssh takes HOST,HOST,..., but was given '%.100s'", names);
        if (!cw_word_list_add(hosts, host, error))
            return false;
    }
    return true;
}

static bool gather(const cw_command_line *given, cw_sweep_request *request, cw_error *error)
{
    request->settings = calloc(given->count, sizeof *request->settings);
    if (!request->settings)
        return cw_fail(error, "out of memory");
    for (const cw_given_option *option = given->in_order; option < given->in_order + given->count;
         option++) {
        cw_sweep_setting setting = {.text = option->value};
        if (option->id == CW_OPTION_SSH && !add_hosts(&request->hosts, option->value, error))
            return false;
        switch (option->id) {
        case CW_OPTION_CONFIG: setting.kind = CW_SWEEP_CONFIG; break;
        case CW_OPTION_SET: setting.kind = CW_SWEEP_SET; break;
        case CW_OPTION_VARY: setting.kind = CW_SWEEP_VARY; break;
        default: continue;
        }
        request->settings[request->setting_count++] = setting;
    }
    return cw_command_line_quantity(given, CW_OPTION_JOBS,
                                    (cw_quantity_range){CW_QUANTITY_COUNT, 1, 1 << 20},
                                    &request->jobs, error);
}

int cw_command_sweep(const cw_arguments *arguments)
{
    const cw_command_line *given = &arguments->given;
    const char *const *value = given->last;
    cw_sweep_request request = {.folder = value[CW_OPTION_OUT],
                                .list = value[CW_OPTION_LIST],
                                .command = arguments->operands,
                                .options = &arguments->options,
                                .slurm = value[CW_OPTION_SLURM] != NULL,
                                .retry = value[CW_OPTION_RETRY] != NULL};
    const atomic_int *interrupt = cw_listen_for_requests();
    cw_error error;
    int status = CW_EXIT_FAILURE;
    if (!check_combination(given, &error) || !gather(given, &request, &error))
        cw_say("%s", error.text);
    else if (value[CW_OPTION_POINT])
        status = cw_sweep_run_point(value[CW_OPTION_POINT], interrupt);
    else if (value[CW_OPTION_COLLECT])
        status = cw_sweep_collect(value[CW_OPTION_COLLECT]);
    else
        status = cw_sweep_run(&request, interrupt);
    free(request.settings);
    cw_word_list_destroy(&request.hosts);
    if (*interrupt)
        cw_die_by(*interrupt);
    return status;
}
