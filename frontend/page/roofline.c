// Rooflines: the rate of work against the work for each byte moved, under what the GPU allows.
#include "frontend/page/plot.h"
#include "frontend/page/sections.h"

#include <math.h>

typedef struct ceiling {
    const char *name;
    double a_cycle;
} ceiling;

typedef struct roofline {
    const cw_stored_run *run;
    const char *title, *work, *x_title, *y_title;
    double (*work_of)(const cw_figures *done);
    ceiling ceilings[CW_FLOP_KIND_COUNT];
    size_t ceiling_count;
} roofline;

static double flops_of(const cw_figures *done)
{
    double flops = 0;
    for (size_t kind = 0; kind < CW_FLOP_KIND_COUNT; kind++)
        flops += CW_FIGURE_AT(done, flops_fp16, kind);
    return flops;
}

static double issued_of(const cw_figures *done)
{
    return done->issued_instructions;
}

static double a_second(const roofline *chart, double a_cycle)
{
    return a_cycle / cw_seconds(&chart->run->config, 1);
}

static cw_xy point_of(const roofline *chart, size_t index, bool at_l2)
{
    const cw_figures *done = &chart->run->kernels[index].figures;
    const double work = chart->work_of(done);
    const double bytes = at_l2 ? done->l2_accesses * CW_SECTOR_BYTES : cw_dram_bytes(done);
    return (cw_xy){work / bytes, a_second(chart, work / done->cycles)};
}

static void take_in(cw_ruler *ruler, double value)
{
    if (value > 0 && isfinite(value)) {
        ruler->least = fmin(ruler->least, value / 1.3);
        ruler->most = fmax(ruler->most, value * 1.3);
    }
}

static void draw_roofs(const cw_plot *plot, const roofline *chart, const cw_peaks *peaks,
                       double top)
{
    const ceiling slopes[] = {{"DRAM", a_second(chart, peaks->dram_bytes)},
                              {"L2", a_second(chart, peaks->l2_bytes)}};
    for (size_t i = 0; i < CW_COUNT_OF(slopes); i++) {
        const double rate = slopes[i].a_cycle, from = fmax(plot->x.least, plot->y.least / rate);
        const cw_xy ends[] = {{from, from * rate}, {top / rate, top}};
        cw_error tip;
        cw_fail(&tip, "%s %sB/s", slopes[i].name, cw_rounded(rate).text);
        cw_plot_line(plot, ends, 2, CW_GREY, tip.text);
        // L2's is above its top, and DRAM's below its foot.
        const cw_xy foot = {from * 1.5, fmax(from * rate / 1.3, plot->y.least)};
        cw_plot_label(plot, i ? ends[1] : foot, !i, tip.text);
    }
    for (const ceiling *roof = chart->ceilings; roof < chart->ceilings + chart->ceiling_count;
         roof++) {
        const double rate = a_second(chart, roof->a_cycle);
        const cw_xy ends[] = {{rate / fmax(slopes[0].a_cycle, slopes[1].a_cycle), rate},
                              {plot->x.most, rate}};
        cw_error tip;
        cw_fail(&tip, "%s %s", roof->name, cw_rounded(rate).text);
        cw_plot_line(plot, ends, 2, CW_GREY, tip.text);
        cw_plot_label(plot, ends[1], false, tip.text);
    }
}

static void draw(FILE *to, const roofline *chart)
{
    const cw_peaks peaks = cw_peaks_of(&chart->run->config);
    const size_t count = cw_min(chart->run->kernel_count, CW_COLOURS);
    cw_ruler x = {chart->x_title, INFINITY, 0, CW_BY_TENS, NULL};
    cw_ruler y = {chart->y_title, INFINITY, 0, CW_BY_TENS, NULL};
    double top = 0;
    for (const ceiling *roof = chart->ceilings; roof < chart->ceilings + chart->ceiling_count;
         roof++) {
        top = fmax(top, a_second(chart, roof->a_cycle));
        take_in(&x, roof->a_cycle / peaks.l2_bytes / 4);
        take_in(&x, roof->a_cycle / peaks.dram_bytes * 2);
        take_in(&y, a_second(chart, roof->a_cycle));
        take_in(&y, a_second(chart, roof->a_cycle) / 10);
    }
    for (size_t i = 0; i < 2 * count; i++) {
        take_in(&x, point_of(chart, i / 2, i % 2).x);
        take_in(&y, point_of(chart, i / 2, i % 2).y);
    }
    const cw_plot plot = cw_plot_begin(to, chart->title, x, y);
    draw_roofs(&plot, chart, &peaks, top);
    for (size_t i = 2 * count; i-- > 0;) {
        const cw_xy at = point_of(chart, i / 2, i % 2);
        cw_error tip;
        cw_fail(&tip, "%s: %s %s a second, and %s for each byte of %s",
                chart->run->kernels[i / 2].label, cw_rounded(at.y).text, chart->work,
                cw_rounded(at.x).text, i % 2 ? "L2" : "DRAM");
        cw_plot_dot(&plot, at, (int)(i / 2), i % 2, tip.text);
    }
    cw_plot_end(&plot);
}

void cw_print_rooflines(FILE *to, const cw_stored_run *run)
{
#define X(context, id, name, what) #name,
    static const char *const kinds[] = {CW_FLOP_KINDS(X, )};
#undef X
    const cw_peaks peaks = cw_peaks_of(&run->config);
    roofline arithmetic = {run,
                           "Floating point",
                           "operations",
                           "operations a byte",
                           "operations a second",
                           flops_of,
                           {{0}},
                           0};
    for (size_t kind = 0; kind < CW_FLOP_KIND_COUNT; kind++)
        if (CW_FIGURE_AT(&run->totals, flops_fp16, kind) > 0)
            arithmetic.ceilings[arithmetic.ceiling_count++] =
                (ceiling){kinds[kind], peaks.flops[kind]};
    cw_html(to, "<h2>Roofline</h2>\n<div class=\"grid two\">\n");
    if (arithmetic.ceiling_count)
        draw(to, &arithmetic);
    draw(to, &(roofline){run,
                         "Instructions",
                         "instructions",
                         "warp instructions issued a byte",
                         "issued a second",
                         issued_of,
                         {{"issue slots", peaks.issue_slots}},
                         1});
    cw_html(to, "</div>\n<p class=legend>");
    for (size_t i = 0; i < cw_min(run->kernel_count, CW_COLOURS) && run->kernels[i].launches; i++)
        cw_html_key(to, (int)i, run->kernels[i].label);
    cw_html(
        to,
        "<span class=note>● against DRAM's traffic, ○ against L2's, if it has any</span></p>\n");
}
