#include "gpu_model/core/subcore.h"

#include "gpu_model/core/scheduler.h"

#include <string.h>

#define ROW(id, name, definition, meaning) &(definition),

static const cw_scheduler *const schedulers[] = {CW_SCHEDULERS(ROW)};

void cw_subcore_init(cw_subcore *subcore, const cw_config *config, cw_resident *first_warp)
{
    *subcore = (cw_subcore){.warps = first_warp, .stride = config->sm_schedulers};
    subcore->scheduler = schedulers[config->sm_scheduler];
    if (subcore->scheduler->has_active_set)
        subcore->active_limit = (uint32_t)config->sm_active_warps;
    subcore->bus_width = (uint32_t)config->sm_result_bus;
    cw_subcore_clear(subcore);
}

void cw_subcore_clear(cw_subcore *subcore)
{
    CW_FOR_BITS (day, subcore->wheel_days)
        subcore->wheel[day] = 0;
    memset(subcore->wants, 0, sizeof subcore->wants);
    subcore->ready = subcore->wheel_days = subcore->distant = subcore->active = 0;
    subcore->next_cycle = subcore->wheel_cycle = subcore->distant_cycle = CW_NEVER;
    subcore->present = 0;
}

void cw_subcore_admit(cw_subcore *subcore, const cw_resident *warp, cw_time now)
{
    if (subcore->present++ == 0)
        subcore->issue_cycle = cw_max(subcore->issue_cycle, now);

    cw_subcore_demote(subcore, warp);
}
