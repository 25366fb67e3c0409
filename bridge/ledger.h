// Holds each message that arrives against those that went before it: ids, order and addresses.
// Only the ends that face a GPU need one, since the GPU's own ports check what they are handed.
#ifndef CW_LEDGER_H
#define CW_LEDGER_H

#include "bridge/message.h"
#include "gpu_model/error.h"

typedef struct cw_ledger cw_ledger;

// Returns NULL if the host has no memory.
cw_ledger *cw_ledger_create(cw_link_end end, const cw_link_terms *terms);
void cw_ledger_destroy(cw_ledger *ledger);

// Fails only if the host has no memory.
bool cw_ledger_sent(cw_ledger *ledger, const cw_message *message, cw_error *error);

// Fails on a breach of the protocol.
bool cw_ledger_received(cw_ledger *ledger, const cw_message *message, cw_error *error);

#endif
