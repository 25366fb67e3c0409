// The options of the command line. One table gives their parsing, their checks and their help.
#ifndef CW_OPTION_TABLE_H
#define CW_OPTION_TABLE_H

#include "frontend/sim/configure.h"

#include <stdio.h>

// The commands that take options, as bits.
typedef enum cw_command_bit {
    CW_FOR_RUN = 1,
    CW_FOR_SERVE = 2,
    CW_FOR_DRAM = 4,
    CW_FOR_CONFIG = 8,
    CW_FOR_TRACE = 16,
    CW_FOR_SYSTEM = 32,
    CW_FOR_PROBE = 64,
    CW_FOR_REPLAY = 128,
    CW_FOR_KEYGEN = 256,
    CW_FOR_SWEEP = 512,
    CW_FOR_REPORT = 1024,
} cw_command_bit;

enum {
    CW_FOR_PROGRAMS = CW_FOR_RUN | CW_FOR_SERVE,
    CW_FOR_GPU = CW_FOR_PROGRAMS | CW_FOR_TRACE,
    CW_FOR_LISTENERS = CW_FOR_SERVE | CW_FOR_DRAM,
    CW_FOR_SIMULATORS = CW_FOR_GPU | CW_FOR_DRAM,
    CW_FOR_CONFIGURED = CW_FOR_SIMULATORS | CW_FOR_CONFIG | CW_FOR_PROBE,
    CW_FOR_LINKS = CW_FOR_SIMULATORS | CW_FOR_PROBE | CW_FOR_REPLAY,
    CW_FOR_CLIENTS = CW_FOR_LINKS & ~CW_FOR_DRAM,
    CW_FOR_SERVERS = CW_FOR_LISTENERS | CW_FOR_REPLAY,
    CW_FOR_TOOLS = CW_FOR_SYSTEM | CW_FOR_PROBE | CW_FOR_REPLAY | CW_FOR_KEYGEN,
    CW_FOR_ALL = CW_FOR_CONFIGURED | CW_FOR_TOOLS | CW_FOR_SWEEP | CW_FOR_REPORT,
};

enum {
    CW_REPEATABLE = 1,
    CW_OF_THE_MODEL = 2, // acts in the process that holds the GPU
};

