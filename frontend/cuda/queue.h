// The commands that the GPU has not finished, and the host memory that their copies may touch.
// Simulated time passes only in the functions here that wait. A notice can be trusted: it is from
// this process's own GPU, or the link's ledger has checked it.
#ifndef CW_QUEUE_H
#define CW_QUEUE_H

#include "frontend/cuda/console.h"
#include "frontend/cuda/current_gpu.h"
#include "frontend/cuda/holds.h"
#include "frontend/cuda/sharing.h"
#include "frontend/cuda/staging.h"
#include "frontend/sim/device.h"

// What the host keeps about a stream command until it is done.
typedef struct cw_attachment {
    uint8_t *host;       // a copy's host memory
    cw_layout layout;    // how the copy's bytes lie there
    cw_staging *staging; // that `host` lies in, to be dropped; or NULL
    cw_time *done_ps;    // receives the time at which it finished
    cw_hold *hold;       // a HOLD's, to be freed
} cw_attachment;

typedef struct cw_pending cw_pending;

// Zeroed, and given a device and the two members about threads, it is ready.
typedef struct cw_queue {
    cw_device *device;
    uint32_t flags;        // added to every command
    cw_host_notice answer; // the latest ANSWER; its pointers last until the next wait
    cw_result fault;       // sticky: a kernel has failed
    uint32_t faulted_gpus; // a bit for each that is yet to be reset

    const atomic_int *callers; // how many other threads are waiting to begin a call
    void (*make_way)(void);    // lets any other threads have their turn with the context
    bool has_threads;          // more than one has made a call
    bool exiting;              // nothing waits for the program's own code any more

    // The simulation cannot go on. Every function then fails at once, and the user is yet to be
    // told.
    bool stopped;
    cw_ending ending;
    cw_error failure;

    uint64_t last_id;
    uint64_t retired_id; // this command and all before it are finished
    cw_pending *ring;    // the others, by id modulo the capacity
    size_t capacity;
    size_t unanswered, copies_to_host, holds, value_waits;
    size_t page_users; // see cw_uses_pages
    cw_hold *held;     // those that their streams have reached, and that are not released
    uint64_t released; // so far
    bool batching;     // see cw_queue_begin_batch
    bool paused;       // the host's clock has moved since the last notice
    cw_result refusal; // the first since the last cw_queue_settle
    cw_error told;     // the last message shown
    cw_console console;
    cw_sharing sharing;
    uint64_t next_look_ms; // on the wall clock, for changes that other threads have made to it
} cw_queue;

void cw_queue_release(cw_queue *queue);

// Sends a command, whose id becomes last_id, without waiting for its answer. It goes to its
// stream's GPU, to that whose memory it frees, or else to the acting one.
void cw_queue_post(cw_queue *queue, cw_host_command command, cw_attachment attachment);

// The same for a command that is in no stream, to any GPU.
void cw_queue_post_to(cw_queue *queue, uint32_t gpu, cw_host_command command);

// Sends a command as it is, which will do only for a reply.
void cw_queue_send(cw_queue *queue, cw_host_command command);

// Waits until every command has been answered. Returns the first refusal.
cw_result cw_queue_settle(cw_queue *queue);

// Posts and settles.
cw_result cw_queue_call(cw_queue *queue, cw_host_command command);

// Between these two, settling returns at once after a stream command, so that many of them share a
// round trip. The end settles, and returns the first refusal.
void cw_queue_begin_batch(cw_queue *queue);
cw_result cw_queue_end_batch(cw_queue *queue);

// Whether unfinished work could show itself to a program that makes no call.
static inline bool cw_queue_may_show(const cw_queue *queue)
{
    return queue->copies_to_host || queue->holds || (queue->page_users && queue->sharing.in_use);
}

// Lets the GPU run until its next notice at most, and less far if another thread wants to call.
// False if it can do nothing until the program does.
bool cw_queue_step(cw_queue *queue);

bool cw_queue_is_done(const cw_queue *queue, uint64_t id);

// Whether a stream has no work left. A legacy stream also has that of the streams that block it.
bool cw_queue_is_idle(const cw_queue *queue, uint64_t stream);

bool cw_queue_gpu_is_idle(const cw_queue *queue, uint32_t gpu);

// These wait for commands that have been posted by now, and return the sticky fault, if there is
// one by then. Other threads make calls meanwhile, so any object of the context may be gone after.
cw_result cw_queue_wait(cw_queue *queue, uint64_t id);
cw_result cw_queue_wait_stream(cw_queue *queue, uint64_t stream);
// For all that a new command there would follow, which may include the legacy stream's work.
cw_result cw_queue_wait_turn(cw_queue *queue, const cw_host_command *place);
cw_result cw_queue_wait_gpus(cw_queue *queue, uint32_t gpus);      // a bit for each
cw_result cw_queue_wait_streams_of(cw_queue *queue, uint32_t gpu); // not what it does for others'
cw_result cw_queue_wait_all(cw_queue *queue);
// After a fault, the other GPUs' work is given up, since it may be waiting for what has failed.
void cw_queue_wait_to_exit(cw_queue *queue);
typedef bool cw_queue_test(const cw_queue *queue, const void *data);
cw_result cw_queue_wait_until(cw_queue *queue, cw_queue_test *is_over, const void *data);

// Drops a command's done_ps.
void cw_queue_forget(cw_queue *queue, uint64_t id);

// Ends the simulation, unless it has ended already. The result is for the caller to pass on.
cw_result cw_queue_stop(cw_queue *queue, cw_ending ending, const cw_error *failure);

// Shows a message, unless it repeats the one before.
void cw_queue_tell(cw_queue *queue, const char *text);

#endif
