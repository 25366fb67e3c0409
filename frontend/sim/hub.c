#include "frontend/sim/hub.h"

#include "bridge/wall_clock.h"
#include "frontend/report/monitor.h"
#include "gpu_model/dispatch/task.h"

#include <inttypes.h>

static cw_time host_latency_ps(const cw_hub *hub, const cw_device *gpu)
{
    return gpu->link ? cw_link_agreed_terms(gpu->link)->host_latency_ps
                     : hub->options.config.host_latency_ps;
}

static bool add_gpu(cw_hub *hub, cw_error *error)
{
    cw_device *gpu = cw_device_open_member(&hub->options, hub->count, hub->interrupt, error);
    if (!gpu)
        return false;
    hub->gpus[hub->count++] = gpu;
    hub->latency_ps = host_latency_ps(hub, hub->gpus[0]);
    hub->host_side_ps = hub->latency_ps - hub->gpus[0]->latency_ps;
    return (host_latency_ps(hub, gpu) == hub->latency_ps &&
            gpu->latency_ps == hub->gpus[0]->latency_ps) ||
           cw_fail(error, "GPU %" PRIu32 " differs from GPU 0 in host.latency or nvlink.latency",
                   hub->count - 1);
}

cw_hub *cw_hub_open(const cw_options *options, const atomic_int *interrupt, cw_error *error)
{
    cw_hub *hub = calloc(1, sizeof *hub);
    if (!hub) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    hub->options = *options;
    if (!options->gpu_endpoints[0] && !(hub->options.monitor = cw_monitor_create(options, error))) {
        free(hub);
        return NULL;
    }
    hub->interrupt = interrupt;
    while (hub->count < options->gpu_count) {
        if (!add_gpu(hub, error)) {
            (void)cw_hub_close(hub, 0, CW_ENDED_PEER_FAILED, error->text, &(cw_error){0});
            return NULL;
        }
    }
    hub->started_seconds = cw_wall_seconds();
    return hub;
}

bool cw_hub_send(cw_hub *hub, cw_time now_ps, const cw_host_command *command, cw_error *error)
{
    cw_task *task = cw_task_create(command, now_ps + hub->host_side_ps);
    if (task)
        cw_list_append(&hub->commands, &task->event);
    return task || cw_fail(error, "out of memory");
}

bool cw_hub_tell_gpu(cw_hub *hub, uint32_t gpu, cw_host_command command, cw_error *error)
{
    command.gpu = 0;
    hub->gpus[gpu]->clock_ps = hub->now_ps;
    return cw_device_send(hub->gpus[gpu], &command, error);
}

static cw_time next_event_ps(const cw_hub *hub)
{
    cw_time next_ps = cw_list_due(&hub->commands);
    for (uint32_t gpu = 0; gpu < hub->count; gpu++)
        next_ps = cw_min(next_ps, cw_device_next_ps(hub->gpus[gpu]));
    return cw_max(next_ps, hub->now_ps);
}

cw_time cw_hub_next_ps(const cw_hub *hub)
{
    return cw_min(cw_notices_next_ps(&hub->notices),
                  cw_time_add(next_event_ps(hub), hub->host_side_ps));
}

static bool lead_gpus(cw_hub *hub, cw_time quiet_ps, cw_time until_ps, cw_error *error)
{
    for (uint32_t gpu = 0; gpu < hub->count; gpu++)
        if (!cw_device_lead(hub->gpus[gpu], quiet_ps, until_ps, error))
            return false;
    return true;
}

static bool must_wait(const cw_hub *hub)
{
    for (uint32_t gpu = 0; gpu < hub->count; gpu++)
        if (!hub->gpus[gpu]->has_early && cw_device_next_ps(hub->gpus[gpu]) <= hub->now_ps)
            return true;
    return false;
}

// Before it waits for one GPU it lets them all go on, so that they work at the same time.
static bool step(cw_hub *hub, cw_error *error)
{
    if (must_wait(hub) && !lead_gpus(hub, hub->now_ps, hub->now_ps, error))
        return false;
    for (uint32_t gpu = 0; gpu < hub->count; gpu++) {
        cw_host_notice notice;
        cw_device_news news;
        while ((news = cw_device_receive_by(hub->gpus[gpu], hub->now_ps, &notice, error)) ==
               CW_DEVICE_NOTICE)
            if (!cw_hub_route_notice(hub, gpu, notice, error))
                return false;
        if (news == CW_DEVICE_FAILED)
            return false;
    }
    bool routed = true;
    while (routed && cw_list_due(&hub->commands) <= hub->now_ps) {
        cw_task *task = cw_list_take(&hub->commands);
        routed = cw_hub_route_command(hub, &task->command, error);
        free(task);
    }
    return routed;
}

