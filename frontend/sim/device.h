// The host's end of the host port. The GPUs are in this process, behind options->gpu_endpoints, or
// behind the doorbell of a simulated CPU. The device's clock is the stamp of the last notice, so
// the host's own code takes no simulated time unless it uses cw_device_receive_by.
#ifndef CW_DEVICE_H
#define CW_DEVICE_H

#include "frontend/base/ending.h"
#include "frontend/config/options.h"
#include "gpu_model/host_port.h"

#include <stdatomic.h>

typedef struct cw_device cw_device;

// `options` must outlive the device. Any wait ends soon after *interrupt becomes nonzero.
cw_device *cw_device_open(const cw_options *options, const atomic_int *interrupt, cw_error *error);

// For code that runs inside a simulated CPU; see guest.h.
cw_device *cw_device_open_as_guest(const char *doorbell, cw_error *error);

// For any device but a guest's. The `value` of a DESCRIBE's answer has it too, unless it is 1.
uint32_t cw_device_gpu_count(const cw_device *device);

// Says where the next command's copy lies, since a guest's simulator serves it.
void cw_device_locate_copy(cw_device *device, const uint8_t *host, const cw_layout *layout);

// Whether this is a guest that is known to have no other thread.
bool cw_device_is_alone(const cw_device *device);

// For a guest's signal handler: has its simulator end the run.
void cw_device_die(const cw_device *device, int signal_number);

// Stamps the command. It may be held back until the next receive.
bool cw_device_send(cw_device *device, const cw_host_command *command, cw_error *error);

// Lets the GPU run until its next notice, whose pointers last until the next receive. Fails if a
// peer does, if the GPU has nothing left to do, or on an interrupt.
bool cw_device_receive(cw_device *device, cw_host_notice *notice, cw_error *error);

typedef enum cw_device_news {
    CW_DEVICE_NOTICE,
    CW_DEVICE_PAUSED, // the host's clock has caught up with the GPU, so it may send commands again
    CW_DEVICE_IDLE,   // the same, and the GPU can do nothing until it does
    CW_DEVICE_FAILED,
} cw_device_news;

// A receive for a host that may have something to say before the next notice. It pauses soon after
// *wanted becomes nonzero or, with `briefly`, after one short step in any case.
cw_device_news cw_device_await(cw_device *device, const atomic_int *wanted, bool briefly,
                               cw_host_notice *notice, cw_error *error);

// For a host with a clock of its own, which uses neither wait above and is no guest: takes the next
// notice if it is stamped until_ps or before, and otherwise moves the device's clock there and
// pauses. After a pause, no notice can be stamped before cw_device_next_ps.
cw_device_news cw_device_receive_by(cw_device *device, cw_time until_ps, cw_host_notice *notice,
                                    cw_error *error);
cw_time cw_device_next_ps(const cw_device *device);
cw_time cw_device_latency_ps(const cw_device *device);

// For such a host, which has taken every notice before quiet_ps and sends nothing before then
// either: lets the GPU do all that lies before until_ps, which is no later, and tell its memory.
bool cw_device_lead(cw_device *device, cw_time quiet_ps, cw_time until_ps, cw_error *error);

// With --gpgpusim-log and a GPU in this process: whether the host has heard of a kernel's end that
// is not in the log yet, and the printing of all such. Closing prints any that are left.
bool cw_device_log_due(const cw_device *device);
void cw_device_log(cw_device *device);

cw_time cw_device_now_ps(const cw_device *device);
// Puts a call that ends now on the timeline, if this process keeps one.
void cw_device_note_call(cw_device *device, const char *name, unsigned thread, cw_time start_ps);

// For a host that is busy with its own code: fails if a peer is gone. No simulated time passes.
bool cw_device_watch(cw_device *device, cw_error *error);

// Takes leave of the peers and, for a GPU in this process, writes the statistics file. `message`
// says more about an ending other than CW_ENDED_COMPLETED. The device is gone either way.
bool cw_device_close(cw_device *device, cw_ending ending, const char *message, cw_error *error);

#endif
