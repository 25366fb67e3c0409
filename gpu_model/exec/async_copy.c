#include "gpu_model/exec/async_copy.h"

#include "gpu_model/exec/block.h"

#include <string.h>

enum { WORD_BYTES = 4 };

static void make_load(cw_async_copy *copy, const cw_inst *inst)
{
    const unsigned words = inst->memory.operation / WORD_BYTES;
    for (unsigned i = 0; i < words; i++)
        copy->operands[i] = (cw_operand){.offset = i * sizeof(cw_words), .bytes = WORD_BYTES};
    memcpy(copy->operands + words, inst->operands, inst->source_count * sizeof(cw_operand));
    copy->load = *inst;
    copy->load.kind = CW_INST_LOAD;
    copy->load.operands = copy->operands;
    copy->load.result_count = (uint8_t)words;
}

static bool locate_target(cw_async_copy *copy, cw_access *target, cw_warp *warp)
{
    cw_inst store = copy->load;
    store.operands += CW_COPY_TARGET;
    store.memory.space = CW_SPACE_SHARED;
    store.memory.offset =
        (int64_t)cw_lane_read(&warp->banks, cw_source(&copy->load, CW_COPY_TARGET_OFFSET), 0);
    const bool located = cw_access_locate_as(target, warp, &store, copy->lanes);
    target->inst = &copy->load;
    copy->targets = target->offsets;
    return located;
}

// Locates one byte of each lane's source.
static bool locate_byte(const cw_async_copy *copy, cw_access *source, cw_warp *warp, uint32_t lanes,
                        uint32_t byte)
{
    cw_inst load = copy->load;
    load.operands += load.result_count - 1;
    load.result_count = 1;
    load.memory.type = CW_B8;
    load.memory.offset = (int64_t)((uint64_t)load.memory.offset + byte);
    const bool located = cw_access_locate_as(source, warp, &load, lanes);
    source->inst = &copy->load;
    return located;
}

// Only the bytes that are read need lie in an allocation. The load takes the others as well, which
// alignment keeps in the same sector.
static bool locate_short_source(const cw_async_copy *copy, cw_access *source, cw_warp *warp,
                                uint32_t lanes)
{
    const cw_inst *load = &copy->load;
    const cw_operand base = cw_source(load, CW_COPY_SOURCE);
    const uint8_t bytes = load->memory.operation;
    CW_FOR_BITS (lane, lanes) {
        const uint64_t address = cw_lane_read(&warp->banks, base, lane) + load->memory.offset;
        const bool whole = copy->read_bytes[lane] == bytes || address % bytes; // or misaligned
        if (whole ? !cw_access_locate_as(source, warp, load, 1U << lane)
                  : !locate_byte(copy, source, warp, 1U << lane, copy->read_bytes[lane] - 1U))
            return false;
    }
    if (!locate_byte(copy, source, warp, lanes, 0))
        return false;
    source->bytes = bytes;
    return true;
}

bool cw_async_copy_begin(cw_async_copy *copy, cw_access *source, cw_access *target, cw_warp *warp,
                         uint32_t lanes)
{
    const cw_inst *inst = warp->insts + warp->pc;
    const cw_words *sizes = cw_operand_at(&warp->banks, cw_source(inst, CW_COPY_READ_BYTES));
    CW_FOR_BITS (lane, lanes) {
        if (sizes->lane[lane] > inst->memory.operation) {
            cw_fault_raise(warp, (cw_fault){.kind = CW_FAULT_COPY_SIZE, .lane = (uint32_t)lane});
            return false;
        }
        copy->read_bytes[lane] = (uint8_t)sizes->lane[lane];
    }
    copy->lanes = lanes;
    make_load(copy, inst);
    if (!locate_target(copy, target, warp))
        return false;

    const uint32_t readers = lanes & ~cw_lanes_equal(sizes, UINT32_MAX, 0);
    if (!readers) {
        *source = (cw_access){.inst = &copy->load};
        return true;
    }
    if (readers & ~cw_lanes_equal(sizes, UINT32_MAX, inst->memory.operation))
        return locate_short_source(copy, source, warp, readers);
    return cw_access_locate_as(source, warp, &copy->load, readers);
}

void cw_async_copy_land(const cw_async_copy *copy, const cw_block *block)
{
    const unsigned words = copy->load.result_count, bytes = words * WORD_BYTES;
    CW_FOR_BITS (lane, copy->lanes) {
        uint8_t *to = block->spaces[CW_SPACE_SHARED] + copy->targets.lane[lane];
        for (unsigned i = 0; i < words; i++)
            memcpy(to + i * WORD_BYTES, &copy->words[i].lane[lane], WORD_BYTES);
        if (copy->read_bytes[lane] < bytes)
            memset(to + copy->read_bytes[lane], 0, bytes - copy->read_bytes[lane]);
    }
}
