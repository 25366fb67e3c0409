#include "frontend/page/run_page.h"

#include "frontend/config/keys.h"
#include "frontend/page/json_walk.h"
#include "frontend/page/sections.h"
#include "frontend/page/verdict.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED_KERNELS = 500, MOST_DETAILED_KERNELS = 40 };

void cw_print_caveats(FILE *to, const cw_stored_run *run)
{
    const json_t *facts = json_object_get(run->entries, "run");
    const char *path = run->path.text, *ended = cw_text_in(facts, "ended");
    const char *memory = cw_text_in(facts, "transports.memory");
    size_t untimed = 0;
    bool overlap = false;
    for (size_t i = 0; i < run->kernel_count; i++) {
        untimed += run->kernels[i].untimed;
        overlap |= cw_shared_its_gpu(&run->kernels[i]);
    }
    if (overlap)
        cw_html(to,
                "<p class=verdict>The kernels of %s overlap, and the cycles of each include "
                "waiting for the others. %s</p>\n",
                path, cw_run_verdict(run).text);
    if (strcmp(ended, "completed") != 0)
        cw_html(to,
                "<p class=alert>%s did not complete, so its figures are partial. It ended as "
                "<code>%s</code>. %s</p>\n",
                path, ended, cw_text_in(facts, "message"));
    if (json_is_false(json_object_get(facts, "repeatable")))
        cw_html(to, "<p class=alert>%s depended on the wall clock, and may not repeat.</p>\n",
                path);
    if (!run->is_timed)
        cw_html(to, "<p class=alert>%s has no timed kernel.</p>\n", path);
    else if (untimed)
        cw_html(to, "<p class=note>%s of the %s launches of %s were not timed, and are left out.\n",
                cw_exact((double)untimed).text, cw_exact((double)run->launches).text, path);
    if (*memory && strcmp(memory, "direct") != 0)
        cw_html(to,
                "<p class=note>The DRAM of %s was another process; its peak is taken from the "
                "GPU's <code>dram.</code> keys.\n",
                path);
    if (isnan(run->totals.unit_int))
        cw_html(to,
                "<p class=note>%s is from a release that kept no unit use, floating-point work, "
                "latencies or profile.\n",
                path);
}

static void print_tiles(FILE *to, const cw_stored_run *run)
{
    const cw_figures *done = &run->totals;
    const double seconds = cw_seconds(&run->config, done->cycles);
    cw_html(to, "<div class=tiles>\n");
    if (run->is_timed) {
        cw_html_tile(to, "cycles", cw_exact(done->cycles).text);
        cw_html_tile(to, seconds < 1e-3 ? "µs in kernels" : "ms in kernels",
                     cw_rounded(seconds * (seconds < 1e-3 ? 1e6 : 1e3)).text);
    }
    cw_html_tile(to, "launches", cw_exact((double)run->launches).text);
    cw_html_tile(to, "instructions", cw_rounded(done->warp_instructions).text);
    if (run->is_timed) {
        cw_html_tile(to, "issued a cycle",
                     cw_rounded(done->issued_instructions / done->cycles).text);
        cw_html_tile(to, "L1 hit rate", cw_percent(1 - done->l1_misses / done->l1_accesses).text);
        cw_html_tile(to, "L2 hit rate", cw_percent(1 - done->l2_misses / done->l2_accesses).text);
        cw_html_tile(to, "DRAM bytes/s", cw_rounded(cw_dram_bytes(done) / seconds).text);
    }
    cw_html(to, "</div>\n");
}

static bool is_detailed(const cw_stored_run *run, size_t index)
{
    return index < cw_min(run->kernel_count, MOST_DETAILED_KERNELS) &&
           run->kernels[index].figures.cycles > 0;
}

