#include "frontend/sim/device.h"

#include "frontend/report/monitor.h"
#include "frontend/sim/device_state.h"
#include "frontend/sim/hub.h"
#include "frontend/sim/links.h"

#include <inttypes.h>
#include <stdlib.h>

// A waiting host lets a GPU behind a link get so far ahead before it asks whether to pause.
enum { LONG_STEP_PS = 100000000 };

static bool connect_hub(cw_device *device, const cw_options *options, cw_error *error)
{
    device->hub = cw_hub_open(options, device->interrupt, error);
    if (device->hub)
        device->latency_ps = device->hub->latency_ps;
    return device->hub;
}

static bool connect_remote(cw_device *device, const cw_options *options, uint32_t number,
                           cw_error *error)
{
    cw_link_setup setup = cw_link_setup_for(CW_HOST_TO_GPU, options, device->interrupt);
    setup.endpoint = options->gpu_endpoints[number];
    setup.record_index = setup.terms.gpu = number;
    setup.terms.gpus = options->gpu_count > 1 ? options->gpu_count : 0;
    device->link = cw_link_open(&setup, error);
    if (!device->link || !cw_link_await_greeting(device->link, error))
        return false;
    device->latency_ps = cw_link_agreed_terms(device->link)->latency_ps;
    return true;
}

static bool connect_local(cw_device *device, const cw_options *options, uint32_t number,
                          cw_error *error)
{
    device->driver = cw_driver_create(options, number, device->interrupt, error);
    if (!device->driver)
        return false;
    device->latency_ps = options->config.host_latency_ps;
    if (options->gpu_count > 1) {
        cw_gpu_join(cw_driver_gpu(device->driver), number, options->gpu_count);
        device->latency_ps = cw_hop_ps(&options->config);
    }
    return cw_driver_connect(device->driver, error);
}

// A number beyond the last stands for them all.
cw_device *cw_device_open_member(const cw_options *options, uint32_t number,
                                 const atomic_int *interrupt, cw_error *error)
{
    cw_device *device = malloc(sizeof *device);
    if (!device) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    *device = (cw_device){.interrupt = interrupt};
    if (number == CW_MAX_GPUS       ? connect_hub(device, options, error)
        : options->gpu_endpoints[0] ? connect_remote(device, options, number, error)
                                    : connect_local(device, options, number, error))
        return device;
    cw_error later;
    (void)cw_device_close(device, CW_ENDED_PEER_FAILED, error->text, &later);
    return NULL;
}

cw_device *cw_device_open(const cw_options *options, const atomic_int *interrupt, cw_error *error)
{
    return cw_device_open_member(options, options->gpu_count > 1 ? CW_MAX_GPUS : 0, interrupt,
                                 error);
}

uint32_t cw_device_gpu_count(const cw_device *device)
{
    return device->hub ? device->hub->count : 1;
}

cw_device *cw_device_open_as_guest(const char *doorbell, cw_error *error)
{
    cw_device *device = calloc(1, sizeof *device);
    if (!device)
        cw_fail(error, "out of memory");
    else if ((device->guest = cw_guest_open(doorbell, error)))
        return device;
    free(device);
    return NULL;
}

void cw_device_locate_copy(cw_device *device, const uint8_t *host, const cw_layout *layout)
{
    device->rows = (cw_guest_rows){(uintptr_t)host, *layout};
}

bool cw_device_is_alone(const cw_device *device)
{
    return device->guest && cw_guest_is_alone(device->guest);
}

void cw_device_die(const cw_device *device, int signal_number)
{
    cw_guest_die(device->guest, signal_number);
}

bool cw_device_send(cw_device *device, const cw_host_command *command, cw_error *error)
{
    if (device->guest)
        return cw_guest_send(device->guest, command, &device->rows, error);
    if (command->gpu >= cw_device_gpu_count(device))
        return cw_fail(error, "the host sent a command for GPU %" PRIu32 ", but has %" PRIu32,
                       command->gpu, cw_device_gpu_count(device));
    if (device->hub)
        return cw_hub_send(device->hub, device->clock_ps, command, error);
    cw_message message = {.command = *command};
    message.command.time_ps = device->clock_ps + device->latency_ps;
    if (device->link)
        return cw_link_send(device->link, &message, error);
    return cw_gpu_host_send(cw_driver_gpu(device->driver), &message.command, error);
}

static bool fail_with_deadlock(cw_error *error)
{
    return cw_fail(error, "deadlock: the host waits for a GPU that has nothing left to do");
}

