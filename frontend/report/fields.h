// The entries of the statistics file besides the counters. Names nest at the dots.
#ifndef CW_FIELDS_H
#define CW_FIELDS_H

// X(name, value, meaning). The values are expressions in stats.c.
// clang-format off
#define CW_KERNEL_FIELDS(X) \
    X("name", text(kernel->name), "the name in the PTX, mangled if it is C++") \
    X("grid", numbers3(kernel->grid), "blocks in x, y and z") \
    X("block", numbers3(kernel->block), "threads a block in x, y and z") \
    X("registers", number(kernel->registers), "32-bit registers a thread") \
    X("shared_bytes", number(kernel->shared_bytes), "shared memory a block") \
    X("blocks_per_sm", number(kernel->blocks_per_sm), "blocks that fit on an SM at once") \
    X("start_cycle", number(kernel->start_cycle), "core cycle at which it started") \
    X("stream", number(kernel->stream), "its stream; 0 is the default stream") \
    X("status", text(kernel_status(kernel)), "`ok`, the GPU's status that stopped it, or `unfinished` if the run ended first")

#define CW_RUN_FIELDS(X) \
    X("ended", text(how_it_ended(run)), "`completed`, `interrupted`, `peer_failed`, `failed`, or the GPU's status") \
    X("message", text(why_it_ended(run)), "what went wrong, or null") \
    X("repeatable", json_boolean(run->gpu.repeatable), "false if the host's conduct depended on the wall clock") \
    X("functional", json_boolean(run->options->functional), "true if there was no timing model") \
    X("host_seconds", json_real(run->facts->host_seconds), "wall-clock time that the run took") \
    X("threads", number(cw_max(run->options->threads, 1)), "the value of `--threads`") \
    X("transports.host", text(run->facts->host_transport), "`direct`, `ipc` or `tcp`") \
    X("transports.memory", text(run->facts->memory_transport), "the same for the memory link") \
    X("frames.host", number(run->facts->host_frames), "frames sent and received on the host link") \
    X("frames.memory", number(run->facts->memory_frames), "the same for the memory link") \
    X("windows", number(run->gpu.windows), "windows that the engine ran") \
    X("version", text(CW_VERSION), "cowarp's version")
// clang-format on

#endif
