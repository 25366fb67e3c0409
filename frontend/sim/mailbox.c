#include "frontend/sim/mailbox.h"

// X(field), in the order of the mailbox's words.
// clang-format off
#define LAYOUT_WORDS(X, of) X((of).row_bytes) X((of).pitch) X((of).rows) X((of).slice_pitch)
#define COMMAND_WORDS(X) \
    X(command->kind) X(command->flags) X(command->id) X(command->stream) X(command->handle) \
    X(command->address) X(command->source_address) X(command->bytes) X(command->value) \
    X(command->grid[0]) X(command->grid[1]) X(command->grid[2]) \
    X(command->block[0]) X(command->block[1]) X(command->block[2]) \
    X(command->shared_bytes) X(command->priority) X(command->value_bytes) \
    LAYOUT_WORDS(X, command->layout) LAYOUT_WORDS(X, command->source_layout) \
    X(rows->address) LAYOUT_WORDS(X, rows->layout) X(command->gpu)
#define NOTICE_WORDS(X) \
    X(notice->time_ps) X(notice->kind) X(notice->status) X(notice->id) X(notice->value) \
    X(notice->address) X(notice->bytes) \
    X(parts.parameter_bytes) X(parts.data_bytes) X(parts.text_bytes)
// clang-format on

#define PUT(field) *word++ = (field);
#define GET(field) (field) = (__typeof__(field))*word++;
#define GET_WHOLE(field) GET(field) whole &= (field) == word[-1];
#define PUT_KERNEL_FACT(field) PUT(notice->kernel.field)
#define GET_KERNEL_FACT(field) GET(notice->kernel.field)
#define PUT_DEVICE_FACT(field) PUT(notice->device.field)
#define GET_DEVICE_FACT(field) GET(notice->device.field)

#define PLUS_ONE(field) +1 // NOLINT(bugprone-macro-parentheses)
_Static_assert(0 NOTICE_WORDS(PLUS_ONE) CW_KERNEL_FACTS(PLUS_ONE)
                       CW_DEVICE_FACTS(PLUS_ONE) <= CW_MAIL_WORDS,
               "a notice fits a mailbox");

void cw_mail_put_command(cw_mailbox *mail, const cw_host_command *command,
                         const cw_guest_rows *rows)
{
    uint64_t *word = mail->words;
    COMMAND_WORDS(PUT)
}

bool cw_mail_get_command(const cw_mailbox *mail, cw_host_command *command, cw_guest_rows *rows)
{
    const uint64_t *word = mail->words;
    bool whole = true;
    *command = (cw_host_command){0};
    COMMAND_WORDS(GET_WHOLE)
    return whole;
}

cw_notice_parts cw_notice_parts_of(const cw_host_notice *notice)
{
    return (cw_notice_parts){notice->kernel.parameter_count * sizeof(cw_parameter),
                             notice->data_bytes, notice->text ? strlen(notice->text) + 1 : 0};
}

void cw_mail_put_notice(cw_mailbox *mail, const cw_host_notice *notice)
{
    const cw_notice_parts parts = cw_notice_parts_of(notice);
    uint64_t *word = mail->words;
    NOTICE_WORDS(PUT)
    CW_KERNEL_FACTS(PUT_KERNEL_FACT)
    CW_DEVICE_FACTS(PUT_DEVICE_FACT)
}

void cw_mail_get_notice(const cw_mailbox *mail, const uint8_t *room, cw_host_notice *notice)
{
    cw_notice_parts parts;
    const uint64_t *word = mail->words;
    NOTICE_WORDS(GET)
    CW_KERNEL_FACTS(GET_KERNEL_FACT)
    CW_DEVICE_FACTS(GET_DEVICE_FACT)
    notice->kernel.parameter_count = parts.parameter_bytes / sizeof(cw_parameter);
    notice->kernel.parameters = (const cw_parameter *)room;
    notice->data = room + parts.parameter_bytes;
    notice->data_bytes = parts.data_bytes;
    notice->text = parts.text_bytes ? (const char *)notice->data + parts.data_bytes : NULL;
}
