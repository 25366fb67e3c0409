#include "frontend/sweep/plan.h"

#include "frontend/sweep/digest.h"
#include "frontend/sweep/folder.h"
#include "frontend/sweep/inspect.h"
#include "frontend/sweep/model.h"
#include "frontend/sweep/outcome.h"
#include "frontend/sweep/passed_options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Stands for a point's folder until its id is known. So an id does not depend on where a sweep is.
#define SOME_FOLDER "/{point}"

struct cw_plan {
    const cw_sweep_request *request;
    cw_workloads workloads;
    cw_axes axes;
    char here[PATH_MAX];
    json_t *sweep, *points;
    json_t *digests;     // of files
    json_t *inspections; // by the digest of what was inspected
    json_t *needs;       // each point's inspection
};

typedef struct point {
    cw_point_command command;
    cw_options options;
    cw_path directory;
    char *config; // NULL for a system that has its own
    cw_word_list operands;
} point;

static void release(point *resolved)
{
    free(resolved->config);
    cw_word_list_destroy(&resolved->operands);
}

static const cw_workload *turn_to(cw_plan *plan, size_t index)
{
    cw_axes_turn_to(&plan->axes, index % plan->axes.combinations);
    return &plan->workloads.at[index / plan->axes.combinations];
}

static cw_path directory_of(const cw_plan *plan, const cw_workload *workload)
{
    return workload->directory ? cw_path_in(plan->here, workload->directory)
                               : cw_path_in("", plan->here);
}

static bool has_own_gpu(const cw_workload *workload)
{
    for (size_t i = 0; i < workload->system.count; i++)
        if (cw_span_is(cw_span_of(workload->system.at[i].key), CW_MODEL_VARIABLE))
            return true;
    return false;
}

// Release the point even after a failure.
static bool resolve(cw_plan *plan, size_t index, const char *folder, point *to, cw_error *error)
{
    const cw_workload *workload = turn_to(plan, index);
    const bool names_gpu = cw_sweep_names_gpu(plan->request, &plan->axes);
    const bool configured =
        workload->kind != CW_SYSTEM || names_gpu || cw_sweep_sets_keys(plan->request, &plan->axes);
    *to = (point){.command = {workload, &plan->axes, &to->options, configured, folder},
                  .options = *plan->request->options,
                  .directory = directory_of(plan, workload)};
    if (workload->kind == CW_TRACE)
        to->options.traces_path = workload->words.at[0];
    const cw_path own_config = cw_path_in(to->directory.text, "gpgpusim.config");
    if (configured && !names_gpu && workload->directory && access(own_config.text, F_OK) == 0)
        return cw_fail(error, "a sweep does not read %.1000s; name the GPU with --config",
                       own_config.text);
    if (configured && !names_gpu && has_own_gpu(workload))
        return cw_fail(error, "the sweep replaces the model of %s, so name the GPU with --config",
                       workload->words.at[0]);
    return (!configured ||
            (to->config = cw_point_configure(plan->request, &plan->axes, &to->options, error))) &&
           cw_command_operands(&to->command, &to->operands, error);
}

static uint64_t digest_text(uint64_t so_far, const char *text)
{
    return text ? cw_digest(so_far, text, strlen(text)) : cw_digest(so_far, "", 0);
}

// What runs, apart from the configuration and the content of files.
static uint64_t digest_command(const point *resolved)
{
    uint64_t digest = 0;
    cw_passed_option option;
    for (size_t place = 0; cw_passed_options_next(&resolved->options, &place, &option);)
        if (!(option.flags & CW_CHANGES_NO_RESULT))
            digest = cw_digest(digest_text(digest_text(digest, option.name), option.text),
                               &option.number, sizeof option.number);
    digest = digest_text(digest, resolved->command.workload->directory);
    for (size_t i = 0; i < resolved->operands.count; i++)
        digest = digest_text(digest, resolved->operands.at[i]);
    return digest;
}

// Most points differ only in their configuration, and share one inspection.
static json_t *inspect_once(cw_plan *plan, point *resolved, cw_error *error)
{
    const cw_word_list *inputs = &resolved->command.workload->inputs;
    uint64_t digest = digest_command(resolved);
    for (size_t i = 0; i < inputs->count; i++) {
        digest = digest_text(digest, inputs->at[i]);
        for (size_t k = 0; strchr(inputs->at[i], '{') && k < plan->axes.count; k++)
            digest = digest_text(digest, plan->axes.at[k].value);
    }
    const cw_digest_text key = cw_digest_format(digest);
    json_t *found = json_object_get(plan->inspections, key.text);
    if (found)
        return found;
    found = cw_inspect(&resolved->command, resolved->operands.at, resolved->directory.text,
                       plan->digests, error);
    if (found && json_object_set_new(plan->inspections, key.text, found) == 0)
        return found;
    if (found)
        cw_fail(error, "out of memory");
    return NULL;
}

// Such as "point 3 of 8 (l2.size=1MiB)". Its axes must have been turned to it.
static cw_error label_of(const cw_plan *plan, size_t index)
{
    const cw_workloads *workloads = &plan->workloads;
    cw_error label;
    const char *separator = " (";
    cw_fail(&label, "point %zu of %zu", index + 1, workloads->count * plan->axes.combinations);
    if (plan->request->list || !plan->axes.count) {
        cw_fail_more(&label, " (%s", workloads->at[index / plan->axes.combinations].name);
        separator = ", ";
    }
    for (size_t i = 0; i < plan->axes.count; i++, separator = ", ")
        cw_fail_more(&label, "%s%s=%s", separator, plan->axes.at[i].name, plan->axes.at[i].value);
    cw_fail_more(&label, ")");
    return label;
}

