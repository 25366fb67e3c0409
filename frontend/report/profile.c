#include "frontend/report/profile.h"

#include "frontend/report/json_file.h"
#include "gpu_model/array.h"

#include <errno.h>
#include <search.h>
#include <string.h>

// Its texts are the profile's own, so equal ones are the same pointer.
typedef struct cw_profile_row {
    const char *kernel, *text;
    cw_source_line place, source, caller;
    cw_inst_costs costs;
} row;

typedef int comparison(const void *, const void *);

void cw_profile_release(cw_profile *profile)
{
    tdestroy(profile->texts, free);
    free(profile->rows);
}

static int compare_texts(const void *a, const void *b)
{
    return a == b ? 0 : !a ? -1 : !b ? 1 : strcmp(a, b);
}

static int compare_places(cw_source_line a, cw_source_line b)
{
    const int order = compare_texts(a.file, b.file);
    return order ? order : (a.line > b.line) - (a.line < b.line);
}

static int compare_sources(const void *left, const void *right)
{
    const row *a = left, *b = right;
    const int order = compare_places(a->source, b->source);
    return order ? order : compare_places(a->caller, b->caller);
}

static int compare_lines(const void *left, const void *right)
{
    const row *a = left, *b = right;
    int order = compare_texts(a->kernel, b->kernel);
    order = order ? order : compare_places(a->place, b->place);
    order = order ? order : compare_texts(a->text, b->text);
    return order ? order : compare_sources(a, b);
}

// Sorts the rows and sums those that are equal. Returns how many are left.
static size_t merge(row *rows, size_t count, comparison *compare)
{
    if (!count)
        return 0;
    qsort(rows, count, sizeof *rows, compare);
    row *last = rows;
    for (const row *next = rows + 1; next < rows + count; next++) {
        if (compare(last, next) == 0)
            cw_inst_costs_add(&last->costs, &next->costs);
        else
            *++last = *next;
    }
    return (size_t)(last - rows) + 1;
}

static const char *keep(cw_profile *profile, const char *text, size_t most_bytes)
{
    if (!text)
        return NULL;
    char *copy = strndup(text, most_bytes);
    char *const *kept = copy ? tsearch(copy, &profile->texts, compare_texts) : NULL;
    if (!kept || *kept != copy)
        free(copy);
    profile->out_of_memory |= !kept;
    return kept ? *kept : NULL;
}

static cw_source_line keep_place(cw_profile *profile, cw_source_line place)
{
    return (cw_source_line){keep(profile, place.file, SIZE_MAX), place.line};
}

// A trace brings its rows again with each launch, so they are merged before more room is taken.
static bool make_room(cw_profile *profile)
{
    if (profile->count < profile->capacity)
        return true;
    profile->count = merge(profile->rows, profile->count, compare_lines);
    return 2 * profile->count < profile->capacity ||
           cw_array_make_room(&profile->rows, &profile->capacity, profile->capacity, sizeof(row));
}

void cw_profile_add(cw_profile *profile, const cw_kernel *kernel, uint32_t inst,
                    const cw_inst_costs *costs)
{
    if (!make_room(profile)) {
        profile->out_of_memory = true;
        return;
    }
    const cw_origin origin = kernel->origin_of(kernel, inst);
    profile->rows[profile->count++] = (row){
        .kernel = keep(profile, kernel->name, SIZE_MAX),
        .text = keep(profile, origin.text, origin.text_bytes),
        .place = keep_place(profile, origin.place),
        .source = keep_place(profile, origin.source),
        .caller = keep_place(profile, origin.caller),
        .costs = *costs,
    };
}

static json_t *place_object(cw_source_line place)
{
    return json_pack("{sosI}", "file", cw_json_text(place.file), "line", (json_int_t)place.line);
}

static json_t *with_costs(json_t *object, const row *line)
{
    const cw_inst_costs *costs = &line->costs;
    if (line->caller.file)
        cw_json_put(&object, "inlined_at", place_object(line->caller));
    cw_json_put(&object, "executions", cw_json_number(costs->executions));
    cw_json_put(&object, "issued", cw_json_number(costs->issued));
    cw_json_put(&object, "stalls", json_object());
#define X(context, id, name, what)    \
    if (costs->stalls[CW_STALL_##id]) \
        cw_json_put(&object, "stalls." #name, cw_json_number(costs->stalls[CW_STALL_##id]));
    CW_STALLS(X, )
#undef X
    cw_json_put(&object, "sectors", cw_json_number(costs->sectors));
    cw_json_put(&object, "bank_conflicts", cw_json_number(costs->bank_conflicts));
    return object;
}

static json_t *line_object(const row *line)
{
    json_t *object = line->place.file ? place_object(line->place)
                                      : json_pack("{sI}", "pc", (json_int_t)line->place.line);
    cw_json_put(&object, "text", cw_json_text(line->text));
    if (line->source.file)
        cw_json_put(&object, "source", place_object(line->source));
    return with_costs(object, line);
}

// The rows are of no more use after this.
static bool emit_kernel(row *rows, size_t count, FILE *to)
{
    bool written = cw_json_emit(to, "{\"name\": ", cw_json_text(rows->kernel), 0) &&
                   fputs(", \"lines\": [", to) >= 0;
    for (size_t i = 0; written && i < count; i++)
        written = cw_json_emit(to, i ? ",\n    " : "\n    ", line_object(&rows[i]), 0);
    written = written && fputs("\n  ], \"source_lines\": [", to) >= 0;
    const size_t sources = merge(rows, count, compare_sources);
    for (size_t i = 0; written && rows[sources - 1].source.file && i < sources; i++)
        written = cw_json_emit(to, i ? ",\n    " : "\n    ",
                               with_costs(place_object(rows[i].source), &rows[i]), 0);
    return written && fputs("]}", to) >= 0;
}

bool cw_profile_emit(cw_profile *profile, FILE *to)
{
    const size_t count = merge(profile->rows, profile->count, compare_lines);
    profile->count = 0;
    if (profile->out_of_memory)
        errno = ENOMEM;
    bool written = !profile->out_of_memory && fputs("[", to) >= 0;
    for (size_t first = 0, end = 0; written && first < count; first = end) {
        while (end < count && profile->rows[end].kernel == profile->rows[first].kernel)
            end++;
        written = fputs(first ? ",\n  " : "\n  ", to) >= 0 &&
                  emit_kernel(profile->rows + first, end - first, to);
    }
    return written && fputs("\n]", to) >= 0;
}
