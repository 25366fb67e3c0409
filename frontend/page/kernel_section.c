// Everything about one kernel, but for its profile.
#include "frontend/page/plot.h"
#include "frontend/page/sections.h"
#include "frontend/page/verdict.h"
#include "frontend/report/occupancy_report.h"

#include <math.h>

void cw_print_slot_stack(FILE *to, const cw_analysis *analysis)
{
    cw_html(to, "<td><div class=stack>");
    for (const cw_share *use = analysis->slots; use < analysis->slots + CW_SLOT_USE_COUNT; use++) {
        cw_error tip;
        cw_fail(&tip, "%s: %s", use->name, cw_percent(use->share).text);
        cw_html_segment(to, use->share, use->colour, tip.text);
    }
    cw_html(to, "</div>");
}

void cw_print_slot_legend(FILE *to)
{
    cw_html(to, "<p class=legend>");
    cw_html_key(to, 0, "issued");
#define X(context, id, name, what) cw_html_key(to, 1 + CW_STALL_##id, #name);
    CW_STALLS(X, )
#undef X
    cw_html_key(to, CW_GREY, "no warp");
    cw_html(to, "</p>\n");
}

static void print_shares(FILE *to, const char *title, const cw_share *shares, size_t count)
{
    cw_html(to, "<div><h3>%s</h3><table>\n", title);
    for (const cw_share *share = shares; share < shares + count; share++) {
        if (!(share->share > 0))
            continue;
        cw_html(to, "<tr><td>%s", share->name);
        cw_html_bar_cell(to, share->share, share->colour, cw_percent(share->share).text);
        cw_html(to, "\n");
    }
    cw_html(to, "</table></div>\n");
}

static void print_limit(FILE *to, const char *name, uint64_t blocks, uint64_t most, uint64_t fit)
{
    if (blocks == UINT64_MAX)
        return;
    cw_html(to, "<tr><td>blocks by %s", name);
    cw_html_bar_cell(to, (double)blocks / (double)most, blocks == fit ? 2 : CW_GREY,
                     cw_exact((double)blocks).text);
}

static void print_occupancy(FILE *to, const cw_config *config, const cw_stored_kernel *kernel)
{
    const cw_kernel_report *shape = &kernel->longest;
    const cw_occupancy_report occupancy = cw_occupancy_of(config, shape);
    const double achieved = cw_achieved_occupancy(config, &kernel->figures);
    cw_html(to, "<div><h3>Occupancy, limited by %s</h3><table>\n<tr><td>achieved",
            cw_limiter_meaning(occupancy.limiter));
    cw_html_bar_cell(to, achieved, 0, cw_percent(achieved).text);
    cw_html(to, "<tr><td>theoretical");
    cw_html_bar_cell(to, occupancy.theoretical, 0, cw_percent(occupancy.theoretical).text);
    const cw_block_limits by = occupancy.limits;
    print_limit(to, "warp slots", by.warps, by.blocks, shape->blocks_per_sm);
    print_limit(to, "registers", by.registers, by.blocks, shape->blocks_per_sm);
    print_limit(to, "shared memory", by.shared, by.blocks, shape->blocks_per_sm);
    print_limit(to, "block slots", by.blocks, by.blocks, shape->blocks_per_sm);
    cw_html(
        to,
        "</table><p class=note>%s %d×%d×%d blocks of %d×%d×%d threads, with %d registers a "
        "thread and %s bytes of shared memory. %s of 32 lanes work in an instruction.</div>\n",
        kernel->shapes_differ ? "The longest launch has" : "It has", (int)shape->grid[0],
        (int)shape->grid[1], (int)shape->grid[2], (int)shape->block[0], (int)shape->block[1],
        (int)shape->block[2], (int)shape->registers, cw_exact(shape->shared_bytes).text,
        cw_rounded(kernel->figures.thread_instructions / kernel->figures.warp_instructions).text);
}

