// The host link as the model sees it: commands go to the GPU, and notices come back.
//
// A stamp is the time at which a message arrives: the sender's time plus host.latency. In each
// direction stamps never decrease. Every command but a reply gets one ANSWER. A stream command
// whose ANSWER says CW_OK later gets one DONE as well. The GPU keeps no streams or events: a stream
// is the commands that name it, run in order, and an event is a MARK.
#ifndef CW_HOST_PORT_H
#define CW_HOST_PORT_H

#include "gpu_model/layout.h"

// Device memory lies at this address and up, where no host pointer does.
#define CW_DEVICE_BASE 0x200000000000ULL
// Nor may one lie from here to there, among the generic addresses of the other state spaces.
#define CW_WINDOWS_BASE 0x1f0000000000ULL

// Of several GPUs, each has addresses of its own.
enum { CW_MAX_GPUS = 16, CW_GPU_ADDRESS_BITS = 40 };

static inline bool cw_is_device_address(uint64_t address)
{
    return address >= CW_DEVICE_BASE && address < 2 * CW_DEVICE_BASE;
}

static inline uint64_t cw_gpu_base(uint32_t gpu)
{
    return CW_DEVICE_BASE + ((uint64_t)gpu << CW_GPU_ADDRESS_BITS);
}

// Whose a device address is. There may be no such GPU.
static inline uint32_t cw_gpu_at(uint64_t address)
{
    return (uint32_t)((address - CW_DEVICE_BASE) >> CW_GPU_ADDRESS_BITS);
}

enum {
    CW_HOST_PIECE_BYTES = 1 << 20,   // most bytes in one READ or WRITE
    CW_MAX_MODULE_BYTES = 256 << 20, // most PTX text in one module
    CW_MAX_PARAMETER_BYTES = 32764,  // most bytes of kernel parameters
    CW_MAX_BLOCK_THREADS = 1024,
    CW_LEAST_PAGE_BYTES = 4096,    // of managed memory
    CW_MAX_RESULT_BYTES = 4 << 20, // most that one ACCESS asks for
};

// The numbers of all enumerations here are part of the protocol: append only.
typedef enum cw_command_kind {
    CW_COMMAND_PING,        // a round trip in simulated time
    CW_COMMAND_DESCRIBE,    // -> device
    CW_COMMAND_LOAD_MODULE, // name (for messages), data = PTX text -> value = module
    CW_COMMAND_FIND_KERNEL, // handle = module, name, value = registers a thread or 0 if unknown
                            //   -> value = kernel, kernel
    CW_COMMAND_FIND_SYMBOL, // handle = module, name -> address, bytes
    CW_COMMAND_OCCUPANCY,   // handle = kernel, block, shared_bytes -> value = blocks an SM
    CW_COMMAND_ALLOCATE,    // bytes, value = alignment or 0, data = its first bytes -> address
    CW_COMMAND_FREE,        // address; it takes effect at once, whatever is unfinished
    CW_COMMAND_RESET,       // drops modules, memory and a sticky fault; only on an idle GPU
    CW_COMMAND_DATA,        // the reply to a READ: its id, host_address and data
    // Stream commands.
    CW_COMMAND_LAUNCH,         // handle = kernel, grid, block, shared_bytes, data = parameters
    CW_COMMAND_COPY_TO_DEVICE, // address, host_address, bytes; served by READ notices
    CW_COMMAND_COPY_TO_HOST,   // address, host_address, bytes; served by WRITE notices
    CW_COMMAND_COPY_ON_DEVICE, // address (to), source_address, bytes
    CW_COMMAND_FILL,           // address, bytes, value, value_bytes
    CW_COMMAND_MARK,           // does nothing; its DONE tells when the stream got there
    CW_COMMAND_WAIT,           // holds the stream until the command whose id is `handle` is done
    CW_COMMAND_HOLD,           // sends a HELD notice, and holds the stream until its RELEASE
    CW_COMMAND_WAIT_VALUE,     // holds the stream until the word of `bytes` at `address` and
                               //   `value` satisfy the cw_comparison in `handle`
    // The later ones are no stream commands, unless cw_is_stream_command says so.
    CW_COMMAND_RELEASE,    // the reply to a HELD: its id
    CW_COMMAND_SET_LIMIT,  // handle = a cw_gpu_limit, bytes; only on an idle GPU; until a RESET
    CW_COMMAND_FIND_TRACE, // handle = a traced kernel's index -> value = its stream, bytes = the
                           //   number of copies before it; past the last, NOT_FOUND and all copies
    CW_COMMAND_LAUNCH_TRACE, // handle = a traced kernel's index
    CW_COMMAND_COPY_TRACE,   // handle = a traced copy's index
    CW_COMMAND_MAP,     // address, bytes of host memory, value = a cw_map_kind; for later launches
    CW_COMMAND_UNMAP,   // address
    CW_COMMAND_RESULTS, // the reply to an ACCESS: id = its value, data
    CW_COMMAND_RECLAIM, // a reply too: the host has changed address, bytes, which it had lent
    CW_COMMAND_ADVISE,  // address, bytes of managed memory, value = a cw_page_advice
    CW_COMMAND_MIGRATE, // address, bytes of managed memory, value = a cw_migration
    CW_COMMAND_NVLINK,  // a reply too: the data of an NVLINK notice of the GPU in `value`
    CW_COMMAND_KIND_COUNT
} cw_command_kind;

