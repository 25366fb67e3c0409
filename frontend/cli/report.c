#include "frontend/cli/report.h"

#include "frontend/base/output_file.h"
#include "frontend/page/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// Returns how many there are. `values` has room for every option.
static size_t list_values(const cw_command_line *given, cw_option_id id, const char **values)
{
    size_t count = 0;
    for (size_t i = 0; i < given->count; i++)
        if (given->in_order[i].id == id)
            values[count++] = given->in_order[i].value;
    return count;
}

static bool write_page(const cw_page_request *request, const char *path, cw_error *error)
{
    if (!path || strcmp(path, "-") == 0)
        return cw_page_print(request, stdout, error);
    for (size_t i = 0; i < request->path_count; i++)
        if (cw_output_is_same(path, request->paths[i]))
            return cw_fail(error, "--out %.1000s would replace what the page is made from", path);
    cw_output_file file;
    if (cw_output_open(&file, path)) {
        const bool printed = cw_page_print(request, file.stream, error);
        if (cw_output_close(&file, printed) || !printed)
            return printed;
    }
    return cw_fail(error, "cannot write the page to '%s': %s", path, strerror(errno));
}

bool cw_command_report(const cw_arguments *arguments, cw_error *error)
{
    const cw_command_line *given = &arguments->given;
    const char **values = calloc(given->count + 1, sizeof *values);
    if (!values)
        return cw_fail(error, "out of memory");
    cw_page_request request = {.paths = values,
                               .path_count = list_values(given, CW_OPTION_STATS, values),
                               .quotes_sources = given->last[CW_OPTION_SOURCES] != NULL};
    request.metrics = values + request.path_count;
    request.metric_count = list_values(given, CW_OPTION_METRIC, values + request.path_count);
    const bool written = write_page(&request, given->last[CW_OPTION_PAGE], error);
    free(values);
    return written;
}
