// Puts the operands of a piece of a store or an atomic into its packet.
#ifndef CW_L1_PACK_H
#define CW_L1_PACK_H

#include "gpu_model/core/l1_path.h"

// Local memory's data stays in the SM, and a trace has none.
static inline bool cw_l1_task_moves_data(const cw_l1_task *task)
{
    return !(task->piece->local | task->traced);
}

// The bytes of a sector that these lanes, all of which point into it, write.
static inline uint32_t cw_bytes_written(const cw_l1_task *task, uint32_t lanes)
{
    const cw_access *access = task->access;
    const bool local = task->piece->local;
    if (access->contiguous && !local)
        return UINT32_MAX >> (CW_SECTOR_BYTES - cw_count_bits(lanes) * access->bytes)
                                 << access->offsets.lane[cw_first_lane(lanes)] % CW_SECTOR_BYTES;
    const uint32_t lane_bytes = UINT32_MAX >> (CW_SECTOR_BYTES - (local ? 4 : access->bytes));
    uint32_t written = 0;
    CW_FOR_BITS (lane, lanes)
        written |= lane_bytes << (local ? 4 * lane : access->offsets.lane[lane]) % CW_SECTOR_BYTES;
    return written;
}

CW_FOLDED void cw_pack_store(cw_packet *packet, const cw_l1_task *task)
{
    const cw_access *access = task->access;
    const cw_piece *piece = task->piece;
    CW_FOR_BITS (sector, piece->sectors)
        packet->written[sector] = cw_bytes_written(task, piece->sector_lanes[sector]);
    if (cw_l1_task_moves_data(task))
        cw_access_store(
            access->inst, &task->warp->values->banks, piece->lanes,
            &(cw_window){packet->data, &access->offsets, CW_LINE_BYTES - 1, access->contiguous});
}

// Packs as many lanes as a packet holds, and returns them.
static inline uint32_t cw_pack_atomics(cw_packet *packet, const cw_l1_task *task)
{
    const cw_inst *inst = task->access->inst;
    const size_t stride = cw_atomic_operand_bytes(inst);
    uint32_t packed = 0;
    size_t count = 0;
    CW_FOR_BITS (lane, task->piece->lanes) {
        if ((count + 1) * stride > CW_LINE_BYTES)
            break;
        uint8_t offset = task->access->offsets.lane[lane] % CW_LINE_BYTES;
        if (!task->traced)
            cw_atomic_pack(inst, &task->warp->values->banks, lane, packet->data + count * stride);
        packet->atomic.offsets[count++] = offset;
        packet->sectors |= 1U << offset / CW_SECTOR_BYTES;
        packed |= 1U << lane;
    }
    packet->atomic.apply = inst->memory.global_atomic;
    packet->atomic.stride = (uint8_t)stride;
    packet->atomic.bytes = (uint8_t)task->access->bytes;
    packet->atomic.system = inst->flags & CW_INST_SYSTEM_SCOPE;
    packet->atomic_count = (uint8_t)count;
    return packed;
}

#endif
