// Tells whether something has changed since a point ran. It is no defence against intent.
#ifndef CW_SWEEP_DIGEST_H
#define CW_SWEEP_DIGEST_H

#include <jansson.h>
#include <stdint.h>

#define CW_NO_FILE "none"

typedef struct cw_digest_text {
    char text[sizeof "0123456789abcdef"];
} cw_digest_text;

// The first `so_far` is 0.
uint64_t cw_digest(uint64_t so_far, const void *data, size_t bytes);
cw_digest_text cw_digest_format(uint64_t digest);

// Of a regular file's content, or else CW_NO_FILE. A trace's list stands for its kernels too. A
// relative path starts at `directory`. `cache` is an object, through which each file is read once.
cw_digest_text cw_file_digest(json_t *cache, const char *directory, const char *path);

// Of what `stat` says, which any write to the file changes.
uint64_t cw_file_stamp(const char *directory, const char *path);

// Of the cowarp command and its libraries, so that every rebuilt model is a new one.
cw_digest_text cw_build_digest(json_t *cache);

#endif