const char *cw_command_name(cw_command_kind kind);

typedef enum cw_map_kind {
    CW_MAP_WRITABLE,
    CW_MAP_READ_ONLY,
    CW_MAP_MANAGED, // the GPU may borrow its pages
    CW_MAP_KIND_COUNT
} cw_map_kind;

// In a RECLAIM's `value`: nothing has changed, but another wants the pages. Those that are read
// mostly stay.
enum { CW_RECLAIM_UNCHANGED = 1 };

typedef enum cw_page_advice {
    CW_ADVICE_NONE,
    CW_ADVICE_STAY_ON_HOST, // a kernel's access does not move it from there
    CW_ADVICE_READ_MOSTLY,  // the GPU keeps its copy when it migrates to the host
    CW_ADVICE_COUNT
} cw_page_advice;

typedef enum cw_migration {
    CW_MIGRATE_TO_DEVICE,
    CW_MIGRATE_TO_HOST,
    CW_MIGRATE_REFRESH, // the host has overwritten it, so the GPU borrows again what it had
    CW_MIGRATION_COUNT
} cw_migration;

// In a LOAD_MODULE's `value`: its .managed variables are to lie in the `bytes` at `address`. The
// ANSWER's `bytes` is what they need, with NO_MEMORY if that is more, and its data their start.
enum { CW_LOAD_MANAGED = 1 };

typedef enum cw_gpu_limit {
    CW_GPU_LIMIT_STACK,     // of a thread
    CW_GPU_LIMIT_PRINT,     // the buffer of printf
    CW_GPU_LIMIT_HEAP,      // of malloc
    CW_GPU_LIMIT_PERSISTING // L2 that is set aside; setting it makes every line an ordinary one
} cw_gpu_limit;

// A LAUNCH's access policy window is the `bytes` at `address`. Its `value` has the share of their
// lines that hit, in 65536ths, and from these bits on the cw_access_property of a hit and of a
// miss.
enum { CW_WINDOW_WHOLE = 1 << 16, CW_WINDOW_HIT = 32, CW_WINDOW_MISS = 40 };

// In CUDA's numbering.
typedef enum cw_access_property {
    CW_ACCESS_NORMAL,
    CW_ACCESS_STREAMING,
    CW_ACCESS_PERSISTING
} cw_access_property;

enum { CW_DEFAULT_PRINT_BYTES = 1 << 20, CW_DEFAULT_HEAP_BYTES = 8 << 20 };

static inline bool cw_is_stream_command(uint32_t kind)
{
    return (kind >= CW_COMMAND_LAUNCH && kind <= CW_COMMAND_WAIT_VALUE) ||
           kind == CW_COMMAND_MIGRATE || kind == CW_COMMAND_LAUNCH_TRACE ||
           kind == CW_COMMAND_COPY_TRACE;
}

