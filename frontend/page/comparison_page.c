#include "frontend/page/comparison_page.h"

#include "frontend/config/keys.h"
#include "frontend/page/page.h"
#include "frontend/page/sections.h"
#include "frontend/page/verdict.h"
#include "frontend/report/cpu_report.h"

#include <math.h>
#include <string.h>

enum { MOST_KERNELS = 40, CHANGED_LINES = 8 };

typedef struct comparison {
    FILE *to;
    const cw_stored_run *runs;
    size_t count;
} comparison;

typedef double row_of_values[CW_MOST_COMPARED_RUNS];

static cw_figure_text letter_of(size_t run)
{
    return (cw_figure_text){{(char)('A' + run)}};
}

static void begin_table(const comparison *of, const char *title, bool has_changes)
{
    cw_html(of->to, "<div class=wide><table>\n<tr><th>%s", title);
    for (size_t run = 0; run < of->count; run++) {
        cw_html(of->to, "<th>%s", letter_of(run).text);
        if (run && has_changes)
            cw_html(of->to, "<th>from A");
    }
    cw_html(of->to, "\n");
}

static void end_table(const comparison *of)
{
    cw_html(of->to, "</table></div>\n");
}

static bool differ(const comparison *of, const double *values)
{
    for (size_t run = 1; run < of->count; run++)
        if (values[run] != values[0] && !(isnan(values[run]) && isnan(values[0])))
            return true;
    return false;
}

static void print_counts(const comparison *of, const char *name, const double *values)
{
    cw_html(of->to, "<tr><td class=text><code>%s</code><td>%s", name, cw_exact(values[0]).text);
    for (size_t run = 1; run < of->count; run++)
        cw_html(of->to, "<td>%s<td class=note>%s", cw_exact(values[run]).text,
                cw_change(values[0], values[run]).text);
    cw_html(of->to, "\n");
}

static void print_shares(const comparison *of, const char *name, const double *shares)
{
    bool matters = false;
    for (size_t run = 0; run < of->count; run++)
        matters |= shares[run] >= 0.0005;
    if (!matters)
        return;
    cw_html(of->to, "<tr><td>%s", name);
    for (size_t run = 0; run < of->count; run++)
        cw_html(of->to, "<td>%s", cw_percent(shares[run]).text);
    cw_html(of->to, "\n");
}

// `done` is NULL for a run that lacks the kernel.
static void print_bars(const comparison *of, const cw_figures *const *done, bool is_whole_run)
{
    double most = 0;
    for (size_t run = 0; run < of->count; run++)
        most = fmax(most, done[run] ? done[run]->cycles : 0);
    cw_html(of->to, "<div class=wide><table>\n<tr><th><th>cycles<th>from A<th class=text "
                    "style=\"width:36%%\">issue slots\n");
    for (size_t run = 0; run < of->count; run++) {
        const cw_stored_run *its = &of->runs[run];
        cw_html(of->to, "<tr><td class=text>%s <small>%s</small>", letter_of(run).text,
                is_whole_run ? its->path.text : "");
        if (!done[run]) {
            cw_html(of->to, "<td class=note>no timed launch\n");
            continue;
        }
        const double cycles = done[run]->cycles;
        const cw_analysis analysis =
            cw_analyse(&its->config, done[run], is_whole_run ? its->gpu_count : 1);
        cw_html_bar_cell(of->to, cycles / most, 9, cw_exact(cycles).text);
        cw_html(of->to, "<td>%s", run && done[0] ? cw_change(done[0]->cycles, cycles).text : "");
        cw_print_slot_stack(of->to, &analysis);
    }
    end_table(of);
}

static void print_config_changes(const comparison *of)
{
    cw_keys keys;
    cw_keys_list(&keys);
    size_t changed = 0;
    cw_html(of->to, "<h2>Configuration</h2>\n");
    for (const cw_key *key = keys.at; key < keys.at + CW_KEY_COUNT; key++) {
        const cw_value_text first = cw_key_format(key, &of->runs[0].config);
        size_t run = 1;
        while (run < of->count &&
               !strcmp(first.text, cw_key_format(key, &of->runs[run].config).text))
            run++;
        if (run == of->count)
            continue;
        if (!changed++)
            begin_table(of, "key", false);
        cw_html(of->to, "<tr><td><code>%s</code>", key->name);
        for (run = 0; run < of->count; run++)
            cw_html(of->to, "<td>%s", cw_key_format(key, &of->runs[run].config).text);
        cw_html(of->to, "\n");
    }
    if (changed)
        end_table(of);
    else
        cw_html(of->to, "<p>It is the same.\n");
}

