#include "frontend/page/sweep_page.h"

#include "frontend/page/plot.h"
#include "frontend/page/stored_sweep.h"
#include "frontend/sweep/folder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARAMETERS = 64, MOST_GREY_LINES = 200, MOST_DOTS = 400, MOST_LISTED_POINTS = 2000 };
enum { WIDEST_LINEAR_RANGE = 50 };

// Points are every combination, in order: the workload changes slowest, the last parameter fastest.
typedef struct parameter {
    size_t index, count; // of its values
    size_t stride;       // from a point to the one with its next value
} parameter;

typedef struct drawing {
    FILE *to;
    const cw_stored_sweep *sweep;
    parameter parameters[MOST_PARAMETERS + 1];
    size_t parameter_count; // the workload is the last
    // Room for as many as there are points.
    const char **names;
    cw_xy *line;
    double *column;
} drawing;

static size_t count_values(const cw_stored_sweep *sweep, size_t index, size_t stride)
{
    const char *first = cw_parameter_value(sweep, 0, index);
    size_t count = 1;
    while (count * stride < sweep->point_count &&
           strcmp(first, cw_parameter_value(sweep, count * stride, index)) != 0)
        count++;
    return count;
}

static bool find_parameters(drawing *page)
{
    const size_t varied = json_array_size(page->sweep->varied), points = page->sweep->point_count;
    if (varied > MOST_PARAMETERS)
        return false;
    size_t stride = 1;
    for (size_t index = varied; index-- > 0;) {
        page->parameters[index] =
            (parameter){index, count_values(page->sweep, index, stride), stride};
        stride *= page->parameters[index].count;
        if (points % stride)
            return false;
    }
    page->parameters[varied] = (parameter){varied, points / stride, stride};
    page->parameter_count = varied + 1;
    return true;
}

// A line joins the points that differ in one parameter alone.
static size_t point_on(const parameter *along, size_t line, size_t value)
{
    return (line / along->stride * along->count + value) * along->stride + line % along->stride;
}

static cw_error line_name(const drawing *page, const parameter *along, size_t line)
{
    cw_error name = {""};
    for (const parameter *other = page->parameters;
         other < page->parameters + page->parameter_count; other++) {
        const bool is_workload = other->index + 1 == page->parameter_count;
        if (other != along && other->count > 1)
            cw_fail_more(&name, "%s%s%s%s", name.text[0] ? ", " : "",
                         is_workload ? "" : cw_parameter_name(page->sweep, other->index),
                         is_workload ? "" : "=",
                         cw_parameter_value(page->sweep, point_on(along, line, 0), other->index));
    }
    return name;
}

static double value_at(const drawing *page, size_t point, size_t metric)
{
    return page->sweep->points[point].metrics[metric];
}

static void draw_line(const drawing *page, const cw_plot *plot, size_t count, int colour,
                      const char *name)
{
    cw_plot_line(plot, page->line, count, colour, name);
    for (size_t i = 0; colour != CW_GREY && count <= MOST_DOTS && i < count; i++) {
        cw_error tip;
        cw_fail(&tip, "%.900s%s%.900s: %s", name, *name ? ", " : "", page->names[i],
                cw_exact(page->line[i].y).text);
        cw_plot_dot(plot, page->line[i], colour, false, tip.text);
    }
}

