#include "frontend/cpu/mail.h"

#include "frontend/base/signals.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_DATA_BYTES = 1 << 30 };

static bool refuse_mailbox(uint64_t address, cw_error *error)
{
    return cw_fail(error,
                   "the guest rang the doorbell with a mailbox at 0x%" PRIx64
                   ", where it has no memory that it may write",
                   address);
}

bool cw_mail_fetch(cw_mail *mail, const cw_host_memory *memory, uint64_t address, uint64_t threads,
                   cw_error *error)
{
    mail->memory = memory;
    mail->address = address;
    mail->pause_ps = CW_NEVER;
    mail->ends = mail->is_news = false;
    if (!cw_host_memory_has(memory, address, sizeof mail->box, true) ||
        !cw_host_memory_peek(memory, address, &mail->box, sizeof mail->box))
        return refuse_mailbox(address, error);
    mail->box.threads = threads;
    mail->box.result = CW_MAIL_DONE;
    return mail->box.magic == CW_MAILBOX_MAGIC ||
           cw_fail(error, "what the guest has at 0x%" PRIx64 " is no mailbox of this version",
                   address);
}

static bool refuse_buffer(const char *what, cw_mail_buffer buffer, cw_error *error)
{
    return cw_fail(error,
                   "the guest's mailbox has its %s in %" PRIu64 " bytes at 0x%" PRIx64
                   ", which the guest has not mapped for that",
                   what, buffer.bytes, buffer.address);
}

static bool fetch_buffer(const cw_mail *mail, const char *what, cw_mail_buffer buffer, void *to,
                         cw_error *error)
{
    return cw_host_memory_peek(mail->memory, buffer.address, to, buffer.bytes) ||
           refuse_buffer(what, buffer, error);
}

static bool send(const cw_mail *mail, cw_card *card, cw_error *error)
{
    const cw_mailbox *box = &mail->box;
    cw_host_command command;
    cw_guest_rows rows;
    if (!cw_mail_get_command(box, &command, &rows))
        return cw_fail(error, "the guest sent a command with more than 32 bits in a 32-bit field");
    if (command.kind >= CW_COMMAND_KIND_COUNT)
        return cw_fail(error, "the guest sent a command of unknown kind %" PRIu32, command.kind);
    if (box->text.bytes > CW_MAX_MAIL_TEXT_BYTES || box->data.bytes > MOST_DATA_BYTES)
        return cw_fail(error,
                       "the guest sent a name of more than %d bytes, or data of more than %d",
                       CW_MAX_MAIL_TEXT_BYTES, MOST_DATA_BYTES);
    uint8_t *data = malloc(box->data.bytes + box->text.bytes + 1);
    if (!data)
        return cw_fail(error, "out of memory");
    char *name = (char *)data + box->data.bytes;
    name[box->text.bytes] = '\0';
    command.name = box->text.bytes ? name : NULL;
    command.data = data;
    command.data_bytes = box->data.bytes;
    command.flags |= card->flags;
    const bool sent = fetch_buffer(mail, "text", box->text, name, error) &&
                      fetch_buffer(mail, "data", box->data, data, error) &&
                      cw_dma_send(&card->dma, &command, &rows, error);
    free(data);
    return sent;
}

static bool hand_over_letter(cw_mail *mail, cw_card *card, cw_error *error)
{
    cw_mailbox *box = &mail->box;
    const cw_errand *first = STAILQ_FIRST(&card->dma.letters);
    box->result = first->part_bytes > box->data.bytes ? CW_MAIL_NO_ROOM : CW_MAIL_DONE;
    box->data.bytes = first->part_bytes;
    if (box->result == CW_MAIL_NO_ROOM)
        return true;
    if (!cw_host_memory_poke(mail->memory, box->data.address, first->parts, first->part_bytes))
        return refuse_buffer("room for a notice", box->data, error);
    cw_mail_put_notice(box, &first->notice);
    cw_errand_destroy(cw_errands_take(&card->dma.letters));
    return true;
}

bool cw_mail_review(cw_mail *mail, cw_card *card, cw_error *error)
{
    if (!STAILQ_EMPTY(&card->dma.letters))
        return hand_over_letter(mail, card, error);
    const bool idle = cw_card_is_idle(card);
    if (card->now_ps >= mail->pause_ps)
        mail->box.result = CW_MAIL_PAUSED;
    else if (idle && mail->box.argument != CW_WAIT_ALWAYS)
        mail->box.result = CW_MAIL_IDLE;
    else if (idle || (mail->pause_ps == CW_NEVER && cw_card_gpu_spins(card)))
        return cw_card_fail_with_deadlock(card, error);
    return true;
}