static void print_total_changes(const comparison *of)
{
#define TOTAL(field, name, meaning) "totals." name,
#define OF_CPU(field, name, meaning) "cpu." name,
    static const char *const names[] = {CW_COUNTERS(TOTAL) CW_COPY_COUNTERS(TOTAL)
                                            CW_CPU_COUNTERS(OF_CPU)};
    size_t changed = 0;
    cw_html(of->to, "<h2>Totals that differ</h2>\n");
    for (size_t i = 0; i < CW_COUNT_OF(names); i++) {
        row_of_values values = {0};
        for (size_t run = 0; run < of->count; run++)
            values[run] = cw_number_in(of->runs[run].entries, names[i]);
        if (!differ(of, values))
            continue;
        if (!changed++)
            begin_table(of, "counter", true);
        print_counts(of, names[i] + (names[i][0] == 't' ? strlen("totals.") : 0), values);
    }
    if (changed)
        end_table(of);
    else
        cw_html(of->to, "<p>None does.\n");
}

static void print_share_tables(const comparison *of, const cw_figures *const *done)
{
    cw_analysis analyses[CW_MOST_COMPARED_RUNS] = {0};
    row_of_values values = {0}, l1 = {0}, l2 = {0}, occupancy = {0};
    for (size_t run = 0; run < of->count; run++) {
        const cw_config *config = &of->runs[run].config;
        const cw_figures *its = done[run] ? done[run] : &(cw_figures){0};
        analyses[run] = cw_analyse(config, its, 1);
        l1[run] = 1 - its->l1_misses / its->l1_accesses;
        l2[run] = 1 - its->l2_misses / its->l2_accesses;
        occupancy[run] = cw_achieved_occupancy(config, its);
    }
    cw_html(of->to, "<div class=grid>\n");
    begin_table(of, "issue slots", false);
    for (size_t i = 0; i < CW_SLOT_USE_COUNT; i++) {
        for (size_t run = 0; run < of->count; run++)
            values[run] = analyses[run].slots[i].share;
        print_shares(of, analyses[0].slots[i].name, values);
    }
    end_table(of);
    begin_table(of, "use, against the peak", false);
    for (size_t i = 0; i < CW_RESOURCE_COUNT; i++) {
        for (size_t run = 0; run < of->count; run++)
            values[run] = analyses[run].resources[i].share;
        print_shares(of, analyses[0].resources[i].name, values);
    }
    end_table(of);
    begin_table(of, "", false);
    print_shares(of, "occupancy", occupancy);
    print_shares(of, "L1 hit rate", l1);
    print_shares(of, "L2 hit rate", l2);
    end_table(of);
    cw_html(of->to, "</div>\n");
}

// Each line's slots in each run, under its place and text, which another build would not share.
static json_t *gather_lines(const comparison *of, const char *name)
{
    json_t *lines = json_object();
    for (size_t run = 0; run < of->count; run++) {
        const json_t *its = json_object_get(json_object_get(of->runs[run].profiles, name), "lines");
        for (size_t i = 0; i < json_array_size(its); i++) {
            const json_t *line = json_array_get(its, i), *pc = json_object_get(line, "pc");
            cw_error key;
            cw_fail(&key, pc ? "0x%04x: %.1000s" : "%u: %.1000s",
                    cw_word_in(line, pc ? "pc" : "line"), cw_text_in(line, "text"));
            if (!run)
                json_object_set_new_nocheck(lines, key.text, json_array());
            json_t *slots = json_object_get(lines, key.text);
            if (json_array_size(slots) == run)
                json_array_append_new(slots, json_real(cw_line_slots(line)));
        }
    }
    return lines;
}

