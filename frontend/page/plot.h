// A chart in SVG. A point that is not known, or is off a logarithmic axis, is left out.
#ifndef CW_PLOT_H
#define CW_PLOT_H

#include "frontend/page/html.h"

typedef struct cw_ruler {
    const char *title;
    double least, most;
    enum { CW_LINEAR, CW_BY_TENS, CW_BY_FOURS, CW_NAMED } kind;
    const char *const *names; // of the values 0 to `most`
} cw_ruler;

typedef struct cw_plot {
    FILE *to;
    cw_ruler x, y;
} cw_plot;

typedef struct cw_xy {
    double x, y;
} cw_xy;

// Widens the rulers to round numbers.
cw_plot cw_plot_begin(FILE *to, const char *title, cw_ruler x, cw_ruler y);
void cw_plot_end(const cw_plot *plot);

// A `tip` shows when the pointer is over the mark.
void cw_plot_line(const cw_plot *plot, const cw_xy *points, size_t count, int colour,
                  const char *tip);
void cw_plot_dot(const cw_plot *plot, cw_xy at, int colour, bool hollow, const char *tip);
void cw_plot_column(const cw_plot *plot, double left, cw_xy top_right, int colour, const char *tip);

// Above the point, and ending there unless it `begins`.
void cw_plot_label(const cw_plot *plot, cw_xy at, bool begins, const char *text);

#endif
