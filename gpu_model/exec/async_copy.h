// One warp's cp.async. It is a global load into registers of its own, and later a store of those
// to shared memory.
#ifndef CW_ASYNC_COPY_H
#define CW_ASYNC_COPY_H

#include "gpu_model/exec/access.h"

enum { CW_COPY_MOST_WORDS = 4 };

typedef struct cw_async_copy {
    _Alignas(64) cw_words words[CW_COPY_MOST_WORDS];
    cw_words targets;
    uint8_t read_bytes[CW_LANES];
    uint32_t lanes;
    cw_inst load;
    cw_operand operands[CW_COPY_MOST_WORDS + CW_COPY_SOURCES + 1];
} cw_async_copy;

// Locates both ends of the warp's current instruction. `source` has only the lanes that read, which
// may be none, and refers to `copy`. Returns false, with the warp faulted, if a lane is wrong.
bool cw_async_copy_begin(cw_async_copy *copy, cw_access *source, cw_access *target, cw_warp *warp,
                         uint32_t lanes);

// Where the load of `source` must leave its results.
static inline cw_banks cw_async_copy_banks(cw_async_copy *copy)
{
    return (cw_banks){{[CW_BANK_REGISTERS] = (uint8_t *)copy->words}};
}

// Stores what was loaded.
void cw_async_copy_land(const cw_async_copy *copy, const cw_block *block);

#endif
