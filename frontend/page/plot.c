#include "frontend/page/plot.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 420, HEIGHT = 250, LEFT = 58, RIGHT = 400, TOP = 12, BOTTOM = 208 };
enum { MOST_TICKS = 6, LETTERS_ACROSS = 52 };

static bool is_logarithmic(const cw_ruler *ruler)
{
    return ruler->kind == CW_BY_TENS || ruler->kind == CW_BY_FOURS;
}

// A ruler's ticks are at multiples of a step, on this scale.
static double to_scale(const cw_ruler *ruler, double value)
{
    return ruler->kind == CW_BY_TENS    ? log10(value)
           : ruler->kind == CW_BY_FOURS ? log2(value) / 2
                                        : value;
}

static double from_scale(const cw_ruler *ruler, double place)
{
    return is_logarithmic(ruler) ? pow(ruler->kind == CW_BY_TENS ? 10 : 4, place) : place;
}

static double name_step(const cw_ruler *ruler)
{
    size_t longest = 0;
    for (size_t i = 0; i <= (size_t)ruler->most; i++)
        longest = cw_max(longest, strlen(ruler->names[i]));
    return ceil((ruler->most + 1) * (double)(cw_min(longest, LETTERS_ACROSS / 4) + 1) /
                LETTERS_ACROSS);
}