static bool add_row(cw_plan *plan, const point *resolved, cw_error *error)
{
    const cw_digest_text id =
        cw_digest_format(digest_text(digest_command(resolved), resolved->config));
    json_t *values = json_object();
    for (size_t i = 0; i < plan->axes.count; i++)
        json_object_set_new(values, plan->axes.at[i].name, json_string(plan->axes.at[i].value));
    return json_array_append_new(plan->points, json_pack("{ssssso}", "id", id.text, "workload",
                                                         resolved->command.workload->name, "values",
                                                         values)) == 0 ||
           cw_fail(error, "out of memory");
}

static bool add_point(cw_plan *plan, size_t index, cw_error *error)
{
    point resolved;
    cw_error cause;
    json_t *needs = resolve(plan, index, SOME_FOLDER, &resolved, &cause)
                        ? inspect_once(plan, &resolved, &cause)
                        : NULL;
    const bool added =
        needs && add_row(plan, &resolved, &cause) &&
        (json_array_append(plan->needs, needs) == 0 || cw_fail(&cause, "out of memory"));
    release(&resolved);
    return added || cw_fail(error, "%.500s: %.1500s", label_of(plan, index).text, cause.text);
}

static bool begin(cw_plan *plan, cw_error *error)
{
    if (!getcwd(plan->here, sizeof plan->here))
        return cw_fail(error, "cannot name the working directory: %s", strerror(errno));
    if (!cw_workloads_read(&plan->workloads, plan->request, error) ||
        !cw_axes_read(&plan->axes, plan->request, &plan->workloads, error))
        return false;
    json_t *varied = json_array();
    for (size_t i = 0; i < plan->axes.count; i++)
        json_array_append_new(varied, json_string(plan->axes.at[i].name));
    plan->points = json_array();
    plan->sweep = json_pack("{sisssssoso}", "format", CW_SWEEP_FORMAT, "version", CW_VERSION,
                            "directory", plan->here, "varied", varied, "points", plan->points);
    plan->digests = json_object();
    plan->inspections = json_object();
    plan->needs = json_array();
    return plan->sweep || cw_fail(error, "the name of the working directory is not UTF-8");
}

cw_plan *cw_plan_create(const cw_sweep_request *request, const atomic_int *interrupt,
                        cw_error *error)
{
    cw_plan *plan = calloc(1, sizeof *plan);
    if (!plan) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    plan->request = request;
    bool sound = begin(plan, error);
    for (size_t i = 0; sound && i < plan->workloads.count * plan->axes.combinations; i++)
        sound = *interrupt ? cw_fail(error, "stopped while planning") : add_point(plan, i, error);
    if (sound)
        return plan;
    cw_plan_destroy(plan);
    return NULL;
}

void cw_plan_destroy(cw_plan *plan)
{
    if (!plan)
        return;
    cw_workloads_destroy(&plan->workloads);
    cw_axes_destroy(&plan->axes);
    json_decref(plan->sweep);
    json_decref(plan->digests);
    json_decref(plan->inspections);
    json_decref(plan->needs);
    free(plan);
}

json_t *cw_plan_json(const cw_plan *plan)
{
    return plan->sweep;
}

// The content of point.json.
static json_t *describe(cw_plan *plan, size_t index)
{
    const cw_path directory = directory_of(plan, turn_to(plan, index));
    const json_t *needs = json_array_get(plan->needs, index);
    return json_pack("{sisosssssssOsO}", "format", CW_SWEEP_FORMAT, "label",
                     cw_json_text(label_of(plan, index).text), "version", CW_VERSION, "build",
                     cw_build_digest(plan->digests).text, "directory", directory.text, "inputs",
                     json_object_get(needs, "inputs"), "arguments",
                     json_object_get(needs, "arguments"));
}

bool cw_plan_point_is_done(cw_plan *plan, size_t index, const char *point_folder)
{
    json_t *planned = describe(plan, index);
    const bool done =
        planned && cw_outcome_holds(planned, point_folder, plan->digests, plan->request->retry);
    json_decref(planned);
    return done;
}

bool cw_plan_write_point(cw_plan *plan, size_t index, const char *point_folder, cw_error *error)
{
    const json_t *program = json_object_get(json_array_get(plan->needs, index), "program");
    point resolved;
    bool written = resolve(plan, index, point_folder, &resolved, error);
    char *script = written ? cw_command_script(&resolved.command, resolved.operands.at,
                                               json_string_value(program), resolved.directory.text)
                           : NULL;
    json_t *planned = describe(plan, index);
    written = written && cw_folder_make(point_folder, error) &&
              (!resolved.config ||
               cw_folder_write(point_folder, CW_CONFIG_FILE, resolved.config, false, error)) &&
              cw_folder_write(point_folder, CW_COMMAND_FILE, script, false, error) &&
              cw_folder_write_json(point_folder, CW_POINT_FILE, planned, false, error);
    json_decref(planned);
    free(script);
    release(&resolved);
    return written;
}
