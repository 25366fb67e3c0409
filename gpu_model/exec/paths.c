#include "gpu_model/exec/paths.h"

#include "gpu_model/exec/block.h"
#include "gpu_model/exec/lanes.h"
#include "gpu_model/exec/warp_sync.h"

#include <string.h>

// A loop that changes no register is spinning. One that counts as it spins looks like work, so
// every loop gives way after some turns: soon if it reads what other threads write, else late.
enum { PATIENCE = 1 << 16, SPINNING_TURN = PATIENCE / 128 };

static cw_join *innermost_join(cw_paths *paths, uint32_t lanes)
{
    for (uint32_t i = paths->join_count; i-- > 0;)
        if (paths->joins[i].expected & lanes)
            return &paths->joins[i];
    return NULL;
}

static void set_aside(cw_paths *paths, uint32_t lanes, uint32_t pc, uint32_t depth,
                      cw_path_state state)
{
    paths->paths[paths->path_count++] = (cw_path){pc, lanes, depth, state};
}

static void find_join_pc(cw_warp *warp)
{
    const cw_join *join = innermost_join(warp->paths, warp->mask);
    warp->join_pc = join && join->depth == warp->depth ? join->pc : CW_NO_JOIN;
}

static void remove_path(cw_paths *paths, uint32_t index)
{
    cw_path *path = &paths->paths[index];
    memmove(path, path + 1, (--paths->path_count - index) * sizeof *path);
}

// Sends the lanes that have arrived on their way, and drops the join if it expects no more.
static void open_join(cw_paths *paths, cw_join *join)
{
    if (join->arrived)
        set_aside(paths, join->arrived, join->pc, join->depth, CW_PATH_READY);
    join->expected &= ~join->arrived;
    join->arrived = 0;
    if (!join->expected)
        memmove(join, join + 1, (size_t)(paths->joins + --paths->join_count - join) * sizeof *join);
}

// Takes lanes out of every join that does not expect all of `unless`.
static void leave_joins(cw_paths *paths, uint32_t lanes, uint32_t unless)
{
    for (uint32_t i = paths->join_count; i-- > 0;) {
        cw_join *join = &paths->joins[i];
        if (unless && (join->expected & unless) == unless)
            continue;
        join->expected &= ~lanes;
        if (join->expected == join->arrived)
            open_join(paths, join);
    }
}

// Of those at which any of `lanes` wait.
static bool open_innermost_join(cw_paths *paths, uint32_t lanes)
{
    for (uint32_t i = paths->join_count; i-- > 0;) {
        if (paths->joins[i].arrived & lanes) {
            open_join(paths, &paths->joins[i]);
            return true;
        }
    }
    return false;
}

void cw_paths_plan_join(cw_warp *warp, uint32_t pc)
{
    cw_paths *paths = warp->paths;
    if (pc == CW_NO_JOIN || pc == warp->join_pc || paths->join_count == CW_LANES)
        return;
    paths->joins[paths->join_count++] =
        (cw_join){.pc = pc, .depth = warp->depth, .expected = warp->mask};
    warp->join_pc = pc;
}

void cw_paths_change_depth(cw_warp *warp, int change)
{
    warp->depth += change;
    find_join_pc(warp);
}

void cw_paths_split(cw_warp *warp, uint32_t lanes, uint32_t pc)
{
    set_aside(warp->paths, lanes, pc, warp->depth, CW_PATH_READY);
    warp->mask ^= lanes;
}

void cw_paths_wait(cw_warp *warp, uint32_t lanes, cw_path_state state)
{
    set_aside(warp->paths, lanes, warp->pc++, warp->depth, state);
    warp->mask ^= lanes;
}

void cw_paths_exit(cw_warp *warp, uint32_t lanes)
{
    warp->pc++;
    warp->mask ^= lanes;
    warp->live ^= lanes;
    leave_joins(warp->paths, lanes, 0);
}

