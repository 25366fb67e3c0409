// The conservative synchronisation rule, for one end of one link. It is pure bookkeeping: no I/O,
// no allocation, and no knowledge of what the messages are.
//
// A component handles only events strictly before the bounds of all its links. To each peer it
// promises min(its next event, the bounds of its other links) + the latency towards that peer.
#ifndef CW_SYNC_H
#define CW_SYNC_H

#include "gpu_model/basics.h"
#include "gpu_model/error.h"

// What a frame says besides its messages.
typedef struct cw_promise {
    cw_time next_ps; // the earliest stamp to come, unless a message not yet seen causes it
    uint64_t seen;   // messages received from the other end
} cw_promise;

// Own messages up to number `last` that the peer has not seen, by their earliest stamp.
typedef struct cw_unseen {
    uint64_t last;
    cw_time earliest_ps;
} cw_unseen;

enum { CW_UNSEEN_GROUPS = 16 };

// All zeros but for the first two is the state after the hello.
typedef struct cw_sync {
    cw_time reply_latency_ps; // from the peer to this end
    bool eager;               // an idle peer, too, has use for promises: it passes them on
    cw_promise heard, told;
    uint64_t received, sent;
    uint64_t sent_when_told;
    // A group for each frame, with rising stamps. When there is no room the last group grows,
    // which only makes the bound more cautious.
    cw_unseen unseen[CW_UNSEEN_GROUPS];
    unsigned unseen_count;
} cw_sync;

// No message that has yet to arrive is stamped earlier.
cw_time cw_sync_bound(const cw_sync *sync);

static inline bool cw_sync_all_seen(const cw_sync *sync)
{
    return sync->heard.seen == sync->sent;
}

// Count each message when it is made, even if its frame leaves later.
void cw_sync_send(cw_sync *sync, cw_time stamp_ps);

// Whether a frame with this promise would be of use to the peer. If so, it must be sent before
// this end waits for the peer.
bool cw_sync_owes(const cw_sync *sync, cw_time next_ps);

// Returns the promise to put in a frame that holds the last of the messages sent so far.
cw_promise cw_sync_tell(cw_sync *sync, cw_time next_ps);

// Pass a frame's messages first and then its promise. Both fail on a breach of the rule.
bool cw_sync_receive(cw_sync *sync, cw_time stamp_ps, cw_error *error);
bool cw_sync_hear(cw_sync *sync, cw_promise promise, cw_error *error);

#endif
