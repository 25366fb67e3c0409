// Which options need or exclude which others.
#include "frontend/cli/command_line.h"

#include "gpu_model/basics.h"

#include <string.h>

static bool check_link_options(const cw_command_line *given, cw_error *error)
{
    static const struct {
        cw_option_id option;
        cw_option_id needs[5]; // any one of them; CW_OPTION_CONFIG, which is 0, fills the rest
        const char *advice;
    } rules[] = {
        {CW_OPTION_CONNECT_TIMEOUT,
         {CW_OPTION_GPU, CW_OPTION_MEMORY, CW_OPTION_CPU_MEMORY, CW_OPTION_LISTEN,
          CW_OPTION_CONNECT},
         "a peer; it belongs with --gpu or --memory"},
        {CW_OPTION_SERVER_KEY,
         {CW_OPTION_GPU, CW_OPTION_MEMORY, CW_OPTION_CPU_MEMORY, CW_OPTION_CONNECT},
         "a peer to connect to"},
        {CW_OPTION_CLIENT, {CW_OPTION_MEMORY}, "--memory"},
        {CW_OPTION_CPU_MEMORY, {CW_OPTION_CPU}, "--cpu"},
        {CW_OPTION_CPU_CLIENT, {CW_OPTION_CPU_MEMORY}, "--cpu-memory"},
        {CW_OPTION_ALLOW, {CW_OPTION_LISTEN}, "--listen"},
        {CW_OPTION_INSECURE, {CW_OPTION_LISTEN}, "--listen"},
        {CW_OPTION_KEY, {CW_OPTION_ALLOW, CW_OPTION_SERVER_KEY}, "--allow or --server-key"},
    };
    const char *const *has = given->last;
    for (size_t i = 0; i < CW_COUNT_OF(rules); i++) {
        bool met = !has[rules[i].option];
        for (size_t k = 0; k < CW_COUNT_OF(rules[i].needs); k++)
            met = met || (rules[i].needs[k] && has[rules[i].needs[k]]);
        if (!met)
            return cw_fail(error, "--%s does nothing without %s",
                           cw_option_rows[rules[i].option].name, rules[i].advice);
    }
    if (has[CW_OPTION_RECORD] && has[CW_OPTION_RECORD_MEMORY] &&
        strcmp(has[CW_OPTION_RECORD], has[CW_OPTION_RECORD_MEMORY]) == 0)
        return cw_fail(error, "--record and --record-memory need a file each");
    return !has[CW_OPTION_INSECURE] || !has[CW_OPTION_ALLOW] ||
           cw_fail(error, "--insecure does nothing with --allow; keep one");
}

static bool check_replay_options(const char *const *has, cw_error *error)
{
    if (!!has[CW_OPTION_LISTEN] + !!has[CW_OPTION_CONNECT] + !!has[CW_OPTION_EXPORT] > 1)
        return cw_fail(error, "give only one of --listen, --connect and --export");
    const bool shapes_export = has[CW_OPTION_TRANSACTION] || has[CW_OPTION_INTERLEAVE] ||
                               has[CW_OPTION_TCK] || has[CW_OPTION_CHANNEL];
    return !shapes_export || has[CW_OPTION_EXPORT] ||
           cw_fail(error, "--transaction, --interleave, --tck and --channel need --export");
}

// A simulated CPU is in this process wherever its GPU is, and has statistics and keys of its own.
static bool acts_on_cpu(const cw_command_line *given, cw_option_id option)
{
    if (!given->last[CW_OPTION_CPU] || (option != CW_OPTION_STATS && option != CW_OPTION_SET))
        return false;
    for (size_t i = 0; option == CW_OPTION_SET && i < given->count; i++)
        if (given->in_order[i].id == CW_OPTION_SET &&
            strncasecmp(given->in_order[i].value, "cpu.", strlen("cpu.")) != 0)
            return false;
    return true;
}

bool cw_command_line_check(cw_command_bit command, const char *name, const cw_command_line *given,
                           cw_error *error)
{
    const char *const *has = given->last;
    if (command & (CW_FOR_SYSTEM | CW_FOR_REPLAY) && !given->operands[0])
        return cw_fail(error, "the file is missing: cowarp %s FILE", name);
    if (command == CW_FOR_PROBE && !given->operands[0])
        return cw_fail(error,
                       "the endpoint is missing: cowarp probe ipc://PATH or tcp://HOST:PORT");
    if (command & CW_FOR_LISTENERS && given->operands[0])
        return cw_fail(error, "'cowarp %s' takes only options, but was given '%s'", name,
                       given->operands[0]);
    for (size_t i = 0; has[CW_OPTION_GPU] && i < CW_OPTION_COUNT; i++)
        if (has[i] && cw_option_rows[i].flags & CW_OF_THE_MODEL &&
            !acts_on_cpu(given, (cw_option_id)i))
            return cw_fail(error,
                           "--%s does nothing with --gpu; give it to the 'cowarp serve' "
                           "that listens there",
                           cw_option_rows[i].name);
    if (has[CW_OPTION_CPU] && strcasecmp(has[CW_OPTION_CPU], "qemu") != 0)
        return cw_fail(error, "--cpu: the only CPU is 'qemu', not '%s'", has[CW_OPTION_CPU]);
    if (has[CW_OPTION_TRACES] && has[CW_OPTION_FUNCTIONAL])
        return cw_fail(error, "--traces does nothing with --functional: a trace has no values");
    if (has[CW_OPTION_FUNCTIONAL] && !has[CW_OPTION_MEMORY] &&
        has[command == CW_FOR_SERVE ? CW_OPTION_RECORD_MEMORY : CW_OPTION_RECORD])
        return cw_fail(error, "with --functional there are no DRAM requests to record");
    if (command == CW_FOR_TRACE && !has[CW_OPTION_TRACES])
        return cw_fail(error, "the list is missing: cowarp trace [OPTIONS] kernelslist.g");
    if (command & CW_FOR_LISTENERS && !has[CW_OPTION_LISTEN])
        return cw_fail(error, "--listen is missing; give --listen ipc://PATH or "
                              "--listen tcp://ADDRESS:PORT");
    return check_link_options(given, error) && check_replay_options(has, error);
}
