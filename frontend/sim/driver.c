#include "frontend/sim/driver.h"

#include "bridge/wall_clock.h"
#include "frontend/base/say.h"
#include "frontend/ptx/ptx.h"
#include "frontend/report/gpgpusim_log.h"
#include "frontend/report/monitor.h"
#include "frontend/sim/dram_recorder.h"
#include "frontend/sim/links.h"
#include "frontend/sim/memories.h"
#include "frontend/sim/timed_kernels.h"

#include <stdlib.h>

struct cw_driver {
    const cw_options *options;
    const atomic_int *interrupt;
    cw_gpu *gpu;
    cw_monitor *monitor; // its own, unless the options have one
    cw_progress *progress;
    cw_gpgpusim_log log;
    cw_memories *memories;      // NULL with the built-in DRAM
    cw_dram_recorder *recorder; // of the built-in DRAM, or NULL
    uint64_t watched_ms;        // when the memory links were last read
    double started_seconds;     // at the first advance, so that waiting for peers does not count
    double model_seconds;
    bool promised_ahead; // since the last window
    bool memory_failed, interrupted;
};

static bool create_gpu(cw_driver *driver, uint32_t number, cw_error *error)
{
    const cw_options *options = driver->options;
    driver->monitor = options->monitor ? options->monitor : cw_monitor_create(options, error);
    if (!driver->monitor)
        return false;
    const cw_gpu_setup setup = {.config = &options->config,
                                .compiler = &cw_ptx_compiler,
                                .traces = options->traces,
                                .functional = options->functional,
                                .external_memory = options->memory_count > 0,
                                .threads = options->threads,
                                .max_cycles = options->max_cycles,
                                .is_timed = options->timed_kernels ? cw_timed_kernels_has : NULL,
                                .choice = options->timed_kernels,
                                .warms_caches = options->warms_caches,
                                .observer = cw_monitor_observer(driver->monitor, number)};
    driver->gpu = cw_gpu_create(&setup, error);
    return driver->gpu;
}

static bool start(cw_driver *driver, cw_error *error)
{
    const cw_options *options = driver->options;
    driver->progress = cw_progress_create(options);
    if (options->gpgpusim_log)
        cw_gpgpusim_log_open(&driver->log, options, stdout);
    if (options->memory_count)
        driver->memories = cw_memories_open(options, driver->gpu, driver->interrupt, error);
    else if (options->memory_record_path)
        driver->recorder = cw_dram_recorder_open(options, error);
    else
        return true;
    return driver->memories || driver->recorder;
}

cw_driver *cw_driver_create(const cw_options *options, uint32_t number, const atomic_int *interrupt,
                            cw_error *error)
{
    cw_driver *driver = malloc(sizeof *driver);
    if (!driver) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    *driver = (cw_driver){.options = options, .interrupt = interrupt};
    if (create_gpu(driver, number, error) && start(driver, error))
        return driver;
    cw_driver_destroy(driver);
    return NULL;
}

void cw_driver_destroy(cw_driver *driver)
{
    cw_memories_close(driver->memories);
    cw_dram_recorder_close(driver->recorder);
    cw_progress_destroy(driver->progress);
    cw_gpu_destroy(driver->gpu);
    if (!driver->options->monitor)
        cw_monitor_destroy(driver->monitor);
    free(driver);
}

static bool check_interrupt(cw_driver *driver, cw_error *error)
{
    driver->interrupted = *driver->interrupt != 0;
    return !driver->interrupted || cw_fail(error, "interrupted");
}

bool cw_driver_connect(cw_driver *driver, cw_error *error)
{
    if (!driver->memories || cw_memories_await_greetings(driver->memories, error))
        return true;
    driver->memory_failed = check_interrupt(driver, error);
    return false;
}

cw_gpu *cw_driver_gpu(const cw_driver *driver)
{
    return driver->gpu;
}

cw_monitor *cw_driver_monitor(const cw_driver *driver)
{
    return driver->monitor;
}

double cw_driver_model_seconds(const cw_driver *driver)
{
    return driver->model_seconds;
}

static cw_time memory_bound_ps(const cw_driver *driver)
{
    return driver->memories ? cw_memories_bound_ps(driver->memories) : CW_NEVER;
}

cw_time cw_driver_wake_ps(const cw_driver *driver)
{
    return cw_min(cw_gpu_next_ps(driver->gpu), memory_bound_ps(driver));
}