static uint64_t fingerprint(const cw_warp *warp)
{
    const uint32_t *words = (const uint32_t *)warp->banks.base[CW_BANK_REGISTERS];
    size_t count = warp->block->grid->kernel->register_bank_bytes / sizeof *words;
    uint64_t sum = 0, sum_of_sums = warp->pc;
    for (size_t i = 0; i < count; i++)
        sum_of_sums += sum += words[i];
    return sum_of_sums;
}

void cw_paths_loop(cw_warp *warp, bool may_spin)
{
    cw_paths *paths = warp->paths;
    // Paths that meet at the head of a loop take the turn together, when the last has come.
    const uint32_t lanes = warp->mask;
    cw_paths_settle(warp);
    if (!(warp->mask & lanes) || warp->mask == warp->live)
        return;
    paths->turners |= warp->mask;
    paths->turns += may_spin ? SPINNING_TURN : 1;
    if (may_spin) {
        uint64_t before = paths->fingerprint;
        paths->fingerprint = fingerprint(warp);
        if (paths->fingerprint == before)
            paths->turns = PATIENCE;
    }
    if (paths->turns < PATIENCE)
        return;
    // The newest path runs next, so this one goes to the back.
    memmove(paths->paths + 1, paths->paths, paths->path_count++ * sizeof(cw_path));
    paths->paths[0] = (cw_path){warp->pc, warp->mask, warp->depth, CW_PATH_READY};
    warp->mask = 0;
    open_innermost_join(paths, ~paths->turners);
    paths->turns = paths->turners = 0;
}

void cw_paths_resume(cw_warp *warp, uint32_t lanes)
{
    cw_paths *paths = warp->paths;
    for (uint32_t i = 0; i < paths->path_count; i++) {
        cw_path *path = &paths->paths[i];
        if (path->state == CW_PATH_READY || !(path->mask & lanes))
            continue;
        uint32_t own = path->mask;
        for (uint32_t j = paths->path_count; --j > i;) {
            const cw_path *other = &paths->paths[j];
            if (other->state == path->state && other->pc == path->pc &&
                other->depth == path->depth && other->mask & lanes) {
                path->mask |= other->mask;
                remove_path(paths, j);
            }
        }
        path->pc++;
        path->state = CW_PATH_READY;
        if (path->mask != own)
            leave_joins(paths, path->mask, path->mask);
    }
}

static bool take_ready_path(cw_warp *warp)
{
    cw_paths *paths = warp->paths;
    for (uint32_t i = paths->path_count; i-- > 0;) {
        if (paths->paths[i].state == CW_PATH_READY) {
            warp->pc = paths->paths[i].pc;
            warp->mask = paths->paths[i].mask;
            warp->depth = paths->paths[i].depth;
            remove_path(paths, i);
            find_join_pc(warp);
            return true;
        }
    }
    return false;
}

static cw_warp_state state_when_none_can_run(const cw_warp *warp)
{
    const cw_paths *paths = warp->paths;
    if (!warp->live)
        return CW_WARP_EXITED;
    for (uint32_t i = 0; i < paths->path_count; i++)
        if (paths->paths[i].state != CW_PATH_AT_BARRIER ||
            cw_barrier_number(warp, &paths->paths[i]) != cw_barrier_number(warp, &paths->paths[0]))
            return CW_WARP_STUCK;
    return CW_WARP_AT_BARRIER;
}

void cw_paths_settle(cw_warp *warp)
{
    cw_paths *paths = warp->paths;
    while (warp->state == CW_WARP_RUNNING && (!warp->mask || warp->pc == warp->join_pc)) {
        if (warp->mask) {
            cw_join *join = innermost_join(paths, warp->mask);
            join->arrived |= warp->mask;
            warp->mask = 0;
            // Any other join may lie within a loop that is keeping the rest of the warp waiting.
            if (join->expected == warp->live)
                paths->turns = paths->turners = 0;
            if (join->arrived == join->expected)
                open_join(paths, join);
        }
        cw_sync_release_groups(warp);
        if (!take_ready_path(warp) && !open_innermost_join(paths, CW_ALL_LANES))
            warp->state = state_when_none_can_run(warp);
    }
}
