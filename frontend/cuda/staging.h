// Host memory that holds a copy's data on its way, until the last command that uses it is done.
#ifndef CW_STAGING_H
#define CW_STAGING_H

#include <stdint.h>
#include <stdlib.h>

typedef struct cw_staging {
    size_t users;
    uint8_t bytes[];
} cw_staging;

// It has one user. NULL if there is no memory.
static inline cw_staging *cw_staging_create(size_t bytes)
{
    cw_staging *staging = bytes < SIZE_MAX / 2 ? malloc(sizeof *staging + bytes) : NULL;
    if (staging)
        staging->users = 1;
    return staging;
}

static inline void cw_staging_drop(cw_staging *staging)
{
    if (staging && --staging->users == 0)
        free(staging);
}

#endif
