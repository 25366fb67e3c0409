// A nameless temporary file for what is too large to keep in memory. It is made at the first write.
#ifndef CW_SPILL_H
#define CW_SPILL_H

#include "gpu_model/basics.h"
#include "gpu_model/error.h"

// Zeroed, it is empty.
typedef struct cw_spill {
    bool is_open;
    int file;
    uint64_t bytes; // where the next write goes
} cw_spill;

void cw_spill_release(cw_spill *spill);
bool cw_spill_append(cw_spill *spill, const void *data, size_t bytes, cw_error *error);

// Any thread may call it. On failure it sets errno.
bool cw_spill_read(const cw_spill *spill, uint64_t offset, void *to, size_t bytes);

// Gives the disk back a part that will not be read again.
void cw_spill_forget(const cw_spill *spill, uint64_t offset, uint64_t bytes);

#endif
