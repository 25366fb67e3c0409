#include "frontend/sim/device.h"

#include "frontend/ptx/ptx.h"
#include "frontend/report/report.h"

#include <stdlib.h>

struct cw_device {
    const cw_options *options;
    const atomic_int *interrupt;
    cw_gpu *gpu;
    cw_time clock_ps;
};

cw_device *cw_device_open(const cw_options *options, const atomic_int *interrupt, cw_error *error)
{
    if (options->gpu_endpoint || options->memory_endpoint) {
        cw_fail(error, "this build has no links");
        return NULL;
    }
    cw_gpu_setup setup = {.config = &options->config,
                          .compiler = &cw_ptx_compiler,
                          .functional = options->functional,
                          .threads = options->threads,
                          .max_cycles = options->max_cycles};
    cw_gpu *gpu = cw_gpu_create(&setup, error);
    if (!gpu)
        return NULL;
    cw_device *device = malloc(sizeof *device);
    if (!device) {
        cw_gpu_destroy(gpu);
        cw_fail(error, "out of memory");
        return NULL;
    }
    *device = (cw_device){.options = options, .interrupt = interrupt, .gpu = gpu};
    return device;
}

bool cw_device_send(cw_device *device, const cw_host_command *command, cw_error *error)
{
    cw_host_command stamped = *command;
    stamped.time_ps = device->clock_ps + device->options->config.host_latency_ps;
    return cw_gpu_host_send(device->gpu, &stamped, error);
}

bool cw_device_receive(cw_device *device, cw_host_notice *notice, cw_error *error)
{
    while (!cw_gpu_host_receive(device->gpu, notice)) {
        if (*device->interrupt)
            return cw_fail(error, "interrupted");
        if (cw_gpu_next_ps(device->gpu) == CW_NEVER)
            return cw_fail(error, "deadlock: the host waits for a GPU that has nothing to do");
        if (!cw_gpu_step(device->gpu, CW_NEVER, error))
            return false;
    }
    device->clock_ps = notice->time_ps;
    return true;
}

bool cw_device_close(cw_device *device, cw_ending ending, const char *message, cw_error *error)
{
    cw_run_facts facts = {.ending = ending,
                          .message = message,
                          .host_transport = "direct",
                          .memory_transport = "direct"};
    bool written = cw_stats_write(device->options, device->gpu, &facts, error);
    cw_gpu_destroy(device->gpu);
    free(device);
    return written;
}