// A host that is blocked with no notice to take sets no bound.
static bool receive_local(cw_driver *driver, cw_host_notice *notice, cw_error *error)
{
    bool running = true;
    while (running && !cw_gpu_host_receive(cw_driver_gpu(driver), notice)) {
        if (cw_driver_wake_ps(driver) == CW_NEVER)
            running = cw_driver_check_idle(driver, error) && fail_with_deadlock(error);
        else
            running = cw_driver_advance(driver, CW_NEVER, error);
    }
    cw_driver_clear_progress(driver);
    return running;
}

static bool receive_remote(cw_device *device, cw_host_notice *notice, cw_error *error)
{
    cw_message message;
    cw_link_news news = cw_link_receive(device->link, false, &message, error);
    while (news == CW_LINK_QUIET) {
        if (*device->interrupt)
            return cw_fail(error, "interrupted");
        if (cw_sync_bound(cw_link_sync(device->link)) == CW_NEVER)
            return fail_with_deadlock(error);
        if (!cw_link_promise(device->link, CW_NEVER, error))
            return false;
        news = cw_link_receive(device->link, true, &message, error);
    }
    if (news != CW_LINK_MESSAGE)
        return false;
    *notice = message.notice;
    return true;
}

static cw_device_news await_hub(cw_device *device, const atomic_int *wanted, bool briefly,
                                cw_host_notice *notice, cw_error *error)
{
    cw_device_news news;
    do {
        const cw_time next_ps = cw_device_next_ps(device);
        if (next_ps == CW_NEVER)
            return cw_hub_watch(device->hub, error) ? CW_DEVICE_IDLE : CW_DEVICE_FAILED;
        news = cw_device_receive_by(device, cw_max(next_ps, device->clock_ps), notice, error);
    } while (news == CW_DEVICE_PAUSED && !briefly && !*wanted);
    return news;
}

bool cw_device_receive(cw_device *device, cw_host_notice *notice, cw_error *error)
{
    if (device->guest)
        return cw_guest_receive(device->guest, CW_WAIT_ALWAYS, notice, error) == CW_DEVICE_NOTICE;
    if (device->hub) {
        static const atomic_int no_interrupt;
        const cw_device_news news = await_hub(device, &no_interrupt, false, notice, error);
        return news == CW_DEVICE_IDLE ? fail_with_deadlock(error) : news == CW_DEVICE_NOTICE;
    }
    if (!(device->link ? receive_remote(device, notice, error)
                       : receive_local(device->driver, notice, error)))
        return false;
    device->clock_ps = notice->time_ps;
    return true;
}

static cw_time now_ps(const cw_gpu *gpu)
{
    cw_gpu_report run;
    cw_gpu_report_run(gpu, &run);
    return run.time_ps;
}

// Makes stamp_ps the earliest stamp of a command.
static void catch_up(cw_device *device, cw_time stamp_ps)
{
    device->clock_ps = cw_max(device->clock_ps + device->latency_ps, stamp_ps) - device->latency_ps;
}

static cw_device_news await_local(cw_device *device, const atomic_int *wanted, bool briefly,
                                  cw_host_notice *notice, cw_error *error)
{
    cw_driver *driver = device->driver;
    cw_gpu *gpu = cw_driver_gpu(driver);
    for (bool stepped = false; !cw_gpu_host_receive(gpu, notice); stepped = true) {
        const bool idle = cw_driver_wake_ps(driver) == CW_NEVER;
        const bool may_pause = stepped && !cw_driver_has_promised_ahead(driver);
        if (idle || (may_pause && (briefly || *wanted))) {
            catch_up(device, now_ps(gpu));
            if (!idle)
                return CW_DEVICE_PAUSED;
            return cw_driver_watch(driver, error) ? CW_DEVICE_IDLE : CW_DEVICE_FAILED;
        }
        if (!cw_driver_advance(driver, CW_NEVER, error))
            return CW_DEVICE_FAILED;
    }
    return CW_DEVICE_NOTICE;
}

