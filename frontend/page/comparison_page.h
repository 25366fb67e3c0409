#ifndef CW_COMPARISON_PAGE_H
#define CW_COMPARISON_PAGE_H

#include "frontend/page/stored_run.h"

// What has changed from the first run in each of the others. Kernels are matched by name.
void cw_comparison_page_print(const cw_stored_run *runs, size_t count, FILE *to);

#endif
