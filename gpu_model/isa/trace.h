// Machine code that was recorded on a real GPU, and the reader that the model is given to get it.
//
// A traced kernel is a table of instructions, each of which is there once, and for each warp a run
// of records that say which of them it ran and where their lanes pointed. There are no values.
#ifndef CW_TRACE_H
#define CW_TRACE_H

#include "gpu_model/config.h"
#include "gpu_model/isa/module.h"

enum { CW_TRACE_MOST_INSTS = 1 << 20, CW_TRACE_LONGEST_RUN = 64 };

// A record is 32-bit words, and the first is a cw_record_head.
typedef enum cw_record_kind {
    // `detail` + 1 consecutive instructions that do not depend on time. Then their active lanes,
    // summed.
    CW_RECORD_RUN,
    // A load, store or atomic. `detail` holds CW_RECORD_ flags. Then its lanes and their addresses.
    CW_RECORD_ACCESS,
    // Another that depends on time. Then its lanes, and its integer operand.
    CW_RECORD_TIMED,
    // No instruction: the warp arrives at barrier `inst`, and stays if `detail` is 1. Then the
    // number of warps that meet there, or 0 for all that have not exited.
    CW_RECORD_MEET,
} cw_record_kind;

// An address is two words, low first: physical, or an offset in shared or local memory.
enum {
    CW_RECORD_STRIDED = 1, // one address and a stride, in place of an address for each lane
    CW_RECORD_APART =
        2, // before the addresses come the lanes that have a global, a shared and a local one
    CW_RECORD_SEQUEL = 4,      // more of the instruction before, which has been counted
    CW_RECORD_BYTES_SHIFT = 8, // this times n, where a lane moves 1 << n bytes
};

typedef struct cw_record_head {
    uint32_t inst : 23;
    uint32_t detail : 6;
    uint32_t kind : 2;   // a cw_record_kind
    uint32_t jumped : 1; // the instruction before was somewhere else
} cw_record_head;

static inline uint32_t cw_record_word(cw_record_head head)
{
    return (union {
               cw_record_head head;
               uint32_t word;
           }){.head = head}
        .word;
}

static inline cw_record_head cw_record_head_of(uint32_t word)
{
    return (union {
               cw_record_head head;
               uint32_t word;
           }){.word = word}
        .head;
}

enum { CW_RECORD_MOST_WORDS = 5 + 2 * CW_LANES };

// The records of a warp that are in memory. If `more` is set, the last may be cut off.
typedef struct cw_records {
    const uint32_t *next, *end;
    bool more;
    // Keeps what is left, and adds to it. Any thread may call it. On failure it sets errno.
    bool (*refill)(struct cw_records *records);
} cw_records;

typedef struct cw_traced_block {
    cw_records *warps[CW_MAX_BLOCK_THREADS / CW_LANES]; // NULL for one that ran nothing
    uint64_t flops[CW_FLOP_KIND_COUNT];
} cw_traced_block;

typedef struct cw_traced_kernel {
    // Its instructions grow as blocks are read, and never move. An instruction's `line` is its
    // number in the machine code.
    cw_kernel kernel;
    uint32_t grid[3], block[3];
    bool has_more_blocks;
} cw_traced_kernel;

// Physical addresses count up from 0 as pages are first touched. Local memory lies at the top,
// where each word has a line for each warp slot of the GPU. An odd number spreads words over L1's
// sets.
static inline uint64_t cw_traced_word_lines(const cw_config *config)
{
    return config->sm_count * config->sm_max_warps | 1;
}

typedef struct cw_trace_reader cw_trace_reader;
struct cw_trace_reader {
    uint64_t kernel_count, copy_count;
    uint64_t (*copies_before)(const cw_trace_reader *reader, uint64_t kernel);
    bool (*find_stream)(const cw_trace_reader *reader, uint64_t kernel, uint64_t *stream,
                        cw_error *error);
    uint64_t (*copy_bytes)(const cw_trace_reader *reader, uint64_t copy);
    // The kernel's name lasts as long as the reader. These two return NULL on failure.
    cw_traced_kernel *(*open)(cw_trace_reader *reader, uint64_t index, cw_error *error);
    cw_traced_block *(*read_block)(cw_traced_kernel *kernel, cw_error *error);
    void (*drop_block)(cw_traced_block *block);
    void (*close)(cw_traced_kernel *kernel); // and drops the blocks that are left
    // Where a copy's bytes from `offset` on begin, and how many lie together.
    bool (*find_copy)(cw_trace_reader *reader, uint64_t index, uint64_t offset, uint64_t *address,
                      uint64_t *bytes, cw_error *error);
};

#endif
