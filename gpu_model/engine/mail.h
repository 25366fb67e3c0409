// The events that one thread's processes have sent in a window to those of one lane. They are
// listed while they are in the sender's cache, so that delivering them need not look at them.
#ifndef CW_MAIL_H
#define CW_MAIL_H

#include "gpu_model/array.h"
#include "gpu_model/engine/prefetch.h"
#include "gpu_model/engine/process.h"

typedef struct cw_mail_item {
    cw_entry entry;
    cw_inbox *to;
} cw_mail_item;

// Zeroed, it is empty.
typedef struct cw_mail {
    _Alignas(CW_HOST_LINE_BYTES) cw_mail_item *items;
    size_t count, capacity;
} cw_mail;

// Returns false if the host has no memory.
static inline bool cw_mail_add(cw_mail *mail, cw_event *event, cw_inbox *to)
{
    if (mail->count == mail->capacity &&
        !cw_array_make_room(&mail->items, &mail->capacity, mail->count, sizeof *mail->items))
        return false;
    mail->items[mail->count++] = (cw_mail_item){cw_entry_of(event), to};
    return true;
}

static inline void cw_mail_deliver(cw_mail *mail)
{
    for (size_t i = 0; i < mail->count; i++)
        cw_inbox_add(mail->items[i].to, mail->items[i].entry);
    mail->count = 0;
}

#endif
