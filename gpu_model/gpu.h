// One GPU, as a component that its caller drives: hand it messages, ask when it next has work,
// and let it run up to a time that is safe. It never blocks and does no I/O. One thread at a time.
#ifndef CW_GPU_H
#define CW_GPU_H

#include "gpu_model/config.h"
#include "gpu_model/counters.h"
#include "gpu_model/host_port.h"
#include "gpu_model/isa/trace.h"
#include "gpu_model/mem/dram_counters.h"
#include "gpu_model/memory_port.h"
#include "gpu_model/observer.h"

typedef struct cw_gpu cw_gpu;

enum { CW_MAX_THREADS = 256 };

typedef struct cw_gpu_setup {
    const cw_config *config; // copied
    const cw_compiler *compiler;
    cw_trace_reader *traces; // may be NULL; must outlive the GPU, and a functional one ignores it
    bool functional;         // no timing model: cycles stay 0 and the memory link stays silent
    bool external_memory;    // requests leave through the memory port, not to the built-in DRAM
    unsigned threads;        // 0 means 1
    // Ends the run when totals.cycles gets there; 0 for no limit. A functional run counts warp
    // instructions against it.
    uint64_t max_cycles;
    // NULL to time every kernel. The others run functionally, and are left out of the totals.
    // `number` counts from 1, in the order of their starts.
    bool (*is_timed)(const void *choice, uint64_t number, const char *name);
    const void *choice;
    bool warms_caches; // those others leave their lines in L2
    cw_observer observer;
} cw_gpu_setup;

cw_gpu *cw_gpu_create(const cw_gpu_setup *setup, cw_error *error);
void cw_gpu_destroy(cw_gpu *gpu);

// Before anything else: makes it one of several GPUs. Its port's latency is then cw_hop_ps.
void cw_gpu_join(cw_gpu *gpu, uint32_t number, uint32_t count);

// The latency between one of several GPUs and the place in the host where their messages meet. The
// rest of host.latency lies beyond that place, and the rest of nvlink.latency in the receiver.
static inline cw_time cw_hop_ps(const cw_config *config)
{
    return cw_min(config->host_latency_ps, config->nvlink_latency_ps / 2);
}

// The time of the earliest thing that the GPU would do unprompted, or CW_NEVER.
cw_time cw_gpu_next_ps(const cw_gpu *gpu);

// Runs one window: some events, all strictly before bound_ps. If there are none, only the clock
// moves there. A window is short enough that no reply to a message sent in it can fall inside it,
// so take the messages out and work out the bound again before the next. Fails only when the host
// has no memory left. The floating-point environment must be the default one, FE_DFL_ENV.
bool cw_gpu_step(cw_gpu *gpu, cw_time bound_ps, cw_error *error);

// The host port. Sending fails on a breach of the protocol, such as a stamp in the past; a command
// that is merely wrong gets an ANSWER that says so. A notice's pointers last until the next
// receive.
bool cw_gpu_host_send(cw_gpu *gpu, const cw_host_command *command, cw_error *error);
bool cw_gpu_host_receive(cw_gpu *gpu, cw_host_notice *notice);

// The memory port. Requests are in order within each channel only. Without external_memory they can
// still be watched, by taking them all after every step, and they need no response.
// Responding fails on an unknown channel, an unknown or repeated id, or a stamp that is too early.
bool cw_gpu_memory_receive(cw_gpu *gpu, cw_memory_request *request);
bool cw_gpu_memory_respond(cw_gpu *gpu, const cw_memory_response *response, cw_error *error);

// The bytes of address space that each channel needs: requests stay below this.
uint64_t cw_channel_bytes(const cw_config *config);

typedef struct cw_kernel_report {
    const char *name; // lasts as long as the GPU
    uint32_t gpu;
    uint32_t grid[3], block[3];
    uint64_t stream;
    uint32_t registers, shared_bytes, blocks_per_sm;
    uint64_t start_cycle;
    bool timed, finished;
    cw_status status;
    cw_counters counters; // so far, if it has not finished
} cw_kernel_report;

typedef struct cw_gpu_report {
    uint32_t gpu; // its number
    cw_counters totals;
    cw_copy_counters copies;
    size_t kernel_count; // those that have started, in the order in which they did
    cw_time time_ps;
    uint64_t windows, work, serial_work; // as in engine.h
    bool repeatable;
    cw_status status;    // the first failure that no real GPU has; else the first fault, or OK
    const char *message; // its text, or NULL
} cw_gpu_report;

// These may be called between any two steps. The first two are cheap enough to call after each.
size_t cw_gpu_started_kernels(const cw_gpu *gpu);
size_t cw_gpu_finished_kernels(const cw_gpu *gpu); // the first so many have all finished
void cw_gpu_report_kernel(const cw_gpu *gpu, size_t index, cw_kernel_report *report);
void cw_gpu_report_run(const cw_gpu *gpu, cw_gpu_report *report);

// Tells the observer all that it has yet to hear, and then no more.
void cw_gpu_conclude_observation(cw_gpu *gpu);

// What a channel of the built-in DRAM has done, once it has served the requests that it holds. The
// GPU may not be stepped after this. Returns false if there is no such channel.
bool cw_gpu_conclude_dram(cw_gpu *gpu, size_t channel, cw_dram_counters *counters);

#endif
