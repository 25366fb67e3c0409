// A packed report is pairs of numbers, seven bits to a byte: how many words on the next one that
// differs is, and its bits that do. A 0 ends it.
#include "gpu_model/dispatch/report_store.h"

#include "gpu_model/array.h"

#include <string.h>

enum { RUN_REPORTS = 32, WORDS = sizeof(cw_kernel_report) / sizeof(uint64_t), NUMBER_BYTES = 10 };

typedef union words {
    cw_kernel_report report;
    uint64_t at[WORDS];
} words;

void cw_report_store_release(cw_report_store *store)
{
    free(store->recent);
    free(store->bytes);
    free(store->run_starts);
}

static void put_number(cw_report_store *store, uint64_t number)
{
    for (; number > INT8_MAX; number >>= 7)
        store->bytes[store->byte_count++] = (uint8_t)(number | 0x80);
    store->bytes[store->byte_count++] = (uint8_t)number;
}

static uint64_t take_number(const uint8_t **next)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*next)++;
        number |= (uint64_t)(byte & INT8_MAX) << shift;
        if (byte <= INT8_MAX)
            return number;
    }
}

static bool pack(cw_report_store *store, const cw_kernel_report *report)
{
    const size_t run = store->packed_count / RUN_REPORTS;
    if (!cw_array_make_room(&store->run_starts, &store->run_capacity, run, sizeof(size_t)))
        return false;
    while (store->byte_capacity - store->byte_count <= (size_t)2 * WORDS * NUMBER_BYTES)
        if (!cw_array_make_room(&store->bytes, &store->byte_capacity, store->byte_capacity, 1))
            return false;
    words before = {.at = {0}}, now;
    memcpy(&now, report, sizeof now);
    if (store->packed_count++ % RUN_REPORTS)
        memcpy(&before, &store->last_packed, sizeof before);
    else
        store->run_starts[run] = store->byte_count;
    for (size_t word = 1, last = 0; word <= WORDS; word++) {
        if (now.at[word - 1] != before.at[word - 1]) {
            put_number(store, word - last);
            put_number(store, now.at[word - 1] ^ before.at[word - 1]);
            last = word;
        }
    }
    put_number(store, 0);
    memcpy(&store->last_packed, &now, sizeof now);
    return true;
}

bool cw_report_store_add(cw_report_store *store, const cw_kernel_report *report)
{
    const size_t recent = store->count - store->packed_count;
    size_t packed = 0;
    while (packed < recent && store->recent[packed].finished && pack(store, &store->recent[packed]))
        packed++;
    if (packed)
        memmove(store->recent, store->recent + packed, (recent - packed) * sizeof *report);
    if (!cw_array_make_room(&store->recent, &store->recent_capacity, recent - packed,
                            sizeof *report))
        return false;
    *cw_report_store_open(store, store->count++) = *report;
    return true;
}

void cw_report_store_read(const cw_report_store *store, size_t index, cw_kernel_report *report)
{
    if (index >= store->packed_count) {
        *report = *cw_report_store_open(store, index);
        return;
    }
    words unpacked = {.at = {0}};
    const uint8_t *next = store->bytes + store->run_starts[index / RUN_REPORTS];
    for (size_t i = 0; i <= index % RUN_REPORTS; i++)
        for (uint64_t word = 0, step; (step = take_number(&next));)
            unpacked.at[(word += step) - 1] ^= take_number(&next);
    *report = unpacked.report;
}
