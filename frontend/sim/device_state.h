// What device.c and device_clocked.c share with the hub, whose GPUs are devices too.
#ifndef CW_DEVICE_STATE_H
#define CW_DEVICE_STATE_H

#include "frontend/sim/driver.h"
#include "frontend/sim/guest.h"

// Exactly one of `driver`, `link`, `hub` and `guest` is set.
struct cw_device {
    const atomic_int *interrupt;
    cw_driver *driver;
    cw_link *link;
    struct cw_hub *hub;
    cw_guest *guest;
    cw_time latency_ps;
    cw_time clock_ps;
    cw_guest_rows rows; // of a guest's next command
    bool has_early;     // `early` has come before the host's clock has reached its stamp
    cw_host_notice early;
};

// Opens one GPU of several, with the latency of a hop. It writes no statistics.
cw_device *cw_device_open_member(const cw_options *options, uint32_t number,
                                 const atomic_int *interrupt, cw_error *error);

#endif
