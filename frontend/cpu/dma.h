// Serves the GPU's use of a host's memory, which takes none of the host's instructions: copies,
// mapped memory and managed pages. dma.c follows the host's commands, and dma_notices.c the GPU's
// notices.
#ifndef CW_CPU_DMA_H
#define CW_CPU_DMA_H

#include "frontend/cpu/errand.h"
#include "frontend/cpu/host_memory.h"
#include "frontend/cpu/work.h"
#include "frontend/cuda/sharing.h"
#include "frontend/sim/device.h"

// A run of accesses that only read one place.
typedef struct cw_polling {
    uint64_t address, count;
    cw_time first_ps, last_ps;
} cw_polling;

typedef struct cw_dma {
    cw_device *device;
    cw_host_memory memory;
    bool watches; // for changes to managed memory; otherwise the host reports them
    cw_guest_work work;
    cw_sharing sharing; // whoever runs the host sets its host_ran
    cw_polling polling[CW_MAX_GPUS];
    uint64_t reset_id; // of a RESET that has not been answered, or 0
    // As on PCIe, nothing passes a write. A copy's read holds up nothing, so it has its own queue.
    cw_errands in_order, copy_reads;
    size_t open_writes;
    cw_errands letters; // the notices that have arrived for the host itself
} cw_dma;

// `dma` must be zeros, and stay where it is.
void cw_dma_start(cw_dma *dma, const cw_host_memory *memory);
void cw_dma_release(cw_dma *dma);

// Sends a command of the host's, and takes note of the memory that it opens to the GPU.
bool cw_dma_send(cw_dma *dma, const cw_host_command *command, const cw_guest_rows *rows,
                 cw_error *error);

// Takes note of a notice that has arrived for the host.
void cw_dma_note(cw_dma *dma, const cw_host_notice *notice);

// Fails unless the host has this memory. `who` begins the message.
bool cw_dma_check(const cw_dma *dma, const char *who, cw_extent span, bool writes, cw_error *error);

// The blocks of watched memory that unfinished work may be using on the device.
uint64_t cw_dma_lent_blocks(const cw_dma *dma);

// Takes back those that the host has changed. It reads them all.
bool cw_dma_reclaim(cw_dma *dma, cw_error *error);

// Queues a notice at its stamp, and starts its transfers.
bool cw_dma_take(cw_dma *dma, const cw_host_notice *notice, cw_error *error);

void cw_dma_complete(cw_dma *dma, cw_transfer *transfer, cw_time done_ps);

// When the next errand is done, if that is known.
cw_time cw_dma_due_ps(const cw_dma *dma);

// Replies to the errands that are done by now_ps, or makes them letters.
bool cw_dma_finish(cw_dma *dma, cw_time now_ps, cw_error *error);

static inline bool cw_dma_is_busy(const cw_dma *dma)
{
    return !STAILQ_EMPTY(&dma->in_order) || !STAILQ_EMPTY(&dma->copy_reads);
}

#endif