// `misses` is NAN for a level that is no cache.
static void print_level(FILE *to, const char *name, double sectors, double misses, double seconds)
{
    if (!(sectors > 0))
        return;
    const double bytes = sectors * CW_SECTOR_BYTES;
    cw_html(to, "<tr><td>%s<td>%s<td>%s", name, cw_rounded(bytes).text,
            cw_rounded(bytes / seconds).text);
    if (isnan(misses))
        cw_html(to, "<td>\n");
    else
        cw_html_bar_cell(to, 1 - misses / sectors, 5, cw_percent(1 - misses / sectors).text);
}

static void print_traffic(FILE *to, const cw_config *config, const cw_figures *done)
{
    const double seconds = cw_seconds(config, done->cycles);
    cw_html(to, "<div><h3>Traffic</h3><table>\n<tr><th><th>bytes<th>a second<th>hit rate\n");
    print_level(to, "L1", done->l1_accesses, done->l1_misses, seconds);
    print_level(to, "L2", done->l2_accesses, done->l2_misses, seconds);
    print_level(to, "DRAM reads", done->dram_reads, NAN, seconds);
    print_level(to, "DRAM writes", done->dram_writes, NAN, seconds);
    print_level(to, "host memory", done->host_reads + done->host_writes, NAN, seconds);
    print_level(to, "managed pages", cw_migrated_sectors(config, done), NAN, seconds);
    print_level(to, "other GPUs", done->nvlink_reads + done->nvlink_writes, NAN, seconds);
    cw_html(to, "</table></div>\n");
}

static void print_histogram(FILE *to, const char *title, const char *what, const double *counts)
{
    double most = 0;
    unsigned last = 0;
    for (unsigned i = 0; i < CW_LATENCY_BUCKETS; i++) {
        most = fmax(most, counts[i]);
        last = counts[i] > 0 ? i : last;
    }
    if (most == 0)
        return;
    const double least = (double)cw_latency_bound(1) / (counts[0] > 0 ? 4 : 1);
    const cw_plot plot = cw_plot_begin(
        to, title,
        (cw_ruler){"cycles", least, (double)cw_latency_bound(last + 1), CW_BY_FOURS, NULL},
        (cw_ruler){.title = what, .most = most});
    for (unsigned i = 0; i <= last; i++) {
        const double from = (double)cw_latency_bound(i), until = (double)cw_latency_bound(i + 1);
        cw_error tip;
        cw_fail(&tip, "%s from %s cycles", cw_exact(counts[i]).text, cw_exact(from).text);
        cw_plot_column(&plot, fmax(from, least), (cw_xy){until, counts[i]}, 0, tip.text);
    }
    cw_plot_end(&plot);
}

void cw_print_kernel(FILE *to, const cw_stored_run *run, size_t index, bool quotes_sources)
{
    const cw_stored_kernel *kernel = &run->kernels[index];
    const cw_config *config = &run->config;
    const cw_analysis analysis = cw_analyse(config, &kernel->figures, 1);
    cw_html(to,
            "<section><h2 id=kernel%d>%s</h2>\n<p class=note><code>%s</code>: %s cycles in %s "
            "launch%s\n<p class=verdict>%s</p>\n<div class=grid>\n",
            (int)index + 1, kernel->label, kernel->name, cw_exact(kernel->figures.cycles).text,
            cw_exact((double)kernel->launches).text, kernel->launches == 1 ? "" : "es",
            cw_verdict(run, kernel).text);
    print_shares(to, "Issue slots", analysis.slots, CW_SLOT_USE_COUNT);
    print_shares(to, "Use, against the peak", analysis.resources, CW_RESOURCE_COUNT);
    print_occupancy(to, config, kernel);
    cw_html(to, "</div>\n");
    cw_print_profile(to, json_object_get(run->profiles, kernel->name), quotes_sources);
    cw_html(to, "<div class=grid>\n");
    print_traffic(to, config, &kernel->figures);
    print_histogram(to, "Latency of loads", "loads", kernel->latencies[CW_LATENCY_LOAD]);
    print_histogram(to, "Latency beyond L1", "requests", kernel->latencies[CW_LATENCY_XBAR]);
    print_histogram(to, "Latency beyond L2", "reads", kernel->latencies[CW_LATENCY_DRAM]);
    cw_print_launch_cycles(to, kernel);
    cw_html(to, "</div></section>\n");
}