static inline bool cw_is_about_mappings(uint32_t kind)
{
    return kind == CW_COMMAND_MAP || kind == CW_COMMAND_UNMAP || kind == CW_COMMAND_ADVISE ||
           kind == CW_COMMAND_RECLAIM;
}

// Whether such a command may use host memory that is mapped or managed.
static inline bool cw_uses_pages(uint32_t kind)
{
    return kind == CW_COMMAND_LAUNCH || kind == CW_COMMAND_MIGRATE;
}

// A reply has the id of the notice that asked for it, and gets no ANSWER.
static inline bool cw_is_reply(uint32_t kind)
{
    return kind == CW_COMMAND_DATA || kind == CW_COMMAND_RELEASE || kind == CW_COMMAND_RESULTS ||
           kind == CW_COMMAND_RECLAIM || kind == CW_COMMAND_NVLINK;
}

// In CUDA's numbering.
typedef enum cw_comparison {
    CW_WORD_AT_LEAST, // word - value is not negative, in the word's width
    CW_WORD_EQUAL,    // word == value
    CW_WORD_AND,      // (word & value) != 0
    CW_WORD_NOR,      // ~(word | value) != 0
    CW_COMPARISON_COUNT
} cw_comparison;

static inline bool cw_word_satisfies(uint64_t word, uint64_t bytes, cw_comparison comparison,
                                     uint64_t value)
{
    const unsigned unused_bits = bytes == sizeof word ? 0 : 32;
    switch (comparison) {
    case CW_WORD_AT_LEAST: return (word - value) << unused_bits <= INT64_MAX;
    case CW_WORD_EQUAL: return (word ^ value) << unused_bits == 0;
    case CW_WORD_AND: return (word & value) << unused_bits != 0;
    default: return ~(word | value) << unused_bits != 0;
    }
}

enum {
    // Stream 0 waits for earlier commands of every stream without this flag, and they for it.
    CW_COMMAND_NON_BLOCKING = 1,
    // The host's conduct has depended on the wall clock, so the run is not repeatable.
    CW_COMMAND_WALL_CLOCK = 2,
    // A LAUNCH whose blocks are all resident at once, and find a workspace in %envreg1 and 2.
    CW_COMMAND_COOPERATIVE = 4,
    // The host passes a BAD_PTX on to its program, so that answer does not count as the run's end.
    CW_COMMAND_TENTATIVE = 8,
};

typedef struct cw_host_command {
    cw_time time_ps;
    uint32_t kind; // a cw_command_kind
    uint32_t flags;
    uint64_t id;  // chosen by the host, rising from 1
    uint32_t gpu; // which of the host's it is for; a GPU itself ignores this
    uint64_t stream;
    uint64_t handle;
    uint64_t address, source_address, host_address, bytes, value;
    uint32_t grid[3], block[3], shared_bytes;
    uint32_t priority;    // of a LAUNCH: the blocks of a higher one are placed first
    uint32_t value_bytes; // the size of a FILL's value: 1, 2 or 4, and 0 means 1
    // How a copy's or fill's bytes lie at `address` and at `source_address`. The host's are packed.
    cw_layout layout, source_layout;
    const char *name; // may be NULL; borrowed for the call, as data is
    const uint8_t *data;
    size_t data_bytes;
} cw_host_command;

// X(NAME, text). From ILLEGAL_ADDRESS on, a status is sticky: the kernel is stopped, queued stream
// commands are DONE with it, and all later commands but PING, DESCRIBE and RESET are refused with
// it.
#define CW_STATUSES(X)                    \
    X(OK, "ok")                           \
    X(INVALID_VALUE, "invalid_value")     \
    X(NO_MEMORY, "no_memory")             \
    X(NOT_FOUND, "not_found")             \
    X(BAD_PTX, "bad_ptx")                 \
    X(BAD_SHAPE, "bad_shape")             \
    X(NO_RESOURCES, "no_resources")       \
    X(ILLEGAL_ADDRESS, "illegal_address") \
    X(MISALIGNED, "misaligned")           \
    X(TRAP, "trap")                       \
    X(DEADLOCK, "deadlock")               \
    X(CYCLE_LIMIT, "cycle_limit")         \
    X(ASSERT, "assert")                   \
    X(BAD_TRACE, "bad_trace")

