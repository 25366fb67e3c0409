// What a memory has done for each of its clients.
#ifndef CW_CLIENT_STATS_H
#define CW_CLIENT_STATS_H

#include "gpu_model/error.h"
#include "gpu_model/memory_port.h"

typedef struct cw_client_counters {
    char name[CW_CLIENT_NAME_BYTES]; // empty until it has come
    cw_time link_latency_ps;
    uint64_t first_address;
    // Of the requests that have been completed. These three are by cw_memory_kind.
    uint64_t requests[2], bytes[2];
    __uint128_t latency_ps[2]; // summed
    cw_time longest_read_ps;
    cw_time first_ps, last_ps; // the first arrival and the last completion
    // Only the built-in DRAM knows the rest.
    bool has_queue, has_rows;
    double queue_ns;  // summed
    uint64_t rows[3]; // by cw_row_outcome
} cw_client_counters;

// X(name, value, meaning). The values are expressions in client_stats.c.
// clang-format off
#define CW_CLIENT_FIELDS(X) \
    X("client", cw_json_number(client), "its number") \
    X("name", cw_json_text(done->name[0] ? done->name : NULL), "what it calls itself, or null if it never came") \
    X("link_latency_ns", cw_json_ratio(done->link_latency_ps, 1, NS_A_PS), "of its link, one way") \
    X("first_address", cw_json_number(done->first_address), "where its address 0 lies in each channel") \
    X("reads", cw_json_number(done->requests[CW_MEMORY_READ]), "read requests, each of one to four sectors") \
    X("writes", cw_json_number(done->requests[CW_MEMORY_WRITE]), "write requests") \
    X("read_bytes", cw_json_number(done->bytes[CW_MEMORY_READ]), "bytes that the reads asked for") \
    X("write_bytes", cw_json_number(done->bytes[CW_MEMORY_WRITE]), "the same for writes") \
    X("read_latency_ns", cw_json_ratio(done->latency_ps[CW_MEMORY_READ], done->requests[CW_MEMORY_READ], NS_A_PS), "mean time from a read's arrival until the memory has done it; the link is left out") \
    X("write_latency_ns", cw_json_ratio(done->latency_ps[CW_MEMORY_WRITE], done->requests[CW_MEMORY_WRITE], NS_A_PS), "the same for writes") \
    X("longest_read_ns", cw_json_ratio(done->longest_read_ps, done->requests[CW_MEMORY_READ] != 0, NS_A_PS), "the longest such time of a read") \
    X("span_ns", cw_json_ratio(span_ps, 1, NS_A_PS), "from its first request to the end of its last, pauses included") \
    X("bandwidth_gb_s", cw_json_ratio(done->bytes[CW_MEMORY_READ] + done->bytes[CW_MEMORY_WRITE], span_ps, 1 / NS_A_PS), "bytes read and written over the span, in 10^9 a second") \
    X("row_hits", cw_json_if(done->has_rows, cw_json_number(done->rows[CW_ROW_HIT])), "as for a channel; this and the rest are null but for the built-in DRAM") \
    X("row_misses", cw_json_if(done->has_rows, cw_json_number(done->rows[CW_ROW_MISS])), "as for a channel") \
    X("row_conflicts", cw_json_if(done->has_rows, cw_json_number(done->rows[CW_ROW_CONFLICT])), "as for a channel, whoever had opened the other row") \
    X("row_hit_rate", cw_json_if(done->has_rows, cw_json_ratio(done->rows[CW_ROW_HIT], requests, 1)), "hits over requests") \
    X("queue_ns", cw_json_if(done->has_queue, cw_json_ratio(done->queue_ns, requests, 1)), "mean wait from a request's arrival to its first command")
// clang-format on

// An object for each, or NULL if there is no memory.
struct json_t *cw_clients_json(const cw_client_counters *clients, size_t count);

// Replaces the file with one that holds only `format` and `run.dram_clients`.
bool cw_clients_write(const char *path, const cw_client_counters *clients, size_t count,
                      cw_error *error);

#endif
