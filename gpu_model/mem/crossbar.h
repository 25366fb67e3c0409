// A sender's way into the crossbar. It holds xbar.credits for each partition; a packet takes one,
// and its reply brings it back. So a partition that falls behind stops those who send to it.
#ifndef CW_CROSSBAR_H
#define CW_CROSSBAR_H

#include "gpu_model/engine/pool.h"
#include "gpu_model/engine/process.h"
#include "gpu_model/mem/packet.h"

// Processes are numbered: the dispatcher, the partitions, the SMs.
enum { CW_FIRST_PARTITION = 1 };

enum { CW_DISPATCHER_PORTS = 2 }; // for copies, and for other GPUs

static inline uint32_t cw_first_sm(const cw_config *config)
{
    return CW_FIRST_PARTITION + (uint32_t)config->dram_channels;
}

typedef struct cw_crossbar_port {
    cw_process *owner;
    cw_address_map map;
    cw_pool packets;
    uint16_t *in_flight; // by partition
    uint32_t credits, origin;
    cw_time latency_cycles;
} cw_crossbar_port;

// A sender may keep fields of its own after each packet, within packet_bytes.
static inline bool cw_crossbar_init(cw_crossbar_port *port, const cw_config *config,
                                    cw_arena *arena, cw_process *owner, uint32_t origin,
                                    size_t packet_bytes)
{
    *port = (cw_crossbar_port){
        .owner = owner,
        .map = cw_address_map_of(config),
        .in_flight = calloc(config->dram_channels, sizeof(uint16_t)),
        .credits = (uint32_t)config->xbar_credits,
        .origin = origin,
        .latency_cycles = config->xbar_latency,
    };
    cw_pool_init(&port->packets, arena, packet_bytes, config->xbar_credits * config->dram_channels);
    return port->in_flight != NULL;
}

static inline void cw_crossbar_release(cw_crossbar_port *port)
{
    free(port->in_flight);
}

// A packet addressed to the line's home, or NULL for want of a credit.
static inline cw_packet *cw_crossbar_take(cw_crossbar_port *port, uint32_t line)
{
    cw_home home = cw_home_of(&port->map, line);
    if (port->in_flight[home.partition] == port->credits)
        return NULL;
    port->in_flight[home.partition]++;
    cw_packet *packet = cw_pool_take(&port->packets);
    packet->event.kind = CW_EVENT_PACKET;
    packet->sender = port->owner->index;
    packet->origin = port->origin;
    packet->line = line;
    packet->home = home;
    return packet;
}

// Departures must not decrease: that keeps one sender's accesses in order.
static inline void cw_crossbar_send(cw_crossbar_port *port, cw_packet *packet, cw_time departure)
{
    cw_process_send(port->owner, CW_FIRST_PARTITION + packet->home.partition, &packet->event,
                    departure + port->latency_cycles);
}

// Ends the life of a packet that has come back.
static inline void cw_crossbar_retire(cw_crossbar_port *port, cw_packet *packet)
{
    port->in_flight[packet->home.partition]--;
    cw_pool_give(&port->packets, packet);
}

#endif
