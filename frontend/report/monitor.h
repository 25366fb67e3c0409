// Observes the GPUs of one process, and writes what was asked for: the statistics, with their
// profile and samples, and the timeline.
#ifndef CW_MONITOR_H
#define CW_MONITOR_H

#include "frontend/report/report.h"
#include "frontend/report/timeline_file.h"

typedef struct cw_monitor cw_monitor;

// Fails now if a file could not be written later. `options` must outlive it.
cw_monitor *cw_monitor_create(const cw_options *options, cw_error *error);
void cw_monitor_destroy(cw_monitor *monitor);

// For the setup of one of the process's GPUs.
cw_observer cw_monitor_observer(cw_monitor *monitor, uint32_t gpu);

// NULL if none is kept.
cw_timeline_file *cw_monitor_timeline(const cw_monitor *monitor);

// Writes each file that it can. The GPUs may not be stepped after this.
bool cw_monitor_finish(cw_monitor *monitor, cw_all_gpus gpus, cw_run_facts facts, cw_error *error);

#endif
