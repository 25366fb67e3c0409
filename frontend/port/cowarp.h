// libcowarp: the host's port of a GPU, for a simulator that owns the time. The GPU is linked in, or
// with the option "gpu" it is that of a `cowarp serve`. The results are the same.
//
//     cc host.c $(pkg-config --cflags --libs cowarp)
//
// Times are picoseconds. A port belongs to one thread at a time, and a process may have many. It
// prints nothing, catches no signal and never exits. Its first failure sticks: later calls do
// nothing and return false or 0, so it is enough to look once, at the end.
//
// Later releases add members at the end of these structs, so zero the ones that you fill in.
#ifndef COWARP_H
#define COWARP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define CW_PORT_NEVER UINT64_MAX

typedef struct cw_port cw_port;

// Commands. proto/host.proto says which members each kind reads, and what its result holds.

typedef enum cw_port_kind {
    CW_PORT_PING = 0,
    CW_PORT_DESCRIBE = 1,
    CW_PORT_LOAD_MODULE = 2, // name, data = PTX text -> value = module
    CW_PORT_FIND_KERNEL = 3, // handle = module, name -> value = kernel, parameters
    CW_PORT_FIND_SYMBOL = 4, // handle = module, name -> address, bytes
    CW_PORT_OCCUPANCY = 5,
    CW_PORT_ALLOCATE = 6, // bytes -> address
    CW_PORT_FREE = 7,     // address
    CW_PORT_RESET = 8,
    CW_PORT_SET_LIMIT = 20,
    CW_PORT_FIND_TRACE = 21,
    CW_PORT_MAP = 24,     // address, bytes of host memory, value = 0, 1 if read-only, 2 if managed
    CW_PORT_UNMAP = 25,   // address
    CW_PORT_RECLAIM = 27, // address, bytes of managed memory that the host has changed; no result
    CW_PORT_ADVISE = 28,
    // These run in the order of their `stream`. -> value = the GPU's time when they finished
    CW_PORT_LAUNCH = 10,         // handle = kernel, grid, block, shared_bytes, data = parameters
    CW_PORT_COPY_TO_DEVICE = 11, // address, host_address, bytes
    CW_PORT_COPY_TO_HOST = 12,   // address, host_address, bytes
    CW_PORT_COPY_ON_DEVICE = 13, // address (to), source_address, bytes
    CW_PORT_FILL = 14,           // address, bytes, value, value_bytes
    CW_PORT_MARK = 15,
    CW_PORT_WAIT = 16, // handle = the id of a command in another stream
    CW_PORT_WAIT_VALUE = 18,
    CW_PORT_LAUNCH_TRACE = 22,
    CW_PORT_COPY_TRACE = 23,
    CW_PORT_MIGRATE = 29
} cw_port_kind;

typedef struct cw_port_command {
    uint32_t kind; // a cw_port_kind
    uint32_t flags;
    uint64_t stream, handle, address, source_address, host_address, bytes, value;
    uint32_t grid[3], block[3]; // a y or z of 0 means 1
    uint32_t shared_bytes, priority, value_bytes;
    const char *name; // this and `data` are copied
    const void *data;
    size_t data_bytes;
    uint64_t gpu; // with "gpus", or several "gpu": the one that it is for
} cw_port_command;

typedef struct cw_port_result {
    uint64_t id;      // of the command
    uint32_t status;  // 0, a Status of proto/host.proto, or UINT32_MAX if the port has failed
    const char *text; // why, if `status` is not 0; the GPU's name for DESCRIBE; otherwise ""
    uint64_t value, address, bytes;
    const void *data;
    size_t data_bytes;
    const uint32_t *parameters; // two numbers each: its offset in a LAUNCH's data, and its size
    size_t parameter_count;
} cw_port_result;

// The host's memory.

typedef enum cw_port_access { CW_PORT_READ, CW_PORT_WRITE, CW_PORT_ATOMIC } cw_port_access;

// It lies within what a copy or a MAP named, and stays where it is until it has been completed.
typedef struct cw_port_request {
    uint64_t address;
    uint32_t bytes;  // up to 2 MiB; an atomic is one aligned word of up to 16
    uint32_t access; // a cw_port_access
    uint8_t *data;   // what a write stores; room for what a read or an atomic finds
    bool is_copy;    // else a kernel's access, or a page of managed memory
} cw_port_request;