// Returns by how much they differ from the first at most, or 0 if some run lacks the line.
static double read_slots(const comparison *of, const json_t *slots, double *values)
{
    double change = 0;
    for (size_t run = 0; run < of->count; run++) {
        values[run] = json_number_value(json_array_get(slots, run));
        change = fmax(change, fabs(values[run] - values[0]));
    }
    return json_array_size(slots) == of->count ? change : 0;
}

static void print_line_changes(const comparison *of, const char *name)
{
    json_t *lines = gather_lines(of, name), *slots;
    row_of_values values = {0};
    size_t printed = 0;
    for (; printed < CHANGED_LINES; printed++) {
        const char *key, *most_changed = NULL;
        double most = 0;
        json_object_foreach(lines, key, slots)
        {
            const double change = read_slots(of, slots, values);
            most_changed = change > most ? key : most_changed;
            most = fmax(most, change);
        }
        if (!most_changed)
            break;
        if (!printed) {
            cw_html(of->to, "<h3>The lines whose slots changed most</h3>\n");
            begin_table(of, "line", true);
        }
        read_slots(of, json_object_get(lines, most_changed), values);
        print_counts(of, most_changed, values);
        json_array_clear(json_object_get(lines, most_changed));
    }
    if (printed)
        end_table(of);
    json_decref(lines);
}

static const cw_stored_kernel *timed_kernel(const cw_stored_run *run, const char *name)
{
    const cw_stored_kernel *kernel = cw_stored_kernel_named(run, name);
    return kernel && kernel->figures.cycles > 0 ? kernel : NULL;
}

static void print_kernel(const comparison *of, const cw_stored_kernel *named)
{
    const cw_figures *done[CW_MOST_COMPARED_RUNS] = {0};
    cw_html(of->to, "<section><h2>%s</h2>\n<p class=note><code>%s</code>\n", named->label,
            named->name);
    for (size_t run = 0; run < of->count; run++) {
        const cw_stored_kernel *kernel = timed_kernel(&of->runs[run], named->name);
        done[run] = kernel ? &kernel->figures : NULL;
        if (kernel)
            cw_html(of->to, "<p class=verdict><b>%s</b>, %s launch%s. %s</p>\n",
                    letter_of(run).text, cw_exact((double)kernel->launches).text,
                    kernel->launches == 1 ? "" : "es", cw_verdict(&of->runs[run], kernel).text);
    }
    print_bars(of, done, false);
    print_share_tables(of, done);
    print_line_changes(of, named->name);
    cw_html(of->to, "</section>\n");
}

// The first run's, and then those that only later ones have.
static void print_kernels(const comparison *of)
{
    size_t count = 0;
    for (size_t run = 0; run < of->count; run++) {
        for (size_t i = 0; i < of->runs[run].kernel_count; i++) {
            const cw_stored_kernel *kernel = &of->runs[run].kernels[i];
            size_t first = 0;
            while (first <= run && !timed_kernel(&of->runs[first], kernel->name))
                first++;
            if (first == run && count++ < MOST_KERNELS)
                print_kernel(of, kernel);
        }
    }
    if (count > MOST_KERNELS)
        cw_html(of->to, "<p class=note>%s shorter kernels are left out.\n",
                cw_exact((double)(count - MOST_KERNELS)).text);
}

void cw_comparison_page_print(const cw_stored_run *runs, size_t count, FILE *to)
{
    const comparison of = {to, runs, count};
    const cw_figures *totals[CW_MOST_COMPARED_RUNS] = {0};
    cw_html_begin(to, "What changed");
    for (size_t run = 0; run < count; run++) {
        cw_print_caveats(to, &runs[run]);
        totals[run] = runs[run].is_timed ? &runs[run].totals : NULL;
        if (runs[run].config.sm_clock_khz != runs[0].config.sm_clock_khz && totals[run] &&
            totals[0])
            cw_html(
                to,
                "<p class=verdict>%s has another clock than A. In time, the change is %s.</p>\n",
                letter_of(run).text,
                cw_change(cw_seconds(&runs[0].config, totals[0]->cycles),
                          cw_seconds(&runs[run].config, totals[run]->cycles))
                    .text);
    }
    print_bars(&of, totals, true);
    cw_print_slot_legend(to);
    print_config_changes(&of);
    print_kernels(&of);
    print_total_changes(&of);
    cw_html_end(to);
}
