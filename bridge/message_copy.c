// A command or notice is kept as a frame of its own, so that comparing needs to know no field.
#include "bridge/message_copy.h"

#include "bridge/hello.h"

#include <stdlib.h>
#include <string.h>

static bool detach(cw_message_copy *copy)
{
    const cw_codec *codec = cw_end_traits_of(copy->sender)->sends;
    cw_outbox *outbox = calloc(1, sizeof *outbox);
    cw_error error;
    if (!outbox)
        return false;
    if (codec->put(outbox, &copy->message, &error))
        copy->storage = cw_frame_parse(outbox->data, outbox->bytes);
    cw_outbox_destroy(outbox);
    free(outbox);
    return copy->storage && codec->get(copy->storage, 0, &copy->message, &error);
}

cw_message_copy *cw_message_copy_make(cw_link_end sender, const cw_message *message)
{
    cw_message_copy *copy = malloc(sizeof *copy);
    if (!copy)
        return NULL;
    *copy = (cw_message_copy){.message = *message, .sender = sender};
    if (cw_is_memory_end(sender) || detach(copy))
        return copy;
    cw_message_copy_free(copy);
    return NULL;
}

void cw_message_copy_free(cw_message_copy *copy)
{
    if (copy)
        cw_frame_free(copy->storage);
    free(copy);
}

static bool frames_equal(const cw_frame *a, const cw_frame *b)
{
    size_t bytes = cowarp__frame__get_packed_size(a);
    uint8_t *both = bytes == cowarp__frame__get_packed_size(b) ? malloc(2 * bytes) : NULL;
    if (!both)
        return false;
    cowarp__frame__pack(a, both);
    cowarp__frame__pack(b, both + bytes);
    bool equal = memcmp(both, both + bytes, bytes) == 0;
    free(both);
    return equal;
}

bool cw_message_copies_equal(const cw_message_copy *a, const cw_message_copy *b)
{
    if (a->sender != b->sender || a->message.time_ps != b->message.time_ps)
        return false;
    if (a->sender == CW_GPU_TO_MEMORY)
        return memcmp(&a->message.request, &b->message.request, sizeof a->message.request) == 0;
    if (a->sender == CW_MEMORY_TO_GPU)
        return a->message.response.channel == b->message.response.channel &&
               a->message.response.id == b->message.response.id;
    return frames_equal(a->storage, b->storage);
}