typedef enum cw_status {
#define X(name, text) CW_##name,
    CW_STATUSES(X)
#undef X
        CW_STATUS_COUNT
} cw_status;

const char *cw_status_name(cw_status status);

// Whether a real GPU would report it too, and carry on after a RESET.
static inline bool cw_status_is_fault(uint32_t status)
{
    return status == CW_ILLEGAL_ADDRESS || status == CW_MISALIGNED || status == CW_TRAP ||
           status == CW_ASSERT;
}

// For the one status of a run: a program can survive a fault, which must not hide what then cut
// its run short.
static inline bool cw_status_outranks(uint32_t later, uint32_t first)
{
    return later != CW_OK &&
           (first == CW_OK || (cw_status_is_fault(first) && !cw_status_is_fault(later)));
}

// X(field). Each is a uint64_t.
#define CW_DEVICE_FACTS(X)    \
    X(major)                  \
    X(minor)                  \
    X(sm_count)               \
    X(sm_clock_khz)           \
    X(warps_per_sm)           \
    X(blocks_per_sm)          \
    X(registers_per_sm)       \
    X(shared_per_sm)          \
    X(shared_per_block)       \
    X(shared_per_block_optin) \
    X(shared_reserved)        \
    X(l2_bytes)               \
    X(memory_bytes)           \
    X(free_bytes)             \
    X(memory_clock_khz)       \
    X(memory_bus_bits)        \
    X(managed_page_bytes)     \
    X(single_to_double_ratio)

#define CW_KERNEL_FACTS(X) \
    X(registers)           \
    X(shared_bytes)        \
    X(local_bytes)         \
    X(constant_bytes)      \
    X(max_threads)         \
    X(ptx_version)         \
    X(ptx_target)          \
    X(parameter_bytes)

#define CW_FACT_FIELD(field) uint64_t field;

typedef struct cw_device_facts {
    CW_DEVICE_FACTS(CW_FACT_FIELD)
} cw_device_facts;

typedef struct cw_parameter {
    uint32_t offset, bytes;
} cw_parameter;

typedef struct cw_kernel_facts {
    CW_KERNEL_FACTS(CW_FACT_FIELD) // ptx_version is 90 for 9.0, and ptx_target 75 for sm_75
    size_t parameter_count;
    const cw_parameter *parameters;
} cw_kernel_facts;

typedef enum cw_notice_kind {
    CW_NOTICE_ANSWER, // status, and the results listed with the command
    CW_NOTICE_DONE,   // status, value = the GPU's time in ps when the command finished
    CW_NOTICE_READ,   // a copy asks for `bytes` of host memory at `address`; send DATA
    CW_NOTICE_WRITE,  // a copy stores `data` in host memory at `address`
    CW_NOTICE_HELD,   // a stream has reached its HOLD; send RELEASE
    CW_NOTICE_TEXT,   // before a DONE: kernels have printed `data` to the cw_text_stream in
                      //   `value`, after `bytes` that were overwritten
    CW_NOTICE_ACCESS, // about no command: do the records in `data` (see host_access.h), and send
                      //   RESULTS if they have `bytes` of them; `value` counts these notices
    CW_NOTICE_NVLINK, // about no command: pass `data` on to the GPU in `value`
    CW_NOTICE_KIND_COUNT
} cw_notice_kind;

typedef enum cw_text_stream { CW_TEXT_OUTPUT = 1, CW_TEXT_ERRORS } cw_text_stream;

typedef struct cw_host_notice {
    cw_time time_ps;
    uint32_t kind;   // a cw_notice_kind
    uint32_t status; // a cw_status
    uint64_t id;     // of the command that it is about
    uint32_t gpu;    // that it is from; only a hub sets this
    uint64_t value, address, bytes;
    cw_device_facts device;
    cw_kernel_facts kernel;
    // A message for the user if status is not CW_OK (a sticky fault's comes once, and later
    // refusals have none); the GPU's name for DESCRIBE; otherwise NULL.
    const char *text;
    const uint8_t *data;
    size_t data_bytes;
} cw_host_notice;

#endif
