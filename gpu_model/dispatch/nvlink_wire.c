#include "gpu_model/dispatch/nvlink_wire.h"

#include "gpu_model/array.h"
#include "gpu_model/dispatch/dispatcher.h"

#include <inttypes.h>

enum { MS_PER_SECOND = 1000, BATCH_BYTES = 64 << 10 };

typedef struct cw_nvlink_request {
    void *owner;
    bool for_copy;
    bool unanswered; // as the port sees it
    uint32_t gpu, reply_bytes;
    uint32_t next_free; // as cw_nvlink_wire.free_tag
} request;

cw_letter *cw_letter_create(cw_dispatcher *dispatcher, uint32_t gpu, cw_nvlink_message head)
{
    cw_letter *letter = malloc(sizeof *letter + head.data_bytes);
    if (!letter) {
        dispatcher->out_of_memory = true;
        return NULL;
    }
    *letter = (cw_letter){.gpu = gpu, .head = head};
    LIST_INSERT_HEAD(&dispatcher->nvlink.wire.all, letter, among_all);
    return letter;
}

void cw_letter_destroy(cw_letter *letter)
{
    LIST_REMOVE(letter, among_all);
    free(letter);
}

void cw_nvlink_wire_release(cw_nvlink_wire *link)
{
    for (cw_letter *letter = LIST_FIRST(&link->all), *next; letter; letter = next) {
        next = LIST_NEXT(letter, among_all);
        free(letter);
    }
    free(link->asked);
    free(link->batch);
}

// Each packet has a header, and a message is at least one packet.
static uint64_t wire_bytes(const cw_config *config, const cw_nvlink_message *message)
{
    const uint64_t payload = cw_nvlink_payload_bytes(message);
    return payload + cw_max(cw_divide_up(payload, config->nvlink_payload_bytes), 1) *
                         config->nvlink_header_bytes;
}

static cw_time span_ps(const cw_config *config, const cw_nvlink_message *message)
{
    return cw_divide_up(wire_bytes(config, message) * CW_PS_PER_MS,
                        config->nvlink_bandwidth / MS_PER_SECOND);
}

static bool give_tag(cw_nvlink_wire *link, cw_letter *letter)
{
    if (link->free_tag) {
        letter->head.tag = link->free_tag - 1;
        link->free_tag = link->asked[letter->head.tag].next_free;
    } else if (cw_array_make_room(&link->asked, &link->tag_capacity, link->tag_count,
                                  sizeof(request))) {
        letter->head.tag = (uint32_t)link->tag_count++;
    } else {
        return false;
    }
    link->asked[letter->head.tag] = (request){.owner = letter->owner,
                                              .for_copy = letter->for_copy,
                                              .unanswered = true,
                                              .gpu = letter->gpu,
                                              .reply_bytes = cw_nvlink_reply_bytes(&letter->head)};
    return true;
}

void cw_nvlink_wire_send(cw_dispatcher *dispatcher, cw_letter *letter)
{
    cw_nvlink_wire *link = &dispatcher->nvlink.wire;
    link->out_free_ps = cw_max(link->out_free_ps, cw_clock_ps(dispatcher->clock, dispatcher->now)) +
                        span_ps(dispatcher->config, &letter->head);
    letter->event.cycle =
        cw_max(cw_clock_cycle(dispatcher->clock, link->out_free_ps), dispatcher->now + 1);
    link->leaving_bursts += letter->for_copy;
    cw_list_append(&link->leaving, &letter->event);
}

void cw_nvlink_wire_flush(cw_dispatcher *dispatcher)
{
    cw_nvlink_wire *link = &dispatcher->nvlink.wire;
    if (!link->batch_bytes)
        return;
    cw_host_link_flush(dispatcher); // a message may tell of stores to the host's memory
    const cw_host_notice notice = {.time_ps = cw_clock_ps(dispatcher->clock, dispatcher->now) +
                                              dispatcher->link_latency_ps,
                                   .kind = CW_NOTICE_NVLINK,
                                   .value = link->batch_gpu,
                                   .data = link->batch,
                                   .data_bytes = link->batch_bytes};
    link->batch_bytes = 0;
    dispatcher->out_of_memory |= !cw_notices_add(&dispatcher->notices, &notice);
}

static void add_to_batch(cw_dispatcher *dispatcher, uint32_t gpu, const cw_nvlink_message *head,
                         const uint8_t *data)
{
    cw_nvlink_wire *link = &dispatcher->nvlink.wire;
    if (!link->batch && !(link->batch = malloc(BATCH_BYTES))) {
        dispatcher->out_of_memory = true;
        return;
    }
    if (gpu != link->batch_gpu || link->batch_bytes + sizeof *head + head->data_bytes > BATCH_BYTES)
        cw_nvlink_wire_flush(dispatcher);
    link->batch_gpu = gpu;
    memcpy(link->batch + link->batch_bytes, head, sizeof *head);
    memcpy(link->batch + link->batch_bytes + sizeof *head, data, head->data_bytes);
    link->batch_bytes += (uint32_t)sizeof *head + head->data_bytes;
}

