// The device for a host that has a clock of its own.
#include "frontend/sim/hub.h"

cw_time cw_device_latency_ps(const cw_device *device)
{
    return device->latency_ps;
}

cw_time cw_device_next_ps(const cw_device *device)
{
    if (device->has_early)
        return device->early.time_ps;
    if (device->hub)
        return cw_hub_next_ps(device->hub);
    if (device->link)
        return cw_sync_bound(cw_link_sync(device->link));
    const cw_time wake_ps = cw_driver_wake_ps(device->driver);
    return wake_ps == CW_NEVER ? CW_NEVER : wake_ps + device->latency_ps;
}

// These leave device->early with the next notice if that is stamped until_ps or before, and may if
// it is later.
static bool fetch_local(cw_device *device, cw_time until_ps, cw_error *error)
{
    cw_driver *driver = device->driver;
    while (!(device->has_early = cw_gpu_host_receive(cw_driver_gpu(driver), &device->early))) {
        const cw_time next_ps = cw_device_next_ps(device);
        if (next_ps == CW_NEVER) {
            cw_driver_clear_progress(driver);
            return cw_driver_check_memory(driver, error);
        }
        if (next_ps > until_ps)
            return true;
        if (!cw_driver_advance(driver, until_ps + device->latency_ps, error))
            return false;
    }
    cw_driver_clear_progress(driver);
    return true;
}

static bool fetch_remote(cw_device *device, cw_time until_ps, cw_error *error)
{
    cw_message message;
    cw_link_news news = cw_link_receive(device->link, false, &message, error);
    while (news == CW_LINK_QUIET) {
        if (cw_device_next_ps(device) > until_ps)
            return true;
        if (!cw_link_promise(device->link, until_ps, error))
            return false;
        news = cw_link_receive(device->link, true, &message, error);
    }
    device->has_early = news == CW_LINK_MESSAGE;
    if (device->has_early)
        device->early = message.notice;
    return device->has_early;
}

static bool fetch_from_hub(cw_device *device, cw_time until_ps, cw_error *error)
{
    if (!cw_hub_run(device->hub, until_ps, error))
        return false;
    device->has_early = cw_notices_take(&device->hub->notices, &device->early);
    return true;
}

cw_device_news cw_device_receive_by(cw_device *device, cw_time until_ps, cw_host_notice *notice,
                                    cw_error *error)
{
    if (!device->has_early && !(device->hub    ? fetch_from_hub
                                : device->link ? fetch_remote
                                               : fetch_local)(device, until_ps, error))
        return CW_DEVICE_FAILED;
    if (!device->has_early || device->early.time_ps > until_ps) {
        device->clock_ps = until_ps;
        return CW_DEVICE_PAUSED;
    }
    device->has_early = false;
    *notice = device->early;
    device->clock_ps = notice->time_ps;
    return CW_DEVICE_NOTICE;
}

bool cw_device_lead(cw_device *device, cw_time quiet_ps, cw_time until_ps, cw_error *error)
{
    if (device->hub)
        return cw_hub_lead(device->hub, quiet_ps, until_ps, error);
    if (device->link)
        return cw_link_promise(device->link, quiet_ps, error);
    cw_driver *driver = device->driver;
    const cw_time bound_ps = quiet_ps + device->latency_ps;
    while (cw_driver_wake_ps(driver) < until_ps)
        if (!cw_driver_advance(driver, bound_ps, error))
            return false;
    if (!device->has_early)
        device->has_early = cw_gpu_host_receive(cw_driver_gpu(driver), &device->early);
    return cw_driver_promise(driver, bound_ps, error);
}
