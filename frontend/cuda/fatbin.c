#include "frontend/cuda/fatbin.h"

#include "gpu_model/host_port.h"

#include <inttypes.h>
#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

enum {
    FLAG_LZ4 = 0x2000,
    FLAG_ZSTD = 0x8000,
    FLAGS_ONE_CHIP = 0x300000, // built for sm_NNa or sm_NNf
};

typedef struct container_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entry_bytes;
} container_header;

typedef struct entry_header {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t payload_bytes; // padded
    uint32_t compressed_bytes, options_offset;
    uint16_t isa_minor, isa_major;
    uint32_t target, name_offset, name_bytes;
    uint64_t flags, reserved, plain_bytes;
} entry_header;

typedef struct entry {
    entry_header header;
    const char *start; // NULL for no entry
} entry;

// Lower is better. Code for one chip alone loses a tie, since it may use that chip's specialities.
static uint64_t distance(const entry_header *header, unsigned target)
{
    uint64_t steps =
        header->target <= target ? target - header->target : (uint64_t)UINT32_MAX + header->target;
    return 2 * steps + ((header->flags & FLAGS_ONE_CHIP) != 0);
}

static bool choose(const char *next, uint64_t left, cw_image_kind kind, unsigned target,
                   entry *best, cw_error *error)
{
    while (left > 0) {
        entry_header header;
        if (left < sizeof header)
            return cw_fail(error, "its last entry is cut short");
        memcpy(&header, next, sizeof header);
        if (header.header_bytes < sizeof header || header.header_bytes > left ||
            header.payload_bytes > left - header.header_bytes)
            return cw_fail(error, "an entry's size is impossible");
        if (header.kind == kind &&
            (!best->start || distance(&header, target) < distance(&best->header, target)))
            *best = (entry){header, next};
        next += header.header_bytes + header.payload_bytes;
        left -= header.header_bytes + header.payload_bytes;
    }
    return true;
}

static bool unpack(const entry_header *header, const char *payload, char *to, size_t bytes)
{
    size_t packed = header->compressed_bytes;
    if (header->flags & FLAG_ZSTD)
        return ZSTD_decompress(to, bytes, payload, packed) == bytes;
    if (header->flags & FLAG_LZ4)
        return LZ4_decompress_safe(payload, to, (int)packed, (int)bytes) == (int)bytes;
    memcpy(to, payload, bytes);
    return true;
}

static bool read_entry(const entry *chosen, cw_image *image, cw_error *error)
{
    const entry_header *header = &chosen->header;
    bool compressed = header->flags & (FLAG_LZ4 | FLAG_ZSTD);
    uint64_t bytes = compressed ? header->plain_bytes : header->payload_bytes;
    if (cw_max(bytes, header->payload_bytes) > CW_MAX_MODULE_BYTES)
        return cw_fail(error, "an entry is larger than the limit of %d MiB",
                       CW_MAX_MODULE_BYTES >> 20);
    if (header->compressed_bytes > header->payload_bytes ||
        (uint64_t)header->name_offset + header->name_bytes > header->header_bytes)
        return cw_fail(error, "an entry's contents lie outside it");

    char *data = malloc(bytes + 1);
    if (!data)
        return cw_fail(error, "no memory for an entry of %" PRIu64 " bytes", bytes);
    if (!unpack(header, chosen->start + header->header_bytes, data, bytes)) {
        free(data);
        return cw_fail(error, "an entry cannot be decompressed");
    }
    data[bytes] = '\0';
    image->data = data;
    image->bytes = header->kind == CW_IMAGE_PTX ? strlen(data) : bytes;
    image->target = header->target;
    memcpy(image->name, chosen->start + header->name_offset,
           cw_min(header->name_bytes, sizeof image->name - 1));
    return true;
}

bool cw_fatbin_extract(const void *fatbin, size_t readable_bytes, cw_image_kind kind,
                       unsigned target, cw_image *image, cw_error *error)
{
    *image = (cw_image){0};
    container_header header;
    if (readable_bytes < sizeof header)
        return cw_fail(error, "it is cut short");
    memcpy(&header, fatbin, sizeof header);
    if (header.magic != CW_FATBIN_MAGIC || header.header_bytes < sizeof header)
        return cw_fail(error, "it does not start with a fat binary's header");
    if (header.header_bytes > readable_bytes ||
        header.entry_bytes > readable_bytes - header.header_bytes)
        return cw_fail(error, "it is cut short");

    entry best = {0};
    const char *entries = (const char *)fatbin + header.header_bytes;
    if (!choose(entries, header.entry_bytes, kind, target, &best, error))
        return false;
    return !best.start || read_entry(&best, image, error);
}