// A promise of "never" could not be taken back, so this one is renewed a step at a time.
static cw_device_news await_remote(cw_device *device, const atomic_int *wanted, bool briefly,
                                   cw_host_notice *notice, cw_error *error)
{
    const cw_time step_ps = briefly ? device->latency_ps : LONG_STEP_PS;
    cw_time promised_ps = 0;
    cw_message message;
    cw_link_news news = cw_link_receive(device->link, false, &message, error);
    while (news == CW_LINK_QUIET) {
        if (*device->interrupt) {
            cw_fail(error, "interrupted");
            return CW_DEVICE_FAILED;
        }
        const cw_time bound_ps = cw_sync_bound(cw_link_sync(device->link));
        const bool used_up = bound_ps > promised_ps;
        if (bound_ps == CW_NEVER || (used_up && promised_ps && (briefly || *wanted))) {
            catch_up(device, promised_ps);
            return bound_ps == CW_NEVER ? CW_DEVICE_IDLE : CW_DEVICE_PAUSED;
        }
        if (used_up)
            promised_ps = cw_max(bound_ps, device->clock_ps + device->latency_ps) + step_ps;
        if (!cw_link_promise(device->link, promised_ps - device->latency_ps, error))
            return CW_DEVICE_FAILED;
        news = cw_link_receive(device->link, true, &message, error);
    }
    if (news != CW_LINK_MESSAGE)
        return CW_DEVICE_FAILED;
    *notice = message.notice;
    return CW_DEVICE_NOTICE;
}

cw_device_news cw_device_await(cw_device *device, const atomic_int *wanted, bool briefly,
                               cw_host_notice *notice, cw_error *error)
{
    if (device->guest)
        return cw_guest_receive(device->guest, briefly ? CW_WAIT_BRIEFLY : CW_WAIT_WHILE_BUSY,
                                notice, error);
    if (device->hub)
        return await_hub(device, wanted, briefly, notice, error);
    const cw_device_news news = device->link ? await_remote(device, wanted, briefly, notice, error)
                                             : await_local(device, wanted, briefly, notice, error);
    if (news == CW_DEVICE_NOTICE)
        device->clock_ps = notice->time_ps;
    if (device->driver && news != CW_DEVICE_PAUSED)
        cw_driver_clear_progress(device->driver);
    return news;
}

// When the GPU sent the last notice.
static cw_time heard_ps(const cw_device *device)
{
    return device->clock_ps - cw_min(device->clock_ps, device->latency_ps);
}

bool cw_device_log_due(const cw_device *device)
{
    return device->driver && cw_driver_log_due(device->driver, heard_ps(device));
}

void cw_device_log(cw_device *device)
{
    if (device->driver)
        cw_driver_log(device->driver, heard_ps(device));
}

cw_time cw_device_now_ps(const cw_device *device)
{
    return device->clock_ps;
}

void cw_device_note_call(cw_device *device, const char *name, unsigned thread, cw_time start_ps)
{
    cw_timeline_file *timeline =
        cw_monitor_timeline(device->hub      ? device->hub->options.monitor
                            : device->driver ? cw_driver_monitor(device->driver)
                                             : NULL);
    if (timeline)
        cw_timeline_add_call(timeline, &(cw_host_call){name, thread, start_ps, device->clock_ps});
}

bool cw_device_watch(cw_device *device, cw_error *error)
{
    if (device->guest) // its simulator has the peers
        return true;
    if (device->hub)
        return cw_hub_watch(device->hub, error);
    return device->link ? cw_link_watch(device->link, error)
                        : cw_driver_watch(device->driver, error);
}

// 0 stops the GPU where it is.
static cw_time goodbye_stamp_ps(const cw_device *device, cw_ending ending)
{
    bool orderly = ending == CW_ENDED_COMPLETED || ending == CW_ENDED_FAILED;
    return orderly ? device->clock_ps + device->latency_ps : 0;
}

static bool close_local(cw_device *device, cw_ending ending, const char *message, cw_error *error)
{
    cw_error unsettled;
    if (*device->interrupt ||
        cw_driver_settle(device->driver, goodbye_stamp_ps(device, ending), &unsettled))
        return cw_driver_finish(device->driver, ending, message, NULL, error);
    (void)cw_driver_finish(device->driver, CW_ENDED_FAILED, unsettled.text, NULL, error);
    *error = unsettled;
    return false;
}

bool cw_device_close(cw_device *device, cw_ending ending, const char *message, cw_error *error)
{
    bool closed = true;
    if (device->guest) {
        closed = cw_guest_close(device->guest, ending, message, error);
    } else if (device->hub) {
        closed =
            cw_hub_close(device->hub, goodbye_stamp_ps(device, ending), ending, message, error);
    } else if (device->link) {
        cw_goodbye goodbye = cw_goodbye_for(ending, message);
        goodbye.time_ps = goodbye_stamp_ps(device, ending);
        closed = cw_link_leave(device->link, &goodbye, error);
        cw_link_close(device->link);
    } else if (device->driver) {
        closed = close_local(device, ending, message, error);
        cw_driver_destroy(device->driver);
    }
    free(device);
    return closed;
}
