#include "frontend/cli/reference.h"

#include "frontend/config/config_file.h"
#include "frontend/config/keys.h"
#include "frontend/ptx/instructions.h"
#include "frontend/report/client_stats.h"
#include "frontend/report/cpu_report.h"
#include "frontend/report/fields.h"
#include "frontend/report/profile.h"
#include "gpu_model/counters.h"

static void print_range(cw_quantity_range range)
{
    if (range.quantity == CW_QUANTITY_SWITCH)
        printf("on, off");
    else
        printf("%s to %s%s", cw_quantity_format(range.quantity, range.least).text,
               cw_quantity_format(range.quantity, range.most).text,
               range.quantity == CW_QUANTITY_CYCLES ? " cycles" : "");
}

static void print_allowed(const cw_key *key)
{
    switch (key->form) {
    case CW_KEY_NUMBER: print_range(key->range); break;
    case CW_KEY_GPU_NAME: printf("up to %d bytes", CW_MAX_GPU_NAME - 1); break;
    case CW_KEY_CARVEOUTS: printf("up to %d sizes, ascending", CW_MAX_CARVEOUTS); break;
    case CW_KEY_MAPPING: printf("hashed, or up to 64 letters"); break;
    case CW_KEY_CHOICE:
        for (cw_span rest = cw_span_of(key->choices); rest.start;) {
            cw_span choice = cw_span_cut(&rest, '|');
            printf("%.*s%s", CW_SPAN_ARGS(choice), rest.start ? ", " : "");
        }
        break;
    }
}

static void print_plain_keys(const cw_config *base)
{
    cw_keys keys;
    cw_keys_list(&keys);
    printf("## Keys\n\n| key | " CW_BASE_CONFIG " | allowed | meaning |\n|---|---|---|---|\n");
    for (const cw_key *key = keys.at; key < keys.at + CW_KEY_COUNT; key++) {
        if (key->of_class)
            continue;
        printf("| `%s` | %s | ", key->name, cw_key_format(key, base).text);
        print_allowed(key);
        printf(" | %s |\n", key->meaning);
    }
}

static void print_class_suffixes(void)
{
    printf("| suffix | allowed | meaning |\n|---|---|---|\n");
#define X(field, suffix, kind, least, most, meaning)                   \
    printf("| `%s` | ", suffix);                                       \
    print_range((cw_quantity_range){CW_QUANTITY_##kind, least, most}); \
    printf(" | %s |\n", meaning);
    CW_CONFIG_CLASS_NUMBERS(X)
#undef X
}

static void print_class(const char *key, const char *unit, const char *covers,
                        const cw_class_config *values)
{
    printf("| `%s` | %s |", key, unit);
#define X(field, ...) printf(" %s |", cw_quantity_format(CW_QUANTITY_COUNT, values->field).text);
    CW_CONFIG_CLASS_NUMBERS(X)
#undef X
    printf(" %s |\n", covers);
}

#define SUFFIX_HEADING(field, suffix, ...) " `" suffix "` |"
#define SUFFIX_RULE(...) "---|"

static void print_classes(const cw_config *base)
{
    printf("| class | unit |%s covers |\n", CW_CONFIG_CLASS_NUMBERS(SUFFIX_HEADING));
    printf("|---|---|%s---|\n", CW_CONFIG_CLASS_NUMBERS(SUFFIX_RULE));
#define X(name, key, unit, covers) print_class(key, #unit, covers, &base->classes[CW_CLASS_##name]);
    CW_CLASSES(X)
#undef X
}

void cw_print_key_reference(const cw_config *base)
{
    print_plain_keys(base);
    printf("\n## Keys of opcode classes\n\n"
           "Each class has one key for each suffix, such as `int.add_latency`.\n\n");
    print_class_suffixes();
    printf("\nThe classes, with their values on `" CW_BASE_CONFIG "`:\n\n");
    print_classes(base);
}

static void print_table(const char *heading, const char *rows)
{
    printf("%s\n\n| name | meaning |\n|---|---|\n%s", heading, rows);
}

#define FIELD_ROW(name, value, meaning) "| `" name "` | " meaning " |\n"
#define NAME_ROW(name, meaning) FIELD_ROW(name, , meaning)
#define COUNTER_ROW(field, name, meaning) FIELD_ROW(name, field, meaning)

void cw_print_statistics_reference(void)
{
    print_table("## Counters in `totals` and in each kernel", CW_COUNTERS(COUNTER_ROW));
    print_table("\n## Counters in `totals` only", CW_COPY_COUNTERS(COUNTER_ROW));
    print_table("\n## Other entries of a kernel",
                CW_KERNEL_FIELDS(FIELD_ROW) CW_DERIVED_FIELDS(FIELD_ROW) CW_LATENCIES(COUNTER_ROW));
    print_table("\n## Entries of each of `lines` and `source_lines` in the `profile`",
                CW_PROFILE_FIELDS(NAME_ROW));
    print_table("\n## Entries of each of `samples`, besides its counters",
                CW_SAMPLE_FIELDS(FIELD_ROW));
    print_table("\n## Counters in `cpu`, with `--cpu`", CW_CPU_COUNTERS(COUNTER_ROW));
    print_table("\n## Entries of `run`", CW_RUN_FIELDS(FIELD_ROW));
    print_table("\n## Entries of each of `run.dram_channels`", CW_DRAM_FIELDS(FIELD_ROW));
    print_table("\n## Entries of each of `run.dram_clients`, at a DRAM",
                CW_CLIENT_FIELDS(FIELD_ROW));
}

void cw_print_instruction_reference(void)
{
    printf("| instruction | supported | notes |\n|---|---|---|\n");
    for (size_t i = 0; i < cw_ptx_instruction_count; i++) {
        const cw_ptx_instruction *row = &cw_ptx_instructions[i];
        printf("| `%s` | %s | %s |\n", row->name, row->translate ? "yes" : "no", row->note);
    }
}
