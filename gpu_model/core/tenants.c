#include "gpu_model/core/tenants.h"

#include "gpu_model/core/sm_state.h"

#include <stdlib.h>

enum {
    // More than this is mostly local memory, of which little is ever touched.
    MOST_PACKED_BYTES = 1 << 20,
    // Tenants' code lies this many lines apart in the instruction cache.
    CODE_LINES_APART = 1 << 25,
};

bool cw_tenants_init(cw_sm *sm)
{
    cw_arena_promise(sm->arena, 4 * MOST_PACKED_BYTES);
    sm->tenants = calloc(cw_most_tenants(sm->config), sizeof(cw_tenant));
    return sm->tenants != NULL;
}

void cw_tenants_release(cw_sm *sm)
{
    for (uint32_t i = 0; sm->tenants && i < cw_most_tenants(sm->config); i++)
        cw_region_release(&sm->tenants[i].sparse);
    free(sm->tenants);
}

static uint32_t packets_in_flight(const cw_sm *sm)
{
    return (uint32_t)sm->lsu.path.port.packets.used;
}

void cw_tenants_switch(cw_sm *sm, uint32_t tenant)
{
    sm->tenants[sm->tenant].packets = packets_in_flight(sm) - sm->others_packets;
    sm->others_packets = packets_in_flight(sm) - sm->tenants[tenant].packets;
    sm->tenant = tenant;
    sm->launch = sm->tenants[tenant].launch;
    sm->costs = sm->launch->costs;
    cw_lsu_serve(&sm->lsu, sm->launch, sm->index, tenant);
    cw_icache_serve(&sm->icache, tenant * CODE_LINES_APART, sm->tenants[tenant].last_code_line);
    cw_sm_use_counters(sm);
}

bool cw_tenants_has_packets(const cw_sm *sm, uint32_t tenant)
{
    return tenant == sm->tenant ? packets_in_flight(sm) != sm->others_packets
                                : sm->tenants[tenant].packets != 0;
}

uint32_t cw_tenants_sender(const cw_sm *sm, const cw_packet *packet)
{
    uint32_t tenant = 0;
    while (sm->tenants[tenant].tallies != packet->tallies || !cw_tenants_has_packets(sm, tenant))
        tenant++;
    return tenant;
}

static size_t scoreboard_entries(const cw_launch *launch)
{
    return launch->grid.kernel->register_ids + 1;
}

static size_t scoreboards_bytes(const cw_launch *launch)
{
    size_t warps = (size_t)launch->blocks_per_sm * launch->grid.block_warps;
    return cw_round_up(warps * scoreboard_entries(launch) * sizeof(cw_time), 64);
}

void *cw_tenants_block(const cw_sm *sm, uint32_t berth)
{
    return sm->tenants[sm->tenant].storage + scoreboards_bytes(sm->launch) +
           berth * cw_block_bytes(&sm->launch->grid);
}

cw_time *cw_tenants_clean_scoreboard(const cw_sm *sm, uint32_t berth, uint32_t warp)
{
    const size_t entries = scoreboard_entries(sm->launch);
    cw_time *first = (cw_time *)sm->tenants[sm->tenant].storage;
    return memset(first + (berth * sm->launch->grid.block_warps + warp) * entries, 0,
                  entries * sizeof(cw_time));
}

// The arena has room for the first tenant, which is nearly always the only one.
static uint8_t *find_storage(cw_sm *sm, cw_tenant *tenant)
{
    const cw_launch *launch = tenant->launch;
    const size_t bytes =
        scoreboards_bytes(launch) + launch->blocks_per_sm * cw_block_bytes(&launch->grid);
    if (bytes > MOST_PACKED_BYTES || tenant != sm->tenants)
        return cw_region_reserve(&tenant->sparse, bytes) ? tenant->sparse.base : NULL;
    // It at least doubles, so all that it ever takes is less than four times the most.
    if (bytes > sm->packed.bytes) {
        sm->packed.bytes = cw_max(bytes, 2 * sm->packed.bytes);
        sm->packed.base = cw_arena_take(sm->arena, sm->packed.bytes);
    }
    return sm->packed.base;
}

// Kernels that share the instruction cache and do not all fit leave it to the newest.
static void load_code(cw_sm *sm)
{
    uint64_t others_lines = 0;
    for (uint32_t i = 0; i < cw_most_tenants(sm->config); i++)
        if (i != sm->tenant && sm->tenants[i].used_berths)
            others_lines += sm->tenants[i].last_code_line + 1;
    cw_icache_load(&sm->icache, others_lines);
}

// Later blocks of a traced kernel may reach code that the earlier ones did not.
static void extend_code(cw_sm *sm, uint32_t last_code_line)
{
    sm->tenants[sm->tenant].last_code_line = sm->icache.last_line = last_code_line;
    if (sm->icache.holds_kernel)
        load_code(sm);
}

bool cw_tenants_admit(cw_sm *sm, const cw_block_order *order)
{
    cw_tenant *tenant = &sm->tenants[order->tenant];
    const cw_launch *launch = order->launch;
    if (tenant->launch_number == launch->grid.number + 1 && sm->l1_ways == order->l1_ways) {
        cw_sm_serve(sm, order->tenant);
        cw_sm_use_counters(sm);
        if (order->last_code_line > tenant->last_code_line)
            extend_code(sm, order->last_code_line);
        return true;
    }
    if (launch->grid.number >= sm->l1_fresh_launches || sm->l1_ways != order->l1_ways)
        cw_l1_invalidate(&sm->lsu.path.l1, order->l1_ways);
    if (order->alone) {
        sm->halted = false;
        sm->l1_ways = order->l1_ways;
        for (uint32_t i = 0; i < sm->subcore_count; i++)
            cw_subcore_clear(&sm->subcores[i]);
    }
    tenant->launch = launch;
    tenant->tallies = launch->tallies;
    tenant->last_code_line = order->last_code_line;
    tenant->launch_number = launch->grid.number + 1;
    cw_tenants_switch(sm, order->tenant);
    cw_lsu_empty_constant_cache(&sm->lsu);
    load_code(sm);
    tenant->storage = find_storage(sm, tenant);
    return tenant->storage != NULL;
}
