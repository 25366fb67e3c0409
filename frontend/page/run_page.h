#ifndef CW_RUN_PAGE_H
#define CW_RUN_PAGE_H

#include "frontend/page/stored_run.h"

// With `quotes_sources` it reads the source files that the profile names.
void cw_run_page_print(const cw_stored_run *run, bool quotes_sources, FILE *to);

#endif
