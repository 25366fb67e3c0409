// The pieces that pages are made of. A failed write shows in the stream's error flag.
#ifndef CW_HTML_H
#define CW_HTML_H

#include "gpu_model/basics.h"

#include <stdio.h>

enum { CW_COLOURS = 10, CW_GREY = CW_COLOURS };

// As printf, with %s, %d and %f alone. Only the format is markup: a %s is escaped.
void cw_html(FILE *to, const char *format, ...) __attribute__((format(printf, 2, 3)));

void cw_html_begin(FILE *to, const char *title);
void cw_html_end(FILE *to);

// Each of these is a dash for NAN, which stands for what is not known.
typedef struct cw_figure_text {
    char text[40];
} cw_figure_text;

cw_figure_text cw_exact(double value);            // 1,234,567
cw_figure_text cw_rounded(double value);          // 1.23 M
cw_figure_text cw_percent(double share);          // 12.3%
cw_figure_text cw_change(double from, double to); // +12.3%

// A large figure with a caption, within a <div class=tiles>.
void cw_html_tile(FILE *to, const char *caption, const char *figure);

// A table's cell with a bar, and the text beside it.
void cw_html_bar_cell(FILE *to, double share, int colour, const char *text);

// A part of a <div class=stack>.
void cw_html_segment(FILE *to, double share, int colour, const char *name);

// An entry of a <p class=legend>.
void cw_html_key(FILE *to, int colour, const char *name);

#endif
