// Turns the GPU's notices into transfers, and finished transfers into replies.
#include "frontend/cpu/dma.h"

// Reads that stay so near each other are of one place.
enum { POLLED_BYTES = 4096 };

static bool writes(const cw_transfer *transfer)
{
    return transfer->request.access != CW_PORT_READ;
}

static bool start(cw_dma *dma, cw_errand *errand, cw_transfer transfer, cw_error *error)
{
    const cw_port_request *request = &transfer.request;
    if (!cw_dma_check(dma, request->is_copy ? "a copy" : "a kernel",
                      (cw_extent){request->address, request->bytes}, writes(&transfer), error))
        return false;
    if (!dma->memory.request) {
        cw_transfer_perform(&transfer, (uint8_t *)(uintptr_t)request->address);
        return true;
    }
    const cw_transfer *added = cw_errand_add(errand, transfer);
    if (!added)
        return cw_fail(error, "out of memory");
    dma->open_writes += writes(added);
    return dma->memory.request(dma->memory.state, &added->request, error);
}

void cw_dma_complete(cw_dma *dma, cw_transfer *transfer, cw_time done_ps)
{
    transfer->is_open = false;
    transfer->errand->open_count--;
    transfer->errand->done_ps = cw_max(transfer->errand->done_ps, done_ps);
    dma->open_writes -= writes(transfer);
}

// From the first of a copy's `bytes`, counted from number `first`, to the last.
static cw_extent span_of(const cw_guest_rows *rows, uint64_t first, uint64_t bytes)
{
    const uint64_t offset = cw_layout_run_at(&rows->layout, first, UINT64_MAX).offset;
    return (cw_extent){rows->address + offset,
                       cw_layout_span(&rows->layout, first + bytes) - offset};
}

// A guest queues a refresh behind a copy into managed memory.
static void expect_refresh(cw_dma *dma, cw_extent span)
{
    const cw_share *share = cw_share_at(&dma->sharing, span.start);
    if (share && cw_extent_holds(share->extent, span.start, span.bytes))
        cw_sharing_overwritten(&dma->sharing, span);
}

// A notice can be trusted: it is from this process's own GPU, or the link's ledger has checked it.
static bool start_copy(cw_dma *dma, cw_errand *errand, cw_error *error)
{
    const cw_host_notice *notice = &errand->notice;
    const cw_guest_job *job = cw_guest_work_find(&dma->work, notice->id);
    const bool reads = notice->kind == CW_NOTICE_READ;
    const uint64_t bytes = reads ? notice->bytes : notice->data_bytes;
    uint8_t *packed = reads ? errand->results : (uint8_t *)notice->data;
    dma->polling[notice->gpu] = (cw_polling){0};
    if (!reads)
        expect_refresh(dma, span_of(&job->rows, notice->address, bytes));
    CW_FOR_RUNS (run, &job->rows.layout, notice->address, bytes) {
        const cw_port_request request = {.address = job->rows.address + run.offset,
                                         .bytes = (uint32_t)run.bytes,
                                         .access = reads ? CW_PORT_READ : CW_PORT_WRITE,
                                         .data = packed + (run_at - notice->address),
                                         .is_copy = true};
        if (!start(dma, errand, (cw_transfer){.request = request}, error))
            return false;
    }
    return true;
}

static void follow_polling(cw_polling *polling, const cw_host_access *access, cw_time time_ps)
{
    const bool polls = access->kind == CW_HOST_LOAD ||
                       (access->kind == CW_HOST_ATOMIC && access->operation == CW_HOST_CAS);
    if (!polls || !polling->count ||
        access->address - polling->address + POLLED_BYTES > 2ULL * POLLED_BYTES)
        *polling = (cw_polling){.address = access->address, .first_ps = time_ps};
    polling->count += polls;
    polling->last_ps = time_ps;
}

// A store to a borrowed page only keeps the host's copy true, and no real link would carry it.
static bool store_for_free(const cw_dma *dma, const cw_host_access *access, const uint8_t *operand)
{
    return dma->memory.poke && !dma->open_writes &&
           cw_sharing_is_lent(&dma->sharing, access->address) &&
           cw_host_memory_poke(&dma->memory, access->address, operand, access->bytes);
}

