// The statistics of a kernel, and of a run. Each is one row; names nest at the dots.
#ifndef CW_COUNTERS_H
#define CW_COUNTERS_H

#include "gpu_model/classes.h"
#include "gpu_model/latencies.h"

// X(field, name, meaning)
// clang-format off
#define CW_TRAFFIC_ROWS(X, cache, traffic, meaning) \
    X(cache##_##traffic##_accesses, #cache "." #traffic ".accesses", meaning) \
    X(cache##_##traffic##_misses, #cache "." #traffic ".misses", "those that missed") \
    X(cache##_##traffic##_merges, #cache "." #traffic ".merges", "misses of a sector that was already on its way")

// A cache's accesses and misses, by what they are for. mem/traffic.h relies on the order.
#define CW_CACHE_TRAFFIC(X, cache, global_reads_meaning) \
    CW_TRAFFIC_ROWS(X, cache, global_reads, global_reads_meaning) \
    CW_TRAFFIC_ROWS(X, cache, global_writes, "sectors of global stores") \
    CW_TRAFFIC_ROWS(X, cache, local_reads, "sectors of local loads") \
    CW_TRAFFIC_ROWS(X, cache, local_writes, "sectors of local stores") \
    CW_TRAFFIC_ROWS(X, cache, texture_reads, "sectors of texture fetches")

#define CW_STALL_ROW(X, id, name, what) X(stall_##name, "stalls." #name, "issue slots spent " what)
#define CW_UNIT_ROW(X, id, name, what) X(unit_##name, "units." #name, "busy cycles of each sub-core's " what ", summed")
#define CW_FLOP_ROW(X, id, name, what) X(flops_##name, "flops." #name, what)

#define CW_COUNTERS(X) \
    X(cycles, "cycles", "core cycles, launch latency included; in totals, those with any kernel in flight") \
    X(blocks, "blocks", "thread blocks finished") \
    X(occupancy_warp_cycles, "occupancy.warp_cycles", "cycles from a warp's start to its end, summed over warps") \
    X(occupancy_sm_cycles, "occupancy.sm_cycles", "cycles in which an SM held any of the kernel's blocks, summed over SMs") \
    X(warp_instructions, "warp_instructions", "PTX instructions as written, or lines of a trace, once a warp") \
    X(thread_instructions, "thread_instructions", "the same, once for each active lane whose guard is true") \
    X(issued_instructions, "issued_instructions", "machine instructions that the timing model issued") \
    X(divergent_branches, "divergent_branches", "branches at which a warp split") \
    X(stray_loads, "stray_loads", "loads just outside an allocation that memory.bounds let pass with a warning, by lane") \
    X(stall_no_warp, "stalls.no_warp", "issue slots of sub-cores with no warp to run") \
    CW_STALLS(CW_STALL_ROW, X) \
    X(icache_misses, "icache.misses", "lines fetched into an instruction cache after the launch") \
    X(constant_accesses, "constant.accesses", "distinct addresses of indexed constant and parameter loads") \
    X(constant_misses, "constant.misses", "those that missed the constant cache") \
    X(shared_instructions, "shared.instructions", "warp instructions, as written, that accessed shared memory") \
    X(shared_thread_accesses, "shared.thread_accesses", "loads, stores and atomics as written, once for each lane that accessed it") \
    X(shared_bank_conflicts, "shared.bank_conflicts", "extra passes that bank conflicts cost") \
    X(sstarr_instructions, "sstarr.instructions", "warp instructions that accessed the sstarr space") \
    X(sstarr_thread_accesses, "sstarr.thread_accesses", "the same, once for each lane") \
    X(sstarr_bank_conflicts, "sstarr.bank_conflicts", "extra passes that its bank conflicts cost") \
    X(texture_instructions, "texture.instructions", "warp instructions that fetched from a texture") \
    X(texture_texels, "texture.texels", "texels that their lanes used, those of a border included") \
    X(surface_instructions, "surface.instructions", "warp instructions that loaded from, stored to or reduced into a surface") \
    X(l1_accesses, "l1.accesses", "sectors of global and local loads, stores and atomics, and of textures") \
    X(l1_misses, "l1.misses", "those that were absent from L1 or bypassed it") \
    X(l1_merges, "l1.merges", "misses that joined a read already in flight") \
    CW_CACHE_TRAFFIC(X, l1, "sectors of global loads that were looked up") \
    X(l1_bypasses, "l1.bypasses", "sectors that went past L1: atomics, accesses marked to, and those of l1.bypass") \
    X(l1_write_backs, "l1.write_backs", "sectors written to L2 when their line was replaced") \
    X(xbar_packets, "xbar.packets", "requests sent from SMs to L2") \
    X(xbar_round_trip_cycles, "xbar.round_trip_cycles", "from each one's leaving L1 to its reply's arrival, summed") \
    X(xbar_credit_stalls, "xbar.credit_stalls", "times a load/store unit stopped for want of a credit or a miss register") \
    X(l2_accesses, "l2.accesses", "sectors read, written or atomically updated") \
    X(l2_misses, "l2.misses", "those that were absent from L2") \
    X(l2_far_accesses, "l2.far_accesses", "those accesses that crossed to the other part of L2") \
    X(l2_atomics, "l2.atomics", "atomic operations, by lane") \
    X(l2_stall_cycles, "l2.stall_cycles", "cycles, summed over slices, in which the next request waited for a line, a miss register or the channel") \
    CW_CACHE_TRAFFIC(X, l2, "sectors of global loads and atomics") \
    X(l2_prefetched, "l2.prefetched", "sectors that L2 fetched for a prefetch, or for the prefetch size of a load") \
    X(host_reads, "host.reads", "sectors read from the host's own memory") \
    X(host_writes, "host.writes", "sectors written there") \
    X(host_atomics, "host.atomics", "atomic operations there, by lane") \
    X(nvlink_reads, "nvlink.reads", "sectors read from another GPU's memory") \
    X(nvlink_writes, "nvlink.writes", "sectors written there") \
    X(nvlink_atomics, "nvlink.atomics", "atomic operations there, by lane") \
    X(managed_faults, "managed.faults", "managed pages that an access found on the host, and called for") \
    X(dram_reads, "dram.reads", "sectors read from DRAM") \
    X(dram_writes, "dram.writes", "sectors written to DRAM") \
    CW_UNITS(CW_UNIT_ROW, X) \
    X(lsu_cycles, "lsu.busy_cycles", "busy cycles of each SM's load/store pipeline, which serves L1 and shared memory, summed") \
    CW_FLOP_KINDS(CW_FLOP_ROW, X)

// Copies and fills are counted apart from kernels, in totals only.
#define CW_COPY_COUNTERS(X) \
    X(count, "copy.count", "copies and fills") \
    X(to_device_bytes, "copy.to_device_bytes", "bytes copied from the host") \
    X(to_host_bytes, "copy.to_host_bytes", "bytes copied to the host") \
    X(on_device_bytes, "copy.on_device_bytes", "bytes copied or filled within device memory") \
    X(to_peer_bytes, "copy.to_peer_bytes", "bytes copied to another GPU over NVLink") \
    X(managed_to_device_bytes, "managed.to_device_bytes", "bytes of managed pages moved to the device, by faults or prefetches") \
    X(managed_to_host_bytes, "managed.to_host_bytes", "bytes of managed pages that the device gave up") \
    X(l2_accesses, "copy.l2_accesses", "sectors that detailed copies sent through L2") \
    X(dram_reads, "copy.dram_reads", "sectors that they read from DRAM") \
    X(dram_writes, "copy.dram_writes", "sectors that they pushed out to DRAM") \
    X(nvlink_sent_bytes, "nvlink.sent_bytes", "bytes of requests and replies sent to other GPUs, headers included") \
    X(nvlink_received_bytes, "nvlink.received_bytes", "the same from them") \
    X(nvlink_l2_accesses, "nvlink.l2_accesses", "sectors that their accesses, and detailed copies between GPUs, sent through L2") \
    X(nvlink_dram_reads, "nvlink.dram_reads", "sectors that those read from DRAM") \
    X(nvlink_dram_writes, "nvlink.dram_writes", "sectors that they pushed out to DRAM")
// clang-format on

#define CW_COUNTER_FIELD(field, ...) uint64_t field;

typedef struct cw_counters {
    CW_COUNTERS(CW_COUNTER_FIELD)
    uint64_t latencies[CW_LATENCY_COUNT][CW_LATENCY_BUCKETS];
} cw_counters;

typedef struct cw_copy_counters {
    CW_COPY_COUNTERS(CW_COUNTER_FIELD)
} cw_copy_counters;

// The rows that a table makes lie side by side, in the order of its enumeration.
#define CW_COUNTER_AT(counters, first, index) \
    (((uint64_t *)((char *)(counters) + offsetof(cw_counters, first)))[index])
#define CW_STALL_SLOTS(counters, stall) CW_COUNTER_AT(counters, stall_dependency, stall)
#define CW_UNIT_CYCLES(counters, unit) CW_COUNTER_AT(counters, unit_int, unit)
#define CW_FLOPS(counters, kind) CW_COUNTER_AT(counters, flops_fp16, kind)

static inline void cw_count_latency(cw_counters *counters, cw_latency latency, uint64_t cycles)
{
    counters->latencies[latency][cw_latency_bucket(cycles)]++;
}

static inline void cw_counters_add(cw_counters *sum, const cw_counters *part)
{
    for (size_t i = 0; i < sizeof *sum / sizeof(uint64_t); i++)
        CW_COUNTER_AT(sum, cycles, i) += CW_COUNTER_AT(part, cycles, i);
}

// What one instruction has cost, over all the warps and launches that ran it.
typedef struct cw_inst_costs {
    uint64_t executions;
    uint64_t stalls[CW_STALL_COUNT]; // the slots that were lost before it could issue
    uint64_t sectors, bank_conflicts;
    uint64_t issued; // only in a sum
} cw_inst_costs;

static inline void cw_inst_costs_add(cw_inst_costs *sum, const cw_inst_costs *part)
{
    sum->executions += part->executions;
    for (size_t i = 0; i < CW_STALL_COUNT; i++)
        sum->stalls[i] += part->stalls[i];
    sum->sectors += part->sectors;
    sum->bank_conflicts += part->bank_conflicts;
    sum->issued += part->issued;
}

#endif
