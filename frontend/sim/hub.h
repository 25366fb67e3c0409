// Where a host's several GPUs meet, in this process or behind links. To the host they are one,
// whose commands name a `gpu`. They reach each other only through here, so the links form a tree.
//
// The hub has a time of its own. It is a hop from each GPU, and the rest of host.latency from the
// host. hub.c keeps that time, hub_routes.c sorts the messages, and hub_pages.c follows managed
// memory.
#ifndef CW_HUB_H
#define CW_HUB_H

#include "frontend/base/index.h"
#include "frontend/sim/device_state.h"
#include "gpu_model/dispatch/notices.h"

typedef struct cw_hub {
    cw_options options; // with a monitor, if the GPUs are in this process
    const atomic_int *interrupt;
    cw_device *gpus[CW_MAX_GPUS];
    uint32_t count;
    cw_time latency_ps;   // between the host and a GPU
    cw_time host_side_ps; // the part of it between the host and the hub
    cw_time now_ps;
    double started_seconds;
    cw_list commands;   // cw_tasks on their way here from the host
    cw_notices notices; // on their way to the host

    cw_index open_commands;
    cw_list questions; // the ACCESS notices that the host has yet to answer
    uint64_t access_count;
    cw_index managed; // its mappings
    uint8_t *records; // room for those of one ACCESS
    size_t record_capacity;
} cw_hub;

cw_hub *cw_hub_open(const cw_options *options, const atomic_int *interrupt, cw_error *error);

// As cw_device_close, with the stamp of the goodbye at the GPUs, or 0.
bool cw_hub_close(cw_hub *hub, cw_time goodbye_ps, cw_ending ending, const char *message,
                  cw_error *error);

// The times in these are the host's, as in device.h. Running ends early if there is a notice.
bool cw_hub_send(cw_hub *hub, cw_time now_ps, const cw_host_command *command, cw_error *error);
cw_time cw_hub_next_ps(const cw_hub *hub);
bool cw_hub_run(cw_hub *hub, cw_time until_ps, cw_error *error);
bool cw_hub_lead(cw_hub *hub, cw_time quiet_ps, cw_time until_ps, cw_error *error);
bool cw_hub_watch(cw_hub *hub, cw_error *error);

// The rest is for the hub's own parts, and happens at its present time.

bool cw_hub_tell_gpu(cw_hub *hub, uint32_t gpu, cw_host_command command, cw_error *error);

bool cw_hub_route_command(cw_hub *hub, const cw_host_command *command, cw_error *error);
bool cw_hub_route_notice(cw_hub *hub, uint32_t gpu, cw_host_notice notice, cw_error *error);
void cw_hub_forget_routes(cw_hub *hub);

// Takes note of a MAP or an UNMAP.
bool cw_hub_follow_mapping(cw_hub *hub, const cw_host_command *command, cw_error *error);

// Has the other GPUs give up the pages that this one borrows or changes, and leaves out of the
// notice the return of those that another still has.
bool cw_hub_follow_accesses(cw_hub *hub, uint32_t gpu, cw_host_notice *notice, cw_error *error);

// Has all GPUs but one give up their pages in a span.
bool cw_hub_recall_pages(cw_hub *hub, uint32_t except, cw_extent span, bool changed,
                         cw_error *error);

#endif