static bool start_access(cw_dma *dma, cw_errand *errand, cw_transfer transfer, cw_error *error)
{
    const cw_host_access *access = &transfer.access;
    if (!cw_sharing_check(&dma->sharing, access, error))
        return false;
    follow_polling(&dma->polling[errand->notice.gpu], access, errand->notice.time_ps);
    if (!cw_host_result_bytes(access))
        (void)cw_sharing_follow(&dma->sharing, access, transfer.operand);
    switch (access->kind) {
    case CW_HOST_RETURN: return true;
    case CW_HOST_ATOMIC: transfer.request.access = CW_PORT_ATOMIC; break;
    case CW_HOST_STORE:
        if (store_for_free(dma, access, transfer.operand))
            return true;
        transfer.request.access = CW_PORT_WRITE;
        transfer.request.data = (uint8_t *)transfer.operand;
        break;
    default: transfer.request.access = CW_PORT_READ;
    }
    return start(dma, errand, transfer, error);
}

static bool start_accesses(cw_dma *dma, cw_errand *errand, cw_error *error)
{
    cw_host_accesses rest = {errand->notice.data, errand->notice.data_bytes};
    uint8_t *result = errand->results;
    for (cw_transfer next = {0}; (next.operand = cw_host_accesses_next(&rest, &next.access));) {
        next.request = (cw_port_request){
            .address = next.access.address, .bytes = next.access.bytes, .data = result};
        if (!start_access(dma, errand, next, error))
            return false;
        result += cw_host_result_bytes(&next.access);
    }
    return true;
}

bool cw_dma_take(cw_dma *dma, const cw_host_notice *notice, cw_error *error)
{
    cw_errand *errand = cw_errand_create(notice);
    if (!errand)
        return cw_fail(error, "out of memory");
    cw_errands *queue = notice->kind == CW_NOTICE_READ ? &dma->copy_reads : &dma->in_order;
    STAILQ_INSERT_TAIL(queue, errand, link);
    switch (notice->kind) {
    case CW_NOTICE_READ:
    case CW_NOTICE_WRITE: return start_copy(dma, errand, error);
    case CW_NOTICE_ACCESS: return start_accesses(dma, errand, error);
    default: return true;
    }
}

cw_time cw_dma_due_ps(const cw_dma *dma)
{
    return cw_min(cw_errands_due_ps(&dma->in_order), cw_errands_due_ps(&dma->copy_reads));
}

// Returns whether the GPU may have read a signal. A page is watched only from now on, so it is
// taken as it is now.
static bool follow_results(cw_dma *dma, const cw_errand *errand)
{
    bool may_signal = false;
    cw_host_accesses rest = {errand->notice.data, errand->notice.data_bytes};
    uint8_t *result = errand->results;
    for (cw_host_access access; cw_host_accesses_next(&rest, &access);) {
        if (access.kind == CW_HOST_BORROW && dma->watches && dma->memory.request)
            (void)cw_host_memory_peek(&dma->memory, access.address, result, access.bytes);
        if (cw_host_result_bytes(&access))
            may_signal |= cw_sharing_follow(&dma->sharing, &access, result);
        result += cw_host_result_bytes(&access);
    }
    return may_signal;
}

// A kernel that has read a flag may go on to read what the CPU wrote before it.
static bool reply(cw_dma *dma, const cw_errand *errand, cw_error *error)
{
    const cw_host_notice *notice = &errand->notice;
    cw_host_command command = {.data = errand->results, .data_bytes = notice->bytes};
    if (notice->kind == CW_NOTICE_READ) {
        command.kind = CW_COMMAND_DATA;
        command.id = notice->id;
        command.host_address = notice->address;
    } else if (notice->kind == CW_NOTICE_ACCESS && notice->bytes) {
        command.kind = CW_COMMAND_RESULTS;
        command.id = notice->value;
        if (follow_results(dma, errand) && !cw_dma_reclaim(dma, error))
            return false;
    } else {
        return true;
    }
    return cw_device_send(dma->device, &command, error);
}

static bool finish_first(cw_dma *dma, cw_errands *queue, cw_error *error)
{
    cw_errand *errand = cw_errands_take(queue);
    const uint32_t kind = errand->notice.kind;
    if (kind == CW_NOTICE_READ || kind == CW_NOTICE_WRITE || kind == CW_NOTICE_ACCESS) {
        const bool replied = reply(dma, errand, error);
        cw_errand_destroy(errand);
        return replied;
    }
    cw_dma_note(dma, &errand->notice);
    errand->is_last = !cw_guest_work_find(&dma->work, errand->notice.id);
    cw_device_log(dma->device);
    STAILQ_INSERT_TAIL(&dma->letters, errand, link);
    return true;
}

bool cw_dma_finish(cw_dma *dma, cw_time now_ps, cw_error *error)
{
    while (cw_dma_due_ps(dma) <= now_ps) {
        const bool is_read = cw_errands_due_ps(&dma->copy_reads) <= now_ps;
        if (!finish_first(dma, is_read ? &dma->copy_reads : &dma->in_order, error))
            return false;
    }
    return true;
}
