// Kernels' accesses to another GPU's memory: a packet becomes a request there, and a packet again.
#ifndef CW_NVLINK_ACCESSES_H
#define CW_NVLINK_ACCESSES_H

#include "gpu_model/dispatch/nvlink_wire.h"
#include "gpu_model/mem/aperture.h"

// At the kernel's GPU. The second hands the packet to cw_pages_finish.
void cw_nvlink_access_send(struct cw_dispatcher *dispatcher, const cw_mapping *mapping,
                           cw_packet *packet);
void cw_nvlink_access_finish(struct cw_dispatcher *dispatcher, cw_letter *reply);

// At the memory's GPU: says in a packet what a LOAD, STORE or ATOMIC asks for, and then puts that
// packet's answer in the reply.
void cw_nvlink_access_unpack(const cw_letter *request, cw_packet *packet);
void cw_nvlink_access_answer(cw_packet *packet, cw_letter *reply);

#endif
