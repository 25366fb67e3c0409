// Drives one GPU within its bounds. It owns the memory links, if there are any, the progress line
// and the files of results. The host port is the caller's, whose bound must allow for a reply to
// any notice that it leaves in the GPU.
#ifndef CW_DRIVER_H
#define CW_DRIVER_H

#include "bridge/link.h"
#include "frontend/base/ending.h"
#include "frontend/config/options.h"
#include "gpu_model/gpu.h"

typedef struct cw_driver cw_driver;

// `options` and `interrupt` must outlive the driver. With options->monitor, the GPU is the one of
// that `number` there, and the driver writes no file.
cw_driver *cw_driver_create(const cw_options *options, uint32_t number, const atomic_int *interrupt,
                            cw_error *error);
void cw_driver_destroy(cw_driver *driver);

// Blocks until the external memories, if there are any, have answered.
bool cw_driver_connect(cw_driver *driver, cw_error *error);

cw_gpu *cw_driver_gpu(const cw_driver *driver);
struct cw_monitor *cw_driver_monitor(const cw_driver *driver);
double cw_driver_model_seconds(const cw_driver *driver);

// The earliest that the GPU can act unless the host speaks, or CW_NEVER.
cw_time cw_driver_wake_ps(const cw_driver *driver);

// Runs one window, or waits a moment for the memory. The host sends nothing stamped before
// host_bound_ps, which must be later than cw_driver_wake_ps.
bool cw_driver_advance(cw_driver *driver, cw_time host_bound_ps, cw_error *error);

// How many clients the GPU's memory has. With more than one, others wait for this GPU's promises.
uint32_t cw_driver_memory_clients(const cw_driver *driver);

// Whether an advance would only wait for the memory.
bool cw_driver_awaits_memory(const cw_driver *driver);

// Call before waiting for anything but an advance: tells a shared memory how long the GPU will keep
// quiet, given that the host sends nothing stamped before host_bound_ps.
bool cw_driver_promise(cw_driver *driver, cw_time host_bound_ps, cw_error *error);

// Whether the last advance only waited for the memory. The GPU has then promised it to do nothing
// before host_bound_ps, so the host cannot take that bound back until a window has run.
bool cw_driver_has_promised_ahead(const cw_driver *driver);

// Handles everything before the stamp of the host's goodbye, and drops the notices. The GPU cannot
// be past that stamp, so it ends in the same state however far it had run ahead.
bool cw_driver_settle(cw_driver *driver, cw_time goodbye_ps, cw_error *error);

// For a caller that is waiting for something else: fails on an interrupt or a failed memory.
bool cw_driver_watch(cw_driver *driver, cw_error *error);

// For when only the host can wake the GPU: fails if the memory has left requests unanswered.
bool cw_driver_check_memory(const cw_driver *driver, cw_error *error);

// For when nobody will ever act again: fails, naming the deadlock, if work is unfinished.
bool cw_driver_check_idle(const cw_driver *driver, cw_error *error);

// Call before anything else may write to the terminal.
void cw_driver_clear_progress(cw_driver *driver);

// With --gpgpusim-log: whether a kernel that had ended by time_ps is still to be printed, and the
// printing of all such.
bool cw_driver_log_due(const cw_driver *driver, cw_time time_ps);
void cw_driver_log(cw_driver *driver, cw_time time_ps);

// Whether the GPU ended the run itself, by the cycle limit or a deadlock. If so, *why says more.
bool cw_driver_gpu_gave_up(const cw_driver *driver, cw_error *why);

// Takes leave of the memory and writes the statistics. `message` may be NULL, and `host` is NULL
// for a host in this process. An interrupt or a failed memory that the driver has met overrides
// `ending`.
bool cw_driver_finish(cw_driver *driver, cw_ending ending, const char *message, const cw_link *host,
                      cw_error *error);

#endif