static double step_of(const cw_ruler *ruler)
{
    if (ruler->kind == CW_NAMED)
        return name_step(ruler);
    const double least =
        (to_scale(ruler, ruler->most) - to_scale(ruler, ruler->least)) / MOST_TICKS;
    if (is_logarithmic(ruler))
        return ceil(least * (1 - 1e-9));
    const double power = pow(10, floor(log10(least))), ratio = least / power * (1 - 1e-9);
    return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

static cw_ruler widen(cw_ruler ruler)
{
    if (ruler.kind == CW_NAMED)
        return ruler;
    if (!isfinite(to_scale(&ruler, ruler.least)))
        ruler.least = is_logarithmic(&ruler);
    if (!(ruler.most > ruler.least) || !isfinite(ruler.most))
        ruler.most = from_scale(&ruler, to_scale(&ruler, ruler.least) + 1);
    const double step = is_logarithmic(&ruler) ? 1 : step_of(&ruler);
    ruler.least = from_scale(&ruler, floor(to_scale(&ruler, ruler.least) / step) * step);
    ruler.most = from_scale(&ruler, ceil(to_scale(&ruler, ruler.most) / step) * step);
    return ruler;
}

static double share_of(const cw_ruler *ruler, double value)
{
    if (ruler->kind == CW_NAMED)
        return (value + 0.5) / (ruler->most + 1);
    const double least = to_scale(ruler, ruler->least);
    return (to_scale(ruler, value) - least) / (to_scale(ruler, ruler->most) - least);
}

static cw_xy place_of(const cw_plot *plot, cw_xy point)
{
    return (cw_xy){LEFT + share_of(&plot->x, point.x) * (RIGHT - LEFT),
                   BOTTOM - share_of(&plot->y, point.y) * (BOTTOM - TOP)};
}

static bool is_drawn(cw_xy place)
{
    return isfinite(place.x) && isfinite(place.y);
}

// The end of a long name, which is where paths differ.
static cw_figure_text short_name(const char *name)
{
    const size_t length = strlen(name), room = LETTERS_ACROSS / 4;
    const char *end = length > room ? name + length - room + 1 : name;
    while ((*end & 0xc0) == 0x80)
        end++;
    cw_figure_text text;
    (void)snprintf(text.text, sizeof text.text, "%s%s", end == name ? "" : "…", end);
    return text;
}

static void draw_ticks(const cw_plot *plot, const cw_ruler *ruler)
{
    const double step = step_of(ruler), first = ceil(to_scale(ruler, ruler->least) / step - 1e-9);
    for (int tick = 0; tick <= LETTERS_ACROSS; tick++) {
        const double value = from_scale(ruler, (first + tick) * step);
        if (!(value <= ruler->most * (1 + 1e-9)))
            break;
        const cw_figure_text text = ruler->kind == CW_NAMED
                                        ? short_name(ruler->names[(size_t)value])
                                    : ruler->kind == CW_BY_FOURS ? cw_exact(value)
                                                                 : cw_rounded(value);
        const cw_xy at = place_of(plot, (cw_xy){value, value});
        if (ruler == &plot->x)
            cw_html(
                plot->to,
                "<line x1=%f x2=%f y1=%d y2=%d /><text x=%f y=%d text-anchor=middle>%s</text>\n",
                at.x, at.x, TOP, BOTTOM + 3, at.x, BOTTOM + 16, text.text);
        else
            cw_html(plot->to,
                    "<line x1=%d x2=%d y1=%f y2=%f /><text x=%d y=%f text-anchor=end>%s</text>\n",
                    LEFT - 3, RIGHT, at.y, at.y, LEFT - 6, at.y + 4, text.text);
    }
}

cw_plot cw_plot_begin(FILE *to, const char *title, cw_ruler x, cw_ruler y)
{
    const cw_plot plot = {to, widen(x), widen(y)};
    cw_html(to, "<figure><h3>%s</h3><svg viewBox=\"0 0 %d %d\" role=img aria-label=\"%s\">\n",
            title, WIDTH, HEIGHT, title);
    draw_ticks(&plot, &plot.x);
    draw_ticks(&plot, &plot.y);
    cw_html(to,
            "<text x=%d y=%d text-anchor=middle>%s</text>"
            "<text transform=\"translate(10 %d) rotate(-90)\" text-anchor=middle>%s</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 34, x.title, (TOP + BOTTOM) / 2, y.title);
    return plot;
}

void cw_plot_end(const cw_plot *plot)
{
    cw_html(plot->to, "</svg></figure>\n");
}

void cw_plot_line(const cw_plot *plot, const cw_xy *points, size_t count, int colour,
                  const char *tip)
{
    cw_html(plot->to, "<path class=c%d d=\"", colour);
    bool is_down = false;
    for (size_t i = 0; i < count; i++) {
        const cw_xy at = place_of(plot, points[i]);
        if (is_drawn(at))
            cw_html(plot->to, "%s%f %f", is_down ? "L" : "M", at.x, at.y);
        is_down = is_drawn(at);
    }
    cw_html(plot->to, "\"><title>%s</title></path>\n", tip);
}

void cw_plot_dot(const cw_plot *plot, cw_xy at, int colour, bool hollow, const char *tip)
{
    const cw_xy place = place_of(plot, at);
    if (is_drawn(place))
        cw_html(plot->to, "<circle class=\"c%d%s\" cx=%f cy=%f r=3.4><title>%s</title></circle>\n",
                colour, hollow ? " hollow" : "", place.x, place.y, tip);
}

void cw_plot_column(const cw_plot *plot, double left, cw_xy top_right, int colour, const char *tip)
{
    const cw_xy from = place_of(plot, (cw_xy){left, top_right.y}), to = place_of(plot, top_right);
    const double width = to.x - from.x;
    if (is_drawn(from) && is_drawn(to) && to.y < BOTTOM)
        cw_html(plot->to, "<rect class=c%d x=%f y=%f width=%f height=%f><title>%s</title></rect>\n",
                colour, from.x, fmin(to.y, BOTTOM - 1), width > 3 ? width - 0.6 : width + 0.1,
                fmax(BOTTOM - to.y, 1), tip);
}

void cw_plot_label(const cw_plot *plot, cw_xy at, bool begins, const char *text)
{
    const cw_xy place = place_of(plot, at);
    if (is_drawn(place))
        cw_html(plot->to, "<text x=%f y=%f text-anchor=%s>%s</text>\n", place.x + (begins ? 4 : -4),
                place.y - 4, begins ? "start" : "end", text);
}