void cw_nvlink_wire_run(cw_dispatcher *dispatcher)
{
    cw_nvlink_wire *link = &dispatcher->nvlink.wire;
    if (cw_list_due(&link->leaving) <= dispatcher->now)
        cw_pages_publish(dispatcher); // a message may tell of stores to managed memory
    while (cw_list_due(&link->leaving) <= dispatcher->now) {
        cw_letter *letter = cw_list_take(&link->leaving);
        if (letter->head.kind < CW_NVLINK_REPLY && !give_tag(link, letter))
            dispatcher->out_of_memory = true;
        add_to_batch(dispatcher, letter->gpu, &letter->head, letter->data);
        link->sent_bytes += wire_bytes(dispatcher->config, &letter->head);
        link->leaving_bursts -= letter->for_copy;
        cw_letter_destroy(letter);
    }
}

static bool expect_reply(cw_nvlink_wire *link, uint32_t gpu, const cw_nvlink_message *reply,
                         cw_error *error)
{
    request *asked = reply->tag < link->tag_count ? &link->asked[reply->tag] : NULL;
    if (!asked || !asked->unanswered || asked->gpu != gpu ||
        asked->reply_bytes != reply->data_bytes)
        return cw_fail(error,
                       "GPU %" PRIu32 " sent a reply of %" PRIu32 " bytes with tag %" PRIu32
                       ", which was not asked for",
                       gpu, reply->data_bytes, reply->tag);
    asked->unanswered = false;
    return true;
}

// The way through the host has been part of the latency.
static void admit(cw_dispatcher *dispatcher, cw_letter *letter, cw_time stamp_ps)
{
    cw_nvlink_wire *link = &dispatcher->nvlink.wire;
    const cw_config *config = dispatcher->config;
    link->in_free_ps =
        cw_max(stamp_ps + config->nvlink_latency_ps - 2 * dispatcher->link_latency_ps,
               link->in_free_ps + span_ps(config, &letter->head));
    letter->event.cycle = cw_clock_cycle(dispatcher->clock, link->in_free_ps);
    cw_list_append(&link->arriving, &letter->event);
    cw_engine_wake(dispatcher->engine, &dispatcher->process, letter->event.cycle);
}

bool cw_nvlink_wire_accept(cw_dispatcher *dispatcher, const cw_host_command *command,
                           cw_error *error)
{
    if (!cw_nvlink_reaches(&dispatcher->nvlink, command->value))
        return cw_fail(
            error, "the host passed on messages of GPU %" PRIu64 ", which is no peer of this one",
            command->value);
    const uint32_t gpu = (uint32_t)command->value;
    cw_nvlink_message head;
    for (size_t at = 0; at < command->data_bytes; at += sizeof head + head.data_bytes) {
        if (!cw_nvlink_message_read(command->data + at, command->data_bytes - at, &head))
            return cw_fail(error, "a malformed message of GPU %" PRIu32 ", at byte %zu", gpu, at);
        if (head.kind == CW_NVLINK_REPLY &&
            !expect_reply(&dispatcher->nvlink.wire, gpu, &head, error))
            return false;
        cw_letter *letter = cw_letter_create(dispatcher, gpu, head);
        if (!letter)
            return cw_fail(error, "the host has run out of memory");
        memcpy(letter->data, command->data + at + sizeof head, head.data_bytes);
        admit(dispatcher, letter, command->time_ps);
    }
    return true;
}

cw_letter *cw_nvlink_wire_receive(cw_dispatcher *dispatcher)
{
    cw_nvlink_wire *link = &dispatcher->nvlink.wire;
    if (cw_list_due(&link->arriving) > dispatcher->now)
        return NULL;
    cw_letter *letter = cw_list_take(&link->arriving);
    link->received_bytes += wire_bytes(dispatcher->config, &letter->head);
    if (letter->head.kind == CW_NVLINK_REPLY) {
        request *asked = &link->asked[letter->head.tag];
        letter->owner = asked->owner;
        letter->for_copy = asked->for_copy;
        asked->next_free = link->free_tag;
        link->free_tag = letter->head.tag + 1;
    }
    return letter;
}

cw_time cw_nvlink_wire_next_cycle(const cw_nvlink_wire *link)
{
    return cw_min(cw_list_due(&link->leaving), cw_list_due(&link->arriving));
}
