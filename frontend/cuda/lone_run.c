#include "frontend/cuda/lone_run.h"

#include "frontend/base/say.h"
#include "frontend/sim/configure.h"

#include <stdlib.h>

static bool configure(cw_builder *builder, cw_options *options, cw_error *error)
{
    if (!cw_builder_start(builder, cw_say, error) || !cw_builder_load_working(builder, error) ||
        !cw_builder_finish(builder, error))
        return false;
    cw_options_configure(options, builder);
    return true;
}

bool cw_run_start_alone(cw_run *run, cw_error *error)
{
    if (run->record || getenv(CW_RUN_VARIABLE) || !cw_builder_has_working())
        return true;
    cw_options options = {.threads = 1, .gpgpusim_log = true};
    cw_builder *builder = calloc(1, sizeof *builder);
    const bool started =
        (builder ? configure(builder, &options, error) : cw_fail(error, "out of memory")) &&
        cw_run_create(run, &options, error);
    free(builder);
    unsetenv(CW_RUN_VARIABLE); // a program that this one starts is alone too
    return started;
}
