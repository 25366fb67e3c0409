// The commands of a guest that the GPU has not finished: where their copies lie, and what to call
// them in a message.
#ifndef CW_CPU_WORK_H
#define CW_CPU_WORK_H

#include "frontend/base/index.h"
#include "frontend/sim/mailbox.h"
#include "gpu_model/error.h"

typedef struct cw_guest_job {
    cw_extent id;
    uint32_t kind, gpu;
    uint64_t stream, handle, address, bytes;
    cw_guest_rows rows;
    char name[]; // a FIND_KERNEL's
} cw_guest_job;

// Zeroed, it is ready.
typedef struct cw_guest_work {
    cw_index jobs, kernel_names;
    uint64_t last_id;
    size_t page_users, page_users_on[CW_MAX_GPUS]; // see cw_uses_pages
} cw_guest_work;

void cw_guest_work_release(cw_guest_work *work);

// For a command that is no reply. Fails unless its id is the next.
bool cw_guest_work_add(cw_guest_work *work, const cw_host_command *command,
                       const cw_guest_rows *rows, cw_error *error);

// Drops the job that the notice finishes, if it does.
void cw_guest_work_note(cw_guest_work *work, const cw_host_notice *notice);

static inline const cw_guest_job *cw_guest_work_find(const cw_guest_work *work, uint64_t id)
{
    return cw_index_find(&work->jobs, id);
}

// Adds words for the oldest job, such as "kernel f in stream 0".
void cw_guest_work_describe(const cw_guest_work *work, cw_error *message);

#endif
