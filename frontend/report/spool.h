// The items of a JSON array, kept until their file is written. All but the latest lie in a
// temporary file, so memory does not grow with them. It is not stdio, whose buffer a child that the
// program forks would write out again.
#ifndef CW_SPOOL_H
#define CW_SPOOL_H

#include "frontend/base/spill.h"
#include "frontend/report/json_file.h"

// Zeroed, it is empty.
typedef struct cw_spool {
    cw_spill spill;
    cw_error failure; // the first; empty if there is none
    size_t used;
    char latest[1 << 16];
} cw_spool;

void cw_spool_release(cw_spool *spool);

// Takes the item over. NULL is a failure.
void cw_spool_add(cw_spool *spool, json_t *item);

bool cw_spool_check(const cw_spool *spool, cw_error *error);

// Prints an item to a line. *is_first says whether the array is still empty.
bool cw_spool_emit(const cw_spool *spool, FILE *to, bool *is_first);

#endif
