// The report of every kernel that has started. Those before the oldest unfinished one are packed,
// each as what differs from the one before, so that a launch like the last costs some twenty bytes.
#ifndef CW_REPORT_STORE_H
#define CW_REPORT_STORE_H

#include "gpu_model/gpu.h"

// Zeroed, it is empty.
typedef struct cw_report_store {
    size_t count, packed_count;
    cw_kernel_report *recent; // from packed_count on
    size_t recent_capacity;
    uint8_t *bytes;
    size_t byte_count, byte_capacity;
    size_t *run_starts; // each run of packed reports starts from zeros, and so can be read alone
    size_t run_capacity;
    cw_kernel_report last_packed;
} cw_report_store;

void cw_report_store_release(cw_report_store *store);

// Returns false if the host has no memory.
bool cw_report_store_add(cw_report_store *store, const cw_kernel_report *report);

// Of a kernel that has not finished. The pointer lasts until the next addition.
static inline cw_kernel_report *cw_report_store_open(const cw_report_store *store, size_t index)
{
    return &store->recent[index - store->packed_count];
}

void cw_report_store_read(const cw_report_store *store, size_t index, cw_kernel_report *report);

#endif
