// The greeting: what each end of a link states about itself, and whether two ends fit.
#ifndef CW_HELLO_H
#define CW_HELLO_H

#include "bridge/frame.h"

typedef Cowarp__Hello cw_hello;

typedef struct cw_end_traits {
    Cowarp__Hello__Role role, peer_role;
    bool listens;
    const cw_codec *sends, *receives;
} cw_end_traits;

const cw_end_traits *cw_end_traits_of(cw_link_end end);

// "host", "GPU" or "memory".
const char *cw_role_name(Cowarp__Hello__Role role);

// What messages call the client of a memory.
const char *cw_client_name(const cw_link_terms *terms);

// It borrows the client's name.
cw_hello cw_hello_make(cw_link_end end, const cw_link_terms *terms);

// Whether a frame, which may be NULL, is a hello of any version of this protocol.
bool cw_frame_is_hello(const cw_frame *frame);

// Names every mismatch, in words that make sense at both ends. What a host or a memory left 0 in
// *terms becomes the GPU's; what a client left 0, and adaptable terms, become the memory's.
bool cw_hello_agree(cw_link_end end, cw_link_terms *terms, const cw_hello *theirs, cw_error *error);

// Copies who the client of a memory is.
void cw_hello_take_client(cw_link_terms *terms, const cw_hello *hello);

#endif