// Any member may be NULL. A callback comes from cw_port_advance, _wait or _ring, at cw_port_now,
// and may call anything but those three, _close and _destroy. It runs in the C locale, with the
// default floating-point environment.
typedef struct cw_port_host {
    void *state; // passed to each callback

    // Requests come in order, and none may take effect before an earlier write or atomic. If this
    // is NULL, addresses are this process's pointers, and its memory takes no time.
    void (*request)(cw_port *port, void *state, const cw_port_request *request);
    // Once for each command, after the writes that the GPU sent before it have been completed. If
    // this is NULL, each result is kept until cw_port_wait takes it.
    void (*finished)(cw_port *port, void *state, const cw_port_result *result);
    // What kernels print, to `stream` 1 or 2, and warnings about the configuration, to 2.
    void (*print)(cw_port *port, void *state, int stream, const char *text, size_t bytes);

    // For cw_port_ring. The first two take no time, and return false if the guest does not have
    // the bytes. The third lets the guest go on: its mailbox has a result. Any host may give
    // `poke`, which then takes the stores to managed pages on the device: a real link would not
    // carry them.
    bool (*peek)(cw_port *port, void *state, uint64_t address, void *to, size_t bytes);
    bool (*poke)(cw_port *port, void *state, uint64_t address, const void *from, size_t bytes);
    void (*answered)(cw_port *port, void *state, uint64_t mailbox);
} cw_port_host;

// Beginning and ending.

cw_port *cw_port_create(void); // NULL if there is no memory

// Sets an option by its name on the command line of `cowarp run`, without the dashes: "config",
// "set", "stats", "gpu" and so on. `value` is copied, and is NULL for an option that takes none.
bool cw_port_set(cw_port *port, const char *option, const char *value);

bool cw_port_open_sized(cw_port *port, const cw_port_host *host, size_t size);

// Builds the GPU, or connects to it. `host` is copied, and may be NULL. The time is then 0.
static inline bool cw_port_open(cw_port *port, const cw_port_host *host)
{
    return cw_port_open_sized(port, host, sizeof *host);
}

// Ends the run now, whatever is unfinished and even after a failure, and writes the statistics. It
// is a failure if a guest has left work unfinished. Open requests last until the port is destroyed.
bool cw_port_close(cw_port *port);
void cw_port_destroy(cw_port *port); // closes it, if need be

// Ends the run with a message, which its statistics and the GPU's user get too. Returns false.
bool cw_port_fail(cw_port *port, const char *format, ...) __attribute__((format(printf, 2, 3)));
const char *cw_port_error(const cw_port *port); // the first failure, or NULL

// Makes the port fail soon. Safe in a signal handler and from another thread.
void cw_port_interrupt(cw_port *port);

// Time. It moves only in cw_port_advance and cw_port_wait. Results do not depend on where the
// advances end. Only a GPU or a memory in another process is ever waited for.

uint64_t cw_port_now(const cw_port *port);

// No callback is due before then, or ever if it is CW_PORT_NEVER. Ask again after any other call.
uint64_t cw_port_next(const cw_port *port);

// Does everything up to and including until_ps, which becomes cw_port_now.
bool cw_port_advance(cw_port *port, uint64_t until_ps);

// Using the GPU.

uint64_t cw_port_send_sized(cw_port *port, const cw_port_command *command, size_t size);

// Sends a command at cw_port_now, and returns its id at once.
static inline uint64_t cw_port_send(cw_port *port, const cw_port_command *command)
{
    return cw_port_send_sized(port, command, sizeof *command);
}

// Advances until that command has finished. The result is never NULL, and lasts until the next
// wait. A command that the GPU refuses is no failure of the port.
const cw_port_result *cw_port_wait(cw_port *port, uint64_t id);

// From the result of a DESCRIBE or a FIND_KERNEL: a field of DeviceFacts or KernelFacts, by name.
uint64_t cw_port_fact(cw_port *port, const cw_port_result *result, const char *name);

// Does a request to `memory`, which holds its bytes. An atomic needs this; the others may use it.
void cw_port_perform(const cw_port_request *request, void *memory);

// Once for each request, in any order, from a callback or not: it has been performed, and the
// memory is done with it at done_ps. A time before cw_port_now means now.
void cw_port_complete(cw_port *port, const cw_port_request *request, uint64_t done_ps);

// For a CPU simulator whose guest has cowarp's CUDA libraries, and sends all the commands: the
// guest has rung the doorbell with this mailbox, at cw_port_now, and has so many threads. Hold the
// one that rang until `answered`, which may come within this call. Requests then have the guest's
// virtual addresses, and its goodbye closes the port. If the port has failed, the guest is told;
// false means that it could not be.
bool cw_port_ring(cw_port *port, uint64_t mailbox, unsigned threads);

// The guest's only thread has been in a loop that stores nothing for span_ps. Fails, naming the
// deadlock, once that has outlasted cpu.patience and the GPU will not write host memory.
bool cw_port_check_spin(cw_port *port, uint64_t span_ps);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
