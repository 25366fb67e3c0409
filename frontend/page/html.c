#include "frontend/page/html.h"

#include "frontend/config/options.h"
#include "frontend/report/json_file.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static const char style[] =
    ":root{color-scheme:light dark;--page:#fff;--ink:#1b1f24;--soft:#5b6570;--rule:#dde1e6;"
    "--panel:#f4f6f8}\n"
    "@media(prefers-color-scheme:dark){:root{--page:#15181c;--ink:#e4e7eb;--soft:#9aa4af;"
    "--rule:#343a42;--panel:#1f242a}}\n"
    "body{font:14px/1.45 system-ui,sans-serif;background:var(--page);color:var(--ink);"
    "max-width:1180px;margin:24px auto;padding:0 20px;overflow-wrap:break-word}\n"
    "h1{font-size:24px;margin:0}h2{font-size:19px;margin:32px 0 8px;padding-top:12px;"
    "border-top:1px solid var(--rule)}h3{font-size:14px;margin:16px 0 6px}\n"
    "a{color:inherit}p{margin:6px 0}.note,footer,th,small{color:var(--soft);font-weight:400}"
    "footer{margin:32px 0}summary{cursor:pointer;margin:10px 0}\n"
    ".verdict,.alert{background:var(--panel);padding:8px 12px;border-left:4px solid #2f7ed8}"
    ".alert{border-color:#d9534f}\n"
    ".tiles{display:flex;flex-wrap:wrap;gap:8px;margin:12px 0}.tiles div{flex:1 0 110px;"
    "background:var(--panel);padding:8px 12px;color:var(--soft)}"
    ".tiles b{display:block;font-size:20px;color:var(--ink);white-space:nowrap}\n"
    ".grid{display:grid;gap:4px 28px;"
    "grid-template-columns:repeat(auto-fill,minmax(min(340px,100%),1fr))}"
    ".grid.two{grid-template-columns:repeat(auto-fill,minmax(min(460px,100%),1fr))}\n"
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%;"
    "font-variant-numeric:tabular-nums}th,td{padding:2px 8px;text-align:right;white-space:nowrap;"
    "border-bottom:1px solid var(--rule)}th:first-child,td:first-child,.text{text-align:left}"
    "td.text{white-space:normal;overflow-wrap:anywhere;min-width:9em}code{font-size:12.5px}\n"
    ".bar{width:45%}.bar div{display:flex;align-items:center;gap:8px;min-width:130px}"
    ".bar span{min-width:3.6em}.bar .stack{flex:1;min-width:0;gap:0}\n"
    ".stack{display:flex;height:12px;background:var(--panel);min-width:120px}"
    "i{display:block;height:12px;background:var(--c)}\n"
    ".legend span{margin-right:14px;display:inline-block;max-width:100%}"
    ".legend i{display:inline-block;width:12px;margin-right:5px;vertical-align:-1px}\n"
    "figure{margin:0}svg{width:100%;font-size:11px}svg text{fill:var(--soft)}"
    "svg line{stroke:var(--rule)}svg path{fill:none;stroke:var(--c);stroke-width:1.8}"
    "svg rect,svg circle{fill:var(--c)}svg .hollow{fill:var(--page);stroke:var(--c);"
    "stroke-width:1.8}\n"
    ".c0{--c:#2f7ed8}.c1{--c:#e69f00}.c2{--c:#d9534f}.c3{--c:#9467bd}.c4{--c:#17a2a8}"
    ".c5{--c:#3ca951}.c6{--c:#e377c2}.c7{--c:#9c6b4e}.c8{--c:#b5b520}.c9{--c:#7fb8e6}"
    ".c10{--c:#aab1b9}\n";

// What is not UTF-8 is spelled as in the statistics.
static void escape(FILE *to, const char *text)
{
    json_t *valid = cw_json_text(text);
    for (const char *at = json_string_value(valid); at && *at; at++) {
        if (strchr("<>&\"'", *at))
            (void)fprintf(to, "&#%d;", *at);
        else
            (void)fputc((unsigned char)*at < ' ' ? ' ' : *at, to);
    }
    json_decref(valid);
}

void cw_html(FILE *to, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%' || *++format == '%')
            (void)fputc(*format, to);
        else if (*format == 's')
            escape(to, va_arg(arguments, const char *));
        else if (*format == 'd')
            (void)fprintf(to, "%d", va_arg(arguments, int));
        else
            (void)fprintf(to, "%.1f", va_arg(arguments, double));
    }
    va_end(arguments);
}

void cw_html_begin(FILE *to, const char *title)
{
    cw_html(to,
            "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=Content-Security-Policy "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<title>%s - cowarp</title>\n<style>\n",
            title);
    (void)fputs(style, to);
    cw_html(to, "</style>\n<h1>%s</h1>\n", title);
}

void cw_html_end(FILE *to)
{
    cw_html(to, "<footer>Made by cowarp " CW_VERSION ".</footer>\n</html>\n");
}

__attribute__((format(printf, 2, 3))) static cw_figure_text figure(double value, const char *format,
                                                                   ...)
{
    cw_figure_text made = {"–"};
    va_list arguments;
    va_start(arguments, format);
    if (isfinite(value))
        (void)vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

cw_figure_text cw_exact(double value)
{
    if (!(value >= 0 && value < 0x1p53) || (value < 1000 && value != floor(value)))
        return figure(value, "%.4g", value);
    const cw_figure_text digits = figure(value, "%.0f", value);
    cw_figure_text grouped = {""};
    char *end = grouped.text;
    for (const char *digit = digits.text; *digit; digit++) {
        if (digit != digits.text && strlen(digit) % 3 == 0)
            *end++ = ',';
        *end++ = *digit;
    }
    return grouped;
}

cw_figure_text cw_rounded(double value)
{
    static const char *const prefixes[] = {"", " k", " M", " G", " T", " P", " E"};
    size_t prefix = 0;
    for (; fabs(value) >= 999.5 && prefix + 1 < CW_COUNT_OF(prefixes); prefix++)
        value /= 1000;
    return figure(value, "%.3g%s", value, prefixes[prefix]);
}

cw_figure_text cw_percent(double share)
{
    return figure(share, "%.1f%%", 100 * share);
}

cw_figure_text cw_change(double from, double to)
{
    const double ratio = to / from;
    if (from == to)
        return (cw_figure_text){"same"};
    return ratio >= 10
               ? figure(ratio, "×%s", cw_rounded(ratio).text)
               : figure(ratio, fabs(ratio - 1) < 0.001 ? "%+.1g%%" : "%+.1f%%", 100 * (ratio - 1));
}

void cw_html_tile(FILE *to, const char *caption, const char *figure_text)
{
    cw_html(to, "<div><b>%s</b>%s</div>\n", figure_text, caption);
}

void cw_html_segment(FILE *to, double share, int colour, const char *name)
{
    if (share > 0)
        cw_html(to, "<i class=c%d style=\"width:%f%%\" title=\"%s\"></i>", colour,
                100 * fmin(share, 1), name);
}

void cw_html_bar_cell(FILE *to, double share, int colour, const char *text)
{
    cw_html(to, "<td class=bar><div><div class=stack>");
    cw_html_segment(to, share, colour, text);
    cw_html(to, "</div><span>%s</span></div>", text);
}

void cw_html_key(FILE *to, int colour, const char *name)
{
    cw_html(to, "<span><i class=c%d></i>%s</span>", colour, name);
}
