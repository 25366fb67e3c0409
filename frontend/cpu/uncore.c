#include "frontend/cpu/uncore.h"

#define WRITE_BACK UINT64_MAX

bool cw_uncore_start(cw_uncore *uncore, const cw_config *config, cw_cpu_counters *counters)
{
    *uncore = (cw_uncore){.config = config,
                          .clock = {config->cpu_clock_khz},
                          .counters = counters,
                          .transfers = calloc(config->cpu_outstanding, sizeof(cw_line_transfer))};
    return uncore->transfers &&
           cw_cpu_cache_start(&uncore->l3, config->cpu_l3_bytes / config->cpu_line_bytes,
                              config->cpu_l3_ways);
}

void cw_uncore_release(cw_uncore *uncore)
{
    free(uncore->l3.tags);
    free(uncore->transfers);
    *uncore = (cw_uncore){0};
}

static bool await(cw_uncore *uncore, const cw_line_transfer *transfer, cw_error *error)
{
    if (transfer->done_ps == CW_NEVER &&
        !cw_memory_link_await(uncore->link, cw_clock_ps(uncore->clock, uncore->cycle),
                              &transfer->done_ps, error))
        return false;
    uncore->cycle = cw_max(uncore->cycle, cw_clock_cycle(uncore->clock, transfer->done_ps));
    return true;
}

// It takes the place of the oldest, and the core stands still until that is done.
static bool transfer(cw_uncore *uncore, uint64_t line, bool writes, cw_error *error)
{
    const cw_config *config = uncore->config;
    cw_line_transfer *made = &uncore->transfers[uncore->transfer_count++ % config->cpu_outstanding];
    if (!await(uncore, made, error))
        return false;
    const cw_time now_ps = cw_clock_ps(uncore->clock, uncore->cycle);
    *made = (cw_line_transfer){writes ? WRITE_BACK : line, now_ps + config->cpu_memory_latency_ps};
    return !uncore->link || cw_memory_link_send(uncore->link, now_ps, line * config->cpu_line_bytes,
                                                writes, &made->done_ps, error);
}

// Brings a line into the cache, and counts it in *fetches if that takes a read.
static bool place(cw_uncore *uncore, uint64_t line, bool dirties, uint64_t *fetches,
                  cw_error *error)
{
    const uint64_t found = cw_cpu_cache_use(&uncore->l3, line, dirties);
    if (cw_tag_line(found) == line)
        return true;
    if (!dirties && (++*fetches, !transfer(uncore, line, false, error)))
        return false;
    uncore->counters->l3_write_backs += found & CW_TAG_DIRTY;
    return !(found & CW_TAG_DIRTY) || transfer(uncore, cw_tag_line(found), true, error);
}

static bool continues(const cw_line_stream *stream, uint64_t line)
{
    const int64_t step = (int64_t)(line - stream->last_line);
    return stream->step ? step == stream->step : step == 1 || step == -1;
}

// A line that continues no stream begins one, in place of the one that has rested longest.
static cw_line_stream *follow(cw_line_stream *streams, uint64_t line)
{
    size_t at = 0;
    while (at < CW_PREFETCH_STREAMS - 1 && !continues(&streams[at], line))
        at++;
    cw_line_stream followed = {.last_line = line};
    if (continues(&streams[at], line)) {
        followed.step = (int64_t)(line - streams[at].last_line);
        followed.ahead = streams[at].ahead - (streams[at].ahead > 0);
    }
    memmove(streams + 1, streams, at * sizeof *streams);
    streams[0] = followed;
    return streams;
}

static bool prefetch(cw_uncore *uncore, uint64_t line, cw_error *error)
{
    cw_line_stream *stream = follow(uncore->streams, line);
    const uint64_t most =
        cw_min(uncore->config->cpu_prefetch_lines, stream->step < 0 ? line : UINT64_MAX);
    while (stream->step && stream->ahead < most)
        if (!place(uncore, line + (uint64_t)stream->step * ++stream->ahead, false,
                   &uncore->counters->l3_prefetches, error))
            return false;
    return true;
}

static bool read_line(cw_uncore *uncore, uint64_t line, cw_error *error)
{
    uncore->counters->l3_accesses++;
    uncore->cycle += uncore->config->cpu_l3_latency;
    if (!place(uncore, line, false, &uncore->counters->l3_misses, error) ||
        !prefetch(uncore, line, error))
        return false;
    for (uint64_t i = 0; i < uncore->config->cpu_outstanding; i++)
        if (uncore->transfers[i].line == line && !await(uncore, &uncore->transfers[i], error))
            return false;
    return true;
}

bool cw_uncore_serve(cw_uncore *uncore, const cw_core_request *request, uint64_t *cycle,
                     cw_error *error)
{
    uncore->cycle = *cycle;
    const bool served = request->dirties ? place(uncore, request->line, true, NULL, error)
                                         : read_line(uncore, request->line, error);
    uncore->counters->stall_cycles += uncore->cycle - *cycle;
    *cycle = uncore->cycle;
    return served;
}
