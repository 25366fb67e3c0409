// The entries of the statistics file besides the counters. Names nest at the dots.
#ifndef CW_FIELDS_H
#define CW_FIELDS_H

// X(name, value, meaning). The values are expressions in stats.c.
// clang-format off
#define CW_KERNEL_FIELDS(X) \
    X("name", cw_json_text(kernel->name), "the name in the PTX, mangled if it is C++") \
    X("grid", numbers3(kernel->grid), "blocks in x, y and z") \
    X("block", numbers3(kernel->block), "threads a block in x, y and z") \
    X("registers", cw_json_number(kernel->registers), "32-bit registers a thread") \
    X("shared_bytes", cw_json_number(kernel->shared_bytes), "shared memory a block") \
    X("blocks_per_sm", cw_json_number(kernel->blocks_per_sm), "blocks that fit on an SM at once") \
    X("start_cycle", cw_json_number(kernel->start_cycle), "core cycle at which it started") \
    X("timed", json_boolean(kernel->timed), "false if it ran with no timing model") \
    X("gpu", cw_json_number(kernel->gpu), "the number of its GPU") \
    X("stream", cw_json_number(kernel->stream), "its stream; 0 is the default stream") \
    X("status", cw_json_text(kernel_status(kernel)), "`ok`, the GPU's status that stopped it, or `unfinished` if the run ended first")

// What follows from the rest. It is kept apart, so that a group of counters can be summed.
#define CW_DERIVED_FIELDS(X) \
    X("analysis.occupancy.theoretical", json_real(occupancy.theoretical), "the warps of `blocks_per_sm` blocks, as a share of `sm.max_warps`") \
    X("analysis.occupancy.achieved", cw_json_if(done->occupancy_sm_cycles, json_real(occupancy.achieved)), "the mean share that was running, while an SM had any block") \
    X("analysis.occupancy.limiter", cw_json_text(occupancy.limiter), "`grid` if there are too few blocks to fill every SM; otherwise the first of the next four that allows no more") \
    X("analysis.occupancy.limits.warps", cw_json_number(occupancy.limits.warps), "blocks that an SM's warp slots have room for") \
    X("analysis.occupancy.limits.registers", cw_json_number(occupancy.limits.registers), "the same for its registers") \
    X("analysis.occupancy.limits.shared", cw_json_if(occupancy.limits.shared != UINT64_MAX, cw_json_number(occupancy.limits.shared)), "the same for its shared memory; null if a block takes none") \
    X("analysis.occupancy.limits.blocks", cw_json_number(occupancy.limits.blocks), "the same for its block slots") \
    X("analysis.l1_hit_rate", cw_json_ratio((double)(done->l1_accesses - done->l1_misses), done->l1_accesses, 1), "the share of `l1.accesses` that did not miss; null if there were none") \
    X("analysis.l2_hit_rate", cw_json_ratio((double)(done->l2_accesses - done->l2_misses), done->l2_accesses, 1), "the same for L2")

#define CW_SAMPLE_FIELDS(X) \
    X("gpu", sample->gpu, "the number of its GPU") \
    X("start_cycle", sample->start_cycle, "the first cycle of its period, a multiple of `sample_cycles`") \
    X("resident_warps", sample->resident_warps, "at the period's end, the warps of the blocks that SMs held")

#define CW_RUN_FIELDS(X) \
    X("ended", cw_json_text(how_it_ended(run)), "`completed`, `interrupted`, `peer_failed`, `failed`, or the GPU's status") \
    X("message", cw_json_text(why_it_ended(run)), "what went wrong, or null") \
    X("repeatable", json_boolean(is_repeatable(run)), "false if the host's conduct depended on the wall clock") \
    X("work", cw_json_number(run->gpu.work), "ticks and events of the simulator's parts") \
    X("serial_work", cw_json_number(run->gpu.serial_work), "those of each window's busiest part and of the dispatcher, which threads cannot share; windows are longer with one thread") \
    X("timed_kernels", cw_json_text(run->options->timed_kernels ? run->options->timed_kernels : run->options->functional ? "none" : "all"), "the list of `--timed-kernels`, `all` or `none`") \
    X("functional", json_boolean(run->options->functional), "true if there was no timing model") \
    X("host_seconds", json_real(run->facts->host_seconds), "wall-clock time that the run took") \
    X("model_seconds", json_real(run->facts->model_seconds), "the part of that which went to simulating the GPU") \
    X("threads", cw_json_number(cw_max(run->options->threads, 1)), "the value of `--threads`") \
    X("transports.host", cw_json_text(run->facts->host_transport), "`direct`, `ipc` or `tcp`") \
    X("transports.memory", cw_json_text(run->facts->memory_transport), "the same for the memory link") \
    X("frames.host", cw_json_number(run->facts->host_frames), "frames sent and received on the host link") \
    X("frames.memory", cw_json_number(run->facts->memory_frames), "the same for the memory link") \
    X("windows", cw_json_number(run->gpu.windows), "windows that the engine ran") \
    X("dram_channels", dram_channels(run), "an object for each channel of the built-in DRAM; empty with `--memory` or `--functional`") \
    X("version", cw_json_text(CW_VERSION), "cowarp's version")

#define CW_DRAM_FIELDS(X) \
    X("gpu", cw_json_number(gpu), "the number of its GPU; 0 in a `cowarp dram`") \
    X("channel", cw_json_number(channel), "its number in the GPU") \
    X("reads", cw_json_number(done->requests[CW_MEMORY_READ]), "read requests, each of one to four sectors") \
    X("writes", cw_json_number(done->requests[CW_MEMORY_WRITE]), "write requests") \
    X("read_bytes", cw_json_number(done->bytes[CW_MEMORY_READ]), "bytes that the reads asked for, those of detailed copies included") \
    X("write_bytes", cw_json_number(done->bytes[CW_MEMORY_WRITE]), "the same for writes") \
    X("row_hits", rows(config, cw_json_number(done->rows[CW_ROW_HIT])), "requests whose row was open when their turn came") \
    X("row_misses", rows(config, cw_json_number(done->rows[CW_ROW_MISS])), "those whose bank had no row open") \
    X("row_conflicts", rows(config, cw_json_number(done->rows[CW_ROW_CONFLICT])), "those that had to close another row") \
    X("row_hit_rate", rows(config, cw_json_ratio(done->rows[CW_ROW_HIT], requests, 1)), "hits over requests") \
    X("queue_ns", cw_json_ratio(done->queue_cycles, requests, cycle_ns), "mean wait from a request's arrival to its first command") \
    X("queue_length", cw_json_ratio(done->queue_cycles, span, 1), "mean number of requests that were waiting so, over the span") \
    X("read_latency_ns", cw_json_ratio(done->latency_cycles[CW_MEMORY_READ], done->requests[CW_MEMORY_READ], cycle_ns), "mean time from a read's arrival to the end of its data; the link is left out") \
    X("write_latency_ns", cw_json_ratio(done->latency_cycles[CW_MEMORY_WRITE], done->requests[CW_MEMORY_WRITE], cycle_ns), "the same for writes") \
    X("span_ns", cw_json_ratio(span, 1, cycle_ns), "from the channel's first request to its last data, pauses included") \
    X("bandwidth_gb_s", cw_json_ratio(done->bytes[CW_MEMORY_READ] + done->bytes[CW_MEMORY_WRITE], span, 1 / cycle_ns), "bytes read and written over the span, in 10^9 a second") \
    X("bus_utilisation", cw_json_ratio(done->bus_cycles, span, 1), "share of the span in which the data bus was busy")
// clang-format on

#endif
