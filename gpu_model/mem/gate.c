#include "gpu_model/mem/gate.h"

#include "gpu_model/array.h"
#include "gpu_model/engine/engine.h"

void cw_gate_init(cw_gate *gate, const cw_config *config, cw_process *owner)
{
    const uint64_t slices = config->dram_channels * config->l2_slices_per_channel;
    *gate = (cw_gate){
        .owner = owner,
        .latency_cycles = config->xbar_latency,
        .slice_lines = (uint32_t)cw_max(config->dram_bytes / CW_LINE_BYTES / slices, 1),
        .first_slice_line = (uint32_t)(CW_APERTURE_BASE / CW_LINE_BYTES / slices),
    };
    for (cw_gate_matter matter = 0; matter < CW_GATE_MATTERS; matter++)
        gate->calls[matter] = (cw_gate_call){.event.kind = CW_EVENT_GATE, .matter = matter};
}

void cw_gate_release(cw_gate *gate)
{
    free(gate->changes);
}

static void call(cw_gate *gate, cw_gate_matter matter, cw_time now)
{
    if (gate->calls[matter].made)
        return;
    gate->calls[matter].made = true;
    cw_process_send(gate->owner, CW_LEADER, &gate->calls[matter].event, now + gate->latency_cycles);
}

// From the middle of device memory on, away from both the first allocations and local memory.
void cw_gate_place(const cw_gate *gate, cw_packet *packet)
{
    packet->home.slice_line =
        (packet->home.slice_line - gate->first_slice_line + gate->slice_lines / 2) %
        gate->slice_lines;
}

static void perform(cw_gate *gate, const cw_mapping *mapping, cw_packet *packet, cw_time now)
{
    cw_change lost, *change = &lost;
    if (packet->kind != CW_PACKET_READ) {
        if (cw_array_make_room(&gate->changes, &gate->change_capacity, gate->change_count,
                               sizeof *change))
            change = &gate->changes[gate->change_count++];
        else
            gate->out_of_memory = true;
        change->cycle = now;
        call(gate, CW_GATE_CHANGES, now);
    }
    cw_mapping_perform(mapping, packet, change);
    cw_gate_place(gate, packet);
}

static bool is_on_device(const cw_gate *gate, const cw_packet *packet)
{
    const cw_mapping *mapping = cw_aperture_find(gate->aperture, packet->line);
    return cw_route_of(cw_page_of(gate->aperture, mapping, packet->line), packet) ==
           CW_ROUTE_DEVICE;
}

bool cw_gate_admit(cw_gate *gate, cw_packet *packet, cw_time now)
{
    if (packet->kind == CW_PACKET_HINT && !is_on_device(gate, packet))
        packet->flags |= CW_PACKET_UNTIMED;
    if (packet->flags & CW_PACKET_TIMING_ONLY) {
        cw_gate_place(gate, packet);
        return true;
    }
    const cw_mapping *mapping = cw_aperture_find(gate->aperture, packet->line);
    const cw_page *page = cw_page_of(gate->aperture, mapping, packet->line);
    const cw_route route = cw_route_of(page, packet);
    if (route == CW_ROUTE_LINK) {
        cw_process_send(gate->owner, CW_LEADER, &packet->event, now + gate->latency_cycles);
        return false;
    }
    if (route == CW_ROUTE_DEVICE && !gate->blocked) {
        perform(gate, mapping, packet, now);
        return true;
    }
    gate->blocked |= page->place == CW_PAGE_ON_DEVICE;
    cw_list_append(&gate->faults, &packet->event);
    call(gate, CW_GATE_FAULTS, now);
    return false;
}
