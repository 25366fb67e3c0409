#include "frontend/sweep/sweep.h"

#include "frontend/base/say.h"
#include "frontend/sweep/folder.h"
#include "frontend/sweep/plan.h"
#include "frontend/sweep/results.h"
#include "frontend/sweep/runners.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int refuse(const cw_error *error)
{
    cw_say("%s", error->text);
    return CW_EXIT_FAILURE;
}

static int conclude(const char *folder, const json_t *sweep)
{
    cw_point_tally tally;
    cw_error error;
    if (!cw_results_write(folder, sweep, &tally, &error))
        return refuse(&error);
    cw_say("%s: %zu ok, %zu failed, %zu missing%s", cw_path_in(folder, CW_RESULTS_FILE).text,
           tally.ok, tally.failed, tally.missing,
           tally.missing ? "; run the sweep again to do those" : "");
    if (tally.missing)
        return CW_EXIT_FAILURE;
    return tally.failed ? CW_EXIT_POINTS_FAILED : 0;
}

int cw_sweep_collect(const char *folder)
{
    cw_error error;
    json_t *sweep = cw_folder_read_json(folder, CW_SWEEP_FILE, &error);
    const int status = sweep ? conclude(folder, sweep) : refuse(&error);
    json_decref(sweep);
    return status;
}

static bool is_for_a_sweep(const char *folder, cw_error *error)
{
    if (cw_folder_is_unused(folder))
        return true;
    if (access(cw_path_in(folder, CW_SWEEP_FILE).text, F_OK) != 0)
        return cw_fail(error, "%.1500s is neither a sweep nor an empty folder; give another --out",
                       folder);
    json_t *earlier = cw_folder_read_json(folder, CW_SWEEP_FILE, error);
    const bool known = earlier;
    json_decref(earlier);
    return known;
}

// The lock lasts as long as the process.
static bool take_folder(const char *folder, cw_path *whole, cw_error *error)
{
    return cw_folder_make(folder, error) && is_for_a_sweep(folder, error) &&
           cw_folder_lock(folder, false, error) >= 0 &&
           (realpath(folder, whole->text) ||
            cw_fail(error, "cannot find %.1500s: %s", folder, strerror(errno)));
}

// A result that no longer holds goes before the new plan is stored, so that no kill leaves it to
// pass for one of that plan's.
static bool find_jobs(cw_plan *plan, cw_jobs *jobs, size_t *indices, cw_error *error)
{
    json_t *seen = json_object(), *point;
    size_t index;
    bool found = true;
    json_array_foreach(json_object_get(cw_plan_json(plan), "points"), index, point)
    {
        const char *id = cw_json_field(point, "id");
        const cw_path folder = cw_point_folder(jobs->folder, id);
        if (!found || json_object_get(seen, id) || cw_plan_point_is_done(plan, index, folder.text))
            continue;
        const cw_path result = cw_path_in(folder.text, CW_RESULT_FILE);
        found = unlink(result.text) == 0 || errno == ENOENT ||
                cw_fail(error, "cannot remove %.1500s: %s", result.text, strerror(errno));
        json_object_set_new(seen, id, json_true());
        indices[jobs->count] = index;
        jobs->ids[jobs->count++] = id;
    }
    json_decref(seen);
    return found;
}

static bool store_plan(cw_plan *plan, const cw_jobs *jobs, const size_t *indices, cw_error *error)
{
    cw_point_tally tally;
    const json_t *sweep = cw_plan_json(plan);
    if (!cw_folder_write_json(jobs->folder, CW_SWEEP_FILE, sweep, true, error) ||
        !cw_results_write(jobs->folder, sweep, &tally, error))
        return false;
    for (size_t i = 0; i < jobs->count && !*jobs->interrupt; i++)
        if (!cw_plan_write_point(plan, indices[i], cw_point_folder(jobs->folder, jobs->ids[i]).text,
                                 error))
            return false;
    return true;
}

static int carry_out(cw_plan *plan, cw_jobs *jobs)
{
    const size_t points = json_array_size(json_object_get(cw_plan_json(plan), "points"));
    size_t *indices = calloc(points, sizeof *indices);
    jobs->ids = calloc(points, sizeof *jobs->ids);
    cw_error error = {"out of memory"};
    const bool stored = indices && jobs->ids && find_jobs(plan, jobs, indices, &error) &&
                        store_plan(plan, jobs, indices, &error);
    if (stored)
        cw_say("%zu point%s, %zu to run", points, points == 1 ? "" : "s", jobs->count);
    const bool ran =
        stored && (!jobs->count || *jobs->interrupt ||
                   (jobs->request->slurm ? cw_run_with_slurm : cw_run_with_parallel)(jobs, &error));
    if (!ran)
        cw_say("%s", error.text);
    free(indices);
    free(jobs->ids);
    return stored ? conclude(jobs->request->folder, cw_plan_json(plan)) : CW_EXIT_FAILURE;
}

int cw_sweep_run(const cw_sweep_request *request, const atomic_int *interrupt)
{
    cw_error error;
    cw_path folder;
    cw_jobs jobs = {.request = request, .folder = folder.text, .interrupt = interrupt};
    (void)signal(SIGCHLD, SIG_DFL); // if it were ignored, there would be no status to collect
    cw_plan *plan = cw_plan_create(request, interrupt, &error);
    const bool ready =
        plan && cw_runner_check(request, &error) && take_folder(request->folder, &folder, &error);
    const int status = ready ? carry_out(plan, &jobs) : refuse(&error);
    cw_plan_destroy(plan);
    return status;
}
