// What the options and the ending of a run mean for its links.
#ifndef CW_LINKS_H
#define CW_LINKS_H

#include "bridge/link.h"
#include "frontend/base/ending.h"
#include "frontend/config/options.h"

// Both take the endpoint and the terms that belong to this end from the options.
cw_link_setup cw_link_setup_for(cw_link_end end, const cw_options *options,
                                const atomic_int *interrupt);
cw_link *cw_open_link(cw_link_end end, const cw_options *options, const atomic_int *interrupt,
                      cw_error *error);

cw_goodbye cw_goodbye_for(cw_ending ending, const char *message);

#endif
