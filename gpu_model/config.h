// The parameters of a GPU. Each is one row here; parsing, printing, range checks and the
// reference page follow from the rows. The values come from the files in configs/.
#ifndef CW_CONFIG_H
#define CW_CONFIG_H

#include "gpu_model/basics.h"
#include "gpu_model/classes.h"
#include "gpu_model/error.h"
#include "gpu_model/policies.h"

#define CW_KIB (1ULL << 10)
#define CW_MIB (1ULL << 20)
#define CW_GIB (1ULL << 30)

// X(field, key, kind, least, most, meaning). Every such field is a uint64_t. Kinds: COUNT, BYTES,
// CYCLES (of the core clock, but of their own under `dram.` and `cpu.`), TIME (ps), FREQUENCY
// (kHz), BANDWIDTH (bytes a second) and SWITCH (0 or 1).
// clang-format off
#define CW_CONFIG_TRACE_GROUP(X, NAME, name, unit, covers) \
    X(trace_##name##_latency, "trace." #name "_latency", CYCLES, 0, 100000, "traced " covers ", to a dependent instruction; 0 for each one's class's") \
    X(trace_##name##_interval, "trace." #name "_interval", CYCLES, 0, 10000, "for which it holds its unit; 0 likewise")

#define CW_CONFIG_NUMBERS(X) \
    X(gpu_major, "gpu.major", COUNT, 1, 99, "compute capability reported to programs, major part") \
    X(gpu_minor, "gpu.minor", COUNT, 0, 9, "compute capability reported to programs, minor part") \
    X(sm_count, "sm.count", COUNT, 1, 4096, "streaming multiprocessors") \
    X(sm_clock_khz, "sm.clock", FREQUENCY, 1000, 100000000, "core clock") \
    X(sm_schedulers, "sm.schedulers", COUNT, 1, 8, "sub-cores an SM, each with one scheduler and one of each unit") \
    X(sm_active_warps, "sm.active_warps", COUNT, 1, 64, "warps in the active set of a two_level scheduler") \
    X(sm_max_warps, "sm.max_warps", COUNT, 1, 512, "resident warps an SM; at most 64 a scheduler") \
    X(sm_max_blocks, "sm.max_blocks", COUNT, 1, 64, "resident blocks an SM") \
    X(sm_concurrent_kernels, "sm.concurrent_kernels", SWITCH, 0, 1, "let blocks of different kernels share an SM") \
    X(sm_registers, "sm.registers", COUNT, 256, 1 << 24, "32-bit registers an SM, divided among its sub-cores") \
    X(sm_register_granule, "sm.register_granule", COUNT, 32, 8192, "a warp's registers are allocated in multiples of this") \
    X(sm_register_banks, "sm.register_banks", COUNT, 1, 32, "register banks a sub-core") \
    X(sm_register_ports, "sm.register_ports", COUNT, 1, 32, "registers read from one bank in a cycle") \
    X(sm_operand_collectors, "sm.operand_collectors", COUNT, 0, 64, "instructions whose operands a sub-core gathers at once; 0 for none, so that a bank conflict holds the issue port for whole cycles") \
    X(sm_result_bus, "sm.result_bus", COUNT, 1, 8, "fixed-latency results that a sub-core writes back in a cycle") \
    X(sm_shared_result_bus, "sm.shared_result_bus", COUNT, 0, 15, "the same for all sub-cores together, in place of sm.result_bus; 0 if each has its own") \
    X(sm_fetch_width, "sm.fetch_width", COUNT, 1, 64, "instructions that an SM fetches in a cycle") \
    X(int_shared_units, "int.shared_units", COUNT, 0, 32, "integer units that an SM's sub-cores share; 0 if each has its own") \
    X(fp32_shared_units, "fp32.shared_units", COUNT, 0, 32, "single-precision units that an SM's sub-cores share; 0 if each has its own") \
    X(fp64_shared_units, "fp64.shared_units", COUNT, 0, 32, "double-precision units that an SM's sub-cores share; 0 if each has its own") \
    X(sfu_shared_units, "sfu.shared_units", COUNT, 0, 32, "special function units that an SM's sub-cores share; 0 if each has its own") \
    X(tensor_shared_units, "tensor.shared_units", COUNT, 0, 32, "tensor units that an SM's sub-cores share; 0 if each has its own") \
    X(int_logic_latency, "int.logic_latency", CYCLES, 0, 10000, "a PTX move, logic operation, shift, select or compare, to a dependent instruction; 0 for its class's") \
    X(int_logic_interval, "int.logic_interval", CYCLES, 0, 10000, "for which it holds its unit; 0 likewise") \
    X(control_guard_latency, "control.guard_latency", CYCLES, 0, 1000, "least time from a PTX instruction that sets a predicate to one that it guards") \
    X(control_branch_hold, "control.branch_hold", CYCLES, 0, 1000, "least time from a branch that is not taken to its warp's next instruction") \
    X(icache_bytes, "icache.size", BYTES, CW_KIB, 64 * CW_MIB, "instruction cache an SM; an instruction is 16 bytes") \
    X(icache_miss_latency, "icache.miss_latency", CYCLES, 0, 100000, "wait for a line that is not in the instruction cache") \
    X(icache_prefetch, "icache.prefetch", COUNT, 0, 64, "lines fetched ahead of the one in use") \
    X(icache_preload, "icache.preload", SWITCH, 0, 1, "a launch fills the instruction cache; if off, a kernel starts with it empty") \
    X(constant_cache_bytes, "constant.cache_size", BYTES, 512, CW_MIB, "constant cache an SM") \
    X(constant_latency, "constant.latency", CYCLES, 1, 100000, "indexed constant or parameter load to use, on a hit") \
    X(constant_miss_latency, "constant.miss_latency", CYCLES, 0, 100000, "added by a constant cache miss") \
    X(shared_bytes, "shared.size", BYTES, 0, 16 * CW_MIB, "most shared memory an SM, taken out of l1.size") \
    X(shared_block_bytes, "shared.block_size", BYTES, 0, 16 * CW_MIB, "most shared memory for a block whose kernel has not opted in to more") \
    X(shared_reserved_bytes, "shared.reserved", BYTES, 0, 64 * CW_KIB, "shared memory that the system adds to each block") \
    X(shared_granule_bytes, "shared.granule", BYTES, 1, 64 * CW_KIB, "a block's shared memory is allocated in multiples of this") \
    X(shared_banks, "shared.banks", COUNT, 1, 64, "four-byte banks; a power of two") \
    X(shared_latency, "shared.latency", CYCLES, 1, 100000, "shared load to use, without conflicts") \
    X(shared_conflict_cycles, "shared.conflict_cycles", CYCLES, 1, 1000, "cost of each further pass that a bank conflict forces") \
    X(shared_atomic_cycles, "shared.atomic_cycles", CYCLES, 1, 1000, "cost of each pass of a shared atomic") \
    X(sstarr_latency, "sstarr.latency", CYCLES, 1, 100000, "sstarr load to use, without conflicts; its banks are as shared memory's") \
    X(lsu_backlog, "lsu.backlog", CYCLES, 0, 10000, "work that may queue in the load/store unit before a sub-core that adds to it stalls") \
    X(texture_latency, "texture.latency", CYCLES, 0, 100000, "what a texture fetch takes beyond its passes through the unit and its loads") \
    X(texture_lanes, "texture.lanes", COUNT, 1, 32, "lanes that an SM's texture unit addresses and filters in a cycle") \
    X(texture_in_flight, "texture.in_flight", COUNT, 1, 1024, "a texture unit's fetches, each a warp's, that may be waiting for texels") \
    X(l1_bytes, "l1.size", BYTES, CW_KIB, 32 * CW_MIB, "L1 data cache and shared memory together, an SM") \
    X(l1_sets, "l1.sets", COUNT, 1, 65536, "L1 sets; the ways are what shared memory leaves") \
    X(l1_line_bytes, "l1.line_size", BYTES, 32, 128, "what one tag covers; a power of two") \
    X(l1_sectored, "l1.sectored", SWITCH, 0, 1, "a miss fetches only the 32-byte sectors that it needs, and not its whole line") \
    X(l1_latency, "l1.latency", CYCLES, 1, 100000, "global load to use, on an L1 hit") \
    X(l1_bypass_latency, "l1.bypass_latency", CYCLES, 0, 100000, "stands in for l1.latency in a load or atomic that goes past L1; 0 for the same") \
    X(l1_lookups, "l1.lookups", COUNT, 1, 32, "lines of one global load that L1 takes in a cycle, if their words lie in different banks") \
    X(l1_miss_registers, "l1.miss_registers", COUNT, 1, 16384, "reads that an SM may have in flight to L2; see l1.miss_unit") \
    X(l1_merge_limit, "l1.merge_limit", COUNT, 0, 16384, "accesses that may wait for one missing sector, the first included; 0 for no limit") \
    X(l1_flush, "l1.flush", SWITCH, 0, 1, "a kernel starts with L1 empty; if off, an idle SM keeps its lines, with their values brought up to date") \
    X(xbar_latency, "xbar.latency", CYCLES, 1, 100000, "crossbar, one way, in core cycles; also the longest window") \
    X(xbar_clock_khz, "xbar.clock", FREQUENCY, 0, 100000000, "crossbar clock, which sets a port's bandwidth; 0MHz for sm.clock") \
    X(xbar_request_bytes, "xbar.request_width", BYTES, 1, 4096, "data that an SM sends in a crossbar cycle") \
    X(xbar_reply_bytes, "xbar.reply_width", BYTES, 1, 4096, "data that an SM receives in a crossbar cycle") \
    X(xbar_credits, "xbar.credits", COUNT, 1, 1024, "packets that one SM may have in flight to one memory partition") \
    X(l2_bytes, "l2.size", BYTES, CW_KIB, 4 * CW_GIB, "L2 cache, all slices together") \
    X(l2_ways, "l2.ways", COUNT, 1, 256, "L2 associativity") \
    X(l2_line_bytes, "l2.line_size", BYTES, 32, 128, "what one tag covers; a power of two") \
    X(l2_sectored, "l2.sectored", SWITCH, 0, 1, "DRAM is read and written by the 32-byte sector, and not by the whole line") \
    X(l2_slices_per_channel, "l2.slices_per_channel", COUNT, 1, 16, "L2 slices in front of each DRAM channel") \
    X(l2_interleave_bytes, "l2.interleave", BYTES, 128, CW_MIB, "consecutive bytes that go to one channel, and to one slice unless dram.mapping parts them; a power of two") \
    X(l2_clock_khz, "l2.clock", FREQUENCY, 1000, 100000000, "L2 clock, which sets a slice's bandwidth") \
    X(l2_port_bytes, "l2.port_width", BYTES, 1, 4096, "data that a slice reads or writes in an L2 cycle") \
    X(l2_write_bytes, "l2.write_width", BYTES, 0, 4096, "data of stores that the crossbar brings a slice in an L2 cycle; 0 for no limit") \
    X(l2_latency, "l2.latency", CYCLES, 0, 100000, "a slice's pipeline; a hit takes l1.latency + 2 xbar.latency + this") \
    X(l2_far_latency, "l2.far_latency", CYCLES, 0, 100000, "added if an access has to cross to the other part of L2 and back; 0 for an L2 in one part") \
    X(l2_far_bytes, "l2.far_width", BYTES, 0, 4096, "data that a slice sends the other part in an L2 cycle; 0 for no limit") \
    X(l2_atomic_latency, "l2.atomic_latency", CYCLES, 0, 100000, "added to l2.latency for an atomic") \
    X(l2_atomic_cycles, "l2.atomic_cycles", COUNT, 1, 1000, "L2 cycles between two atomics on one address") \
    X(l2_miss_registers, "l2.miss_registers", COUNT, 1, 16384, "reads that a slice may have in flight to DRAM; see l2.miss_unit") \
    X(l2_merge_limit, "l2.merge_limit", COUNT, 0, 16384, "requests that may wait for one missing sector, the first included; 0 for no limit") \
    X(l2_flush, "l2.flush", SWITCH, 0, 1, "empty L2, at no cost, when the last kernel in flight ends") \
    X(l2_perfect, "l2.perfect", SWITCH, 0, 1, "every access hits in L2, and DRAM is never used") \
    X(dram_bytes, "dram.size", BYTES, CW_MIB, 256 * CW_GIB, "device memory") \
    X(dram_channels, "dram.channels", COUNT, 1, 1024, "channels, each with its own memory partition") \
    X(dram_link_latency_ps, "dram.link_latency", TIME, 1, 1000000000, "L2 to memory controller, one way; at least a core cycle") \
    X(dram_outstanding, "dram.outstanding", COUNT, 1, 16384, "requests that may be unanswered on a channel") \
    X(dram_clock_khz, "dram.clock", FREQUENCY, 1000, 100000000, "command clock") \
    X(dram_bus_bytes, "dram.bus_width", BYTES, 1, 1024, "data bus of a channel") \
    X(dram_data_rate, "dram.data_rate", COUNT, 1, 32, "transfers in a command clock") \
    X(dram_burst_length, "dram.burst_length", COUNT, 1, 64, "transfers that one read or write command makes") \
    X(dram_banks, "dram.banks", COUNT, 1, 64, "banks a channel") \
    X(dram_bank_groups, "dram.bank_groups", COUNT, 1, 16, "bank groups a channel") \
    X(dram_row_bytes, "dram.row_size", BYTES, 128, CW_MIB, "one row of one bank") \
    X(dram_queue, "dram.queue", COUNT, 1, 4096, "requests among which a channel's scheduler chooses") \
    X(dram_cl, "dram.cl", CYCLES, 1, 100000, "read command to data") \
    X(dram_wl, "dram.wl", CYCLES, 1, 100000, "write command to data") \
    X(dram_rcd, "dram.rcd", CYCLES, 1, 100000, "activate to read or write") \
    X(dram_rcd_write, "dram.rcd_write", CYCLES, 0, 100000, "activate to write; 0 for dram.rcd") \
    X(dram_rp, "dram.rp", CYCLES, 1, 100000, "precharge to activate") \
    X(dram_ras, "dram.ras", CYCLES, 1, 100000, "activate to precharge") \
    X(dram_rc, "dram.rc", CYCLES, 0, 100000, "activate to activate in the same bank, where that is more than dram.ras + dram.rp") \
    X(dram_rrd, "dram.rrd", CYCLES, 1, 100000, "activate to activate in another bank") \
    X(dram_rrd_l, "dram.rrd_l", CYCLES, 0, 100000, "activate to activate in the same bank group, where that is more than dram.rrd") \
    X(dram_faw, "dram.faw", CYCLES, 0, 100000, "span that holds at most four activates") \
    X(dram_ccd_s, "dram.ccd_s", CYCLES, 1, 100000, "column to column in another bank group") \
    X(dram_ccd_l, "dram.ccd_l", CYCLES, 1, 100000, "column to column in the same bank group") \
    X(dram_rtp, "dram.rtp", CYCLES, 0, 100000, "read to precharge") \
    X(dram_wr, "dram.wr", CYCLES, 0, 100000, "last write data to precharge") \
    X(dram_wtr, "dram.wtr", CYCLES, 0, 100000, "last write data to read") \
    X(dram_wtr_l, "dram.wtr_l", CYCLES, 0, 100000, "last write data to read in the same bank group, where that is more than dram.wtr") \
    X(dram_turnaround, "dram.turnaround", SWITCH, 0, 1, "off lets reads and writes follow each other with no pause to turn the data bus round") \
    X(dram_refi, "dram.refi", CYCLES, 1, 100000000, "period in which every bank is refreshed once") \
    X(dram_rfc, "dram.rfc", CYCLES, 1, 100000, "time for which a refresh holds its bank or banks") \
    X(host_latency_ps, "host.latency", TIME, 1, 1000000000, "host link, one way; at least a core cycle") \
    X(host_bandwidth, "host.bandwidth", BANDWIDTH, 1000000, 100000000000000, "host link, each direction") \
    X(host_write_bytes, "host.write_size", BYTES, 4 * CW_KIB, CW_MIB, "a copy to the host reaches it in parts of this size, each as the link has carried it") \
    X(nvlink_latency_ps, "nvlink.latency", TIME, 2, 1000000000, "from one GPU to another, one way; at least two core cycles") \
    X(nvlink_bandwidth, "nvlink.bandwidth", BANDWIDTH, 1000000, 100000000000000, "out of a GPU, and into it, headers included") \
    X(nvlink_header_bytes, "nvlink.header_size", BYTES, 1, CW_KIB, "of each packet there") \
    X(nvlink_payload_bytes, "nvlink.payload_size", BYTES, 16, 4 * CW_KIB, "the most data in one packet") \
    X(managed_page_bytes, "managed.page_size", BYTES, 4 * CW_KIB, 2 * CW_MIB, "the unit in which managed memory moves; a power of two") \
    X(managed_fault_latency_ps, "managed.fault_latency", TIME, 0, 1000000000000, "a kernel's fault on a managed page to the request for that page") \
    X(cpu_clock_khz, "cpu.clock", FREQUENCY, 1000, 100000000, "clock of the CPU; the keys under `cpu.` act with `--cpu` only") \
    X(cpu_ipc, "cpu.ipc", COUNT, 1, 64, "instructions a cycle, between misses") \
    X(cpu_line_bytes, "cpu.line_size", BYTES, 16, 4 * CW_KIB, "a line of each of its caches; a power of two") \
    X(cpu_l1i_bytes, "cpu.l1i_size", BYTES, 16, CW_GIB, "instruction cache") \
    X(cpu_l1i_ways, "cpu.l1i_ways", COUNT, 1, 64, "its lines a set") \
    X(cpu_l1d_bytes, "cpu.l1d_size", BYTES, 16, CW_GIB, "data cache") \
    X(cpu_l1d_ways, "cpu.l1d_ways", COUNT, 1, 64, "its lines a set") \
    X(cpu_l2_bytes, "cpu.l2_size", BYTES, 16, CW_GIB, "second-level cache") \
    X(cpu_l2_ways, "cpu.l2_ways", COUNT, 1, 64, "its lines a set") \
    X(cpu_l2_latency, "cpu.l2_latency", CYCLES, 0, 100000, "CPU cycles that an access stalls for on getting that far") \
    X(cpu_l3_bytes, "cpu.l3_size", BYTES, 16, CW_GIB, "third-level cache") \
    X(cpu_l3_ways, "cpu.l3_ways", COUNT, 1, 64, "its lines a set") \
    X(cpu_l3_latency, "cpu.l3_latency", CYCLES, 0, 100000, "CPU cycles that an access stalls for on getting that far") \
    X(cpu_memory_latency_ps, "cpu.memory_latency", TIME, 0, 1000000000, "the further stall of a miss in the last cache, without `--cpu-memory`") \
    X(cpu_link_latency_ps, "cpu.link_latency", TIME, 1, 1000000000, "last cache to memory controller, one way, with `--cpu-memory`") \
    X(cpu_outstanding, "cpu.outstanding", COUNT, 1, 1024, "reads and write-backs that may be on their way to memory") \
    X(cpu_prefetch_lines, "cpu.prefetch_lines", COUNT, 0, 1024, "how far ahead of a run of consecutive lines the last cache fetches") \
    X(cpu_patience_ps, "cpu.patience", TIME, 0, 1000000000000000, "spinning on mapped memory that nobody will write is a deadlock after so long; 0ns for never") \
    X(launch_latency, "launch.latency", CYCLES, 0, 100000000, "start of a kernel to the placing of its first block") \
    X(launch_block_latency, "launch.block_latency", CYCLES, 0, 100000, "added to launch.latency for each block of the grid") \
    X(launch_block_setup, "launch.block_setup", CYCLES, 0, 100000, "a block's arrival at its SM to its first instruction") \
    X(launch_warp_setup, "launch.warp_setup", CYCLES, 0, 10000, "from the start of one of a block's warps to that of the next") \
    X(launch_block_interval, "launch.block_interval", CYCLES, 1, 100000, "between two rounds of placing blocks") \
    X(launch_blocks_at_once, "launch.blocks_at_once", COUNT, 1, 4096, "most blocks that are placed in a round") \
    X(launch_max_kernels, "launch.max_kernels", COUNT, 0, 1 << 20, "kernels that may be running at once; 0 for no limit") \
    X(service_latency, "service.latency", CYCLES, 0, 100000000, "device printf, malloc or free, from its turn at the dispatcher to its answer") \
    X(service_interval, "service.interval", CYCLES, 0, 100000, "for which one thread's printf, malloc or free keeps all others waiting") \
    X(service_assert_latency, "service.assert_latency", CYCLES, 0, 100000000, "for which other threads run on after a failed assert") \
    X(trace_window, "trace.window", COUNT, 1, 1024, "kernels of a trace that may be unfinished at once; with 1, streams do not overlap") \
    CW_TRACE_GROUPS(CW_CONFIG_TRACE_GROUP, X) \
    X(copy_detailed, "copy.detailed", SWITCH, 0, 1, "send every copy through the crossbar, L2 and DRAM") \
    X(copy_fills_l2, "copy.fills_l2", SWITCH, 0, 1, "a copy that is not detailed leaves its lines in L2") \
    X(limit_thread_instructions, "limit.thread_instructions", COUNT, 0, INT64_MAX, "end the run as --max-cycles does, within 128 cycles of this many; 0 for no limit") \
    X(limit_blocks, "limit.blocks", COUNT, 0, INT64_MAX, "the same for finished blocks") \
    X(engine_window, "engine.window", CYCLES, 0, 100000, "upper limit on a window, 0 for none; changes no result") \
    X(engine_sleep, "engine.sleep", SWITCH, 0, 1, "off wakes every part on every cycle; changes no result") \
    X(engine_simd, "engine.simd", SWITCH, 0, 1, "use AVX2 where the host has it; changes no result")

#define CW_INDEX_NAMES "hashed|linear|xor|ipoly"
#define CW_SET_INDEX_NAMES CW_INDEX_NAMES "|fermi"
#define CW_WRITE_ALLOCATION_NAMES "lazy|none|fetch|always_fetch"
#define CW_MISS_UNIT_NAMES "line|sector"

// X(field, key, names separated by '|', meaning). The field holds the index of the name.
#define CW_CONFIG_CHOICES(X) \
    X(sm_scheduler, "sm.scheduler", CW_SCHEDULER_NAMES, CW_SCHEDULER_MEANING) \
    X(sm_machine_code, "sm.machine_code", "none|sm_70|sm_75|sm_80|sm_86|sm_90", "the generation whose machine code PTX is made to resemble; none leaves out the passes that do so") \
    X(sm_division, "sm.division", "sequence|sfu", "a PTX division or square root is a sequence that holds its warp, or one instruction of the special function unit") \
    X(int_runs_on, "int.runs_on", "own|fp32", "the unit that does integer instructions") \
    X(int_multiply_unit, "int.multiply_unit", "int|fp32|fp16", "the unit that does the classes int.mul and int.mad") \
    X(fp64_runs_on, "fp64.runs_on", "own|sfu", "the unit that does double-precision instructions") \
    X(l1_bypass, "l1.bypass", "none|global|all", "accesses that go past L1, as those marked .cg always do; global spares local memory and textures") \
    X(l1_index, "l1.index", CW_SET_INDEX_NAMES, "how a line's set follows from its address") \
    X(l1_replacement, "l1.replacement", CW_REPLACEMENT_NAMES, CW_REPLACEMENT_MEANING) \
    X(l1_allocation, "l1.allocation", "eager|on_miss|on_fill|streaming", "a read takes its line at the miss and may lose it before the fill; reserves it at the miss; takes it at the fill; or takes it at the fill, with a miss register for every line and no merge limit") \
    X(l1_write_policy, "l1.write_policy", "through|evict|back|local_back", "a store that hits updates L1 and goes to L2; empties its sectors and goes to L2; stays until its line is replaced; or does that if it is local, and evicts if it is global") \
    X(l1_write_allocation, "l1.write_allocation", CW_WRITE_ALLOCATION_NAMES "|local", "a store that misses takes a line and fetches nothing; takes none; takes one and fetches what it writes in part; takes one and fetches in any case; or takes one only for local memory") \
    X(l1_miss_unit, "l1.miss_unit", CW_MISS_UNIT_NAMES, "what one of l1.miss_registers holds") \
    X(l2_slice_index, "l2.slice_index", CW_INDEX_NAMES, "how a line's channel and slice follow from its address") \
    X(l2_index, "l2.index", CW_SET_INDEX_NAMES, "how a line's set follows from its address within the slice") \
    X(l2_replacement, "l2.replacement", CW_REPLACEMENT_NAMES, CW_REPLACEMENT_MEANING) \
    X(l2_allocation, "l2.allocation", "on_miss|on_fill|never", "a read reserves its line at the miss; takes it at the fill; or, for a GPU with no L2, nothing is kept. The last two cannot write back") \
    X(l2_write_policy, "l2.write_policy", "back|through|evict|local_back", "a write that hits stays until its line is replaced; also goes to DRAM; empties its sectors and goes to DRAM; or stays if it is local, and evicts if it is global") \
    X(l2_write_allocation, "l2.write_allocation", CW_WRITE_ALLOCATION_NAMES, "a write that misses takes a line and fetches nothing; takes none; takes one and fetches what it writes in part; or takes one and fetches in any case") \
    X(l2_miss_unit, "l2.miss_unit", CW_MISS_UNIT_NAMES, "what one of l2.miss_registers holds") \
    X(dram_model, "dram.model", "banks|flat", "flat has no banks, rows or refresh: requests take the data bus in order, dram.cl or dram.wl after their command") \
    X(dram_command_bus, "dram.command_bus", "dual|single", "row and column commands have a bus each, as in HBM, or share one, as in GDDR") \
    X(dram_bank_index, "dram.bank_index", "linear|xor|ipoly", "how the row is mixed into the bank that the letters of dram.mapping give") \
    X(dram_group_bits, "dram.group_bits", "low|high", "the end of that bank's number that names its group") \
    X(dram_scheduler, "dram.scheduler", "fr_fcfs|fcfs|fr_fcfs_mixed", "row hits first with writes in batches, strictly oldest first, or row hits first with reads and writes in one queue") \
    X(dram_refresh, "dram.refresh", "per_bank|all_bank|off", "refresh one bank at a time, all together, or never") \
    X(memory_bounds, "memory.bounds", "exact|page|near", "what may lie outside its allocation: no global access, any within a 2 MiB page that holds one, or a load within 64 KiB of one, with a warning")

// X(field, key suffix, kind, least, most, meaning), once for each row of CW_CLASSES.
#define CW_CONFIG_CLASS_NUMBERS(X) \
    X(latency, "_latency", CYCLES, 1, 10000, "issue to the issue of a dependent instruction") \
    X(interval, "_interval", CYCLES, 1, 10000, "for which the unit accepts nothing else") \
    X(slots, "_slots", COUNT, 1, 1000, "machine instructions, and so issue slots, that it takes")
// clang-format on

enum { CW_DIVISION_SEQUENCE, CW_DIVISION_SFU };
enum { CW_RUNS_ON_OWN, CW_RUNS_ON_OTHER };
enum { CW_BYPASS_NONE, CW_BYPASS_GLOBAL, CW_BYPASS_ALL };
enum { CW_INDEX_HASHED, CW_INDEX_LINEAR, CW_INDEX_XOR, CW_INDEX_IPOLY, CW_INDEX_FERMI };
enum { CW_L1_EAGER, CW_L1_ON_MISS, CW_L1_ON_FILL, CW_L1_STREAMING };
enum { CW_L1_WRITE_THROUGH, CW_L1_WRITE_EVICT, CW_L1_WRITE_BACK, CW_L1_WRITE_LOCAL_BACK };
enum { CW_L2_ON_MISS, CW_L2_ON_FILL, CW_L2_NEVER };
enum { CW_L2_WRITE_BACK, CW_L2_WRITE_THROUGH, CW_L2_WRITE_EVICT, CW_L2_WRITE_LOCAL_BACK };
enum {
    CW_ALLOCATE_LAZY,
    CW_ALLOCATE_NONE,
    CW_ALLOCATE_FETCH,
    CW_ALLOCATE_ALWAYS_FETCH,
    CW_ALLOCATE_LOCAL
};
enum { CW_MISS_LINE, CW_MISS_SECTOR };
enum { CW_DRAM_BANKS, CW_DRAM_FLAT };
enum { CW_COMMAND_BUS_DUAL, CW_COMMAND_BUS_SINGLE };
enum { CW_BANK_LINEAR, CW_BANK_XOR, CW_BANK_IPOLY };
enum { CW_GROUP_BITS_LOW, CW_GROUP_BITS_HIGH };
enum { CW_DRAM_FR_FCFS, CW_DRAM_FCFS, CW_DRAM_FR_FCFS_MIXED };
enum { CW_REFRESH_PER_BANK, CW_REFRESH_ALL_BANK, CW_REFRESH_OFF };
enum { CW_BOUNDS_EXACT, CW_BOUNDS_PAGE, CW_BOUNDS_NEAR };
enum { CW_MAX_CARVEOUTS = 16, CW_MAX_GPU_NAME = 64 };

#define CW_CONFIG_FIELD(field, ...) uint64_t field;

typedef struct cw_class_config {
    CW_CONFIG_CLASS_NUMBERS(CW_CONFIG_FIELD)
} cw_class_config;

typedef struct cw_config {
    char gpu_name[CW_MAX_GPU_NAME]; // gpu.name: what cudaGetDeviceProperties reports
    CW_CONFIG_NUMBERS(CW_CONFIG_FIELD)
    CW_CONFIG_CHOICES(CW_CONFIG_FIELD)
    cw_class_config classes[CW_CLASS_COUNT];
    // shared.carveouts, ascending: a kernel takes the first of these that holds its resident
    // blocks' shared memory, or else shared.size, and L1 gets the rest of l1.size.
    uint64_t shared_carveout_count;
    uint64_t shared_carveout_bytes[CW_MAX_CARVEOUTS];
    // dram.mapping: the bits of an address within a channel that name its bank and its row. Both
    // are 0 if it is hashed; otherwise the row has every bit above the first letter.
    uint64_t dram_bank_mask, dram_row_mask;
} cw_config;

// Turns off the mechanisms that GPGPU-Sim's files, and older ones of cowarp's, have no keys for.
static inline void cw_config_make_former(cw_config *config)
{
    config->control_guard_latency = config->control_branch_hold = 0;
    config->launch_block_setup = config->launch_warp_setup = 0;
    config->int_multiply_unit = config->l2_far_latency = config->l2_far_bytes = 0;
    config->l2_atomic_latency = config->l2_write_bytes = 0;
    config->sm_machine_code = 0;
    config->l1_lookups = 1;
}

// Checks each range, and the rules that span several keys. The message names the keys.
bool cw_config_check(const cw_config *config, cw_error *error);

#endif
