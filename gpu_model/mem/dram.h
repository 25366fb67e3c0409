// One channel of the built-in DRAM, behind the memory port. Its answers depend only on the
// requests and their stamps, not on how its caller divides time.
#ifndef CW_DRAM_H
#define CW_DRAM_H

#include "gpu_model/config.h"
#include "gpu_model/mem/dram_counters.h"
#include "gpu_model/memory_port.h"

typedef struct cw_dram cw_dram;

// One client's share of the cw_dram_counters of the same names.
typedef struct cw_dram_client_counters {
    uint64_t queue_cycles, rows[3];
} cw_dram_client_counters;

// Returns NULL if the host has no memory. Only the `dram.` keys are used.
cw_dram *cw_dram_create(const cw_config *config);
void cw_dram_destroy(cw_dram *dram);

// Stamps must not decrease, nor be earlier than a bound already run to. Returns false if
// dram.outstanding requests are already inside, counting answers that have not been taken.
bool cw_dram_submit(cw_dram *dram, const cw_memory_request *request);

// For a channel that is shared. It adds to each[client], which must outlive it.
void cw_dram_count_clients(cw_dram *dram, cw_dram_client_counters *each);
bool cw_dram_submit_for(cw_dram *dram, const cw_memory_request *request, uint8_t client);

// When it next does anything that could lead to an answer; CW_NEVER with no request inside.
cw_time cw_dram_next_ps(const cw_dram *dram);

// Handles everything strictly before bound_ps.
void cw_dram_run(cw_dram *dram, cw_time bound_ps);

// Takes the oldest answer. Its stamp includes dram.link_latency; stamps never decrease.
bool cw_dram_take(cw_dram *dram, cw_memory_response *response);

// Serves the requests that are inside, so that the counters do not depend on how far it had got,
// and returns them. Nothing may be submitted after this.
cw_dram_counters cw_dram_conclude(cw_dram *dram);

#endif
