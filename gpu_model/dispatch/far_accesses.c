#include "gpu_model/dispatch/far_accesses.h"

#include "gpu_model/dispatch/pages.h"
#include "gpu_model/dispatch/warming.h"
#include "gpu_model/exec/async_copy.h"
#include "gpu_model/exec/block.h"

enum { LINE_MASK = CW_LINE_BYTES - 1 };

typedef struct cw_far_access far_access;

typedef struct far_packet {
    cw_packet packet;
    far_access *whole;
    uint32_t lanes;
} far_packet;

struct cw_far_access {
    cw_far *far;
    cw_banks banks;
    const cw_block *copying; // the block in which `copy` lands, or NULL
    uint32_t parts_left;
    cw_access access;
    far_packet packets[CW_LANES];
    cw_async_copy copy;
};

bool cw_far_init(cw_far *far, struct cw_dispatcher *dispatcher, const cw_grid *grid,
                 cw_tally *tallies)
{
    *far = (cw_far){.dispatcher = dispatcher, .tallies = tallies};
    if (grid->host_range_count)
        far->accesses = aligned_alloc(_Alignof(far_access), grid->block_warps * sizeof(far_access));
    return far->accesses || !grid->host_range_count;
}

void cw_far_release(cw_far *far)
{
    free(far->accesses);
}

static void finish_part(far_access *whole)
{
    if (--whole->parts_left)
        return;
    whole->far->waiting--;
    if (whole->copying)
        cw_async_copy_land(&whole->copy, whole->copying);
}

static cw_window window_of(far_packet *part)
{
    return (cw_window){part->packet.data, &part->whole->access.offsets, LINE_MASK, false};
}

void cw_far_finish(cw_packet *packet)
{
    far_packet *part = (far_packet *)packet;
    far_access *whole = part->whole;
    const uint8_t *old = packet->data;
    const cw_window window = window_of(part);
    if (packet->kind == CW_PACKET_READ)
        cw_access_load(whole->access.inst, &whole->banks, part->lanes, &window);
    CW_FOR_BITS (lane, packet->kind == CW_PACKET_ATOMIC ? part->lanes : 0) {
        cw_atomic_unpack(whole->access.inst, &whole->banks, lane, old);
        old += packet->atomic.stride;
    }
    finish_part(whole);
}

static void pack_atomics(far_packet *part)
{
    const cw_access *access = &part->whole->access;
    cw_packet *packet = &part->packet;
    const size_t stride = cw_atomic_operand_bytes(access->inst);
    packet->kind = CW_PACKET_ATOMIC;
    packet->atomic.system = access->inst->flags & CW_INST_SYSTEM_SCOPE;
    packet->atomic.apply = access->inst->memory.global_atomic;
    packet->atomic.stride = (uint8_t)stride;
    packet->atomic.bytes = (uint8_t)access->bytes;
    size_t count = 0;
    CW_FOR_BITS (lane, part->lanes) {
        if ((count + 1) * stride > CW_LINE_BYTES) {
            part->lanes &= (1U << lane) - 1;
            break;
        }
        cw_atomic_pack(access->inst, &part->whole->banks, lane, packet->data + count * stride);
        packet->atomic.offsets[count++] = access->offsets.lane[lane] & LINE_MASK;
    }
    packet->atomic_count = (uint8_t)count;
}

// An atomic may leave some of the part's lanes out.
static void pack(far_packet *part)
{
    const cw_access *access = &part->whole->access;
    cw_packet *packet = &part->packet;
    uint32_t touched[CW_LINE_SECTORS] = {0};
    packet->flags = packet->sectors = 0;
    packet->kind = access->inst->kind == CW_INST_STORE ? CW_PACKET_WRITE : CW_PACKET_READ;
    if (access->inst->kind == CW_INST_ATOMIC)
        pack_atomics(part);
    CW_FOR_BITS (lane, part->lanes) {
        const uint32_t offset = access->offsets.lane[lane] & LINE_MASK;
        packet->sectors |= 1U << offset / CW_SECTOR_BYTES;
        touched[offset / CW_SECTOR_BYTES] |= UINT32_MAX >> (CW_SECTOR_BYTES - access->bytes)
                                                               << offset % CW_SECTOR_BYTES;
    }
    if (packet->kind == CW_PACKET_WRITE) {
        memcpy(packet->written, touched, sizeof touched);
        const cw_window window = window_of(part);
        cw_access_store(access->inst, &part->whole->banks, part->lanes, &window);
    }
}

// `user` stands for the warp, with the registers that the access is to use.
static bool start(cw_far *far, far_access *whole, const cw_warp *user)
{
    cw_access *access = &whole->access;
    whole->far = far;
    whole->banks = user->banks;
    whole->parts_left = 1; // until all have been sent
    far->waiting++;
    access->lanes[CW_SPACE_GLOBAL] ^= access->host_lanes;
    access->contiguous = false;
    cw_access_do_global(access, user);
    far_packet *part = whole->packets;
    for (uint32_t left = access->host_lanes; left; part++) {
        part->whole = whole;
        part->packet.event.kind = CW_EVENT_PACKET;
        part->packet.sender = CW_LEADER;
        part->packet.tallies = far->tallies;
        part->packet.line = access->lines.lane[cw_first_lane(left)];
        part->lanes = left & cw_lanes_equal(&access->lines, UINT32_MAX, part->packet.line);
        pack(part);
        left ^= part->lanes;
        whole->parts_left++;
        cw_pages_route(far->dispatcher, &part->packet);
    }
    finish_part(whole);
    return !whole->parts_left;
}

bool cw_far_do(cw_far *far, const cw_warp *warp, const cw_access *access)
{
    far_access *whole = &far->accesses[warp->index];
    whole->access = *access;
    whole->copying = NULL;
    return start(far, whole, warp);
}

bool cw_far_copy(cw_far *far, cw_warp *warp, uint32_t lanes, bool warms_l2)
{
    far_access *whole = &far->accesses[warp->index];
    cw_access target;
    if (!cw_async_copy_begin(&whole->copy, &whole->access, &target, warp, lanes))
        return true;
    if (warms_l2)
        cw_warm_by_access(far->dispatcher, warp->block->sm, &whole->access);
    cw_warp reader = *warp;
    reader.banks = cw_async_copy_banks(&whole->copy);
    whole->copying = warp->block;
    return start(far, whole, &reader);
}