static bool hear_memory(cw_driver *driver, bool wait, cw_error *error)
{
    driver->memory_failed = !cw_memories_hear(driver->memories, wait, error);
    driver->watched_ms = cw_wall_ms();
    return !driver->memory_failed;
}

bool cw_driver_watch(cw_driver *driver, cw_error *error)
{
    return check_interrupt(driver, error) &&
           (!driver->memories || hear_memory(driver, false, error));
}

static bool run_window(cw_driver *driver, cw_time bound_ps, cw_error *error)
{
    const cw_time start_ps = cw_min(cw_gpu_next_ps(driver->gpu), bound_ps);
    const double start_seconds = cw_wall_seconds();
    if (!cw_gpu_step(driver->gpu, bound_ps, error))
        return false;
    driver->model_seconds += cw_wall_seconds() - start_seconds;
    cw_progress_update(driver->progress, driver->gpu);
    if (driver->recorder)
        return cw_dram_recorder_follow(driver->recorder, driver->gpu, start_ps, error);
    return !driver->memories || cw_memories_send(driver->memories, error);
}

static bool advance_with_memory(cw_driver *driver, cw_time host_bound_ps, cw_error *error)
{
    cw_time next_ps = cw_gpu_next_ps(driver->gpu);
    cw_time bound_ps = memory_bound_ps(driver);
    driver->promised_ahead = next_ps >= bound_ps;
    if (driver->promised_ahead)
        return cw_memories_promise(driver->memories, cw_min(next_ps, host_bound_ps), error) &&
               hear_memory(driver, true, error);
    if (!cw_memories_renew(driver->memories, next_ps, error))
        return false;
    if (!run_window(driver, cw_min(bound_ps, host_bound_ps), error))
        return false;
    bool may_have_news = bound_ps != CW_NEVER || cw_wall_ms() - driver->watched_ms >= CW_WATCH_MS;
    return !may_have_news || hear_memory(driver, false, error);
}

bool cw_driver_advance(cw_driver *driver, cw_time host_bound_ps, cw_error *error)
{
    if (driver->started_seconds == 0)
        driver->started_seconds = cw_wall_seconds();
    if (!check_interrupt(driver, error))
        return false;
    return driver->memories ? advance_with_memory(driver, host_bound_ps, error)
                            : run_window(driver, host_bound_ps, error);
}

uint32_t cw_driver_memory_clients(const cw_driver *driver)
{
    return driver->memories ? cw_memories_clients(driver->memories) : 1;
}

bool cw_driver_awaits_memory(const cw_driver *driver)
{
    return driver->memories && cw_gpu_next_ps(driver->gpu) >= memory_bound_ps(driver);
}

bool cw_driver_promise(cw_driver *driver, cw_time host_bound_ps, cw_error *error)
{
    const cw_time wake_ps = cw_min(cw_gpu_next_ps(driver->gpu), host_bound_ps);
    return cw_driver_memory_clients(driver) == 1 ||
           cw_memories_promise(driver->memories, wake_ps, error);
}

bool cw_driver_has_promised_ahead(const cw_driver *driver)
{
    return driver->promised_ahead;
}

bool cw_driver_settle(cw_driver *driver, cw_time goodbye_ps, cw_error *error)
{
    if (driver->memory_failed)
        return true;
    while (cw_driver_wake_ps(driver) < goodbye_ps) {
        cw_host_notice dropped;
        while (cw_gpu_host_receive(driver->gpu, &dropped))
            continue;
        if (!cw_driver_advance(driver, goodbye_ps, error))
            return false;
    }
    // No event is left before the goodbye, but an unfinished kernel's cycles count up to it.
    return cw_gpu_step(driver->gpu, goodbye_ps, error);
}

bool cw_driver_check_memory(const cw_driver *driver, cw_error *error)
{
    return !driver->memories || cw_memories_check_answered(driver->memories, error);
}

bool cw_driver_check_idle(const cw_driver *driver, cw_error *error)
{
    if (!cw_driver_check_memory(driver, error))
        return false;
    cw_gpu_report run;
    cw_gpu_report_run(driver->gpu, &run);
    size_t finished = cw_gpu_finished_kernels(driver->gpu);
    if (finished == run.kernel_count)
        return true;
    cw_kernel_report kernel;
    cw_gpu_report_kernel(driver->gpu, finished, &kernel);
    return cw_fail(error, "deadlock: nothing is left to happen, but kernel %s has not finished",
                   kernel.name);
}

