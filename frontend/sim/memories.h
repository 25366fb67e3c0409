// The GPU's links to its external memories. Each serves a run of consecutive channels, in the order
// of the options, and knows them by numbers from 0.
#ifndef CW_MEMORIES_H
#define CW_MEMORIES_H

#include "bridge/link.h"
#include "frontend/config/options.h"
#include "gpu_model/gpu.h"

typedef struct cw_memories cw_memories;

// Starts to connect. All three must outlive the result.
cw_memories *cw_memories_open(const cw_options *options, cw_gpu *gpu, const atomic_int *interrupt,
                              cw_error *error);
void cw_memories_close(cw_memories *memories); // may be NULL

bool cw_memories_await_greetings(cw_memories *memories, cw_error *error);

// The most clients that any of them has, once they have been greeted.
uint32_t cw_memories_clients(const cw_memories *memories);

// The GPU handles only what lies before this.
cw_time cw_memories_bound_ps(const cw_memories *memories);

// Queues the requests that the GPU has made.
bool cw_memories_send(cw_memories *memories, cw_error *error);

// For a GPU that can go on at next_ps: tells the memories that would soon run out of work.
bool cw_memories_renew(cw_memories *memories, cw_time next_ps, cw_error *error);

// Before a wait: promises that nothing but the memories can make the GPU act before wake_ps.
bool cw_memories_promise(cw_memories *memories, cw_time wake_ps, cw_error *error);

// Gives the GPU the responses that have come. With `wait`, blocks for a moment on the memory that
// holds it back. Fails if a memory has failed or left.
bool cw_memories_hear(cw_memories *memories, bool wait, cw_error *error);

// For when all have promised "never": fails, naming the deadlock, if a request is unanswered.
bool cw_memories_check_answered(const cw_memories *memories, cw_error *error);

// Takes leave of them all, and reports the first failure.
bool cw_memories_leave(cw_memories *memories, const cw_goodbye *goodbye, cw_error *error);

const char *cw_memories_transport(const cw_memories *memories); // "mixed" if they differ
uint64_t cw_memories_frames(const cw_memories *memories);

#endif
