// Divergence. A warp runs one path at a time, and its other lanes are on paths that are set aside
// or have arrived at a join, where they wait for the rest of those that split.
//
// In a recursive function, lanes are in the same place only if they are also at the same depth.
//
// Waiting at a join is only a preference. Lanes give it up when nothing else can run, or when the
// running path spins, since it may be waiting for them.
#ifndef CW_PATHS_H
#define CW_PATHS_H

#include "gpu_model/exec/fault.h"

typedef enum cw_path_state { CW_PATH_READY, CW_PATH_AT_SYNC, CW_PATH_AT_BARRIER } cw_path_state;

typedef struct cw_path {
    uint32_t pc, mask, depth;
    uint32_t state; // a cw_path_state; a waiting path's pc is the instruction that it waits in
} cw_path;

typedef struct cw_join {
    uint32_t pc, depth;
    uint32_t expected, arrived; // each path lies wholly inside `expected`, or wholly outside
} cw_join;

struct cw_paths {
    cw_fault fault; // while the warp's state is CW_WARP_FAULTED
    uint32_t path_count, join_count;
    uint32_t turns;       // of loops, since a path last gave way or reached a join of all lanes
    uint32_t turners;     // the lanes that took any of them
    uint64_t fingerprint; // of the registers on its last turn
    cw_path paths[CW_LANES];
    cw_join joins[CW_LANES]; // outermost first
};

// Has the running path's lanes meet at `pc`, however they split before it.
void cw_paths_plan_join(cw_warp *warp, uint32_t pc);

// The running path enters a recursive function (+1), or returns from one (-1).
void cw_paths_change_depth(cw_warp *warp, int change);

// Sets some of the running lanes aside, to go on from `pc`.
void cw_paths_split(cw_warp *warp, uint32_t lanes, uint32_t pc);

// These lanes stop in the current instruction, or exit. Any others go on to the next.
void cw_paths_wait(cw_warp *warp, uint32_t lanes, cw_path_state state);
void cw_paths_exit(cw_warp *warp, uint32_t lanes);

// Notes a turn of a loop while other lanes wait, and gives way to them if it seems to be spinning.
void cw_paths_loop(cw_warp *warp, bool may_spin);

// Lets the waiting paths in `lanes` past their instruction. Those at the same place become one.
void cw_paths_resume(cw_warp *warp, uint32_t lanes);

// Call when the running path is empty or at its join. Finds one that can run, or sets the state.
void cw_paths_settle(cw_warp *warp);

#endif
