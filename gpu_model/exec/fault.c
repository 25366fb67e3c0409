#include "gpu_model/exec/fault.h"

#include "gpu_model/exec/block.h"
#include "gpu_model/exec/strays.h"
#include "gpu_model/exec/texture_object.h"

#include <inttypes.h>

// Template instances have names of thousands of characters, which would push the rest out.
#define KERNEL "kernel %.600s"

void cw_fault_raise(cw_warp *warp, cw_fault fault)
{
    warp->paths->fault = fault;
    warp->state = CW_WARP_FAULTED;
}

cw_thread_place cw_thread_place_of(const cw_warp *warp, uint32_t lane)
{
    const uint32_t *at = warp->block->at, *size = warp->block->grid->blocks;
    return (cw_thread_place){.block = ((uint64_t)at[2] * size[1] + at[1]) * size[0] + at[0],
                             .thread = warp->index * CW_LANES + lane,
                             .line = warp->insts[warp->pc].line};
}

void cw_thread_place_describe(const cw_grid *grid, cw_thread_place place, cw_error *message)
{
    uint32_t block[3], thread[3];
    cw_coordinates(place.block, grid->blocks, block);
    cw_coordinates(place.thread, grid->threads, thread);
    const cw_source_line source = cw_source_locate(grid->kernel->source, place.line);
    cw_fail(message, "%s:%u: " KERNEL ", block (%u,%u,%u), thread (%u,%u,%u): ", source.file,
            source.line, grid->kernel->name, block[0], block[1], block[2], thread[0], thread[1],
            thread[2]);
}

void cw_neighbour_describe(const cw_grid *grid, uint64_t address, cw_error *message)
{
    enum { NEAR_BYTES = 1 << 20 };
    const cw_host_range *mapped = cw_grid_host_range_before(grid, address);
    if (!mapped || address >= mapped->span.end + CW_STRAY_REACH_BYTES)
        mapped = cw_grid_host_range_before(grid, address + CW_STRAY_REACH_BYTES);
    if (mapped && address < mapped->span.end + CW_STRAY_REACH_BYTES) {
        const cw_range span = mapped->span;
        cw_fail_more(
            message, ", which is %" PRIu64 " bytes %s the start of %" PRIu64 " bytes of %s",
            cw_max(address, span.start) - cw_min(address, span.start),
            address < span.start ? "before" : "from", span.end - span.start,
            cw_is_device_address(span.start) ? "another GPU's memory" : "pinned or managed memory");
        return;
    }
    uint64_t distance;
    const cw_range *near = cw_grid_range_nearest(grid, address, &distance);
    if (!near || distance > NEAR_BYTES) {
        if (cw_gpu_at(address) < CW_MAX_GPUS && cw_gpu_at(address) != cw_gpu_at(grid->base) &&
            address >= CW_DEVICE_BASE)
            cw_fail_more(message,
                         ", which would be GPU %u's: is it allocated, and is peer access enabled?",
                         cw_gpu_at(address));
        else
            cw_fail_more(message, ", which is in no device allocation");
        return;
    }
    const uint64_t start = grid->base + near->start;
    cw_fail_more(message,
                 ", which is %" PRIu64 " bytes %s the start of a %" PRIu64 "-byte allocation",
                 address < start ? distance : address - start, address < start ? "before" : "from",
                 near->end - near->start);
}

static const char *action_of(cw_inst_kind kind)
{
    switch (kind) {
    case CW_INST_LOAD: return "load";
    case CW_INST_STORE: return "store";
    case CW_INST_COPY: return "cp.async";
    case CW_INST_MBARRIER: return "mbarrier";
    default: return "atomic";
    }
}

static cw_status describe_access(const cw_warp *warp, const cw_fault *fault, cw_error *message)
{
    static const char *const problems[] = {[CW_FAULT_BOUNDS] = "out-of-bounds",
                                           [CW_FAULT_ALIGNMENT] = "misaligned",
                                           [CW_FAULT_READ_ONLY] = "forbidden"};
    const cw_grid *grid = warp->block->grid;
    const cw_inst_kind kind = warp->insts[warp->pc].kind;
    cw_fail_more(message, "%s %s %s of %u bytes at address 0x%" PRIx64, problems[fault->kind],
                 cw_spaces[fault->space].name, action_of(kind), fault->bytes, fault->address);
    if (fault->kind == CW_FAULT_ALIGNMENT)
        return CW_MISALIGNED;
    if (fault->kind == CW_FAULT_READ_ONLY) {
        const char *owner =
            cw_is_device_address(fault->address) ? "a peer's memory" : "host memory";
        cw_fail_more(message, ", in %s that is read-only",
                     fault->space == CW_SPACE_GLOBAL ? owner : "a space");
    } else if (fault->space == CW_SPACE_GLOBAL) {
        cw_neighbour_describe(grid, fault->address, message);
        cw_strays_advise(grid, fault->address, kind == CW_INST_LOAD || kind == CW_INST_COPY,
                         message);
    } else {
        cw_fail_more(message, ", in a space of %" PRIu64 " bytes", grid->space_bytes[fault->space]);
    }
    return CW_ILLEGAL_ADDRESS;
}

