// An SM's load/store unit: one pipeline, in order, for every state space.
//
// An access books its cycles of the pipeline when it issues, and its data moves then too, unless
// it has to come from L2. When an access runs out of credits or miss registers, the unit stops
// and holds that warp until replies let it finish.
#ifndef CW_LSU_H
#define CW_LSU_H

#include "gpu_model/core/copy_queues.h"
#include "gpu_model/core/l1_path.h"
#include "gpu_model/core/launch.h"

typedef struct cw_lsu {
    bool stopped;       // so no access may issue
    bool fetching;      // the access in hand is a texture's
    cw_time free_cycle; // of the pipeline
    const cw_config *config;
    uint32_t local_line, local_slot_lines, local_word_lines;
    uint32_t register_ids, tenant;
    uint32_t pc;          // of the access in hand
    cw_inst_costs *costs; // by pc, for the thread that is running the SM

    cw_pool loads;
    cw_l1_path path;
    cw_tags constant_cache;
    cw_l1_task task; // from here to `pieces` is the access in hand
    cw_coalescer coalescer;
    cw_access access;
    size_t piece_count;
    cw_piece pieces[CW_LANES];
    cw_copy_queues copy_queues;
    cw_texture_unit texture;
} cw_lsu;

bool cw_lsu_init(cw_lsu *lsu, const cw_config *config, cw_arena *arena, cw_process *owner,
                 uint32_t sm);
void cw_lsu_release(cw_lsu *lsu);

// Says whose accesses come next.
void cw_lsu_serve(cw_lsu *lsu, const cw_launch *launch, uint32_t sm, uint32_t tenant);

// For a new launch.
void cw_lsu_empty_constant_cache(cw_lsu *lsu);

// When a sub-core whose access has just been taken may issue another. Its work queues in the
// pipeline and in the crossbar port behind that, but only so far.
static inline cw_time cw_lsu_accept_cycle(const cw_lsu *lsu)
{
    cw_time backlog = lsu->config->lsu_backlog;
    cw_time busy_until = cw_max(lsu->free_cycle + backlog, lsu->path.sending.free_cycle);
    return busy_until - cw_min(busy_until, 2 * backlog);
}

static inline bool cw_lsu_idle(const cw_lsu *lsu)
{
    return lsu->path.port.packets.used == 0;
}

// Does the access of the warp's current instruction, and sets the scoreboard for its results.
// Afterwards the warp may have faulted, or the unit may have stopped with it in task.warp.
void cw_lsu_issue(cw_lsu *lsu, cw_resident *warp, uint32_t lanes, cw_time now);

// Likewise for a prefetch or the like, which cannot fault.
void cw_lsu_hint(cw_lsu *lsu, cw_resident *warp, uint32_t lanes, cw_time now);

// Books and counts the passes of an access in a banked space. Returns when its results are ready.
cw_time cw_lsu_time_banks(cw_lsu *lsu, const cw_access *access, cw_space space, cw_time now);

// Starts the load of a copy, whose source is the access in hand. The unit may stop.
void cw_lsu_load_copy(cw_lsu *lsu, cw_resident *warp, cw_queued_copy *copy, cw_time ready_cycle,
                      cw_time now);

// Likewise for a texture instruction. Returns when the warp's sub-core may issue another access.
cw_time cw_lsu_texture(cw_lsu *lsu, cw_resident *warp, uint32_t lanes, cw_time now);

// Has a stopped unit try again, and tells whether it finished its access.
bool cw_lsu_retry(cw_lsu *lsu, cw_time now);

// Enters a complete load in its warp's scoreboard, or lands its copy, and frees it.
void cw_lsu_retire(cw_lsu *lsu, cw_load *load);

#endif
