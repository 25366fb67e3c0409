// A simulated CPU as the client of a DRAM simulator, which its GPU may share. The three then form a
// cycle, so whichever of the two others the CPU waits for, it first lets the third go as far.
#ifndef CW_CPU_MEMORY_LINK_H
#define CW_CPU_MEMORY_LINK_H

#include "frontend/cpu/card.h"

typedef struct cw_memory_link cw_memory_link;

// Connects to the card's options' cpu_memory_endpoint, and becomes the card's `make_way`.
cw_memory_link *cw_memory_link_open(cw_card *card, cw_error *error);

// Says goodbye, with a failure unless that is NULL. It comes before the card's.
bool cw_memory_link_close(cw_memory_link *link, cw_time end_ps, const char *failure,
                          cw_error *error);

// Reads or writes the line at a virtual address. *done_ps is CW_NEVER until the answer is known.
bool cw_memory_link_send(cw_memory_link *link, cw_time now_ps, uint64_t address, bool writes,
                         cw_time *done_ps, cw_error *error);

// For a CPU that stands still from now_ps until that answer. The card runs meanwhile.
bool cw_memory_link_await(cw_memory_link *link, cw_time now_ps, const cw_time *done_ps,
                          cw_error *error);

#endif