void cw_driver_clear_progress(cw_driver *driver)
{
    cw_progress_clear(driver->progress);
}

bool cw_driver_log_due(const cw_driver *driver, cw_time time_ps)
{
    return driver->options->gpgpusim_log && cw_gpgpusim_log_due(&driver->log, driver->gpu, time_ps);
}

void cw_driver_log(cw_driver *driver, cw_time time_ps)
{
    while (cw_driver_log_due(driver, time_ps)) {
        cw_driver_clear_progress(driver);
        cw_gpgpusim_log_kernel(&driver->log, driver->gpu,
                               cw_wall_seconds() - driver->started_seconds);
    }
}

bool cw_driver_gpu_gave_up(const cw_driver *driver, cw_error *why)
{
    cw_gpu_report run;
    cw_gpu_report_run(driver->gpu, &run);
    if (run.status != CW_CYCLE_LIMIT && run.status != CW_DEADLOCK && run.status != CW_BAD_TRACE)
        return false;
    cw_fail(why, "%s", run.message ? run.message : cw_status_name(run.status));
    return true;
}

static bool leave_memory(cw_driver *driver, const cw_run_facts *facts, cw_error *error)
{
    cw_error why;
    cw_goodbye goodbye = cw_goodbye_for(facts->ending, facts->message);
    if (facts->ending == CW_ENDED_COMPLETED && cw_driver_gpu_gave_up(driver, &why))
        goodbye = cw_goodbye_for(CW_ENDED_FAILED, why.text);
    cw_gpu_report run;
    cw_gpu_report_run(driver->gpu, &run);
    goodbye.time_ps = run.time_ps;
    if (driver->recorder)
        return cw_dram_recorder_leave(driver->recorder, &goodbye, error);
    return !driver->memories || cw_memories_leave(driver->memories, &goodbye, error);
}

static void warn_if_none_was_timed(const cw_driver *driver)
{
    cw_gpu_report run;
    cw_gpu_report_run(driver->gpu, &run);
    if (driver->options->timed_kernels && !driver->options->silent && run.kernel_count &&
        !run.totals.cycles)
        cw_say("warning: --timed-kernels %s names none of the %zu kernels%s",
               driver->options->timed_kernels, run.kernel_count,
               driver->options->gpu_count > 1 ? " of one of the GPUs, which each count their own"
                                              : "");
}

bool cw_driver_finish(cw_driver *driver, cw_ending ending, const char *message, const cw_link *host,
                      cw_error *error)
{
    cw_driver_clear_progress(driver);
    warn_if_none_was_timed(driver);
    cw_run_facts facts = {.ending = ending, .message = message};
    if (driver->memory_failed)
        facts.ending = CW_ENDED_PEER_FAILED;
    // One Ctrl-C may reach the memory too, and its goodbye may be noticed first.
    if (driver->interrupted || (driver->memory_failed && *driver->interrupt))
        facts.ending = CW_ENDED_INTERRUPTED;

    cw_error parting;
    bool parted = leave_memory(driver, &facts, &parting);
    if (!parted)
        facts = (cw_run_facts){.ending = driver->memories ? CW_ENDED_PEER_FAILED : CW_ENDED_FAILED,
                               .message = parting.text};
    if (driver->started_seconds != 0)
        facts.host_seconds = cw_wall_seconds() - driver->started_seconds;
    facts.model_seconds = driver->model_seconds;
    facts.host_transport = host ? cw_link_transport(host) : "direct";
    facts.host_frames = host ? cw_link_frames(host) : 0;
    facts.memory_transport = driver->memories ? cw_memories_transport(driver->memories) : "direct";
    facts.memory_frames = driver->memories ? cw_memories_frames(driver->memories) : 0;
    cw_driver_log(driver, CW_NEVER);
    if (driver->options->gpgpusim_log)
        cw_gpgpusim_log_close(&driver->log, driver->gpu, facts.ending);
    return (driver->options->monitor ||
            cw_monitor_finish(driver->monitor, (cw_all_gpus){&driver->gpu, 1}, facts, error)) &&
           (parted || cw_fail(error, "%s", parting.text));
}
