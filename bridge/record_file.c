#include "bridge/record_file.h"

#include "bridge/checksum.h"
#include "bridge/wire.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "cowarp recording"
enum { FORMAT = 1, END_MARK = 2 };

// Numbers are little-endian.
typedef struct file_head {
    char magic[sizeof MAGIC - 1];
    uint32_t format;
} file_head;

typedef struct entry_head {
    uint32_t kind;  // a cw_side, or END_MARK
    uint32_t bytes; // of the frame that follows
    uint32_t checksum;
} entry_head;

static uint32_t checksum_of(const entry_head *head, const uint8_t *frame, size_t bytes)
{
    uint32_t sum = cw_checksum(CW_CHECKSUM_START, head, offsetof(entry_head, checksum));
    return htole32(cw_checksum(sum, frame, bytes));
}

static bool write_all(cw_record_writer *writer, const void *data, size_t bytes, cw_error *error)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t written = write(writer->file, (const uint8_t *)data + done, bytes - done);
        if (written < 0 && errno != EINTR) {
            writer->failed = true;
            return cw_fail(error, "cannot record to %s: %s", writer->path, strerror(errno));
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

bool cw_record_create(cw_record_writer *writer, const char *path, cw_error *error)
{
    *writer = (cw_record_writer){.path = strdup(path)};
    if (!writer->path)
        return cw_fail(error, "out of memory");
    writer->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    writer->failed = writer->file < 0;
    if (writer->failed)
        return cw_fail(error, "cannot record to %s: %s", path, strerror(errno));
    const file_head head = {MAGIC, htole32(FORMAT)};
    return write_all(writer, &head, sizeof head, error);
}

bool cw_record_create_numbered(cw_record_writer *writer, const char *path, size_t index,
                               cw_error *error)
{
    char numbered[PATH_MAX + 32];
    (void)snprintf(numbered, sizeof numbered, "%s.%zu", path, index + 1);
    return cw_record_create(writer, index ? numbered : path, error);
}

// After a failure, which has been reported, the goodbye must still be able to leave.
static bool write_entry(cw_record_writer *writer, uint32_t kind, const uint8_t *frame, size_t bytes,
                        cw_error *error)
{
    if (!writer->path || writer->failed)
        return true;
    entry_head head = {.kind = htole32(kind), .bytes = htole32((uint32_t)bytes)};
    head.checksum = checksum_of(&head, frame, bytes);
    return write_all(writer, &head, sizeof head, error) && write_all(writer, frame, bytes, error);
}

bool cw_record_write(cw_record_writer *writer, cw_side sender, const uint8_t *frame, size_t bytes,
                     cw_error *error)
{
    return write_entry(writer, sender, frame, bytes, error);
}

void cw_record_finish(cw_record_writer *writer)
{
    cw_error left_to_the_reader;
    (void)write_entry(writer, END_MARK, NULL, 0, &left_to_the_reader);
    if (writer->path && writer->file >= 0)
        (void)close(writer->file);
    free(writer->path);
    *writer = (cw_record_writer){0};
}

static bool read_all(cw_record_reader *reader, void *data, size_t bytes, cw_error *error)
{
    size_t got = bytes ? fread(data, 1, bytes, reader->file) : 0;
    reader->next_offset += got;
    if (ferror(reader->file))
        return cw_fail(error, "cannot read %s: %s", reader->path, strerror(errno));
    return got == bytes || cw_fail(error,
                                   "%s is cut short at byte %" PRIu64
                                   ": its run was killed or goes on, or the copy is incomplete",
                                   reader->path, reader->next_offset);
}

bool cw_record_open(cw_record_reader *reader, const char *path, cw_error *error)
{
    *reader = (cw_record_reader){.path = path, .file = fopen(path, "re")};
    if (!reader->file)
        return cw_fail(error, "cannot read %s: %s", path, strerror(errno));
    file_head head = {0};
    bool whole = read_all(reader, &head, sizeof head, error);
    if (memcmp(head.magic, MAGIC, cw_min(reader->next_offset, sizeof head.magic)) != 0)
        return cw_fail(error, "%s is not a recording: --record writes those", path);
    return whole && (le32toh(head.format) == FORMAT ||
                     cw_fail(error, "%s has format %" PRIu32 ", but this cowarp reads format %d",
                             path, le32toh(head.format), FORMAT));
}

static bool refuse_damage(const cw_record_reader *reader, const char *sign, cw_error *error)
{
    return cw_fail(error, "%s is damaged in the entry at byte %" PRIu64 ": %s", reader->path,
                   reader->offset, sign);
}

bool cw_record_read(cw_record_reader *reader, cw_error *error)
{
    entry_head head;
    reader->offset = reader->next_offset;
    if (!read_all(reader, &head, sizeof head, error))
        return false;
    uint32_t kind = le32toh(head.kind);
    reader->bytes = le32toh(head.bytes);
    if (kind > END_MARK || reader->bytes > CW_MAX_FRAME_BYTES)
        return refuse_damage(reader, "its kind or length is impossible", error);
    if (reader->bytes >= reader->capacity) {
        free(reader->frame);
        reader->frame = malloc(reader->bytes + 1);
        reader->capacity = reader->frame ? reader->bytes + 1 : 0;
        if (!reader->frame)
            return cw_fail(error, "out of memory");
    }
    if (!read_all(reader, reader->frame, reader->bytes, error))
        return false;
    if (head.checksum != checksum_of(&head, reader->frame, reader->bytes))
        return refuse_damage(reader, "its checksum is wrong", error);
    reader->ended = kind == END_MARK;
    reader->sender = kind == CW_LISTENER ? CW_LISTENER : CW_CONNECTOR;
    return !reader->ended || fgetc(reader->file) == EOF ||
           refuse_damage(reader, "more follows the end of the recording", error);
}

void cw_record_close(cw_record_reader *reader)
{
    if (reader->file)
        (void)fclose(reader->file);
    free(reader->frame);
    *reader = (cw_record_reader){0};
}
