#include "gpu_model/dispatch/nvlink_message.h"

#include "gpu_model/exec/handlers.h"
#include "gpu_model/host_access.h"

#include <string.h>

_Static_assert(sizeof(cw_nvlink_message) == 24 && sizeof(cw_nvlink_sector) == 36,
               "the layout on the wire");

static bool is_sound_atomic(const cw_nvlink_message *message, const uint8_t *offsets)
{
    const cw_host_access word = {.bytes = message->width,
                                 .kind = CW_HOST_ATOMIC,
                                 .operation = message->operation,
                                 .number = message->number};
    const size_t count = message->detail, operand_bytes = count * cw_host_operand_bytes(&word);
    bool sound = cw_atomic_of_host(&word) && count && count <= CW_LANES &&
                 operand_bytes <= CW_LINE_BYTES && message->data_bytes == count + operand_bytes;
    for (size_t i = 0; sound && i < count; i++)
        sound = offsets[i] < CW_LINE_BYTES && offsets[i] % message->width == 0;
    return sound;
}

bool cw_nvlink_message_read(const uint8_t *from, size_t bytes, cw_nvlink_message *message)
{
    if (bytes < sizeof *message)
        return false;
    memcpy(message, from, sizeof *message);
    const size_t data_bytes = message->data_bytes;
    if (data_bytes > cw_min(bytes - sizeof *message, CW_NVLINK_BURST_BYTES))
        return false;
    const bool names_line = message->address % CW_LINE_BYTES == 0;
    const bool names_sectors =
        names_line && message->detail && message->detail >> CW_LINE_SECTORS == 0;
    switch (message->kind) {
    case CW_NVLINK_LOAD: return names_sectors && !data_bytes;
    case CW_NVLINK_STORE:
        return names_sectors &&
               data_bytes == cw_count_bits(message->detail) * sizeof(cw_nvlink_sector);
    case CW_NVLINK_ATOMIC: return names_line && is_sound_atomic(message, from + sizeof *message);
    case CW_NVLINK_COPY: return data_bytes;
    case CW_NVLINK_REPLY: return true;
    default: return false;
    }
}

uint32_t cw_nvlink_payload_bytes(const cw_nvlink_message *message)
{
    if (message->kind == CW_NVLINK_STORE)
        return cw_count_bits(message->detail) * CW_SECTOR_BYTES;
    return message->data_bytes - (message->kind == CW_NVLINK_ATOMIC ? message->detail : 0);
}

uint32_t cw_nvlink_reply_bytes(const cw_nvlink_message *request)
{
    if (request->kind == CW_NVLINK_LOAD)
        return cw_count_bits(request->detail) * CW_SECTOR_BYTES;
    return request->kind == CW_NVLINK_ATOMIC ? request->detail * request->width : 0;
}
