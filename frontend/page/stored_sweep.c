#include "frontend/page/stored_sweep.h"

#include "frontend/config/config_file.h"
#include "frontend/config/words.h"
#include "frontend/page/stored_run.h"
#include "frontend/report/cpu_report.h"
#include "frontend/sweep/folder.h"
#include "frontend/sweep/outcome.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double ipc(const json_t *totals)
{
    return cw_number_in(totals, "warp_instructions") / cw_number_in(totals, "cycles");
}

static double l1_hit_rate(const json_t *totals)
{
    return 1 - cw_number_in(totals, "l1.misses") / cw_number_in(totals, "l1.accesses");
}

static double l2_hit_rate(const json_t *totals)
{
    return 1 - cw_number_in(totals, "l2.misses") / cw_number_in(totals, "l2.accesses");
}

// The clock is not among a point's own totals; see add_clock.
static double microseconds(const json_t *totals)
{
    return 1e3 * cw_number_in(totals, "cycles") / cw_number_in(totals, "clock_khz");
}

static double dram_bytes(const json_t *totals)
{
    return (cw_number_in(totals, "dram.reads") + cw_number_in(totals, "dram.writes")) *
           CW_SECTOR_BYTES;
}

static const struct {
    const char *name;
    double (*of)(const json_t *totals);
} derived[] = {{"microseconds", microseconds},
               {"ipc", ipc},
               {"l1.hit_rate", l1_hit_rate},
               {"l2.hit_rate", l2_hit_rate},
               {"dram.bytes", dram_bytes}};

// The first is left out unless the clock may vary.
static const char *const usual_metrics[] = {
    "microseconds", "cycles", "ipc", "l1.hit_rate", "l2.hit_rate", "dram.bytes", "stalls.memory"};

static void choose_usual_metrics(cw_stored_sweep *sweep)
{
    bool has_one_clock = true;
    for (size_t i = 0; i < json_array_size(sweep->varied); i++) {
        const cw_span name = cw_span_of(cw_parameter_name(sweep, i));
        has_one_clock &= !cw_span_is(name, "sm.clock") && !cw_span_is(name, "config") &&
                         !cw_span_is(name, "model") && !cw_span_is(name, "gpgpu_clock_domains");
    }
    sweep->metric_names = usual_metrics + has_one_clock;
    sweep->metric_count = CW_COUNT_OF(usual_metrics) - 1;
}

// A system with a configuration of its own has none here.
static void add_clock(json_t *totals, const char *point_folder)
{
    cw_config config = {0};
    if (cw_config_load(&config, cw_path_in(point_folder, CW_CONFIG_FILE).text, &(cw_error){0}))
        json_object_set_new(totals, "clock_khz", cw_json_number(config.sm_clock_khz));
}

static double metric_of(const json_t *totals, const char *name)
{
    for (size_t i = 0; i < CW_COUNT_OF(derived); i++)
        if (strcmp(name, derived[i].name) == 0)
            return derived[i].of(totals);
    return cw_number_in(totals, name);
}

static bool check_metric(const char *name, cw_error *error)
{
#define TOTAL(field, name, meaning) name,
#define OF_CPU(field, name, meaning) "cpu." name,
    static const char *const counters[] = {CW_COUNTERS(TOTAL) CW_COPY_COUNTERS(TOTAL)
                                               CW_CPU_COUNTERS(OF_CPU)};
    const char *nearest = counters[0];
    for (size_t i = 0; i < CW_COUNT_OF(counters) + CW_COUNT_OF(derived); i++) {
        const char *known =
            i < CW_COUNT_OF(derived) ? derived[i].name : counters[i - CW_COUNT_OF(derived)];
        if (cw_edit_distance(cw_span_of(name), known) < cw_edit_distance(cw_span_of(name), nearest))
            nearest = known;
    }
    return strcmp(name, nearest) == 0 ||
           cw_fail(error, "--metric: there is no '%.100s'; the nearest is '%s'", name, nearest);
}

static void read_point(cw_stored_sweep *sweep, const char *folder, cw_stored_point *point)
{
    const cw_path own = cw_point_folder(folder, cw_json_field(point->planned, "id"));
    json_t *outcome = cw_outcome_read(own.text), *totals = json_object_get(outcome, "totals");
    const bool is_ok = cw_outcome_is(outcome, CW_POINT_OK);
    if (!is_ok) {
        sweep->troubled_count++;
        point->trouble = json_sprintf("%s: %s", cw_json_field(outcome, "status"),
                                      cw_json_field(outcome, "reason"));
    }
    for (size_t i = 0; i < sweep->metric_count; i++) {
        if (strcmp(sweep->metric_names[i], "microseconds") == 0)
            add_clock(totals, own.text);
        point->metrics[i] = is_ok ? metric_of(totals, sweep->metric_names[i]) : NAN;
    }
    json_decref(outcome);
}

bool cw_stored_sweep_read(cw_stored_sweep *sweep, const char *folder, const char *const *metrics,
                          size_t metric_count, cw_error *error)
{
    if (metric_count > CW_MOST_METRICS)
        return cw_fail(error, "--metric may be given at most %d times", CW_MOST_METRICS);
    for (size_t i = 0; i < metric_count; i++)
        if (!check_metric(metrics[i], error))
            return false;
    sweep->metric_names = metrics;
    sweep->metric_count = metric_count;
    sweep->plan = cw_folder_read_json(folder, CW_SWEEP_FILE, error);
    if (!sweep->plan)
        return false;
    const json_t *points = json_object_get(sweep->plan, "points");
    sweep->varied = json_object_get(sweep->plan, "varied");
    if (!metric_count)
        choose_usual_metrics(sweep);
    if (!json_array_size(points))
        return cw_fail(error, "%.1500s has no points", cw_path_in(folder, CW_SWEEP_FILE).text);
    sweep->points = calloc(json_array_size(points), sizeof *sweep->points);
    if (!sweep->points)
        return cw_fail(error, "out of memory");
    sweep->point_count = json_array_size(points);
    for (size_t i = 0; i < sweep->point_count; i++) {
        sweep->points[i].planned = json_array_get(points, i);
        read_point(sweep, folder, &sweep->points[i]);
    }
    return true;
}

void cw_stored_sweep_release(cw_stored_sweep *sweep)
{
    for (size_t i = 0; i < sweep->point_count; i++)
        json_decref(sweep->points[i].trouble);
    free(sweep->points);
    json_decref(sweep->plan);
}

const char *cw_parameter_name(const cw_stored_sweep *sweep, size_t parameter)
{
    const char *name = json_string_value(json_array_get(sweep->varied, parameter));
    return name ? name : "workload";
}

const char *cw_parameter_value(const cw_stored_sweep *sweep, size_t point, size_t parameter)
{
    const json_t *planned = sweep->points[point].planned;
    const bool is_varied = parameter < json_array_size(sweep->varied);
    return cw_json_field(is_varied ? json_object_get(planned, "values") : planned,
                         cw_parameter_name(sweep, parameter));
}
