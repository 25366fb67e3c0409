#include "frontend/sweep/passed_options.h"

bool cw_passed_options_next(const cw_options *options, size_t *place, cw_passed_option *option)
{
    // clang-format off
    const struct {
        bool is_set;
        cw_passed_option option;
    } rows[] = {
        {options->threads > 1, {"--threads", NULL, options->threads, CW_PASSED_TO_TRACES | CW_CHANGES_NO_RESULT}},
        {options->max_cycles, {"--max-cycles", NULL, options->max_cycles, CW_PASSED_TO_TRACES}},
        {options->sample_cycles, {"--sample", NULL, options->sample_cycles, CW_PASSED_TO_TRACES}},
        {options->functional, {"--functional", NULL, 0, 0}},
        {options->gpgpusim_log, {"--gpgpusim-log", NULL, 0, CW_PASSED_TO_TRACES}},
        {options->timed_kernels, {"--timed-kernels", options->timed_kernels, 0, CW_PASSED_TO_TRACES}},
        {options->warms_caches, {"--warm-caches", NULL, 0, 0}},
        {options->gpu_count > 1, {"--gpus", NULL, options->gpu_count, 0}},
        {options->under_qemu, {"--cpu", "qemu", 0, 0}},
        {options->redirect_static, {"--redirect-static", NULL, 0, CW_IDLE_IN_TRACES}},
    };
    // clang-format on
    while (*place < CW_COUNT_OF(rows) && !rows[*place].is_set)
        ++*place;
    if (*place == CW_COUNT_OF(rows))
        return false;
    *option = rows[(*place)++].option;
    return true;
}