// Handles all that lies before end_ps, in the hub's time.
static bool run_before(cw_hub *hub, cw_time end_ps, bool stops_at_notice, cw_error *error)
{
    for (cw_time next_ps; (next_ps = next_event_ps(hub)) < end_ps;) {
        if (stops_at_notice && hub->notices.queued.first && next_ps > hub->now_ps)
            break;
        if (*hub->interrupt)
            return cw_fail(error, "interrupted");
        hub->now_ps = next_ps;
        if (!step(hub, error))
            return false;
    }
    return true;
}

bool cw_hub_run(cw_hub *hub, cw_time until_ps, cw_error *error)
{
    return until_ps < hub->host_side_ps ||
           run_before(hub, until_ps - hub->host_side_ps + 1, true, error);
}

bool cw_hub_lead(cw_hub *hub, cw_time quiet_ps, cw_time until_ps, cw_error *error)
{
    return run_before(hub, until_ps, false, error) &&
           lead_gpus(hub, cw_min(next_event_ps(hub), quiet_ps + hub->host_side_ps), 0, error);
}

bool cw_hub_watch(cw_hub *hub, cw_error *error)
{
    for (uint32_t gpu = 0; gpu < hub->count; gpu++)
        if (!cw_device_watch(hub->gpus[gpu], error))
            return false;
    return true;
}

// Brings every GPU to the goodbye, so that the statistics do not depend on how far it had run.
static bool settle(cw_hub *hub, cw_time goodbye_ps, cw_error *error)
{
    const cw_time end_ps = goodbye_ps - hub->gpus[0]->latency_ps;
    if (!run_before(hub, end_ps, false, error) || !lead_gpus(hub, end_ps, 0, error))
        return false;
    for (uint32_t gpu = 0; gpu < hub->count; gpu++) {
        cw_device *device = hub->gpus[gpu];
        device->clock_ps = end_ps;
        if (device->driver && !cw_driver_settle(device->driver, goodbye_ps, error))
            return false;
    }
    return true;
}

static bool write_statistics(const cw_hub *hub, cw_ending ending, const char *message,
                             cw_error *error)
{
    if (!hub->options.monitor || hub->count < hub->options.gpu_count)
        return true;
    cw_gpu *models[CW_MAX_GPUS];
    double model_seconds = 0;
    for (uint32_t gpu = 0; gpu < hub->count; gpu++) {
        cw_driver_clear_progress(hub->gpus[gpu]->driver);
        models[gpu] = cw_driver_gpu(hub->gpus[gpu]->driver);
        model_seconds += cw_driver_model_seconds(hub->gpus[gpu]->driver);
    }
    const cw_run_facts facts = {.ending = ending,
                                .message = message,
                                .host_seconds = cw_wall_seconds() - hub->started_seconds,
                                .model_seconds = model_seconds,
                                .host_transport = "direct",
                                .memory_transport = "direct"};
    return cw_monitor_finish(hub->options.monitor, (cw_all_gpus){models, hub->count}, facts, error);
}

bool cw_hub_close(cw_hub *hub, cw_time goodbye_ps, cw_ending ending, const char *message,
                  cw_error *error)
{
    cw_error later, unsettled;
    bool closed = true;
    if (*hub->interrupt) {
        ending = CW_ENDED_INTERRUPTED;
    } else if (goodbye_ps && !(closed = settle(hub, goodbye_ps, &unsettled))) {
        *error = unsettled;
        ending = CW_ENDED_PEER_FAILED;
        message = unsettled.text;
    }
    closed = write_statistics(hub, ending, message, closed ? error : &later) && closed;
    for (uint32_t gpu = 0; gpu < hub->count; gpu++)
        closed =
            cw_device_close(hub->gpus[gpu], ending, message, closed ? error : &later) && closed;
    while (hub->commands.first)
        free(cw_list_take(&hub->commands));
    cw_notices_release(&hub->notices);
    cw_hub_forget_routes(hub);
    cw_monitor_destroy(hub->options.monitor);
    free(hub);
    return closed;
}
