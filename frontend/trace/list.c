#include "frontend/trace/list.h"

#include "frontend/base/say.h"
#include "frontend/trace/lines.h"
#include "gpu_model/array.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <unistd.h>

static bool starts_with(cw_span text, const char *word)
{
    return text.length >= strlen(word) && strncasecmp(text.start, word, strlen(word)) == 0;
}

static bool add_copy(trace_list *list, cw_span fields, uint64_t line, cw_error *error)
{
    trace_copy copy = {.line = line};
    (void)cw_span_cut(&fields, ',');
    const cw_span address = fields.start ? cw_span_trim(cw_span_cut(&fields, ',')) : fields;
    if (!fields.start)
        return cw_fail(error, "a copy is written MemcpyHtoD,ADDRESS,BYTES");
    if (!cw_trace_hex_of(address, &copy.address))
        return cw_trace_unexpected(address, "the copy's address", error);
    const cw_span bytes = cw_span_trim(fields);
    if (!cw_trace_decimal_of(bytes, &copy.bytes) || copy.bytes > INT64_MAX)
        return cw_trace_unexpected(bytes, "the copy's size", error);
    if (!cw_array_make_room(&list->copies, &list->copy_capacity, list->copy_count, sizeof copy))
        return cw_fail(error, "out of memory");
    list->copies[list->copy_count++] = copy;
    return true;
}

static bool add_launch(trace_list *list, cw_span file, cw_error *error)
{
    const char *slash = file.start[0] == '/' ? NULL : strrchr(list->path, '/');
    trace_launch launch = {.copies_before = list->copy_count};
    if (!cw_array_make_room(&list->launches, &list->launch_capacity, list->launch_count,
                            sizeof launch) ||
        asprintf(&launch.path, "%.*s%.*s", slash ? (int)(slash + 1 - list->path) : 0, list->path,
                 (int)file.length, file.start) < 0)
        return cw_fail(error, "out of memory");
    list->launches[list->launch_count++] = launch;
    return access(launch.path, R_OK) == 0 ||
           cw_fail(error, "cannot read the kernel file %.1000s: %s", launch.path, strerror(errno));
}

static void warn_of_odd_line(trace_list *list, cw_span text, uint64_t line)
{
    if (list->told_of_odd_lines)
        return;
    list->told_of_odd_lines = true;
    cw_error cause;
    cw_trace_unexpected(text, "a kernel's file or MemcpyHtoD", &cause);
    cw_say("warning: %s:%" PRIu64 ": %s; such lines are skipped", list->path, line, cause.text);
}

// Accel-Sim skips every line that it does not know. Here that is silent only for those that cannot
// be a kernel whose name has been damaged: comments, and records with fields, such as MemcpyDtoH's.
static bool add_line(trace_list *list, cw_span text, uint64_t line, cw_error *error)
{
    if (starts_with(text, "MemcpyHtoD"))
        return add_copy(list, text, line, error);
    if (starts_with(text, "-kernel"))
        return cw_fail(error, "this is a kernel's trace; give the kernelslist.g that names it");
    if (text.start[0] == '#' || text.start[0] == ';' || starts_with(text, "//") ||
        (!starts_with(text, "kernel") && memchr(text.start, ',', text.length)))
        return true;
    if (starts_with(text, "kernel") || memmem(text.start, text.length, ".trace", 6))
        return add_launch(list, text, error);
    warn_of_odd_line(list, text, line);
    return true;
}

bool cw_trace_list_load(trace_list *list, const char *path, cw_error *error)
{
    *list = (trace_list){.path = path};
    cw_error cause;
    trace_lines *lines = cw_trace_lines_open(path, UINT64_MAX, &cause);
    if (!lines)
        return cw_fail(error, "cannot read the list %.1000s: %.900s", path, cause.text);
    trace_cursor line;
    trace_found found;
    while ((found = cw_trace_lines_next(lines, &line, &cause)) == TRACE_FOUND &&
           add_line(list, (cw_span){line.at, (size_t)(line.end - line.at)},
                    cw_trace_lines_number(lines), &cause))
        continue;
    if (found != TRACE_END)
        cw_fail(error, "%.500s:%" PRIu64 ": %.1400s", path, cw_trace_lines_number(lines),
                cause.text);
    cw_trace_lines_close(lines);
    return found == TRACE_END &&
           (list->launch_count || cw_fail(error, "%.1000s names no kernel's file", path));
}

void cw_trace_list_release(trace_list *list)
{
    for (size_t i = 0; i < list->launch_count; i++) {
        free(list->launches[i].path);
        free(list->launches[i].name);
    }
    free(list->launches);
    free(list->copies);
}