static int rising(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// Over the whole lines only, or a failed point would look like a trend.
static void draw_median(const drawing *page, const cw_plot *plot, const parameter *along,
                        size_t metric)
{
    const size_t lines = page->sweep->point_count / along->count;
    size_t whole = 0;
    for (size_t line = 0; line < lines; line++) {
        size_t value = 0;
        for (;
             value < along->count && isfinite(value_at(page, point_on(along, line, value), metric));
             value++)
            page->column[value * lines + whole] =
                value_at(page, point_on(along, line, value), metric);
        whole += value == along->count;
    }
    for (size_t value = 0; whole && value < along->count; value++) {
        double *column = page->column + value * lines;
        qsort(column, whole, sizeof *column, rising);
        page->line[value] =
            (cw_xy){(double)value, (column[(whole - 1) / 2] + column[whole / 2]) / 2};
    }
    if (whole)
        draw_line(page, plot, along->count, 0, "median");
}

static cw_ruler ruler_of(const drawing *page, size_t metric)
{
    double least = INFINITY, most = 0;
    for (size_t point = 0; point < page->sweep->point_count; point++) {
        const double value = value_at(page, point, metric);
        least = isfinite(value) ? fmin(least, value) : least;
        most = isfinite(value) ? fmax(most, value) : most;
    }
    if (strstr(page->sweep->metric_names[metric], "hit_rate"))
        return (cw_ruler){.title = "", .most = 1};
    if (least > 0 && most > least * WIDEST_LINEAR_RANGE && most > 1)
        return (cw_ruler){"logarithmic", least, most, CW_BY_TENS, NULL};
    return (cw_ruler){.title = "", .most = most};
}

static void draw_chart(const drawing *page, const parameter *along, size_t metric)
{
    const cw_stored_sweep *sweep = page->sweep;
    const size_t lines = sweep->point_count / along->count;
    const cw_ruler x = {cw_parameter_name(sweep, along->index), 0, (double)along->count - 1,
                        CW_NAMED, page->names};
    const cw_plot plot =
        cw_plot_begin(page->to, sweep->metric_names[metric], x, ruler_of(page, metric));
    for (size_t line = 0; lines <= MOST_GREY_LINES && line < lines; line++) {
        for (size_t value = 0; value < along->count; value++)
            page->line[value] =
                (cw_xy){(double)value, value_at(page, point_on(along, line, value), metric)};
        draw_line(page, &plot, along->count, lines <= CW_COLOURS ? (int)line : CW_GREY,
                  line_name(page, along, line).text);
    }
    if (lines > CW_COLOURS)
        draw_median(page, &plot, along, metric);
    cw_plot_end(&plot);
}

static void print_parameter(const drawing *page, const parameter *along)
{
    FILE *to = page->to;
    const size_t lines = page->sweep->point_count / along->count;
    for (size_t value = 0; value < along->count; value++)
        page->names[value] =
            cw_parameter_value(page->sweep, point_on(along, 0, value), along->index);
    cw_html(to, "<section><h2>Against %s</h2>\n<p class=legend>",
            cw_parameter_name(page->sweep, along->index));
    for (size_t line = 0; lines > 1 && lines <= CW_COLOURS && line < lines; line++)
        cw_html_key(to, (int)line, line_name(page, along, line).text);
    if (lines > CW_COLOURS)
        cw_html_key(to, 0, "the median over the other parameters");
    if (lines > CW_COLOURS && lines <= MOST_GREY_LINES)
        cw_html_key(to, CW_GREY, "each of their combinations");
    cw_html(to, "</p>\n<div class=grid>\n");
    for (size_t metric = 0; metric < page->sweep->metric_count; metric++)
        draw_chart(page, along, metric);
    cw_html(to, "</div></section>\n");
}

// Workloads have no order, so they get bars.
static void print_workloads(const drawing *page)
{
    const cw_stored_sweep *sweep = page->sweep;
    const size_t count = cw_min(sweep->point_count, MOST_GREY_LINES);
    cw_html(page->to, "<div class=\"grid two\">\n");
    for (size_t metric = 0; metric < sweep->metric_count; metric++) {
        const double most = ruler_of(page, metric).most;
        cw_html(page->to, "<div><h3>%s</h3><table>\n", sweep->metric_names[metric]);
        for (size_t point = 0; point < count; point++) {
            const double value = value_at(page, point, metric);
            cw_html(page->to, "<tr><td class=text>%s",
                    cw_parameter_value(sweep, point, page->parameter_count - 1));
            cw_html_bar_cell(page->to, value / most, 0, cw_rounded(value).text);
        }
        cw_html(page->to, "</table></div>\n");
    }
    cw_html(page->to, "</div>\n");
}

static void print_points(const drawing *page)
{
    const cw_stored_sweep *sweep = page->sweep;
    FILE *to = page->to;
    const size_t listed = cw_min(sweep->point_count, MOST_LISTED_POINTS),
                 last = page->parameter_count - 1;
    cw_html(to, "<h2>%s</h2>\n<div class=wide><table>\n<tr>",
            listed < sweep->point_count ? "The first points; " CW_RESULTS_FILE " has them all"
                                        : "Points");
    for (size_t i = 0; i <= last; i++)
        cw_html(to, "<th>%s", cw_parameter_name(sweep, i ? i - 1 : last));
    for (size_t i = 0; i < sweep->metric_count; i++)
        cw_html(to, "<th>%s", sweep->metric_names[i]);
    cw_html(to, "<th>point");
    for (size_t point = 0; point < listed; point++) {
        const cw_stored_point *row = &sweep->points[point];
        cw_html(to, "\n<tr><td class=text>%s", cw_parameter_value(sweep, point, last));
        for (size_t i = 0; i < last; i++)
            cw_html(to, "<td>%s", cw_parameter_value(sweep, point, i));
        if (row->trouble)
            cw_html(to, "<td class=text colspan=%d>%s", (int)sweep->metric_count,
                    json_string_value(row->trouble));
        for (size_t i = 0; !row->trouble && i < sweep->metric_count; i++)
            cw_html(to, "<td>%s", cw_exact(row->metrics[i]).text);
        cw_html(to, "<td class=note><code>%s</code>", cw_json_field(row->planned, "id"));
    }
    cw_html(to, "\n</table></div>\n");
}

static void print_page(const drawing *page, const char *folder)
{
    const cw_stored_sweep *sweep = page->sweep;
    cw_html_begin(page->to, folder);
    cw_html(page->to, "<p class=note>A sweep of %s points, planned by cowarp %s\n",
            cw_exact((double)sweep->point_count).text, cw_json_field(sweep->plan, "version"));
    if (sweep->troubled_count)
        cw_html(page->to, "<p class=alert>%s failed or missing, and left out of the charts.</p>\n",
                cw_exact((double)sweep->troubled_count).text);
    for (size_t i = 0; i + 1 < page->parameter_count; i++)
        if (page->parameters[i].count > 1)
            print_parameter(page, &page->parameters[i]);
    if (page->parameters[page->parameter_count - 1].stride == 1)
        print_workloads(page);
    print_points(page);
    cw_html_end(page->to);
}

bool cw_sweep_page_print(const char *folder, const char *const *metrics, size_t metric_count,
                         FILE *to, cw_error *error)
{
    cw_stored_sweep sweep = {0};
    drawing page = {.to = to, .sweep = &sweep};
    bool ready = cw_stored_sweep_read(&sweep, folder, metrics, metric_count, error) &&
                 (find_parameters(&page) ||
                  cw_fail(error, "%.1500s: its points are not every combination of its values",
                          cw_path_in(folder, CW_SWEEP_FILE).text));
    if (ready) {
        page.names = calloc(sweep.point_count, sizeof *page.names);
        page.line = calloc(sweep.point_count, sizeof *page.line);
        page.column = calloc(sweep.point_count, sizeof *page.column);
        ready = page.names && page.line && page.column;
        if (ready)
            print_page(&page, folder);
        else
            cw_fail(error, "out of memory");
    }
    free(page.names);
    free(page.line);
    free(page.column);
    cw_stored_sweep_release(&sweep);
    return ready;
}
