// Which of a GPU's memory the others' kernels may use.
#ifndef CW_PEER_ACCESS_H
#define CW_PEER_ACCESS_H

#include "frontend/cuda/context.h"

// CUmemAccess_flags
enum { CW_ACCESS_NONE = 0, CW_ACCESS_READ = 1, CW_ACCESS_READ_WRITE = 3 };

// Sets another GPU's access to a span, as pools and the virtual memory API do. The span is one that
// was shared before, or overlaps none such.
cw_result cw_memory_grant(cw_context *context, cw_extent span, uint32_t gpu, unsigned access);

// What that has granted.
unsigned cw_memory_granted(const cw_context *context, uint64_t address, uint32_t gpu);

// Opens a new allocation to the GPUs that have enabled peer access.
cw_result cw_memory_share_as_enabled(cw_context *context, cw_extent span);

// Takes all that lies in a span from the other GPUs. The caller settles the queue.
void cw_memory_unshare(cw_context *context, cw_extent span);

// A bit for each GPU whose work may be using any of that memory.
uint32_t cw_memory_users(const cw_context *context, cw_extent span);

// These three are for the acting GPU. Disabling first waits for it, and the end is for its reset.
cw_result cw_peer_access_enable(cw_context *context, int peer, unsigned flags);
cw_result cw_peer_access_disable(cw_context *context, int peer);
void cw_peer_access_end(cw_context *context);

// `attribute` is a CUdevice_P2PAttribute.
cw_result cw_peer_attribute(const cw_context *context, int *value, unsigned attribute, int device,
                            int peer);

// The CUatomicOperationCapability of each CUatomicOperation.
cw_result cw_peer_atomics(const cw_context *context, unsigned *capabilities,
                          const unsigned *operations, unsigned count, int device, int peer);

#endif
