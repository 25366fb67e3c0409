// Charts of what changes over time. However long a run is, they have only so many points.
#include "frontend/page/plot.h"
#include "frontend/page/sections.h"

#include <math.h>

enum { MOST_POINTS = 300 };

// The ratio of two of a sample's figures, each summed over neighbouring samples.
typedef struct level {
    const char *title, *unit;
    size_t part, whole; // offsets in cw_stored_sample
    double base, scale; // it is base + scale * part / whole
} level;

static double figure_of(const cw_stored_sample *sample, size_t offset)
{
    const double value = *(const double *)((const char *)sample + offset);
    return offset == offsetof(cw_stored_sample, warps) ? value * sample->cycles : value;
}

// Two points for each span, so that the line is a staircase. Returns their count.
static size_t trace_level(const cw_stored_sample *samples, size_t count, const level *what,
                          cw_xy points[2 * MOST_POINTS])
{
    const size_t stride = cw_divide_up(count, MOST_POINTS);
    size_t made = 0;
    double cycles = 0;
    for (size_t first = 0; first < count; first += stride) {
        const double start = cycles;
        double part = 0, whole = 0;
        for (size_t i = first; i < cw_min(first + stride, count); i++) {
            cycles += samples[i].cycles;
            part += figure_of(&samples[i], what->part);
            whole += figure_of(&samples[i], what->whole);
        }
        points[made++] = (cw_xy){start, what->base + what->scale * part / whole};
        points[made++] = (cw_xy){cycles, what->base + what->scale * part / whole};
    }
    return made;
}

// With no plot, only widens the rulers. Each GPU's samples lie together.
static void trace_gpus(const cw_stored_run *run, const level *what, const cw_plot *plot,
                       cw_xy *most)
{
    cw_xy points[2 * MOST_POINTS];
    for (size_t first = 0, end = 0, gpus = 0; first < run->sample_count && gpus < CW_MAX_GPUS;
         first = end, gpus++) {
        const uint32_t gpu = run->samples[first].gpu;
        while (end < run->sample_count && run->samples[end].gpu == gpu)
            end++;
        const size_t count = trace_level(run->samples + first, end - first, what, points);
        for (size_t i = 0; i < count; i++)
            *most = (cw_xy){fmax(most->x, points[i].x), fmax(most->y, points[i].y)};
        cw_error tip;
        cw_fail(&tip, "GPU %u", gpu);
        if (plot)
            cw_plot_line(plot, points, count, (int)(gpu % CW_COLOURS), tip.text);
    }
}

#define AT(field) offsetof(cw_stored_sample, field)

void cw_print_samples(FILE *to, const cw_stored_run *run)
{
    if (!run->sample_count)
        return;
    const double bytes_a_second = CW_SECTOR_BYTES / cw_seconds(&run->config, 1);
    const level levels[] = {
        {"Instructions", "issued a cycle", AT(issued), AT(cycles), 0, 1},
        {"Resident warps", "warps", AT(warps), AT(cycles), 0, 1},
        {"Requests to DRAM", "bytes a second", AT(dram_sectors), AT(cycles), 0, bytes_a_second},
        {"L2 traffic", "bytes a second", AT(l2_sectors), AT(cycles), 0, bytes_a_second},
        {"L1 hit rate", "%", AT(l1_misses), AT(l1_sectors), 100, -100},
        {"L2 hit rate", "%", AT(l2_misses), AT(l2_sectors), 100, -100},
    };
    cw_html(to, "<h2>Over time</h2>\n<div class=grid>\n");
    for (const level *what = levels; what < levels + CW_COUNT_OF(levels); what++) {
        cw_xy most = {0, what->base};
        trace_gpus(run, what, NULL, &most);
        const cw_plot plot = cw_plot_begin(
            to, what->title, (cw_ruler){.title = "cycles with a kernel in flight", .most = most.x},
            (cw_ruler){.title = what->unit, .most = most.y});
        trace_gpus(run, what, &plot, &most);
        cw_plot_end(&plot);
    }
    cw_html(to, "</div>\n<p class=legend>");
    for (size_t gpu = 0; run->gpu_count > 1 && gpu < cw_min(run->gpu_count, CW_COLOURS); gpu++) {
        cw_error name;
        cw_fail(&name, "GPU %zu", gpu);
        cw_html_key(to, (int)gpu, name.text);
    }
    cw_html(to, "</p>\n");
}

void cw_print_launch_cycles(FILE *to, const cw_stored_kernel *kernel)
{
    if (kernel->launches < 2)
        return;
    const size_t stride = cw_divide_up(kernel->launches, MOST_POINTS);
    const cw_plot plot = cw_plot_begin(
        to, stride > 1 ? "The longest launch of each stretch" : "Each launch",
        (cw_ruler){.title = "launches", .most = fmax((double)kernel->launches, 4)},
        (cw_ruler){.title = "cycles", .most = (double)kernel->longest.counters.cycles});
    for (size_t first = 0; first < kernel->launches; first += stride) {
        const size_t end = cw_min(first + stride, kernel->launches);
        size_t longest = first;
        for (size_t i = first; i < end; i++)
            longest = kernel->cycles[i] > kernel->cycles[longest] ? i : longest;
        const double cycles = (double)kernel->cycles[longest];
        cw_error tip;
        cw_fail(&tip, "launch %zu: %s cycles", longest + 1, cw_exact(cycles).text);
        cw_plot_column(&plot, (double)first, (cw_xy){(double)end, cycles}, 0, tip.text);
    }
    cw_plot_end(&plot);
}
