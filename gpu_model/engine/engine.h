// Runs logical processes a window at a time, and carries their messages between windows.
//
// Process 0 is the leader. It runs first and alone in each window, so it may touch another process
// in ways that do not depend on that one's own events.
#ifndef CW_ENGINE_H
#define CW_ENGINE_H

#include "gpu_model/engine/arena.h"
#include "gpu_model/engine/mail.h"
#include "gpu_model/engine/workers.h"

enum { CW_LEADER = 0 };

typedef struct cw_engine {
    cw_process **processes; // NULL for one that is yet to be made
    uint32_t count;
    uint64_t *awake; // a bit for each process that may have work
    cw_process **due;
    uint32_t due_count;
    cw_arena arena;      // for the processes; it opens when the engine starts
    cw_agenda *agendas;  // by worker, and then the leader's
    cw_workers *workers; // NULL with one thread
    unsigned threads;
    // A process is in lane index % threads. Each lane has room in `lanes` for all its own.
    cw_process **lanes;
    uint32_t *lane_counts, lane_room;
    cw_mail *mail; // by worker, and then by lane
    bool sleep;    // if false, every process is ticked in every cycle
    cw_time window_cycles;
    uint32_t first_runner; // see cw_engine_allow_lead
    cw_time lead_cycles, runners_until;
    cw_time now;        // everything before this cycle is done
    cw_time until;      // the end of the window being run
    cw_time next_cycle; // of any process
    // No process runs at or past this cycle. The leader may move it, but not into its own past.
    cw_time limit_cycle;
    uint64_t windows;
    // Ticks and events: all, and those on the longest chain, which no number of threads shortens.
    uint64_t work, serial_work;
} cw_engine;

// The caller fills in `processes` between these two. Each returns false if the host has no memory,
// or no threads.
bool cw_engine_init(cw_engine *engine, uint32_t count, cw_time window_cycles, bool sleep,
                    unsigned threads);
bool cw_engine_start(cw_engine *engine);
void cw_engine_release(cw_engine *engine);

// Lets the processes from first_runner on go so many cycles past the end of a window, though not
// past its bound. Each then comes into the host's caches less often. They must not send to each
// other, every event for them must take at least that long, and the leader must not look at them.
void cw_engine_allow_lead(cw_engine *engine, uint32_t first_runner, cw_time cycles);

// Hands a process an event, between windows. Its cycle and order are set, and not in the past.
void cw_engine_post(cw_engine *engine, cw_event *event);

// Has a process ticked no later than a cycle, likewise.
void cw_engine_wake(cw_engine *engine, cw_process *process, cw_time cycle);

// Runs the window that starts at next_cycle, which must be before both bound_cycle and the limit.
void cw_engine_run_window(cw_engine *engine, cw_time bound_cycle);

// For the leader, from its tick: runs every other process up to `now`, so that what the leader then
// sees of them does not depend on where the window began. One that has a lead may be further on.
void cw_engine_catch_up(cw_engine *engine, cw_time now);

// Stops every process but the leader for good, and lifts the limit.
void cw_engine_freeze(cw_engine *engine);

#endif