static bool receive(cw_mail *mail, cw_card *card, cw_error *error)
{
    cw_mailbox *box = &mail->box;
    if (box->argument >= CW_WAIT_COUNT)
        return cw_fail(error, "the guest asked for a wait of unknown kind %" PRIu64, box->argument);
    if (!cw_host_memory_has(mail->memory, box->data.address, box->data.bytes, true))
        return refuse_buffer("room for a notice", box->data, error);
    if (!STAILQ_EMPTY(&card->dma.letters))
        return hand_over_letter(mail, card, error);
    // Other threads may have something to say, so with them the wait is always brief.
    if (box->threads > 1 || box->argument == CW_WAIT_BRIEFLY)
        mail->pause_ps = card->now_ps + cw_device_latency_ps(card->dma.device);
    else // the CPU may just have written what the GPU was waiting for
        memset(card->dma.polling, 0, sizeof card->dma.polling);
    box->result = CW_MAIL_UNANSWERED;
    return cw_card_reclaim(card, error) && cw_mail_review(mail, card, error);
}

bool cw_mail_await(cw_mail *mail, cw_card *card, cw_error *error)
{
    while (cw_mail_waits(mail)) {
        if (!(mail->pause_ps == CW_NEVER ? cw_card_stride(card, error)
                                         : cw_card_run(card, mail->pause_ps, true, error)) ||
            !cw_card_run(card, card->now_ps, false, error) || // a letter may have had company
            !cw_mail_review(mail, card, error))
            return false;
        if (cw_mail_waits(mail) && card->setup.has_signal())
            mail->box.result = CW_MAIL_PAUSED;
    }
    return true;
}

static bool read_signal(cw_mail *mail, const cw_card *card, cw_error *error)
{
    const uint64_t number = mail->box.argument;
    if (!number || number >= NSIG)
        return cw_fail(error, "the guest named %" PRIu64 " as a signal", number);
    mail->ends = true;
    mail->ending = cw_signal_ending((int)number, &mail->message);
    mail->is_news =
        cw_card_describe_unfinished(card, &mail->message) && mail->ending == CW_ENDED_FAILED;
    return true;
}

static bool read_goodbye(cw_mail *mail, cw_error *error)
{
    const size_t bytes = cw_min(mail->box.text.bytes, sizeof mail->message.text - 1);
    if (mail->box.argument > CW_ENDED_FAILED ||
        !cw_host_memory_peek(mail->memory, mail->box.text.address, mail->message.text, bytes))
        return cw_fail(error, "the guest's goodbye has an unknown ending, or a message that is "
                              "not in its memory");
    mail->message.text[bytes] = '\0';
    mail->ends = true;
    mail->ending = (cw_ending)mail->box.argument;
    return true;
}

bool cw_mail_answer(cw_mail *mail, cw_card *card, bool has_failed, cw_error *error)
{
    const uint64_t request = mail->box.request;
    if (request >= CW_MAIL_REQUEST_COUNT)
        return cw_fail(error, "the guest made a request of unknown kind %" PRIu64, request);
    if (!card)
        return cw_fail(error, "the guest rang the doorbell after its goodbye");
    if (request == CW_MAIL_CLOSE)
        return read_goodbye(mail, error);
    if (request == CW_MAIL_DIE)
        return read_signal(mail, card, error);
    if (has_failed)
        return cw_fail(error, "the guest went on after a failure");
    card->dma.watches = true;
    if (request == CW_MAIL_OPEN)
        return true;
    return request == CW_MAIL_SEND ? send(mail, card, error) : receive(mail, card, error);
}

static bool tell_failure(const cw_mail *mail, const cw_error *failure)
{
    const cw_mail_buffer room = mail->box.failure;
    const size_t length = cw_min(strlen(failure->text), room.bytes - 1);
    return room.bytes && cw_host_memory_poke(mail->memory, room.address, failure->text, length) &&
           cw_host_memory_poke(mail->memory, room.address + length, "", 1);
}

bool cw_mail_give_back(cw_mail *mail, bool failed, cw_error *error)
{
    if (failed) {
        if (!tell_failure(mail, error))
            return false;
        mail->box.result = CW_MAIL_FAILED;
    }
    return cw_host_memory_poke(mail->memory, mail->address, &mail->box, sizeof mail->box) ||
           refuse_mailbox(mail->address, error);
}