static void print_kernel_row(FILE *to, const cw_stored_run *run, size_t index, double all_cycles)
{
    const cw_stored_kernel *kernel = &run->kernels[index];
    const cw_figures *done = &kernel->figures;
    cw_html(to, "<tr><td title=\"%s\">", kernel->name);
    if (is_detailed(run, index))
        cw_html(to, "<a href=\"#kernel%d\">%s</a>", (int)index + 1, kernel->label);
    else
        cw_html(to, "%s", kernel->label);
    if (!kernel->launches) {
        cw_html(to, "<td class=note>%s, not timed\n", cw_exact((double)kernel->untimed).text);
        return;
    }
    cw_html(to, "<td>%s<td>%s", cw_exact((double)kernel->launches).text,
            cw_exact(done->warp_instructions).text);
    if (run->is_timed) {
        const cw_analysis analysis = cw_analyse(&run->config, done, 1);
        cw_html(to, "<td>%s<td>%s", cw_exact(done->cycles).text,
                cw_percent(done->cycles / all_cycles).text);
        cw_print_slot_stack(to, &analysis);
    }
    cw_html(to, "\n");
}

static void print_kernel_list(FILE *to, const cw_stored_run *run)
{
    double all_cycles = 0;
    for (size_t i = 0; i < run->kernel_count; i++)
        all_cycles += run->kernels[i].figures.cycles;
    cw_html(to, "<div class=wide><table>\n<tr><th>kernel<th>launches<th>warp instructions");
    if (run->is_timed)
        cw_html(to, "<th>cycles<th>share<th class=text style=\"width:36%%\">issue slots\n");
    for (size_t i = 0; i < cw_min(run->kernel_count, MOST_LISTED_KERNELS); i++)
        print_kernel_row(to, run, i, all_cycles);
    cw_html(to, "</table></div>\n");
    if (run->is_timed)
        cw_print_slot_legend(to);
    if (run->kernel_count > MOST_LISTED_KERNELS)
        cw_html(to, "<p class=note>These are the longest %d of %s kernels.\n", MOST_LISTED_KERNELS,
                cw_exact((double)run->kernel_count).text);
    if (run->is_timed && run->kernel_count > MOST_DETAILED_KERNELS)
        cw_html(to, "<p class=note>The longest %d have a section each.\n", MOST_DETAILED_KERNELS);
}

static void print_totals(FILE *to, const json_t *entries)
{
#define X(field, name, meaning) {"totals." name, meaning},
    static const char *const counters[][2] = {CW_COUNTERS(X) CW_COPY_COUNTERS(X)};
#undef X
    cw_html(to, "<details><summary>Every total</summary><div class=wide><table>\n");
    for (size_t i = 0; i < CW_COUNT_OF(counters); i++)
        cw_html(to, "<tr><td><code>%s</code><td>%s<td class=\"text note\">%s\n",
                strchr(counters[i][0], '.') + 1,
                cw_exact(cw_number_in(entries, counters[i][0])).text, counters[i][1]);
    cw_html(to, "</table></div></details>\n");
}

static void print_config(FILE *to, const cw_stored_run *run)
{
    cw_keys keys;
    cw_keys_list(&keys);
    cw_html(to, "<details><summary>The configuration</summary><div class=wide><table>\n");
    for (const cw_key *key = keys.at; key < keys.at + CW_KEY_COUNT; key++)
        if (cw_json_find(json_object_get(run->entries, "config"), key->name))
            cw_html(to, "<tr><td><code>%s</code><td class=text>%s\n", key->name,
                    cw_key_format(key, &run->config).text);
    cw_html(to, "</table></div></details>\n");
}

void cw_run_page_print(const cw_stored_run *run, bool quotes_sources, FILE *to)
{
    const cw_config *config = &run->config;
    cw_html_begin(to, run->path.text);
    cw_html(to, "<p class=note>");
    if (run->gpu_count > 1)
        cw_html(to, "%d × ", (int)run->gpu_count);
    cw_html(to, "%s: %d SMs at %sHz, simulated by cowarp %s\n", config->gpu_name,
            (int)config->sm_count, cw_rounded(1 / cw_seconds(config, 1)).text,
            cw_text_in(run->entries, "run.version"));
    cw_print_caveats(to, run);
    print_tiles(to, run);
    print_kernel_list(to, run);
    if (run->is_timed)
        cw_print_rooflines(to, run);
    cw_print_samples(to, run);
    for (size_t i = 0; is_detailed(run, i); i++)
        cw_print_kernel(to, run, i, quotes_sources);
    cw_html(to, "<h2>Reference</h2>\n");
    print_totals(to, run->entries);
    print_config(to, run);
    cw_html_end(to);
}
