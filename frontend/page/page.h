// `cowarp report`: one HTML page, with no script and nothing that it has to fetch.
#ifndef CW_PAGE_H
#define CW_PAGE_H

#include "gpu_model/basics.h"
#include "gpu_model/error.h"

#include <stdio.h>

enum { CW_MOST_COMPARED_RUNS = 10 };

typedef struct cw_page_request {
    const char *const *paths; // statistics files, or the folder of one sweep
    size_t path_count;
    const char *const *metrics; // for a sweep; none for the usual ones
    size_t metric_count;
    bool quotes_sources;
} cw_page_request;

// Prints nothing if it fails.
bool cw_page_print(const cw_page_request *request, FILE *to, cw_error *error);

#endif
