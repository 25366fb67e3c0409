// A kernel's costs by source line and by line of PTX or SASS.
#include "bridge/text_file.h"
#include "frontend/page/sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    COSTLIEST_LINES = 12,
    MOST_LISTED_LINES = 2000,
    MOST_SOURCE_MIB = 16,
    MOST_QUOTED_BYTES = 200
};

#define X(context, id, name, what) "stalls." #name,
static const char *const slot_entries[] = {"issued", CW_STALLS(X, )};
#undef X

typedef struct listing {
    FILE *to;
    double all_slots, most_slots;
    bool of_source, quotes_sources;
} listing;

double cw_line_slots(const json_t *line)
{
    double slots = 0;
    for (size_t i = 0; i < CW_COUNT_OF(slot_entries); i++)
        slots += fmax(cw_number_in(line, slot_entries[i]), 0);
    return slots;
}

static void print_place(FILE *to, const json_t *place)
{
    const char *file = cw_text_in(place, "file"), *slash = strrchr(file, '/');
    if (!*file)
        cw_html(to, "no source line");
    else
        cw_html(to, "<span title=\"%s\">%s:%d</span>", file, slash ? slash + 1 : file,
                (int)cw_word_in(place, "line"));
}

// Nothing if the file is not there to be read.
static void print_source_text(FILE *to, const json_t *place)
{
    const char *path = cw_text_in(place, "file");
    struct stat status;
    char *text = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                     ? cw_long_text_file_read(path, "source file", MOST_SOURCE_MIB, &(cw_error){0})
                     : NULL;
    char *line = text;
    for (uint32_t left = cw_word_in(place, "line"); line && left > 1; left--)
        line = (line = strchr(line, '\n')) ? line + 1 : NULL;
    if (line) {
        line += strspn(line, " \t");
        line[cw_min(strcspn(line, "\r\n"), MOST_QUOTED_BYTES)] = '\0';
        cw_html(to, "<code>%s</code> ", line);
    }
    free(text);
}

static void print_origin(const listing *list, const json_t *line)
{
    FILE *to = list->to;
    const json_t *source = json_object_get(line, "source"), *pc = json_object_get(line, "pc");
    const json_t *caller = json_object_get(line, "inlined_at");
    cw_html(to, "<tr><td>");
    if (list->of_source)
        print_place(to, line);
    else if (pc)
        (void)fprintf(to, "0x%04x", cw_word_in(line, "pc"));
    else
        cw_html(to, "<span title=\"%s\">%d</span>", cw_text_in(line, "file"),
                (int)cw_word_in(line, "line"));
    cw_html(to, "<td class=text>");
    if (!list->of_source)
        cw_html(to, "<code>%s</code> ", cw_text_in(line, "text"));
    else if (list->quotes_sources)
        print_source_text(to, line);
    if (source || caller) {
        cw_html(to, "<small>%s", source ? "" : "inlined at ");
        print_place(to, source ? source : caller);
        cw_html(to, "</small>");
    }
}

static void print_line(const listing *list, const json_t *line)
{
    FILE *to = list->to;
    print_origin(list, line);
    cw_html(to, "<td>%s<td><div class=stack>",
            cw_percent(cw_line_slots(line) / list->all_slots).text);
    for (size_t i = 0; i < CW_COUNT_OF(slot_entries); i++)
        cw_html_segment(to, cw_number_in(line, slot_entries[i]) / list->most_slots, (int)i,
                        slot_entries[i]);
    const double executions = cw_number_in(line, "executions");
    const double sectors = cw_number_in(line, "sectors"),
                 conflicts = cw_number_in(line, "bank_conflicts");
    cw_html(to, "</div><td>%s<td>%s<td>%s\n", cw_exact(cw_number_in(line, "issued")).text,
            !(sectors > 0)    ? ""
            : list->of_source ? cw_exact(sectors).text
                              : cw_rounded(sectors / executions).text,
            conflicts > 0 ? cw_exact(conflicts).text : "");
}

static void print_table(const listing *list, const json_t *const *lines, size_t count)
{
    cw_html(list->to,
            "<div class=wide><table>\n<tr><th>line<th><th>slots<th style=\"width:22%%\">"
            "<th>issued<th>%s<th>bank conflicts\n",
            list->of_source ? "sectors" : "sectors each");
    for (size_t i = 0; i < count; i++)
        print_line(list, lines[i]);
    cw_html(list->to, "</table></div>\n");
}

// Keeps `best` in falling order.
static void offer(const json_t *best[COSTLIEST_LINES + 1], size_t *count, const json_t *line)
{
    size_t place = *count;
    for (; place && cw_line_slots(best[place - 1]) < cw_line_slots(line); place--)
        best[place] = best[place - 1];
    best[place] = line;
    *count = cw_min(*count + 1, COSTLIEST_LINES);
}

static void print_listing(listing list, const char *what, const json_t *array)
{
    const json_t *best[COSTLIEST_LINES + 1], *in_order[MOST_LISTED_LINES];
    const size_t count = json_array_size(array), listed = cw_min(count, MOST_LISTED_LINES);
    size_t best_count = 0;
    for (size_t i = 0; i < count; i++)
        offer(best, &best_count, json_array_get(array, i));
    if (!best_count)
        return;
    list.most_slots = cw_line_slots(best[0]);
    cw_html(list.to, "<h3>The costliest %s</h3>\n", what);
    print_table(&list, best, best_count);
    if (count == best_count)
        return;
    for (size_t i = 0; i < listed; i++)
        in_order[i] = json_array_get(array, i);
    cw_html(list.to, "<details><summary>%s %s %s, in order</summary>\n",
            listed < count ? "The first" : "All", cw_exact((double)listed).text, what);
    print_table(&list, in_order, listed);
    cw_html(list.to, "</details>\n");
}

void cw_print_profile(FILE *to, const json_t *profile, bool quotes_sources)
{
    const json_t *lines = json_object_get(profile, "lines");
    listing list = {.to = to, .of_source = true, .quotes_sources = quotes_sources};
    for (size_t i = 0; i < json_array_size(lines); i++)
        list.all_slots += cw_line_slots(json_array_get(lines, i));
    print_listing(list, "source lines", json_object_get(profile, "source_lines"));
    list.of_source = false;
    const bool is_traced = json_object_get(json_array_get(lines, 0), "pc");
    print_listing(list, is_traced ? "instructions" : "lines of PTX", lines);
}