static cw_status describe_trap(const cw_kernel *kernel, cw_trap_cause cause, cw_error *message)
{
    static const char *const causes[] = {
        [CW_TRAP_WRITTEN] = "trap",
        [CW_TRAP_STACK_OVERFLOW] = "stack overflow",
        [CW_TRAP_BAD_POINTER] =
            "bad function pointer: it points to no function of this module that fits the call",
        [CW_TRAP_UNDEFINED_CALL] = "call of a function that is not defined in this module",
        [CW_TRAP_DEVICE_LAUNCH] = "call of the device runtime: device-side launch is not supported",
        [CW_TRAP_ASSERTION] = "failed assertion",
        [CW_TRAP_BAD_FREE] = "bad free: no allocation by device malloc starts at that address",
        [CW_TRAP_DOUBLE_FREE] = "double free: that allocation has been freed already",
    };
    cw_fail_more(message, "%s", causes[cause]);
    if (cause == CW_TRAP_STACK_OVERFLOW)
        cw_fail_more(message,
                     ": a thread has %u bytes for recursion and alloca; raise cudaLimitStackSize",
                     kernel->stack_bytes);
    return cause == CW_TRAP_ASSERTION ? CW_ASSERT : CW_TRAP;
}

cw_status cw_fault_describe(const cw_warp *warp, cw_error *message)
{
    const cw_block *block = warp->block;
    const cw_kernel *kernel = block->grid->kernel;
    const cw_fault *fault = &warp->paths->fault;
    cw_thread_place_describe(block->grid, cw_thread_place_of(warp, fault->lane), message);
    switch (fault->kind) {
    case CW_FAULT_TRAP: return describe_trap(kernel, warp->insts[warp->pc].trap, message);
    case CW_FAULT_HOST_MEMORY:
        cw_fail_more(message, "the host has no memory for its call");
        return CW_TRAP;
    case CW_FAULT_TEXTURE: return cw_texture_fault_describe(warp, fault, message);
    case CW_FAULT_JUMP: cw_fail_more(message, "jump to no instruction"); return CW_TRAP;
    case CW_FAULT_PART_OF_WARP:
        cw_fail_more(message, "ldmatrix and stmatrix must be run by all 32 lanes together");
        return CW_TRAP;
    case CW_FAULT_COPY_SIZE:
        cw_fail_more(message, "cp.async is asked to read more bytes than it copies");
        return CW_TRAP;
    case CW_FAULT_MBARRIER_INVALID:
        cw_fail_more(message, "the mbarrier has not been initialised, or has been invalidated");
        return CW_TRAP;
    case CW_FAULT_MBARRIER_COUNT:
        cw_fail_more(message, "an mbarrier's count is out of range: it expects 1 to 2^20 - 1 "
                              "arrivals, and can take no more than are pending");
        return CW_TRAP;
    case CW_FAULT_MBARRIER_COMPLETES:
        cw_fail_more(message, "an arrival with .noComplete would complete its mbarrier's phase");
        return CW_TRAP;
    case CW_FAULT_BARRIER:
        cw_fail_more(message, "a barrier's number must be below 16, and its thread count a "
                              "multiple of 32");
        return CW_TRAP;
    default: return describe_access(warp, fault, message);
    }
}

static bool wait_alike(const cw_warp *a, const cw_warp *b)
{
    return a->state == CW_WARP_AT_BARRIER && b->state == CW_WARP_AT_BARRIER &&
           a->paths->path_count == 1 && b->paths->path_count == 1 &&
           a->paths->paths[0].pc == b->paths->paths[0].pc &&
           cw_barrier_number(a, a->paths->paths) == cw_barrier_number(b, b->paths->paths);
}

static void describe_waits(const cw_warp *first, const cw_warp *last, cw_error *message)
{
    for (uint32_t i = 0; i < first->paths->path_count; i++) {
        const cw_path *path = &first->paths->paths[i];
        if (first != last)
            cw_fail_more(message, "; warps %u-%u wait", first->index, last->index);
        else if (path->mask == first->live)
            cw_fail_more(message, "; warp %u waits", first->index);
        else
            cw_fail_more(message, "; lanes 0x%08x of warp %u wait", path->mask, first->index);
        if (path->state != CW_PATH_AT_BARRIER)
            cw_fail_more(message, " for other lanes");
        else if (cw_barrier_number(first, path) == CW_SST_BARRIER)
            cw_fail_more(message, " in sst");
        else
            cw_fail_more(message, " at barrier %u", cw_barrier_number(first, path));
        const cw_kernel *kernel = first->block->grid->kernel;
        cw_source_line place = cw_source_locate(kernel->source, first->insts[path->pc].line);
        cw_fail_more(message, " on line %u", place.line);
        if (place.file != kernel->module_name)
            cw_fail_more(message, " of %s", place.file);
    }
}

cw_status cw_deadlock_describe(const cw_block *block, cw_error *message)
{
    const cw_grid *grid = block->grid;
    cw_fail(message, "%s: " KERNEL ", block (%u,%u,%u): barrier deadlock",
            grid->kernel->module_name, grid->kernel->name, block->at[0], block->at[1],
            block->at[2]);
    const cw_warp *end = block->warps + grid->block_warps;
    for (const cw_warp *first = block->warps, *last; first < end; first = last + 1) {
        for (last = first; last + 1 < end && wait_alike(first, last + 1);)
            last++;
        if (first->state != CW_WARP_EXITED)
            describe_waits(first, last, message);
    }
    unsigned exited = grid->block_warps - cw_count_bits(block->live_warps);
    if (exited)
        cw_fail_more(message, "; %u of its %u warps have exited", exited, grid->block_warps);
    return CW_DEADLOCK;
}
