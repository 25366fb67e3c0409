// The file that --record writes: every frame of one link, as bytes, in the order in which the
// recording end sent and received them. docs/recording.md gives the layout.
#ifndef CW_RECORD_FILE_H
#define CW_RECORD_FILE_H

#include "gpu_model/basics.h"
#include "gpu_model/error.h"

#include <stdio.h>

// Who sent a frame. The numbers are part of the format.
typedef enum cw_side { CW_CONNECTOR, CW_LISTENER, CW_SIDES } cw_side;

static inline cw_side cw_other_side(cw_side side)
{
    return side == CW_LISTENER ? CW_CONNECTOR : CW_LISTENER;
}

// Nothing is buffered, so a process that is killed leaves all that it recorded. All zeros is a
// writer that records nothing.
typedef struct cw_record_writer {
    char *path;
    int file;
    bool failed;
} cw_record_writer;

bool cw_record_create(cw_record_writer *writer, const char *path, cw_error *error);
// For one of several links: the first is recorded in `path`, the second in `path`.2, and so on.
bool cw_record_create_numbered(cw_record_writer *writer, const char *path, size_t index,
                               cw_error *error);
bool cw_record_write(cw_record_writer *writer, cw_side sender, const uint8_t *frame, size_t bytes,
                     cw_error *error);
// Marks the file as complete, unless a write has failed.
void cw_record_finish(cw_record_writer *writer);

typedef struct cw_record_reader {
    const char *path;
    FILE *file;
    uint64_t offset, next_offset; // in the file, of the frame and of what follows it
    bool ended;                   // then there is no frame
    cw_side sender;
    uint8_t *frame;
    size_t bytes, capacity;
} cw_record_reader;

// The path must outlive the reader. Close it even after a failure.
bool cw_record_open(cw_record_reader *reader, const char *path, cw_error *error);
// Reads the next frame, or the mark at the end. Fails if the file is cut short or damaged.
bool cw_record_read(cw_record_reader *reader, cw_error *error);
void cw_record_close(cw_record_reader *reader);

#endif
