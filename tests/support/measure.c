#include "tests/support/measure.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 120, BUFFER_BYTES = 64 << 10 };

cw_counters run_experiment(experiment plan, unsigned repeats)
{
    char *steps = NULL;
    size_t bytes = 0;
    FILE *text = open_memstream(&steps, &bytes);
    for (unsigned i = 0; i < repeats; i++)
        (void)fprintf(text, "%s\n", plan.step);
    (void)fclose(text);

    rig gpu;
    rig_open(&gpu, plan.gpu);
    rig_kernel kernel = rig_load_body(&gpu, "%s\n%s%s", plan.before ? plan.before : "", steps,
                                      plan.after ? plan.after : "");
    free(steps);
    plan.launch.arguments[0] = rig_allocate(&gpu, BUFFER_BYTES);
    if (rig_run(&gpu, &kernel, plan.launch) != CW_OK)
        fail_msg("%s", gpu.message.text);
    cw_counters counters = rig_report(&gpu).counters;
    rig_close(&gpu);
    return counters;
}

cw_counters cost_of_a_step(experiment plan)
{
    cw_counters fewer = run_experiment(plan, REPEATS), more = run_experiment(plan, 2 * REPEATS);
    cw_counters cost;
#define X(field, ...) cost.field = (more.field - fewer.field + REPEATS / 2) / REPEATS;
    CW_COUNTERS(X)
#undef X
    return cost;
}
