#include "frontend/cli/command_line.h"

#include "frontend/config/words.h"
#include "gpu_model/basics.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static bool refuse_unknown(cw_command_bit command, const char *word, cw_error *error)
{
    cw_span typed = {word, strcspn(word, "=")};
    size_t dashes = strspn(word, "-");
    cw_span name = {word + dashes, typed.length - dashes};
    const cw_option_row *nearest = &cw_option_rows[CW_OPTION_HELP];
    size_t least = SIZE_MAX;
    for (const cw_option_row *row = cw_option_rows; row < cw_option_rows + CW_OPTION_COUNT; row++) {
        bool abbreviates = strncmp(row->name, name.start, name.length) == 0;
        size_t distance = abbreviates ? 0 : cw_edit_distance(name, row->name);
        if (row->commands & command && distance < least) {
            least = distance;
            nearest = row;
        }
    }
    return cw_fail(error, "unknown option '%.*s'; the nearest is '--%s'", CW_SPAN_ARGS(typed),
                   nearest->name);
}

static bool refuse_misplaced(const cw_option_row *row, cw_error *error)
{
    static const char *const names[] = {
        "run",   "serve",  "dram",   "config", "trace", "system",
        "probe", "replay", "keygen", "sweep",  "report"}; // by cw_command_bit
    cw_fail(error, "--%s does nothing here; it belongs to", row->name);
    CW_FOR_BITS (bit, row->commands) {
        bool first = !(row->commands & ((1U << bit) - 1));
        cw_fail_more(error, "%s 'cowarp %s'", first ? "" : " or", names[bit]);
    }
    return false;
}

// Only a full name counts. getopt_long also takes abbreviations, which a later option could break.
// Of two rows with one name, it takes the command's.
static const cw_option_row *find_row(cw_command_bit command, const char *word)
{
    const cw_option_row *found = strcmp(word, "-h") == 0 ? &cw_option_rows[CW_OPTION_HELP] : NULL;
    for (const cw_option_row *row = cw_option_rows; row < cw_option_rows + CW_OPTION_COUNT; row++) {
        size_t length = strlen(row->name);
        if (strncmp(word, "--", 2) == 0 && strncmp(word + 2, row->name, length) == 0 &&
            (word[2 + length] == '\0' || word[2 + length] == '=') &&
            (!found || row->commands & command))
            found = row;
    }
    return found;
}

static void record(cw_command_line *given, cw_option_id id, const char *value)
{
    given->in_order[given->count++] = (cw_given_option){id, value};
    given->last[id] = value;
}

// `word` is the option as typed, and `value` what getopt_long found for it.
static bool take_option(cw_command_bit command, const char *word, const char *value,
                        cw_command_line *given, cw_error *error)
{
    const cw_option_row *row = find_row(command, word);
    if (!row)
        return refuse_unknown(command, word, error);
    if (!(row->commands & command))
        return refuse_misplaced(row, error);
    if (!row->value && strchr(word, '='))
        return cw_fail(error, "--%s takes no value", row->name);
    if (row->value && (!value || !*value || strncmp(value, "--", 2) == 0))
        return cw_fail(error, "--%s needs a value: --%s %s", row->name, row->name, row->value);
    cw_option_id id = (cw_option_id)(row - cw_option_rows);
    if (given->last[id] && !(row->flags & CW_REPEATABLE))
        return cw_fail(error, "--%s is given twice", row->name);
    record(given, id, row->value ? value : "");
    return true;
}

// Reads options up to the first operand, which is where optind is left.
static bool take_options(cw_command_bit command, int argc, char **argv, cw_command_line *given,
                         cw_error *error)
{
    struct option known[CW_OPTION_COUNT + 1] = {{0}};
    for (size_t i = 0; i < CW_OPTION_COUNT; i++)
        known[i] = (struct option){.name = cw_option_rows[i].name,
                                   .has_arg = cw_option_rows[i].value != NULL};
    for (;;) {
        const char *word = argv[optind];
        int found = getopt_long(argc, argv, "+:h", known, NULL);
        if (found == -1)
            return true;
        if (!take_option(command, word, found == 0 ? optarg : NULL, given, error))
            return false;
    }
}

// Each operand of `config` after the first names a configuration, and options may follow any.
static bool take_config_operands(int argc, char **argv, cw_command_line *given, cw_error *error)
{
    for (bool first = true; optind < argc; first = false) {
        if (!first)
            record(given, CW_OPTION_CONFIG, argv[optind]);
        optind++;
        if (!take_options(CW_FOR_CONFIG, argc, argv, given, error))
            return false;
    }
    return true;
}

// For what follows the operand at optind. After "--" that is no option.
static bool take_later_options(cw_command_bit command, int argc, char **argv,
                               cw_command_line *given, cw_error *error)
{
    return strcmp(argv[optind++ - 1], "--") == 0 || take_options(command, argc, argv, given, error);
}

// Each operand of `report` names statistics.
static bool take_report_operands(int argc, char **argv, cw_command_line *given, cw_error *error)
{
    for (bool are_options_over = false; optind < argc;) {
        are_options_over |= strcmp(argv[optind - 1], "--") == 0;
        record(given, CW_OPTION_STATS, argv[optind++]);
        if (!are_options_over && !take_options(CW_FOR_REPORT, argc, argv, given, error))
            return false;
    }
    return true;
}

// Options may also follow the list.
static bool take_list(int argc, char **argv, cw_command_line *given, cw_error *error)
{
    if (optind == argc)
        return true;
    record(given, CW_OPTION_TRACES, argv[optind]);
    return take_later_options(CW_FOR_TRACE, argc, argv, given, error) &&
           (optind == argc ||
            cw_fail(error, "'cowarp trace' takes one list, but was also given '%s'", argv[optind]));
}

// A tool has one operand, which options may also follow. What follows a system's file is its own.
static bool take_tool_operand(cw_command_bit command, int argc, char **argv, cw_command_line *given,
                              cw_error *error)
{
    if (optind == argc || command == CW_FOR_SYSTEM)
        return true;
    if (command == CW_FOR_PROBE)
        record(given, CW_OPTION_MEMORY, argv[optind]);
    return take_later_options(command, argc, argv, given, error) &&
           (optind == argc ||
            cw_fail(error, "'cowarp %s' takes one operand, but was also given '%s'", argv[0],
                    argv[optind]));
}

bool cw_command_line_read(cw_command_bit command, int argc, char **argv, cw_command_line *given,
                          cw_error *error)
{
    *given = (cw_command_line){.in_order = calloc((size_t)argc, sizeof(cw_given_option))};
    if (!given->in_order)
        return cw_fail(error, "out of memory");
    if (!take_options(command, argc, argv, given, error))
        return false;
    given->operands = argv + optind;
    if (command == CW_FOR_CONFIG)
        return take_config_operands(argc, argv, given, error);
    if (command == CW_FOR_REPORT)
        return take_report_operands(argc, argv, given, error);
    if (command == CW_FOR_TRACE)
        return take_list(argc, argv, given, error);
    return !(command & CW_FOR_TOOLS) || take_tool_operand(command, argc, argv, given, error);
}

bool cw_command_line_quantity(const cw_command_line *given, cw_option_id id,
                              cw_quantity_range range, uint64_t *value, cw_error *error)
{
    const char *text = given->last[id];
    cw_error cause;
    return !text || cw_quantity_parse(cw_span_of(text), range, value, &cause) ||
           cw_fail(error, "--%s: %s", cw_option_rows[id].name, cause.text);
}