// X(NAME, name, value or NULL, commands, flags, help)
// clang-format off
#define CW_OPTIONS(X) \
    X(CONFIG, "config", "NAME|FILE", CW_FOR_CONFIGURED | CW_FOR_SWEEP, CW_REPEATABLE | CW_OF_THE_MODEL, "a shipped GPU, or an INI or GPGPU-Sim file; repeatable (default " CW_BASE_CONFIG ")") \
    X(SET, "set", "KEY=VALUE", CW_FOR_CONFIGURED | CW_FOR_SWEEP, CW_REPEATABLE | CW_OF_THE_MODEL, "change a key or a GPGPU-Sim option, after every --config; repeatable") \
    X(STATS, "stats", "FILE.json", CW_FOR_GPU | CW_FOR_DRAM, CW_OF_THE_MODEL, "write statistics there, however the run ends") \
    X(SAMPLE, "sample", "CYCLES", CW_FOR_GPU | CW_FOR_SWEEP, CW_OF_THE_MODEL, "also keep the counters of each period of so many cycles") \
    X(TIMELINE, "timeline", "FILE.json", CW_FOR_GPU, CW_OF_THE_MODEL, "write kernels, copies, blocks and host calls there, for Perfetto") \
    X(GPGPUSIM_LOG, "gpgpusim-log", NULL, CW_FOR_GPU | CW_FOR_SWEEP, CW_OF_THE_MODEL, "print GPGPU-Sim's statistics after each kernel, on standard output") \
    X(FUNCTIONAL, "functional", NULL, CW_FOR_PROGRAMS | CW_FOR_SWEEP, CW_OF_THE_MODEL, "compute results only, with no timing model") \
    X(TIMED_KERNELS, "timed-kernels", "LIST", CW_FOR_GPU | CW_FOR_SWEEP, CW_OF_THE_MODEL, "time only these, such as 3,10-12,gemm*; the rest only compute results") \
    X(WARM_CACHES, "warm-caches", NULL, CW_FOR_PROGRAMS | CW_FOR_SWEEP, CW_OF_THE_MODEL, "have the rest leave their lines in L2") \
    X(PROGRESS, "progress", "SECONDS", CW_FOR_GPU, CW_OF_THE_MODEL, "print a line of progress so often, for a log") \
    X(MAX_CYCLES, "max-cycles", "N", CW_FOR_GPU | CW_FOR_SWEEP, CW_OF_THE_MODEL, "stop after N cycles (warp instructions if functional)") \
    X(THREADS, "threads", "N", CW_FOR_GPU | CW_FOR_SWEEP, CW_OF_THE_MODEL, "host threads; changes no result (default 1)") \
    X(MEMORY, "memory", "ENDPOINT", CW_FOR_GPU, CW_REPEATABLE | CW_OF_THE_MODEL, "use the DRAM simulator that listens there; several share the channels") \
    X(CLIENT, "client", "N", CW_FOR_GPU, CW_OF_THE_MODEL, "the GPU's number at a memory that is shared (default 0)") \
    X(CLIENTS, "clients", "N", CW_FOR_DRAM, 0, "how many simulators share this memory (default 1)") \
    X(GPUS, "gpus", "N", CW_FOR_RUN | CW_FOR_SWEEP, CW_OF_THE_MODEL, "give the program so many GPUs, joined by NVLink (default 1)") \
    X(GPU, "gpu", "ENDPOINT", CW_FOR_RUN, CW_REPEATABLE, "use the GPU of the 'cowarp serve' that listens there; repeatable") \
    X(CPU, "cpu", "qemu", CW_FOR_RUN | CW_FOR_SWEEP, 0, "run the program's own code on a simulated CPU too; see the cpu. keys") \
    X(CPU_MEMORY, "cpu-memory", "ENDPOINT", CW_FOR_RUN, 0, "send that CPU's misses to the DRAM simulator that listens there") \
    X(CPU_CLIENT, "cpu-client", "N", CW_FOR_RUN, 0, "its number there, if that memory is shared (default 1)") \
    X(REDIRECT_STATIC, "redirect-static", NULL, CW_FOR_RUN | CW_FOR_SWEEP, 0, "also run a program linked to the static CUDA runtime") \
    X(TRACES, "traces", "KERNELSLIST", CW_FOR_SERVE, 0, "let the host launch these traced kernels by index") \
    X(LISTEN, "listen", "ENDPOINT", CW_FOR_SERVERS, 0, "where to wait: ipc://PATH or tcp://ADDRESS:PORT") \
    X(CONNECT, "connect", "ENDPOINT", CW_FOR_REPLAY, 0, "play the end that connects, to the peer that listens there") \
    X(CONNECT_TIMEOUT, "connect-timeout", "SECONDS", CW_FOR_LINKS, 0, "how long to wait for a peer (default " CW_DEFAULT_CONNECT_SECONDS "; on --listen, no limit)") \
    X(KEY, "key", "FILE", CW_FOR_LINKS, 0, "this end's secret key, from 'cowarp keygen'") \
    X(ALLOW, "allow", "FILE", CW_FOR_SERVERS, 0, "the public keys of the clients that may connect") \
    X(SERVER_KEY, "server-key", "FILE", CW_FOR_CLIENTS, 0, "the public key of the peer that listens") \
    X(INSECURE, "insecure", NULL, CW_FOR_SERVERS, 0, "listen beyond loopback without keys") \
    X(RECORD, "record", "FILE", CW_FOR_SIMULATORS | CW_FOR_PROBE, 0, "keep the messages of the link, or of the DRAM, for 'cowarp replay'") \
    X(RECORD_MEMORY, "record-memory", "FILE", CW_FOR_SERVE, 0, "likewise those between the GPU and its DRAM") \
    X(REQUESTS, "requests", "N", CW_FOR_PROBE, 0, "on each channel, in each pattern at full load (default 2048)") \
    X(PATIENCE, "patience", "SECONDS", CW_FOR_PROBE, 0, "how long the memory may go without answering (default 5)") \
    X(EXPORT, "export", "FORMAT", CW_FOR_REPLAY, 0, "print the DRAM requests as a trace for dramsim3 or ramulator") \
    X(TRANSACTION, "transaction", "SIZE", CW_FOR_REPLAY, 0, "what a line of that trace moves (default 64B; ramulator 32B)") \
    X(INTERLEAVE, "interleave", "SIZE", CW_FOR_REPLAY, 0, "how often its channels alternate (default 2KiB; ramulator 32B)") \
    X(TCK, "tck", "TIME", CW_FOR_REPLAY, 0, "its clock period, for dramsim3 (default 1ns)") \
    X(CHANNEL, "channel", "N", CW_FOR_REPLAY, 0, "export only this channel, with its own addresses") \
    X(VARY, "vary", "KEY=A,B,C", CW_FOR_SWEEP, CW_REPEATABLE, "a key, 'config', or a {NAME} in the command, with its values; repeatable") \
    X(OUT, "out", "DIR", CW_FOR_SWEEP, 0, "the folder that keeps the results") \
    X(LIST, "list", "FILE", CW_FOR_SWEEP, 0, "run each program, trace or system that is named there") \
    X(JOBS, "jobs", "N", CW_FOR_SWEEP, 0, "how many points at once, on each host (default: as many as there are cores for)") \
    X(SSH, "ssh", "HOST,...", CW_FOR_SWEEP, CW_REPEATABLE, "run the points on these hosts, which share the files") \
    X(SLURM, "slurm", NULL, CW_FOR_SWEEP, 0, "run the points as a Slurm job array") \
    X(RETRY, "retry", NULL, CW_FOR_SWEEP, 0, "also run the points again that have failed") \
    X(COLLECT, "collect", "DIR", CW_FOR_SWEEP, 0, "only write that sweep's results.csv anew") \
    X(POINT, "point", "DIR", CW_FOR_SWEEP, 0, "only run that one point, as each job does") \
    X(PAGE, "out", "FILE.html", CW_FOR_REPORT, 0, "write the page there, and not to standard output") \
    X(METRIC, "metric", "NAME", CW_FOR_REPORT, CW_REPEATABLE, "for a sweep, chart this total in place of the usual ones; repeatable") \
    X(SOURCES, "sources", NULL, CW_FOR_REPORT, 0, "for a run, quote the lines of the source files that its profile names") \
    X(HELP, "help", NULL, CW_FOR_ALL, CW_REPEATABLE, "print this help") \
    X(VERSION, "version", NULL, CW_FOR_ALL, CW_REPEATABLE, "print cowarp's version")

typedef enum cw_option_id {
#define X(id, ...) CW_OPTION_##id,
    CW_OPTIONS(X)
#undef X
    CW_OPTION_COUNT
} cw_option_id;
// clang-format on

typedef struct cw_option_row {
    const char *name, *value;
    unsigned commands, flags;
    const char *help;
} cw_option_row;

extern const cw_option_row cw_option_rows[CW_OPTION_COUNT];

void cw_options_print_help(cw_command_bit command, FILE *to);

#endif
