#include "frontend/cpu/memory_link.h"

#include "bridge/wall_clock.h"
#include "frontend/peer/peer.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

typedef struct page {
    cw_extent extent;
    uint64_t physical;
} page;

struct cw_memory_link {
    cw_card *card;
    cw_peer *peer;
    uint32_t line_bytes;
    cw_index pages;
    uint64_t used_bytes;
    cw_time promised_ps; // to the memory; 0 if it has yet to hear of a request or an answer
    uint64_t promised_ms;
    cw_time gpu_quiet_ps; // an idle GPU has told the memory that it does nothing before then
};

static bool check(const cw_memory_link *link, bool ok, cw_error *error)
{
    return ok || cw_fail(error, "%s", cw_peer_error(link->peer));
}

static bool take_answer(cw_memory_link *link)
{
    const cw_time time_ps = cw_peer_answer_ps(link->peer);
    uint64_t tag;
    if (!cw_peer_take_answer(link->peer, &tag))
        return false;
    *(cw_time *)(uintptr_t)tag = time_ps;
    link->promised_ps = 0;
    return true;
}

// The memory cannot get to answer_ps until the GPU has.
static bool lead_gpu(cw_memory_link *link, cw_time host_quiet_ps, cw_time answer_ps,
                     cw_error *error)
{
    cw_device *device = link->card->dma.device;
    if (answer_ps < link->gpu_quiet_ps)
        return true;
    if (cw_device_next_ps(device) == CW_NEVER)
        link->gpu_quiet_ps = host_quiet_ps + cw_device_latency_ps(device);
    return cw_device_lead(device, host_quiet_ps, answer_ps, error);
}

// Gets nearer to the next answer. Only an answer can make the CPU ask for more before wake_ps, and
// it sends the GPU nothing before host_quiet_ps.
static bool approach_answer(cw_memory_link *link, cw_time wake_ps, cw_time host_quiet_ps,
                            cw_error *error)
{
    const cw_time answer_ps = cw_peer_answer_ps(link->peer);
    if (!check(link, cw_peer_sync_memory(link->peer, wake_ps, false), error))
        return false;
    if (take_answer(link) || cw_peer_answer_ps(link->peer) != answer_ps)
        return true;
    return lead_gpu(link, host_quiet_ps, answer_ps, error) &&
           check(link, cw_peer_sync_memory(link->peer, wake_ps, true), error);
}

// The GPU is a host.latency behind until_ps, so a promise that is half as old will do for it. Any
// other clients get one every so often.
static bool make_way(void *state, cw_time until_ps, bool gpu_is_due, cw_error *error)
{
    cw_memory_link *link = state;
    if (!gpu_is_due && cw_wall_ms() - link->promised_ms < CW_WATCH_MS)
        return true;
    while (cw_peer_answer_ps(link->peer) < until_ps)
        if (!take_answer(link) && !approach_answer(link, until_ps, until_ps, error))
            return false;
    const cw_time slack_ps = cw_device_latency_ps(link->card->dma.device) / 2;
    if (link->promised_ps && until_ps <= link->promised_ps + slack_ps)
        return true;
    link->promised_ps = until_ps;
    link->promised_ms = cw_wall_ms();
    return check(link, cw_peer_sync_memory(link->peer, until_ps, false), error);
}

bool cw_memory_link_await(cw_memory_link *link, cw_time now_ps, const cw_time *done_ps,
                          cw_error *error)
{
    cw_card *card = link->card;
    while (*done_ps == CW_NEVER) {
        if (take_answer(link))
            continue;
        const cw_time answer_ps = cw_peer_answer_ps(link->peer);
        if (card->now_ps < cw_max(now_ps, answer_ps)
                ? !cw_card_run(card, cw_max(now_ps, answer_ps), false, error)
                : !approach_answer(link, CW_NEVER, card->now_ps, error))
            return false;
    }
    return true;
}

// Pages lie in the order of their first use, so no pointer's value has a say in the timing.
static bool translate(cw_memory_link *link, uint64_t *address, cw_error *error)
{
    page *found = cw_index_find(&link->pages, *address);
    if (!found) {
        if (link->used_bytes + PAGE_BYTES > cw_peer_memory_bytes(link->peer))
            return cw_fail(
                error, "the program has used more than the %s at --cpu-memory",
                cw_quantity_format(CW_QUANTITY_BYTES, cw_peer_memory_bytes(link->peer)).text);
        found = cw_index_add(
            &link->pages, (cw_extent){*address - *address % PAGE_BYTES, PAGE_BYTES}, sizeof *found);
        if (!found)
            return cw_fail(error, "out of memory");
        found->physical = link->used_bytes;
        link->used_bytes += PAGE_BYTES;
    }
    *address = found->physical + *address % PAGE_BYTES;
    return true;
}

bool cw_memory_link_send(cw_memory_link *link, cw_time now_ps, uint64_t address, bool writes,
                         cw_time *done_ps, cw_error *error)
{
    *done_ps = CW_NEVER;
    link->promised_ps = 0;
    return translate(link, &address, error) &&
           check(link,
                 cw_peer_access(link->peer, now_ps, address, link->line_bytes, writes,
                                (uintptr_t)done_ps),
                 error);
}

static bool join(cw_memory_link *link, const cw_options *options, cw_error *error)
{
    const cw_config *config = &options->config;
    if (config->cpu_line_bytes > CW_LINE_BYTES)
        return cw_fail(error, "with --cpu-memory, cpu.line_size is at most %d bytes",
                       CW_LINE_BYTES);
    link->line_bytes = (uint32_t)config->cpu_line_bytes;
    link->peer->setup.connect_timeout_ms = options->connect_timeout_ms;
    link->peer->setup.keys.key = options->key_path;
    const cw_peer_client client = {.endpoint = options->cpu_memory_endpoint,
                                   .server_key = options->server_key_path,
                                   .number = options->cpu_client,
                                   .latency_ps = config->cpu_link_latency_ps,
                                   .outstanding = config->cpu_outstanding};
    return check(link, cw_peer_join_memory(link->peer, &client), error);
}

cw_memory_link *cw_memory_link_open(cw_card *card, cw_error *error)
{
    cw_memory_link *link = calloc(1, sizeof *link);
    if (!link || !(link->peer = cw_peer_create())) {
        free(link);
        cw_fail(error, "out of memory");
        return NULL;
    }
    link->card = card;
    if (!join(link, card->setup.options, error)) {
        (void)cw_memory_link_close(link, 0, error->text, &(cw_error){0});
        return NULL;
    }
    card->make_way = make_way;
    card->way_maker = link;
    return link;
}

bool cw_memory_link_close(cw_memory_link *link, cw_time end_ps, const char *failure,
                          cw_error *error)
{
    if (failure)
        cw_peer_fail(link->peer, "%s", failure);
    const bool left = check(link, cw_peer_leave_memory(link->peer, end_ps) || failure, error);
    link->card->make_way = NULL;
    cw_peer_destroy(link->peer);
    cw_index_clear(&link->pages, free);
    free(link);
    return left;
}
