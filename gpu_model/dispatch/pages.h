// Moves the pages of managed memory, on a fault or when the host asks.
//
// The host's memory always holds the truth. The GPU borrows a copy of a page, and tells the host of
// each change to it, in order and at no cost. A page that the host changes, it reclaims.
#ifndef CW_PAGES_H
#define CW_PAGES_H

#include "gpu_model/exec/grid.h"
#include "gpu_model/mem/gate.h"

struct cw_dispatcher;

// Zeroed, it is ready.
typedef struct cw_pages {
    cw_list faulted, prefetched; // pages that are yet to be asked for, each due in its cycle
    cw_list calls;               // from gates, received and not answered
    cw_time publish_cycle;       // for those calls
    cw_page *oldest, *youngest;  // on the device
    uint64_t device_bytes;       // of those
    uint64_t to_device_bytes, to_host_bytes;
    const cw_change **order; // room for sorting
    size_t order_capacity;
} cw_pages;

void cw_pages_release(cw_pages *pages);

// Where a page that has moved lies in its mapping.
cw_range cw_page_span(const struct cw_dispatcher *dispatcher, const cw_page *page);

// Sees a packet of the aperture done. In a functional run cw_far_finish gets it back, perhaps at
// once. In a timed one the partitions must have caught up.
void cw_pages_route(struct cw_dispatcher *dispatcher, cw_packet *packet);

// Sends one to the memory that it is for: the host's own, or another GPU's.
void cw_pages_send_away(struct cw_dispatcher *dispatcher, cw_packet *packet);

// Takes a packet or a page back from the host link.
void cw_pages_finish(struct cw_dispatcher *dispatcher, cw_event *traveller);

void cw_pages_take_call(struct cw_dispatcher *dispatcher, cw_gate_call *call);

// Tells the host of every change that the dispatcher can have heard of by now.
void cw_pages_publish(struct cw_dispatcher *dispatcher);

// Has the partitions catch up, and takes all that their gates hold. Call it before changing a page.
void cw_pages_empty_gates(struct cw_dispatcher *dispatcher);

// The first is for a page on the host, and the second for one on the device.
void cw_pages_call_for(struct cw_dispatcher *dispatcher, cw_mapping *mapping, cw_page *page,
                       bool faulted);
void cw_pages_give_back(struct cw_dispatcher *dispatcher, cw_page *page, bool uses_link);

// Does what is due, here and on the host link, and returns when there is more.
cw_time cw_pages_run(struct cw_dispatcher *dispatcher);

// For a mapping that is about to be freed.
void cw_pages_forget(struct cw_dispatcher *dispatcher, const cw_mapping *mapping);

#endif
