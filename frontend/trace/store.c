#include "frontend/trace/store.h"

#include <stdlib.h>
#include <string.h>

typedef struct stored_warp {
    cw_records records;
    const cw_spill *spill;
    uint64_t start, unread, end; // offsets there
    uint32_t words[];
} stored_warp;

void cw_trace_store_release(trace_store *store)
{
    cw_spill_release(&store->spill);
}

bool cw_trace_store_spill(trace_store *store, cw_error *error)
{
    const size_t words = store->staged_words;
    store->spilled_words += words;
    store->staged_words = 0;
    return cw_spill_append(&store->spill, store->staged, words * sizeof(uint32_t), error);
}

static bool refill(cw_records *records)
{
    stored_warp *warp = (stored_warp *)records;
    const size_t kept = (size_t)(records->end - records->next);
    const size_t bytes =
        cw_min((TRACE_KEPT_WORDS - kept) * sizeof(uint32_t), warp->end - warp->unread);
    memmove(warp->words, records->next, kept * sizeof(uint32_t));
    if (!cw_spill_read(warp->spill, warp->unread, warp->words + kept, bytes))
        return false;
    warp->unread += bytes;
    *records = (cw_records){warp->words, warp->words + kept + bytes / sizeof(uint32_t),
                            warp->unread < warp->end, refill};
    return true;
}

cw_records *cw_trace_store_seal(trace_store *store, cw_error *error)
{
    const bool is_long = store->spilled_words + store->staged_words > TRACE_KEPT_WORDS;
    if (is_long && !cw_trace_store_spill(store, error))
        return NULL;
    stored_warp *warp = malloc(sizeof *warp + (is_long ? TRACE_KEPT_WORDS : store->staged_words) *
                                                  sizeof(uint32_t));
    if (!warp) {
        cw_fail(error, "out of memory");
        return NULL;
    }
    warp->records = (cw_records){warp->words, warp->words + store->staged_words, is_long, refill};
    warp->spill = &store->spill;
    warp->end = store->spill.bytes;
    warp->start = warp->unread = warp->end - store->spilled_words * sizeof(uint32_t);
    memcpy(warp->words, store->staged, store->staged_words * sizeof(uint32_t));
    store->spilled_words = store->staged_words = 0;
    return &warp->records;
}

void cw_trace_store_drop(cw_records *records)
{
    stored_warp *warp = (stored_warp *)records;
    if (warp && warp->start != warp->end)
        cw_spill_forget(warp->spill, warp->start, warp->end - warp->start);
    free(warp);
}
