// The parts of the page of a run. Some serve a comparison too.
#ifndef CW_SECTIONS_H
#define CW_SECTIONS_H

#include "frontend/page/analysis.h"
#include "frontend/page/html.h"

// kernel_section.c
void cw_print_kernel(FILE *to, const cw_stored_run *run, size_t index, bool quotes_sources);
void cw_print_slot_stack(FILE *to, const cw_analysis *analysis); // as a table's cell
void cw_print_slot_legend(FILE *to);

// profile_section.c
void cw_print_profile(FILE *to, const json_t *profile, bool quotes_sources);
double cw_line_slots(const json_t *line); // issued and lost

// roofline.c
void cw_print_rooflines(FILE *to, const cw_stored_run *run);

// series.c
void cw_print_samples(FILE *to, const cw_stored_run *run);
void cw_print_launch_cycles(FILE *to, const cw_stored_kernel *kernel);

// run_page.c: says so if a run's figures are not those of a whole, timed, repeatable one.
void cw_print_caveats(FILE *to, const cw_stored_run *run);

#endif
