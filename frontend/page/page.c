#include "frontend/page/page.h"

#include "frontend/page/comparison_page.h"
#include "frontend/page/run_page.h"
#include "frontend/page/sweep_page.h"
#include "frontend/sweep/folder.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool exists(cw_path path)
{
    return access(path.text, F_OK) == 0;
}

// A sweep is named by its folder, or by one of the two files at its top.
static bool find_sweep(const char *path, cw_path *folder)
{
    cw_path copy = cw_path_in("", path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const bool is_file = !strcmp(name, CW_RESULTS_FILE) || !strcmp(name, CW_SWEEP_FILE);
    *folder = is_file ? cw_path_in("", dirname(copy.text)) : copy;
    return exists(cw_path_in(folder->text, CW_SWEEP_FILE));
}

static bool read_run(cw_stored_run *run, const char *path, cw_error *error)
{
    const cw_path of_point = cw_path_in(path, CW_STATS_FILE);
    cw_path folder;
    if (find_sweep(path, &folder))
        return cw_fail(error, "%.1000s is a sweep, which has a page to itself", path);
    return cw_stored_run_read(run, exists(of_point) ? of_point.text : path, error);
}

static bool print_runs(const cw_page_request *request, FILE *to, cw_error *error)
{
    const size_t count = request->path_count;
    if (!count)
        return cw_fail(error, "the statistics are missing: cowarp report STATS... [--out FILE]");
    if (request->metric_count)
        return cw_fail(error, "--metric does nothing but for a sweep's folder");
    if (count > CW_MOST_COMPARED_RUNS)
        return cw_fail(error, "a page compares at most %d runs; for more, use 'cowarp sweep'",
                       CW_MOST_COMPARED_RUNS);
    cw_stored_run *runs = calloc(count, sizeof *runs);
    bool read = runs || cw_fail(error, "out of memory");
    for (size_t i = 0; runs && read && i < count; i++)
        read = read_run(&runs[i], request->paths[i], error);
    if (read && count == 1)
        cw_run_page_print(runs, request->quotes_sources, to);
    else if (read)
        cw_comparison_page_print(runs, count, to);
    for (size_t i = 0; runs && i < count; i++)
        cw_stored_run_release(&runs[i]);
    free(runs);
    return read;
}

bool cw_page_print(const cw_page_request *request, FILE *to, cw_error *error)
{
    cw_path folder;
    const bool is_sweep = request->path_count == 1 && find_sweep(request->paths[0], &folder);
    if (request->quotes_sources && (is_sweep || request->path_count > 1))
        return cw_fail(error, "--sources does nothing but for one run");
    return is_sweep ? cw_sweep_page_print(folder.text, request->metrics, request->metric_count, to,
                                          error)
                    : print_runs(request, to, error);
}
